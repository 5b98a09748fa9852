"""A quick fit of the log-log model, for where its parameters are only a means."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import reduce

import numpy as np
from scipy import sparse

from termwise.base.arrays import Ints, Sparse
from termwise.loglog.bands import Bands, even_sample, fit_shape
from termwise.loglog.fit import PRIOR_DOCUMENTS, check_some_counts, tally_matrix
from termwise.loglog.model import LogLogModel
from termwise.loglog.probability import log_at_least
from termwise.loglog.tables import sum_doublings

_SHAPE_CELLS = 40_000


def fit_quickly(
    blocks: Callable[[], Iterable[Sparse]], lengths: Ints, length_exponent: float | None
) -> tuple[LogLogModel, Ints]:
    """Fit checked counts in two passes. Also gives the documents that hold each word.

    `blocks()` gives the matrix, whole or as runs of rows.

    The shared parameters maximise the likelihood of a sample of the words. Each beta comes from
    the method of moments, on the number of thresholds 1, 2, 4, ... that the word's counts reach.
    Like the likelihood's slope, that number hardly grows in a burst.
    """
    document_frequency, reached = reduce(np.add, map(_doublings, blocks())).T
    check_some_counts(document_frequency.sum())
    bands = Bands.of(lengths)
    sample = even_sample(document_frequency, np.flatnonzero(document_frequency), _SHAPE_CELLS)
    sampled = sparse.vstack([block[:, sample] for block in blocks()], "csr")
    tally, words = tally_matrix(sampled, bands.of_document), np.arange(len(sample))
    shape = fit_shape(tally, bands.lengths, bands.documents, words, length_exponent)

    nodes = bands.beta_nodes(shape.tail, shape.length_exponent, 1 / 8).values
    log_scales = nodes[:, None] + shape.length_exponent * np.log(bands.lengths)
    doublings = np.arange(int(lengths.max()).bit_length())[:, None, None]
    thresholds = np.minimum(2.0**doublings, bands.lengths + 1)
    chances = np.exp(log_at_least(thresholds, bands.lengths, log_scales, shape.tail))
    means = chances.sum(axis=0)
    variances = np.sum(chances * (2 * doublings + 1), axis=0) - means**2
    expected, variance = (np.einsum("nb,b->n", one, bands.documents) for one in (means, variances))
    errors = np.sqrt(np.abs(variance)) / np.maximum(np.gradient(expected, nodes), 1e-300)
    distinct, places = np.unique(reached, return_inverse=True)
    beta = np.interp(np.log(distinct + PRIOR_DOCUMENTS), np.log(expected + 1e-300), nodes)
    return replace(
        shape, beta=beta[places], beta_error=np.interp(beta, nodes, errors)[places]
    ), document_frequency


def _doublings(counts: Sparse) -> Ints:
    sums = np.zeros((counts.shape[1], 2), np.int64)
    sum_doublings(counts.indices.astype(np.int32, copy=False), counts.data, sums)
    return sums
