"""Numbers and dates in cells that were read as text."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import polars as pl

from termwise.base.errors import TermwiseError, check_choice
from termwise.base.notes import note
from termwise.columns.dates import MAY_BE_LABEL, date_readings, numbered_dates
from termwise.io.frames import MISSING_WORDS, NO_VALUE

_UNIT = r"^[$€£]\s?|\s?[€%]$"
_MISSING_CODES = (97, 98, 99, 997, 998, 999, 9997, 9998, 9999)  # of surveys, with either sign
_THOUSANDS = r"[ \u00a0\u202f'’]"


class AmbiguousError(TermwiseError):
    """A column can be read in two ways. `readings` holds both."""

    readings: tuple[pl.Series, ...] = ()


@dataclass(frozen=True)
class Notation:
    """How a file writes numbers and dates, where the user has said."""

    decimal: str | None = None
    date_order: str | None = None

    def __post_init__(self) -> None:
        if self.decimal is not None:
            check_choice("decimal", self.decimal, ["point", "comma"])
        if self.date_order is not None:
            check_choice("date_order", self.date_order, ["dmy", "mdy"])


def as_quantity(
    column: pl.Series, notation: Notation | None = None, dates: bool = True
) -> pl.Series:
    """A column as numbers or dates if all its values are such, with NA and blanks as nulls.

    Any other column comes back as it is. Raises if the text can be read in two ways.
    Without `dates`, numbers such as 20201231 stay numbers.
    """
    values = _from_text(column, notation or Notation())
    if not values.dtype.is_numeric():
        return values
    _note_commas(column, values)
    return numbered_dates(values) if dates else values


def note_missing_codes(numbers: pl.Series) -> None:
    """Say so if a column has a code such as -99, far from its other values."""
    if not numbers.dtype.is_numeric():
        return
    values = numbers.cast(pl.Float64).drop_nulls().to_numpy()
    is_code = np.isin(np.abs(values), _MISSING_CODES)
    others = values[~is_code]
    for code in np.unique(values[is_code]) if len(others) else ():
        if code < 0 <= others.min() or abs(code) > 4 * np.abs(others).max():
            note(
                f"{code:g} counts as a number in column {numbers.name!r}. If it means no value, "
                f"give `missing={code:g}`."
            )


def _note_commas(cells: pl.Series, numbers: pl.Series) -> None:
    if cells.dtype == pl.String and numbers.dtype.is_float():
        commas = cells.str.contains(r",\d*\s*$") & (numbers % 1 != 0)
        if commas.any():
            note(f"Commas in column {cells.name!r} were read as decimal marks.")


def _from_text(column: pl.Series, notation: Notation) -> pl.Series:
    if column.dtype not in (pl.String, pl.Categorical, pl.Enum):
        return column
    # Most columns of labels show what they are at once.
    if len(column) > 100 and not _readings(_cells(column.head(100)), notation):
        return column
    cells = _cells(column)
    readings = _readings(cells, notation)
    if not readings or cells.null_count() == len(cells):
        return column
    if len(readings) > 1 and (differ := readings[0] != readings[1]).any():
        if readings[0].dtype.is_temporal():
            fix = 'the day or month is first. Give `date_order="dmy"` or `date_order="mdy"`.'
        elif cells.str.contains(r",|^\d{3}$").any():
            fix = 'it has decimals or thousands. Give `decimal="point"` or `decimal="comma"`.'
        else:  # ordinary numbers that happen to be rounded to three places
            return readings[0]
        error = AmbiguousError(
            f"Column {column.name!r} holds {cells.filter(differ)[0]!r}, and nothing shows whether "
            + fix
        )
        error.readings = tuple(readings)
        raise error
    return readings[0]


def typed_frame(frame: pl.DataFrame, notation: Notation) -> pl.DataFrame:
    """Each column of text as numbers or dates where it can be, and empty cells as nulls."""
    frame = frame.with_columns(pl.col(pl.String).replace(["", *NO_VALUE], None))
    return pl.DataFrame([typed(column, notation) for column in frame])


def typed(column: pl.Series, notation: Notation) -> pl.Series:
    """A column of text as numbers or dates, if no label is lost by that; otherwise as it is."""
    if column.dtype != pl.String or not column.count():
        return column
    if column.str.contains(r"^(0|-?[1-9][0-9]{0,14})$").all():  # the commonest case, at once
        return column.cast(pl.Int64)
    try:
        values = _from_text(column, notation)
    except AmbiguousError:  # it matters only if the column is used, and is raised then
        return column
    if values.dtype == pl.String:
        return column
    cells = column.str.strip_chars().replace("", None)
    if values.dtype.is_temporal():
        return (
            column if cells.str.contains(MAY_BE_LABEL).any() and not notation.date_order else values
        )
    if _loses_labels(cells, values) or (notation.decimal is None and _may_be_lists(cells)):
        return column
    _note_commas(column, values)
    return values


def _loses_labels(cells: pl.Series, numbers: pl.Series) -> bool:
    if cells.str.contains(r"^(0\d|\+|\d{16}|\d+[eE]\d+$)|[$€£%]").any():  # such as 007
        return True
    written, values = cells.filter(numbers.is_not_null()), numbers.drop_nulls()
    # NA stays a label only among plain numbers, which read the same in any subset of the rows.
    if (
        len(written) < cells.count()
        and written.cast(pl.Float64, strict=False).eq_missing(values).all()
    ):
        return True
    # Sections 1.1 and 1.10 are two labels, but 2 and 2.0 are one number.
    return values.n_unique() < written.str.replace(r"[.,]0+$", "").n_unique()


def _may_be_lists(cells: pl.Series) -> bool:
    """Whether "1,2" may be two choices: the codes after commas also come first, or alone."""
    if not cells.str.contains(r"^[1-9]\d?(,[1-9]\d?)?$").all():
        return False
    first, second = cells.unique().str.split_exact(",", 1).struct.unnest()
    later = set(second.drop_nulls())
    return bool(later) and 2 * len(later & set(first)) >= len(later)


def odd_cell(column: pl.Series) -> str | None:
    """For messages: a cell that looks like no number or date, else any. None if all are missing."""
    if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Duration, pl.Object):
        return str(column.dtype)
    cells = _cells(column).drop_nulls()
    odd = cells.filter(~cells.str.contains(r"^[-+\d\s.,/:]*$")).append(cells)
    return odd[0][:60] if len(odd) else None


def _cells(column: pl.Series) -> pl.Series:
    cells = column.cast(pl.String).str.strip_chars()
    if cells.str.contains("[０-９]").any():
        cells = cells.str.normalize("NFKC")
    return cells.set(cells.str.to_lowercase().is_in(MISSING_WORDS), None)


def _readings(cells: pl.Series, notation: Notation) -> list[pl.Series]:
    """Each way of reading that accounts for every cell."""

    def complete(readings: Iterable[pl.Series | None]) -> list[pl.Series]:
        return [
            reading.alias(cells.name)
            for reading in readings
            if reading is not None and reading.null_count() == cells.null_count()
        ]

    usual = ["point"] if cells.str.contains("^[$£]").all() else ["point", "comma"]
    marks = [notation.decimal] if notation.decimal else usual
    if not cells.str.contains(r"\d").all():
        return []
    return (
        complete([cells.cast(pl.Int64, strict=False)])
        or complete(_numbers(cells, mark) for mark in marks)
        or complete(date_readings(cells, notation.date_order))
    )


def _numbers(cells: pl.Series, mark: str) -> pl.Series | None:
    if cells.str.extract(_UNIT, 0).str.strip_chars().drop_nulls().n_unique() == 1:
        cells = cells.str.replace(_UNIT, "")
    decimal, other = (r"\.", ",") if mark == "point" else (",", r"\.")
    thousands = f"(?:{other}|{_THOUSANDS})"
    whole = rf"(\d*|[1-9]\d{{0,2}}({thousands}\d{{3}})+)"
    if not cells.str.contains(rf"^[-+−]?{whole}({decimal}\d*)?([eE][-+]?\d+)?$").all():
        return None
    plain = cells.str.replace_all(thousands, "").str.replace_many([",", "−"], [".", "-"])
    return plain.cast(pl.Float64, strict=False)
