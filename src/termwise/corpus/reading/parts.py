"""Tables as the parts that are counted."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from urllib.parse import unquote

import numpy as np
import polars as pl

from termwise.base.arrays import Bools
from termwise.base.errors import TermwiseError
from termwise.base.names import listed, matching
from termwise.base.notes import collect_notes
from termwise.columns.where import Condition
from termwise.corpus.batches import Batch
from termwise.corpus.reading.selection import Selection
from termwise.corpus.store.local import ChunkStore
from termwise.io.frames import stacked
from termwise.io.paths import File
from termwise.io.pieces import Piece, Table


@dataclass(frozen=True)
class _TablePart:
    piece: Piece
    run: int
    name: str | None  # of its file, where that is one of several
    selection: Selection
    opens_file: bool
    wanted: Bools | None

    def frame(self, used: Iterable[str | None]) -> pl.DataFrame:
        """With the metadata and the `used` columns."""
        frame, texts = self.piece.frame(self.selection.needed(used)), self.selection.texts
        if self.opens_file and self.name and frame.height and texts[0] not in frame:
            columns = self.piece.frame().columns
            if not any(matching(text, columns) for text in texts):
                raise TermwiseError(
                    f"{self.name} has no column {texts[0]!r}, as the first file has; its columns "
                    f"are {listed(columns)}. Rename one, or leave the file out."
                )
        return self.selection.prepared(with_file_columns(frame, self.name))

    def load(self) -> Batch:
        selection = self.selection
        frame = self.frame([*selection.texts, selection.full_text])
        rows, size = np.arange(1, frame.height + 1), frame.height
        if self.wanted is not None:
            rows, frame = rows[self.wanted], frame.filter(self.wanted)
        return Batch(
            rows, selection.joined_texts(frame), selection.metadata(frame), size - len(rows)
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
class _TableRun:
    pieces: Iterable[Piece]
    number: int
    name: str | None
    selection: Selection
    opens_file: bool
    wanted: list[Bools] | None  # for each piece

    def __iter__(self) -> Iterator[_TablePart]:
        for place, piece in enumerate(self.pieces):
            wanted = None if self.wanted is None else self.wanted[place]
            opens_file = self.opens_file and not place
            yield _TablePart(piece, self.number, self.name, self.selection, opens_file, wanted)


@dataclass(frozen=True)
class TableRuns:
    """Reads the tables from the start each time that it is called."""

    files: Sequence[File]
    tables: Sequence[Table]
    selection: Selection
    wanted: dict[int, list[Bools]] | None = None  # by run; None for all rows

    def __call__(self) -> Iterator[_TableRun]:
        for file in self.files:
            file.check_unchanged()
        runs = ((table, *run) for table in self.tables for run in enumerate(table.runs))
        for number, (table, place, pieces) in enumerate(runs):
            wanted = None if self.wanted is None else self.wanted.get(number, [])
            yield _TableRun(pieces, number, table.name, self.selection, place == 0, wanted)

    def where(self, condition: Condition, store: ChunkStore) -> tuple["TableRuns", pl.DataFrame]:
        """The rows that meet a condition, found by a pass of its own; and all rows' metadata."""
        tested = store.visit(partial(_tested_cells, condition=condition), self())
        runs, cells, metadata = zip(*tested, strict=True)
        ends = np.cumsum([part.height for part in cells])
        wanted: dict[int, list[Bools]] = {}
        for run, own in zip(runs, np.split(condition.holds(stacked(cells)), ends), strict=False):
            wanted.setdefault(run, []).append(own)
        selection = replace(self.selection, keep=[])
        return replace(self, wanted=wanted, selection=selection), stacked(metadata)


def _tested_cells(
    part: _TablePart, condition: Condition
) -> list[tuple[int, pl.DataFrame, pl.DataFrame]]:
    """A part's run, the cells that the condition tests, and its metadata."""
    with collect_notes():  # counting makes the same notes again, in order
        frame = part.frame(condition.names)
    return [(part.run, condition.cells(frame), part.selection.metadata(frame))]
