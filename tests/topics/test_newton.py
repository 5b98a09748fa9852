"""The E-step against a plain statement of the model, optimised by SciPy."""

import numba
import numpy as np
import pytest
from scipy import optimize, sparse
from scipy.special import softmax

from termwise.topics.kernels import simd
from termwise.topics.kernels.laplace import laplace
from termwise.topics.kernels.padded import Dense, Rows
from termwise.topics.logistic_normal import EXACT


def objective(eta, counts, topics, mean, precision):
    """Minus the log posterior, and its gradient."""
    theta = softmax(np.append(eta, 0))
    chances, pull = theta @ topics, precision @ (eta - mean)
    gradient = theta * (topics @ (counts / chances) - counts.sum())
    return (eta - mean) @ pull / 2 - counts @ np.log(chances), pull - gradient[:-1]


def hessian(eta, *arguments):
    steps = 1e-5 * np.eye(len(eta))
    slopes = [objective(eta + s, *arguments)[1] - objective(eta - s, *arguments)[1] for s in steps]
    return np.array(slopes) / 2e-5


def solved(k, lengths, variance=1.0):
    random = np.random.default_rng(k)
    topics = random.dirichlet(np.full(400, 0.3), k)
    counts = random.multinomial(lengths, random.dirichlet(np.full(k, 0.5), len(lengths)) @ topics)
    loadings = random.standard_normal((k - 1, 2))
    covariance = variance * (np.eye(k - 1) + 0.2 * loadings @ loadings.T)
    mean, precision = random.normal(size=k - 1), np.linalg.inv(covariance)
    modes, means = np.zeros((len(lengths), k - 1)), np.tile(mean, (len(lengths), 1))
    rows = Rows.of(sparse.csr_matrix(counts))
    found = laplace(rows, Dense.of(topics.T), precision, means, modes, EXACT)
    return [(document, topics, mean, precision) for document in counts], modes, found


@pytest.mark.parametrize("k", [2, 3, 8, 9, 13, 21])
def test_modes_curvature_and_bound_are_those_of_the_model(k):
    documents, modes, found = solved(k, [300, 1, 2, 0, 7, 40, 90, 2000, 0, 15, 60])
    true_bound, true_moments = 0, 0
    for arguments, mode in zip(documents, modes, strict=True):
        best = optimize.minimize(objective, mode + 0.05, arguments, jac=True, tol=1e-9)
        np.testing.assert_allclose(mode, best.x, atol=1e-4)
        spread = np.linalg.inv(hessian(best.x, *arguments))
        true_bound += np.linalg.slogdet(spread)[1] / 2 - best.fun
        true_moments += spread + np.outer(best.x, best.x)
    assert found.bound == pytest.approx(true_bound, abs=1e-3)
    np.testing.assert_allclose(found.moments, true_moments, atol=1e-3, rtol=1e-4)


def test_a_hessian_that_is_not_positive_definite_is_repaired_and_counted():
    arguments, modes, found = solved(6, [500] * 5, variance=20)
    indefinite = [np.linalg.eigvalsh(hessian(np.zeros(5), *one))[0] < 0 for one in arguments]
    assert any(indefinite)
    assert found.repaired[indefinite].all()
    assert np.isfinite(found.bound) and np.isfinite(found.moments).all()
    for mode, one in zip(modes, arguments, strict=True):
        assert np.abs(objective(mode, *one)[1]).max() < 1e-5


def test_a_huge_document_reaches_its_mode():
    ((counts, topics, _, _), _), _, found = solved(5, [10**9, 3])
    np.testing.assert_allclose(found.shares.values[0] @ topics, counts / 10**9, atol=1e-4)


def test_vector_exp_and_log_are_accurate():
    @numba.njit
    def both(positive, negative, out):
        for first in range(0, len(positive), simd.WIDTH):
            simd.store(out, (0, first), simd.log(simd.load(positive, first)))
            simd.store(out, (1, first), simd.exp(simd.load(negative, first)))

    positive, negative = np.geomspace(1e-200, 1e200, 8000), np.linspace(-30, 0, 8000)
    out = np.empty((2, 8000))
    both(positive, negative, out)
    np.testing.assert_allclose(out[0], np.log(positive), rtol=1e-14, atol=1e-14)
    np.testing.assert_allclose(out[1], np.exp(negative), rtol=1e-12)
