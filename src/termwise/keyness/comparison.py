"""Count and test every pair of a word and a group, in one comparison."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termwise.base.arrays import Bools, Floats, Ints, Keys
from termwise.base.executor import run_each, stream
from termwise.base.progress import progress
from termwise.corpus.chunks import Chunk
from termwise.corpus.corpus import Corpus
from termwise.keyness.adjusted import adjusted_contrasts
from termwise.keyness.contrasts import Contrast, Damped, PlainContrast
from termwise.keyness.damping import count_pairs
from termwise.keyness.raw_counts import ListContrast
from termwise.keyness.units import Labelling, Units
from termwise.loglog.cells import Packing, Tally

RATIOS = ["log_ratio", "log_ratio_low", "log_ratio_high"]
_RUN_CELLS = 100_000
_PASS_WORDS = 60_000_000  # of text; a tally that cannot level off takes a pass for each so many
_SHARED_STRATUM = 50  # documents, on average, with which a tally does level off
_TELLING_ABSENCE = 3.0  # the least -log of its chance, below which an absence is not tested
_TERM_TYPES = {"word": np.int32, "count": np.int64, "documents": np.int32, "holders": np.int32}
_PAIR_TYPES = {
    "place": np.int32,
    "group": np.int32,
    "count": np.int64,
    "documents": np.int32,
    "peak": np.int32,
    **dict.fromkeys(RATIOS, np.float32),  # which is far finer than their error
    "p_value": np.float64,
}


class _Run(NamedTuple):
    """The columns of a comparison's two tables, for a run of words."""

    terms: dict[str, NDArray[Any]]
    pairs: dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Comparison:
    """`terms` has each `word` that occurs, with its `count`, `documents` and `holders` (units).

    `pairs` has each word that a group uses, and each absence that might be significant: the word's
    `place` in `terms`, the `group`, its `count`, `documents` and `peak` (the largest count in one
    document), RATIOS and `p_value`. The arrays have an entry for each group.
    """

    terms: pl.DataFrame
    pairs: pl.DataFrame
    documents: Ints
    words: Floats
    units: Ints
    tested: Bools
    span: float  # turns a trend's log ratio into that between a high and a low value; else 1

    def in_full(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """Some of `pairs`, with their `word`, `count_elsewhere` and `documents_elsewhere`."""
        terms = self.terms[pairs["place"]]
        elsewhere = {
            f"{name}_elsewhere": terms[name] - pairs[name] for name in ("count", "documents")
        }
        return pairs.with_columns(terms["word"], **elsewhere)


def compare(corpora: Sequence[Corpus], labelling: Labelling) -> Comparison:
    """The corpora share their terms, and `labelling` runs through the documents of them all."""
    units = Units.of(labelling, np.concatenate([corpus.lengths for corpus in corpora]))
    words = units.group_words
    sizes, tested = np.zeros(len(words), np.int64), np.zeros(len(words), np.bool_)
    counted: list[_Run] = []
    with progress("Testing words") as show:
        for tally in tallies(corpora, units):
            present = np.flatnonzero(tally.sizes)
            runs = run_each(
                partial(_count, tally, units),
                tally.runs(present, _RUN_CELLS) if len(present) else (),
            )
            for contrast in _contrasts(units, labelling):
                sizes[contrast.groups], tested[contrast.groups] = contrast.units, contrast.tested
                for done, _ in enumerate(stream(partial(_test, tally, units, contrast), runs)):
                    show(f"{done / len(runs):.0%}")
            counted += runs
            del tally  # before the next is made
    tested &= np.isin(np.arange(len(words)), labelling.shown)
    documents, span = np.bincount(labelling.groups[labelling.groups >= 0]), 1.0
    if units.along is not None:
        span = 2 * float(np.cov(units.along, aweights=units.exposures, ddof=0)) ** 0.5
    return Comparison(*_joined(counted), documents, words, sizes, tested, span)


def _contrasts(units: Units, labelling: Labelling) -> Iterable[Contrast]:
    if labelling.against_list:
        return [ListContrast(units)]
    if units.covariates is None and units.along is None and not units.crossing:
        return [PlainContrast(units)]
    return adjusted_contrasts(units, labelling.shown)


def _count(tally: Tally, units: Units, words: Ints) -> _Run:
    cells = tally.cells(words)
    found, sums = np.empty((5, len(cells.counts)), np.int64), np.empty((2, len(words)), np.int64)
    each_cell = cells.strata, cells.counts, cells.documents
    found = found[:, : count_pairs(cells.bounds, *each_cell, units.groups, found, sums)]
    holders = sums[1] if units.clusters is None else np.diff(units.merge(cells).bounds)
    terms = {"word": words, "count": sums[0], "documents": sums[1], "holders": holders}
    absent = _absences(found[0], found[1], sums[0], units.group_words)
    used, size = found.shape[1], found.shape[1] + len(absent[0])
    pairs = {name: np.empty(size, kind) for name, kind in _PAIR_TYPES.items()}
    for name, own, others in zip(_PAIR_TYPES, found, (*absent, 0, 0, 0), strict=False):
        pairs[name][:used], pairs[name][used:] = own, others
    for name in *RATIOS, "p_value":
        pairs[name].fill(np.nan)
    return _Run({name: terms[name].astype(kind) for name, kind in _TERM_TYPES.items()}, pairs)


def _absences(places: Ints, groups: Ints, totals: Ints, words: Floats) -> Ints:
    """The places and groups, other than those given, at which a word is common enough to miss."""
    fewest = _TELLING_ABSENCE / -np.log1p(-(words / words.sum()).clip(max=1 - 1e-9))
    common = totals >= fewest.min()
    missed, used = totals[common, None] >= fewest, common[places]
    missed[(np.cumsum(common) - 1)[places[used]], groups[used]] = False
    rows, groups = np.nonzero(missed)
    return np.array([np.flatnonzero(common)[rows], groups])


def _test(tally: Tally, units: Units, contrast: Contrast, run: _Run) -> None:
    """Fill in the tests of the run's pairs, for the contrast's groups."""
    own: slice | Ints = slice(None)
    if len(contrast.groups) < len(units.group_words):
        own = np.flatnonzero(np.isin(run.pairs["group"], contrast.groups, kind="table"))
    places, groups = (run.pairs[name][own].astype(np.int64) for name in ("place", "group"))
    *ratios, p_values = contrast.test(
        Damped.of(tally.cells(run.terms["word"]), units), places, groups
    )
    for name, ratio in zip(RATIOS, ratios, strict=True):
        run.pairs[name][own] = ratio / np.log(2)
    run.pairs["p_value"][own] = np.maximum(p_values, np.finfo(float).tiny)  # never 0


def _joined(runs: list[_Run]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """All runs' terms and pairs. A column at a time is moved, so that memory never doubles."""
    first = 0
    for run in runs:
        run.pairs["place"] += first
        first += len(run.terms["word"])
    terms, pairs = (
        pl.DataFrame(
            {name: np.concatenate([one.pop(name) for one in parts]) for name in list(parts[0])}
        )
        for parts in zip(*runs, strict=True)
    )
    return terms, pairs


def tallies(corpora: Sequence[Corpus], units: Units) -> Iterator[Tally]:
    """One tally; or, where that would grow with the corpus, one for each part of the vocabulary."""
    n_words = len(corpora[0].terms)
    longest = max(corpus.lengths.max() for corpus in corpora)
    packing = Packing.of(n_words, len(units.groups), longest)
    strata = np.split(units.of_document, np.cumsum([len(corpus) for corpus in corpora])[:-1])
    levels_off = len(units.groups) * _SHARED_STRATUM <= len(units.of_document)
    passes = 1 if levels_off else int(units.group_words.sum() // _PASS_WORDS) + 1
    for turn in range(passes):
        keys = partial(_keys, packing=packing, turn=turn, passes=passes)
        add = partial(Tally, packing)
        each = [one.sum_chunks(keys, add, own) for one, own in zip(corpora, strata, strict=True)]
        yield add(each) if each[1:] else each[0]


def _keys(chunk: Chunk, strata: Ints, packing: Packing, turn: int, passes: int) -> Keys:
    if passes > 1:
        words = np.arange(packing.n_words)
        chunk = chunk.renumbered(np.where(words % passes == turn, words, -1))
    return packing.keys(chunk, strata)
