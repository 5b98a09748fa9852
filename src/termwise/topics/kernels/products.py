"""Sparse counts times dense matrices whose rows are whole vectors, on threads."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from termwise.base.arrays import Floats, Ints, Sparse
from termwise.base.compiled import kernel
from termwise.base.executor import run_each
from termwise.topics.kernels.simd import WIDTH, load, repeat, store, total

# A block is worth handing to a thread, and there are few enough to add up cheaply.
_LEAST_WORK = 4_000_000
_MOST_BLOCKS = 64
FLOOR = 1e-30  # stands for zero, where a logarithm or a division would follow


@dataclass(frozen=True)
class Rows:
    """Compressed sparse rows. `counts` runs a vector past the end, so that loads stay inside."""

    bounds: Ints
    columns: Ints
    counts: Floats
    sums: Floats

    @classmethod
    def of(cls, matrix: Sparse) -> "Rows":
        matrix = matrix.tocsr()
        counts = np.zeros(matrix.nnz + WIDTH)
        counts[: matrix.nnz] = matrix.data
        bounds = matrix.indptr.astype(np.int64)
        sums = np.where(np.diff(bounds) > 0, np.add.reduceat(counts, bounds[:-1]), 0.0)
        return cls(bounds, matrix.indices.astype(np.int32, copy=False), counts, sums)

    def __len__(self) -> int:
        return len(self.sums)

    def blocks(self, cell_work: float, row_work: float) -> list[slice]:
        """Runs of rows with about equal work, which is counted in multiplications."""
        work = self.bounds * cell_work + np.arange(len(self.bounds)) * row_work
        count = int(np.clip(work[-1] // _LEAST_WORK, 1, _MOST_BLOCKS))
        cuts = np.searchsorted(work, np.arange(count) * (work[-1] / count)) // WIDTH * WIDTH
        return [slice(*pair) for pair in pairwise(sorted({*cuts.tolist(), len(self)}))]

    def times(self, dense: Floats, out: Floats) -> Floats:
        """`out = self @ dense`."""

        def multiply(rows: slice) -> None:
            _multiply(self.bounds[rows.start :], self.columns, self.counts, dense, out[rows])

        run_each(multiply, self.blocks(dense.shape[1] / 4, dense.shape[1]))
        return out

    def share_out(self, own: Floats, other: Floats, smoothing: float, parts: list[slice]) -> Floats:
        """Replace `own[i, k]` by row i's expected count in topic k; return each topic's total.

        A count in row i and column j goes to topics in proportion to `own[i] * other[j]`.
        A row that has any count gets `smoothing` more in every topic.
        """

        def share(rows: slice) -> Floats:
            totals, ratios = np.zeros(own.shape[1]), np.empty(_BATCH)
            _share_out(
                self.bounds[rows.start :], self.columns, self.counts, own[rows], other,
                smoothing, ratios, np.empty(own.shape[1]), totals,
            )  # fmt: skip
            return totals

        return sum(run_each(share, parts), np.zeros(own.shape[1]))


_BATCH = 32  # rows of the dense matrix that are used together, while they are in the cache


@kernel
def _multiply(bounds: Ints, columns: Ints, counts: Floats, dense: Floats, out: Floats) -> None:
    for row in range(len(out)):
        for part in range(dense.shape[1] // WIDTH):
            store(out, (row, part * WIDTH), repeat(0.0))
        for start in range(bounds[row], bounds[row + 1], _BATCH):
            stop = min(start + _BATCH, bounds[row + 1])
            for part in range(dense.shape[1] // WIDTH):
                summed = repeat(0.0)
                for cell in range(np.uint64(start), np.uint64(stop)):
                    summed += load(dense, (columns[cell], part * WIDTH)) * counts[cell]
                store(out, (row, part * WIDTH), load(out, (row, part * WIDTH)) + summed)


@kernel
def _share_out(
    bounds: Ints, columns: Ints, counts: Floats, own: Floats, other: Floats,
    smoothing: float, ratios: Floats, sums: Floats, totals: Floats,
) -> None:  # fmt: skip
    parts = own.shape[1] // WIDTH
    for row in range(len(own)):
        for part in range(parts):
            store(sums, part * WIDTH, repeat(0.0))
        for start in range(bounds[row], bounds[row + 1], _BATCH):
            cells = min(_BATCH, bounds[row + 1] - start)
            for cell in range(cells):
                column, summed = columns[np.uint64(start + cell)], repeat(0.0)
                for part in range(parts):
                    summed += load(own, (row, part * WIDTH)) * load(other, (column, part * WIDTH))
                ratios[cell] = counts[np.uint64(start + cell)] / total(summed)
            for part in range(parts):
                summed = repeat(0.0)
                for cell in range(cells):
                    column = columns[np.uint64(start + cell)]
                    summed += load(other, (column, part * WIDTH)) * ratios[cell]
                store(sums, part * WIDTH, load(sums, part * WIDTH) + summed)
        added = smoothing if bounds[row + 1] > bounds[row] else FLOOR
        for part in range(parts):
            expected = load(own, (row, part * WIDTH)) * load(sums, part * WIDTH) + added
            store(own, (row, part * WIDTH), expected)
            store(totals, part * WIDTH, load(totals, part * WIDTH) + expected)
