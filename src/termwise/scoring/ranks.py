"""Average ranks of numbers from 0 to 1, as shares of how many there are.

NumPy sorts plain numbers several times as fast as it finds their order, so `argsort` is avoided.
"""

import threading

import numpy as np

from termwise.base.arrays import Floats, Ints, Keys
from termwise.base.compiled import kernel

_SHORT_RUN = 48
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
    # Positive floats sort as their bits do, so a value's last bits can make way for its place.
    size = len(values)
    place_bits = np.uint64(size.bit_length())
    keys, ascending = scratch("keys", size).view(np.uint64), scratch("ascending", size)
    _pack(values.view(np.uint64), place_bits, keys)
    keys.sort()
    runs = np.empty((size // _SHORT_RUN, 2), np.int64)
    n_runs = _unpack(values, values.view(np.uint64), place_bits, keys, ascending, runs)
    for start, stop in runs[:n_runs].tolist():
        keys[start:stop].sort()
        ascending[start:stop].sort()
    _rank_by_place(ascending, keys, place_bits, tolerance, ranks)
    return ranks


@kernel
def _pack(bits: Keys, place_bits: np.uint64, keys: Keys) -> None:
    for place in range(len(bits)):
        # Below 2, a float's first two bits hold nothing but the sign of a zero.
        keys[place] = (bits[place] << np.uint64(2)) >> place_bits << place_bits | np.uint64(place)


@kernel
def _unpack(
    values: Floats, bits: Keys, place_bits: np.uint64, keys: Keys, ascending: Floats, runs: Ints
) -> int:
    """Fetch the keys' values, and mend the runs that only the lost bits can put in order.

    A short run is sorted here. A long one gets keys made of the lost bits, and is listed in `runs`.
    """
    size, mask = len(keys), (np.uint64(1) << place_bits) - np.uint64(1)
    for position in range(size):
        ascending[position] = values[keys[position] & mask]
    n_runs, stop = 0, 1
    while stop < size:
        start = stop - 1
        stop += 1
        if ascending[np.uint64(start)] <= ascending[np.uint64(start + 1)]:
            continue
        kept = keys[start] >> place_bits
        while start > 0 and keys[start - 1] >> place_bits == kept:
            start -= 1
        while stop < size and keys[stop] >> place_bits == kept:
            stop += 1
        if stop - start >= _SHORT_RUN:
            for position in range(start, stop):
                place = keys[position] & mask
                keys[position] = (bits[place] << np.uint64(2) & mask) << place_bits | place
            runs[n_runs, 0], runs[n_runs, 1] = start, stop
            n_runs += 1
        else:
            for position in range(start + 1, stop):
                key, value, slot = keys[position], ascending[position], position
                while slot > start and ascending[slot - 1] > value:
                    keys[slot], ascending[slot] = keys[slot - 1], ascending[slot - 1]
                    slot -= 1
                keys[slot], ascending[slot] = key, value
        stop += 1  # the next run's first value lies above all of these
    return n_runs


@kernel
def _rank_by_place(
    ascending: Floats, keys: Keys, place_bits: np.uint64, tolerance: float, ranks: Floats
) -> None:
    start, mask = 0, (np.uint64(1) << place_bits) - np.uint64(1)
    while start < len(keys):
        stop = start + 1
        while stop < len(keys) and (
            ascending[np.uint64(stop)] - ascending[np.uint64(stop - 1)]
            <= tolerance * ascending[np.uint64(stop)]
        ):
            stop += 1
        rank = (start + 1 + stop) / (2 * len(keys))
        while start < stop:
            ranks[keys[np.uint64(start)] & mask] = rank
            start += 1
