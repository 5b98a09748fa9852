"""Tables of how topic shares vary with covariates: coefficients, and predicted shares."""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import polars as pl
from scipy.special import stdtr, stdtrit

from termwise.base.arrays import Floats, Ints
from termwise.base.discoveries import benjamini_hochberg
from termwise.base.errors import TermwiseError, check_choice, check_share
from termwise.base.names import listed
from termwise.base.notes import note
from termwise.columns.formulas.design import Design
from termwise.columns.formulas.formula import Formula
from termwise.columns.formulas.variables import is_quantity
from termwise.columns.groups import as_labels
from termwise.corpus.rows import match_rows
from termwise.io.frames import as_series, find_column
from termwise.topics.blas import serial_blas
from termwise.topics.effects.contrasts import Estimates, estimate_contrasts
from termwise.topics.fitted import FittedModel

_POINTS = 50
_MOST_SETTINGS = 10_000


@dataclass(frozen=True)
class Analysis:
    """A regression of every topic's share. `moments` are as `draws` gives them."""

    design: Design
    covariates: pl.DataFrame
    rows: Ints
    moments: Floats
    errors: str
    clusters: Ints | None
    level: float

    def __post_init__(self) -> None:
        check_choice("errors", self.errors, ("robust", "classical"))
        check_share("level", self.level)

    def coefficients(self) -> pl.DataFrame:
        names = self.design.names
        found = self._estimate(np.eye(len(names)))
        p_values = 2 * stdtr(found.freedom, -np.abs(found.values / found.errors))
        p_values[0] = np.nan  # nobody asks whether a share is zero
        q_values = np.array([benjamini_hochberg(row, len(row)) for row in p_values])
        if blind := [names[place] for place in np.flatnonzero(np.isnan(found.errors[1:, 0])) + 1]:
            note(f"No standard error for {listed(blind, 5)}: one document or cluster decides it.")
        settings = pl.DataFrame({"covariate": names})
        return self._table(settings, found, "estimate", p_value=p_values, q_value=q_values)

    def predictions(self, over: str, by: str | None, values: Any) -> pl.DataFrame:
        """The mean predicted share if every document had each value, and kept its other ones."""
        what = "a prediction (from the formula)"
        names = [
            find_column(one, self.design.columns, what) for one in (over, by) if one is not None
        ]
        if len(set(names)) < len(names):
            raise TermwiseError("over and by must be two different columns.")
        axes = [self._values(name, _POINTS if name == names[0] else 3) for name in names]
        if values is not None:
            given = as_series(values, "values").alias(names[0]).to_frame()
            terms = [(one,) for term in self.design.terms for one in term if one.column == names[0]]
            if given.is_empty() or given[names[0]].has_nulls():
                raise TermwiseError("values must hold at least one value, and no missing one.")
            axes[0] = Formula("", tuple(terms)).covariates(given, np.arange(given.height) + 1)[:, 0]
        if np.prod([len(axis) for axis in axes]) > _MOST_SETTINGS:
            raise TermwiseError(
                f"That is more than {_MOST_SETTINGS:,} predictions. Give fewer values."
            )
        places = np.array(list(product(*(range(len(axis)) for axis in axes))))
        settings = pl.DataFrame([axis[place] for axis, place in zip(axes, places.T, strict=True)])

        # Documents that agree in all other covariates have the same prediction.
        others = [name for name in self.covariates.columns if name not in names]
        kinds, weights = pl.DataFrame(), np.ones(1)
        if others:
            tally = (
                self.covariates.select(kind=pl.struct(others))
                .group_by("kind", maintain_order=True)
                .len()
            )
            kinds, weights = tally["kind"].struct.unnest(), tally["len"].to_numpy() / len(self.rows)
        contrasts = []
        with serial_blas():
            for place in range(settings.height):
                same = np.full(len(weights), place)
                table = pl.DataFrame([*kinds, *settings[same]])
                contrasts.append(weights @ self.design.matrix(table, same + 1))
        settings = settings.rename(dict(zip(names, ("value", "by"), strict=False)))
        table = self._table(settings, self._estimate(np.array(contrasts)), "share")
        return table.with_columns(pl.col("share", "low", "high").clip(0, 1))

    def _values(self, name: str, points: int) -> pl.Series:
        """A factor's levels; or else up to `points` values that span the column."""
        column = self.covariates[name]
        if not is_quantity(column):
            return pl.Series(name, as_labels(column).names)
        distinct = column.unique().sort()
        steps = [one.steps for term in self.design.terms for one in term if one.column == name]
        if len(distinct) <= max(points, 5) or any(one and one[0][0] == "C" for one in steps):
            return distinct
        # Values that occur are sure to suit the formula, as a date between two waves might not.
        if points < _POINTS:
            places = np.rint(np.linspace(0.1, 0.9, points) * (len(column) - 1)).astype(np.int64)
            return column.sort()[places].unique(maintain_order=True)
        numbers = distinct.to_physical().cast(pl.Float64).to_numpy()
        places = np.searchsorted(numbers, np.linspace(numbers[0], numbers[-1], points))
        return distinct[np.unique(places)]

    def _estimate(self, contrasts: Floats) -> Estimates:
        with serial_blas():
            matrix = self.design.matrix(self.covariates, self.rows)
            robust = self.errors == "robust"
            return estimate_contrasts(matrix, contrasts, self.moments, robust, self.clusters)

    def _table(
        self, settings: pl.DataFrame, found: Estimates, name: str, **more: Floats
    ) -> pl.DataFrame:
        margin = found.errors * stdtrit(found.freedom, (1 + self.level) / 2)
        low, high = found.values - margin, found.values + margin
        figures = {name: found.values, "std_error": found.errors, "low": low, "high": high, **more}
        topics, places = np.divmod(np.arange(found.values.size), settings.height)
        return pl.DataFrame(
            [
                pl.Series("topic", topics),
                *settings[places],
                *(pl.Series(key, one.T.ravel(), nan_to_null=True) for key, one in figures.items()),
            ]
        )


def read_clusters(cluster: Any, table: pl.DataFrame, model: FittedModel) -> Ints | None:
    """Each document's cluster, from a column's name or from a label for each document."""
    rows, what = model.rows, "cluster"
    if cluster is None:
        # Passages of one text are not independent of each other.
        sources, codes = np.unique(rows, return_inverse=True)
        return codes if 1 < len(sources) < len(rows) else None
    if isinstance(cluster, str):
        values = table[find_column(cluster, table.columns, "`cluster=`")]
        what = f"Column {cluster!r}"
    else:
        values, index = as_series(cluster, what), model.corpus and model.corpus.origin.index
        values = values[match_rows(cluster, len(values), what, rows, model.dropped, index)]
    labels = as_labels(values)
    if (labels.codes < 0).any():
        row = rows[labels.codes.argmin()]
        raise TermwiseError(f"{what} has no value in row {row}. Every document needs a cluster.")
    if len(labels.names) < 2:
        raise TermwiseError(f"{what} has one value, and clustered errors need at least two.")
    return labels.codes
