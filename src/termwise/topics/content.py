"""The word model with a content covariate (Roberts, Stewart and Airoldi 2016; Taddy 2015).

    log B[level, k, w] = m[w] + κ[k, w] + κ[level, w] + κ[level, k, w], less a normaliser,

with m the corpus's log frequencies. As in R's stm, each word's κ come from a Poisson lasso on its
expected counts, whose penalty is chosen by Akaike's criterion.
"""

import numpy as np

from termwise.base.arrays import Floats
from termwise.base.executor import blocks, run_each
from termwise.topics.em import WordParameters
from termwise.topics.kernels.lasso import fit_lassos
from termwise.topics.kernels.padded import FLOOR, Dense

_MIN_PENALTY = 1e-6


class ContentWords:
    def __init__(self, word_counts: Floats, levels: int, k: int) -> None:
        self._frequencies = word_counts / word_counts.sum() + FLOOR
        self._factors = np.ones((len(word_counts), levels + 1, k + 1))  # exp κ, as in the kernel
        self._penalties = np.zeros(len(word_counts))
        self._steps = 0

    def __call__(self, expected: Dense) -> WordParameters:
        width, k = len(self._frequencies), expected.width
        counts = expected.values.reshape(-1, width, k).transpose(1, 0, 2)
        totals = counts.sum(axis=0) + FLOOR
        # The penalties change less and less, so they are chosen at steps 1, 2, 4, 8 and so on.
        self._steps += 1
        choose = self._steps.bit_count() == 1
        by_level = np.empty((len(totals), width, k))

        def fit(words: slice) -> None:
            own, frequencies = _with_margins(counts[words]), self._frequencies[words]
            factors, penalties = self._factors[words], self._penalties[words]
            if choose:
                slopes = own - frequencies[:, None, None] * _with_margins(totals[None])
                factors[:], penalties[:] = 1, np.abs(slopes).max(axis=(1, 2)) + _MIN_PENALTY
            fit_lassos(own, totals, frequencies, choose, penalties, factors, factors[0].copy())
            rates = factors[:, :-1, :-1] * factors[:, -1:, :-1] * factors[:, :-1, -1:]
            by_level[:, words] = (rates * frequencies[:, None, None]).transpose(1, 0, 2)

        run_each(fit, blocks(width, 512))
        by_level /= by_level.sum(axis=1, keepdims=True)
        kappa = np.log(self._factors).transpose(1, 2, 0)
        return WordParameters(
            Dense.of(by_level.reshape(-1, k)),
            {"topic": kappa[-1, :-1], "level": kappa[:-1, -1], "interaction": kappa[:-1, :-1]},
        )


def _with_margins(tables: Floats) -> Floats:
    """Each table with its column sums below it, and its row sums beside it."""
    whole = np.zeros((len(tables), tables.shape[1] + 1, tables.shape[2] + 1))
    whole[:, :-1, :-1] = tables
    whole[:, -1, :-1], whole[:, :-1, -1] = tables.sum(axis=1), tables.sum(axis=2)
    return whole
