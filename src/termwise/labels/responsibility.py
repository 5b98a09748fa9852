"""Share each count among the topics: topic k gets θ[d, k] · B[k, w] over its sum across topics."""

import numpy as np

from termwise.base.arrays import Floats, Ints, Sparse
from termwise.base.compiled import helper, kernel
from termwise.base.executor import blocks, run_each, stream
from termwise.base.progress import progress

# Smaller factors change nothing, and their products would be denormal, which is very slow.
_NEGLIGIBLE = 1e-15
_MAX_ROUNDS = 50
_SETTLED = 2e-3  # the largest change of a share in a round
_ROWS_A_TASK = 512


def as_factors(shares: Floats) -> Floats:
    """Shares from 0 to 1, in the form that this module's functions take."""
    factors = np.array(shares, np.float32, order="C")
    factors[factors < _NEGLIGIBLE] = 0
    return factors


def share_out(cells: Sparse, row_factors: Floats, column_factors: Floats, totals: Floats) -> None:
    """Add to `totals`, rows × topics, what each topic gets of each row's cells.

    Rows are documents and columns are words, or the reverse.
    """
    bounds, columns, values = _arrays(cells)

    def work(rows: slice) -> None:
        own = bounds[rows.start : rows.stop + 1]
        sums = np.empty(row_factors.shape[1])
        _share_out(own, columns, values, column_factors, sums, row_factors[rows], totals[rows])

    run_each(work, blocks(len(row_factors), _ROWS_A_TASK))


def estimate_shares(counts: Sparse, word_factors: Floats) -> Floats:
    """Each document's topic shares, given the topics, by EM.

    One word's worth of prior is spread over the topics, so that a document of two words does not
    look like the purest example of anything.
    """
    n_documents, n_topics = counts.shape[0], word_factors.shape[1]
    shares = np.full((n_documents, n_topics), 1 / n_topics, np.float32)
    bounds, columns, values = _arrays(counts)

    def work(rows: slice) -> int:
        own = bounds[rows.start : rows.stop + 1]
        _estimate(own, columns, values, word_factors, np.empty(n_topics), shares[rows])
        return int(rows.stop)

    with progress("Finding each document's topics") as show:
        for done in stream(work, blocks(n_documents, _ROWS_A_TASK)):
            show(f"{done:,} of {n_documents:,}")
    return shares


def _arrays(cells: Sparse) -> tuple[Ints, Ints, Floats]:
    return (
        cells.indptr.astype(np.int64),
        cells.indices.astype(np.int32, copy=False),
        cells.data.astype(np.float32),
    )


@helper
def _gather(
    start: int, stop: int, columns: Ints, values: Floats, own: Floats, others: Floats, sums: Floats
) -> None:
    """sums[k] · own[k] becomes topic k's part of the cells from `start` to `stop`."""
    for k in range(len(sums)):
        sums[k] = 0
    for cell in range(np.uint64(start), np.uint64(stop)):
        column = np.uint64(columns[cell])
        total = np.float32(0)
        for k in range(len(sums)):
            total += own[k] * others[column, k]
        if total > 0:
            scale = np.float64(values[cell]) / total
            for k in range(len(sums)):
                sums[k] += scale * others[column, k]


@kernel
def _share_out(
    bounds: Ints,
    columns: Ints,
    values: Floats,
    others: Floats,
    sums: Floats,
    factors: Floats,
    totals: Floats,
) -> None:
    for row in range(len(factors)):
        own = factors[row]
        _gather(bounds[row], bounds[row + 1], columns, values, own, others, sums)
        for k in range(len(sums)):
            totals[row, k] += own[k] * sums[k]


@kernel
def _estimate(
    bounds: Ints, columns: Ints, values: Floats, word_factors: Floats, sums: Floats, shares: Floats
) -> None:
    prior = 1 / len(sums)
    for document in range(len(shares)):
        own = shares[document]
        for _ in range(_MAX_ROUNDS):
            _gather(
                bounds[document], bounds[document + 1], columns, values, own, word_factors, sums
            )
            total = change = 0.0
            for k in range(len(sums)):
                sums[k] = own[k] * sums[k] + prior
                total += sums[k]
            for k in range(len(sums)):
                change = max(change, abs(sums[k] / total - own[k]))
                own[k] = sums[k] / total
            if change < _SETTLED:
                break
