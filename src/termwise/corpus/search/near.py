"""The words around a word, as a corpus of their own."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from termwise.base.arrays import Bools, Ints
from termwise.base.display import counted
from termwise.base.errors import TermwiseError, check_whole
from termwise.corpus.chunks import Chunk
from termwise.corpus.corpus import Corpus
from termwise.corpus.counting import Counted
from termwise.corpus.excerpts import Excerpt
from termwise.corpus.rows import dropped_table
from termwise.corpus.search.hits import Finder, Hits, Tallied, tally_hits, with_tallies
from termwise.corpus.search.patterns import Patterns
from termwise.text.tokens import Tokens

WINDOW = 5  # words on each side, as is usual for collocates
NEAR, ELSEWHERE = 0, 1


class Surroundings(Corpus):
    """A corpus in which each document is the words of one text that stand near `word`.

    With `and_rest`, the other words of each text are a document too. `sides` tells the two kinds
    apart, and `sources` gives each document's position in the whole corpus. The terms are the same.
    """

    def __init__(self, whole: Corpus, word: str, window: int, and_rest: bool) -> None:
        check_whole("window", window)
        patterns, with_word = whole._search(word)
        self.whole, self.word, self.window = whole, word, window
        self._windows = _Windows(patterns, window, whole._finder(np.arange(len(whole.terms))))
        tally = partial(_tally_sides, windows=self._windows, and_rest=and_rest)
        store, results = whole._recount(tally, None if and_rest else with_word)
        parts, tables, uses = zip(*results, strict=True)
        self.sources, self.sides, lengths = np.concatenate(tables, axis=1)
        if not np.any(self.sides == NEAR):
            raise TermwiseError(f"No text has {word!r} with another word beside it.")

        rows, none = np.setdiff1d(whole.rows, whole.rows[self.sources]), np.empty(0, np.int64)
        documents = whole._found.documents.take(whole._stored(self.sources))
        # `with_tallies` fills in what is left empty here.
        found = Counted(
            store,
            whole._found.numbers,
            [],
            whole.terms,
            none,
            none,
            replace(documents, lengths=lengths),
            dropped_table({f"nothing near {word!r}": rows}, whole.dropped),
            none,
        )
        note = (
            f"Near means within {counted(window, 'word')} of {word!r}, which has "
            f"{counted(sum(uses), 'use')}; `window=` changes that."
        )
        notes = [*whole.notes, note]
        super().__init__(with_tallies(found, store, parts), None, whole.rules, whole.origin, notes)

    def find_term(self, word: str) -> int:
        return self.whole.find_term(word)

    def counted_forms(self) -> pl.DataFrame:
        return self.whole.counted_forms()

    def match_rows(self, values: Any, size: int, what: str) -> Ints:
        return self.whole.match_rows(values, size, what)[self.sources]

    def texts(self, documents: Sequence[int] | Ints) -> list[str]:
        return self.whole.texts(self.sources[documents])

    def excerpts(
        self, documents: Sequence[int] | Ints, terms: Sequence[int] | Ints, width: int = 160
    ) -> list[Excerpt]:
        sided = 2 * np.asarray(terms, np.int64) + self.sides[documents]
        return self.whole._excerpts(self.sources[documents], sided, self._windows.find, width)

    @property
    def removed_totals(self) -> pl.DataFrame:
        return self.whole.removed_totals

    @property
    def removed(self) -> pl.DataFrame:
        return self.whole.removed

    def summary(self, dropped: pl.DataFrame | None = None) -> str:
        return self.whole.summary(self.dropped if dropped is None else dropped)


@dataclass(frozen=True)
class _Windows:
    patterns: Patterns
    window: int
    find_terms: Finder

    def sides(self, tokens: Tokens, uses: Hits) -> Ints:
        """Each word's side, or -1 if it is part of a use. Windows that overlap become one."""
        size, bounds = len(tokens.numbers), tokens.bounds
        window = min(self.window, size)
        starts = np.maximum(uses.first - window, bounds[uses.documents])
        stops = np.minimum(uses.last + 1 + window, bounds[uses.documents + 1])
        sides = np.where(_covered(starts, stops, size), NEAR, ELSEWHERE)
        sides[_covered(uses.first, uses.last + 1, size)] = -1
        return sides

    def within(self, tokens: Tokens, sides: Ints) -> Hits:
        """The hits that lie wholly on one side, each numbered as 2 · term + side."""
        hits, stretches = self.find_terms(tokens), np.cumsum(np.diff(sides, prepend=0) != 0)
        hits = hits.take((stretches[hits.first] == stretches[hits.last]) & (sides[hits.first] >= 0))
        return replace(hits, terms=2 * hits.terms + sides[hits.first])

    def find(self, tokens: Tokens) -> Hits:
        return self.within(tokens, self.sides(tokens, self.patterns.find(tokens)))


def _covered(starts: Ints, stops: Ints, size: int) -> Bools:
    changes = np.bincount(starts, minlength=size + 1) - np.bincount(stops, minlength=size + 1)
    return np.cumsum(changes[:-1]) > 0


def _tally_sides(
    tokens: Tokens, positions: Ints, windows: _Windows, and_rest: bool
) -> tuple[Chunk, tuple[Tallied, Ints, int]]:
    """The counts; each new document's source, side and length; and the number of uses."""
    uses = windows.patterns.find(tokens)
    sides = windows.sides(tokens, uses)
    # A text's two sides are numbered 2 · document + side, until the empty ones are left out.
    halves = 2 * np.repeat(np.arange(len(positions)), np.diff(tokens.bounds)) + sides
    counts = (sides >= 0) & (tokens.numbers[:, 0] >= 0)
    lengths = np.bincount(halves[counts], minlength=2 * len(positions))
    is_kept = (lengths > 0) & np.outer(positions >= 0, [True, and_rest]).ravel()
    hits = windows.within(tokens, sides)
    hits = hits.take(is_kept[halves[hits.first]])
    kept, places = np.flatnonzero(is_kept), np.cumsum(is_kept) - 1
    chunk, tallied = tally_hits(hits.terms // 2, places[halves[hits.first]], len(kept))
    table = np.array([positions[kept // 2], kept % 2, lengths[kept]])
    return chunk, (tallied, table, int(np.sum(positions[uses.documents] >= 0)))
