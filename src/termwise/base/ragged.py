"""Items of different sizes, whose pieces lie side by side in one array."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from termwise.base.arrays import Ints


class Growing:
    """An array that is made piece by piece. Joining a list of them would take twice the memory."""

    def __init__(self, dtype: DTypeLike) -> None:
        self._dtype, self._bytes = dtype, bytearray()

    def append(self, piece: NDArray[Any]) -> None:
        self._bytes += np.ascontiguousarray(piece, self._dtype).data

    def whole(self) -> NDArray[Any]:
        return np.frombuffer(self._bytes, self._dtype)


def dense_ranks(keys: Ints) -> tuple[Ints, Ints]:
    """The distinct `keys`, which are from 0, in order; and each key's place among them."""
    if (span := int(keys.max(initial=0)) + 1) > len(keys):
        return np.unique(keys, return_inverse=True)
    occurs = np.zeros(span, np.bool_)
    occurs[keys] = True
    return np.flatnonzero(occurs), (np.cumsum(occurs, dtype=np.int32) - 1)[keys]


def expand(sizes: Ints) -> tuple[Ints, Ints]:
    """For items made of `sizes` pieces: each piece's item, and its place in that item."""
    item = np.repeat(np.arange(len(sizes)), sizes)
    return item, np.arange(len(item)) - (np.cumsum(sizes) - sizes)[item]


def owners(pieces: Ints, bounds: Ints) -> Ints:
    """The item of each of some pieces, which are in order. Item i starts at `bounds[i]`."""
    return np.repeat(np.arange(len(bounds) - 1), np.diff(pieces.searchsorted(bounds)))


def blocks_by_size(sizes: Ints, size: int) -> list[slice]:
    """Cut the items into slices whose `sizes` add up to about `size`. There is at least one."""
    cuts = np.flatnonzero(np.diff(np.cumsum(sizes) // size)) + 1
    return [slice(start, stop) for start, stop in pairwise([0, *cuts.tolist(), len(sizes)])]
