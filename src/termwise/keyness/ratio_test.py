"""The likelihood-ratio test of one word in one group, and the interval that inverts it.

Each side's log-likelihood is first summed into a curve over the nodes of `Curves`. After that a
fit costs a few look-ups, however many documents hold the word. Positions are in units of nodes.
"""

import math
from typing import Any

import numpy as np

from termwise.base.arrays import Bools, Floats, Ints
from termwise.base.compiled import helper, kernel

CRITICAL = 3.841458820694124  # the 95% point of χ²(1)
# A word can differ in how many documents hold it or in how often each repeats it. The model ties
# the two, which misjudges an effect's size by about this share, so intervals are that much wider.
SIZE_ALLOWANCE = 0.12
_SMALL_SIDE = 0.8  # a side with more of the units than this cannot owe a word to a few bursts

# A side is three consecutive rows of a work array: N, log(-Z) and log R.
# Numba would compile `_climb` once for each Python integer, but only once for NumPy's.
OWN: Any = np.int64(0)
REST: Any = np.int64(3)


@kernel
def sum_curves(
    table: Floats,
    first_taps: Ints,
    tap_weights: Floats,
    pair_bounds: Ints,
    pair_words: Ints,
    strata: Ints,
    rows: Ints,
    documents: Ints,
    curves: Floats,
    totals: Floats,
) -> None:
    """N for each pair of a word and a group, and for each word. Both outputs start at zero."""
    for pair in range(np.uint64(len(pair_words))):
        for cell in range(pair_bounds[pair], pair_bounds[pair + np.uint64(1)]):
            stratum, row, n = strata[cell], np.uint64(rows[cell]), documents[cell]
            w0, w1, w2 = (
                n * tap_weights[stratum, 0],
                n * tap_weights[stratum, 1],
                n * tap_weights[stratum, 2],
            )
            w3, w4, w5 = (
                n * tap_weights[stratum, 3],
                n * tap_weights[stratum, 4],
                n * tap_weights[stratum, 5],
            )
            first = first_taps[stratum]
            for node in range(curves.shape[1]):
                at = first + node
                curves[pair, node] += (
                    w0 * table[row, np.uint64(at)]
                    + w1 * table[row, np.uint64(at + 1)]
                    + w2 * table[row, np.uint64(at + 2)]
                    + w3 * table[row, np.uint64(at + 3)]
                    + w4 * table[row, np.uint64(at + 4)]
                    + w5 * table[row, np.uint64(at + 5)]
                )
        word = np.uint64(pair_words[pair])
        for node in range(curves.shape[1]):
            totals[word, node] += curves[pair, node]


@helper
def _read(curves: Floats, row: int, x: float) -> tuple[float, float, float]:
    """A curve's value and two derivatives, from the quintic through the six nearest nodes."""
    node, line = int(x), np.uint64(row)
    t = x - node
    a, b = curves[line, np.uint64(node - 2)], curves[line, np.uint64(node - 1)]
    c, d = curves[line, np.uint64(node)], curves[line, np.uint64(node + 1)]
    e, f = curves[line, np.uint64(node + 2)], curves[line, np.uint64(node + 3)]
    c1 = (3 * a - 30 * b - 20 * c + 60 * d - 15 * e + 2 * f) / 60
    c2 = (16 * (b + d) - 30 * c - a - e) / 24
    c3 = (10 * c - 14 * d + 7 * e - a - b - f) / 24
    c4 = (a + e - 4 * (b + d) + 6 * c) / 24
    c5 = (f - a + 5 * (b - e) + 10 * (d - c)) / 120
    return (
        c + t * (c1 + t * (c2 + t * (c3 + t * (c4 + t * c5)))),
        c1 + t * (2 * c2 + t * (3 * c3 + t * (4 * c4 + t * 5 * c5))),
        2 * c2 + t * (6 * c3 + t * (12 * c4 + t * 20 * c5)),
    )


@helper
def _side(work: Floats, side: int, x: float) -> tuple[float, float, float, float]:
    """A side's log-likelihood, its slope, its curvature (minus f″) and roughly how that grows."""
    value, slope, bend = _read(work, side, x)
    log_zero, steepness, log_bend = _read(work, side + 1, x)
    zero = math.exp(log_zero)
    return (
        value - zero,
        slope - zero * steepness,
        zero * (log_bend + steepness**2) - bend,
        zero * steepness**3,
    )


@helper
def _within(work: Floats, x: float) -> float:
    return min(max(x, 2.0), work.shape[1] - 4.0)


