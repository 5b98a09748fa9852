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
_LEAST_ELASTICITY = 1 / 3  # so bursts can at most treble a log ratio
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
    if own == 0:
        return -math.inf
    # Start from the Wilson-Hilferty bound on a Poisson mean, and the other side's normal error.
    own_error = -3 * math.log(max(1 - 1 / (9 * own + 4.5) - _Z_95 / math.sqrt(9 * own + 4.5), 0.2))
    log_odds = math.log((own + 0.5) / (other + 0.5))
    log_odds -= math.sqrt(own_error**2 + _Z_95**2 / (other + 1.5))
    for _ in range(30):
        z, slope = _deviate(own, other, log_odds)
        log_odds += min(max((z - _Z_95) / slope, -4.0), 1.0)
        if abs(z - _Z_95) < 0.01:
            break
    return log_odds


@helper
def _as_rate_ratio(damped: float, bias: float, elasticity: float, repeats: float) -> float:
    """The lowest log ratio of rates that could give this log ratio of damped counts.

    Unlike lengths can add up to `bias`. And a word may differ in how many units use it, which
    damping keeps, or in how often each repeats it, which damping shrinks by its `elasticity`; but
    the richer side cannot have lost more than its `repeats`.
    """
    ratio = damped - max(bias, 0.0)
    if ratio >= 0:
        return ratio
    return max(ratio / max(elasticity, _LEAST_ELASTICITY), ratio - math.log(max(repeats, 1.0)))


@kernel
def score_test(
    counts: Floats, damped: Floats, jumps: Floats, biases: Floats, elasticity: Floats, found: Floats
) -> None:
    """Fill the rows of `found` with each pair's log ratio, its two ends, and the p-value.

    `counts`, `damped` and `jumps` have a row for the group's side and one for the other. `biases`
    are the most by which unlike lengths could move the log ratio of `damped`.
    """
    for pair in range(len(biases)):
        a, b, bias, stretch = damped[0, pair], damped[1, pair], biases[pair], elasticity[pair]
        own, other = a / jumps[0, pair], b / jumps[1, pair]
        if not own + other > 0:  # the word is only in units that say nothing of this group
            found[0, pair], found[1, pair], found[2, pair] = 0.0, -math.inf, math.inf
            found[3, pair] = 1.0
            continue
        null = math.log(jumps[1, pair] / jumps[0, pair])
        own_repeats = counts[0, pair] / a if a > 0 else math.inf
        other_repeats = counts[1, pair] / b if b > 0 else math.inf

        # 1. Test against the nearer end of the null, which runs from 0 to the bias.
        if a > b:
            z = max(_deviate(own, other, null + max(bias, 0.0))[0], 0.0)
        else:
            z = min(_deviate(own, other, null + min(bias, 0.0))[0], 0.0)

        # 2. Invert the test.
        low = _as_rate_ratio(_lowest_log_odds(own, other) - null, bias, stretch, other_repeats)
        high = -_as_rate_ratio(_lowest_log_odds(other, own) + null, -bias, stretch, own_repeats)
        low = max(low, _JUST_ABOVE_ZERO) if z > _Z_95 else min(low, 0.0)
        high = min(high, -_JUST_ABOVE_ZERO) if z < -_Z_95 else max(high, 0.0)

        # 3. Take the ratio of the raw rates, as far as the damped counts bear it out.
        # A side that lacks the word is given up to half a jump, and always the lower rate.
        if a == 0:
            ratio = -math.log1p(2 * b / jumps[0, pair])
        elif b == 0:
            ratio = math.log1p(2 * a / jumps[1, pair])
        else:
            least = _as_rate_ratio(math.log(a / b), bias, stretch, other_repeats)
            most = -_as_rate_ratio(math.log(b / a), -bias, stretch, own_repeats)
            ratio = min(max(math.log(counts[0, pair] / counts[1, pair]), least), most)
        found[0, pair] = min(max(ratio, low), high)
        found[1, pair], found[2, pair] = low, high
        found[3, pair] = math.erfc(abs(z) / math.sqrt(2))
