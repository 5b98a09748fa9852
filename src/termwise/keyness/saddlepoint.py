"""The p-value of one word in one group, and the interval that inverts it.

The score statistic is a - b: the weighted, damped uses on the group's side, less the other's.
Each side is taken as a Poisson number of equal jumps, of the size that gives it the right variance.
Given the jumps in all, those on the group's side are then binomial. The tail of that is found by
the saddlepoint method, which stays accurate for rare words and small groups, where the normal law
would be out by many powers of ten.
"""

import math

from termwise.base.arrays import Floats
from termwise.base.compiled import helper, kernel

_Z_95 = 1.959963984540054
_MIN_ELASTICITY = 1 / 3  # so bursts can at most treble a log ratio
_MIN_JUMPS = 0.2  # with less on a side, an interval's end would be absurdly far, and is open
_JUST_ABOVE_ZERO = 1e-9


@helper
def _deviate(own: float, other: float, log_odds: float) -> tuple[float, float]:
    """The normal deviate of the binomial tail of `own` jumps against `other`, and about how fast
    it falls as the null's `log_odds` rise.

    This is Barndorff-Nielsen's r + log(u/r)/r. With θ the log odds ratio, u is the spread times θ
    for a continuous sum, and times 2 tanh(θ/2) for the mid-p of a whole number. Damped counts are
    between the two, and so is 4 tanh(θ/4). The sixths, from Gosper's form of Stirling's formula,
    keep the spread right where one side has no jumps at all.
    """
    odds, total = math.exp(min(max(log_odds, -60.0), 60.0)), own + other
    expected_other = total / (1 + odds)
    deviance = own * math.log(own / (expected_other * odds) + 1e-300)
    deviance += other * math.log(other / expected_other + 1e-300)
    r = math.sqrt(max(2 * deviance, 1e-12))
    spread = math.sqrt((own + 1 / 6) * (other + 1 / 6) / (total + 1 / 6))
    excess = own - other * odds
    u = 4 * spread * abs(excess) / (math.sqrt(own) + math.sqrt(other * odds)) ** 2
    z = max(r + math.log(u / r + 1e-300) * min(r, 1 / r), 0.0)
    return math.copysign(z, excess), max(abs(excess) / (1 + odds) / r, 1e-9)


@helper
def _lowest_log_odds(own: float, other: float) -> float:
    """The lower end of the 95% interval, by Newton's method."""
    if own < _MIN_JUMPS:
        return -math.inf
    # Start from the Wilson-Hilferty bound on a Poisson mean, and the other side's normal error.
    own_error = -3 * math.log(max(1 - 1 / (9 * own + 4.5) - _Z_95 / math.sqrt(9 * own + 4.5), 0.2))
    log_odds = math.log((own + 0.5) / (other + 0.5))
    log_odds -= math.sqrt(own_error**2 + _Z_95**2 / (other + 1.5))
    for _ in range(30):
        z, slope = _deviate(own, other, log_odds)
        log_odds += min(max((z - _Z_95) / slope, -4.0), 1.0)
        if abs(z - _Z_95) < 0.05:  # and the step has taken nearly all of that
            break
    return log_odds


@helper
def _as_rate_ratio(ratio: float, elasticity: float, repeats: float) -> float:
    """The lowest log ratio of rates that could give this log ratio of damped counts.

    A word may differ in how many units use it, which damping keeps, or in how often each repeats
    it, which damping shrinks by its `elasticity`. But the richer side cannot have lost more to
    damping than its `repeats`, its raw count over its damped one.
    """
    if ratio >= 0:
        return ratio
    return max(ratio / max(elasticity, _MIN_ELASTICITY), ratio - math.log(max(repeats, 1.0)))


@kernel
def score_test(
    counts: Floats, damped: Floats, jumps: Floats, biases: Floats, elasticity: Floats, found: Floats
) -> None:
    """Fill the rows of `found` with each pair's log ratio, its two ends, and the p-value.

    `counts`, `damped` and `jumps` have a row for the group's side and one for the other. `biases`
    are the most by which unlike lengths could move the log ratio of `damped`.
    """
    for pair in range(len(biases)):
        found[0, pair], found[3, pair] = 0.0, 1.0
        for side in range(2):  # each side in turn asks whether it has the higher rate
            sign, a, b = 1 - 2 * side, damped[side, pair], damped[1 - side, pair]
            own, other = a / jumps[side, pair], b / jumps[1 - side, pair]
            null = math.log(jumps[1 - side, pair] / jumps[side, pair])
            bias, stretch = max(sign * biases[pair], 0.0), elasticity[pair]
            repeats = counts[1 - side, pair] / b if b > 0 else math.inf

            # 1. Test against the nearer end of the null, which runs from 0 to the bias.
            z = _deviate(own, other, null + bias)[0] if a > b else 0.0
            if z > 0:
                found[3, pair] = math.erfc(z / math.sqrt(2))

            # 2. Invert the test.
            end = _as_rate_ratio(_lowest_log_odds(own, other) - null - bias, stretch, repeats)
            end = max(end, _JUST_ABOVE_ZERO) if z > _Z_95 else min(end, 0.0)
            found[1 + side, pair] = sign * end

            # 3. Take the ratio of the raw rates, as far as the damped counts bear it out.
            if a > 0 and b > 0:
                raw = counts[side, pair] / counts[1 - side, pair]
                ratio = math.log(raw) if side == 0 else -found[0, pair]
                least = _as_rate_ratio(math.log(a / b) - bias, stretch, repeats)
                found[0, pair] = sign * max(ratio, least, end)
            elif a > 0:  # a side that lacks the word gets up to half a jump, and the lower rate
                found[0, pair] = sign * max(math.log1p(2 * a / jumps[1 - side, pair]), end)