@helper
def _climb(
    work: Floats, side: int, shift: float, precision: float, x: float
) -> tuple[float, float, float, float]:
    """Maximise a side's log-likelihood over its position, from `x`.

    `precision` adds a normal prior centred on the start. A `shift` other than NaN ties the other
    side to this one at that distance. Returns the maximum, its position, the curvature there, and
    the maximum's slope in `shift`.
    """
    tied, centre = not math.isnan(shift), x
    low, high = 2.0, work.shape[1] - 4.0
    if tied:
        low, high = max(low, low - shift), min(high, high - shift)
    x = min(max(x, low), high)
    for _ in range(60):
        value, slope, curvature, growth = _side(work, side, x)
        other = _side(work, REST - side, _within(work, x + shift)) if tied else (0.0, 0.0, 0.0, 0.0)
        value += other[0] - precision / 2 * (x - centre) ** 2
        slope += other[1] - precision * (x - centre)
        curvature = max(curvature + other[2] + precision, 1e-9)
        step = slope / curvature
        # The rest of the way is taken on trust, which errs in the third power of the step.
        if abs(slope) * step**2 < 1e-3 and abs(step) < 0.1:
            return (
                value + step * slope / 2,
                _within(work, x + step),
                curvature,
                other[1] - other[2] * step,
            )
        low, high = (x, high) if slope > 0 else (low, x)
        if high - low < 1e-5:
            break
        # Halley's correction: the curvature of a rare word's likelihood changes exponentially.
        step /= min(max(1 + step * (growth + other[3]) / curvature / 2, 0.5), 1 + abs(step) * 4)
        x += min(max(step, -3.0), 3.0)
        if not low < x < high:
            x = (low + high) / 2
    return value, x, curvature, other[1]


@kernel
def fit_pooled(
    totals: Floats,
    pooled: Floats,
    table: Floats,
    zero_scores: Floats,
    offsets: Floats,
    length_of_stratum: Ints,
    bounds: Ints,
    strata: Ints,
    rows: Ints,
    documents: Ints,
    work: Floats,
    found: Floats,
) -> None:
    """Each word's position under the pooled model, and its dispersion Σ score² / curvature."""
    for word in range(len(totals)):
        start = 2
        for node in range(work.shape[1]):
            work[0, node], work[1, node] = totals[word, node], pooled[0, node]
            if totals[word, node] - pooled[2, node] > totals[word, start] - pooled[2, start]:
                start = node
        _, x, curvature, _ = _climb(work, OWN, math.nan, 0.0, float(start))
        squares = math.exp(_read(pooled, 1, x)[0])
        for cell in range(bounds[word], bounds[word + 1]):
            at_zero = _read(zero_scores, length_of_stratum[strata[cell]], x)[0]
            more = _read(table, rows[cell], x + offsets[strata[cell]])[1]
            squares += documents[cell] * more * (more + 2 * at_zero)
        found[0, word], found[1, word] = x, max(squares / curvature, 1.0)


@helper
def _permutation_limit(holders: int, units: int, all_units: int) -> float:
    """The statistic whose p-value is the chance that a side draws `holders` given units.

    No shuffle of the units could give a smaller p-value, so no larger statistic is believed.
    """
    surprise = 2 * (
        math.lgamma(all_units + 1.0)
        - math.lgamma(all_units - holders + 1.0)
        - math.lgamma(units + 1.0)
        + math.lgamma(units - holders + 1.0)
    )
    return surprise - math.log1p(1.3 * surprise) if surprise > 2 else surprise / 2.8


@helper
def _interval_end(
    work: Floats,
    best: float,
    estimate: float,
    direction: float,
    limit: float,
    anchor: float,
    rejected: bool,
    distance: float,
    x: float,
    own_share: float,
) -> float:
    """Move the shift from its `estimate` in `direction` until the statistic reaches `limit`.

    Returns the log of the group's rate there over its rate at `anchor`, the null's end, so that
    the result passes 0 exactly when the test rejects. `distance`, the rest's position `x` and
    `own_share` of the curvature only guide the search.
    """
    near, far = 0.0, work.shape[1] - 6.0 - direction * estimate
    edge, to_anchor = far, direction * (anchor - estimate)
    if to_anchor > 0:
        near, far = (near, to_anchor) if rejected else (to_anchor, far)
    moved = 0.0
    for _ in range(40):
        if not near < distance < far:
            distance = min((near + far) / 2, near + 6)
        x -= direction * (distance - moved) * own_share
        moved = distance
        value, x, _, slope = _climb(work, REST, estimate + direction * distance, 0.0, x)
        statistic = max(2 * (best - value), 1e-12)
        near, far = (distance, far) if statistic < limit else (near, distance)
        miss = math.log(limit / statistic)
        distance += min(miss * statistic / max(-2 * direction * slope, 1e-12), 6.0)
        if abs(miss) < 0.1 or far - near < 1e-3:
            break
    if edge - near < 1e-2:
        return direction * math.inf
    distance = min(max(distance, near + 1e-9), far - 1e-9)
    x -= direction * (distance - moved) * own_share
    there = _read(work, OWN + 2, _within(work, x + estimate + direction * distance))[0]
    end = there - _read(work, OWN + 2, _within(work, x + anchor))[0]
    return end + direction * SIZE_ALLOWANCE * abs(end)


