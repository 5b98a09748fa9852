"""Contrasts in which π differs from unit to unit: within clusters, adjusted, or along a number."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from termwise.base.arrays import Bools, Floats, Ints
from termwise.base.executor import blocks
from termwise.keyness.contrasts import MIN_UNITS, Damped, SideSums, imbalance
from termwise.keyness.damping import spread, sum_weighted
from termwise.keyness.regression import BlockRegression
from termwise.keyness.units import Units

_GROUPS_AT_ONCE = 32
_COMMON = 10  # a word in one of so many strata gets a regression, which would gain others little
# Words are regressed about 32 at a time, but within these numbers of words × strata.
_DENSE_WORDS, _DENSE_CELLS = 32, (80_000, 500_000)
_NEGLIGIBLE = 0.01  # a residual below this share of its usual size counts no unit
_ENOUGH_WITHIN = 1 / 3  # of a label's variance


def adjusted_contrasts(units: Units, shown: Ints) -> Iterator["AdjustedContrast"]:
    """Contrasts for a few groups at a time, so that no array is units × all groups."""
    overall = BlockRegression.of(units.covariates, units.exposures)
    if units.along is not None:
        regression = _by_cluster(units, overall)[0] if units.crossing else overall
        yield TrendContrast(units, regression, units.along)
        return
    for block in blocks(len(shown), _GROUPS_AT_ONCE):
        groups = shown[block]
        labels = (units.groups[:, None] == groups).astype(float)
        choices = [(overall, np.ones(len(groups), np.bool_))]
        if units.crossing:
            within, between = _by_cluster(units, overall)
            enough = _variances(within, labels) >= _ENOUGH_WITHIN * _variances(overall, labels)
            choices = [(within, enough), (between, ~enough)]
        for regression, chosen in choices:
            if chosen.any():
                shares = regression.fit_shares(labels[:, chosen], units.patterns)
                variances = shares * (1 - shares)
                moments = variances, variances * (1 - shares), variances * shares
                residuals = labels[:, chosen] - shares
                usual = np.abs(
                    labels[:, chosen] - np.average(labels[:, chosen], 0, units.exposures)
                )
                yield AdjustedContrast(units, regression, groups[chosen], residuals, usual, moments)


def _by_cluster(units: Units, overall: BlockRegression) -> tuple[BlockRegression, BlockRegression]:
    """The two ways to compare units whose clusters cross groups.

    Within clusters: each is a block, and those that keep to one group share another. Between
    clusters, for a group that seldom meets the others in one: each counts by its largest part.
    """
    assert units.clusters is not None
    parts = np.bincount(units.clusters)[units.clusters]
    within = np.unique(np.where(parts > 1, units.clusters, -1), return_inverse=True)[1]
    by_size = np.argsort(-units.lengths, kind="stable")
    largest = by_size[np.unique(units.clusters[by_size], return_index=True)[1]]
    weights = np.zeros(len(parts))
    weights[largest] = units.exposures[largest]
    return replace(overall, blocks=within), replace(overall, weights=weights)


def _variances(regression: BlockRegression, labels: Floats) -> Floats:
    alone = replace(regression, covariates=regression.covariates[:, :0])
    return regression.weights @ (labels - alone.fit(labels)) ** 2


class AdjustedContrast:
    """Residuals r are strata × groups. `moments` are what the null expects of r⁺, r⁺² and r⁻²."""

    def __init__(
        self,
        units: Units,
        regression: BlockRegression,
        groups: Ints,
        residuals: Floats,
        usual: Floats,
        moments: tuple[Floats, ...],
    ) -> None:
        self._units, self._regression, self.groups = units, regression, groups
        counted = regression.weights[:, None] > 0
        sides = np.maximum([residuals, -residuals], 0) * counted
        sizes = units.sizes @ (sides > _NEGLIGIBLE * usual)
        self.units, self.tested = sizes[0], sizes.min(axis=0) >= MIN_UNITS
        sides[sides < 1e-5 * usual] = 0  # rounding, or what is left of a separated label
        words, sizes = (one @ sides + 1e-100 for one in (units.exposures, units.sizes))
        self._lengths = units.exposures / units.sizes
        self._evenness = (units.exposures * self._lengths) @ sides**2 / words**2
        lengths = (words / sizes)[:, None]
        deviations = units.sizes @ (sides * (self._lengths[:, None] - lengths)) ** 2
        self._imbalance = imbalance(words / sizes, deviations / words**2)

        mean, *squares = (moment * counted for moment in moments)
        self._for_counts = np.hstack([*sides], dtype=np.float32)
        self._for_damped = np.hstack([*sides, mean], dtype=np.float32)
        self._for_squares = np.hstack([*squares, *sides**2], dtype=np.float32)
        # A unit pulls the fit towards itself, which shrinks its residual.
        self._inflation = 1 / np.maximum(1 - regression.leverages / units.sizes, 1e-3)

    def test(self, damped: Damped, words: Ints, groups: Ints) -> Floats:
        columns = np.searchsorted(self.groups, groups)
        return self._sides(damped, words, columns).test(
            damped.elasticity[words], damped.length_elasticity[words]
        )

    def _sides(self, damped: Damped, words: Ints, columns: Ints) -> SideSums:
        def pick(sums: Floats) -> Floats:
            by_group = sums.reshape(len(sums), -1, len(self.groups))
            return by_group[words, :, columns].T.astype(float)

        counts, values, squares, least = damped.values
        sizes = np.diff(damped.cells.bounds)
        common = sizes * _COMMON >= len(self._units.groups)
        # A rare word's residuals are its damped counts, as little is expected of any unit.
        least = np.where(np.repeat(common, sizes), least, squares)
        least = pick(_product(damped, least, self._for_squares))
        residuals = pick(self._residual_squares(damped, common))
        totals = pick(_product(damped, values, self._for_damped))
        expected, evenness = totals[2] + 1e-30, self._evenness[:, columns]
        return SideSums(
            pick(_product(damped, counts, self._for_counts)),
            totals[:2],
            np.maximum(residuals[:2], least[:2]),
            np.where(common[words], residuals[2:], least[2:] + expected**2 * evenness),
            least[2:],
            evenness,
            expected,
            self._imbalance[columns],
        )

    def _residual_squares(self, damped: Damped, common: Bools) -> Floats:
        """Regress each common word on the covariates, and sum its weighted squared residuals."""
        units, cells = self._units, damped.cells
        sums = np.zeros((len(common), self._for_squares.shape[1]), np.float32)
        chosen, height = np.flatnonzero(common), len(units.groups)
        at_once = int(np.clip(_DENSE_WORDS * height, *_DENSE_CELLS)) // height + 1
        for block in blocks(len(chosen), at_once):
            totals, squares = np.zeros((2, len(chosen[block]), height))
            for values, dense in (damped.values[1], totals), (damped.values[2], squares):
                spread(cells.bounds, cells.strata, values, chosen[block], dense)
            fitted = self._regression.fit((totals / units.exposures).T).T * self._lengths
            residuals = (squares + fitted * (units.sizes * fitted - 2 * totals)) * self._inflation
            # In a small block a real excess swells every residual, but no variance exceeds Σ y².
            both = (one.astype(np.float32) @ self._for_squares for one in (residuals, squares))
            sums[chosen[block]] = np.minimum(*both)
        return sums


class TrendContrast(AdjustedContrast):
    """A number in place of a label. Group 0 gets each word's slope, and group 1 its negative."""

    def __init__(self, units: Units, regression: BlockRegression, along: Floats) -> None:
        weights = regression.weights / regression.weights.sum()
        residuals = along[:, None] - regression.fit(along[:, None])
        usual = np.sqrt(weights @ (along - weights @ along) ** 2)
        # The residuals' spread may differ with the covariates, while their shape is taken not to.
        spreads = np.maximum(regression.fit(np.abs(residuals)), _NEGLIGIBLE * usual + 1e-300)
        both = np.hstack([residuals, -residuals])
        above, below = np.maximum([both / spreads, -both / spreads], 0)
        moments = (
            spreads * (weights @ above),
            spreads**2 * (weights @ above**2),
            spreads**2 * (weights @ below**2),
        )
        # Values were rounded, so larger residuals than a label's count as none.
        super().__init__(units, regression, np.arange(2), both, 3 * usual, moments)
        self._spreads = np.hstack([spreads, spreads**2], dtype=np.float32)
        self._usual_spread = weights @ spreads[:, 0] ** 2 / (weights @ spreads[:, 0])
        if self.tested.all():
            self._ratios, self._slopes = _ratios_of_slopes(residuals[:, 0], weights)

    def test(self, damped: Damped, words: Ints, groups: Ints) -> Floats:
        found = super().test(damped, words, groups)
        if self.tested.all():
            first, second = _product(damped, damped.values[1], self._spreads)[words].T
            signs, ratios = 1 - 2 * groups, found[:3]
            slopes = signs * np.interp(signs * ratios, self._ratios, self._slopes)
            slopes *= self._usual_spread * first / second
            found[:3] = np.where(np.isinf(ratios), ratios, slopes)
        return found


def _ratios_of_slopes(residuals: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The log of a / b for a word whose rate is proportional to exp(slope × residual)."""
    sizes, edges = np.histogram(residuals, 1024, weights=weights)
    values = ((edges[1:] + edges[:-1]) / 2)[sizes > 0]
    slopes = np.sinh(np.linspace(-8, 8, 321)) / np.abs(values).max() / 4
    terms = np.log(sizes[sizes > 0] * np.abs(values) + 1e-300) + slopes[:, None] * values
    a, b = (np.logaddexp.reduce(terms[:, side], axis=1) for side in (values > 0, values < 0))
    return a - b - (a - b)[len(slopes) // 2], slopes


def _product(damped: Damped, values: Floats, weights: Floats) -> Floats:
    cells = damped.cells
    sums = np.zeros((len(cells.words), weights.shape[1]), np.float32)
    sum_weighted(cells.bounds, cells.strata, values, np.ascontiguousarray(weights), sums)
    return sums
