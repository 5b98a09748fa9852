"""The log-likelihood (equation 4) with its gradient (equations 7 and 8) and its Hessian.

It is the sum over all documents as if every count were 0, plus what each non-zero cell changes.
The first part is one smooth function of a word's scale, so zeros cost nothing.
"""

from collections.abc import Sequence

import numpy as np

from termwise.base.arrays import Floats, Ints
from termwise.base.executor import run_each
from termwise.base.ragged import blocks_by_size
from termwise.loglog.cells import Cells
from termwise.loglog.probability import log_step_derivatives
from termwise.loglog.solvers import Derivatives
from termwise.loglog.tables import Nodes, sum_cells, table_rows

_STEP = 1 / 8
_TASK_CELLS = 120_000
_HESSIAN = np.array([[2, 4, 7], [4, 5, 8], [7, 8, 9]])  # its places among the sums of `sum_cells`


def zero_step(tail: float) -> float:
    """A step fine enough for log P(0), which for a rare word falls off as steeply as s^a."""
    return _STEP / min(tail, 12.0)


class Likelihood:
    """A function of the tail exponent a, the length exponent γ and each word's log scale b.

    b is taken at a typical length, b = β + γ · centre, which keeps it nearly independent of γ.
    """

    def __init__(self, runs: Sequence[Cells], lengths: Floats, documents: Ints) -> None:
        """`lengths` and `documents` give each stratum's length and number of documents."""
        self._bounds = np.append(0, np.cumsum(np.concatenate([np.diff(r.bounds) for r in runs])))
        self._strata = np.concatenate([run.strata for run in runs])
        self._weights = np.concatenate([run.documents for run in runs], dtype=np.float64)
        self._counts, self._rows = table_rows(np.concatenate([run.counts for run in runs]))
        self.word_documents = np.concatenate([run.sums(run.documents) for run in runs])
        self.word_counts = np.concatenate([run.sums(run.documents * run.counts) for run in runs])

        cells = np.bincount(self._strata, self._weights, len(lengths))
        self.centre = float(np.average(np.log(lengths), weights=cells + 1e-9 * documents))
        self.words = float(np.sum(lengths * documents))
        self._log_lengths = np.log(lengths) - self.centre
        self.lengths, places = np.unique(lengths, return_inverse=True)
        self._documents = np.bincount(places, documents).astype(float)

    def __call__(self, tail: float, length_exponent: float, log_scales: Floats) -> Derivatives:
        """Each word's derivatives in its b, in a and in γ."""
        shifts = length_exponent * self._log_lengths
        cells = self._bounds[:-1], self._bounds[1:], self._strata, self._rows, self._weights
        sums = _sums(self._counts, tail, _STEP, log_scales, shifts, self._log_lengths, *cells)
        sums += self._all_zero(tail, length_exponent, log_scales)
        return Derivatives(sums.T[0], sums.T[[1, 3, 6]], sums.T[_HESSIAN])

    def _all_zero(self, tail: float, length_exponent: float, log_scales: Floats) -> Floats:
        # Each node is a made-up word with two cells a length: log P(0)'s numerator and denominator.
        log_lengths = np.tile(np.log(self.lengths) - self.centre, 2)
        shifts = length_exponent * log_lengths
        shifts[len(self.lengths) :] -= np.log1p(self.lengths)
        weights = np.append(self._documents, -self._documents)
        words = Nodes.covering(log_scales.min(), log_scales.max(), zero_step(tail))
        starts, strata = np.zeros(len(words.values), np.int64), np.arange(len(shifts))
        cells = starts, starts + len(strata), strata, np.zeros_like(strata), weights
        sums = _sums(None, tail, words.step, words.values, shifts, log_lengths, *cells)
        return words.look_up(sums, log_scales)


def _sums(
    counts: Ints | None,
    tail: float,
    step: float,
    log_scales: Floats,
    shifts: Floats,
    log_lengths: Floats,
    starts: Ints,
    stops: Ints,
    strata: Ints,
    rows: Ints,
    weights: Floats,
) -> Floats:
    """`sum_cells` of `log_step` at `counts` less that at 0; or, given no counts, of that at 0."""
    nodes = Nodes.covering(log_scales.min() + shifts.min(), log_scales.max() + shifts.max(), step)
    table = log_step_derivatives(0 if counts is None else counts[:, None], nodes.values[None], tail)
    table -= 0 if counts is None else table[0]
    positions, sums = nodes.position(log_scales), np.empty((len(log_scales), 10))

    def add_up(words: slice) -> None:
        own = positions[words], shifts / step, log_lengths, starts[words], stops[words]
        sum_cells(table, *own, strata, rows, weights, sums[words])

    run_each(add_up, blocks_by_size(stops - starts, _TASK_CELLS))
    return sums
