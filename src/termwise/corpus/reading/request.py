"""The one way from tables to a corpus, whether they are in files or in memory."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Unpack

import polars as pl

from termwise.base.arrays import Ints
from termwise.base.errors import TermwiseError
from termwise.base.executor import check_not_forked
from termwise.columns.derived import extractions, missing_values
from termwise.columns.values import Notation, typed_frame
from termwise.columns.where import Condition
from termwise.corpus.batches import UNNAMED, Origin
from termwise.corpus.corpus import Corpus
from termwise.corpus.counting import Counted, count
from termwise.corpus.reading.count_files import ReadyCounts
from termwise.corpus.reading.matrices import count_matrix
from termwise.corpus.reading.parts import TableRuns, with_file_columns
from termwise.corpus.reading.selection import Selection
from termwise.corpus.rows import NO_TEXT
from termwise.corpus.store.local import ChunkStore
from termwise.corpus.vocabulary import Pruning
from termwise.io.frames import aligned, as_list, find_column, rows_at
from termwise.io.paths import File
from termwise.io.pieces import Table
from termwise.text.words import WordOptions, WordRules


class Options(WordOptions, total=False):
    """What `read`, `from_frame` and `from_texts` all take."""

    id: str | None
    where: str | None
    columns: Iterable[Any] | None
    language: str | None
    min_documents: int | None
    max_terms: int | None
    decimal: str | None
    date_order: str | None
    missing: Any
    extract: str | Iterable[str] | Mapping[str, str] | None
    client: Any


class Request:
    """The options, checked before any work is done. `notes` is the list that collects notes."""

    def __init__(
        self,
        notes: list[str],
        /,
        id: str | None = None,
        where: str | None = None,
        columns: Iterable[Any] | None = None,
        language: str | None = None,
        min_documents: int | None = None,
        max_terms: int | None = None,
        decimal: str | None = None,
        date_order: str | None = None,
        missing: Any = None,
        extract: str | Iterable[str] | Mapping[str, str] | None = None,
        client: Any = None,
        **words: Unpack[WordOptions],
    ) -> None:
        check_not_forked()
        self.notes, self.id, self.where, self.client = notes, id, where, client
        self.columns = None if columns is None else as_list(columns)
        self.rules = WordRules.choose(language, **words)
        self.pruning = Pruning(min_documents, max_terms)
        self.notation = Notation(decimal, date_order)
        self.selection = Selection(
            missing_values(missing), extractions(extract), codes_are_texts=not self.rules.clean
        )
        self.condition = None if where is None else Condition(where, self.notation)

    def from_tables(
        self,
        tables: Sequence[Table],
        text: str | Sequence[str] | None,
        origin: Origin,
        files: Sequence[File] = (),
        sample: pl.DataFrame | None = None,
        check_empty: Callable[[Ints], None] | None = None,
    ) -> Corpus:
        """`sample` is the first rows. `check_empty` is shown the rows that had no words."""
        sample = first_rows(tables, origin.name) if sample is None else sample
        selection = self.selection.choose_texts(sample, text)
        sample = selection.prepared(sample)
        id = self.id and find_column(self.id, sample.drop(selection.texts).columns, "`id=`")
        if self.columns is not None:
            selection = selection.choose_metadata([id, *self.columns], sample.columns)
        runs, store, all_metadata = TableRuns(files, tables, selection), self._store(files), None
        if self.condition:
            runs, all_metadata = runs.where(self.condition, store)
        rules = self.rules.given(selection.joined_texts(sample))
        found = count(runs(), rules, store)
        if check_empty:
            check_empty(found.dropped.filter(reason=NO_TEXT)["row"].to_numpy())
        name = " + ".join(selection.texts)
        origin = replace(origin, batches=runs, text=None if name == UNNAMED else name, id=id)
        return self._corpus(
            found, all_metadata, rules, origin, all(table.typed for table in tables)
        )

    def from_counts(self, ready: ReadyCounts, origin: Origin) -> Corpus:
        if self.rules.ngrams > 1 or self.rules.segment or self.rules.own_tokens:
            raise TermwiseError(
                "Ready-made counts have no word order, so `ngrams=`, `segment=` and `tokenizer=` "
                "cannot apply. Give the texts instead."
            )
        all_metadata = self.selection.prepared(aligned(ready.metadata, ready.matrix.shape[0]))
        id = ready.id or (self.id and find_column(self.id, all_metadata.columns, "`id=`"))
        wanted = (
            self.condition.holds(self.condition.cells(all_metadata)) if self.condition else None
        )
        found = count_matrix(ready.matrix, ready.vocabulary, None, wanted=wanted)
        return self._corpus(found, all_metadata, self.rules, replace(origin, id=id), typed=False)

    def _corpus(
        self,
        found: Counted,
        all_metadata: pl.DataFrame | None,
        rules: WordRules,
        origin: Origin,
        typed: bool,
    ) -> Corpus:
        """Columns are typed here, once. `all_metadata` includes the rows that were left out."""
        metadata = found.documents.metadata if all_metadata is None else all_metadata
        if not typed or self.notation != Notation():
            metadata = typed_frame(metadata, self.notation)
        for one in self.selection.extractions:
            made = metadata[:, [name for name in one.names if name in metadata]]
            if made.width and made.height and not any(column.count() for column in made):
                raise TermwiseError(
                    f"No {one.column!r} fits the pattern {one.pattern} of `extract=`."
                )
            metadata = metadata.with_columns(typed_frame(made, self.notation))
        if all_metadata is not None:
            metadata = rows_at(metadata, found.documents.rows - 1)
        found = replace(found, documents=replace(found.documents, metadata=metadata))
        return Corpus(found, self.pruning, rules, replace(origin, where=self.where), self.notes)

    def _store(self, files: Sequence[File]) -> ChunkStore:
        if self.client is None:
            return ChunkStore()
        if any(file.is_copy for file in files):
            raise TermwiseError("Workers cannot read a pipe. Give them a file that all can see.")
        from termwise.corpus.store.dask import DaskStore

        return DaskStore(self.client)


def first_rows(tables: Sequence[Table], name: str | None) -> pl.DataFrame:
    for table in tables:
        for piece in table.pieces():
            if (frame := piece.frame()).height:
                return with_file_columns(frame, table.name)
    raise TermwiseError(f"There is no text: {name or 'the input'} has no rows.")
