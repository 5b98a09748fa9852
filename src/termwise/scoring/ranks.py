"""Average ranks of numbers from 0 to 1, as shares of how many there are."""

import threading
from functools import lru_cache

import numpy as np

from termwise.base.arrays import Floats, Ints

_per_thread = threading.local()


def scratch(purpose: str, size: int) -> Floats:
    """An array that this thread reuses, since fresh memory would cost as much as the sorting."""
    arrays: dict[str, Floats] = vars(_per_thread)
    if purpose not in arrays or len(arrays[purpose]) != size:
        arrays[purpose] = np.empty(size)
    return arrays[purpose]


def rank_into(ranks: Floats, values: Floats, tolerance: float = 0.0) -> Floats:
    """Write the ranks of `values` into `ranks`, which may be the same array.

    Neighbours within a relative `tolerance` tie.
    """
    # NumPy sorts numbers several times as fast as it finds their order. Positive floats sort as
    # their bits do, so each value's last bits make way for its place, and are sorted with it.
    size = len(values)
    (places, untied), mask = _counting(size), (1 << size.bit_length()) - 1
    order = scratch("order", size).view(np.int64)
    np.bitwise_and(values.view(np.int64), ~mask & (2**63 - 1), out=order)  # no sign on a zero
    order |= places
    order.sort()
    order &= mask
    ascending = values.take(order, out=scratch("ascending", size), mode="wrap")
    if np.any(ascending[1:] < ascending[:-1]):  # some differ in their last bits only
        again = ascending.argsort(kind="stable")  # which is quick where nearly all are in order
        order, ascending = order[again], ascending[again]
    lowest_equal = np.multiply(ascending, 1 - tolerance, out=ranks) if tolerance else ascending
    ties = np.flatnonzero(ascending[:-1] >= lowest_equal[1:])
    ranks[order] = untied
    if len(ties):
        last = np.flatnonzero(np.diff(ties, append=-1) != 1)  # of each run of ties
        runs = np.diff(last, prepend=-1)
        means = (2 * ties[last] - runs + 4) / (2 * size)
        ranks[order[ties]], ranks[order[ties[last] + 1]] = np.repeat(means, runs), means
    return ranks


@lru_cache(1)
def _counting(size: int) -> tuple[Ints, Floats]:
    return np.arange(size), np.arange(1, size + 1) / size
