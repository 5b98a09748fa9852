"""The law of raw counts under SciPy's method names. Every argument broadcasts."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from termwise.base.arrays import Floats
from termwise.loglog.distribution import quantile, uniform_draws
from termwise.loglog.probability import as_counts, scale_and_tail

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
    scale, tail = checked(alpha, beta)
    whole = np.floor(as_counts(count))
    value = log_change(np.maximum(whole, 0), scale, tail) - np.log1p(odds_of_any(scale, tail))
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
    scale, tail = checked(alpha, beta)
    first = np.maximum(np.floor(as_counts(count)) + 1, 0)
    later = odds_of_any(scale + np.where(np.isfinite(first), first, 0), tail)
    return (log_change(first, scale, tail) + np.log1p(later) - np.log1p(odds_of_any(scale, tail)))[
        ()
    ]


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
    scale, tail = checked(alpha, beta)

    def guess(share: Floats) -> Floats:
        # The sum beyond x is close to the integral from x + ½.
        left = np.log1p(-share) + np.log1p(odds_of_any(scale, tail)) + np.log(tail / scale)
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
    scale = checked(alpha, beta)[0] + 1
    excess = np.exp(np.asarray(alpha, float))
    rest = odds_of_any(scale, excess + 1)
    return sf(0, alpha, beta) * (1 + scale * (odds_of_any(scale, excess) - rest) / (1 + rest))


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
    counts = ppf(uniform_draws(checked(alpha, beta), size, random_state), alpha, beta)
    return np.clip(counts, 0, 2.0**62).astype(np.int64)


def checked(alpha: ArrayLike, beta: ArrayLike) -> tuple[Floats, Floats]:
    log_scale, tail = scale_and_tail(np.ones(()), alpha, beta, 0.0)
    return np.exp(log_scale), tail


def log_change(count: Any, scale: Any, tail: Any) -> Floats:
    """log P(count) - log P(0)."""
    fall: Floats = -(tail + 1) * np.log1p(count / scale)
    return fall


def odds_of_any(scale: Any, tail: Any) -> Floats:
    """The sum over x ≥ 1 of P(x) / P(0), which is q^(a+1) ζ(a+1, q) - 1 without its overflow."""
    end = scale + _EXACT_TERMS
    series, factor = end / tail + 0.5, (tail + 1) / end
    for k, coefficient in enumerate(_BERNOULLI, 1):
        series = series + coefficient * factor
        factor = factor * (tail + 2 * k) / end * (tail + 2 * k + 1) / end
    total: Floats = series * np.exp(log_change(_EXACT_TERMS, scale, tail))
    for count in range(_EXACT_TERMS - 1, 0, -1):
        total = total + np.exp(log_change(count, scale, tail))
    return total
