"""What analyses use of a corpus: passes over its counts or texts, and other views of it.

`Corpus` adds what users call.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain
from typing import Any, Self, TypeVar

import numpy as np
import polars as pl

from termwise.base.arrays import Ints, Sparse
from termwise.base.errors import TermwiseError
from termwise.base.names import matching
from termwise.base.notes import collect_notes, note
from termwise.corpus.batches import Origin
from termwise.corpus.chunks import Chunk
from termwise.corpus.counting import Counted, with_duplicates
from termwise.corpus.excerpts import Excerpt, excerpts
from termwise.corpus.lookup import counted_forms, counts_over, places_in, term_finder
from termwise.corpus.repeats.copies import surplus_copies
from termwise.corpus.rows import DUPLICATE, EXCLUDED, dropped_table, input_rows, match_rows
from termwise.corpus.search.dictionary import count_lists
from termwise.corpus.search.hits import Finder, term_hits
from termwise.corpus.search.patterns import Patterns
from termwise.corpus.search.queries import search
from termwise.corpus.second_look import Wanted, look_again, with_tokens
from termwise.corpus.store.local import ChunkStore
from termwise.corpus.vocabulary import (
    Pruning,
    Vocabulary,
    choose_terms,
    map_terms,
    renumbering,
)
from termwise.io.frames import as_series, rows_at
from termwise.text.tokens import Tokens
from termwise.text.words import WordRules

T = TypeVar("T")


class CorpusCore:
    """Counts in chunks, with each document's row, length, hash and metadata."""

    def __init__(
        self,
        found: Counted,
        pruning: Pruning | None,
        rules: WordRules,
        origin: Origin,
        notes: Iterable[str] = (),
    ) -> None:
        """Without `pruning`, the forms are the vocabulary as they stand."""
        if not len(found.documents.rows):
            if (found.dropped["reason"] == EXCLUDED).any():
                raise TermwiseError("No row with text meets `where=`. Check its values.")
            column = f" of column {origin.text!r}" if origin.text else ""
            raise TermwiseError(f"There is no text: no row{column} holds any word.")
        self.origin, self._reading_notes = origin, list(notes)
        self._choose(found, pruning, rules)

    def _choose(self, found: Counted, pruning: Pruning | None, rules: WordRules) -> None:
        """Choose the documents, and then the terms."""
        # With a dictionary, `_found` counts its lists, while `_words` still counts words.
        self.rules, self._found, self._words, self._pruning = rules, found, found, pruning
        self.min_documents = pruning.min_documents if pruning else None  # where the user gave one
        copies = found.copies if self.has_texts else found.copies[:0]  # counts are taken as given
        labels = rows_at(found.documents.metadata, copies)
        self._leave_out(surplus_copies(copies, found.documents.hashes, labels))
        with collect_notes(self._reading_notes) as self.notes:
            if pruning is not None:
                self._found = count_lists(self._found, rules, self.origin)
            self._note_many_repeats()
            self._vocabulary = choose_terms(self._found, rules, pruning, len(self))
        self.terms = self._vocabulary.terms

    def _leave_out(self, surplus: Ints) -> None:
        """Leave out the surplus copies, and the documents that hold nothing but repeats."""
        found = self._found
        documents, self.dropped = found.documents, found.dropped
        self._surplus = surplus
        kept = documents.lengths > 0
        kept[self._surplus] = False
        if not kept.any():
            raise TermwiseError(
                "Every text is made of passages that others repeat. Give `keep_duplicates=True`."
            )
        if not kept.all():
            self._found = replace(found, kept=kept)
            documents = documents.take(kept)
            rows = found.documents.rows[~kept]
            rows = rows[documents.rows.take(documents.rows.searchsorted(rows), mode="clip") != rows]
            self.dropped = dropped_table({DUPLICATE: rows}, found.dropped)
        self.rows, self.lengths, self.hashes = documents.rows, documents.lengths, documents.hashes
        self.metadata = documents.metadata

    def _note_many_repeats(self) -> None:
        found = self._found
        repeated = found.removed.passages.words + found.documents.lengths[self._surplus].sum()
        if (share := repeated / (repeated + self.lengths.sum())) > 0.5:
            note(
                f"Repeats make up {share:.0%} of the words, and each counts once. If they are "
                "separate records that follow a template, give `keep_duplicates=True`."
            )

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def has_texts(self) -> bool:
        return self.origin.batches is not None

    @property
    def term_keys(self) -> pl.Series:
        """`keys` as a series."""
        return self._vocabulary.keys

    @property
    def removed_totals(self) -> pl.DataFrame:
        """The rows of `removed` that give each kind's total. They need no second look."""
        return self._found.removed.totals(self._found.documents.lengths[self._surplus])

    def identify(self, documents: Sequence[int] | Ints) -> pl.DataFrame:
        """The `row` of the documents at these positions, and their `id` if the corpus has one."""
        positions = checked_positions(documents, len(self), "document")
        columns = {"row": pl.Series(self.rows[positions])}
        if self.origin.id:
            columns["id"] = self.metadata[self.origin.id].gather(positions)
        return pl.DataFrame(columns)

    def match_rows(self, values: Any, size: int, what: str) -> Ints:
        """Each document's position in `values`, which has `size` rows; see `rows.match_rows`."""
        return match_rows(values, size, what, self.rows, self.dropped, self.origin.index)

    def counted_forms(self) -> pl.DataFrame:
        """Every form that was counted, and what became of it; see `lookup.counted_forms`."""
        return counted_forms(self._found, self._vocabulary, self.rules)

    # Passes over the counts.

    def map_chunks(self, function: Callable[..., T], *per_document: Any) -> Iterator[T]:
        """One pass: yield `function(chunk, *that chunk's slice of each array)`, in order."""
        return map_terms(self._found, self._vocabulary.places, function, *per_document)

    def sum_chunks(
        self,
        function: Callable[..., Any],
        add: Callable[[Iterable[Any]], T],
        *per_document: Any,
    ) -> T:
        """`add(self.map_chunks(function, ...))`. A cluster's workers each add up their own chunks,
        so `add` must also take its own results, and in any order."""
        job = renumbering(self._found, self._vocabulary.places, function, per_document)
        return self._found.store.sum(*job, add)

    def counts_for(self, rules: WordRules, keys: Sequence[str]) -> Sparse:
        """Counts over another corpus's `keys`, cut by its `rules`, whatever was pruned here."""
        return counts_over(self._found, self.rules, self.origin, rules, keys)

    # Passes over the texts.

    def map_tokens(
        self, function: Callable[[Tokens, Ints], T], documents: Ints | None = None
    ) -> Iterator[T]:
        """Yield `function(tokens, positions)` for each batch of these documents' texts, or of all.

        The tokens are as they were counted: a word that does not count has the number -1.
        `positions` gives each of their documents' position in the corpus, or -1 if not asked for.
        """
        return self._found.store.visit(*self._token_pass(function, documents))

    def _recount(
        self,
        function: Callable[[Tokens, Ints], tuple[Chunk, T]],
        documents: Ints | None = None,
    ) -> tuple[ChunkStore, list[T]]:
        """As `map_tokens`, for a function that also makes a chunk. Those stay in a new store."""
        store = self._found.store.another()
        return store, list(store.fill(*self._token_pass(function, documents)))

    def _token_pass(self, function: Callable[..., Any], documents: Ints | None) -> tuple[Any, Any]:
        documents = np.arange(len(self)) if documents is None else np.asarray(documents)
        answer = partial(with_tokens, function=function, rules=self.rules, edits=self._found.edits)
        return self._look_again(self._stored(documents), documents, answer)

    def _stored(self, documents: Sequence[int] | Ints) -> Ints:
        """These documents' positions among all that were counted."""
        positions, kept = checked_positions(documents, len(self), "document"), self._found.kept
        return positions if kept is None else np.flatnonzero(kept)[positions]

    def _look_again(
        self, stored: Ints, requests: Ints, answer: Callable[[Wanted], Any]
    ) -> tuple[Any, Any]:
        if self.origin.batches is None:
            raise TermwiseError("This corpus was made from counts, so it has no texts to show.")
        return look_again(self.origin.batches(), self._found, stored, requests, answer)

    def _answers(self, stored: Ints, answer: Callable[[Wanted], list[T]]) -> list[T]:
        """An answer for each document, in the order given."""
        job = self._look_again(stored, np.arange(len(stored)), answer)
        made: list[T] = list(chain.from_iterable(self._found.store.visit(*job)))
        return [made[place] for place in np.argsort(np.argsort(stored, kind="stable"))]

    def _excerpts(
        self, documents: Sequence[int] | Ints, terms: Ints, find: Finder, width: int
    ) -> list[Excerpt]:
        how: dict[str, Any] = {"rules": self.rules, "edits": self._found.edits, "width": width}
        answer = partial(excerpts, terms=terms, find=find, **how)
        return self._answers(self._stored(documents), answer)

    def _finder(self, terms: Ints) -> Finder:
        """A function that finds these terms in texts."""
        if lists := self.rules.dictionary:
            entries = [lists[name] for name in self.terms]
            return Patterns.of(entries, self.rules, self._words.forms).find
        term_of = term_finder(self._found.forms, self._vocabulary.places, terms)
        return partial(term_hits, term_of=term_of)

    def _search(self, word: str) -> tuple[Patterns, Ints]:
        """What a user means by `word`, and the documents that may hold it."""
        return search(word, replace(self._words, kept=self._found.kept), self.rules, self.origin)

    # Other views of the same texts.

    def with_duplicates(self) -> Self:
        """This corpus as `keep_duplicates=True` would have read it."""
        if not len(self._found.copies) and not self._found.removed.passages.words:
            return self
        corpus, rules = self._copy(), replace(self.rules, keep_duplicates=True)
        corpus._choose(with_duplicates(self._words), self._pruning, rules)
        return corpus

    def with_rare_words(self) -> Self:
        """This corpus with every term, unless the user chose how to prune it."""
        if self._pruning != Pruning():
            return self
        corpus = self._copy()
        corpus._choose(self._words, Pruning(1), self.rules)
        return corpus

    def with_terms(self, terms: pl.Series, keys: pl.Series) -> Self:
        """The same documents, counted over these terms with these keys, whatever was pruned."""
        corpus = self._copy()
        places = places_in(keys, self.rules.keys(self._found.forms)).fill_null(-1).to_numpy()
        corpus._vocabulary = Vocabulary(terms.alias("term"), keys, places)
        corpus.terms = corpus._vocabulary.terms
        return corpus

    def for_labels(self, *labels: Any) -> Self:
        """This corpus, with the copy that stands for each text drawn by these labels alone.

        Each is the name of a column, or has a value for each row of the input. An analysis that
        compares labels calls this, so that neither row order nor other columns can sway it.
        """
        copies, documents = self._found.copies, self._found.documents
        if not len(copies):
            return self
        total = input_rows(self.rows, self.dropped)
        columns = []
        for given in labels:
            if isinstance(given, str):
                columns += [
                    documents.metadata[name][copies]
                    for name in matching(given, self.metadata.columns)
                ]
            elif given is not None:
                values = as_series(given, "labels")
                if len(values) != total:  # they are for the copies that stand now
                    return self
                columns.append(values[documents.rows[copies] - 1])
        table = pl.DataFrame({f"{n}": one for n, one in enumerate(columns)})
        surplus = surplus_copies(copies, documents.hashes, table)
        if np.array_equal(surplus, self._surplus):
            return self
        corpus = self._copy()
        corpus._leave_out(surplus)
        return corpus

    def _copy(self) -> Self:
        corpus = copy(self)
        for name in vars(self):
            if isinstance(getattr(type(self), name, None), cached_property):
                delattr(corpus, name)
        return corpus


def checked_positions(given: Sequence[int] | Ints, size: int, noun: str) -> Ints:
    positions = np.asarray(given, np.int64)
    if len(outside := positions[(positions < 0) | (positions >= size)]):
        raise TermwiseError(f"There is no {noun} {outside[0]}: they run from 0 to {size - 1:,}.")
    return positions
