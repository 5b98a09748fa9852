"""The Corpus: counts in chunks, with metadata that stays aligned and a way back to the texts."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np
import polars as pl

from termwise.base.arrays import Ints, Sparse
from termwise.base.display import counted
from termwise.base.errors import TermwiseError, check_whole
from termwise.base.executor import check_not_forked
from termwise.base.notes import collect_notes
from termwise.corpus.batches import Origin as Origin
from termwise.corpus.counting import EXCLUDED, Counted
from termwise.corpus.excerpts import Excerpt, Wanted, excerpts, look_again, whole_texts
from termwise.corpus.lookup import counts_over, find_term, term_finder
from termwise.corpus.rows import match_rows
from termwise.corpus.vocabulary import (
    Pruning,
    call_renumbered,
    choose_terms,
    map_terms,
    renumbering,
    term_matrix,
)
from termwise.text.words import WordRules

Result = TypeVar("Result")

LONG_TEXT = 10  # words; equal texts of this length are copies, while shorter ones repeat honestly


class Corpus:
    """Documents as word counts. Make one with `termwise.read` or a `from_` method.

    Every per-document attribute has one entry for each document that was kept:
    `rows` (its number in the input, from 1), `lengths` (its words before any pruning),
    `hashes` and `metadata`. `dropped` gives each other row with its reason.
    `terms` is the vocabulary as a Polars series. `notes` are sentences on how the input was
    read, for a summary to add.
    """

    def __init__(
        self,
        found: Counted,
        pruning: Pruning | None,
        rules: WordRules,
        origin: Origin,
        notes: Iterable[str] = (),
    ) -> None:
        """Without `pruning`, the forms are the vocabulary as they stand."""
        documents = found.documents
        if not len(documents.rows):
            if (found.dropped["reason"] == EXCLUDED).any():
                raise TermwiseError("No row with text meets `where=`. Check its values.")
            column = f" of column {origin.text!r}" if origin.text else ""
            raise TermwiseError(f"There is no text: no row{column} holds any word.")
        self.rules, self.origin, self._found = rules, origin, found
        self.rows, self.lengths, self.hashes = documents.rows, documents.lengths, documents.hashes
        self.min_documents = pruning.min_documents if pruning else None  # where the user gave one
        self.metadata, self.dropped = documents.metadata, found.dropped
        with collect_notes([*notes, *found.notes]) as self.notes:
            self._vocabulary = choose_terms(found, rules, pruning)
        self.terms = self._vocabulary.terms

    @staticmethod
    def from_frame(frame: Any, text: str | None = None, **options: Any) -> "Corpus":
        """Count the column `text` of a pandas, Polars or Arrow table; the rest is metadata.

        The options are those of `termwise.read`.
        """
        from termwise.corpus.in_memory import from_frame

        return from_frame(frame, text, **options)

    @staticmethod
    def from_texts(
        texts: Iterable[str | Sequence[str] | None],
        metadata: Any = None,
        language: str | None = None,
        min_documents: int | None = None,
        **options: Any,
    ) -> "Corpus":
        """Count strings, or lists of ready-made tokens. `metadata` has a row for each.

        The options are those of `termwise.read`.
        """
        from termwise.corpus.in_memory import from_texts

        return from_texts(texts, metadata, language, min_documents, **options)

    @staticmethod
    def from_counts(
        matrix: Any,
        vocabulary: Iterable[str],
        metadata: Any = None,
        lengths: Any = None,
        **options: Any,
    ) -> "Corpus":
        """Take a documents × words matrix as it is. `lengths` default to its row sums."""
        from termwise.corpus.in_memory import from_counts

        return from_counts(matrix, vocabulary, metadata, lengths, **options)

    def __len__(self) -> int:
        return len(self.rows)

    def __repr__(self) -> str:
        return f"<Corpus: {self.summary()}>"

    @cached_property
    def vocabulary(self) -> list[str]:
        return self.terms.to_list()

    @cached_property
    def keys(self) -> list[str]:
        """What identifies each term across corpora: its stem if stemming is on, else itself."""
        return self._vocabulary.keys.to_list()

    @cached_property
    def counts(self) -> Sparse:
        """All chunks joined into one SciPy CSR matrix, documents × words."""
        return term_matrix(self._found, self._vocabulary.places, len(self.terms))

    def counts_for(self, rules: WordRules, keys: Sequence[str]) -> Sparse:
        """Counts over another corpus's `keys`, cut by its `rules`, whatever was pruned here."""
        return counts_over(self._found, self.rules, self.origin, rules, keys)

    def map_chunks(self, function: Callable[..., Result], *per_document: Any) -> Iterator[Result]:
        """One pass: yield `function(chunk, *that chunk's slice of each array)`, in order."""
        return map_terms(self._found, self._vocabulary.places, function, *per_document)

    def sum_chunks(
        self,
        function: Callable[..., Any],
        add: Callable[[Iterable[Any]], Result],
        *per_document: Any,
    ) -> Result:
        """`add(self.map_chunks(function, ...))`. A cluster's workers each add up their own chunks,
        so `add` must also take its own results, and in any order."""
        jobs = renumbering(self._found, self._vocabulary.places, function, per_document)
        return self._found.store.sum(call_renumbered, jobs, add)

    def find_term(self, word: str) -> int:
        """The number of the term that a user means by `word`."""
        return find_term(word, self._vocabulary, self.rules, self._found.forms)

    def match_rows(self, values: Any, size: int, what: str) -> Ints:
        """Each document's position in `values`, which has `size` rows; see `rows.match_rows`."""
        return match_rows(values, size, what, self.rows, self.dropped, self.origin.index)

    @property
    def has_texts(self) -> bool:
        return self.origin.batches is not None

    def identify(self, documents: Sequence[int] | Ints) -> pl.DataFrame:
        """The `row` of the documents at these positions, and their `id` if the corpus has one."""
        positions = _positions(documents, len(self), "document")
        columns = {"row": pl.Series(self.rows[positions])}
        if self.origin.id:
            columns["id"] = self.metadata[self.origin.id].gather(positions)
        return pl.DataFrame(columns)

    def texts(self, documents: Sequence[int] | Ints) -> list[str]:
        """The texts, or passages, at these positions, from a second look at the input."""
        return self._look_again(documents, partial(whole_texts, rules=self.rules))

    def excerpts(
        self, documents: Sequence[int] | Ints, terms: Sequence[int] | Ints, width: int = 160
    ) -> list[Excerpt]:
        """For each document and term, about `width` characters in which the term is marked."""
        check_whole("width", width)
        numbers = _positions(terms, len(self.terms), "term")
        if len(numbers) != len(documents):
            raise TermwiseError("Give one term for each document.")
        term_of = term_finder(self._found.forms, self._vocabulary.places, numbers)
        answer = partial(excerpts, rules=self.rules, terms=numbers, term_of=term_of, width=width)
        return self._look_again(documents, answer)

    def _look_again(
        self, documents: Sequence[int] | Ints, answer: Callable[[Wanted], list[Result]]
    ) -> list[Result]:
        if self.origin.batches is None:
            raise TermwiseError("This corpus was made from counts, so it has no texts to show.")
        positions = _positions(documents, len(self), "document")
        return look_again(self.origin.batches(), self._found, positions, answer)

    def summary(self, dropped: pl.DataFrame | None = None) -> str:
        """One line on what was read and left out. An analysis that drops more passes its list."""
        dropped = self.dropped if dropped is None else dropped
        unit = "passage" if self.rules.segment else "document"
        source = f" from {self.origin.name}" if self.origin.name else ""
        column = f" (column {self.origin.text!r})" if self.origin.text else ""
        reasons = dropped["reason"].value_counts().sort("reason").iter_rows()
        left_out = ", ".join(f"{counted(rows, 'row')} ({reason})" for reason, rows in reasons)
        return (
            f"Read {counted(len(self), unit)}{source}{column}: "
            f"{counted(self.lengths.sum(), 'word')}, {counted(len(self.terms), 'term')} kept."
            + (f" Left out: {left_out}." if left_out else "")
        )


def check_corpus(corpus: object) -> None:
    check_not_forked()
    if not isinstance(corpus, Corpus):
        raise TermwiseError(
            f"corpus must be a termwise Corpus; got a {type(corpus).__name__}. Make one with "
            "termwise.read, Corpus.from_texts, Corpus.from_frame or Corpus.from_counts."
        )


def _positions(given: Sequence[int] | Ints, size: int, noun: str) -> Ints:
    positions = np.asarray(given, np.int64)
    if len(outside := positions[(positions < 0) | (positions >= size)]):
        raise TermwiseError(f"There is no {noun} {outside[0]}: they run from 0 to {size - 1:,}.")
    return positions
