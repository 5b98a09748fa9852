"""Regressions on covariates and on an intercept for each block, weighted by units' lengths."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from termwise.base.arrays import Floats, Ints

_RIDGE = 1e-12
_LONGEST_STEP = 4.0  # in log odds
_STALE = 0.25
_SETTLED = 1e-3  # in log odds
_SEPARATED = 1e-7  # a variance
_MAX_STEPS = 100


@dataclass(frozen=True)
class BlockRegression:
    """Values have a row for each stratum, and a column for each thing to be fitted."""

    blocks: Ints
    covariates: Floats  # it may have no columns
    weights: Floats

    @classmethod
    def of(cls, covariates: Floats | None, weights: Floats) -> "BlockRegression":
        """With one intercept for all."""
        scaled = np.empty((len(weights), 0))
        if covariates is not None:
            scaled = covariates - covariates.mean(axis=0)
            scaled /= scaled.std(axis=0) + 1e-9 * np.abs(covariates).max(axis=0) + 1e-300
        return cls(np.zeros(len(weights), np.int64), scaled, weights)

    def fit(self, values: Floats) -> Floats:
        """The fitted values of weighted least squares."""
        centred, inverse = self._centred_and_inverse
        slopes = inverse @ (centred.T @ (self.weights[:, None] * values))
        return self._block_means(values) + centred @ slopes

    @property
    def leverages(self) -> Floats:
        """How far each stratum's fitted value follows its own."""
        centred, inverse = self._centred_and_inverse
        spread = ((centred @ inverse) * centred).sum(axis=1)
        return self.weights * (1 / self._block_weights[self.blocks] + spread)  # type: ignore[no-any-return]

    def fit_shares(self, labels: Floats, patterns: Ints) -> Floats:
        """The fitted values of logistic regression. Strata of one pattern are alike to it."""
        shares = self._block_means(labels)
        if not self.covariates.size:
            return shares
        alike = BlockRegression(patterns, self.covariates, self.weights)
        _, first, pattern_of = np.unique(patterns, return_index=True, return_inverse=True)
        weights = alike._block_weights[patterns[first]]
        pooled = BlockRegression(self.blocks[first], self.covariates[first], weights)
        columns = zip(alike._block_means(labels)[first].T, shares[first].T, strict=True)
        return np.column_stack([pooled._logistic(*column) for column in columns])[pattern_of]

    def _logistic(self, labels: Floats, shares: Floats) -> Floats:
        """Iteratively reweighted least squares. Where labels are separated, shares reach 0 or 1."""

        def loss(log_odds: Floats) -> float:
            return float(self.weights @ (np.logaddexp(0, log_odds) - labels * log_odds))

        shares = shares.clip(1e-12, 1 - 1e-12)
        log_odds = np.log(shares / (1 - shares))
        least, used = loss(log_odds), np.zeros(len(labels))
        for _ in range(_MAX_STEPS):
            variances = shares * (1 - shares)
            # The cross products are most of the work, and serve until the variances have moved.
            if np.max(np.abs(variances - used) / (variances + used)) > _STALE:
                used = variances
                weighted = BlockRegression(self.blocks, self.covariates, self.weights * used)
            step = weighted.fit(((labels - shares) / used)[:, None])[:, 0]
            settled = np.all((np.abs(step) < _SETTLED) | (variances < _SEPARATED))
            step /= max(np.abs(step[variances > 1e-4]).max(initial=0) / _LONGEST_STEP, 1)
            while (trial := loss(log_odds + step)) > least and np.abs(step).max() > 1e-6:
                step /= 2
            log_odds, least = log_odds + step, trial
            shares = 1 / (1 + np.exp(-log_odds.clip(-27, 27)))
            if settled:
                break
        return shares

    @cached_property
    def _block_weights(self) -> Floats:
        return np.maximum(np.bincount(self.blocks, self.weights), 1e-300)

    def _block_means(self, values: Floats) -> Floats:
        n_blocks, width = len(self._block_weights), values.shape[1]
        if n_blocks == 1:
            return np.broadcast_to(self.weights @ values / self._block_weights, values.shape)
        places = (self.blocks[:, None] * width + np.arange(width)).ravel()
        sums = np.bincount(places, (self.weights[:, None] * values).ravel(), n_blocks * width)
        return (sums.reshape(n_blocks, width) / self._block_weights[:, None])[self.blocks]

    @cached_property
    def _centred_and_inverse(self) -> tuple[Floats, Floats]:
        """Covariates less their blocks' means, and the inverse of their cross products."""
        centred = self.covariates - self._block_means(self.covariates)
        products = (centred.T * self.weights) @ centred
        ridge = _RIDGE * self.weights.sum() * np.eye(len(products))
        return centred, np.linalg.inv(products + ridge)
