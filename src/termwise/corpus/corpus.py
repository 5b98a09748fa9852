"""The Corpus: counts in chunks, with metadata that stays aligned and a way back to the texts."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
import polars as pl

from termwise.base.arrays import Ints, Sparse
from termwise.base.display import counted
from termwise.base.errors import TermwiseError, check_whole
from termwise.base.executor import check_not_forked
from termwise.base.names import matching
from termwise.base.notes import collect_notes
from termwise.corpus.batches import Origin as Origin
from termwise.corpus.chunks import Chunk
from termwise.corpus.counting import DUPLICATE, EXCLUDED, Counted, with_duplicates
from termwise.corpus.dictionary import count_lists
from termwise.corpus.excerpts import Excerpt, excerpts, whole_texts, with_examples, with_tokens
from termwise.corpus.hits import Finder, term_hits
from termwise.corpus.lookup import counted_forms, counts_over, find_term, places_in, term_finder
from termwise.corpus.patterns import Patterns
from termwise.corpus.removed import in_words
from termwise.corpus.repeats import surplus_copies
from termwise.corpus.rows import match_rows
from termwise.corpus.search import search
from termwise.corpus.second_look import Wanted, look_again
from termwise.corpus.store.local import ChunkStore
from termwise.corpus.vocabulary import (
    Pruning,
    Vocabulary,
    choose_terms,
    map_terms,
    renumbering,
    term_matrix,
)
from termwise.io.frames import as_series
from termwise.text.tokens import Tokens
from termwise.text.words import WordRules

if TYPE_CHECKING:
    from termwise.corpus.concordance import Concordance

Result = TypeVar("Result")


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
        if not len(found.documents.rows):
            if (found.dropped["reason"] == EXCLUDED).any():
                raise TermwiseError("No row with text meets `where=`. Check its values.")
            column = f" of column {origin.text!r}" if origin.text else ""
            raise TermwiseError(f"There is no text: no row{column} holds any word.")
        self.rules, self.origin, self._found, self._words = rules, origin, found, found
        self._pruning, self._reading_notes = pruning, list(notes)
        self.min_documents = pruning.min_documents if pruning else None  # where the user gave one
        metadata = found.documents.metadata
        copies = found.copies if self.has_texts else found.copies[:0]  # counts are taken as given
        self._keep_one_copy(copies, metadata[copies] if metadata.width else pl.DataFrame())
        with collect_notes(self._reading_notes) as self.notes:
            if pruning is not None:
                self._found = count_lists(self._found, rules, origin)
            self._vocabulary = choose_terms(self._found, rules, pruning, len(self))
        self.terms = self._vocabulary.terms

    def _keep_one_copy(self, copies: Ints, labels: pl.DataFrame) -> None:
        """Leave out the surplus copies, and the documents that hold nothing but repeats."""
        found = self._found
        documents, self.dropped = found.documents, found.dropped
        self._surplus = surplus_copies(copies, documents.hashes, labels)
        kept = documents.lengths > 0
        kept[self._surplus] = False
        if not kept.any():
            raise TermwiseError(
                "Every text is made of passages that others repeat. Give `keep_duplicates=True`."
            )
        if not kept.all():
            self._found = replace(found, kept=kept)
            documents = documents.take(np.flatnonzero(kept))
            rows = np.unique(found.documents.rows[~kept])
            rows = rows[documents.rows.take(documents.rows.searchsorted(rows), mode="clip") != rows]
            repeats = pl.DataFrame({"row": rows}).with_columns(reason=pl.lit(DUPLICATE))
            self.dropped = pl.concat([found.dropped, repeats], how="vertical_relaxed").sort("row")
        self.rows, self.lengths, self.hashes = documents.rows, documents.lengths, documents.hashes
        self.metadata = documents.metadata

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
        job = renumbering(self._found, self._vocabulary.places, function, per_document)
        return self._found.store.sum(*job, add)

    def find_term(self, word: str) -> int:
        """The number of the term that a user means by `word`."""
        return find_term(word, self._vocabulary, self.rules, self._found.forms)

    def counted_forms(self) -> pl.DataFrame:
        """Every form that was counted, and what became of it; see `lookup.counted_forms`."""
        return counted_forms(self._found, self._vocabulary, self.rules)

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
        return self._answers(self._stored(documents), partial(whole_texts, rules=self.rules))

    def excerpts(
        self, documents: Sequence[int] | Ints, terms: Sequence[int] | Ints, width: int = 160
    ) -> list[Excerpt]:
        """For each document and term, about `width` characters in which the term is marked."""
        check_whole("width", width)
        numbers = _positions(terms, len(self.terms), "term")
        if len(numbers) != len(documents):
            raise TermwiseError("Give one term for each document.")
        return self._excerpts(documents, numbers, self._finder(numbers), width)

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

    def concordance(
        self, word: str, window: int = 10, sort: str | Sequence[str] | None = None
    ) -> "Concordance":
        """Every use of a word, in context.

        Parameters
        ----------
        word : str
            A word, a phrase, a prefix such as "tax*", or the name of a dictionary's list. It may
            be a stop word, or too rare to be a term.
        window : int
            Words of context on each side.
        sort : str or list of str, optional
            Columns of the result's table, such as "right" or ["party", "left"]. Contexts sort by
            their nearest words first. By default, uses come in the order of the input.

        Returns
        -------
        Concordance

        Examples
        --------
        >>> uses = corpus.concordance("nurse", sort="right")
        >>> len(uses) == int(corpus.counts[:, corpus.find_term("nurse")].sum())
        True
        """
        from termwise.corpus.concordance import concordance

        return concordance(self, word, window, sort)

    def map_tokens(
        self, function: Callable[[Tokens, Ints], Result], documents: Ints | None = None
    ) -> Iterator[Result]:
        """Yield `function(tokens, positions)` for each batch of these documents' texts, or of all.

        The tokens are as they were counted: a word that does not count has the number -1.
        `positions` gives each of their documents' position in the corpus, or -1 if not asked for.
        """
        return self._found.store.visit(*self._token_pass(function, documents))

    def _recount(
        self,
        function: Callable[[Tokens, Ints], tuple[Chunk, Result]],
        documents: Ints | None = None,
    ) -> tuple[ChunkStore, list[Result]]:
        """As `map_tokens`, for a function that also makes a chunk. Those stay in a new store."""
        store = self._found.store.another()
        return store, list(store.fill(*self._token_pass(function, documents)))

    def _token_pass(self, function: Callable[..., Any], documents: Ints | None) -> tuple[Any, Any]:
        documents = np.arange(len(self)) if documents is None else np.asarray(documents)
        answer = partial(with_tokens, function=function, rules=self.rules, edits=self._found.edits)
        return self._look_again(self._stored(documents), documents, answer)

    def _stored(self, documents: Sequence[int] | Ints) -> Ints:
        """These documents' positions among all that were counted."""
        positions, kept = _positions(documents, len(self), "document"), self._found.kept
        return positions if kept is None else np.flatnonzero(kept)[positions]

    def _look_again(
        self, stored: Ints, requests: Ints, answer: Callable[[Wanted], Any]
    ) -> tuple[Any, Any]:
        if self.origin.batches is None:
            raise TermwiseError("This corpus was made from counts, so it has no texts to show.")
        return look_again(self.origin.batches(), self._found, stored, requests, answer)

    def _answers(self, stored: Ints, answer: Callable[[Wanted], list[Result]]) -> list[Result]:
        """An answer for each document, in the order given."""
        job = self._look_again(stored, np.arange(len(stored)), answer)
        made: list[Result] = list(chain.from_iterable(self._found.store.visit(*job)))
        return [made[place] for place in np.argsort(np.argsort(stored, kind="stable"))]

    def with_duplicates(self) -> "Corpus":
        """This corpus as `keep_duplicates=True` would have read it."""
        if not len(self._found.copies) and not self._found.removed.passages.words:
            return self
        found, rules = with_duplicates(self._words), replace(self.rules, keep_duplicates=True)
        return Corpus(found, self._pruning, rules, self.origin, self._reading_notes)

    def with_rare_words(self) -> "Corpus":
        """This corpus with every term, unless the user chose how to prune it."""
        if self._pruning != Pruning():
            return self
        return Corpus(self._found, Pruning(1), self.rules, self.origin, self._reading_notes)

    @property
    def term_keys(self) -> pl.Series:
        """`keys` as a series."""
        return self._vocabulary.keys

    def with_terms(self, terms: pl.Series, keys: pl.Series) -> "Corpus":
        """The same documents, counted over these terms with these keys, whatever was pruned."""
        corpus = self._copy()
        places = places_in(keys, self.rules.keys(self._found.forms)).fill_null(-1).to_numpy()
        corpus._vocabulary = Vocabulary(terms.alias("term"), keys, places)
        corpus.terms = corpus._vocabulary.terms
        return corpus

    def _copy(self) -> "Corpus":
        corpus = copy(self)
        for cached in ("counts", "keys", "vocabulary"):
            vars(corpus).pop(cached, None)
        return corpus

    def for_labels(self, *labels: Any) -> "Corpus":
        """This corpus, with the copy that stands for each text drawn by these labels alone.

        Each is the name of a column, or has a value for each row of the input. An analysis that
        compares labels calls this, so that neither row order nor other columns can sway it.
        """
        copies, documents = self._found.copies, self._found.documents
        if not len(copies):
            return self
        total = int(np.append(self.rows, self.dropped["row"].to_numpy()).max())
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
        corpus = self._copy()
        corpus._keep_one_copy(copies, pl.DataFrame({f"{n}": one for n, one in enumerate(columns)}))
        return corpus

    @property
    def removed_totals(self) -> pl.DataFrame:
        """The rows of `removed` that give each kind's total. They need no second look."""
        return self._found.removed.totals(self._found.documents.lengths[self._surplus])

    @cached_property
    def removed(self) -> pl.DataFrame:
        """What was mended or left out: each kind, and then the commonest repeats."""
        if not self.has_texts:
            return self.removed_totals
        found = self._found
        return with_examples(self.removed_totals, found, self._surplus, self.rules, self._answers)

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
            + in_words(self.removed_totals)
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
