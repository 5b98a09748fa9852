"""A formula's variables as columns of numbers: what each learns from the data, and its replay."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from termwise.base.arrays import Floats, Ints
from termwise.base.errors import TermwiseError, check_whole
from termwise.base.names import listed, loosely
from termwise.columns.formulas.grammar import Variable
from termwise.columns.formulas.splines import b_spline, natural_spline, quantile_knots
from termwise.columns.groups import as_labels

MAX_COLUMNS = 2000
_ELEMENTWISE = {"log": np.log, "log1p": np.log1p, "sqrt": np.sqrt}
_CALENDAR = ("year", "month", "weekday")
_EXPANSIONS = ("C", "bs", "s", "ns", "poly")
FUNCTIONS = (*_ELEMENTWISE, *_CALENDAR, *_EXPANSIONS, "scale", "I")
_DAYS_A_YEAR = 365.2425
_MAX_DEGREE = 10


@dataclass(frozen=True)
class Block:
    """A variable's columns. A factor has one for each level, the reference first."""

    values: Floats
    names: list[str]


def learn(variable: Variable, values: pl.Series, rows: Ints) -> Variable:
    """Fix all that depends on the data, such as levels and knots, as arguments of the steps."""
    steps = list(variable.steps)
    if any(function in _EXPANSIONS for function, _ in steps[:-1]):
        raise TermwiseError(f"In {variable.label}, the factor or curve must be the outer function.")
    if not steps and not is_quantity(values):
        steps = [("C", {"reference": None})]
    learned = replace(variable, steps=())
    for function, arguments in steps:
        so_far = _transformed(learned, values, rows)
        if function == "C":
            arguments = {"levels": _levels(variable, so_far, arguments["reference"])}
        elif function in (*_EXPANSIONS, "center", "scale"):
            numbers = _numbers(variable, so_far, rows)
            function, arguments = _learn_numeric(variable, function, arguments, numbers)
        learned = learned.then(variable.label, function, arguments)
    return learned


def evaluate(variable: Variable, values: pl.Series, rows: Ints) -> Block:
    """The columns of a variable that has been through `learn`."""
    function, arguments = variable.steps[-1] if variable.steps else ("", {})
    if function not in _EXPANSIONS:
        numbers = _numbers(variable, _transformed(variable, values, rows), rows)
        return Block(numbers[:, None], [variable.label])
    values = _transformed(replace(variable, steps=variable.steps[:-1]), values, rows)
    if function == "C":
        levels = arguments["levels"]
        indicators = np.zeros((len(values), len(levels)))
        indicators[np.arange(len(values)), level_codes(variable, values, levels, rows)] = 1
        return Block(indicators, variable.level_names)
    numbers = _numbers(variable, values, rows)
    if function == "poly":
        low, high = arguments["ends"]
        position = 2 * (numbers - low) / (high - low) - 1
        basis = np.polynomial.legendre.legvander(position, arguments["degree"])[:, 1:]
    else:
        basis = (b_spline if function == "bs" else natural_spline)(numbers, **arguments)
    return Block(basis, [f"{variable.label}[{place + 1}]" for place in range(basis.shape[1])])


def is_quantity(values: pl.Series) -> bool:
    return values.dtype.is_numeric() or values.dtype in (pl.Date, pl.Datetime, pl.Duration)


