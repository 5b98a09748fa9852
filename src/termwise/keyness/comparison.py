"""Count and test every pair of a word and a group, in one comparison."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from termwise.base.arrays import Bools, Floats, Ints, Keys
from termwise.base.executor import run_each, stream
from termwise.base.progress import progress
from termwise.corpus.chunks import Chunk
from termwise.corpus.corpus import Corpus
from termwise.keyness.adjusted import adjusted_contrasts
from termwise.keyness.contrasts import Contrast, Damped, ListContrast, PlainContrast
from termwise.keyness.damping import count_pairs
from termwise.keyness.units import Labelling, Units
from termwise.loglog.cells import Packing, Tally

RATIOS = ["log_ratio", "log_ratio_low", "log_ratio_high"]
_COUNTS: dict[Any, Any] = {
    "word": pl.Int32,
    "group": pl.Int32,
    "count": pl.Int64,
    "documents": pl.UInt32,
    "peak": pl.UInt32,
    "count_elsewhere": pl.Int64,
    "documents_elsewhere": pl.UInt32,
}
_RUN_CELLS = 60_000
_PASS_WORDS = 60_000_000  # of text; a tally that cannot level off takes a pass for each so many
_SHARED_STRATUM = 50  # documents, on average, with which a tally does level off
_TELLING_ABSENCE = 3.0  # the least -log of its chance, below which an absence is not tested


@dataclass(frozen=True)
class Comparison:
    """`rows` has each word that a group uses, and each absence that might be significant.

    Its columns are those of _COUNTS (`peak` is the largest count in one document), RATIOS,
    `p_value`, and `holders`: the units that hold the word, on either side. The arrays follow the
    groups, but for `holders`, which has that number for each word that occurs.
    """

    rows: pl.DataFrame
    holders: Ints
    documents: Ints
    words: Floats
    units: Ints
    tested: Bools
    span: float  # turns a trend's log ratio into that between a high and a low value; else 1


def compare(corpora: Sequence[Corpus], labelling: Labelling) -> Comparison:
    """The corpora share their terms, and `labelling` runs through the documents of them all."""
    units = Units.of(labelling, np.concatenate([corpus.lengths for corpus in corpora]))
    words = units.group_words
    sizes, tested = np.zeros(len(words), np.int64), np.zeros(len(words), np.bool_)
    frames, holders = [], []
    with progress("Testing words") as show:
        for tally in tallies(corpora, units):
            runs = [run for run in tally.runs(np.flatnonzero(tally.sizes), _RUN_CELLS) if len(run)]
            parts = run_each(partial(_Run, tally, units), runs)
            for contrast in _contrasts(units, labelling):
                sizes[contrast.groups], tested[contrast.groups] = contrast.units, contrast.tested
                for done, _ in enumerate(stream(partial(_Run.test, contrast=contrast), parts)):
                    show(f"{done / len(parts):.0%}")
            frames += [part.rows() for part in parts]
            holders += [part.holders for part in parts]
    tested &= np.isin(np.arange(len(words)), labelling.shown)
    documents = np.bincount(labelling.groups[labelling.groups >= 0])
    rows, span = pl.concat(frames), 1.0
    if units.along is not None:
        span = 2 * np.sqrt(np.cov(units.along, aweights=units.words, ddof=0))
    return Comparison(rows, np.concatenate(holders), documents, words, sizes, tested, span)


def _contrasts(units: Units, labelling: Labelling) -> Iterable[Contrast]:
    if labelling.against_list:
        return [ListContrast(units)]
    if units.covariates is None and units.along is None and not units.crossing:
        return [PlainContrast(units)]
    return adjusted_contrasts(units, labelling.shown)


class _Run:
    """The pairs of a run of words."""

    def __init__(self, tally: Tally, units: Units, run: Ints) -> None:
        self._tally, self._units, self._run = tally, units, run
        cells = tally.cells(run)
        pairs = np.empty((len(cells.counts), 5), np.int64)
        each_cell = cells.strata, cells.counts, cells.documents
        pairs = pairs[: count_pairs(cells.bounds, *each_cell, units.groups, pairs)]
        merged = units.merge(cells)
        self.holders = merged.sums(merged.documents)

        words, groups = pairs[:, 0], pairs[:, 1]
        shares = units.group_words / units.all_words
        fewest = _TELLING_ABSENCE / -np.log1p(-shares.clip(max=1 - 1e-9))
        totals = np.bincount(words, pairs[:, 2])
        common = totals >= fewest.min()
        missed = totals[common, None] >= fewest
        missed[(np.cumsum(common) - 1)[words[common[words]]], groups[common[words]]] = False
        places, groups = np.nonzero(missed)
        absences = np.zeros((len(places), 5), np.int64)
        absences[:, 0], absences[:, 1] = np.flatnonzero(common)[places], groups
        words, groups, counts, documents, peaks = np.vstack([pairs, absences]).T
        elsewhere = (
            np.bincount(words, own).astype(int)[words] - own for own in (counts, documents)
        )
        self._words, self._groups = words.astype(np.int32), groups.astype(np.int32)
        columns = run[words], self._groups, counts, documents, peaks, *elsewhere
        self._counts = pl.DataFrame(dict(zip(_COUNTS, columns, strict=True))).cast(_COUNTS)
        self._ratios = np.full((3, len(words)), np.nan, np.float32)  # far finer than their error
        self._p_values = np.full(len(words), np.nan)

    def test(self, contrast: Contrast) -> None:
        damped = Damped.of(self._tally.cells(self._run), self._units)
        own = np.isin(self._groups, contrast.groups, kind="table")
        found = contrast.test(damped, self._words[own], self._groups[own])
        self._ratios[:, own] = found[:3] / np.log(2)
        self._p_values[own] = np.maximum(found[3], np.finfo(float).tiny)  # never 0

    def rows(self) -> pl.DataFrame:
        return self._counts.with_columns(
            **dict(zip(RATIOS, self._ratios, strict=True)),
            p_value=self._p_values,
            holders=self.holders.astype(np.uint32)[self._words],
        )


def tallies(corpora: Sequence[Corpus], units: Units) -> Iterator[Tally]:
    """One tally; or, where that would grow with the corpus, one for each part of the vocabulary."""
    n_words = len(corpora[0].terms)
    longest = max(corpus.lengths.max() for corpus in corpora)
    packing = Packing.of(n_words, len(units.groups), longest)
    strata = np.split(units.of_document, np.cumsum([len(corpus) for corpus in corpora])[:-1])
    levels_off = len(units.groups) * _SHARED_STRATUM <= len(units.of_document)
    passes = 1 if levels_off else int(units.all_words // _PASS_WORDS) + 1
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
