"""Documents' shares on short texts: a Dirichlet prior, and each word left out of its own update.

A few words say little of a document's shares, so their posterior is far from normal, and a mode
that already contains a word draws that word too strongly to its topic.

The topics are fitted under one prior for all documents, so covariates cannot shape them.
The prior's centre is regressed on the covariates afterwards.
"""

from functools import partial

import numpy as np

from termwise.base.arrays import Floats
from termwise.topics.data import TopicData
from termwise.topics.kernels.leave_one_out import sweep
from termwise.topics.kernels.padded import FLOOR, Dense, Rows
from termwise.topics.kernels.products import times
from termwise.topics.model import softmax
from termwise.topics.regression import RidgeRegression
from termwise.topics.start import pair_weights

# Topics fitted to few words overstate how alike a document's words are, and so its concentration
# comes out too low.
_MIN_CONCENTRATION = 2.0
_SWEEPS = 20  # over a document whose topics and prior are fixed
_MAX_STEPS, _SETTLED = 30, 0.02  # of the regression; and a change in a log share that ends it


class Dirichlet:
    """The prior, which is its concentration; and each document's expected count in each topic."""

    maximises_bound, warm_up = False, 0

    def __init__(self, data: TopicData, k: int) -> None:
        self.data = data
        self.prior = _MIN_CONCENTRATION
        self.counts = np.outer(data.lengths, np.full(k, 1 / k))

    def expect(self, topics: Dense, iteration: int, is_last: bool) -> tuple[float, Dense]:
        """The E-step. Returns each word's log probability given its document's others, summed;
        and the expected counts."""
        priors = Dense.of(self.prior * self._centre()[None])
        step = partial(_expect, topics=topics, priors=priors)
        lengths = self.data.lengths
        bound = -lengths @ np.log(np.maximum(lengths - 1, 0) + self.prior)
        expected = Dense.zeros(*topics.values.shape)
        for documents, found in self.data.map(step, self.counts, by_level=True):
            self.counts[documents], own_bound, counts = found
            bound += own_bound
            expected += counts
        return float(bound), expected

    def sizes(self) -> Floats:
        """Each topic's words."""
        return np.ones(len(self.counts)) @ self.counts

    def _centre(self) -> Floats:
        """The topics' shares of all words, with one more word each so that none is ever zero."""
        sizes = self.sizes() + 1
        return np.asarray(sizes / sizes.sum())

    def maximise(self, iteration: int, is_last: bool) -> None:
        """Nothing: the likelihood above would drive the concentration to zero."""

    def learn_concentration(self, topics: Dense) -> None:
        """For fitting the topics. One that outweighs a document's words makes them too sharp."""
        most = 1 + float(self.data.lengths.mean()) / 5
        self.prior = max(min(self._matched_concentration(topics), most), _MIN_CONCENTRATION)

    def _matched_concentration(self, topics: Dense) -> float:
        """Match how alike two words of one document are, which needs no approximation.

        With concentration A, the two are drawn from one topic with probability 1 / (A + 1), and
        otherwise independently. With sizes m and frequencies p, the likeness of words v and w is
        Σ_k m_k B_kv B_kw / (p_v p_w), and its mean over independent words is 1.
        """
        sizes = self._centre()
        average = topics.values.reshape(-1, self.data.width, topics.width).mean(axis=0)
        by_word = average * np.sqrt(sizes)
        lifts = by_word / (average @ sizes + FLOOR)[:, None]
        if_same = ((lifts.T @ by_word) ** 2).sum()
        columns = Dense.of(np.column_stack([lifts, (lifts**2).sum(axis=1)]))
        found = sum(own for _, own in self.data.map(partial(_likeness, columns=columns)))
        words = self.data.lengths[self.data.lengths > 1].sum()
        same = (found / max(words, 1) - 1) / max(if_same - 1, FLOOR)
        return float(min(1 / max(same, FLOOR) - 1, 2 * topics.width))

    def fit_prevalence(self, topics: Dense) -> tuple[Floats, Floats, float]:
        """Γ, Σ and the concentration, once the topics are fixed.

        Γ is a multinomial regression of the posterior mean shares, by Fisher scoring.
        """
        regression, k = RidgeRegression(self.data.design), topics.width
        self.prior = max(self._matched_concentration(topics), min(k / 10, _MIN_CONCENTRATION))
        logs = np.zeros((regression.basis.shape[1], k))  # coefficients of every log share
        for _ in range(_MAX_STEPS):
            sizes = self._centre()
            step = partial(_score, topics=topics, logs=logs, concentration=self.prior, sizes=sizes)
            moments, products = np.zeros((k, k)), np.zeros_like(logs)
            for documents, found in self.data.map(
                step, regression.basis, self.counts, by_level=True
            ):
                self.counts[documents] = found[0]
                moments += found[1]
                products += found[2]
            target, covariance = regression.fit(moments, products)
            changes = regression.basis @ (target - logs)
            longest = np.maximum(changes.max(axis=0), -changes.min(axis=0))
            logs += (target - logs) / np.maximum(longest, 1)
            if longest.max() < _SETTLED:
                break
        ratios = np.vstack([np.eye(k - 1), -np.ones(k - 1)])  # to the last topic
        covariance = ratios.T @ (covariance + 1e-6 * np.eye(k)) @ ratios
        return regression.in_design_units(logs @ ratios), covariance, self.prior


def posterior_means(
    rows: Rows, log_ratios: Floats, *, topics: Dense, concentration: float
) -> Floats:
    """Documents' shares, from a start that depends on nothing but their priors."""
    centres = softmax(log_ratios)
    priors, counts = Dense.of(concentration * centres), Dense.of(rows.lengths[:, None] * centres)
    unused = Dense.zeros(*topics.values.shape)
    for _ in range(_SWEEPS):
        sweep(rows, topics, priors, counts, unused)
    return (counts.values + priors.values) / (rows.lengths + concentration)[:, None]


def _expect(
    rows: Rows, counts: Floats, *, topics: Dense, priors: Dense
) -> tuple[Floats, float, Dense]:
    updated, expected = Dense.of(counts), Dense.zeros(*topics.values.shape)
    return updated.values, sweep(rows, topics, priors, updated, expected), expected


def _likeness(rows: Rows, columns: Dense) -> float:
    """For each word, its mean likeness to the document's other words; summed."""
    sums = times(rows, columns).values
    pairs = (sums[:, :-1] ** 2).sum(axis=1) - sums[:, -1]
    return float(pairs @ pair_weights(rows))


def _score(
    rows: Rows, basis: Floats, counts: Floats, *,
    topics: Dense, logs: Floats, concentration: float, sizes: Floats,
) -> tuple[Floats, Floats, Floats]:  # fmt: skip
    """The new counts; and zᵀz and basisᵀz, where z is the regression's working response."""
    working = basis @ logs
    centres = softmax(working[:, :-1] - working[:, -1:])
    counts = _expect(rows, counts, topics=topics, priors=Dense.of(concentration * centres))[0]
    shares = (counts + concentration * centres) / (rows.lengths + concentration)[:, None]
    working += (shares - centres) / np.maximum(centres, sizes)
    return counts, working.T @ working, basis.T @ working
