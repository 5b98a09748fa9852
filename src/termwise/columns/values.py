"""Numbers and dates in cells that were read as text."""

import re
from dataclasses import dataclass

import polars as pl

from termwise.base.errors import TermwiseError, check_choice
from termwise.base.notes import note
from termwise.io.frames import MISSING_WORDS, as_text

_THOUSANDS = r"[ \u00a0\u202f'’]"
_TIME = r"(?:[T ,]+(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d))?(?P<rest>.*))?"
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_DAY, _MONTH, _YEAR = r"(?P<day>\d\d?)", r"(?P<month>\d\d?)", r"(?P<year>\d{4})"
_MONTH_NAME = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_YEAR_LAST = r"^(\w+ \w+) +(\d\d?) (\d\d:[\d:]+)(?: \S+)? (\d{4})$"  # as Twitter and Unix write
_DATES = {
    "ymd": rf"{_YEAR}[-/.]{_MONTH}[-/.]{_DAY}",
    "dmy": rf"{_DAY}[-/.]{_MONTH}[-/.]{_YEAR}",
    "mdy": rf"{_MONTH}[-/]{_DAY}[-/]{_YEAR}",
    "day, then name": rf"{_DAY}[-. ]+{_MONTH_NAME}[-, ]+{_YEAR}",
    "name, then day": rf"{_MONTH_NAME} {_DAY}(?:st|nd|rd|th)?,? {_YEAR}",
}
_PERIOD = r"^(\d{4})(?:-(\d\d)|-?[qQ]([1-4]))$"  # a month or a quarter
_DATE_WORDS = {"date", "datum", "fecha", "dob", "created", "published", "posted", "timestamp"}
_TIME_WORDS = {*_DATE_WORDS, "time", "datetime", "utc", "at", "ts", "epoch", "updated", "edited"}
# Words in the column's name, the range of its values, the value of 1970, and seconds in a step.
_COUNTED_TIMES = [
    (_DATE_WORDS, 10_000, 73_050, 25_569, 86_400),
    (_TIME_WORDS, 1e8, 4.2e9, 0, 1),
    (_TIME_WORDS, 1e11, 4.2e12, 0, 1e-3),
]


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
            check_choice("`decimal=`", self.decimal, ["point", "comma"])
        if self.date_order is not None:
            check_choice("`date_order=`", self.date_order, ["dmy", "mdy"])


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
    return _numbered_dates(values) if dates else values


def _note_commas(cells: pl.Series, numbers: pl.Series) -> None:
    if cells.dtype == pl.String and numbers.dtype.is_float():
        commas = cells.str.contains(r",\d*\s*$") & (numbers % 1 != 0)
        if commas.any():
            note(f"Commas in column {cells.name!r} were read as decimal marks.")


def _numbered_dates(numbers: pl.Series) -> pl.Series:
    """Dates for numbers such as 20201231; and for Unix times and spreadsheets' day numbers, if the
    column is named as dates are."""
    values = numbers.cast(pl.Float64).fill_nan(None)
    words = set(re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", numbers.name).lower()))
    if not values.count() or "id" in words:
        return numbers
    if values.is_between(1500_00_00, 2100_00_00).all():
        days = as_text(values).str.to_date("%Y%m%d", strict=False)
        return days if days.count() == values.count() else numbers
    for names, low, high, zero, seconds in _COUNTED_TIMES:
        if words & names and values.is_between(low, high).all():
            moments = ((values - zero) * seconds * 1e6).round().cast(pl.Int64).cast(pl.Datetime)
            return _as_days(moments)
    return numbers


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
            fix = 'the day or the month comes first. Give `date_order="dmy"` or "mdy".'
        elif cells.str.contains(r",|^\d{3}$").any():
            fix = 'its mark is for decimals or thousands. Give `decimal="point"` or "comma".'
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
    columns = (c.replace("", None) if c.dtype == pl.String else c for c in frame)
    return pl.DataFrame([typed(column, notation) for column in columns])


def typed(column: pl.Series, notation: Notation) -> pl.Series:
    """A column of text as numbers or dates, if no label is lost by that; otherwise as it is."""
    if column.dtype != pl.String:
        return column
    try:
        values = _from_text(column, notation)
    except AmbiguousError:  # it matters only if the column is used, and is raised then
        return column
    if values.dtype == pl.String:
        return column
    cells = column.str.strip_chars().replace("", None)
    if values.null_count() > cells.null_count() or cells.str.contains(_PERIOD).any():
        return column
    if values.dtype.is_numeric():
        is_code = cells.str.contains(r"^(0\d|\+|\d{16}|\d+[eE]\d+$)").any()
        # Sections 1.1 and 1.10 are two labels, but 2 and 2.0 are one number.
        if is_code or (
            values.dtype.is_float()
            and values.n_unique() < cells.str.replace(r"[.,]0+$", "").n_unique()
        ):
            return column
        if notation.decimal is None and _may_be_lists(cells):
            return column
        _note_commas(column, values)
    return values


def _may_be_lists(cells: pl.Series) -> bool:
    """Whether "1,2" may be two choices: the codes after commas also come first, or alone."""
    if not cells.str.contains(r"^[1-9]\d?(,[1-9]\d?)?$").all():
        return False
    first, second = cells.unique().str.split_exact(",", 1).struct.unnest()
    return (
        2 * second.drop_nulls().unique().is_in(first.implode()).sum()
        >= second.drop_nulls().n_unique()
        > 0
    )


def odd_cell(column: pl.Series) -> str | None:
    """For messages: a cell that looks like no number or date, else any. None if all are missing."""
    if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Duration, pl.Object):
        return str(column.dtype)
    cells = _cells(column).drop_nulls()
    odd = cells.filter(~cells.str.contains(r"^[-+\d\s.,/:]*$")).append(cells)
    return odd[0][:60] if len(odd) else None


