"""`termwise.fit_topics`: from a corpus to its topics."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from termwise.base.arrays import Floats
from termwise.base.errors import TermwiseError
from termwise.base.notes import collect_notes
from termwise.corpus.corpus import Corpus, check_corpus
from termwise.io.frames import rows_at
from termwise.keyness.clusters import find_authors
from termwise.scoring.checks import as_numbers, probabilities_from_logs
from termwise.topics.effects.clusters import Clusters, default_clusters, note_authors
from termwise.topics.effects.draws import local_moments, seeds_from
from termwise.topics.effects.unshrunk import mixing, unshrunk_shares
from termwise.topics.estimate import Estimate, Settings, check_k, estimate
from termwise.topics.fitted import Content, Deferred, FittedModel
from termwise.topics.inputs import TopicInputs, prepare_inputs
from termwise.topics.result import Topics
from termwise.topics.wording import wording_q_values


def fit_topics(
    corpus: Corpus,
    k: int,
    prevalence: Any = None,
    *,
    content: str | None = None,
    seeds: Any = None,
    refits: int = Settings.refits,
    initial_logbeta: Any = None,
    min_documents: int | None = None,
    keep_stop_words: bool = False,
    drop_missing: bool = False,
    tolerance: float = 1e-5,
    max_iterations: int = 500,
) -> Topics:
    """Fit a Structural Topic Model; without covariates, a correlated topic model.

    Parameters
    ----------
    corpus : Corpus
        Raw text loses its stop words and rare words, as `notes` reports. Counts are used as given.
    k : int
        The number of topics, seeded ones included.
    prevalence : str, list of str, table or matrix, optional
        What the topics' shares vary with: a formula over the corpus's metadata, such as
        "party + bs(year, df=10)"; or column names, a table or a design matrix.
    content : str, optional
        A column whose levels each word the topics in their own way.
    seeds : dict or path, optional
        {name: words} for topics that are named in advance. They come first, in this order.
    refits : int
        Fits to samples. The final fit starts from their consensus, and they give each topic its
        stability. 0 is one fit from one start.
    initial_logbeta : array, optional
        A start of your own: topics × words, as logs of probabilities.
    min_documents : int, optional
        Keep words in at least this many documents.
    keep_stop_words : bool
        Apply no default stop list.
    drop_missing : bool
        Leave out rows that lack a covariate; otherwise they are an error.
    tolerance, max_iterations
        Stop at this relative change in the bound; or with a warning, after so many iterations.

    Returns
    -------
    Topics

    Examples
    --------
    >>> topics = tw.fit_topics(corpus, 3, "party", seeds={"Health": ["nurse", "hospital"]})
    >>> topics.names
    {0: 'Health'}
    """
    check_corpus(corpus)
    with collect_notes(corpus.notes) as notes:
        inputs = prepare_inputs(
            corpus, prevalence, min_documents, keep_stop_words, drop_missing, content, seeds
        )
        check_k(inputs.data, k)
        start = None if initial_logbeta is None else _given_start(initial_logbeta, k, inputs)
        settings = Settings(tolerance, max_iterations, start, refits, inputs.seeds)
        found = estimate(inputs.data, int(k), settings)
        model = _as_fitted(found, inputs, settings)
        note_authors(model.rows, model.authors, model.covariates)
    return Topics(replace(model, notes=tuple(notes)))


def _as_fitted(found: Estimate, inputs: TopicInputs, settings: Settings) -> FittedModel:
    corpus, data, model, theta = inputs.corpus, inputs.data, found.model, found.shares
    k, words, refits = len(model.topics), inputs.words.tolist(), found.refits
    rows, draw_seeds = corpus.rows[inputs.documents], seeds_from(data.hashes)
    vocabulary = [corpus.vocabulary[word] for word in words]
    seeds = {name: [vocabulary[word] for word in own] for name, own in inputs.seeds.items()}
    metadata, authors, content = rows_at(corpus.metadata, inputs.documents), _authors(inputs), None
    if inputs.content and found.kappa and data.levels is not None:
        clusters = default_clusters(rows, authors, metadata[[inputs.content]])
        q_values = Deferred(partial(wording_q_values, model, data, theta, clusters))
        content = Content(inputs.content, inputs.level_names, data.levels, found.kappa, q_values)
    return FittedModel(
        parameters=model,
        groups=[[topic] for topic in range(k)],
        names=(*seeds, *[None] * (k - len(seeds))),
        seeds=seeds,
        content=content,
        vocabulary=vocabulary,
        keys=[corpus.keys[word] for word in words],
        rules=corpus.rules,
        word_counts=data.word_counts.astype(np.int64),
        rows=rows,
        fitted_theta=theta,
        unshrunk=unshrunk_shares(model, data, theta),
        mean_covariance=found.mean_covariance,
        local_moments=Deferred(partial(local_moments, model, data, theta, draw_seeds)),
        draw_seeds=draw_seeds,
        metadata=metadata,
        covariates=inputs.covariates,
        design=inputs.design,
        authors=authors,
        dropped=inputs.dropped,
        stability=None if refits is None else refits.stability,
        word_stability=_word_stability(found),
        refit_mixing=None
        if refits is None
        else np.array([mixing(model.topics, others, data) for others in refits.topics]),
        bounds=tuple(found.bounds),
        converged=found.converged,
        repaired=found.repaired,
        description=inputs.summary,
        notes=(),
        corpus=corpus,
        positions=inputs.documents,
        data=data,
        settings=settings,
    )


def _authors(inputs: TopicInputs) -> Clusters | None:
    if (found := find_authors(inputs.corpus)) is None:
        return None
    return found[0], np.unique(found[1][inputs.documents], return_inverse=True)[1]


def _word_stability(found: Estimate) -> Floats | None:
    """Of the refits in which a topic came back, the share that gave a word half its probability."""
    if (refits := found.refits) is None:
        return None
    kept = np.zeros(found.model.topics.shape, np.float32)
    for topics, recurs in zip(refits.topics, refits.recurs, strict=True):
        kept += (2 * topics >= found.model.topics) & recurs[:, None]
    return np.asarray(kept / np.maximum(refits.recurs.sum(axis=0), 1)[:, None], np.float16)


def _given_start(logbeta: Any, k: int, inputs: TopicInputs) -> Floats:
    """Its columns may be the model's words, or all of the corpus's."""
    logbeta = as_numbers(logbeta, "initial_logbeta")
    if logbeta.shape not in ((k, len(inputs.words)), (k, len(inputs.corpus.terms))):
        raise TermwiseError(
            f"initial_logbeta must have a row for each of the {k} topics and a column for each of "
            f"the {len(inputs.words):,} words; got shape {logbeta.shape}."
        )
    start = np.array(probabilities_from_logs(logbeta), np.float64)
    start = start if start.shape[1] == len(inputs.words) else start[:, inputs.words]
    totals = start.sum(axis=1, keepdims=True)
    if not (totals > 0).all():
        raise TermwiseError("initial_logbeta has a topic in which no word has any probability.")
    return np.asarray(start / totals)
