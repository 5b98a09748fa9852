"""Sum a word's damped counts on the two sides of a comparison, and find their variances.

A unit's residual r is its label (1 in the group, 0 outside) less the share π that chance would give
it. The score statistic is Σ r y = a - b, where a sums the units with r > 0, and b the others.
"""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from termwise.base.arrays import Bools, Floats, Ints
from termwise.keyness.damping import damp, sum_by_group
from termwise.keyness.saddlepoint import score_test
from termwise.keyness.units import Units, by_cluster
from termwise.keyness.variances import TINY, jump_sizes, length_biases, plain_sums
from termwise.loglog.cells import Cells

MIN_UNITS = 5  # a side with fewer documents, or clusters, is not tested
# The log-log model's a. Fits to real corpora give 3 to 6, over which power hardly changes. Within
# a cluster, the bursts that its parts share cancel out, so less damping is better.
TAIL, _TAIL_WITHIN = 3.0, 10.0


@dataclass(frozen=True)
class Damped:
    """A run of words' cells, and what `damping.damp` gives for them."""

    cells: Cells
    values: Floats
    elasticity: Floats
    length_elasticity: Floats

    @classmethod
    def of(cls, cells: Cells, units: Units) -> "Damped":
        if units.clusters is not None:
            cells, squares, holders = by_cluster(cells)
        values, words = np.empty((4, len(cells.counts))), np.empty((2, len(cells.words)))
        factor = ((_TAIL_WITHIN if units.crossing else TAIL) - 1) / units.group_words.sum()
        each_cell = cells.strata, cells.counts, cells.documents
        damp(cells.bounds, *each_cell, units.lengths, units.weights, factor, values, words)
        if units.crossing:
            # A cluster's main part leaves hardly any residual, but varies as its documents do.
            spread = squares * (1 - holders / units.documents[cells.strata])
            values[3] = np.maximum(values[3], values[2] / cells.counts**2 * spread)
        return cls(cells, values, *words)


class SideSums(NamedTuple):
    """Sums for some pairs of a word and a group. Arrays are (the group's side or the other, pairs).

    A residual here is a unit's damped count less what the null expects of it.
    """

    counts: Floats  # Σ |r| x
    damped: Floats  # Σ |r| y, which are a and b
    pooled: Floats  # the variance of each, from the residuals of all units
    own: Floats  # the same from the side's own units alone: Σ r² residual²
    least: Floats  # the least variance that is believed, from the side's own units
    evenness: Floats  # Σ (r length)² / (Σ r length)², which is 1 / units if these are alike
    expected: Floats  # of a or b, under the null; this and the next have no sides
    imbalance: Floats  # how much longer the other side's units are

    def test(self, elasticity: Floats, length_elasticity: Floats) -> Floats:
        """Rows of natural log ratios, their two ends, and p-values."""
        counts, damped, pooled, own, least, evenness, expected, imbalance = map(
            np.ascontiguousarray, self
        )
        jumps, biases = np.empty_like(counts), np.empty_like(expected)
        jump_sizes(damped, expected, pooled, own, least, evenness, jumps)
        length_biases(counts, damped, imbalance, elasticity, length_elasticity, biases)
        found = np.empty((4, len(biases)))
        score_test(counts, damped, jumps, biases, elasticity, found)
        return found


def imbalance(lengths: Floats, variances: Floats) -> Floats:
    """The log of the other side's mean length over the group's, less what chance would give.

    `variances` are those of the two logs. The test's own variance already allows for chance.
    """
    gap = np.log(lengths[1] / lengths[0])
    return gap * np.maximum(1 - 2 * variances.sum(axis=0) / (gap**2 + TINY), 0)  # type: ignore[no-any-return]


class Contrast(Protocol):
    """A way to test some groups."""

    groups: Ints
    units: Ints  # for each of them, the units that count on its side
    tested: Bools

    def test(self, damped: Damped, words: Ints, groups: Ints) -> Floats:
        """`SideSums.test` for the pairs of `comparison.Comparison`; words are places in the run."""


class PlainContrast:
    """Each group against the rest, with nothing held equal: π is the group's share of all words.

    Sums by group give everything, so the work does not grow with the number of groups.
    """

    def __init__(self, units: Units) -> None:
        self._units, self.groups = units, np.arange(units.groups[-1] + 1)
        self._lengths = units.exposures / units.sizes
        by_group = [np.bincount(units.groups, units.sizes * self._lengths**k) for k in (0, 1, 2)]
        sizes, self._words, squares = (np.array([one, one.sum() - one]) for one in by_group)
        self._all_words, self._squares = by_group[1].sum(), by_group[2].sum()
        self._evenness = squares / self._words**2
        self._imbalance = imbalance(self._words / sizes, self._evenness - 1 / sizes)
        self.units = sizes[0].astype(int)
        self.tested = sizes.min(axis=0) >= MIN_UNITS

    def test(self, damped: Damped, words: Ints, groups: Ints) -> Floats:
        units, cells = self._units, damped.cells
        by_pair, by_word = np.zeros((len(words), 5)), np.zeros((len(cells.words), 5))
        sum_by_group(
            cells.bounds, cells.strata, damped.values, units.groups, self._lengths, by_pair, by_word
        )
        _, totals, squares, least, by_length = by_word.T
        rates = totals / self._all_words
        residuals = squares - 2 * rates * by_length + rates**2 * self._squares
        dispersions = np.maximum(residuals / (1 - self._squares / self._all_words**2), least)
        sums, each_word = np.empty((6, 2, len(words))), (rates, dispersions / self._all_words)
        plain_sums(by_pair, by_word, words, groups, *each_word, self._words, self._evenness, sums)
        sides = SideSums._make([*sums, rates[words], self._imbalance[groups]])
        return sides.test(damped.elasticity[words], damped.length_elasticity[words])
