"""Tables as the parts that are counted."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from urllib.parse import unquote

import numpy as np
import polars as pl

from termwise.base.arrays import Bools
from termwise.base.errors import TermwiseError
from termwise.base.executor import stream
from termwise.base.names import listed, matching
from termwise.base.notes import collect_notes
from termwise.columns.where import Condition
from termwise.corpus.batches import Batch, as_texts
from termwise.io.frames import stacked
from termwise.io.layout import Piece, Table
from termwise.io.paths import File


@dataclass(frozen=True)
class Selection:
    """What to take from each piece of a table."""

    text: str
    columns: list[str]  # those of the first piece, whose spelling the others take
    keep: list[str] | None  # the metadata that is wanted; None for all of it

    def conformed(self, frame: pl.DataFrame) -> pl.DataFrame:
        """The frame with at least the first piece's columns."""
        known = set(self.columns)
        new, lacking = [n for n in frame.columns if n not in known], known - set(frame.columns)
        renamed = {found[0]: name for name in lacking if (found := matching(name, new))}
        blanks = (name for name in self.columns if name in lacking - set(renamed.values()))
        return frame.rename(renamed).hstack(
            [pl.Series(name, dtype=pl.Null).clear(frame.height) for name in blanks]
        )

    def metadata(self, frame: pl.DataFrame) -> pl.DataFrame:
        return frame.drop(self.text) if self.keep is None else frame[:, self.keep]


@dataclass(frozen=True)
class _Part:
    piece: Piece
    name: str | None  # of its file, where that is one of several
    selection: Selection
    opens_file: bool
    wanted: Bools | None

    def frame(self) -> pl.DataFrame:
        frame, text = self.piece.frame(), self.selection.text
        if self.opens_file and frame.height and not matching(text, frame.columns):
            raise TermwiseError(
                f"{self.name} has no column {text!r}, as the first file has; its columns are "
                f"{listed(frame.columns)}. Rename one, or leave the file out."
            )
        return self.selection.conformed(with_file_columns(frame, self.name))

    def load(self) -> Batch:
        frame = self.frame()
        rows = np.arange(1, frame.height + 1)
        if self.wanted is not None:
            rows, frame = rows[self.wanted], frame.filter(self.wanted)
        excluded = 0 if self.wanted is None else len(self.wanted) - len(rows)
        texts = as_texts(frame[self.selection.text])
        return Batch(rows, texts, self.selection.metadata(frame), excluded)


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
class _Run:
    pieces: Iterable[Piece]
    name: str | None
    selection: Selection
    opens_file: bool
    wanted: list[Bools] | None  # for each piece

    def __iter__(self) -> Iterator[_Part]:
        for place, piece in enumerate(self.pieces):
            wanted = None if self.wanted is None else self.wanted[place]
            yield _Part(piece, self.name, self.selection, self.opens_file and not place, wanted)


@dataclass(frozen=True)
class TableRuns:
    """Reads the tables from the start each time that it is called."""

    files: Sequence[File]
    tables: Sequence[Table]
    selection: Selection
    wanted: dict[int, list[Bools]] | None = None  # by run; None for all rows

    def __call__(self) -> Iterator[_Run]:
        for file in self.files:
            file.check_unchanged()
        runs = ((table, *run) for table in self.tables for run in enumerate(table.runs))
        for number, (table, place, pieces) in enumerate(runs):
            wanted = None if self.wanted is None else self.wanted.get(number, [])
            yield _Run(pieces, table.name, self.selection, place == 0, wanted)

    def where(self, condition: Condition) -> tuple["TableRuns", pl.DataFrame]:
        """The rows that meet a condition, found by a pass of its own; and all rows' metadata."""

        def look(job: tuple[int, _Part]) -> tuple[int, pl.DataFrame, pl.DataFrame]:
            with collect_notes():  # counting meets them again, and puts them in order
                frame = job[1].frame()
            return job[0], condition.cells(frame), self.selection.metadata(frame)

        jobs = ((number, part) for number, run in enumerate(self()) for part in run)
        numbers, cells, metadata = zip(*stream(look, jobs), strict=True)
        ends = np.cumsum([part.height for part in cells])
        wanted: dict[int, list[Bools]] = {}
        for number, own in zip(
            numbers, np.split(condition.holds(stacked(cells)), ends), strict=False
        ):
            wanted.setdefault(number, []).append(own)
        selection = replace(self.selection, keep=[])
        return replace(self, wanted=wanted, selection=selection), stacked(metadata)
