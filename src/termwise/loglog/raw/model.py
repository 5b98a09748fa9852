"""The law of raw counts, fitted to a matrix."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from termwise.base.arrays import Floats, Ints, Sparse
from termwise.base.errors import check_whole
from termwise.base.files import PathLike
from termwise.corpus.reading.matrices import check_counts
from termwise.loglog.fit import PRIOR_DOCUMENTS, TAIL_RANGE, from_rarities, tally_matrix
from termwise.loglog.laws import log_likelihoods
from termwise.loglog.model import as_saved, check_columns
from termwise.loglog.raw.distribution import checked, log_change, logpmf, odds_of_any, rvs, sf
from termwise.loglog.solvers import Derivatives, Problem, newton


@dataclass(frozen=True, eq=False)
class RawModel:
    """A fitted law of raw counts, from `raw.fit` or `load`.

    Attributes
    ----------
    alpha : float
        The shape that all words share. A lower one means more bursts.
    beta, beta_error : ndarray
        Each word's level, which is higher for a commoner word, and its standard error.
    converged : bool
        Whether the fit reached its maximum.
    iterations : int
        How many steps the fit took.

    Examples
    --------
    >>> model = tw.loglog.raw.fit(corpus.counts)
    >>> model.converged
    True
    """

    alpha: float
    beta: Floats
    beta_error: Floats  # standard errors, given alpha
    converged: bool
    iterations: int

    def log_likelihood(self, counts: Any) -> Floats:
        """Each document's log probability.

        Parameters
        ----------
        counts : array_like or sparse matrix
            Raw counts, documents × words.

        Returns
        -------
        ndarray
            One value for each document.

        Examples
        --------
        >>> model = tw.loglog.raw.fit(corpus.counts)
        >>> model.log_likelihood(corpus.counts).shape
        (180,)
        """
        matrix, _ = check_columns(counts, None, len(self.beta))
        return log_likelihoods(RawLaw(self), matrix, np.ones(matrix.shape[0], np.int64))[0]

    def simulate(self, documents: int, seed: Any = None) -> Sparse:
        """Draw random documents from the model.

        Parameters
        ----------
        documents : int
            How many to draw.
        seed : int or numpy.random.Generator, optional
            The source of random numbers.

        Returns
        -------
        sparse matrix
            Counts, documents × words.

        Examples
        --------
        >>> model = tw.loglog.raw.fit(corpus.counts)
        >>> model.simulate(3, seed=0).shape[0]
        3
        """
        from scipy import sparse

        check_whole("documents", documents, 0)
        random = np.random.default_rng(seed)
        frequencies = random.binomial(documents, sf(0, self.alpha, self.beta))
        rows = np.concatenate([random.choice(documents, n, replace=False) for n in frequencies])
        beyond_first = np.repeat(np.logaddexp(self.beta, 0), frequencies)  # see `mean`
        counts = 1 + rvs(self.alpha, beyond_first, random_state=random)
        bounds = np.append(0, np.cumsum(frequencies))
        return sparse.csc_matrix((counts, rows, bounds), (documents, len(self.beta))).tocsr()

    def save(self, path: PathLike) -> None:
        """Write one file of plain arrays and JSON, which `termwise.load` opens.

        Parameters
        ----------
        path : str or path
            The file to write.

        Examples
        --------
        >>> model = tw.loglog.raw.fit(corpus.counts)
        >>> model.save("words.termwise")
        >>> tw.load("words.termwise").alpha == model.alpha
        True
        """
        as_saved("raw", self).write(path)


@dataclass(frozen=True)
class RawLaw:
    """A model as `log_likelihoods` takes it. Lengths make no difference."""

    model: RawModel

    def log_zeros(self, lengths: Floats) -> Floats:
        return np.outer(logpmf(0, self.model.alpha, self.model.beta), np.ones(len(lengths)))

    def log_change(self, words: Ints, lengths: Floats, counts: Ints) -> Floats:
        return log_change(counts, *checked(self.model.alpha, self.model.beta[words]))


def fit(counts: Any, prior: bool = True) -> RawModel:
    """Fit the law of raw counts: one alpha, and one beta for each word.

    Parameters
    ----------
    counts : array_like or sparse matrix
        Raw counts, documents × words.
    prior : bool, default True
        Add a tenth of a document that holds each word, so that an unseen word has a finite beta.

    Returns
    -------
    RawModel
        The parameters that make the counts likeliest.

    Examples
    --------
    >>> tw.loglog.raw.fit([[0, 1], [3, 0], [1, 1]]).beta.shape
    (2,)
    """
    matrix, _ = check_counts(counts)
    n_documents, n_words = matrix.shape
    tally = tally_matrix(matrix, np.zeros(n_documents, np.int32))
    runs = [tally.cells(run) for run in tally.runs(np.arange(n_words), matrix.nnz)]
    # Words with the same counts have the same fit, and most words are rare, so fit each kind once.
    kinds: dict[bytes, int] = {}
    pairs = np.concatenate([np.column_stack([run.counts, run.documents]) for run in runs])
    own = np.split(pairs, np.cumsum(tally.sizes)[:-1])
    kind_of = np.array([kinds.setdefault(cells.tobytes(), len(kinds)) for cells in own])
    copies = np.bincount(kind_of)
    cells = np.frombuffer(b"".join(kinds), pairs.dtype).reshape(-1, 2)
    owners = np.repeat(np.arange(len(kinds)), [len(kind) // pairs.strides[0] for kind in kinds])
    seen, documents = cells.T

    # A level is log(log P(0) - log P(1)), which hardly moves when α does.
    def values(levels: Floats, alpha: float) -> Floats:
        tail = np.exp(alpha) + 1
        scale = np.exp(from_rarities(levels, tail + 1)[0])
        falls = np.bincount(owners, documents * log_change(seen, scale[owners], tail), len(kinds))
        log_prior = prior * PRIOR_DOCUMENTS * (levels - np.exp(levels))
        totals: Floats = copies * (
            falls - n_documents * np.log1p(odds_of_any(scale, tail)) + log_prior
        )
        return totals

    start = np.log(np.log1p(n_documents / (np.bincount(owners, documents, len(kinds)) + 0.1)))
    bounds = np.log(TAIL_RANGE - 1)[:, None, None]
    found = newton(Problem(partial(_by_differences, values), start, np.zeros((1, 1)), bounds))
    alpha = found.shapes.item()
    beta, slopes = from_rarities(found.levels, np.exp(alpha) + 2)
    errors = -slopes * found.level_errors * np.sqrt(copies)
    return RawModel(alpha, beta[kind_of], errors[kind_of], found.converged, found.iterations)


def _by_differences(
    values: Callable[[Floats, float], Floats], levels: Floats, shapes: Floats, step: float = 2e-4
) -> Derivatives:
    """The derivatives of each word's value, by central differences."""
    alpha = shapes.item()
    middle, moves = values(levels, alpha), [(step, 0), (0, step), (step, step)]
    up, down = (
        np.array([values(levels + s * u, alpha + s * v) for u, v in moves]) for s in (1, -1)
    )
    uu, vv, both = (up + down - 2 * middle) / step**2
    uv = (both - uu - vv) / 2
    return Derivatives(middle, (up - down)[:2] / (2 * step), np.array([[uu, uv], [uv, vv]]))
