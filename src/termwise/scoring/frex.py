"""FREX and James-Stein shrinkage, as R stm's `calcfrex` and `js.estimate` define them."""

from collections.abc import Callable
from functools import reduce
from operator import iadd
from typing import Any

import numpy as np

from termwise.base.arrays import Floats, Ints
from termwise.base.compiled import kernel
from termwise.base.errors import check_share
from termwise.base.executor import blocks, run_each, stream
from termwise.scoring.checks import check_word_counts, probabilities_from_logs, topic_blocks
from termwise.scoring.ranks import rank_into, scratch

# Shares that are equal on paper, such as 1/3 and 2/6, differ by up to this much after rounding.
SHARE_TOLERANCE = 4e-15
_ROWS_A_TASK = 8
_CELLS_A_TASK = 500_000


def frex(logbeta: Any, frequency_weight: float = 0.5, word_counts: Any = None) -> Floats:
    """Score each word in each topic for being both frequent in it and exclusive to it.

    Parameters
    ----------
    logbeta : array_like
        Natural logs of word probabilities, topics × words.
    frequency_weight : float, default 0.5
        FREX's weight on frequency, from 0 to 1. The rest is on exclusivity.
    word_counts : array_like, optional
        How often each word occurs. If given, rare words count as less exclusive; see
        `labels.james_stein`.

    Returns
    -------
    ndarray
        Scores from 0 to 1, topics × words.

    Examples
    --------
    >>> logbeta = np.log([[0.6, 0.3, 0.1], [0.5, 0.1, 0.4]])
    >>> tw.frex(logbeta).round(2)
    array([[0.8 , 0.8 , 0.33],
           [0.8 , 0.33, 0.8 ]])
    """
    check_share("frequency_weight", frequency_weight)
    matrix, ranker = _prepare(logbeta, word_counts)
    return _replace_rows(matrix, lambda row: ranker.scores(row, frequency_weight, row))


def james_stein(logbeta: Any, word_counts: Any) -> Floats:
    """Each topic's share of each word, shrunk towards equal shares where the word is rare.

    Parameters
    ----------
    logbeta : array_like
        Natural logs of word probabilities, topics × words.
    word_counts : array_like
        How often each word occurs in the corpus.

    Returns
    -------
    ndarray
        Shares, topics × words. Each column sums to 1.

    Examples
    --------
    >>> logbeta = np.log([[0.6, 0.3, 0.1], [0.5, 0.1, 0.4]])
    >>> tw.labels.james_stein(logbeta, [100, 40, 2]).round(2)
    array([[0.5 , 0.73, 0.5 ],
           [0.5 , 0.27, 0.5 ]])
    """
    matrix, ranker = _prepare(logbeta, word_counts)
    return _replace_rows(matrix, lambda row: np.copyto(row, ranker.shares(row)))


def harmonic(frequency: Floats, exclusivity: Floats, frequency_weight: float) -> Floats:
    """FREX from its two ranks: 1 / (w/F + (1 - w)/E)."""
    return _combine(frequency.copy(), exclusivity.copy(), float(frequency_weight))


def _combine(frequency: Floats, exclusivity: Floats, weight: float) -> Floats:
    """`harmonic`, written over its arguments."""
    np.divide(weight, frequency, out=frequency)
    frequency += np.divide(1 - weight, exclusivity, out=exclusivity)
    np.reciprocal(frequency, out=frequency)
    return frequency


