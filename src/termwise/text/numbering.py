"""Hash runs of 64-bit keys, and give distinct keys consecutive numbers."""

import numpy as np

from termwise.base.arrays import Ints, Keys, writable
from termwise.base.compiled import helper, kernel
from termwise.base.executor import run_each

# Kernels take this many words at a time: first the usual case for all of them, without a branch
# that could be mispredicted, and then the few that it did not settle.
BLOCK = 512


class Numbering:
    """A hash table that numbers scrambled keys in the order in which it first meets them."""

    def __init__(self, expected: int = 130_000) -> None:
        room = 1 << expected.bit_length()
        self.size = 0
        self._keys = np.zeros(room + 1, np.uint64)  # by number, from 1
        self._slots = np.zeros(2 * room, np.uint32)  # a number from 1, or 0 where free

    @classmethod
    def of(cls, keys: Keys) -> "Numbering":
        numbering = cls(len(keys))
        numbering.add(keys)
        return numbering

    def find(self, keys: Keys) -> Ints:
        """Each key's number, or -1 if it has none."""
        numbers = np.empty(len(keys), np.int32)
        known, slots = writable(self._keys, self._slots)
        _find(keys, known, slots, numbers)
        return numbers

    def add(self, keys: Keys) -> tuple[Ints, Ints]:
        """Each key's number, and the position in `keys` of each that was new."""
        numbers, new = np.empty(len(keys), np.int32), np.empty(len(keys), np.int32)
        before, done, missed = self.size, 0, np.empty(BLOCK, np.uint64)
        while True:
            table = self._keys, self._slots, self.size
            done, self.size = _number(
                keys, done, *table, missed, numbers, new[self.size - before :]
            )
            if done == len(keys):
                return numbers, new[: self.size - before]
            larger = Numbering.of(self._keys[1:])
            self._keys, self._slots = larger._keys, larger._slots


def repeated_keys(values: Keys, times: int) -> Keys:
    """The values that occur so many times or more. Sorts `values` in place."""
    if half := len(values) // 2:
        values.partition(half)
        run_each(np.ndarray.sort, [values[:half], values[half:]])
    later = values[times - 1 :]
    found = later.compress(later == values[: len(later)])
    return np.compress(np.diff(found, prepend=~found[:1]) != 0, found)


def hash_runs(keys: Keys, picks: Ints, starts: Ints, stops: Ints) -> Keys:
    """Hash each run `keys[picks[start:stop]]`; order matters."""
    hashes = np.empty(len(starts), np.uint64)
    keys, picks, starts, stops = writable(keys, picks, starts, stops)
    _hash_runs(keys, picks, starts, stops, hashes)
    return hashes


@helper
def mix(key: np.uint64) -> np.uint64:
    """Scramble 64 bits reversibly (the finaliser of SplitMix64)."""
    key = (key ^ key >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    key = (key ^ key >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return key ^ key >> np.uint64(31)


@helper
def _slot(key: np.uint64, known: Keys, slots: Ints) -> np.uint64:
    """That which holds the key's number, or else the free one that would."""
    mask = np.uint64(len(slots) - 1)
    slot = key & mask
    while slots[slot] and known[slots[slot]] != key:
        slot = slot + np.uint64(1) & mask
    return slot


@kernel
def _number(
    keys: Keys,
    start: int,
    known: Keys,
    slots: Ints,
    size: int,
    missed: Keys,
    numbers: Ints,
    new: Ints,
) -> tuple[int, int]:
    """Number keys from `start` on, until the table is full. Returns where it stopped, and the
    table's size."""
    mask, before = np.uint64(len(slots) - 1), size
    for block in range(start, len(keys), BLOCK):
        n_missed = np.uint64(0)
        for at in range(np.uint64(block), np.uint64(min(block + BLOCK, len(keys)))):
            number = slots[keys[at] & mask]
            numbers[at], missed[n_missed] = number - 1, at
            n_missed += np.uint64((known[number] != keys[at]) | (number == 0))
        for place in range(n_missed):
            at = missed[place]
            slot = _slot(keys[at], known, slots)
            if not slots[slot]:
                if size + 1 == len(known):
                    return int(np.int64(at)), size
                new[size - before] = at
                size += 1
                slots[slot], known[size] = size, keys[at]
            numbers[at] = slots[slot] - 1
    return len(keys), size


@kernel
def _find(keys: Keys, known: Keys, slots: Ints, numbers: Ints) -> None:
    for at, key in enumerate(keys):
        numbers[at] = slots[_slot(key, known, slots)] - 1


@kernel
def renumber(numbers: Ints, new_numbers: Ints) -> None:
    """`numbers[:] = new_numbers[numbers]`, for which NumPy would first widen them all."""
    for at in range(len(numbers)):
        numbers[at] = new_numbers[np.uint32(numbers[at])]


@kernel
def _hash_runs(keys: Keys, picks: Ints, starts: Ints, stops: Ints, hashes: Keys) -> None:
    for run in range(len(hashes)):
        state = np.uint64(0)
        for at in range(starts[run], stops[run]):
            state = (state ^ state >> np.uint64(29)) * np.uint64(0x9E3779B97F4A7C15)
            state += keys[np.uint64(picks[np.uint64(at)])]
        hashes[run] = mix(state)
