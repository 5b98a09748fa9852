"""Conditions on rows, such as `year >= 1990 and party in (Labour, Green)`.

Nothing is evaluated as code. Text is compared as labels are, regardless of case and stray spaces,
and numbers and dates by value, whether or not the file stores them as such.
"""

import operator
import re
from collections.abc import Iterable
from difflib import get_close_matches
from functools import cached_property
from typing import Any

import polars as pl

from termwise.base.arrays import Bools
from termwise.base.errors import TermwiseError
from termwise.base.limits import MAX_GROUPS
from termwise.base.names import listed, loosely
from termwise.base.notes import note
from termwise.columns.conditions import Clause, Operand, parse
from termwise.columns.groups import as_labels, label_keys
from termwise.columns.values import AmbiguousError, Notation, as_quantity, odd_cell
from termwise.io.frames import as_text, find_column

_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_NUMBER = re.compile(r"[-+]?((0|[1-9]\d*)(\.\d+)?|\.\d+)")
_PERIODS = {r"\d{4}-\d\d?": "1mo", r"\d{4}-?[qQ]\d": "1q"}
_LONGEST_LABEL = 200  # characters


class Condition:
    """A column is typed by all its rows. So `cells` of each batch are gathered before `holds`."""

    def __init__(self, text: str, notation: Notation) -> None:
        self._steps, self._notation = parse(text), notation
        self._clauses = list(
            dict.fromkeys(step for step in self._steps if isinstance(step, Clause))
        )
        self.names = [clause.column for clause in self._clauses]

    def cells(self, frame: pl.DataFrame) -> pl.DataFrame:
        """As little of these rows as the clauses need: never whole texts."""
        longest = max(
            [len(value.text) for clause in self._clauses for value in clause.values], default=0
        )
        cells = {}
        for clause in self._clauses:
            column = frame[name := find_column(clause.column, frame.columns, "`where=`")]
            if column.dtype == pl.List(pl.String) and clause.operator in ("contains", "missing"):
                column = column.list.join(" ")
            if clause.operator == "contains":
                part = loosely(clause.values[0].text)
                cells[str(clause)] = label_keys(column).str.contains(part, literal=True)
            elif column.dtype == pl.String:
                cells[name] = column.str.strip_chars().str.head(longest + _LONGEST_LABEL) + ""
            else:
                cells[name] = column
        return pl.DataFrame(cells)

    def holds(self, cells: pl.DataFrame) -> Bools:
        """A clause about a missing value is null: neither it nor its opposite holds."""
        columns = {column.name: _Column(column, self._notation) for column in cells}
        results: list[pl.Series] = []
        for step in self._steps:
            if step == "not":
                results.append(~results.pop())
            elif isinstance(step, str):
                combine = operator.and_ if step == "and" else operator.or_
                results.append(combine(results.pop(), results.pop()))
            elif step.operator == "contains":
                results.append(cells[str(step)])
            else:
                results.append(columns[find_column(step.column, cells.columns, "")].meets(step))
        holds = results.pop().fill_null(False).to_numpy()
        for column in columns.values():
            column.report_absent(is_fatal=not holds.any())
        return holds


