"""The posterior mean and variance of every share, from draws of η ~ N(mode, ν).

Each function gives an array of 2 × documents × topics. A document's draws follow its own seed, so
the order of the rows does not matter.
"""

from collections.abc import Callable

import numpy as np

from termwise.base.arrays import Floats, Ints, Keys, Sparse
from termwise.base.executor import blocks, run_each
from termwise.topics.blas import serial_blas
from termwise.topics.infer import posterior_roots
from termwise.topics.model import Model

SEEDS = 4099  # a prime: the size of the pool of normal vectors that all draws come from
_PAIRS = 32


def global_moments(theta: Floats, mean_covariance: Floats, seeds: Ints) -> Floats:
    """With the mean of all documents' ν for each, which is the default of R's stm."""
    with serial_blas():
        variances, directions = np.linalg.eigh(mean_covariance)
        root = directions * np.sqrt(np.maximum(variances, 0)) @ directions.T
        pool = _normals(len(root)) @ root
        return _moments(theta, seeds, lambda _, picks: pool[picks].transpose(0, 2, 1))


def local_moments(
    counts: Sparse, design: Floats, model: Model, theta: Floats, seeds: Ints
) -> Floats:
    """With each document's own ν."""
    with serial_blas():
        roots, pool = posterior_roots(model), _normals(len(model.covariance))

        def shifts(rows: slice, picks: Ints) -> Floats:
            return roots(counts[rows], design[rows], theta[rows]) @ pool[picks].transpose(0, 2, 1)

        return _moments(theta, seeds, shifts)


def _normals(size: int) -> Floats:
    # The legacy generator's stream is frozen, so a saved model's effects will never change.
    return np.random.RandomState(0).standard_normal((SEEDS, size))


def _moments(theta: Floats, seeds: Ints, shifts: Callable[[slice, Ints], Floats]) -> Floats:
    """`shifts` gives documents × (K - 1) × pairs departures from the modes."""
    found = np.empty((2, *theta.shape))

    def draw(rows: slice) -> None:
        # Each document strides through the pool, so that no two share many draws.
        picks = seeds[rows, None] * np.arange(1, _PAIRS + 1) % SEEDS
        drawn = np.ones((len(picks), theta.shape[1], 2 * _PAIRS))
        drawn[:, :-1, :_PAIRS] = np.exp(np.clip(shifts(rows, picks), -300, 300))
        # Each draw comes with its mirror image, which cancels most of the noise in the mean.
        np.reciprocal(drawn[:, :, :_PAIRS], out=drawn[:, :, _PAIRS:])
        drawn *= theta[rows, :, None]
        drawn /= drawn.sum(axis=1, keepdims=True)
        found[:, rows] = drawn.mean(axis=2), drawn.var(axis=2)

    run_each(draw, blocks(len(theta), 8 + 2000 // theta.shape[1]))
    return found


def seeds_from(hashes: Keys) -> Ints:
    return (hashes % (SEEDS - 1)).astype(np.int64) + 1
