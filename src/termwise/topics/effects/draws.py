"""What is known of each document's shares: their posterior moments, and draws.

Moments are arrays of 2 × documents × topics: means, then variances. On long texts they come from
draws of η ~ N(mode, ν). Those follow each document's own seed, whatever the order of the rows.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from termwise.base.arrays import Floats, Ints, Keys
from termwise.base.errors import check_choice, check_whole
from termwise.base.executor import blocks, run_each
from termwise.topics.blas import serial_blas
from termwise.topics.data import TopicData
from termwise.topics.fitted import FittedModel
from termwise.topics.infer import posterior_roots
from termwise.topics.kernels.padded import Rows
from termwise.topics.model import Model

SEEDS = 4099  # a prime: the size of the pool of normal vectors that all draws come from
_PAIRS = 32


def posterior_moments(model: FittedModel, uncertainty: str | None) -> Floats:
    check_choice("uncertainty", uncertainty, ("global", "local"))
    if uncertainty == "global" and model.mean_covariance is not None:
        return global_moments(model, model.mean_covariance)
    if not model.is_merged:
        return model.local_moments.values
    # How a document's shares covary is not kept, so its posterior is taken to be Dirichlet.
    means = model.merged(model.local_moments.values[0])
    return np.stack([means, means * (1 - means) / (_precisions(model) + 1)])


def _precisions(model: FittedModel) -> Floats:
    """Documents × 1: of the Dirichlet that has the total variance of each one's posterior."""
    means, variances = model.local_moments.values
    most = (means * (1 - means)).sum(axis=1, keepdims=True)
    return np.asarray(
        np.maximum(most / np.maximum(variances.sum(axis=1, keepdims=True), 1e-12) - 1, 1)
    )


def draw_shares(model: FittedModel, n: int, seed: int) -> Floats:
    """n × documents × topics, from Dirichlets with the documents' shares as their means, and with
    their posteriors' total variance."""
    check_whole("n", n)
    check_whole("seed", seed, 0)
    shapes = model.theta * _precisions(model)
    drawn = np.random.default_rng(seed).gamma(shapes, size=(n, *shapes.shape)) + 1e-300
    return np.asarray(drawn / drawn.sum(axis=2, keepdims=True))


def global_moments(model: FittedModel, mean_covariance: Floats) -> Floats:
    """With the mean of all documents' ν for each, which is the default of R's stm."""
    with serial_blas():
        variances, directions = np.linalg.eigh(mean_covariance)
        root = directions * np.sqrt(np.maximum(variances, 0)) @ directions.T
        pool = _normals(len(root)) @ root

        def shifts(_: slice, picks: Ints) -> Floats:
            return np.asarray(pool[picks].transpose(0, 2, 1))

        return _moments(model.fitted_theta, model.draw_seeds, shifts, model.merged)


def local_moments(model: Model, data: TopicData, theta: Floats, seeds: Ints) -> Floats:
    """With each document's own posterior."""
    if model.concentration is not None:  # short texts, whose posteriors are Dirichlet
        sizes = data.lengths + model.concentration
        return np.stack([theta, theta * (1 - theta) / (sizes[:, None] + 1)])
    levels = np.zeros(len(data), np.int64) if data.levels is None else data.levels
    found = data.map(partial(_local_block, model=model), data.design, theta, seeds, levels)
    with serial_blas():
        return np.concatenate([moments for _, moments in found], axis=1)


def _local_block(
    block: Rows, design: Floats, theta: Floats, seeds: Ints, levels: Ints, *, model: Model
) -> Floats:
    counts = block.matrix(model.topics.shape[1])
    roots, pool = posterior_roots(model), _normals(len(model.covariance))

    def shifts(rows: slice, picks: Ints) -> Floats:
        own = roots(counts[rows], design[rows], theta[rows], levels[rows])
        return np.asarray(own @ pool[picks].transpose(0, 2, 1))

    return _moments(theta, seeds, shifts)


def _normals(size: int) -> Floats:
    # The legacy generator's stream is frozen, so a saved model's effects will never change.
    return np.random.RandomState(0).standard_normal((SEEDS, size))


def _moments(
    theta: Floats,
    seeds: Ints,
    shifts: Callable[[slice, Ints], Floats],
    merged: Callable[[Floats], Floats] = np.asarray,
) -> Floats:
    """`shifts` gives documents × (K - 1) × pairs departures from the modes."""

    def draw(rows: slice) -> Floats:
        # Each document strides through the pool, so that no two share many draws.
        picks = seeds[rows, None] * np.arange(1, _PAIRS + 1) % SEEDS
        drawn = np.ones((len(picks), theta.shape[1], 2 * _PAIRS))
        drawn[:, :-1, :_PAIRS] = np.exp(np.clip(shifts(rows, picks), -300, 300))
        # Each draw comes with its mirror image, which cancels most of the noise in the mean.
        np.reciprocal(drawn[:, :, :_PAIRS], out=drawn[:, :, _PAIRS:])
        drawn *= theta[rows, :, None]
        drawn /= drawn.sum(axis=1, keepdims=True)
        shares = merged(drawn.transpose(0, 2, 1))
        return np.stack([shares.mean(axis=1), shares.var(axis=1)])

    return np.concatenate(run_each(draw, blocks(len(theta), 8 + 2000 // theta.shape[1])), axis=1)


def seeds_from(hashes: Keys) -> Ints:
    return (hashes % (SEEDS - 1)).astype(np.int64) + 1