class _Column:
    def __init__(self, cells: pl.Series, notation: Notation) -> None:
        self._cells, self._notation = cells, notation
        self._absent: list[str] = []  # values that were sought, and that no row has

    @cached_property
    def _keys(self) -> pl.Series:
        return label_keys(self._cells)

    @cached_property
    def _quantity(self) -> pl.Series:
        values = as_quantity(self._cells, self._notation)
        if values.dtype == pl.Datetime:
            return values.dt.replace_time_zone(None)
        if values.dtype.is_integer():
            return values.cast(pl.Int128)
        # By way of text, a 32-bit 0.1 becomes the 0.1 that was typed.
        return (
            values.cast(pl.String).cast(pl.Float64).fill_nan(None)
            if values.dtype.is_numeric()
            else values
        )

    def meets(self, clause: Clause) -> pl.Series:
        if clause.operator == "missing":
            return self._keys.is_null()
        if clause.operator == "in":
            return self._among(clause.values)
        text = clause.values[0].text
        if found := self._as_bound(text):
            return _ORDERS[clause.operator](self._in_units(found[0]), found[1])  # type: ignore[no-any-return]
        if (odd := odd_cell(self._cells)) is None:  # nothing here but blanks and NA
            return pl.Series(dtype=pl.Boolean).clear(len(self._cells))
        raise TermwiseError(
            f"`where=` cannot compare column {self._cells.name!r}, which holds {odd!r}, with "
            f"{text!r}. < and > need numbers, or dates such as 2020-12-31, on both sides."
        )

    def _as_bound(self, text: str) -> tuple[str, Any] | None:
        """The unit and the value of a number or date. A year or a month means all of it."""
        kind = self._quantity.dtype
        if kind.is_numeric() and _NUMBER.fullmatch(text):
            is_exact = kind.is_integer() and re.fullmatch(r"[-+]?\d{1,30}", text)
            return "", int(text) if is_exact else float(text)
        notation = Notation("point", self._notation.date_order)
        bound = as_quantity(pl.Series(self._cells.name, [text]), notation)
        if kind.is_numeric() and bound.dtype.is_numeric():
            return "", bound[0]
        if kind in (pl.Date, pl.Datetime):
            if bound.dtype.is_integer() and len(text) <= 4:
                return "year", bound[0]
            if bound.dtype.is_temporal():
                units = [unit for form, unit in _PERIODS.items() if re.fullmatch(form, text)]
                units.append("1d" if bound.dtype == pl.Date else "1s")
                return units[0], bound.cast(pl.Datetime)[0]
        return None

    def _in_units(self, unit: str) -> pl.Series:
        if unit == "year":
            return self._quantity.dt.year()
        return self._quantity.cast(pl.Datetime).dt.truncate(unit) if unit else self._quantity

    def _among(self, values: Iterable[Operand]) -> pl.Series:
        """Rows that are spelled as one of `values` is, or else equal it as a number or date."""
        keys = {loosely(value.text): value for value in values}
        holds = self._keys.is_in(list(keys))
        found = set(self._keys.filter(holds).unique())
        bounds: dict[str, dict[str, Any]] = {}
        for key, value in keys.items():
            is_number = _NUMBER.fullmatch(key) and not (value.quoted and key in found)
            try:
                if (is_number or re.match(r"\d+[-/q]\d", key)) and (bound := self._as_bound(key)):
                    bounds.setdefault(bound[0], {})[key] = bound[1]
            except AmbiguousError:
                if key not in found:
                    raise
        for unit, wanted in bounds.items():
            in_units = self._in_units(unit)
            met = set(wanted.values()).intersection(in_units.unique())
            equal = in_units.is_in(
                pl.Series(list(met), strict=False).cast(in_units.dtype).implode()
            )
            # A code such as 002 equals only itself.
            holds |= (equal & ~self._keys.str.contains(r"^0\d+$")).fill_null(False)
            found |= {key for key, bound in wanted.items() if bound in met}
        self._check_spelling([value.text for key, value in keys.items() if key not in found])
        return holds

    def report_absent(self, is_fatal: bool) -> None:
        if not self._absent:
            return
        name, sought = self._cells.name, listed(self._absent, 5)
        message = f"No row has {sought} in column {name!r}, which `where=` tests."
        if is_fatal:
            present = listed(as_labels(self._cells).names) or "all missing"
            raise TermwiseError(f"{message} Its values are {present}.")
        note(message)

    def _check_spelling(self, absent: list[str]) -> None:
        """A value that no row has may be mistyped. "wave 3" is no slip for "wave 2", though."""
        name, labels = self._cells.name, self._keys.drop_nulls().unique()
        for text in absent[:20] if len(labels) <= MAX_GROUPS else []:
            for near in get_close_matches(loosely(text), labels, 1, 0.8):
                if re.sub(r"\d", "", near) != re.sub(r"\d", "", loosely(text)):
                    spelling = as_text(self._cells.filter(self._keys == near))[0]
                    raise TermwiseError(
                        f"No row has {text!r} in column {name!r}, as `where=` expects. "
                        f"Did you mean {spelling!r}?"
                    )
        self._absent += absent
