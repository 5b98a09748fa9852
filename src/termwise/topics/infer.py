"""Documents' posteriors under a fitted model."""

from collections.abc import Callable

import numpy as np

from termwise.base.arrays import Floats, Sparse
from termwise.topics.blas import serial_blas
from termwise.topics.data import TopicData
from termwise.topics.kernels.laplace import laplace
from termwise.topics.kernels.padded import Dense, Rows
from termwise.topics.logistic_normal import EXACT
from termwise.topics.model import Model


def infer_shares(model: Model, data: TopicData) -> Floats:
    """θ for new documents. One that has no words gets what its covariates predict."""
    topics, precision = Dense.of(model.topics.T), np.linalg.inv(model.covariance)

    def solve(rows: Rows, means: Floats) -> Floats:
        return laplace(rows, topics, precision, means, means.copy(), EXACT).shares.values

    with serial_blas():
        found = data.map(solve, data.design @ model.coefficients)
        return np.concatenate([shares for _, shares in found])


def posterior_roots(model: Model) -> Callable[[Sparse, Floats, Floats], Floats]:
    """A function of documents' counts, design and shares that gives each an R with RRᵀ = ν."""
    topics, precision = Dense.of(model.topics.T), np.linalg.inv(model.covariance)

    def roots(counts: Sparse, design: Floats, shares: Floats) -> Floats:
        means, modes = design @ model.coefficients, np.log(shares[:, :-1] / shares[:, -1:])
        return laplace(Rows.of(counts), topics, precision, means, modes, EXACT, True).roots

    return roots
