"""Table files as the parts that are counted."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from urllib.parse import unquote

import polars as pl

from termwise.base.errors import TermwiseError
from termwise.base.names import listed, matching
from termwise.columns.where import Condition
from termwise.corpus.batches import Batch, Runs, as_batch, as_texts
from termwise.io.layout import Piece, Table
from termwise.io.paths import Files


@dataclass(frozen=True)
class Selection:
    """What to take from each piece of a table."""

    text: str
    columns: list[str]  # those of the first piece, whose spelling the others take
    keep: list[str] | None  # the metadata that is wanted; None for all of it
    where: Condition | None

    def batch(self, frame: pl.DataFrame) -> Batch:
        for name in self.columns:
            if name not in frame:
                found = [one for one in matching(name, frame.columns) if one not in self.columns]
                blank = pl.Series(name, dtype=pl.Null).clear(frame.height)
                frame = frame.rename({found[0]: name}) if found else frame.hstack([blank])
        wanted = self.where.holds(frame) if self.where and frame.height else None
        names = [name for name in self.keep or frame.columns if name != self.text]
        metadata = pl.DataFrame(_own_memory(frame[name]) for name in names)
        return as_batch(as_texts(frame[self.text]), metadata, wanted)


def _own_memory(column: pl.Series) -> pl.Series:
    """Cells that were split from the same bytes as the texts would keep all of those alive."""
    return column + "" if column.dtype == pl.String else column


@dataclass(frozen=True)
class FilePart:
    piece: Piece
    name: str | None  # of its file, where that is one of several
    selection: Selection
    opens_file: bool

    def load(self) -> Batch:
        frame, notes = self.piece.frame()
        text = self.selection.text
        if self.opens_file and frame.height and not matching(text, frame.columns):
            raise TermwiseError(
                f"{self.name} has no column {text!r}, as the first file has; its columns are "
                f"{listed(frame.columns)}. Rename one, or leave the file out."
            )
        return replace(
            self.selection.batch(with_file_columns(frame, self.name)), notes=tuple(notes)
        )


def with_file_columns(frame: pl.DataFrame, name: str | None) -> pl.DataFrame:
    """Add the file's name, and any values in it such as `party=Green/part-0.parquet`."""
    if name is None or not frame.width:
        return frame
    values = {key: unquote(value) for key, value in re.findall(r"([^/=]+)=([^/]*)/", name)}
    return frame.with_columns(
        pl.lit(value.replace("__HIVE_DEFAULT_PARTITION__", "")).alias(key)
        for key, value in (values | {"file": name}).items()
        if not matching(key, frame.columns)
    )


@dataclass(frozen=True)
class _FileRun:
    pieces: Iterable[Piece]
    name: str | None
    selection: Selection
    opens_file: bool

    def __iter__(self) -> Iterator[FilePart]:
        for place, piece in enumerate(self.pieces):
            yield FilePart(piece, self.name, self.selection, self.opens_file and place == 0)


@dataclass(frozen=True)
class FileRuns:
    """Reads the files from the start each time that it is called."""

    files: Files
    tables: Sequence[tuple[Table, str | None]]  # each with its name, if it is one of several
    selection: Selection

    def __call__(self) -> Runs:
        self.files.check_unchanged()
        for table, name in self.tables:
            for place, pieces in enumerate(table.runs):
                yield _FileRun(pieces, name, self.selection, opens_file=place == 0)
