"""A number or a date to follow: its scale, its unit, and its high and low sides."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from termwise.base.arrays import Bools, Floats, Ints
from termwise.base.errors import TermwiseError
from termwise.columns.groups import Groups
from termwise.columns.values import as_quantity, note_missing_codes, odd_cell

SIDES = ["rises", "falls"]
_DAYS = {
    "decade": 3652.5,
    "year": 365.25,
    "month": 365.25 / 12,
    "week": 7,
    "day": 1,
    "hour": 1 / 24,
}
_STEPS = 256  # values are rounded to so many, which lets documents share a stratum
_FAR = 2.0  # of the span of the middle 90%, beyond which a value is an outlier


@dataclass(frozen=True)
class Scale:
    """`column` is as typed. `values` count in units of `per`, such as "year"; NaN is missing."""

    column: pl.Series
    values: Floats
    per: str


def read_numbers(column: pl.Series) -> pl.Series:
    values = as_quantity(column.cast(pl.Int8) if column.dtype == pl.Boolean else column)
    if values.dtype == pl.Enum:  # ordered answers, such as "never" to "always"
        return values
    if not (values.dtype.is_numeric() or values.dtype in (pl.Date, pl.Datetime)):
        odd = odd_cell(values) if values.dtype == pl.String else None
        raise TermwiseError(
            f"`along=` needs numbers or dates, but column {column.name!r} holds "
            f"{repr(odd) if odd else f'values of type {values.dtype}'}. For groups, use `by=`."
        )
    note_missing_codes(values)
    return values.set(~values.is_finite(), None) if values.dtype.is_float() else values


def scale_of(column: pl.Series, kept: Bools) -> Scale:
    """Counts with a long tail, such as retweets, are followed by doublings; all else evenly."""
    is_date = column.dtype in (pl.Date, pl.Datetime)
    numbers = column.dt.epoch("ms") / 86_400_000 if is_date else column
    numbers = numbers.to_physical() if column.dtype == pl.Enum else numbers
    values = np.where(kept, numbers.cast(pl.Float64).to_numpy(), np.nan)
    if len(distinct := np.unique(values[kept])) < 2:
        raise TermwiseError(
            f"Column {column.name!r} has one value in all the documents that count, "
            "so no word can follow it."
        )
    lowest, low, middle, high, highest = np.quantile(values[kept], [0, 0.05, 0.5, 0.95, 1])
    span = high - low or highest - lowest
    has_long_tail = high - middle >= 4 * (middle - low) and highest > 30 * max(middle, distinct[1])
    if is_date:
        per = next((unit for unit, days in _DAYS.items() if span >= 2.5 * days), "hour")
        per = "year" if per == "decade" and span < 5 * _DAYS[per] else per
        values = values / _DAYS[per]
    elif lowest >= 0 and len(distinct) > 10 and has_long_tail:
        per, values = "doubling", np.log2(values + (distinct[1] if lowest == 0 else 0))
    else:
        step = 10.0 ** np.floor(np.log10(span / 3))
        step = max(step, 1) if np.all(distinct % 1 == 0) else step
        per, values = "step" if column.dtype == pl.Enum else f"{step:,.10g}", values / step
    return Scale(column, _tidied(values, kept), per)


def _tidied(values: Floats, kept: Bools) -> Floats:
    """Pull in outliers, such as a mistyped year, which would otherwise decide every slope."""
    low, high = np.quantile(values[kept], [0.05, 0.95])
    if high > low:
        values = values.clip(low - _FAR * (high - low), high + _FAR * (high - low))
    values = values - float(values[kept].min())
    if len(np.unique(values[kept])) <= _STEPS:
        return values
    step = float(values[kept].max()) / _STEPS
    return np.round(values / step) * step


def sides(values: Floats, groups: list[Groups], clusters: Ints | None) -> Groups:
    """Whether each document is above the mean of its group, or below. These give the counts.

    Where values vary more between clusters than within, a cluster goes whole to one side.
    Otherwise its documents are parted at their own mean, and are compared within it.
    """
    table = pl.DataFrame({"x": values, "all": 0}, nan_to_null=True)
    table = table.with_columns(**{f"level {n}": one.codes for n, one in enumerate(groups)})
    x, family = pl.col("x"), table.columns[1:]
    above = x - x.mean().over(family)
    if clusters is not None:
        table = table.with_columns(cluster=clusters)
        table = table.with_columns(within=x - x.mean().over(*family, "cluster"), above=above)
        within, above = pl.col("within"), pl.col("above")
        mostly_within = 2 * (within**2).sum().over(family) > (above**2).sum().over(family)
        varies = x.n_unique().over(*family, "cluster") > 1
        above = pl.when(mostly_within & varies).then(within).otherwise(above - within)
    # The margin keeps rounding from moving a value that equals the mean.
    below = table.select((above <= 1e-9).cast(pl.Int64).fill_null(-1)).to_series()
    return Groups(SIDES, below.to_numpy())