def _cells(column: pl.Series) -> pl.Series:
    cells = column.cast(pl.String).str.strip_chars()
    cells = cells.str.replace(_YEAR_LAST, "$1 $2 $4 $3")
    if cells.str.contains("[０-９]").any():
        cells = cells.str.normalize("NFKC")
    return cells.set(cells.str.to_lowercase().is_in(MISSING_WORDS), None)


def _readings(cells: pl.Series, notation: Notation) -> list[pl.Series]:
    """Each way of reading that accounts for every cell."""
    if not cells.str.contains(r"\d").all():
        return []

    def complete(readings: list[pl.Series | None]) -> list[pl.Series]:
        return [
            reading.alias(cells.name)
            for reading in readings
            if reading is not None and reading.null_count() == cells.null_count()
        ]

    marks = [notation.decimal] if notation.decimal else ["point", "comma"]
    other_order = {"dmy": "mdy", "mdy": "dmy"}.get(notation.date_order or "")
    return (
        complete([cells.cast(pl.Int64, strict=False)])
        or complete([_numbers(cells, mark) for mark in marks])
        or complete([_dates(cells, form) for name, form in _DATES.items() if name != other_order])
        or complete([_periods(cells)])
    )


def _periods(cells: pl.Series) -> pl.Series:
    """The first day of each."""
    year, month, quarter = (
        cells.str.extract_groups(_PERIOD).struct.unnest().cast(pl.Int32, strict=False)
    )
    stamps = year.cast(pl.String) + "-" + month.fill_null(3 * quarter - 2).cast(pl.String)
    return (stamps + "-1").str.to_date("%Y-%m-%d", strict=False)


def _numbers(cells: pl.Series, mark: str) -> pl.Series | None:
    decimal, other = (r"\.", ",") if mark == "point" else (",", r"\.")
    thousands = f"(?:{other}|{_THOUSANDS})"
    whole = rf"(\d*|[1-9]\d{{0,2}}({thousands}\d{{3}})+)"
    if not cells.str.contains(rf"^[-+−]?{whole}({decimal}\d*)?([eE][-+]?\d+)?$").all():
        return None
    plain = cells.str.replace_all(thousands, "").str.replace_many([",", "−"], [".", "-"])
    return plain.cast(pl.Float64, strict=False)


def _dates(cells: pl.Series, form: str) -> pl.Series | None:
    """Times are taken as written on the clock, whatever their zone."""
    pattern = f"(?i)^{_WEEKDAY}{form}{_TIME}$"
    if not cells.str.contains(pattern).all():
        return None
    fields = cells.str.extract_groups(pattern).struct.unnest()
    month = pl.col("month").str.to_lowercase().replace(_MONTHS, [str(n) for n in range(1, 13)])
    hour, half = pl.col("hour").cast(pl.Int32, strict=False), pl.col("rest").str.to_lowercase()
    hour = (
        pl.when(half.str.contains("^ ?[ap]m"))
        .then(hour % 12 + 12 * half.str.contains("^ ?pm"))
        .otherwise(hour)
    )
    clock = (part.fill_null(0) for part in (hour, pl.col("minute"), pl.col("second")))
    stamps = fields.select(pl.format("{}-{}-{} {}:{}:{}", "year", month, "day", *clock)).to_series()
    moments = stamps.str.to_datetime("%Y-%m-%d %H:%M:%S", strict=False)
    return _as_days(moments)


def _as_days(moments: pl.Series) -> pl.Series:
    return moments.dt.date() if (moments == moments.dt.truncate("1d")).all() else moments
