"""The E-step over a whole corpus: blocks of documents, on threads."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from termwise.base.arrays import Floats, Ints, Sparse
from termwise.base.executor import run_each
from termwise.topics.kernels.newton import WORDS_IN_CACHE, find_modes
from termwise.topics.kernels.products import Rows
from termwise.topics.kernels.simd import WIDTH, aligned_zeros, padded

EXACT = 1e-10  # a tolerance for the gain of a document's last step, in nats
_NO_ROOTS = np.empty((0, 0, 0))


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextmanager
def serial_blas() -> Iterator[None]:
    """BLAS on several threads would add in another order, and fight with our own threads."""
    with _blas().limit(limits=1, user_api="blas"):
        yield


@dataclass(frozen=True)
class Parameters:
    """What a document's posterior depends on, besides its words and covariates."""

    topics: Floats  # words × topics, in simd
    coefficients: Floats  # design columns × (K - 1): Γ
    covariance: Floats  # Σ

    def precision(self) -> Floats:
        """Σ⁻¹, with the spare columns that the kernel reads."""
        free = len(self.covariance)
        precision = np.zeros((free, free + 3))
        precision[:, :free] = np.linalg.inv(self.covariance)
        return precision


class Workspace(NamedTuple):
    """Room for `find_modes` to work in."""

    moments: Floats
    factor: Floats
    root: Floats
    sums: Floats
    chances: Floats
    weights: Floats
    vectors: Floats
    numbers: Floats
    places: Ints

    @classmethod
    def of(cls, k: int, most_words: int) -> "Workspace":
        side = (k + 2) | 1  # three spare rows; an odd stride spreads rows over the cache
        moments, factor, root = aligned_zeros(3, side, side, WIDTH)
        return cls(
            moments,
            factor,
            root,
            aligned_zeros(WIDTH, padded(k) + 1, padded(k)),
            aligned_zeros(WIDTH, padded(most_words) + WIDTH),
            aligned_zeros(WORDS_IN_CACHE),
            aligned_zeros(8, side, WIDTH),
            aligned_zeros(11, WIDTH),
            np.zeros((3, WIDTH), np.int64),
        )


class Posterior:
    """Each document's posterior mode, kept from one update to the next as a warm start."""

    def __init__(self, documents: Rows, design: Floats, k: int) -> None:
        self.documents, self.design, self.k = documents, design, k
        self.modes = np.zeros((len(documents), k - 1))  # η
        self._earlier = np.zeros_like(self.modes)
        self.shares = aligned_zeros(len(documents), padded(k))  # θ, in simd
        self.repaired = np.zeros(len(documents), np.bool_)
        self._blocks = documents.blocks(k * (k + 60) / 12, k * (k * k + 30 * k + 600) / 8)
        self._most_words = int(np.diff(documents.bounds).max())
        self._idle: list[Workspace] = []

    def update(
        self, parameters: Parameters, tolerance: float, momentum: float = 0.0
    ) -> tuple[float, Floats, Floats]:
        """Find the modes. Returns the bound, Σ (ν + ηηᵀ) and designᵀη, summed over documents.

        EM moves the modes much the same way each time, so the search starts ahead of the last
        mode, by `momentum` times its last move. One Newton step is then enough for most.
        """
        precision = parameters.precision()

        def solve(rows: slice) -> tuple[float, Floats, Floats]:
            modes, earlier = self.modes[rows], self._earlier[rows]
            ahead = modes - earlier
            ahead *= momentum
            earlier[:] = modes
            modes += ahead
            bound, moments = self._solve(rows, parameters, precision, tolerance, _NO_ROOTS)
            return bound, moments, self.design[rows].T @ modes

        bound, moments, products = map(sum, zip(*run_each(solve, self._blocks), strict=True))
        bound -= len(self.documents) / 2 * np.linalg.slogdet(parameters.covariance)[1]
        return float(bound), np.tril(moments) + np.tril(moments, -1).T, np.asarray(products)

    def roots(self, rows: slice, parameters: Parameters, precision: Floats) -> Floats:
        """For each of these documents, an R with RRᵀ = ν."""
        roots = np.empty((rows.stop - rows.start, self.k - 1, self.k - 1))
        self._solve(rows, parameters, precision, EXACT, roots)
        return roots

    def _solve(
        self,
        rows: slice,
        parameters: Parameters,
        precision: Floats,
        tolerance: float,
        roots: Floats,
    ) -> tuple[float, Floats]:
        try:
            room = self._idle.pop()
        except IndexError:
            room = Workspace.of(self.k, self._most_words)
        room.moments.fill(0.0)
        documents, free = self.documents, self.k - 1
        means = self.design[rows] @ parameters.coefficients
        bound = find_modes(
            documents.bounds[rows.start :], documents.columns, documents.counts,
            documents.sums[rows], parameters.topics, precision, means, tolerance,
            self.modes[rows], self.shares[rows], self.repaired[rows], roots, *room,
        )  # fmt: skip
        moments = room.moments[:free, :free] @ np.ones(WIDTH)
        self._idle.append(room)
        return bound, moments


def infer_shares(counts: Sparse, design: Floats, parameters: Parameters) -> Floats:
    """θ for new documents. One that has no words gets what its covariates predict."""
    with serial_blas():
        posterior = Posterior(Rows.of(counts), design, len(parameters.covariance) + 1)
        posterior.modes[:] = design @ parameters.coefficients
        posterior.update(parameters, EXACT)
    return np.ascontiguousarray(posterior.shares[:, : posterior.k])
