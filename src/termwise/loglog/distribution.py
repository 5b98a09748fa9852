"""The rate model (equation 3) under SciPy's method names. Every argument broadcasts."""

from collections.abc import Callable
from typing import Any

import numpy as np

from termwise.base.arrays import Floats
from termwise.base.errors import TermwiseError
from termwise.loglog.probability import (
    as_counts,
    expected_count,
    log_at_least,
    log_normaliser,
    logpmf,
    scale_and_tail,
)
from termwise.loglog.sampling import inverse_cdf


def pmf(count: Any, length: Any, alpha: Any, beta: Any, length_exponent: Any = 1.0) -> Any:
    """The probability of a count.

    Parameters
    ----------
    count : array_like
        How often the word occurs.
    length : array_like
        The document's number of words.
    alpha, beta : array_like
        The model's shared shape, and the word's level.
    length_exponent : array_like, default 1
        How the count's scale grows with the length; 1 is in proportion.

    Returns
    -------
    float or ndarray
        P(X = count).

    Examples
    --------
    >>> tw.loglog.pmf([0, 1, 5], 100, 0.5, -4.0).round(3)
    array([0.685, 0.174, 0.009])
    """
    return np.exp(logpmf(count, length, alpha, beta, length_exponent))


def cdf(count: Any, length: Any, alpha: Any, beta: Any, length_exponent: Any = 1.0) -> Any:
    """The probability of a count or a smaller one.

    Parameters
    ----------
    count : array_like
        How often the word occurs.
    length : array_like
        The document's number of words.
    alpha, beta : array_like
        The model's shared shape, and the word's level.
    length_exponent : array_like, default 1
        How the count's scale grows with the length; 1 is in proportion.

    Returns
    -------
    float or ndarray
        P(X ≤ count).

    Examples
    --------
    >>> tw.loglog.cdf([0, 1, 5], 100, 0.5, -4.0).round(3)
    array([0.685, 0.858, 0.979])
    """
    length, *shape = _checked(length, alpha, beta, length_exponent)
    count = np.floor(as_counts(count))
    part = log_normaliser(np.clip(count, 0, length), *shape)
    return np.where(count < 0, 0.0, np.exp(part - log_normaliser(length, *shape)))[()]


def logsf(count: Any, length: Any, alpha: Any, beta: Any, length_exponent: Any = 1.0) -> Any:
    """The log probability of a larger count, accurate however far out in the tail.

    Parameters
    ----------
    count : array_like
        How often the word occurs.
    length : array_like
        The document's number of words.
    alpha, beta : array_like
        The model's shared shape, and the word's level.
    length_exponent : array_like, default 1
        How the count's scale grows with the length; 1 is in proportion.

    Returns
    -------
    float or ndarray
        log P(X > count).

    Examples
    --------
    >>> tw.loglog.logsf([0, 50], 100, 0.5, -4.0).round(3)
    array([-1.154, -9.093])
    """
    length, *shape = _checked(length, alpha, beta, length_exponent)
    count = np.floor(as_counts(count))
    value = log_at_least(np.clip(count, 0, length) + 1, length, *shape)
    return np.where(count < 0, 0.0, value)[()]


def sf(count: Any, length: Any, alpha: Any, beta: Any, length_exponent: Any = 1.0) -> Any:
    """The probability of a larger count.

    Parameters
    ----------
    count : array_like
        How often the word occurs.
    length : array_like
        The document's number of words.
    alpha, beta : array_like
        The model's shared shape, and the word's level.
    length_exponent : array_like, default 1
        How the count's scale grows with the length; 1 is in proportion.

    Returns
    -------
    float or ndarray
        P(X > count).

    Examples
    --------
    >>> tw.loglog.sf([0, 1, 5], 100, 0.5, -4.0).round(3)
    array([0.315, 0.142, 0.021])
    """
    return np.exp(logsf(count, length, alpha, beta, length_exponent))


def ppf(q: Any, length: Any, alpha: Any, beta: Any, length_exponent: Any = 1.0) -> Any:
    """The least count whose `cdf` reaches `q`.

    Parameters
    ----------
    q : array_like
        A probability.
    length : array_like
        The document's number of words.
    alpha, beta : array_like
        The model's shared shape, and the word's level.
    length_exponent : array_like, default 1
        How the count's scale grows with the length; 1 is in proportion.

    Returns
    -------
    float or ndarray
        The count. As in SciPy, it is -1 at 0, and NaN outside [0, 1].

    Examples
    --------
    >>> tw.loglog.ppf([0.5, 0.99], 100, 0.5, -4.0).round(3)
    array([0., 8.])
    """
    length, *shape = _checked(length, alpha, beta, length_exponent)
    return quantile(
        q,
        lambda share: inverse_cdf(share, length, *shape),
        lambda count: cdf(count, length, alpha, beta, length_exponent),
        length,
    )


def mean(length: Any, alpha: Any, beta: Any, length_exponent: Any = 1.0) -> Any:
    """The expected count.

    Parameters
    ----------
    length : array_like
        The document's number of words.
    alpha, beta : array_like
        The model's shared shape, and the word's level.
    length_exponent : array_like, default 1
        How the count's scale grows with the length; 1 is in proportion.

    Returns
    -------
    float or ndarray
        The mean.

    Examples
    --------
    >>> print(tw.loglog.mean(100, 0.5, -4.0).round(3))
    0.719
    """
    return expected_count(*_checked(length, alpha, beta, length_exponent))[()]


def rvs(
    length: Any,
    alpha: Any,
    beta: Any,
    length_exponent: Any = 1.0,
    size: int | tuple[int, ...] | None = None,
    random_state: Any = None,
) -> Any:
    """Draw random counts.

    Parameters
    ----------
    length : array_like
        The document's number of words.
    alpha, beta : array_like
        The model's shared shape, and the word's level.
    length_exponent : array_like, default 1
        How the count's scale grows with the length; 1 is in proportion.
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
    >>> tw.loglog.rvs(100, 0.5, -4.0, size=8, random_state=0)
    array([0, 0, 0, 0, 1, 2, 0, 1])
    """
    given = _checked(length, alpha, beta, length_exponent)
    return inverse_cdf(uniform_draws(given, size, random_state), *given).astype(np.int64)[()]


def quantile(
    q: Any, guess: Callable[[Floats], Floats], cdf: Callable[[Floats], Floats], last: Any
) -> Any:
    """A `ppf`, from a `guess` that is out by at most 1, and the `last` count that can occur."""
    q = np.asarray(q, float)
    inside = (q > 0) & (q < 1)
    count = guess(np.where(inside, q, 0.5))
    count = count + (cdf(count) < q) - (cdf(count - 1) >= q)
    return np.select([inside, q == 0, q == 1], [count, -1.0, last], np.nan)[()]


def uniform_draws(parameters: tuple[Floats, ...], size: Any, random_state: Any) -> Floats:
    """One draw in [0, 1) for each count that an `rvs` is to return."""
    shape = np.broadcast_shapes(*map(np.shape, parameters))
    draws = np.random.default_rng(random_state).random(shape if size is None else size)
    try:
        np.broadcast_to(np.empty(shape), draws.shape)
    except ValueError as error:
        raise TermwiseError(f"size {size} does not fit parameters of shape {shape}.") from error
    return draws


def _checked(
    length: Any, alpha: Any, beta: Any, length_exponent: Any
) -> tuple[Floats, Floats, Floats]:
    """The length, log s and a."""
    length = np.asarray(length, float)
    return length, *scale_and_tail(length, alpha, beta, length_exponent)
