"""`termwise.fit_topics`: from a corpus to its topics."""

from functools import partial
from typing import Any

import numpy as np

from termwise.base.arrays import Floats
from termwise.base.errors import TermwiseError
from termwise.base.notes import collect_notes
from termwise.corpus.corpus import Corpus, check_corpus
from termwise.scoring.checks import as_numbers, probabilities_from_logs
from termwise.topics.effects.draws import local_moments, seeds_from
from termwise.topics.estimate import Settings, check_k, estimate
from termwise.topics.fitted import FittedModel
from termwise.topics.inputs import TopicInputs, prepare_inputs, rows_at
from termwise.topics.result import Topics


def fit_topics(
    corpus: Corpus,
    k: int,
    prevalence: Any = None,
    *,
    initial_logbeta: Any = None,
    min_documents: int | None = None,
    keep_stop_words: bool = False,
    drop_missing: bool = False,
    tolerance: float = 1e-5,
    max_iterations: int = 500,
) -> Topics:
    """Fit a Structural Topic Model with `k` topics; without covariates, a correlated topic model.

    `prevalence` is a formula over the corpus's metadata, such as "party + bs(year, df=10)"; or
    column names, a table or a design matrix. `initial_logbeta` (topics × words) replaces the
    spectral start. Raw text loses its stop words and its rare words, as `notes` reports;
    counts are used as given. A missing covariate is an error unless `drop_missing` is set.
    EM stops when the bound's relative change is below `tolerance`.
    """
    check_corpus(corpus)
    with collect_notes(corpus.notes) as notes:
        sample = prepare_inputs(corpus, prevalence, min_documents, keep_stop_words, drop_missing)
        data = sample.data
        check_k(data, k)
        start = None if initial_logbeta is None else _given_start(initial_logbeta, k, sample)
        found = estimate(data, int(k), Settings(tolerance, max_iterations, start))
    parameters, words = found.model, sample.words.tolist()
    seeds = seeds_from(corpus.hashes[sample.documents])
    model = FittedModel(
        topic_word=parameters.topics,
        vocabulary=[corpus.vocabulary[word] for word in words],
        word_counts=data.word_counts.astype(np.int64),
        theta=found.shares,
        gamma=parameters.coefficients,
        sigma=parameters.covariance,
        bounds=tuple(found.bounds),
        converged=found.converged,
        repaired=found.repaired,
        rows=corpus.rows[sample.documents],
        metadata=rows_at(corpus.metadata, sample.documents),
        covariates=sample.covariates,
        dropped=sample.dropped,
        design=sample.design,
        rules=corpus.rules,
        keys=[corpus.keys[word] for word in words],
        description=sample.summary,
        notes=tuple(notes),
        corpus=corpus,
        positions=sample.documents,
        mean_covariance=found.mean_covariance,
        seeds=seeds,
        draw_locally=partial(
            local_moments, data.matrix(), data.design, parameters, found.shares, seeds
        ),
    )
    return Topics(model)


def _given_start(logbeta: Any, k: int, sample: TopicInputs) -> Floats:
    """Its columns may be the model's words, or all of the corpus's."""
    logbeta = as_numbers(logbeta, "initial_logbeta")
    if logbeta.shape not in ((k, len(sample.words)), (k, len(sample.corpus.terms))):
        raise TermwiseError(
            f"initial_logbeta must have a row for each of the {k} topics and a column for each of "
            f"the {len(sample.words):,} words; got shape {logbeta.shape}."
        )
    start = np.array(probabilities_from_logs(logbeta), np.float64)
    start = start if start.shape[1] == len(sample.words) else start[:, sample.words]
    totals = start.sum(axis=1, keepdims=True)
    if not (totals > 0).all():
        raise TermwiseError("initial_logbeta has a topic in which no word has any probability.")
    return np.asarray(start / totals)
