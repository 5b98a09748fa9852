"""Figures that describe a fit: correlations, residual dispersion, and what pruning removes."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.special import chdtrc

from termwise.base.arrays import Floats, Ints, Sparse
from termwise.base.errors import TermwiseError, check_choice, check_whole
from termwise.base.executor import blocks
from termwise.base.notes import collect_notes
from termwise.corpus.corpus import Corpus, check_corpus
from termwise.io.frames import as_list
from termwise.topics.blas import serial_blas
from termwise.topics.data import TopicData
from termwise.topics.fitted import FittedModel
from termwise.topics.inputs import prepare_inputs

_MIN_EXPECTED = 0.01  # a cell with a smaller expected count adds no degree of freedom
_CELLS_AT_ONCE = 2_000_000
_MAX_CELLS = 500_000_000  # documents × words; of more, a sample is taken
_MINIMA = (1, 2, 3, 5, 10, 20, 50, 100)


class Dispersion(NamedTuple):
    """The first two are None where the documents are too short to leave any freedom."""

    dispersion: float | None
    p_value: float | None
    degrees_of_freedom: float


def correlations(model: FittedModel, method: str) -> pl.DataFrame:
    check_choice("method", method, ("shares", "model"))
    if method == "model" and model.is_merged:
        raise TermwiseError('The prior knows nothing of merged topics. Use `method="shares"`.')
    k = len(model.groups)
    centring, sigma = np.eye(k)[:, :-1] - 1 / k, model.parameters.covariance
    with serial_blas():
        spread = np.cov(model.theta.T) if method == "shares" else centring @ sigma @ centring.T
    scale = np.sqrt(np.maximum(spread.diagonal(), 1e-30))
    values = np.clip(spread / np.outer(scale, scale), -1, 1)
    np.fill_diagonal(values, 1)
    topic, other = np.divmod(np.arange(k**2), k)
    return pl.DataFrame({"topic": topic, "other": other, "correlation": values.ravel()})


def dispersion(model: FittedModel, data: TopicData) -> Dispersion:
    sample = data.sample(min(_MAX_CELLS / len(data) / len(model.keys), 1), 0)
    topics, levels = model.parameters.level_topics, sample.levels
    if topics is None or levels is None:
        topics, levels = model.parameters.topics[None], np.zeros(len(sample), np.int64)
    theta = model.fitted_theta[sample.positions]
    return residual_dispersion(sample.matrix(), theta, topics, levels, len(sample) / len(data))


def residual_dispersion(
    counts: Sparse, theta: Floats, level_topics: Floats, levels: Ints, share: float = 1.0
) -> Dispersion:
    """Pearson's χ² over its degrees of freedom (Taddy 2012), from a `share` of the documents."""
    (_, k, width), statistic, cells = level_topics.shape, 0.0, 0
    for level, topics in enumerate(level_topics):
        documents = np.flatnonzero(levels == level)
        for part in blocks(len(documents), _CELLS_AT_ONCE // width + 1):
            observed = counts[documents[part]].toarray()
            with serial_blas():
                chances = theta[documents[part]] @ topics
            expected = observed.sum(axis=1, keepdims=True) * chances
            statistic += ((observed - expected) ** 2 / (expected * (1 - chances) + 1e-300)).sum()
            cells += int((expected > _MIN_EXPECTED).sum())
    freedom = (cells - len(theta) * (k - 1)) / share - width - k * (width - 1)
    if freedom <= 0:
        return Dispersion(None, None, freedom)
    statistic /= share
    return Dispersion(float(statistic / freedom), float(chdtrc(freedom, statistic)), freedom)


def preview_pruning(
    corpus: Corpus, min_documents: Iterable[int] = _MINIMA, *, keep_stop_words: bool = False
) -> pl.DataFrame:
    """What a topic model would lose at each value of `min_documents`, besides its stop words.

    Parameters
    ----------
    corpus : Corpus
        Read it with `min_documents=1`, so that its rarest words are there to count.
    min_documents : iterable of int
        The values to compare.
    keep_stop_words : bool
        As in `fit_topics`.

    Returns
    -------
    polars.DataFrame
        `min_documents, terms_kept, terms_removed, words_removed, documents_removed`. Words are
        the terms' occurrences; a document is removed when none of its words is left.

    Examples
    --------
    >>> tw.preview_pruning(corpus, [1, 1000])["documents_removed"].to_list()
    [0, 180]
    """
    check_corpus(corpus)
    minima = as_list(min_documents)
    for minimum in minima:
        check_whole("min_documents", minimum)
    with collect_notes():
        data = prepare_inputs(corpus, None, 1, keep_stop_words, False).data
    # A document lasts as long as any of its words does.
    lasts = data.word_documents[:, None] >= np.array(minima)
    return pl.DataFrame(
        {
            "min_documents": minima,
            "terms_kept": lasts.sum(axis=0),
            "terms_removed": (~lasts).sum(axis=0),
            "words_removed": (data.word_counts @ ~lasts).astype(np.int64),
            "documents_removed": (data.times(lasts.astype(np.float64)) == 0).sum(axis=0),
        }
    )
