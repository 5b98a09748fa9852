"""Dates that are written as text, or as numbers."""

import re

import polars as pl

from termwise.io.frames import as_text

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_DAY, _MONTH, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<month>\d\d?)", r"(?P<year>\d{4})"
_ANY_YEAR = r"(?P<year>\d{4}|\d\d)"
_MONTH_NAME = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_TIME = r"(?:[T ,:]+(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d))?(?P<rest>.*?))?"
_FORMS = {
    "ymd": rf"{_YEAR}[-/.年]{_MONTH}[-/.月]{_DAY}日?{_TIME}",
    "dmy": rf"{_DAY}[-/.]{_MONTH}[-/.]{_ANY_YEAR}{_TIME}",
    "mdy": rf"{_MONTH}[-/]{_DAY}[-/]{_ANY_YEAR}{_TIME}",
    "day, then name": rf"{_DAY}[-. ]*{_MONTH_NAME}[-, ]*{_ANY_YEAR}{_TIME}",
    "name, then day": rf"{_MONTH_NAME} {_DAY},? {_YEAR}{_TIME}",
    "month": rf"{_MONTH_NAME}[- ]{_ANY_YEAR}",
    "year last": rf"{_MONTH_NAME} +{_DAY}{_TIME} {_YEAR}",  # as Twitter and Unix write
}
_PERIOD = r"^(\d{4})(?:-(\d\d)|-?[qQ]([1-4]))$"  # a month or a quarter
# These may also be labels, such as a school year or a version. So they are dates only on demand.
MAY_BE_LABEL = rf"{_PERIOD}|^\d\d?[-/.]\w+[-/.]\d\d$|^\p{{L}}+\.?[- ]\d+$"
_LAST_SHORT_YEAR = 2049

_DATE_WORDS = {"date", "datum", "fecha", "dob", "created", "published", "posted", "timestamp"}
_TIME_WORDS = {*_DATE_WORDS, "time", "datetime", "utc", "at", "ts", "epoch", "updated", "edited"}
# Words in the column's name, the range of its values, the value of 1970, and seconds in a step.
_COUNTED_TIMES = [
    (_DATE_WORDS, 10_000, 73_050, 25_569, 86_400),  # spreadsheets' days
    (_TIME_WORDS, 1e8, 4.2e9, 0, 1),  # Unix time
    (_TIME_WORDS, 1e11, 4.2e12, 0, 1e-3),
]


def date_readings(cells: pl.Series, order: str | None) -> list[pl.Series]:
    """The cells as dates, by each form that they all have. An impossible date is null."""
    if cells.str.contains(_PERIOD).all():
        return [_first_days(cells)]
    other_order = {"dmy": "mdy", "mdy": "dmy"}.get(order or "")
    patterns = [f"(?i)^{_WEEKDAY}{form}$" for name, form in _FORMS.items() if name != other_order]
    first, distinct = cells.drop_nulls()[0], cells.unique()
    return [
        cells.replace_strict(distinct, _parse(distinct, pattern))
        for pattern in patterns
        if re.match(pattern, first) and distinct.str.contains(pattern).all()
    ]


def _parse(cells: pl.Series, pattern: str) -> pl.Series:
    """Times are taken as written on the clock, whatever their zone."""
    fields = cells.str.extract_groups(pattern).struct.unnest()
    unsaid = {"day": "1", "hour": "0", "minute": "0", "second": "0", "rest": ""}
    fields = fields.with_columns(
        pl.lit(unsaid[name]).alias(name) for name in unsaid if name not in fields
    )
    year, hour = (pl.col(name).cast(pl.Int32, strict=False) for name in ("year", "hour"))
    year = (
        pl.when(year < 100).then(_LAST_SHORT_YEAR - (_LAST_SHORT_YEAR - year) % 100).otherwise(year)
    )
    month = pl.col("month").str.to_lowercase().replace(_MONTHS, [str(n) for n in range(1, 13)])
    half = pl.col("rest").str.extract("(?i)^ ?([ap])m").str.to_lowercase()
    hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "p"))
    clock = (part.fill_null(0) for part in (hour, pl.col("minute"), pl.col("second")))
    stamps = fields.select(pl.format("{}-{}-{} {}:{}:{}", year, month, "day", *clock)).to_series()
    return _as_days(stamps.str.to_datetime("%Y-%m-%d %H:%M:%S", strict=False))


def _first_days(periods: pl.Series) -> pl.Series:
    year, month, quarter = (
        periods.str.extract_groups(_PERIOD).struct.unnest().cast(pl.Int32, strict=False)
    )
    stamps = year.cast(pl.String) + "-" + month.fill_null(3 * quarter - 2).cast(pl.String)
    return (stamps + "-1").str.to_date("%Y-%m-%d", strict=False)


def numbered_dates(numbers: pl.Series) -> pl.Series:
    """Dates for numbers such as 20201231; and for Unix times and spreadsheets' day numbers, if the
    column is named as dates are. Other numbers come back as they are."""
    values = numbers.cast(pl.Float64).fill_nan(None)
    words = set(re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", numbers.name).lower()))
    if not values.count() or "id" in words:
        return numbers
    for form, scale in (("%Y%m%d", 1), ("%Y%m%d%H%M%S", 1e6)):
        if values.is_between(1500_00_00 * scale, 2100_00_00 * scale).all():
            moments = as_text(values).str.to_datetime(form, strict=False)
            return _as_days(moments) if moments.count() == values.count() else numbers
    for names, low, high, zero, seconds in _COUNTED_TIMES:
        if words & names and values.is_between(low, high).all():
            microseconds = ((values - zero) * seconds * 1e3).round().cast(pl.Int64) * 1000
            return _as_days(microseconds.cast(pl.Datetime))
    return numbers


def _as_days(moments: pl.Series) -> pl.Series:
    return moments.dt.date() if (moments == moments.dt.truncate("1d")).all() else moments
