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
    """log P(X = count). A count that is negative or fractional has probability 0."""
    scale, tail = _checked(alpha, beta)
    whole = np.floor(as_counts(count))
    value = _log_change(np.maximum(whole, 0), scale, tail) - np.log1p(_rest(scale, tail))
    return np.where((whole >= 0) & (whole == np.asarray(count)), value, -np.inf)[()]


def pmf(count: ArrayLike, alpha: ArrayLike, beta: ArrayLike) -> Any:
    """P(X = count)."""
    return np.exp(logpmf(count, alpha, beta))


def logsf(count: ArrayLike, alpha: ArrayLike, beta: ArrayLike) -> Any:
    """log P(X > count) = log ζ(a+1, q + count + 1) - log ζ(a+1, q)."""
    scale, tail = _checked(alpha, beta)
    first = np.maximum(np.floor(as_counts(count)) + 1, 0)
    later = _rest(scale + np.where(np.isfinite(first), first, 0), tail)
    return (_log_change(first, scale, tail) + np.log1p(later) - np.log1p(_rest(scale, tail)))[()]


def sf(count: ArrayLike, alpha: ArrayLike, beta: ArrayLike) -> Any:
    """P(X > count)."""
    return np.exp(logsf(count, alpha, beta))


def cdf(count: ArrayLike, alpha: ArrayLike, beta: ArrayLike) -> Any:
    """P(X ≤ count)."""
    return 0.0 - np.expm1(logsf(count, alpha, beta))


def ppf(q: ArrayLike, alpha: ArrayLike, beta: ArrayLike) -> Any:
    """The least count whose `cdf` reaches `q`. As in SciPy: -1 at 0, and NaN outside [0, 1]."""
    scale, tail = _checked(alpha, beta)

    def guess(share: Floats) -> Floats:
        # The sum beyond x is close to the integral from x + ½.
        left = np.log1p(-share) + np.log1p(_rest(scale, tail)) + np.log(tail / scale)
        guessed: Floats = np.maximum(np.ceil(scale * np.expm1(-left / tail) - 0.5), 0)
        return guessed

    return quantile(q, guess, lambda count: cdf(count, alpha, beta), np.inf)


def mean(alpha: ArrayLike, beta: ArrayLike) -> Any:
    """The expected count. X - 1, given X > 0, has this law at q + 1, where nothing cancels."""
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
    """Random counts. `random_state` is a seed or a NumPy generator."""
    counts = ppf(uniform_draws(_checked(alpha, beta), size, random_state), alpha, beta)
    return np.clip(counts, 0, 2.0**62).astype(np.int64)


@dataclass(frozen=True, eq=False)
class RawModel:
    """One shared `alpha`, and one `beta` for each word."""

    alpha: float
    beta: Floats
    beta_error: Floats  # standard errors, given alpha
    converged: bool
    iterations: int

    def log_likelihood(self, counts: Any) -> Floats:
        """Each document's log probability."""
        matrix, _ = check_columns(counts, None, len(self.beta))
        return log_likelihoods(RawLaw(self), matrix, np.ones(matrix.shape[0], np.int64))[0]

    def simulate(self, documents: int, seed: Any = None) -> Sparse:
        """Draw a documents × words matrix, in time that follows its non-zero cells."""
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
        """Write one file of plain arrays and JSON, for `termwise.load`."""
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
    """Fit a documents × words matrix. `prior` is the weak one of `fit_loglog`."""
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
