"""Tables of how topic shares vary with covariates: effects, predicted shares and contrasts."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import polars as pl

from termwise.base.arrays import Bools, Floats
from termwise.base.discoveries import benjamini_hochberg
from termwise.base.errors import TermwiseError
from termwise.base.names import listed
from termwise.base.notes import note
from termwise.topics.blas import serial_blas
from termwise.topics.effects.least_squares import Estimates, Outcome, estimate_contrasts
from termwise.topics.effects.margins import MAX_SETTINGS, Margins
from termwise.topics.effects.terms import effects_of
from termwise.topics.stability import STABLE

_POINTS = 50  # of a curve


@dataclass(frozen=True)
class Analysis:
    """A regression of every topic's share on the design `matrix`."""

    margins: Margins
    matrix: Floats
    outcome: Outcome
    level: float
    stability: Floats | None  # each topic's
    clustered_by: str | None

    def effects(self) -> pl.DataFrame:
        with serial_blas():
            effects = effects_of(self.margins)
        names = [effect.name for effect in effects]
        contrasts = np.array([effect.contrast for effect in effects])
        table = self._tests(
            pl.DataFrame({"covariate": names}), contrasts, [e.family for e in effects]
        )
        untested = table.filter(pl.col("std_error").is_null())["covariate"]
        if lacking := list(dict.fromkeys(untested)):
            note(f"No standard error for {listed(lacking, 5)}: one document or cluster decides it.")
        units = pl.Series("unit", [effect.unit for effect in effects], pl.String)
        return table.with_columns(units[np.arange(table.height) % len(effects)])

    def predictions(self, over: str, by: str | None, values: Any) -> pl.DataFrame:
        settings = self.margins.settings(over, by, values, _POINTS)
        with serial_blas():
            found = self._estimate(self.margins.rows_at(settings))
        settings.columns = ["value", "by"][: settings.width]
        table = self._table(settings, found, "share")
        return table.with_columns(pl.col("share", "low", "high").clip(0, 1))

    def contrasts(self, over: str, by: str | None, values: Any) -> pl.DataFrame:
        """Each value of `over` less each earlier one, at each level of `by`."""
        settings = self.margins.settings(over, by, values, 2).unique(maintain_order=True)
        count = settings[:, 0].n_unique()
        if not 1 < count < (2 * MAX_SETTINGS * count / settings.height) ** 0.5:
            raise TermwiseError(
                f"Give {'two or more' if count < 2 else 'fewer'} different `values=` to contrast."
            )
        places = np.arange(settings.height).reshape(count, -1)
        earlier, later = (
            places[list(one)].ravel() for one in zip(*combinations(range(count), 2), strict=True)
        )
        with serial_blas():
            rows = self.margins.rows_at(settings)
        settings.columns = ["value", "by"][: settings.width]
        pairs = settings[later].insert_column(1, settings["value"][earlier].alias("against"))
        return self._tests(pairs, rows[later] - rows[earlier], [over] * len(later))

    def _estimate(self, contrasts: Floats) -> Estimates:
        with serial_blas():
            return estimate_contrasts(self.matrix, contrasts, self.outcome)

    def _tests(
        self, settings: pl.DataFrame, contrasts: Floats, families: list[str | None]
    ) -> pl.DataFrame:
        found = self._estimate(contrasts)
        p_values = found.p_values()
        p_values[[family is None for family in families]] = np.nan
        q_values = corrected(p_values, families)
        table = self._table(settings, found, "estimate", p_value=p_values, q_value=q_values)
        stable = self._stable(found)
        return table.with_columns(
            stable=pl.lit(None, pl.Boolean) if stable is None else pl.Series(stable.T.ravel())
        )

    def _stable(self, found: Estimates) -> Bools | None:
        """An effect is stable if its topic is, and most refits leave it within its interval or
        half its own size."""
        if self.stability is None or self.outcome.mixing is None:
            return None
        moves = np.median(np.abs(found.values @ self.outcome.mixing - found.values), axis=0)
        allowed = np.fmax(found.half_widths(0.95), np.abs(found.values) / 2)
        return np.asarray((moves <= allowed) & (self.stability >= STABLE))

    def _table(
        self, settings: pl.DataFrame, found: Estimates, name: str, **more: Floats
    ) -> pl.DataFrame:
        half_width = found.half_widths(self.level)
        low, high = found.values - half_width, found.values + half_width
        figures = {name: found.values, "std_error": found.errors, "low": low, "high": high, **more}
        topics, places = np.divmod(np.arange(found.values.size), settings.height)
        return pl.DataFrame(
            [
                pl.Series("topic", topics),
                *settings[places],
                *(pl.Series(key, one.T.ravel(), nan_to_null=True) for key, one in figures.items()),
            ]
        )


def corrected(p_values: Floats, families: list[str | None]) -> Floats:
    """q-values for effects × topics, over all the topics and effects of each family."""
    q_values = np.full_like(p_values, np.nan)
    for family in set(families):
        tested = (np.array(families) == family)[:, None] & ~np.isnan(p_values)
        q_values[tested] = benjamini_hochberg(p_values[tested], int(tested.sum()))
    return q_values
