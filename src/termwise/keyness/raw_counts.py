"""Rates and tests on raw counts, for where there are no units to damp them in."""

import numpy as np

from termwise.base.arrays import Floats, Ints
from termwise.keyness.contrasts import MIN_UNITS, Damped
from termwise.keyness.saddlepoint import score_test
from termwise.keyness.units import Units
from termwise.keyness.variances import MARGIN
from termwise.loglog.cells import Cells

_USUAL_BURST = 5.0  # a dispersion that most words stay below, in articles and posts


class ListContrast:
    """Group 0 against a frequency list, which is the one document of group 1.

    A list has only raw counts, so nothing is damped, and both sides are taken to be as bursty as
    the group's own units show a word to be.
    """

    def __init__(self, units: Units) -> None:
        self._units, self._words = units, units.group_words
        self.groups: Ints = np.arange(1)
        self.units = np.bincount(units.groups, units.sizes)[:1].astype(int)
        self.tested = self.units >= MIN_UNITS

    def test(self, damped: Damped, words: Ints, groups: Ints) -> Floats:
        counts, dispersions = raw_rates(damped.cells, self._units)
        counts, dispersions = counts[words].T, dispersions[words, 0]
        # A word that is scarcer than the list expects may have missed its bursts.
        expected = counts[1] * self._words[0] / self._words[1]
        unseen = np.maximum(_USUAL_BURST, expected / self.units)
        dispersions = np.where(counts[0] < expected, np.maximum(dispersions, unseen), dispersions)
        return poisson_test(counts, self._words[:, None], MARGIN * dispersions)


def raw_rates(cells: Cells, units: Units) -> tuple[Floats, Floats]:
    """Words × groups of counts, and of their dispersions: Σ residual² / count, at least 1."""
    words, squares = units.group_words, np.bincount(units.groups, units.sizes * units.lengths**2)
    places = cells.owners() * len(words) + units.groups[cells.strata]
    uses = cells.counts * cells.documents.astype(float)
    counts, by_count, by_length = (
        np.bincount(places, uses * factor, len(cells.words) * len(words))
        .reshape(-1, len(words))
        .astype(float)
        for factor in (1, cells.counts, units.lengths[cells.strata])
    )
    rates = counts / words
    residuals = by_count - 2 * rates * by_length + rates**2 * squares
    residuals /= np.maximum(1 - squares / words**2, 0.1)
    return counts, np.maximum(residuals / np.maximum(counts, 1), 1)


def poisson_test(counts: Floats, words: Floats, dispersions: Floats) -> Floats:
    """`SideSums.test` on raw counts, given the two sides' words and the counts' dispersions."""
    rates, jumps = (np.ascontiguousarray(one / words) for one in (counts, dispersions))
    found = np.empty((4, len(dispersions)))
    score_test(rates, rates, jumps, np.zeros(len(dispersions)), np.ones(len(dispersions)), found)
    return found
