"""The log-log law of raw counts (Rennie 2005, equation 1), which knows nothing of length.

    P(x) = (x + q)^-(a+1) / ζ(a+1, q),   x = 0, 1, 2, ...   with a = e^α + 1 and q = e^β

Functions have SciPy's method names, and every argument broadcasts.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from termwise.base.arrays import Floats, Ints, Sparse
from termwise.base.errors import check_whole
from termwise.base.files import PathLike
from termwise.corpus.matrices import check_counts
from termwise.loglog.distribution import quantile, uniform_draws
from termwise.loglog.fit import PRIOR_DOCUMENTS, TAIL_RANGE, from_rarities, tally_matrix
from termwise.loglog.laws import log_likelihoods
from termwise.loglog.model import as_saved, check_columns
from termwise.loglog.probability import as_counts, scale_and_tail
from termwise.loglog.solvers import Derivatives, Problem, newton

_EXACT_TERMS = 12
# B(2k) / (2k)!, the coefficients of the Euler-Maclaurin formula.
_BERNOULLI = (1 / 12, -1 / 720, 1 / 30240, -1 / 1209600, 1 / 47900160, -691 / 1307674368000)


def logpmf(count: ArrayLike, alpha: ArrayLike, beta: ArrayLike) -> Any:
    """The log probability of a count.

    A count that cannot occur, such as a fraction, has probability 0.

    Parameters
    ----------
    count : array_like
        How often the word occurs.
    alpha, beta : array_like
        The law's shared shape, and the word's level.

    Returns
    -------
    float or ndarray
        log P(X = count).

    Examples
    --------
    >>> tw.loglog.raw.logpmf([0, 1, 5], 0.5, 0.6).round(3)
    array([-0.291, -1.887, -5.108])
    """
    scale, tail = _checked(alpha, beta)
    whole = np.floor(as_counts(count))
    value = _log_change(np.maximum(whole, 0), scale, tail) - np.log1p(_rest(scale, tail))
    return np.where((whole >= 0) & (whole == np.asarray(count)), value, -np.inf)[()]


def pmf(count: ArrayLike, alpha: ArrayLike, beta: ArrayLike) -> Any:
    """The probability of a count.

    Parameters
    ----------
    count : array_like
        How often the word occurs.
    alpha, beta : array_like
        The law's shared shape, and the word's level.

    Returns
    -------
    float or ndarray
        P(X = count).

    Examples
    --------
    >>> tw.loglog.raw.pmf([0, 1, 5], 0.5, 0.6).round(3)
    array([0.747, 0.151, 0.006])
    """
    return np.exp(logpmf(count, alpha, beta))


def logsf(count: ArrayLike, alpha: ArrayLike, beta: ArrayLike) -> Any:
    """The log probability of a larger count, accurate however far out in the tail.

    Parameters
    ----------
    count : array_like
        How often the word occurs.
    alpha, beta : array_like
        The law's shared shape, and the word's level.

    Returns
    -------
    float or ndarray
        log P(X > count).

    Examples
    --------
    >>> tw.loglog.raw.logsf([0, 50], 0.5, 0.6).round(3)
    array([-1.376, -9.558])
    """
    scale, tail = _checked(alpha, beta)
    first = np.maximum(np.floor(as_counts(count)) + 1, 0)
    later = _rest(scale + np.where(np.isfinite(first), first, 0), tail)
    return (_log_change(first, scale, tail) + np.log1p(later) - np.log1p(_rest(scale, tail)))[()]


def sf(count: ArrayLike, alpha: ArrayLike, beta: ArrayLike) -> Any:
    """The probability of a larger count.

    Parameters
    ----------
    count : array_like
        How often the word occurs.
    alpha, beta : array_like
        The law's shared shape, and the word's level.

    Returns
    -------
    float or ndarray
        P(X > count).

    Examples
    --------
    >>> tw.loglog.raw.sf([0, 1, 5], 0.5, 0.6).round(3)
    array([0.253, 0.101, 0.013])
    """
    return np.exp(logsf(count, alpha, beta))


def cdf(count: ArrayLike, alpha: ArrayLike, beta: ArrayLike) -> Any:
    """The probability of a count or a smaller one.

    Parameters
    ----------
    count : array_like
        How often the word occurs.
    alpha, beta : array_like
        The law's shared shape, and the word's level.

    Returns
    -------
    float or ndarray
        P(X ≤ count).

    Examples
    --------
    >>> tw.loglog.raw.cdf([0, 1, 5], 0.5, 0.6).round(3)
    array([0.747, 0.899, 0.987])
    """
    return 0.0 - np.expm1(logsf(count, alpha, beta))


def ppf(q: ArrayLike, alpha: ArrayLike, beta: ArrayLike) -> Any:
    """The least count whose `cdf` reaches `q`.

    Parameters
    ----------
    q : array_like
        A probability.
    alpha, beta : array_like
        The law's shared shape, and the word's level.

    Returns
    -------
    float or ndarray
        The count. As in SciPy, it is -1 at 0, and NaN outside [0, 1].

    Examples
    --------
    >>> tw.loglog.raw.ppf([0.5, 0.99], 0.5, 0.6).round(3)
    array([0., 6.])
    """
    scale, tail = _checked(alpha, beta)

    def guess(share: Floats) -> Floats:
        # The sum beyond x is close to the integral from x + ½.
        left = np.log1p(-share) + np.log1p(_rest(scale, tail)) + np.log(tail / scale)
        guessed: Floats = np.maximum(np.ceil(scale * np.expm1(-left / tail) - 0.5), 0)
        return guessed

    return quantile(q, guess, lambda count: cdf(count, alpha, beta), np.inf)


def mean(alpha: ArrayLike, beta: ArrayLike) -> Any:
    """The expected count.

    Parameters
    ----------
    alpha, beta : array_like
        The law's shared shape, and the word's level.

    Returns
    -------
    float or ndarray
        The mean.

    Examples
    --------
    >>> print(tw.loglog.raw.mean(0.5, 0.6).round(3))
    0.517
    """
    scale = _checked(alpha, beta)[0] + 1
    excess = np.exp(np.asarray(alpha, float))
    rest = _rest(scale, excess + 1)
    return sf(0, alpha, beta) * (1 + scale * (_rest(scale, excess) - rest) / (1 + rest))


def rvs(
    alpha: ArrayLike,
    beta: ArrayLike,
    size: int | tuple[int, ...] | None = None,
    random_state: Any = None,
) -> Any:
    """Draw random counts.

    Parameters
    ----------
    alpha, beta : array_like
        The law's shared shape, and the word's level.
    size : int or tuple, optional
        The shape of the result; by default, that of the parameters.
    random_state : int or numpy.random.Generator, optional
        The seed, or a source of random numbers.

    Returns
    -------
    int or ndarray
        The counts.

    Examples
    --------
    >>> tw.loglog.raw.rvs(0.5, 0.6, size=8, random_state=0)
    array([0, 0, 0, 0, 1, 2, 0, 0])
    """
    counts = ppf(uniform_draws(_checked(alpha, beta), size, random_state), alpha, beta)
    return np.clip(counts, 0, 2.0**62).astype(np.int64)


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
        holders = random.binomial(documents, sf(0, self.alpha, self.beta))
        rows = np.concatenate([random.choice(documents, n, replace=False) for n in holders])
        beyond_first = np.repeat(np.logaddexp(self.beta, 0), holders)  # see `mean`
        counts = 1 + rvs(self.alpha, beyond_first, random_state=random)
        bounds = np.append(0, np.cumsum(holders))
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
        return _log_change(counts, *_checked(self.model.alpha, self.model.beta[words]))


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
        falls = np.bincount(owners, documents * _log_change(seen, scale[owners], tail), len(kinds))
        log_prior = prior * PRIOR_DOCUMENTS * (levels - np.exp(levels))
        totals: Floats = copies * (falls - n_documents * np.log1p(_rest(scale, tail)) + log_prior)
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


def _checked(alpha: ArrayLike, beta: ArrayLike) -> tuple[Floats, Floats]:
    log_scale, tail = scale_and_tail(np.ones(()), alpha, beta, 0.0)
    return np.exp(log_scale), tail


def _log_change(count: Any, scale: Any, tail: Any) -> Floats:
    """log P(count) - log P(0)."""
    fall: Floats = -(tail + 1) * np.log1p(count / scale)
    return fall


def _rest(scale: Any, tail: Any) -> Floats:
    """The sum over x ≥ 1 of P(x) / P(0), which is q^(a+1) ζ(a+1, q) - 1 without its overflow."""
    end = scale + _EXACT_TERMS
    series, factor = end / tail + 0.5, (tail + 1) / end
    for k, coefficient in enumerate(_BERNOULLI, 1):
        series = series + coefficient * factor
        factor = factor * (tail + 2 * k) / end * (tail + 2 * k + 1) / end
    total: Floats = series * np.exp(_log_change(_EXACT_TERMS, scale, tail))
    for count in range(_EXACT_TERMS - 1, 0, -1):
        total = total + np.exp(_log_change(count, scale, tail))
    return total
