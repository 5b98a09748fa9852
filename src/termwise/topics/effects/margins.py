"""Rows of the design averaged over the documents, with some covariates set to chosen values.

Such a row times the coefficients is a predicted share, and the difference of two is an effect.
"""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import polars as pl

from termwise.base.arrays import Floats
from termwise.base.errors import TermwiseError
from termwise.columns.formulas.design import Design
from termwise.columns.formulas.formula import Formula
from termwise.columns.formulas.grammar import Variable, variables_of
from termwise.columns.formulas.variables import is_quantity
from termwise.columns.groups import as_labels
from termwise.io.frames import as_series, find_column

MAX_SETTINGS = 10_000
_FEW = 5  # values of a number, all of which are shown


@dataclass(frozen=True)
class Margins:
    design: Design
    covariates: pl.DataFrame
    weights: Floats | None

    def settings(self, over: str, by: str | None, values: Any, points: int) -> pl.DataFrame:
        """Each value of `over` with each of `by`. A number gets up to `points` by default."""
        names = [find_column(over, self.design.columns, "`over=` (from the formula)")]
        if by is not None:
            names.append(find_column(by, self.design.columns, "`by=` (from the formula)"))
        if len(set(names)) < len(names):
            raise TermwiseError("`over=` and `by=` must be two different columns.")
        first = self._spanning(names[0], points) if values is None else self._read(names[0], values)
        axes = [first, *(self._spanning(name, 3) for name in names[1:])]
        if np.prod([len(axis) for axis in axes]) > MAX_SETTINGS:
            raise TermwiseError(f"That is over {MAX_SETTINGS:,} predictions. Give fewer `values=`.")
        places = np.array(list(product(*(range(len(axis)) for axis in axes))))
        return pl.DataFrame([axis[place] for axis, place in zip(axes, places.T, strict=True)])

    def rows_at(self, settings: pl.DataFrame) -> Floats:
        """The mean row if every document had each row of `settings`, and kept its other values."""
        patterns, weights = self._patterns(settings.columns)
        rows = []
        for place in range(settings.height):
            same = np.full(len(weights), place)
            rows.append(
                weights @ self.design.matrix(patterns.with_columns(settings[same]), same + 1)
            )
        return np.array(rows)

    def average_effects(self, variable: Variable) -> Floats:
        """The mean effect of each level but the first; or of one unit more of a number."""
        patterns, weights = self._patterns([variable.column])
        numbers = np.arange(len(weights)) + 1
        values = np.eye(len(variable.levels)) if variable.levels else np.array([[0.0], [1.0]])
        rows = [weights @ self.design.matrix(patterns, numbers, {variable: one}) for one in values]
        return np.asarray(rows[1:] - rows[0])

    def _patterns(self, chosen: list[str]) -> tuple[pl.DataFrame, Floats]:
        """The distinct rows of the covariates other than `chosen`, and their weighted shares."""
        others = self.covariates.with_columns(pl.col(name).first() for name in chosen)
        weight = pl.lit(1.0) if self.weights is None else pl.Series(self.weights)
        patterns = others.select(pattern=pl.struct(others.columns), weight=weight)
        tally = patterns.group_by("pattern", maintain_order=True).sum()
        shares = tally["weight"] / tally["weight"].sum()
        return tally["pattern"].struct.unnest(), shares.to_numpy()

    def _read(self, name: str, values: Any) -> pl.Series:
        given = as_series(values, "values").alias(name)
        if given.is_empty() or given.has_nulls():
            raise TermwiseError("`values=` must hold at least one value, and no missing one.")
        own = Formula("", tuple((one,) for one in self._variables(name)))
        return own.covariates(given.to_frame(), np.arange(len(given)) + 1, self.covariates)[name]

    def _spanning(self, name: str, points: int) -> pl.Series:
        """A factor's levels; or else up to `points` values that span the column."""
        column = self.covariates[name]
        if not is_quantity(column):
            return pl.Series(name, as_labels(column).names)
        distinct = column.unique().sort()
        is_factor = any(one.innermost == "C" for one in self._variables(name))
        if len(distinct) <= max(points, _FEW) or is_factor:
            return distinct
        # Values that occur are sure to suit the formula, as a date between two waves might not.
        if points < _FEW:
            places = np.rint(np.linspace(0.1, 0.9, points) * (len(column) - 1)).astype(np.int64)
            typical = column.sort()[places].unique(maintain_order=True)
            return typical if len(typical) > 1 else distinct[[0, -1]]
        numbers = distinct.to_physical().cast(pl.Float64).to_numpy()
        places = np.searchsorted(numbers, np.linspace(numbers[0], numbers[-1], points))
        return distinct[np.unique(places)]

    def _variables(self, name: str) -> list[Variable]:
        return [one for one in variables_of(self.design.terms) if one.column == name]
