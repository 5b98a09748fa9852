"""Matrices as kernels need them. Outside this folder, their padding is never seen."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from termwise.base.arrays import Floats, Ints, Sparse
from termwise.topics.kernels.simd import WIDTH

FLOOR = 1e-30  # stands for zero, where a logarithm or a division would follow


def padded(size: int) -> int:
    return -(-size // WIDTH) * WIDTH


def aligned_zeros(*shape: int) -> Floats:
    """Zeros that start on a cache line, so that no load straddles two."""
    size = math.prod(shape)
    room = np.zeros(size + WIDTH)
    first = -room.ctypes.data // room.itemsize % WIDTH
    return room[first : first + size].reshape(shape)


@dataclass
class Dense:
    """A matrix of `values`. Columns of zeros in `array` fill the last vector of each row."""

    array: Floats
    width: int

    @classmethod
    def zeros(cls, height: int, width: int) -> "Dense":
        return cls(aligned_zeros(height, padded(width)), width)

    @classmethod
    def of(cls, values: Floats) -> "Dense":
        dense = cls.zeros(*values.shape)
        dense.values[:] = values
        return dense

    @property
    def values(self) -> Floats:
        return self.array[:, : self.width]

    def __iadd__(self, other: "Dense") -> "Dense":
        self.array += other.array
        return self

    def normalise(self, added: Floats) -> "Dense":
        """Add `added[i]` throughout row i, and then scale each column to sum to 1."""
        self.array += added[:, None]
        scales = 1 / (np.ones(len(added)) @ self.array)
        scales[self.width :] = 0
        self.array *= scales
        return self


@dataclass(frozen=True)
class Rows:
    """Counts as compressed sparse rows. `counts` runs a vector past the end, for the last load."""

    bounds: Ints
    words: Ints
    counts: Floats
    lengths: Floats

    @classmethod
    def of(cls, matrix: Sparse) -> "Rows":
        counts = np.zeros(matrix.nnz + WIDTH)
        counts[: matrix.nnz] = matrix.data
        bounds = matrix.indptr.astype(np.int64)
        lengths = np.where(np.diff(bounds) > 0, np.add.reduceat(counts, bounds[:-1]), 0.0)
        return cls(bounds, matrix.indices.astype(np.int32, copy=False), counts, lengths)

    def __len__(self) -> int:
        return len(self.lengths)

    def matrix(self, width: int) -> Sparse:
        counts = self.counts[: len(self.words)].astype(np.int32)
        return sparse.csr_matrix((counts, self.words.copy(), self.bounds), (len(self), width))

    def shifted(self, offsets: Ints) -> "Rows":
        """With each row's offset added to its words' numbers."""
        offsets = np.repeat(offsets.astype(np.int32), np.diff(self.bounds))
        return replace(self, words=self.words + offsets)
