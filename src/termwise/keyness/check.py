"""Shuffle the labels, so that no word truly differs, and count what each test still finds."""

import math
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np
import polars as pl

from termwise.base.arrays import Floats, Ints
from termwise.base.discoveries import FALSE_DISCOVERY_RATE, HOLDS, benjamini_hochberg
from termwise.base.display import Grid
from termwise.base.errors import TermwiseError, check_whole
from termwise.base.progress import progress
from termwise.base.result import Displayed
from termwise.corpus.corpus import Corpus
from termwise.keyness.along import sides
from termwise.keyness.classic import g2
from termwise.keyness.comparison import Comparison, compare
from termwise.keyness.correction import corrected
from termwise.keyness.design import Study
from termwise.keyness.ranking import two_by_two
from termwise.keyness.regression import BlockRegression
from termwise.keyness.units import Labelling, Units


@dataclass(frozen=True, repr=False)
class NoiseCheck(Displayed):
    """What `Keywords.check` found in pure noise.

    Attributes
    ----------
    table : polars.DataFrame
        A row for each `shuffle`, with how many keywords `termwise` and `g2` found.
    """

    table: pl.DataFrame

    def grids(self) -> list[Grid]:
        header = ["Test", "Shuffles with any keyword", "Keywords, mean", "Most"]
        rows = []
        for name, column in ("termwise", "termwise"), ("G2", "g2"):
            found = self.table[column].to_numpy()
            share = f"{np.count_nonzero(found)} of {len(found)}"
            rows.append([name, share, f"{found.mean():,.1f}", f"{found.max():,}"])
        title = "Keywords found in pure noise, with the labels shuffled"
        caption = "A calibrated test finds any in about 1 shuffle of 20, or fewer."
        return [Grid(header, rows, title, caption, numeric=header[1:])]


def check_in_noise(corpus: Corpus, design: Study, shuffles: int, seed: int) -> NoiseCheck:
    check_whole("shuffles", shuffles)
    check_whole("seed", seed, 0)
    if design.reference is not None and design.reference.is_list:
        raise TermwiseError("A frequency list has no documents to shuffle, so it has no check.")
    random, found, corpora = np.random.default_rng(seed), [], design.corpora(corpus)
    with progress("Shuffling labels") as show:
        for shuffle in range(1, shuffles + 1):
            noise = (_redrawn(design.labelling(one), corpora, random) for one in design.families)
            comparisons = [compare(corpora, one) for one in noise if np.any(one.groups > 0)]
            found.append((shuffle, *discoveries(comparisons)))
            show(f"{shuffle} of {shuffles}")
    return NoiseCheck(pl.DataFrame(found, ["shuffle", "termwise", "g2"], orient="row"))


def discoveries(comparisons: list[Comparison]) -> tuple[int, int]:
    """How many pairs of a group and a word termwise and G² each find, at the same rate."""
    if not comparisons:
        return 0, 0
    ours = sum(one.pairs.select(HOLDS.sum()).item() for one in corrected(comparisons))
    statistics, tests = [], 0
    for one in comparisons:
        rows = one.in_full(one.pairs.filter(one.tested[one.pairs["group"].to_numpy()]))
        statistics.append(np.abs(g2(two_by_two(rows, one.words))))
        tests += one.tested.sum() * one.terms.height
    every = np.concatenate(statistics)
    deviates = np.sqrt(every[every > NormalDist().inv_cdf(FALSE_DISCOVERY_RATE / 2) ** 2])
    p_values = np.fromiter(map(math.erfc, (deviates / math.sqrt(2)).tolist()), float)
    return int(ours), int(np.sum(benjamini_hochberg(p_values, tests) <= FALSE_DISCOVERY_RATE))


def _redrawn(labelling: Labelling, corpora: list[Corpus], random: np.random.Generator) -> Labelling:
    """Labels that keep their tie to the covariates, and have none to the texts beyond that.

    A cluster's documents in one group stay together.
    """
    used = np.flatnonzero(labelling.groups >= 0)
    lengths = np.concatenate([one.lengths for one in corpora])
    clusters = (
        _each_document(labelling, corpora) if labelling.clusters is None else labelling.clusters
    )
    units = Units.of(replace(labelling, clusters=clusters), lengths)
    regression = BlockRegression.of(units.covariates, np.ones(len(units.groups)))
    order, own = random.permutation(len(units.groups)), units.of_document[used]
    if units.along is not None:
        fitted, along = regression.fit(units.along[:, None])[:, 0], np.full(len(lengths), np.nan)
        along[used] = (fitted + (units.along - fitted)[order])[own]
        return replace(labelling, groups=sides(along, [], labelling.clusters).codes, along=along)
    drawn = units.groups[order]
    if units.covariates is not None:
        labels = (units.groups[:, None] == np.arange(units.groups[-1] + 1)).astype(float)
        drawn = _draw(regression.fit_shares(labels, units.patterns), random)
    groups, present = labelling.groups.copy(), np.unique(drawn)
    groups[used] = np.searchsorted(present, drawn)[own]
    shown = np.flatnonzero(np.isin(present, labelling.shown))
    return replace(labelling, groups=groups, shown=shown)


def _each_document(labelling: Labelling, corpora: list[Corpus]) -> Ints:
    """A number for each document, which does not depend on the order of the rows."""
    known = [one.T for one in (labelling.covariates, labelling.along) if one is not None]
    hashes = np.concatenate([one.hashes for one in corpora])
    return np.lexsort([*np.vstack([labelling.groups, *known]), hashes]).argsort()


def _draw(shares: Floats, random: np.random.Generator) -> Ints:
    bounds = shares.cumsum(axis=1)
    return np.sum(bounds < random.random((len(shares), 1)) * bounds[:, -1:], axis=1)  # type: ignore[no-any-return]
