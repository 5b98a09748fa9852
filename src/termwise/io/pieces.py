"""An opened table, as pieces that can each be loaded into a frame."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Protocol, TypeAlias

import numpy as np
import polars as pl

from termwise.base import limits
from termwise.base.names import loosely
from termwise.io.frames import evaluate

Needed: TypeAlias = frozenset[str] | None  # names, as `loosely` spells them; None for all


def is_needed(name: str, needed: Needed) -> bool:
    """A nested column is needed if any of its fields is."""
    loose = loosely(name)
    return needed is None or any(f"{one}.".startswith(f"{loose}.") for one in needed)


class Piece(Protocol):
    """Says where some rows of a table are."""

    def frame(self, needed: Needed = None) -> pl.DataFrame:
        """The rows. A reader may save work by leaving out the columns that are not `needed`."""


@dataclass(frozen=True)
class Table:
    """An opened file. It holds no handle, so it can be sent to other machines.

    A run is pieces that can only be read one after another, as in a compressed file.
    """

    runs: Iterable[Iterable[Piece]]
    typed: bool = False  # the file itself says which columns are numbers and dates
    name: str | None = None  # of its file, where that is one of several

    @classmethod
    def of(cls, frame: pl.DataFrame, typed: bool = False) -> "Table":
        """A table that was read whole, in pieces that threads can share."""
        rows = int(frame.height * limits.BATCH_BYTES / max(frame.estimated_size(), 1)) + 1
        return cls([[LoadedPiece(piece)] for piece in frame.iter_slices(rows)], typed)

    def pieces(self) -> Iterator[Piece]:
        return chain.from_iterable(self.runs)


class SeparateRuns:
    """A run for each piece. Finding the pieces scans the file, so they are remembered."""

    def __init__(self, pieces: Iterable[Piece]) -> None:
        self._pieces = pieces

    def __iter__(self) -> Iterator[list[Piece]]:
        found = []
        for piece in self._pieces:
            found.append(piece)
            yield [piece]
        self._pieces = found


@dataclass(frozen=True)
class LoadedPiece:
    """A piece that is in memory."""

    rows: pl.DataFrame

    def frame(self, needed: Needed = None) -> pl.DataFrame:
        return self.rows


def without_empty_rows(frame: pl.DataFrame) -> pl.DataFrame:
    """Rows of a sheet that have nothing in them are layout, not documents."""
    filled = np.zeros(frame.height, np.bool_)
    is_filled = pl.first().cast(pl.String).str.contains(r"\S").fill_null(False)
    for column in frame:
        filled |= evaluate(column, is_filled).to_numpy()
        if filled.all():
            return frame
    return frame.filter(filled)
