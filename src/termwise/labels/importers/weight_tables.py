"""A table of topics, from a frame or a file, with its weights as one block.

Such a table can have 100,000 columns, so nothing here works a column at a time.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from termwise.base.arrays import Floats
from termwise.base.errors import TermwiseError
from termwise.columns.values import AmbiguousError, as_quantity
from termwise.io.delimited import DelimitedRows
from termwise.io.frames import as_frame, as_series
from termwise.io.layout import Layout
from termwise.io.paths import one_file
from termwise.io.tables import open_table, whole_frame

_DECIMAL_POINT = r"^0\.|\.(\d\d?|\d{4,})$|[eE]"
_REPEAT_MARK = re.compile(r" \(\d+\)$")  # which the reader puts after a heading's repeats


@dataclass(frozen=True)
class WeightTable:
    headings: list[str]
    height: int
    cells: Callable[[slice], pl.Series]  # of these columns, row after row

    def column(self, place: int) -> pl.Series:
        return self.cells(slice(place, place + 1)).alias(self.headings[place])

    def numbers(self, start: int, stop: int | None = None) -> Floats:
        """These columns as a matrix. The first cell that is no number is named."""
        headings = self.headings[start:stop]
        if not headings:
            raise TermwiseError("The table has no columns of weights.")
        cells = self.cells(slice(start, stop))
        values = as_floats(cells)
        if len(faults := np.flatnonzero(np.isnan(values))):
            row, column = divmod(int(faults[0]), len(headings))
            cell = cells[int(faults[0])]
            found = f"holds {cell!r}" if isinstance(cell, str) and cell else "is empty or NaN"
            raise TermwiseError(
                f"Row {row + 1} of column {headings[column]!r} {found}, where a weight belongs. "
                "Every cell must be a number."
            )
        return values.reshape(self.height, len(headings))


def as_floats(cells: pl.Series) -> Floats:
    """NaN where a cell is no number."""
    if not cells.dtype.is_numeric():
        cells = cells.cast(pl.String)
        plain = cells.cast(pl.Float64, strict=False)
        # Most files show at once that their points are decimal ones.
        is_plain = not plain.null_count() and cells.head(100).str.contains(_DECIMAL_POINT).any()
        try:
            cells = plain if is_plain else as_quantity(cells)
        except AmbiguousError as error:
            raise TermwiseError(
                "Numbers such as 1,200 or 1.200 may have decimals or thousands. Save the table "
                "without thousands separators, or with more decimal places."
            ) from error
    if cells.dtype.is_temporal():
        return np.full(len(cells), np.nan)
    return cells.cast(pl.Float64, strict=False).to_numpy()


def from_frame(frame: Any) -> WeightTable:
    if hasattr(frame, "iloc"):
        return _from_pandas(frame)
    table = as_frame(frame)

    def cells(columns: slice) -> pl.Series:
        part = table[:, columns]
        if part.width == 1:
            return part.to_series()
        return _flat(part.to_numpy(order="c"))

    return WeightTable(table.columns, table.height, cells)


def _from_pandas(frame: Any) -> WeightTable:
    """The index is the first column, as it would be in a file."""

    def cells(columns: slice) -> pl.Series:
        if columns.start == 0:
            return as_series(frame.index.get_level_values(-1).tolist(), "The index")
        stop = None if columns.stop is None else columns.stop - 1
        return _flat(frame.iloc[:, columns.start - 1 : stop].to_numpy())

    headings = ["" if frame.index.name is None else frame.index.name, *frame.columns]
    return WeightTable([str(heading) for heading in headings], len(frame), cells)


def _flat(block: Any) -> pl.Series:
    return as_series(block.ravel().tolist() if block.dtype == object else block.ravel(), "Cells")


def from_file(path: Path, is_header: Callable[[list[str]], bool]) -> WeightTable:
    table = open_table(file := one_file(path), Layout())
    first = next(table.pieces(), None)
    if isinstance(first, DelimitedRows) and not is_header(_as_typed(first.names)):
        table = open_table(file, Layout(header_row=0))
    pieces = [piece for piece in table.pieces() if isinstance(piece, DelimitedRows)]
    if not pieces:  # Excel or Parquet, or no rows
        return from_frame(whole_frame(table))
    names = pieces[0].names
    width = len(names)
    cells = (pl.Series(list(chain(*piece.rows())), dtype=pl.String) for piece in pieces)
    values = pl.concat(cells).str.strip_chars()
    starts = np.arange(0, len(values), width)[:, None]
    return WeightTable(
        _as_typed(names),
        len(starts),
        lambda columns: values[(starts + np.arange(width)[columns]).ravel()],
    )


def _as_typed(headings: list[str]) -> list[str]:
    known, bare = set(headings), (_REPEAT_MARK.sub("", heading) for heading in headings)
    return [one if one in known else heading for one, heading in zip(bare, headings, strict=True)]
