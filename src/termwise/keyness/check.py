"""Shuffle the labels, so that no word truly differs, and count what each test still finds."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from termwise.base.arrays import Ints
from termwise.base.discoveries import FALSE_DISCOVERY_RATE, benjamini_hochberg
from termwise.base.display import Grid
from termwise.base.errors import check_whole
from termwise.base.progress import progress
from termwise.base.result import Displayed
from termwise.corpus.corpus import Corpus
from termwise.keyness.classic import TwoByTwo, g2
from termwise.keyness.comparison import (
    Comparison,
    compare,
    with_q_values,
)
from termwise.keyness.design import Grouping
from termwise.keyness.ratio_test import CRITICAL


@dataclass(frozen=True, repr=False)
class NoiseCheck(Displayed):
    """`table` has a row for each shuffle: how many group-word pairs termwise and G² found."""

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


def check_in_noise(corpus: Corpus, design: Grouping, shuffles: int, seed: int) -> NoiseCheck:
    check_whole("shuffles", shuffles)
    check_whole("seed", seed, 0)
    random, found = np.random.default_rng(seed), []
    with progress("Shuffling labels") as show:
        for shuffle in range(1, shuffles + 1):
            labels = (
                _shuffled(design.codes(one), design.clusters, random) for one in design.families
            )
            comparisons = [compare(corpus, codes, design.clusters) for codes in labels]
            found.append((shuffle, *discoveries(comparisons)))
            show(f"{shuffle} of {shuffles}")
    return NoiseCheck(pl.DataFrame(found, ["shuffle", "termwise", "g2"], orient="row"))


def discoveries(comparisons: list[Comparison]) -> tuple[int, int]:
    """How many group-word pairs termwise and G² each find, after the same correction."""
    from scipy.special import chdtrc

    ours = sum(
        (rows["q_value"] <= FALSE_DISCOVERY_RATE).sum() for rows in with_q_values(comparisons)
    )
    statistics, tests = [], 0
    for pairs in (comparison.pairs for comparison in comparisons):
        sizes = pairs.strata.group_words
        tests += len(sizes) * len(pairs.words)
        for (group,), part in pairs.rows.group_by("group"):
            count = np.zeros(len(pairs.words))
            count[np.searchsorted(pairs.words, part["word"])] = part["count"]
            table = TwoByTwo(
                count,
                pairs.word_counts - count,
                sizes[group],
                sizes.sum() - sizes[group],
                len(sizes),
            )
            statistic = np.abs(g2(table))
            statistics.append(statistic[statistic > CRITICAL])
    q_values = benjamini_hochberg(chdtrc(1, np.concatenate(statistics)), tests)
    return int(ours), int(np.sum(q_values <= FALSE_DISCOVERY_RATE))


def _shuffled(groups: Ints, clusters: Ints | None, random: np.random.Generator) -> Ints:
    """Deal the labels out again. A cluster's documents in one group stay together."""
    used = np.flatnonzero(groups >= 0)
    kinds = used if clusters is None else clusters[used] * (int(groups.max()) + 1) + groups[used]
    _, first, unit_of = np.unique(kinds, return_index=True, return_inverse=True)
    shuffled = groups.copy()
    shuffled[used] = random.permutation(groups[used][first])[unit_of]
    return shuffled
