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
    """P(X = count)."""
    return np.exp(logpmf(count, length, alpha, beta, length_exponent))


def cdf(count: Any, length: Any, alpha: Any, beta: Any, length_exponent: Any = 1.0) -> Any:
    """P(X ≤ count) = (1 - S(count+1)) / (1 - S(l+1))."""
    length, *shape = _checked(length, alpha, beta, length_exponent)
    count = np.floor(as_counts(count))
    part = log_normaliser(np.clip(count, 0, length), *shape)
    return np.where(count < 0, 0.0, np.exp(part - log_normaliser(length, *shape)))[()]


def logsf(count: Any, length: Any, alpha: Any, beta: Any, length_exponent: Any = 1.0) -> Any:
    """log P(X > count), accurate however far out in the tail."""
    length, *shape = _checked(length, alpha, beta, length_exponent)
    count = np.floor(as_counts(count))
    value = log_at_least(np.clip(count, 0, length) + 1, length, *shape)
    return np.where(count < 0, 0.0, value)[()]


def sf(count: Any, length: Any, alpha: Any, beta: Any, length_exponent: Any = 1.0) -> Any:
    """P(X > count)."""
    return np.exp(logsf(count, length, alpha, beta, length_exponent))


def ppf(q: Any, length: Any, alpha: Any, beta: Any, length_exponent: Any = 1.0) -> Any:
    """The least count whose `cdf` reaches `q`. As in SciPy: -1 at 0, and NaN outside [0, 1]."""
    length, *shape = _checked(length, alpha, beta, length_exponent)
    return quantile(
        q,
        lambda share: inverse_cdf(share, length, *shape),
        lambda count: cdf(count, length, alpha, beta, length_exponent),
        length,
    )


def mean(length: Any, alpha: Any, beta: Any, length_exponent: Any = 1.0) -> Any:
    """The expected count."""
    return expected_count(*_checked(length, alpha, beta, length_exponent))[()]


def rvs(
    length: Any,
    alpha: Any,
    beta: Any,
    length_exponent: Any = 1.0,
    size: int | tuple[int, ...] | None = None,
    random_state: Any = None,
) -> Any:
    """Random counts. `random_state` is a seed or a NumPy generator."""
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
