"""Score and rank each group's words, one group at a time."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Any

import numpy as np
import polars as pl
import polars.selectors as cs
from numpy.typing import NDArray

from termwise.base.arrays import Floats, Ints
from termwise.base.discoveries import FALSE_DISCOVERY_RATE
from termwise.base.executor import run_each
from termwise.keyness.classic import MEASURES, TwoByTwo
from termwise.keyness.curves import GROUP_WEIGHT
from termwise.keyness.pairs import Pairs
from termwise.scoring.frex import Frex, harmonic

METHODS = ("loglog", "counts", *MEASURES)
TIED_DIGITS = 14  # scores that agree this far differ only by rounding


@dataclass(frozen=True)
class Scoring:
    """A comparison's rows, and what is needed to score any of them."""

    rows: pl.DataFrame
    word_counts: Ints  # by place in the vocabulary
    group_words: Floats
    first_group: int  # the number in the whole design of this comparison's group 0
    method: str
    frequency_weight: float


@dataclass(frozen=True)
class Ranked:
    """One group's rows in order. A large table is held like this, and spelled out on demand."""

    scoring: Scoring
    group: int
    picks: Ints  # its rows in `scoring`
    frequency: Floats
    exclusivity: Floats

    def take(self, places: Ints | slice) -> "Ranked":
        arrays = self.picks[places], self.frequency[places], self.exclusivity[places]
        return Ranked(self.scoring, self.group, *arrays)

    def most_avoided(self, n: int) -> "Ranked":
        """By the upper end of the interval or, in an untested group, by the gap in raw rates."""
        gap, ratio = self.counts().excess, self.column("log_ratio")
        avoided = np.flatnonzero(np.where(np.isnan(ratio), gap, ratio) < 0)
        order = np.lexsort((gap[avoided], np.nan_to_num(self.column("log_ratio_high")[avoided])))
        return self.take(avoided[order[:n]])

    def column(self, name: str) -> NDArray[Any]:
        return self.scoring.rows[name].gather(self.picks).to_numpy()

    def counts(self) -> TwoByTwo:
        count, sizes = self.column("count").astype(float), self.scoring.group_words
        elsewhere = self.scoring.word_counts[self.column("word")] - count
        words = sizes[self.group]
        return TwoByTwo(count, elsewhere, words, sizes.sum() - words, len(sizes))

    def scores(self, counts: TwoByTwo) -> Floats:
        if self.scoring.method in MEASURES:
            return MEASURES[self.scoring.method](counts)
        return harmonic(self.frequency, self.exclusivity, self.scoring.frequency_weight)

    def columns(self) -> dict[str, NDArray[Any]]:
        """What ranking adds to the rows, with the group's number in the whole design."""
        counts = self.counts()
        return {
            "group": np.full(len(self.picks), self.scoring.first_group + self.group, np.int32),
            "rank": np.arange(1, len(self.picks) + 1),
            "score": self.scores(counts),
            "rate": counts.count / counts.words,
            "rate_elsewhere": counts.count_elsewhere / counts.words_elsewhere,
            "frequency": self.frequency,
            "exclusivity": self.exclusivity,
        }


def as_rows(groups: list[Ranked]) -> pl.DataFrame:
    """The rows of some groups, in order."""
    frames = []
    for _, family in groupby(groups, lambda group: group.scoring.first_group):
        members = list(family)
        added = [member.columns() for member in members]
        rows = members[0].scoring.rows[np.concatenate([member.picks for member in members])]
        frames.append(
            rows.with_columns(
                **{
                    name: np.concatenate([one.pop(name) for one in added])
                    for name in list(added[0])
                }
            )
        )
    return pl.concat(frames).cast(
        {cs.float(): pl.Float64, cs.by_name("documents", "peak"): pl.Int64}
    )


def rank_words(
    pairs: Pairs, scoring: Scoring, shown: list[int], alphabetical: Ints
) -> list[Ranked]:
    """Rank the words that each shown group uses, and then its significant absences.

    `alphabetical` is each term's place in alphabetical order, which breaks ties.
    """
    rows = scoring.rows
    groups, words, counts = (rows[name].to_numpy() for name in ("group", "word", "count"))
    by_group = np.argsort(groups, kind="stable").astype(np.uint32)
    starts = groups.searchsorted(np.arange(len(scoring.group_words) + 1), sorter=by_group)
    picks = [by_group[start:stop] for start, stop in pairwise(starts)]
    place_of = np.cumsum(np.bincount(pairs.words)) - 1

    def used(group: int) -> tuple[Ints, Ints]:
        own = picks[group][counts.take(picks[group]) > 0]
        return own, place_of.take(words.take(own))

    if scoring.method == "loglog":
        frex = Frex(_model_rates(pairs, used), len(picks), _sightings(pairs))
    else:
        frex = Frex(_raw_rates(pairs, used), len(picks), pairs.word_counts)
    q_values = rows["q_value"].to_numpy()

    def rank(group: int) -> Ranked:
        own = picks[group]
        own = own[(counts.take(own) > 0) | (q_values.take(own) <= FALSE_DISCOVERY_RATE)]
        own = own[np.argsort(alphabetical.take(words.take(own)), kind="stable")]
        unordered = Ranked(scoring, group, own, *frex.ranks(group, place_of.take(words.take(own))))
        table = unordered.counts()
        # Scores that differ only by rounding are ties, and words that the group lacks come last.
        key = np.where(table.count > 0, 0, 1e300) - _rounded(unordered.scores(table))
        return unordered.take(np.argsort(key, kind="stable"))

    return run_each(rank, shown)


def _sightings(pairs: Pairs) -> Floats:
    """How much evidence each word has, for shrinkage: the number of documents that hold it.

    Among a few novels that is too little for any word to be exclusive. So small groups count as
    if their documents were cut into passages, each occurrence falling in a passage of its own.
    """
    passages = max(1.0, GROUP_WEIGHT / pairs.strata.group_units.mean())
    return np.minimum(pairs.word_documents * passages, pairs.word_counts)


def _rounded(scores: Floats) -> Floats:
    fractions, exponents = np.frexp(scores)
    return np.ldexp(np.round(fractions, TIED_DIGITS), exponents)


def _model_rates(pairs: Pairs, used: Callable[[int], tuple[Ints, Ints]]) -> Callable[[int], Floats]:
    node, share = pairs.curves.between(pairs.pooled)
    fitted = pairs.rows["model_rate"].to_numpy()

    def row(group: int) -> Floats:
        # The rate of a word that the group lacks depends only on the word's pooled position.
        absent = pairs.curves.absent_rates[group]
        rates = np.diff(absent).take(node)
        rates *= share
        rates += absent.take(node)
        picks, places = used(group)
        rates[places] = fitted.take(picks)
        rates /= rates.sum()
        return rates  # type: ignore[no-any-return]

    return row


def _raw_rates(pairs: Pairs, used: Callable[[int], tuple[Ints, Ints]]) -> Callable[[int], Floats]:
    every_count = pairs.rows["count"].to_numpy()

    def row(group: int) -> Floats:
        picks, places = used(group)
        counts = every_count.take(picks)
        return np.bincount(places, counts, len(pairs.words)) / max(counts.sum(), 1)

    return row
