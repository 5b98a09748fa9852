"""Items of different sizes, whose pieces lie side by side in one array."""

from itertools import pairwise

import numpy as np

from termwise.base.arrays import Ints


def expand(sizes: Ints) -> tuple[Ints, Ints]:
    """For items made of `sizes` pieces: each piece's item, and its place in that item."""
    item = np.repeat(np.arange(len(sizes)), sizes)
    return item, np.arange(len(item)) - (np.cumsum(sizes) - sizes)[item]


def blocks_by_size(sizes: Ints, size: int) -> list[slice]:
    """Cut the items into slices whose `sizes` add up to about `size`. There is at least one."""
    cuts = np.flatnonzero(np.diff(np.cumsum(sizes) // size)) + 1
    return [slice(start, stop) for start, stop in pairwise([0, *cuts.tolist(), len(sizes)])]
