"""The p-value of one word in one group, and the interval that inverts it.

The score statistic is a - b: the weighted, damped uses on the group's side, less the other's.
Each side is taken as a Poisson number of equal jumps, of the size that gives it the right variance.
Given the jumps in all, those on the group's side are then binomial. The tail of that is found by
the saddlepoint method, which stays accurate for rare words and small groups, where the normal law
would be out by many powers of ten.

There are millions of pairs, so the loops choose between values rather than branch. The compiler can
then take several pairs at a time.
"""

import math

import numpy as np

from termwise.base.arrays import Floats
from termwise.base.compiled import helper, kernel
from termwise.base.elementary import bounded_exp, log

_Z_95 = 1.959963984540054
_MIN_ELASTICITY = 1 / 3  # so bursts can at most treble a log ratio
_MIN_JUMPS = 0.2  # with less on a side, an interval's end would be absurdly far, and is open
_JUST_ABOVE_ZERO = 1e-9
_BLOCK = 64  # pairs, whose Newton steps go on until all have settled


@helper
def _deviate(own: float, other: float, log_odds: float) -> tuple[float, float]:
    """The normal deviate of the binomial tail of `own` jumps against `other`, and about how fast
    it falls as the null's `log_odds` rise.

    This is Barndorff-Nielsen's r + log(u/r)/r. With θ the log odds ratio, u is the spread times θ
    for a continuous sum, and times 2 tanh(θ/2) for the mid-p of a whole number. Damped counts are
    between the two, and so is 4 tanh(θ/4). The sixths, from Gosper's form of Stirling's formula,
    keep the spread right where one side has no jumps at all.
    """
    odds, total = bounded_exp(min(max(log_odds, -60.0), 60.0)), own + other
    expected_other = total / (1 + odds)
    deviance = own * log(own / (expected_other * odds) + 1e-300)
    deviance += other * log(other / expected_other + 1e-300)
    r = math.sqrt(max(2 * deviance, 1e-12))
    spread = math.sqrt((own + 1 / 6) * (other + 1 / 6) / (total + 1 / 6))
    excess = own - other * odds
    u = 4 * spread * abs(excess) / (math.sqrt(own) + math.sqrt(other * odds)) ** 2
    z = max(r + log(u / r + 1e-300) * min(r, 1 / r), 0.0)
    return math.copysign(z, excess), max(abs(excess) / (1 + odds) / r, 1e-9)


@helper
def _lowest_log_odds(own: Floats, other: Floats, is_moving: Floats, log_odds: Floats) -> None:
    """The lower end of each 95% interval, by Newton's method."""
    for pair in range(len(own)):
        # Start from the Wilson-Hilferty bound on a Poisson mean, and the other side's normal error.
        ninths = 9 * own[pair] + 4.5
        own_error = -3 * log(max(1 - 1 / ninths - _Z_95 / math.sqrt(ninths), 0.2))
        error = math.sqrt(own_error**2 + _Z_95**2 / (other[pair] + 1.5))
        start = log((own[pair] + 0.5) / (other[pair] + 0.5)) - error
        is_moving[pair] = 1.0 if own[pair] >= _MIN_JUMPS else 0.0
        log_odds[pair] = start if is_moving[pair] else -math.inf
    for block in range(0, len(own), _BLOCK):
        for _ in range(30):
            moving = 0.0
            for pair in range(np.uint64(block), np.uint64(min(block + _BLOCK, len(own)))):
                z, slope = _deviate(own[pair], other[pair], log_odds[pair])
                step = min(max((z - _Z_95) / slope, -4.0), 1.0)
                log_odds[pair] += step if is_moving[pair] else 0.0
                # The step has taken nearly all of a gap that is smaller than this.
                is_moving[pair] *= 1.0 if abs(z - _Z_95) >= 0.05 else 0.0
                moving += is_moving[pair]
            if not moving:
                break


@helper
def _as_rate_ratio(ratio: float, elasticity: float, log_repeats: float) -> float:
    """The lowest log ratio of rates that could give this log ratio of damped counts.

    A word may differ in how many units use it, which damping keeps, or in how often each repeats
    it, which damping shrinks by its `elasticity`. But the richer side cannot have lost more to
    damping than its repeats, its raw count over its damped one.
    """
    lowest = max(ratio / max(elasticity, _MIN_ELASTICITY), ratio - log_repeats)
    return ratio if ratio >= 0 else lowest


@helper
def _lower_bounds(
    lowest: float, damped_ratio: float, z: float, bias: float, elasticity: float, repeats: float
) -> tuple[float, float]:
    """For one side's log ratio of rates: its interval's lower end, and the least that the damped
    counts bear out. `z` is above 0 if the side has the higher rate; `repeats` are the other's."""
    bias, log_repeats = max(bias, 0.0), log(max(repeats, 1.0))
    end = _as_rate_ratio(lowest - bias, elasticity, log_repeats)
    end = max(end, _JUST_ABOVE_ZERO) if z > _Z_95 else min(end, 0.0)
    return end, max(_as_rate_ratio(damped_ratio - bias, elasticity, log_repeats), end)


@kernel
def score_test(
    counts: Floats, damped: Floats, jumps: Floats, biases: Floats, elasticity: Floats, found: Floats
) -> None:
    """Fill the rows of `found` with each pair's log ratio, its two ends, and the p-value.

    `counts`, `damped` and `jumps` have a row for the group's side and one for the other. `biases`
    are the most by which unlike lengths could move the log ratio of `damped`.
    """
    # 1. Invert the test on each side.
    sizes, is_moving = np.empty(damped.shape), np.empty(len(biases))
    for side in range(2):
        for pair in range(len(biases)):
            sizes[side, pair] = damped[side, pair] / jumps[side, pair]
    for side in range(2):
        _lowest_log_odds(sizes[side], sizes[1 - side], is_moving, found[1 + side])

    ratios, lows, highs, deviates = found[0], found[1], found[2], found[3]
    for pair in range(len(biases)):
        # 2. Test the side with the higher rate against the null's nearer end: 0, or the bias.
        a, b, bias, stretch = damped[0, pair], damped[1, pair], biases[pair], elasticity[pair]
        own, other, jump, other_jump = (
            sizes[0, pair],
            sizes[1, pair],
            jumps[0, pair],
            jumps[1, pair],
        )
        sign, null = 1.0 if a > b else -1.0, log(other_jump / jump)
        higher, lower = own if a > b else other, other if a > b else own
        z = _deviate(higher, lower, sign * null + max(sign * bias, 0.0))[0]
        z = sign * z if (a != b) & (z > 0) else 0.0

        # 3. Take the ratio of the raw rates, as far as the damped counts bear it out.
        x, y, ratio = counts[0, pair], counts[1, pair], log(a / b)
        repeats, other_repeats = x / a if a > 0 else math.inf, y / b if b > 0 else math.inf
        low, least = _lower_bounds(lows[pair] - null, ratio, z, bias, stretch, other_repeats)
        high, most = _lower_bounds(highs[pair] + null, -ratio, -z, -bias, stretch, repeats)
        ratio = min(max(log(x / y), least), -most)
        # A side that lacks the word gets up to half a jump, and the lower rate.
        alone = log(1 + 2 * max(a, b) / (other_jump if a > b else jump))
        alone = sign * max(alone, low if a > b else high)
        ratios[pair] = ratio if (a > 0) & (b > 0) else alone
        lows[pair], highs[pair], deviates[pair] = low, -high, abs(z)

    for pair in range(len(biases)):
        found[3, pair] = math.erfc(deviates[pair] / math.sqrt(2))
