"""Documents' shares in the Structural Topic Model (Roberts, Stewart and Airoldi 2016).

θ = softmax(η, 0) and η ~ N(design · Γ, Σ). Each posterior is taken as normal around its mode.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from termwise.base.arrays import Bools, Floats
from termwise.topics.data import TopicData
from termwise.topics.kernels.laplace import laplace
from termwise.topics.kernels.padded import Dense, Rows
from termwise.topics.kernels.products import expected_counts
from termwise.topics.model import softmax
from termwise.topics.regression import RidgeRegression

_FIRST_VARIANCE = 20.0
# While the topics still move, a document's step that promises less than this is its last. The
# first iterations need less still, and the last E-step, whose figures are reported, far more.
_ROUGH, _EARLY, _CLOSE = 0.1, 4.0, 1e-6
_EARLY_ITERATIONS = 10
EXACT = 1e-10
_PRIOR_MOMENTUM = 0.8


class LogisticNormal:
    """The prior, and each document's mode, which is kept as a warm start.

    Without `shortcuts`, the fit leads where plain EM would, as in R.
    """

    maximises_bound = True

    def __init__(self, data: TopicData, k: int, shortcuts: bool) -> None:
        self.data, self.regression = data, RidgeRegression(data.design)
        # Γ, for the regression's basis; and Σ.
        self.prior: tuple[Floats, Floats]
        self.prior = np.zeros((data.design.shape[1], k - 1)), _FIRST_VARIANCE * np.eye(k - 1)
        self.modes, self._earlier = np.zeros((len(data), k - 1)), np.zeros((len(data), k - 1))
        self.repaired = np.zeros(len(data), np.bool_)
        self._shortcuts, self.warm_up = shortcuts, _EARLY_ITERATIONS if shortcuts else 1
        self._last_prior: tuple[Floats, Floats] = self.prior

    def expect(self, topics: Dense, iteration: int, is_last: bool) -> tuple[float, Dense]:
        """The E-step: find the modes. Returns the bound, and the expected counts."""
        coefficients, covariance = self.prior
        step = partial(
            _expect,
            topics=topics,
            coefficients=coefficients,
            precision=np.linalg.inv(covariance),
            tolerance=_CLOSE if is_last else _ROUGH + self._shortcuts * _EARLY * 0.5**iteration,
            momentum=max(iteration - 2, 0) / (iteration + 1),  # EM's steps shrink ever more slowly
        )
        bound = -len(self.data) / 2 * np.linalg.slogdet(covariance)[1]
        expected = Dense.zeros(*topics.values.shape)
        self.moments = np.zeros_like(covariance)
        self._products = np.zeros_like(coefficients)
        for documents, found in self.data.map(
            step, self.regression.basis, self.modes, self._earlier, by_level=True
        ):
            self._earlier[documents], repaired, own_bound, moments, products, counts = found
            self.repaired[documents] |= repaired
            bound += own_bound
            self.moments += moments
            self._products += products
            expected += counts
        self.modes, self._earlier = self._earlier, self.modes
        return float(bound), expected

    def sizes(self) -> Floats:
        """Each topic's words."""
        return self.data.lengths @ softmax(self.modes)

    def maximise(self, iteration: int, is_last: bool) -> None:
        """The prior's M-step. It is the slowest part to settle, so it carries momentum."""
        coefficients, covariance = self.regression.fit(self.moments, self._products)
        last, log_covariance = self._last_prior, _of_eigenvalues(np.log, covariance)
        self._last_prior = coefficients, log_covariance
        if self._shortcuts and iteration > 3 and not is_last:
            push = min((iteration - 3) / (iteration + 1), _PRIOR_MOMENTUM)
            coefficients = coefficients + push * (coefficients - last[0])
            log_covariance = log_covariance + push * (log_covariance - last[1])
            covariance = _of_eigenvalues(np.exp, log_covariance)
        self.prior = coefficients, covariance


def _expect(
    rows: Rows, basis: Floats, modes: Floats, earlier: Floats, *,
    topics: Dense, coefficients: Floats, precision: Floats, tolerance: float, momentum: float,
) -> tuple[Floats, Bools, float, Floats, Floats, Dense]:  # fmt: skip
    """EM moves a mode much the same way each time, so the search starts ahead of the last one.
    One Newton step is then enough for most documents."""
    ahead = modes - earlier
    ahead *= momentum
    ahead += modes
    found = laplace(rows, topics, precision, basis @ coefficients, ahead, tolerance)
    expected = expected_counts(rows, found.shares, topics)
    return ahead, found.repaired, found.bound, found.moments, basis.T @ ahead, expected


def _of_eigenvalues(function: Callable[[Floats], Floats], matrix: Floats) -> Floats:
    values, vectors = np.linalg.eigh(matrix)
    return np.asarray(vectors * function(values) @ vectors.T)