class Frex:
    """The two ranks behind FREX, a row at a time, so that no rows × words array is needed.

    `row(k)` gives row k's probabilities as float64. It is called from any thread: once a row here
    (twice with `word_counts`), and once more by each `ranks`.
    """

    def __init__(
        self, row: Callable[[int], Floats], n_rows: int, word_counts: Floats | Ints | None
    ) -> None:
        self.row, self.n_rows = row, n_rows
        self.totals = sum_rows(row, n_rows)
        # A word that no row uses has no shares of its own, so it gets equal ones.
        self._shrinkage = (self.totals == 0).astype(np.float64)
        self._divisors = self.totals + self._shrinkage
        if word_counts is not None:
            np.maximum(self._shrinkage, self._james_stein(word_counts), out=self._shrinkage)

    def shares(self, probabilities: Floats) -> Floats:
        """One row's shrunk share of each word. This thread's next call reuses the array."""
        shares = scratch("shares", len(probabilities))
        _shrink(probabilities, self._divisors, self._shrinkage, 1 / self.n_rows, shares)
        return shares

    def ranks(self, k: int, words: Ints | None = None) -> tuple[Floats, Floats]:
        """F and E in row k of these words, or of all: average ranks among all V words, over V."""
        probabilities = np.ascontiguousarray(self.row(k))
        both = self._rank(probabilities, scratch("frequency", len(probabilities)))
        frequency, exclusivity = (one.copy() if words is None else one[words] for one in both)
        return frequency, exclusivity

    def scores(self, probabilities: Floats, frequency_weight: float, out: Floats) -> Floats:
        """The FREX of all of a row's words, written into `out`, which may be the row itself."""
        return _combine(*self._rank(probabilities, out), float(frequency_weight))

    def _rank(self, probabilities: Floats, frequency: Floats) -> tuple[Floats, Floats]:
        shares = self.shares(probabilities)
        return rank_into(frequency, probabilities), rank_into(shares, shares, SHARE_TOLERANCE)

    def _james_stein(self, word_counts: Floats | Ints) -> Floats:
        """λ = Σ p(1 - p)/(n - 1) ÷ Σ (p - 1/K)², within [0, 1], and 1 where n ≤ 1."""

        def spreads(rows: slice) -> Floats:
            sums = np.zeros((2, len(self.totals)))
            for k in range(rows.start, rows.stop):
                _add_spreads(self.row(k), self._divisors, 1 / self.n_rows, sums[0], sums[1])
            return sums

        variance, deviation = _sum_blocks(spreads, self.n_rows, len(self.totals))
        deviation *= np.asarray(word_counts, np.float64) - 1
        shrinkage = np.ones(len(variance))
        np.divide(variance, deviation, out=shrinkage, where=variance < deviation)
        return shrinkage


def sum_rows(row: Callable[[int], Floats], n_rows: int) -> Floats:
    """`row(0) + row(1) + ...`, on threads."""

    first = row(0)

    def block(rows: slice) -> Floats:
        return reduce(iadd, map(row, range(rows.start, rows.stop)), np.zeros(len(first)))

    return _sum_blocks(block, n_rows, len(first))


def _sum_blocks(block: Callable[[slice], Floats], n_rows: int, n_words: int) -> Floats:
    return reduce(iadd, stream(block, blocks(n_rows, max(_ROWS_A_TASK, _CELLS_A_TASK // n_words))))


def _prepare(logbeta: Any, word_counts: Any) -> tuple[Floats, Frex]:
    matrix = probabilities_from_logs(logbeta)
    counts = None if word_counts is None else check_word_counts(word_counts, matrix.shape[1])
    return matrix, Frex(matrix.__getitem__, len(matrix), counts)


def _replace_rows(matrix: Floats, overwrite: Callable[[Floats], object]) -> Floats:
    run_each(lambda rows: [overwrite(row) for row in matrix[rows]], topic_blocks(*matrix.shape))
    return matrix


@kernel
def _add_spreads(
    probabilities: Floats, totals: Floats, equal_share: float, variance: Floats, deviation: Floats
) -> None:
    for word in range(len(totals)):
        share = probabilities[word] / totals[word]
        variance[word] += share * (1 - share)
        deviation[word] += (share - equal_share) * (share - equal_share)


@kernel
def _shrink(
    probabilities: Floats, totals: Floats, shrinkage: Floats, equal_share: float, shares: Floats
) -> None:
    for word in range(len(totals)):
        share = probabilities[word] / totals[word]
        shares[word] = shrinkage[word] * equal_share + (1 - shrinkage[word]) * share