@kernel
def compare_sides(
    curves: Floats,
    totals: Floats,
    sides: Floats,
    pooled: Floats,
    words: Ints,
    groups: Ints,
    nulls: Floats,
    holders: Ints,
    units: Ints,
    sizes: Floats,
    precisions: Floats,
    tested: Bools,
    work: Floats,
    found: Floats,
) -> None:
    """Test each pair of `words` and `groups`; pairs beyond the rows of `curves` are absences.

    `holders` (by pair), `units` and `sizes` (by group) count the units with the word, all units and
    their words, on the group's side and on the other. Fills the rows of `found` with the group's
    position under its prior, the natural log ratio with its two ends, and the p-value.
    """
    for pair in range(len(words)):
        word, group = words[pair], groups[pair]
        has_own, has_rest = holders[pair, 0] > 0, holders[pair, 1] > 0
        for node in range(work.shape[1]):
            own = curves[pair, node] if has_own else 0.0
            work[OWN, node], work[REST, node] = own, totals[word, node] - own
            work[OWN + 1, node], work[OWN + 2, node] = (
                sides[group, 0, 0, node],
                sides[group, 0, 1, node],
            )
            work[REST + 1, node], work[REST + 2, node] = (
                sides[group, 1, 0, node],
                sides[group, 1, 1, node],
            )
        centre, dispersion = pooled[0, word], pooled[1, word]
        shrunk = _climb(work, OWN, math.nan, precisions[group], centre)[1] if has_own else centre
        found[0, pair] = shrunk
        if not tested[group]:
            continue

        # 1. Fit each side freely. One that lacks the word reaches log-likelihood 0 at no rate.
        own_fit = rest_fit = (0.0, 2.0, 1e-9, 0.0)
        if has_own:
            own_fit = _climb(work, OWN, math.nan, 0.0, shrunk)
        if has_rest:
            rest_fit = _climb(work, REST, math.nan, 0.0, centre)
        best, estimate = own_fit[0] + rest_fit[0], own_fit[1] - rest_fit[1]
        own_rate, rest_rate = (
            _read(work, OWN + 2, own_fit[1]),
            _read(work, REST + 2, rest_fit[1]),
        )
        # A side that lacks the word gets up to half an occurrence, and always the lower rate.
        if not has_own:
            ratio = -math.log1p(2 * sizes[group, 0] * math.exp(rest_rate[0]))
        elif not has_rest:
            ratio = math.log1p(2 * sizes[group, 1] * math.exp(own_rate[0]))
        else:
            ratio = own_rate[0] - rest_rate[0]

        # 2. Test against the nearer end of the null.
        null_low, null_high = nulls[pair, 0], nulls[pair, 1]
        nearest, statistic = min(max(estimate, null_low), null_high), 0.0
        all_units = units[group, 0] + units[group, 1]
        own_share = units[group, 0] / all_units
        if nearest != estimate:
            tied = _climb(work, REST, nearest, 0.0, centre - own_share * nearest)
            statistic = max(2 * (best - tied[0]), 0.0)
        richer = int(estimate < nearest)
        if statistic > dispersion and units[group, richer] <= _SMALL_SIDE * all_units:
            limit = _permutation_limit(holders[pair, richer], units[group, richer], all_units)
            dispersion = max(dispersion, statistic / max(limit, 1.0))
        statistic /= dispersion

        # 3. Invert the same statistic.
        limit, rejected = CRITICAL * dispersion, statistic > CRITICAL
        x, own_share = rest_fit[1], own_fit[2] / (own_fit[2] + rest_fit[2])
        # Start from Wald's distance, skewed as it would be for Poisson counts.
        wald = math.sqrt(limit * (1 / own_fit[2] + 1 / rest_fit[2]))
        skew = wald * (own_rate[1] * (1 - own_share) ** 2 - rest_rate[1] * own_share**2) / 6
        down, up = wald * (1 + skew + skew**2), wald * (1 - skew + skew**2)
        if not (has_own and has_rest):
            down = up = abs(estimate - nearest) - 0.5
        low, high = -math.inf, math.inf
        if has_own:
            low = _interval_end(
                work, best, estimate, -1.0, limit, null_high, rejected, down, x, own_share
            )
        if has_rest:
            high = _interval_end(
                work, best, estimate, 1.0, limit, null_low, rejected, up, x, own_share
            )
        found[1, pair] = min(max(ratio, low), high)
        found[2, pair], found[3, pair] = low, high
        found[4, pair] = math.erfc(math.sqrt(statistic / 2))
