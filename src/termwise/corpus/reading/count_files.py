"""Files of ready-made counts: a long table, or Matrix Market."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from termwise.base.arrays import Sparse
from termwise.base.errors import TermwiseError
from termwise.base.files import PathLike
from termwise.base.names import listed, loosely
from termwise.base.notes import note
from termwise.columns.values import Notation, as_quantity, odd_cell
from termwise.io.folders import join_metadata
from termwise.io.frames import column_list, find_column, tidy_text
from termwise.io.paths import File
from termwise.io.streams import read_text
from termwise.io.text_column import TEXT_NAMES
from termwise.io.unpacking import unpacked

_USUAL_NAMES = (
    ("document", "doc", "doc_id", "docid", "document_id", "id"),
    ("term", "word", "token", "feature", "lemma"),
    ("count", "n", "freq", "frequency"),
)


@dataclass(frozen=True)
class ReadyCounts:
    matrix: Sparse
    vocabulary: Any
    metadata: pl.DataFrame | None
    id: str | None = None


def long_columns(columns: list[str], counts: str | Sequence[str] | None) -> list[str] | None:
    """The document, term and count columns, as named or by their usual names; else None."""
    if counts is None:
        names = {loosely(column): column for column in columns}
        found = [[names[name] for name in usual if name in names] for usual in _USUAL_NAMES]
        has_text = not names.keys().isdisjoint(TEXT_NAMES)
        return [some[0] for some in found] if all(found) and not has_text else None
    chosen = [find_column(name, columns, "`counts=`") for name in column_list(counts, columns)]
    if len(set(chosen)) != 3 or len(chosen) != 3:
        raise TermwiseError(
            f"`counts=` takes three columns: the document, the term and the count; got {counts!r}."
        )
    return chosen


def from_long(
    frame: pl.DataFrame,
    columns: list[str],
    metadata: pl.DataFrame | None,
    id: str | None,
    decimal: str | None,
) -> ReadyCounts:
    """A row for each document and term. Other columns that describe documents are metadata."""
    from scipy import sparse

    document, term, count = columns
    cells = frame[count] if frame[count].dtype == pl.String else pl.Series(dtype=pl.String)
    if decimal is None and len(odd := cells.filter(cells.str.contains(r"\d\.\d{3}\s*$"))):
        raise TermwiseError(
            f"Column {count!r} holds {odd[0]!r}. If its point marks thousands, give "
            '`decimal="comma"`; if not, give `decimal="point"`.'
        )
    numbers = as_quantity(frame[count], Notation(decimal or "point"), dates=False)
    if not numbers.dtype.is_numeric():
        raise TermwiseError(f"Column {count!r} must hold counts, but has {odd_cell(numbers)!r}.")
    documents, terms = (_tidy(frame[name]) for name in (document, term))
    for column in (documents, terms, numbers):
        if column.null_count():
            row = column.is_null().arg_true()[0] + 1
            raise TermwiseError(f"Row {row:,} has no {column.name!r}. Fill it in, or delete it.")
    names, vocabulary = documents.unique(maintain_order=True), terms.unique().sort()
    rows = documents.cast(pl.Enum(names)).to_physical().to_numpy()
    words = terms.cast(pl.Enum(vocabulary)).to_physical().to_numpy()
    matrix = sparse.coo_matrix((numbers.to_numpy(), (rows, words)), (len(names), len(vocabulary)))

    others, firsts = frame.drop(term, count), documents.arg_unique()
    own = others[firsts]
    varying = [c.name for c in others if c.name != document and not own[c.name][rows].equals(c)]
    own = own.drop(varying)
    note(f"Columns {listed(columns)} were read as document, term and count.")
    if varying:
        note(f"Columns that vary within a document were left out: {listed(varying)}.")
    if metadata is not None:
        own = own.with_columns(
            join_metadata(metadata, [names], id, "document").drop(document, strict=False)
        )
    return ReadyCounts(matrix, vocabulary, own, document)


def _tidy(column: pl.Series) -> pl.Series:
    if column.dtype.is_nested():
        raise TermwiseError(f"Column {column.name!r} must hold one value in each row.")
    return tidy_text(column)


def is_matrix_market(file: File) -> bool:
    with unpacked(file.path, file.name) as data:
        return bytes(data.read(14)).lower() == b"%%matrixmarket"


def from_matrix_market(
    file: File,
    vocabulary: PathLike | Sequence[str] | None,
    metadata: pl.DataFrame | None,
) -> ReadyCounts:
    from scipy.io import mmread

    if vocabulary is None:
        raise TermwiseError(
            f"{file.name} holds counts without their words. Give `terms=`, a file with one word "
            "a line, and `metadata=`, a table with one row a document."
        )
    words: Any = vocabulary
    if isinstance(vocabulary, str | Path):
        lines = read_text(vocabulary).replace("\r\n", "\n").replace("\r", "\n").rstrip().split("\n")
        words = tidy_text(pl.Series(lines)).fill_null("")
    with unpacked(file.path, file.name) as data:
        try:
            matrix = mmread(data)
        except (ValueError, OverflowError, MemoryError) as error:
            raise TermwiseError(f"{file.name} is not valid Matrix Market: {error}") from error
    height, width = matrix.shape
    # R's tm and others save words × documents.
    return ReadyCounts(matrix.T if height == len(words) != width else matrix, words, metadata)
