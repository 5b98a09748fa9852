"""The Laplace approximation to documents' posteriors: `newton.find_modes`, and its workspace."""

from typing import NamedTuple

import numpy as np

from termwise.base.arrays import Bools, Floats
from termwise.topics.kernels.newton import WORDS_IN_CACHE, find_modes
from termwise.topics.kernels.padded import Dense, Rows, aligned_zeros, padded
from termwise.topics.kernels.simd import WIDTH


class Laplace(NamedTuple):
    bound: float  # Σ f + ½ log|ν|
    moments: Floats  # Σ ν + ηηᵀ
    shares: Dense  # θ at the modes
    repaired: Bools  # whether the Hessian was at some step not positive definite
    roots: Floats  # if asked for, each document's R, where RRᵀ = ν


def laplace(
    rows: Rows,
    topics: Dense,
    precision: Floats,
    means: Floats,
    modes: Floats,
    tolerance: float,
    with_roots: bool = False,
) -> Laplace:
    """Move `modes` to the maxima, under priors with these `means` and this `precision`."""
    k, free = topics.width, len(precision)
    side = (k + 2) | 1  # three spare rows; an odd stride spreads rows over the cache
    moments, factor, root = aligned_zeros(3, side, side, WIDTH)
    shares, repaired = Dense.zeros(len(rows), k), np.zeros(len(rows), np.bool_)
    roots = np.empty((len(rows) * with_roots, free, free))
    most_words = int(np.diff(rows.bounds).max(initial=0))
    bound = find_modes(
        rows.bounds, rows.words, rows.counts, rows.lengths,
        topics.array, np.hstack([precision, np.zeros((free, 3))]), means, tolerance,
        modes, shares.array, repaired, roots, moments, factor, root,
        aligned_zeros(WIDTH, padded(k) + 1, padded(k)),
        aligned_zeros(WIDTH, padded(most_words) + WIDTH), aligned_zeros(WORDS_IN_CACHE),
        aligned_zeros(8, side, WIDTH), aligned_zeros(11, WIDTH), np.zeros((3, WIDTH), np.int64),
    )  # fmt: skip
    lower = np.tril(moments[:free, :free] @ np.ones(WIDTH))
    return Laplace(bound, lower + np.tril(lower, -1).T, shares, repaired, roots)
