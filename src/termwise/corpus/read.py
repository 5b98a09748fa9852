"""Read a corpus from a file, a glob, a folder or standard input."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

import polars as pl

from termwise.base.errors import TermwiseError
from termwise.base.files import PathLike
from termwise.base.names import matching
from termwise.columns.values import Notation, typed_frame
from termwise.columns.where import Condition
from termwise.corpus.batches import Origin, as_texts
from termwise.corpus.corpus import Corpus
from termwise.corpus.count_files import (
    ReadyCounts,
    from_long,
    from_matrix_market,
    is_matrix_market,
    long_columns,
)
from termwise.corpus.counting import Counted, count
from termwise.corpus.matrices import count_matrix
from termwise.corpus.parts import FileRuns, Selection, with_file_columns
from termwise.corpus.vocabulary import Pruning
from termwise.io.folders import open_documents
from termwise.io.frames import as_frame, find_column, find_text_column, stacked
from termwise.io.layout import Layout, Table
from termwise.io.paths import Files, find_files
from termwise.io.tables import open_table, read_table, whole_frame
from termwise.text.words import WordOptions, WordRules

Tables = list[tuple[Table, str | None]]


def read(
    path: PathLike,
    text: str | None = None,
    *,
    id: str | None = None,
    where: str | None = None,
    columns: Iterable[str] | None = None,
    language: str | None = None,
    min_documents: int | None = None,
    max_terms: int | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    quotes: str | None = None,
    sheet: str | int | None = None,
    header_row: int | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
    metadata: Any = None,
    counts: str | Sequence[str] | None = None,
    terms: PathLike | Sequence[str] | None = None,
    client: Any = None,
    **options: Unpack[WordOptions],
) -> Corpus:
    """Count the words in a file, a glob, a folder, or standard input ("-").

    `text` is the column of texts, which may be left out where it is plain; `id` names each row;
    `where` keeps some rows, as in "year >= 1990"; `columns` keeps only that metadata.

    `language` selects a stop list and a stemmer. `min_documents` and `max_terms` prune the
    vocabulary. `stop_words`, `stem`, `ngrams`, `numbers`, `segment` and `tokenizer` say how
    words are cut; see docs/words.md.

    `encoding`, `separator`, `quotes`, `sheet`, `header_row`, `decimal` and `date_order` override
    what is found in the file. `metadata` describes a folder's files, or ready-made counts, which
    `counts` and `terms` locate; see docs/input.md.

    `client` is a Dask client, or its scheduler's address; see docs/large.md.
    """
    rules, pruning = WordRules.choose(language, **options), Pruning(min_documents, max_terms)
    layout = Layout(text, encoding, separator, quotes, sheet, header_row)
    notation = Notation(decimal, date_order)
    condition = None if where is None else Condition(where, notation)
    files = find_files(path)
    beside = (metadata, terms, options.get("stop_words"))
    inputs = [Path(one).expanduser() for one in beside if isinstance(one, str | os.PathLike)]
    if path == "-":  # which may be redirected from a file
        inputs.append(Path("/dev/stdin"))
    # The name goes into reports and saved models, which are sent to others: so no folders.
    origin = Origin(name=Path(files.name).name or "a folder", files=(*files.paths, *inputs))
    if isinstance(metadata, str | os.PathLike):
        metadata = read_table(metadata, typed=False)
    metadata = None if metadata is None else as_frame(metadata)

    def corpus(found: Counted, notes: Iterable[str], typed: bool = False) -> Corpus:
        documents = found.documents
        if not typed or notation != Notation():
            documents = replace(documents, metadata=typed_frame(documents.metadata, notation))
        notes = tuple(dict.fromkeys([*files.notes, *notes, *found.notes]))
        return Corpus(replace(found, documents=documents, notes=notes), pruning, rules, origin)

    if not files.are_documents and is_matrix_market(files.paths[0], files.names[0]):
        ready = from_matrix_market(files.paths[0], files.names[0], terms, metadata)
        if id is not None:
            origin = replace(origin, id=find_column(id, getattr(metadata, "columns", []), "--id"))
        return corpus(_counted(ready, rules, condition), ready.notes)
    if terms is not None:
        raise TermwiseError(f"--terms is for Matrix Market files, and {files.name} is none.")

    tables = _open(files, layout, metadata, id)
    notes = [note for table, _ in tables for note in table.notes]
    typed = all(table.typed for table, _ in tables)
    sample = _first_rows(tables, files)
    if (counts or text is None) and (long := long_columns(sample.columns, counts)):
        frame = stacked([with_file_columns(whole_frame(table), name) for table, name in tables])
        ready = from_long(frame, long, metadata, id, decimal)
        origin = replace(origin, id=ready.id)
        return corpus(_counted(ready, rules, condition), [*notes, *ready.notes])
    if metadata is not None and not files.are_documents:
        raise TermwiseError(
            f"--metadata is for a folder of text files or for ready-made counts, but {files.name} "
            "is a table of texts. Join the two tables first."
        )

    if files.are_documents:
        text, id = find_column(text or "text", sample.columns, "--text"), id or "file"
    text = find_text_column(sample, text)
    id = id and find_column(id, sample.drop(text).columns, "--id")
    columns = [columns] if isinstance(columns, str) else columns
    keep = None if columns is None else _kept([id, *columns], text, sample.columns)
    runs = FileRuns(files, tables, Selection(text, sample.columns, keep, condition))
    rules = rules.given(as_texts(sample[text]))
    origin = replace(origin, batches=runs, text=text, id=id)
    return corpus(count(runs(), rules, _store(client, files)), notes, typed)


def _open(files: Files, layout: Layout, metadata: pl.DataFrame | None, id: str | None) -> Tables:
    if files.are_documents:
        return [(open_documents(files, layout.encoding, metadata, id), None)]
    several = len(files.paths) > 1 or files.name != files.names[0]
    return [
        (open_table(path, name, layout), name if several else None)
        for path, name, (size, _) in zip(files.paths, files.names, files.stamps, strict=True)
        if size or not several  # programs that write many parts leave some empty
    ]


def _first_rows(tables: Tables, files: Files) -> pl.DataFrame:
    for table, name in tables:
        for piece in table.pieces():
            if (frame := piece.frame()[0]).height:
                return with_file_columns(frame, name)
    raise TermwiseError(f"There is no text: {files.name} has no rows.")


def _kept(wanted: list[str | None], text: str, columns: list[str]) -> list[str]:
    """The columns that these name, as an analysis would take them: "a,b" and "date:year" too."""
    kept = []
    for name in filter(None, wanted):
        for one in [name] if matching(name, columns) else name.split(","):
            column = one if matching(one, columns) else one.rpartition(":")[0] or one
            kept.append(find_column(column, columns, "grouping"))
    if text in kept:
        raise TermwiseError(
            f"Column {text!r} is taken as the texts, so it cannot also group them. "
            "Name the column of texts with --text, or group by another."
        )
    return [text, *dict.fromkeys(kept)]


def _counted(ready: ReadyCounts, rules: WordRules, condition: Condition | None) -> Counted:
    if rules.ngrams > 1 or rules.segment or rules.own_tokens:
        raise TermwiseError(
            "Ready-made counts have no word order, so --ngrams, --segment and --tokens cannot "
            "apply. Give the texts instead."
        )
    return count_matrix(ready.matrix, ready.vocabulary, ready.metadata, where=condition)


def _store(client: Any, files: Files) -> Any:
    if client is None:
        return None
    if files.is_copy:
        raise TermwiseError(f"Workers cannot read {files.name}. Give them a file that all can see.")
    from termwise.corpus.store.dask import DaskStore

    return DaskStore(client)
