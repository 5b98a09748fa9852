"""Regress topic shares on covariates, with the shares' own uncertainty carried through.

The method of composition draws every θ from its posterior, regresses, and adds the variance
between draws to the mean variance within them (Rubin's rules). A regression is linear and the
documents are independent, so the limit of many draws needs only each θ's mean m and variance v.
For an estimate aᵀθ, that limit is aᵀm. Its variance between draws is Σ a²v. Its variance within
them is the usual formula on the residuals of m, plus about Σ a²v again for the draws' scatter.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from termwise.base.arrays import Floats, Ints

_EXACT_FIT = 1 - 1e-8  # a leverage at which residuals are zero, and tell nothing
_MOST_UNSEEN = 0.1


@dataclass(frozen=True)
class Estimates:
    """Each is contrasts × topics. An error is NaN where one cluster alone decides the estimate."""

    values: Floats
    errors: Floats
    freedom: Floats


def estimate_contrasts(
    design: Floats, contrasts: Floats, moments: Floats, robust: bool, clusters: Ints | None
) -> Estimates:
    """Estimate each row of `contrasts` times the coefficients. Clusters are numbered from 0.

    Robust and clustered errors are Bell and McCaffrey's (2002): residuals are scaled up by what
    the fit took from them. The degrees of freedom are the effective number of documents or
    clusters behind the contrast, less one.
    """
    means, variances = moments
    basis, triangle = np.linalg.qr(design)
    contrasts = np.linalg.solve(triangle.T, contrasts.T).T
    coefficients = basis.T @ means
    residuals = means - basis @ coefficients
    units = np.arange(len(design)) if clusters is None else clusters
    scaled, blind = _scale_residuals(basis, residuals, units)
    spread = np.empty((len(contrasts), means.shape[1]))
    freedom = np.full_like(spread, most := len(design) - design.shape[1])
    noise = ((residuals**2).sum(axis=0) + (1 - (basis**2).sum(axis=1)) @ variances) / most
    for place, contrast in enumerate(contrasts):
        weights = basis @ contrast
        if clusters is None and not robust:
            spread[place] = weights**2 @ (noise + variances)
            continue
        by_unit = sparse.csc_matrix((weights, units, np.arange(len(units) + 1)))
        spread[place] = ((by_unit @ scaled) ** 2).sum(axis=0) + 2 * weights**2 @ variances
        influence = by_unit @ weights
        freedom[place] = np.clip(influence.sum() ** 2 / (influence @ influence) - 1, 1, most)
        if ((blind @ contrast) ** 2).sum() > _MOST_UNSEEN * influence.sum():
            spread[place] = np.nan
    return Estimates(contrasts @ coefficients, np.sqrt(spread), freedom)


def _scale_residuals(basis: Floats, residuals: Floats, units: Ints) -> tuple[Floats, Floats]:
    """(I - H)^-½ times each unit's residuals, for its own block H of the hat matrix; and the
    directions of the coefficients that one unit fits exactly."""
    order, sizes = np.argsort(units, kind="stable"), np.bincount(units)
    starts = np.cumsum(sizes) - sizes
    scaled, blind = np.empty_like(residuals), []
    for size in np.unique(sizes[sizes > 0]):
        members = order[starts[sizes == size, None] + np.arange(size)]
        left, roots, right = np.linalg.svd(basis[members], full_matrices=False)
        exact = roots**2 > _EXACT_FIT
        growth = np.where(exact, 1, 1 - roots**2) ** -0.5 - 1
        own = residuals[members]
        scaled[members] = own + left @ (growth[:, :, None] * (left.transpose(0, 2, 1) @ own))
        blind.append(right[exact])
    return scaled, np.concatenate(blind)
