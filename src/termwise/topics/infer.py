"""Documents' posteriors under a fitted model."""

from collections.abc import Callable
from functools import partial

import numpy as np

from termwise.base.arrays import Floats, Ints, Sparse
from termwise.topics.blas import serial_blas
from termwise.topics.data import TopicData
from termwise.topics.dirichlet import posterior_means
from termwise.topics.kernels.laplace import laplace
from termwise.topics.kernels.padded import Dense, Rows
from termwise.topics.logistic_normal import EXACT
from termwise.topics.model import Model


def infer_shares(model: Model, data: TopicData) -> Floats:
    """θ. A document that has no words gets what its covariates predict.

    Where `data` has no content levels, the topics' average wording serves for all.
    """
    by_level = data.levels is not None and model.level_topics is not None
    topics = _word_topics(model, by_level)
    with serial_blas():
        if model.concentration is None:
            solve = partial(_modes, topics=topics, precision=np.linalg.inv(model.covariance))
        else:
            solve = partial(posterior_means, topics=topics, concentration=model.concentration)
        found = data.map(solve, data.design @ model.coefficients, by_level=by_level)
        return np.concatenate([shares for _, shares in found])


def posterior_roots(model: Model) -> Callable[..., Floats]:
    """For long texts: a function that gives each of some documents an R with RRᵀ = ν."""
    topics = _word_topics(model, model.level_topics is not None)
    precision = np.linalg.inv(model.covariance)

    def roots(counts: Sparse, design: Floats, shares: Floats, levels: Ints | None = None) -> Floats:
        rows = Rows.of(counts)
        rows = rows if levels is None else rows.shifted(levels * counts.shape[1])
        means, modes = design @ model.coefficients, np.log(shares[:, :-1] / shares[:, -1:])
        return laplace(rows, topics, precision, means, modes, EXACT, True).roots

    return roots


def _word_topics(model: Model, by_level: bool) -> Dense:
    if by_level and model.level_topics is not None:
        return Dense.of(np.hstack(list(model.level_topics)).T)
    return Dense.of(model.topics.T)


def _modes(rows: Rows, means: Floats, *, topics: Dense, precision: Floats) -> Floats:
    return laplace(rows, topics, precision, means, means.copy(), EXACT).shares.values