def _learn_numeric(
    variable: Variable, function: str, arguments: dict[str, Any], numbers: Floats
) -> tuple[str, dict[str, Any]]:
    if function in ("center", "scale"):
        spread = float(numbers.std(ddof=1)) if function == "scale" else 1.0
        return "scale", {"center": float(numbers.mean()), "spread": spread or 1.0}
    distinct = len(np.unique(numbers))
    df, degree = arguments.get("df"), arguments.get("degree", 1)
    if df is not None:
        check_whole(f"df in {variable.label}", df)
    check_whole(f"degree in {variable.label}", degree)
    if function == "s":  # as in R's stm
        df = min(10, max(distinct - 1, 1)) if df is None else df
        function, degree = "bs", min(3, df)
    df = degree if df is None else df
    if not degree <= min(df, _MAX_DEGREE):
        raise TermwiseError(
            f"In {variable.label}, degree ({degree}) cannot be above df or above {_MAX_DEGREE}."
        )
    if df >= min(distinct, MAX_COLUMNS):
        raise TermwiseError(
            f"{variable.label} asks for {df:,} coefficients, but column {variable.column!r} has "
            f"{distinct:,} different values. Ask for fewer, or write s({variable.column})."
        )
    if function == "poly":
        return function, {"degree": degree, "ends": quantile_knots(numbers, 0)}
    knots = {"knots": quantile_knots(numbers, df - degree)}
    return function, {**knots, "degree": degree} if function == "bs" else knots


def _transformed(variable: Variable, values: pl.Series, rows: Ints) -> pl.Series:
    for function, arguments in variable.steps:
        if function in _CALENDAR:
            if values.dtype not in (pl.Date, pl.Datetime):
                raise TermwiseError(
                    f"{function}() needs dates, but column {variable.column!r} holds {values[0]!r}."
                )
            values = getattr(values.dt, function)()
            continue
        numbers = _numbers(variable, values, rows)
        with np.errstate(all="ignore"):  # `_numbers` names the row afterwards
            if function == "scale":
                numbers = (numbers - arguments["center"]) / arguments["spread"]
            elif function == "I":
                numbers = numbers ** arguments.get("power", 1)
            else:
                numbers = _ELEMENTWISE[function](numbers)
        values = pl.Series(numbers)
    return values


def _numbers(variable: Variable, values: pl.Series, rows: Ints) -> Floats:
    """Dates count in years, so that a slope is a change per year; durations count in days."""
    if values.dtype in (pl.Date, pl.Datetime):
        values = 1970 + values.dt.epoch("ms") / (86_400_000 * _DAYS_A_YEAR)
    elif values.dtype == pl.Duration:
        values = values.dt.total_milliseconds() / 86_400_000
    elif not values.dtype.is_numeric() and values.dtype != pl.Boolean:
        place = values.cast(pl.String).cast(pl.Float64, strict=False).is_null().arg_max() or 0
        raise TermwiseError(
            f"{variable.label} needs numbers or dates, but column {variable.column!r} holds "
            f"{values[place]!r} in row {rows[place]}."
        )
    numbers = values.cast(pl.Float64).to_numpy()
    if len(bad := np.flatnonzero(~(np.abs(numbers) < 1e100))):
        raise TermwiseError(
            f"{variable.label} is {numbers[bad[0]]:g} in row {rows[bad[0]]}. Mend that value of "
            f"column {variable.column!r}, or use a function that suits it."
        )
    return numbers


def _levels(variable: Variable, values: pl.Series, reference: Any) -> list[str]:
    labels = as_labels(values)
    levels = list(labels.names)
    if len(levels) > min(max(len(values) / 2, 2), MAX_COLUMNS):
        raise TermwiseError(
            f"Column {variable.column!r} has {len(levels):,} levels in {len(values):,} documents: "
            "too many to estimate an effect for each. Leave it out, or merge its levels."
        )
    if reference is not None:
        levels.insert(0, levels.pop(labels.find(reference)))
    return levels


def level_codes(variable: Variable, values: pl.Series, levels: list[str], rows: Ints) -> Ints:
    labels = as_labels(values)
    known = {loosely(level): place for place, level in enumerate(levels)}
    places = [known.get(loosely(name), -1) for name in labels.names]
    codes: Ints = np.array([*places, -1])[labels.codes]  # the last serves an empty label
    if len(unseen := np.flatnonzero(codes < 0)):
        first = int(unseen[0])
        raise TermwiseError(
            f"Column {variable.column!r} holds {values[first]!r} in row {rows[first]}, "
            f"a level that the model was not fitted to. It knows {listed(levels)}."
        )
    return codes
