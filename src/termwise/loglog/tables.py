"""Smooth functions kept as tables, so that inner loops hold no logarithms.

Look-ups use the polynomial through the six nearest nodes, whose error is 0.005 h⁶ f⁽⁶⁾.
"""

from dataclasses import dataclass

import numpy as np

from termwise.base.arrays import Floats, Ints
from termwise.base.compiled import helper, kernel

NODES_USED = 6
_SMALL_COUNTS = 64  # nearly every count is below this, and is its own row of a table


@dataclass(frozen=True)
class Nodes:
    """Evenly spaced points that cover a range, with room for look-ups at both its ends."""

    values: Floats
    step: float

    @classmethod
    def covering(cls, low: float, high: float, step: float) -> "Nodes":
        return cls(np.arange(np.floor(low / step) - 3, np.ceil(high / step) + 5) * step, step)

    def position(self, points: Floats) -> Floats:
        """Points in units of nodes."""
        return (points - self.values[0]) / self.step  # type: ignore[no-any-return]

    def look_up(self, table: Floats, points: Floats) -> Floats:
        """Interpolate the rows of `table`, one for each node, at `points`."""
        found = np.zeros((len(points), table.shape[1]))
        _look_up(np.ascontiguousarray(table), self.position(points), found)
        return found


def table_counts(counts: Ints) -> Ints:
    """The counts for which a table needs a row, in order. Faster than sorting them all."""
    small = np.arange(min(_SMALL_COUNTS, counts.max(initial=0) + 1))
    return np.append(small, np.unique(counts[counts >= _SMALL_COUNTS]))


def table_rows(counts: Ints) -> tuple[Ints, Ints]:
    """`table_counts`, and each count's place among them."""
    distinct, rows = table_counts(counts), counts.astype(np.int64)
    large = np.flatnonzero(counts >= _SMALL_COUNTS)
    rows[large] = np.searchsorted(distinct, counts[large])
    return distinct, rows


@helper
def _weights(t: float) -> tuple[float, float, float, float, float, float]:
    """Lagrange's weights on nodes -2..3 at the point t in [0, 1)."""
    left, middle, right = (t + 2) * (t + 1), t * (t - 1), (t - 2) * (t - 3)
    return (
        (t + 1) * middle * right * (-1 / 120),
        (t + 2) * middle * right * (1 / 24),
        (t - 1) * left * right * (-1 / 12),
        t * left * right * (1 / 12),
        (t - 3) * left * middle * (-1 / 24),
        (t - 2) * left * middle * (1 / 120),
    )


@kernel
def _look_up(table: Floats, positions: Floats, found: Floats) -> None:
    for point in range(len(positions)):
        node = int(positions[point])
        weights = _weights(positions[point] - node)
        for column in range(table.shape[1]):
            for near in range(NODES_USED):
                found[point, column] += weights[near] * table[np.uint64(node - 2 + near), column]


@kernel
def sum_cells(
    table: Floats,
    positions: Floats,
    shifts: Floats,
    log_lengths: Floats,
    starts: Ints,
    stops: Ints,
    strata: Ints,
    rows: Ints,
    weights: Floats,
    sums: Floats,
) -> None:
    """Add up `log_step_derivatives` over each word's cells, and carry them over to γ.

    A cell reads `table[its row]` at its word's position plus its stratum's shift. Since
    u = b + γ t, a derivative in γ is t times that in u. A word's ten sums are: the value,
    ∂b, ∂bb, ∂a, ∂ba, ∂aa, ∂γ, ∂bγ, ∂aγ, ∂γγ.
    """
    flat, n_nodes = table.reshape(-1), table.shape[1]
    for word in range(len(positions)):
        v = b = bb = a = ba = aa = g = bg = ag = gg = 0.0
        for cell in range(np.uint64(starts[word]), np.uint64(stops[word])):
            stratum = np.uint64(strata[cell])
            position = positions[word] + shifts[stratum]
            node = int(position)
            w = _weights(position - node)
            at = (rows[cell] * n_nodes + node - 2) * 6
            f = u = uu = fa = ua = faa = 0.0
            for near in range(NODES_USED):
                f += w[near] * flat[np.uint64(at + 6 * near)]
                u += w[near] * flat[np.uint64(at + 6 * near + 1)]
                uu += w[near] * flat[np.uint64(at + 6 * near + 2)]
                fa += w[near] * flat[np.uint64(at + 6 * near + 3)]
                ua += w[near] * flat[np.uint64(at + 6 * near + 4)]
                faa += w[near] * flat[np.uint64(at + 6 * near + 5)]
            n, t = weights[cell], log_lengths[stratum]
            v, b, bb, a, ba, aa = (
                v + n * f,
                b + n * u,
                bb + n * uu,
                a + n * fa,
                ba + n * ua,
                aa + n * faa,
            )
            g, bg, ag, gg = g + n * t * u, bg + n * t * uu, ag + n * t * ua, gg + n * t * t * uu
        totals = (v, b, bb, a, ba, aa, g, bg, ag, gg)
        for column in range(10):
            sums[word, column] = totals[column]


@kernel
def look_up_counts(
    table: Floats,
    distinct: Ints,
    factors: Floats,
    positions: Floats,
    shifts: Floats,
    bounds: Ints,
    words: Ints,
    counts: Ints,
    found: Floats,
) -> None:
    """Give each cell its word's factor. For a count above 1, multiply that by the count's row of
    `table`, read at the word's position plus the document's shift. Rows are for `distinct`."""
    repeated = np.empty(len(positions) + 1, np.uint64)
    for document in range(len(shifts)):
        size = np.uint64(0)
        for cell in range(np.uint64(bounds[document]), np.uint64(bounds[document + 1])):
            found[cell] = factors[np.uint64(words[cell])]
            repeated[size] = cell  # listed first, since a branch here would often be mispredicted
            size += np.uint64(counts[cell] > 1)
        for cell in repeated[:size]:
            count = counts[cell]
            row = count if count < _SMALL_COUNTS else np.searchsorted(distinct, count)
            position = positions[np.uint64(words[cell])] + shifts[document]
            node = int(position)
            weights, total = _weights(position - node), 0.0
            for near in range(NODES_USED):
                total += weights[near] * table[np.uint64(row), np.uint64(node - 2 + near)]
            found[cell] *= total


@kernel
def sum_doublings(words: Ints, counts: Ints, sums: Ints) -> None:
    """For each word, its cells and how many of the thresholds 1, 2, 4, ... their counts reach."""
    for cell in range(len(words)):
        word, count = np.uint64(words[cell]), counts[cell]
        reached = 1 + (count > 1) + (count > 3)
        while count > 7:
            reached, count = reached + 1, count >> 1
        sums[word, 0] += 1
        sums[word, 1] += reached
