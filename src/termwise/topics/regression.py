"""The M-step for prevalence: regress η on the design, under a normal prior of learned scale."""

import numpy as np

from termwise.base.arrays import Floats

_ROUNDS = 4  # of learning the scales; each M-step goes on from the last one's


class RidgeRegression:
    """Ridge regression of each topic's η. The design has full rank, and a free intercept first.

    Other columns are measured against their range, so that a covariate's unit does not matter.
    In the eigenvectors of their cross-product every coefficient is shrunk on its own, which makes
    learning the scale cheap (the evidence approximation; Bishop 2006, section 3.5).
    """

    def __init__(self, design: Floats) -> None:
        self._centres = design[:, 1:].mean(axis=0)
        centred = design[:, 1:] - self._centres
        orthonormal, triangle = np.linalg.qr(centred)
        # A column that nearly repeats earlier ones, as party:year does party, counts for what it
        # adds. Otherwise that part would need huge coefficients, which the prior would forbid.
        repeats = triangle.diagonal() ** 2 < 0.01 * (triangle**2).sum(axis=0)
        measured = np.where(repeats, np.diag(triangle.diagonal()), triangle)
        measured /= np.ptp(orthonormal @ measured, axis=0)
        directions, roots, _ = np.linalg.svd(measured)
        self._strengths = roots[:, None] ** 2
        self._to_design = np.linalg.solve(triangle, directions)
        # An intercept, then orthonormal columns that span the rest of the design.
        self.basis = np.column_stack([np.ones(len(design)), orthonormal @ directions])
        self._penalties: Floats = np.ones(1)

    def fit(self, moments: Floats, products: Floats) -> tuple[Floats, Floats]:
        """The coefficients of `basis`, and Σ, from Σ (ν + ηηᵀ) and basisᵀη."""
        documents = len(self.basis)
        intercept, plain = products[0] / documents, products[1:]
        scatter = moments - documents * np.outer(intercept, intercept)
        shrunk = plain
        if len(plain):
            scatter -= plain.T @ plain
            for _ in range(_ROUNDS):
                kept = self._strengths / (self._strengths + self._penalties)
                shrunk = plain * kept
                noise = (scatter.diagonal() + ((plain - shrunk) ** 2).sum(axis=0)) / documents
                # One imagined coefficient of size 1 keeps the prior from collapsing to zero.
                size = (shrunk**2 / self._strengths).sum(axis=0) + 1
                self._penalties = noise * (kept.sum(axis=0) + 1) / size
            scatter += (plain - shrunk).T @ (plain - shrunk)
        return np.vstack([intercept, shrunk]), scatter / documents

    def in_design_units(self, coefficients: Floats) -> Floats:
        slopes = self._to_design @ coefficients[1:]
        return np.vstack([coefficients[0] - self._centres @ slopes, slopes])
