"""Regress every topic's share on a design, and give contrasts of the coefficients their errors.

Robust and clustered errors are Bell and McCaffrey's (2002): residuals are scaled up by what the
fit took from them. The degrees of freedom are the effective number of documents or clusters
behind the contrast, less one.

Shares are skewed, so a small group that happens to lack a topic has residuals near zero, and a
robust error that is far too small. No error of an unshrunk share is therefore below the one that
pools all documents (Angrist and Pischke 2009, section 8.1).

The topics are estimates too, so the variance between refits is added. It can at most double the
variance: refits that differ by more have found other topics, which is marked as instability.

R stm instead draws every θ from its posterior, regresses, and adds the variance between draws to
the mean variance within them. A regression is linear, so the limit of many draws needs only each
θ's mean m and variance v. For an estimate aᵀθ, that limit is aᵀm. Its variance between draws is
Σ a²v. That within them is the usual formula on the residuals of m, plus about Σ a²v again.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse
from scipy.special import stdtr, stdtrit

from termwise.base.arrays import Floats, Ints, Sparse
from termwise.base.executor import blocks

_EXACT_FIT = 1 - 1e-8  # a leverage at which residuals are zero, and tell nothing
_MAX_EXACT_SHARE = 0.1  # of a contrast that may rest on such units, for it to have an error
_NORMAL_MAD = 1.4826  # from a median absolute deviation to a standard deviation


@dataclass(frozen=True)
class Outcome:
    """The shares to regress, documents × topics, and how they were sampled."""

    shares: Floats
    variances: Floats | None = None  # of each share's posterior, for R stm's method
    robust: bool = True
    clusters: Ints | None = None  # numbered from 0
    weights: Floats | None = None  # a survey's; all above 0
    mixing: Floats | None = None  # refits × topics × topics; see `unshrunk.mixing`


@dataclass(frozen=True)
class Estimates:
    """Each is contrasts × topics. An error is NaN where one cluster alone decides the estimate."""

    values: Floats
    errors: Floats
    freedom: Floats

    def p_values(self) -> Floats:
        return np.asarray(2 * stdtr(self.freedom, -np.abs(self.values / self.errors)))

    def half_widths(self, level: float) -> Floats:
        return np.asarray(self.errors * stdtrit(self.freedom, (1 + level) / 2))


def estimate_contrasts(design: Floats, contrasts: Floats, outcome: Outcome) -> Estimates:
    """Estimate each row of `contrasts` times the coefficients."""
    height, width = design.shape
    roots = np.ones(height) if outcome.weights is None else np.sqrt(outcome.weights)
    # Arrays with a row for each document can be large, so few are made, and those are reused.
    weighted = np.multiply(design, roots[:, None], order="F")
    basis, triangle = linalg.qr(weighted, mode="economic", overwrite_a=True)
    contrasts = np.linalg.solve(triangle.T, contrasts.T).T
    coefficients = basis.T @ (outcome.shares * roots[:, None])
    residuals = basis @ coefficients
    residuals /= -roots[:, None]
    residuals += outcome.shares

    is_robust = outcome.robust or outcome.clusters is not None
    units = np.arange(height) if outcome.clusters is None else outcome.clusters
    within, between = _variance_components(residuals, units, height - width)
    if outcome.variances is not None:
        within += (1 - (basis**2).sum(axis=1)) @ outcome.variances / (height - width)
    residuals *= roots[:, None]
    exact_fits = _scale_residuals(basis, residuals, units)

    squared_errors = np.empty((len(contrasts), outcome.shares.shape[1]))
    freedom = np.full_like(squared_errors, height - width)
    for place, contrast in enumerate(contrasts):
        weights = basis @ contrast
        loadings = weights * roots  # the estimate is the sum of loading × share
        pooled = (
            within * (loadings @ loadings) + between * (np.bincount(units, loadings) ** 2).sum()
        )
        squared_errors[place] = pooled
        if is_robust:
            sandwich = _squares(_by_unit(weights, units) @ residuals)
            squared_errors[place] = np.maximum(sandwich, pooled if outcome.variances is None else 0)
            influence = np.bincount(units, loadings**2)
            effective = influence.sum() ** 2 / (influence @ influence)
            freedom[place] = np.clip(effective - 1, 1, height - width)
            if ((exact_fits @ contrast) ** 2).sum() > _MAX_EXACT_SHARE * (contrast @ contrast):
                squared_errors[place] = np.nan
        if outcome.variances is not None:
            squared_errors[place] += (1 + is_robust) * loadings**2 @ outcome.variances
    values = contrasts @ coefficients
    if outcome.mixing is not None and outcome.variances is None:
        squared_errors += np.minimum(_variance_over_refits(values, outcome.mixing), squared_errors)
    return Estimates(values, np.sqrt(np.maximum(squared_errors, 1e-30)), freedom)


def _variance_over_refits(values: Floats, mixing: Floats) -> Floats:
    """Estimates from halves of a sample vary as the whole sample's does around the truth."""
    refitted = values @ mixing
    deviations = np.abs(refitted - np.median(refitted, axis=0))
    return np.asarray((_NORMAL_MAD * np.median(deviations, axis=0)) ** 2)


def _variance_components(residuals: Floats, units: Ints, freedom: int) -> tuple[Floats, Floats]:
    """Each topic's variance within units and between them, by the method of moments."""
    squares, sizes = _squares(residuals), np.bincount(units)
    sums = _by_unit(np.ones(len(units)), units) @ residuals
    between = (_squares(sums) - squares) / max(int(sizes @ (sizes - 1)), 1)
    between = np.clip(between, 0, squares / freedom)
    return squares / freedom - between, between


def _squares(matrix: Floats) -> Floats:
    """Each column's sum of squares."""
    return np.asarray(np.einsum("ij,ij->j", matrix, matrix))


def _by_unit(weights: Floats, units: Ints) -> Sparse:
    """The matrix that adds up weighted documents within units."""
    return sparse.csc_matrix((weights, units, np.arange(len(units) + 1)))


def _scale_residuals(basis: Floats, residuals: Floats, units: Ints) -> Floats:
    """Multiply each unit's residuals, in place, by (I - H)^-½ for its own block H of the hat
    matrix. Returns the directions of the coefficients that one unit fits exactly."""
    order, sizes = np.argsort(units, kind="stable"), np.bincount(units)
    starts, exact_fits = np.cumsum(sizes) - sizes, []
    for size in np.unique(sizes[sizes > 0]):
        firsts = starts[sizes == size, None]
        for part in blocks(len(firsts), 1 + 8192 // size):
            members = order[firsts[part] + np.arange(size)]
            left, roots, right = _svd(basis[members])
            exact = roots**2 > _EXACT_FIT
            growth = np.where(exact, 1, 1 - roots**2) ** -0.5 - 1
            own = left.transpose(0, 2, 1) @ residuals[members]
            residuals[members] += left @ (growth[:, :, None] * own)
            exact_fits.append(right[exact])
    return np.concatenate(exact_fits)


def _svd(stack: Floats) -> tuple[Floats, Floats, Floats]:
    """A single row's decomposition is its length and direction, which is far quicker to find."""
    if stack.shape[1] > 1:
        return np.linalg.svd(stack, full_matrices=False)
    lengths = np.linalg.norm(stack, axis=2)
    return np.ones((len(stack), 1, 1)), lengths, stack / lengths[:, :, None]
