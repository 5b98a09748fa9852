"""Columns made from others by a pattern, and cells that the user declares to be missing."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from termwise.base.errors import TermwiseError
from termwise.base.names import loosely
from termwise.io.frames import as_list, as_text, find_column

_EXAMPLE = r"file=(?P<year>\d{4})_(?P<party>\w+)"


@dataclass(frozen=True)
class Extraction:
    """Each named group of `pattern`, as found in `column`, becomes a column."""

    column: str
    pattern: str

    @property
    def names(self) -> list[str]:
        try:
            groups = pl.Series([""]).str.extract_groups(self.pattern).struct.fields
        except pl.exceptions.PolarsError as error:
            reason = re.search("error: (.*)", str(error).partition("\n")[2])
            raise TermwiseError(
                f"Cannot read the pattern {self.pattern} of `extract=`: "
                f"{reason[1] if reason else 'it is too large'}."
            ) from error
        return [name for name in groups if not name.isdigit()]

    def columns(self, frame: pl.DataFrame) -> pl.DataFrame:
        cells = frame[find_column(self.column, frame.columns, "`extract=`")]
        if cells.dtype.is_nested() or cells.dtype == pl.Binary:
            raise TermwiseError(
                f"`extract=` needs one text a row, but {self.column!r} is of type {cells.dtype}."
            )
        groups = as_text(cells).str.extract_groups(self.pattern).struct.unnest()
        return pl.DataFrame(groups[name] + "" for name in self.names)  # copies, freeing the source


def extractions(given: str | Iterable[str] | Mapping[str, str] | None) -> list[Extraction]:
    """From "COLUMN=PATTERN", a list of those, or a mapping from columns to patterns."""
    if isinstance(given, Mapping):
        found = [Extraction(column, getattr(one, "pattern", one)) for column, one in given.items()]
    else:
        found = [Extraction(*str(one).partition("=")[::2]) for one in as_list(given)]
    for one in found:
        if not one.pattern or not one.names:
            raise TermwiseError(
                "`extract=` takes a column and a pattern whose named groups become columns, "
                f"as in {_EXAMPLE}"
            )
    return found


def missing_values(given: Any) -> list[str]:
    return [loosely(str(value)) for value in as_list(given)]


def without_values(frame: pl.DataFrame, missing: list[str]) -> pl.DataFrame:
    """Null where a cell is one of `missing`, regardless of case. -99 is also -99.0."""
    if not missing:
        return frame

    def blanked(column: pl.Series) -> pl.Series:
        if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Null):
            return column
        cells = as_text(column).str.strip_chars().str.head(max(map(len, missing)) + 20)
        cells = cells.str.normalize("NFKC").str.to_lowercase()
        whole = cells.str.replace(r"^(-?\d+)[.,]00?$", "$1")
        is_missing = cells.is_in(missing) | whole.is_in([one.removesuffix(".0") for one in missing])
        return pl.select(pl.when(~is_missing).then(column).alias(column.name)).to_series()

    return pl.DataFrame(map(blanked, frame))
