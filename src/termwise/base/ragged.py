"""Items of different sizes, whose pieces lie side by side in one array."""

import numpy as np

from termwise.base.arrays import Ints


def expand(sizes: Ints) -> tuple[Ints, Ints]:
    """For items made of `sizes` pieces: each piece's item, and its place in that item."""
    item = np.repeat(np.arange(len(sizes)), sizes)
    return item, np.arange(len(item)) - (np.cumsum(sizes) - sizes)[item]
