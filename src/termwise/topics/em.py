"""Variational EM for the Structural Topic Model (Roberts, Stewart and Airoldi 2016)."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from termwise.base.arrays import Floats, Sparse
from termwise.base.display import counted
from termwise.base.errors import ConvergenceWarning, TermwiseError, check_share, check_whole
from termwise.base.progress import progress
from termwise.topics.kernels.products import FLOOR, Rows
from termwise.topics.kernels.simd import in_lanes
from termwise.topics.posterior import Parameters, Posterior, serial_blas
from termwise.topics.regression import Regression
from termwise.topics.start import spectral_start

MOST_TOPICS = 1000
FIRST_VARIANCE = 20.0
# While the topics still move, a document's step that promises less than this is its last.
# The first iterations need less still, and the last E-step, whose figures are reported, far more.
ROUGH, EARLY, CLOSE = 0.1, 4.0, 1e-6
PRIOR_MOMENTUM = 0.8
# Each word's imagined count in each topic, so long as together they are a small share of the text.
# Without it a word that a topic has lost takes hundreds of iterations to return, and rare words
# in new documents are thought impossible.
SMOOTHING, _MOST_SMOOTHED = 0.05, 0.01
_LOOK_AHEAD, _FALLS = 5, 10  # iterations


@dataclass(frozen=True)
class Estimate:
    """A fit. The shares and the last bound are those of exactly these parameters."""

    parameters: Parameters
    shares: Floats  # documents × K: θ
    mean_covariance: Floats  # of η under the documents' posteriors: the mean ν
    bounds: list[float]
    converged: bool
    repaired: int


def check_settings(counts: Sparse, k: int, tolerance: float, max_iterations: int) -> None:
    check_whole("k, the number of topics,", k, 2)
    check_share("tolerance", tolerance)
    check_whole("max_iterations", max_iterations)
    documents, words = counts.shape[0], int(np.count_nonzero(np.bincount(counts.indices)))
    if k > MOST_TOPICS:
        raise TermwiseError(f"k can be at most {MOST_TOPICS:,}; got {k:,}.")
    if k > documents:
        raise TermwiseError(
            f"{k} topics cannot be found in {counted(documents, 'document')}. Lower k, or cut long "
            "texts into passages with --segment."
        )
    if k > words:
        raise TermwiseError(
            f"{k} topics cannot be made of {counted(words, 'term')}. Lower k or --min-documents."
        )


def estimate(
    counts: Sparse,
    design: Floats,
    k: int,
    start: Floats | None = None,
    tolerance: float = 1e-5,
    max_iterations: int = 500,
) -> Estimate:
    """Fit documents × words `counts`, from K × V probabilities or else from the spectral start."""
    with serial_blas(), progress(f"Fitting {k} topics") as show:
        documents, words = Rows.of(counts), Rows.of(counts.T)
        topics = spectral_start(documents, words, k) if start is None else in_lanes(start.T + FLOOR)
        regression = Regression(design)
        posterior = Posterior(documents, regression.basis, k)
        coefficients = np.zeros((regression.basis.shape[1], k - 1))
        parameters = Parameters(topics, coefficients, FIRST_VARIANCE * np.eye(k - 1))
        word_blocks = words.blocks(k / 2 + 4, 2 * k)
        bounds: list[float] = []
        converged = False
        early, prior_momentum = EARLY, PRIOR_MOMENTUM
        smoothing = min(SMOOTHING, _MOST_SMOOTHED * float(words.sums.mean()) / k)
        if start is not None:  # it should lead where plain EM would, as in R
            early, prior_momentum, smoothing = 0.0, 0.0, FLOOR
        prior: tuple[Floats, Floats] = coefficients, np.zeros((k - 1, k - 1))
        while not converged and len(bounds) < max_iterations:
            # 1. E-step: each document's mode and curvature.
            done = len(bounds)
            momentum = max(done - 2, 0) / (done + 1)  # EM's steps shrink ever more slowly
            bound, moments, products = posterior.update(
                parameters, ROUGH + early * 0.5**done, momentum
            )
            bounds.append(bound)
            converged = _has_settled(bounds, tolerance)
            show(f"iteration {len(bounds)}, bound {bound:,.0f}")

            # 2. M-step: topics from their expected counts, and the prior from the modes.
            topics /= words.share_out(topics, posterior.shares, smoothing, word_blocks)
            coefficients, covariance = regression.fit(moments, products)

            # 3. The prior is the slowest part to settle, so it goes further the way it is going.
            last, prior = prior, (coefficients, _of_eigenvalues(np.log, covariance))
            is_last = converged or len(bounds) == max_iterations
            if not is_last and (push := min(max(done - 3, 0) / (done + 1), prior_momentum)):
                coefficients = coefficients + push * (coefficients - last[0])
                covariance = _of_eigenvalues(np.exp, prior[1] + push * (prior[1] - last[1]))
            parameters = Parameters(topics, coefficients, covariance)
        bound, moments, _ = posterior.update(parameters, CLOSE, momentum)
        bounds.append(bound)
        mean_covariance = (moments - posterior.modes.T @ posterior.modes) / len(documents)
        coefficients = regression.in_design_units(parameters.coefficients)

    if not converged:
        warnings.warn(
            f"The {k}-topic model was still changing after {max_iterations} iterations. "
            "Raise max_iterations (--max-iterations).",
            ConvergenceWarning,
            stacklevel=3,
        )
    return Estimate(
        replace(parameters, coefficients=coefficients),
        np.ascontiguousarray(posterior.shares[:, :k]),
        mean_covariance,
        bounds,
        converged,
        int(posterior.repaired.sum()),
    )


def _of_eigenvalues(function: Callable[[Floats], Floats], matrix: Floats) -> Floats:
    values, vectors = np.linalg.eigh(matrix)
    return np.asarray(vectors * function(values) @ vectors.T)


def _has_settled(bounds: list[float], tolerance: float) -> bool:
    """Whether the bound's relative change is within the tolerance, and is set to stay there.

    The bound is approximate, so on short texts it can fall. Where it turns, its change passes
    through zero while the topics are still moving, which is no reason to stop. But where it keeps
    falling, Σ is shrinking too far, and predictions of unseen words get no better.
    """
    changes = np.diff(bounds[-_FALLS - 1 :])
    if len(changes) < 2:
        return False
    ahead = changes[-1] + _LOOK_AHEAD * (changes[-1] - changes[-2])
    is_level = max(abs(changes[-1]), abs(ahead)) <= tolerance * abs(bounds[-1])
    return bool(is_level or (changes < -tolerance * abs(bounds[-1])).sum() == _FALLS)
