"""The probability of a count (Rennie 2005, equations 2 and 3), in a form that never overflows.

With the tail exponent a = e^α + 1 and the scale s = l^γ e^β of a document of l words,

    S(x) = (1 + x/s)^-a        P(x) = (S(x) - S(x+1)) / (1 - S(l+1)),   x = 0..l.

At γ = 1 this is equation 3. The numerator's logarithm is `log_step(x, log s, a)`, and the
denominator's is the same function at x = 0 and scale s / (l+1).
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from termwise.base.arrays import Floats
from termwise.base.errors import TermwiseError

_EXACT_TERMS = 16


def logpmf(
    count: ArrayLike,
    length: ArrayLike,
    alpha: ArrayLike,
    beta: ArrayLike,
    length_exponent: ArrayLike = 1.0,
) -> Any:
    """The log probability of a count.

    A count that cannot occur, such as a fraction, has probability 0.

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
        log P(X = count).

    Examples
    --------
    >>> tw.loglog.logpmf([0, 1, 5], 100, 0.5, -4.0).round(3)
    array([-0.379, -1.75 , -4.679])
    """
    count, length = as_counts(count), np.asarray(length, float)
    log_scale, tail = scale_and_tail(length, alpha, beta, length_exponent)
    possible = (count >= 0) & (count <= length) & (count == np.floor(count))
    value = log_step(np.where(possible, count, 0), log_scale, tail)
    return np.where(possible, value - log_normaliser(length, log_scale, tail), -np.inf)[()]


def as_counts(count: ArrayLike) -> Floats:
    counts = np.asarray(count, float)
    if np.isnan(counts).any():
        raise TermwiseError("count holds NaN. Replace or drop the missing values.")
    return counts


def scale_and_tail(
    length: Floats, alpha: ArrayLike, beta: ArrayLike, length_exponent: ArrayLike
) -> tuple[Floats, Floats]:
    """Check the public parameters, and turn them into log s and a."""
    if not (np.isfinite(length) & (length >= 0) & (length == np.floor(length))).all():
        raise TermwiseError("length must be whole numbers of words, 0 or more.")
    for name, value in {"alpha": alpha, "beta": beta, "length_exponent": length_exponent}.items():
        if not np.isfinite(value).all():
            raise TermwiseError(f"{name} must be finite, but holds NaN or infinity.")
    log_length = np.log(np.maximum(length, 1))
    log_scale = np.asarray(beta, float) + np.asarray(length_exponent, float) * log_length
    return log_scale, np.exp(np.asarray(alpha, float)) + 1


def log_step(count: Any, log_scale: Any, tail: Any) -> Floats:
    """log(S(x) - S(x+1)) = log S(x) + log(1 - S(x+1)/S(x))."""
    _, reach, width = _spans(count, log_scale)
    step: Floats = _log_one_minus_exp(tail * width) - tail * reach
    return step


def log_normaliser(length: Any, log_scale: Any, tail: Any) -> Floats:
    """log(1 - S(l+1))."""
    return log_step(0, log_scale - np.log1p(length), tail)


def log_zero(length: Any, log_scale: Any, tail: Any) -> Floats:
    """log P(0)."""
    return log_step(0, log_scale, tail) - log_normaliser(length, log_scale, tail)


def log_at_least(count: Any, length: Any, log_scale: Any, tail: Any) -> Floats:
    """log P(X ≥ x) = log(S(x) - S(l+1)) - log(1 - S(l+1)), for x in 0..l+1."""
    scale = np.exp(log_scale)
    beyond = np.log1p((length + 1 - count) / (count + scale))
    kept = _log_one_minus_exp(tail * beyond) - log_normaliser(length, log_scale, tail)
    chance: Floats = np.minimum(kept - tail * np.log1p(count / scale), 0)
    return chance


def log_step_derivatives(count: Any, log_scale: Any, tail: float) -> Floats:
    """`log_step` and its derivatives in u = log s and a, along a new last axis.

    The order is: value, ∂u, ∂uu, ∂a, ∂ua, ∂aa. These are equations 5 and 6, rearranged so that
    nothing cancels.
    """
    scale, reach, width = _spans(count, log_scale)
    share = count / (count + scale)  # -∂reach/∂u
    width_u = -(1 - share) / (count + scale + 1)
    width_uu = width_u * (share - scale / (count + scale + 1))
    with np.errstate(over="ignore"):
        first = 1 / np.expm1(tail * width)  # derivatives of log(1 - e^-z) at z = a · width
    second = -first * (1 + first)
    slope = share + first * width_u
    return np.stack(
        [
            _log_one_minus_exp(tail * width) - tail * reach,
            tail * slope,
            tail * (first * width_uu - share * (1 - share) + second * tail * width_u**2),
            first * width - reach,
            slope + second * tail * width * width_u,
            second * width**2,
        ],
        axis=-1,
    )


def score(count: Any, length: Any, log_scale: Any, tail: float) -> Floats:
    """∂ log P / ∂β, which is minus equation 8. It levels off at a as the count grows."""
    scale = np.exp(log_scale)
    return log_step_slope(count, scale, tail) - log_step_slope(0, scale / (length + 1.0), tail)


def log_step_slope(count: Any, scale: Any, tail: float) -> Floats:
    """The ∂u of `log_step_derivatives` alone, at a fraction of the cost. Takes s, not log s."""
    near = count + scale
    with np.errstate(over="ignore"):
        held_back = scale / (near + 1) / np.expm1(tail * np.log1p(1 / near))
    slope: Floats = tail * (count - held_back) / near
    return slope


def saturating_weight(count: Any, log_scale: Any, tail: float) -> Floats:
    """(u(x) - u(0)) / (u(1) - u(0)), where u is `score`, whose normaliser cancels here."""
    scale = np.exp(log_scale)
    none, one, seen = (log_step_slope(x, scale, tail) for x in (0, 1, count))
    return (seen - none) / (one - none)


def expected_count(length: Any, log_scale: Any, tail: Any) -> Floats:
    """The mean: the sum over x = 1..l of P(X ≥ x) = (S(x) - S(l+1)) / (1 - S(l+1))."""
    scale = np.exp(log_scale)

    def survival(count: Any) -> Any:
        return np.exp(-tail * np.log1p(count / scale))

    def correction(count: Any) -> Any:
        near = scale + count
        third = tail * (tail + 1) * (tail + 2) / near**3
        return survival(count) * (0.5 + tail / near / 12 - third / 720)

    # The first terms one by one; the rest, up to x = l, by the Euler-Maclaurin formula.
    total = sum(np.where(x <= length, survival(x), 0) for x in range(1, _EXACT_TERMS))
    end = np.maximum(length + 1, _EXACT_TERMS)
    start = scale + _EXACT_TERMS
    kept = -np.expm1((1 - tail) * np.log1p((end - _EXACT_TERMS) / start))
    total += start * survival(_EXACT_TERMS) * kept / (tail - 1)
    total += correction(_EXACT_TERMS) - correction(end)
    whole = np.exp(log_normaliser(length, log_scale, tail))
    mean = np.where(length > 0, (total - length * survival(length + 1)) / whole, 0.0)
    # Where the law is all but uniform the sum cancels, and its first-order form is the better.
    return np.where(
        whole < 1e-4,
        length / 2 * (1 - whole * (tail + 1) / tail * (length + 2) / (6 * (length + 1))),
        mean,
    )


def _spans(count: Any, log_scale: Any) -> tuple[Floats, Floats, Floats]:
    """s, and the two spans whose a-fold are -log S(x) and log S(x) - log S(x+1)."""
    scale = np.exp(log_scale)
    return scale, np.log1p(count / scale), np.log1p(1 / (count + scale))


def _log_one_minus_exp(z: Floats) -> Floats:
    """log(1 - e^-z), accurate at both ends (Mächler 2012)."""
    with np.errstate(divide="ignore"):
        return np.where(z < np.log(2), np.log(-np.expm1(-z)), np.log1p(-np.exp(-z)))
