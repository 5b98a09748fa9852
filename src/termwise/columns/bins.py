"""Numbers and dates in bins: `date:year`, `year:decade`, `age:quartiles`, `age:10`."""

import re

import numpy as np
import polars as pl

from termwise.base.errors import TermwiseError
from termwise.columns.values import AmbiguousError, as_quantity, note_missing_codes, odd_cell

_YEARS = {"year": 1, "decade": 10, "century": 100}
_PERIODS = {"quarter": "%Y-Q%q", "month": "%Y-%m", "week": "%G-W%V", "day": "%Y-%m-%d"}
_QUANTILES = {
    "median": 2,
    "halves": 2,
    "tercile": 3,
    "tertile": 3,
    "quartile": 4,
    "quantile": 4,
    "quintile": 5,
    "decile": 10,
}


def binned(column: pl.Series, bins: str) -> pl.Series:
    """The name of each value's bin."""
    try:
        values = as_quantity(column)
    except AmbiguousError as error:  # 01/02/2020 is in one year however it is read
        first, second = (_bin(reading, bins) for reading in error.readings[:2])
        if not first.cast(pl.String).equals(second.cast(pl.String)):
            raise
        return first
    note_missing_codes(values)
    return _bin(values, bins)


def _bin(values: pl.Series, bins: str) -> pl.Series:
    is_date = values.dtype in (pl.Date, pl.Datetime)
    if not is_date and not values.dtype.is_numeric():
        raise TermwiseError(
            f"Only numbers and dates can be binned, but column {values.name!r} holds "
            f"{odd_cell(values)!r}. Write dates as 2020-12-31, and leave unknown values empty."
        )
    if values.dtype.is_float():
        values = values.set(~values.is_finite(), None)
    unit = bins if bins in _QUANTILES else bins.removesuffix("s")
    if unit in _YEARS:
        years = values.dt.year() if is_date else values.floor().cast(pl.Int64, strict=False)
        if len(odd := years.filter(years.abs() > 9999)):
            raise TermwiseError(
                f"Column {values.name!r} holds {odd[0]}, which is no year. If it is a date, "
                "save it in the form 2020-12-31."
            )
        return years if unit == "year" else (years // _YEARS[unit] * _YEARS[unit]).cast(str) + "s"
    if unit in _PERIODS and is_date:
        return values.dt.to_string(_PERIODS[unit])
    if unit in _QUANTILES:
        return _quantiles(values, _QUANTILES[unit])
    if match := re.fullmatch(r"q([1-9]\d{0,3})", bins):
        return _quantiles(values, int(match[1]))
    if re.fullmatch(r"\d*\.?\d+", bins) and float(bins) > 0 and not is_date:
        return _even_steps(values, float(bins))
    own = ", ".join(_PERIODS) if is_date else "a width such as 10"
    raise TermwiseError(
        f"Column {values.name!r} cannot be binned by {bins!r}. Choose from: {', '.join(_YEARS)}, "
        f"{own}, halves, terciles, quartiles, quintiles, deciles, or q7 for seven equal groups."
    )


def _quantiles(values: pl.Series, count: int) -> pl.Series:
    """Bins of about equal size, each named by its lowest and highest value. Ties stay together."""
    below = values.rank("min").cast(pl.Int64) - 1
    frame = pl.DataFrame({"value": values, "bin": below * count // max(values.count(), 1)})
    ends = frame.drop_nulls().group_by("bin").agg(low=pl.min("value"), high=pl.max("value"))
    ends = ends.sort("bin")
    return _named(frame["bin"], ends["bin"], [_span(low, high) for _, low, high in ends.rows()])


def _even_steps(values: pl.Series, width: float) -> pl.Series:
    steps = (values.cast(pl.Float64) / width).round(9).floor()
    present = steps.drop_nulls().unique().sort()
    if width.is_integer() and (values == values.floor()).all():
        names = [_span(step * width, (step + 1) * width - 1) for step in present]
    else:
        names = [f"{step * width:.12g} to under {(step + 1) * width:.12g}" for step in present]
    return _named(steps, present, names)


def _named(bins: pl.Series, present: pl.Series, names: list[str]) -> pl.Series:
    return bins.replace_strict(present, names, default=None, return_dtype=pl.Enum(names))


def _span(low: object, high: object) -> str:
    ends = (
        np.format_float_positional(float(f"{end:.15g}"), trim="-")
        if isinstance(end, float)
        else str(end)
        for end in (low, high)
    )
    return " to ".join(dict.fromkeys(ends))
