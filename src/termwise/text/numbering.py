"""Give distinct words consecutive numbers, without making a Python string of any.

A word is known by a 64-bit fingerprint. Words of up to 8 bytes never collide; among ten million
longer ones the chance of any collision is 3 in a million.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from termwise.base.arrays import Bools, Bytes, Ints, Keys
from termwise.base.compiled import helper, kernel
from termwise.base.executor import blocks, run_each
from termwise.text.scan import PADDING

_CACHED_WORDS = 64_000  # few enough to stay in the processor's cache
# Kernels take this many words at a time: first the usual case for all of them, without a branch
# that could be mispredicted, and then the few that it did not settle.
_BLOCK = 512


@dataclass(frozen=True)
class Words:
    """Words as (start, end) offsets into UTF-8 bytes that end with PADDING."""

    data: Bytes
    spans: Ints

    @classmethod
    def from_lines(cls, lines: str) -> "Words":
        """The inverse of `lines`."""
        data = np.frombuffer(lines.encode() + PADDING, np.uint8)
        ends = np.flatnonzero(data[: -len(PADDING)] == ord("\n"))
        starts = np.append(0, ends + 1)[:-1]
        return cls(data, np.column_stack([starts, ends]).astype(np.int32))

    @classmethod
    def from_series(cls, words: pl.Series) -> "Words":
        return cls.from_lines((words + "\n").str.join("")[0])

    @classmethod
    def concatenate(cls, parts: list["Words"]) -> "Words":
        offsets = np.cumsum([0, *(len(part.data) for part in parts[:-1])], dtype=np.int32)
        spans = [part.spans + offset for part, offset in zip(parts, offsets, strict=True)]
        return cls(np.concatenate([part.data for part in parts]), np.concatenate(spans))

    def __post_init__(self) -> None:
        # Numba would compile every kernel twice, for writable data and for read-only.
        self.data.flags.writeable = False

    def take(self, indices: Ints) -> "Words":
        return Words(self.data, self.spans.take(indices, axis=0))

    def without(self, places: Ints) -> "Words":
        """Drop the words at these sorted places. The result takes over `spans`."""
        _delete(self.spans.view(np.int64).ravel(), np.append(places, len(self.spans)))
        return Words(self.data, self.spans[: len(self.spans) - len(places)])

    def bounds(self, offsets: Ints) -> Ints:
        """How many words lie before each of these offsets in `data`."""
        return np.searchsorted(self.spans.ravel(), offsets.astype(np.int32), "right") // 2

    def packed(self, size: int = 1) -> "Words":
        """A copy with a line for every `size` words, each line being one word of the result."""
        length = int((self.spans[:, 1] - self.spans[:, 0]).sum()) + len(self.spans)
        data = np.empty(length + len(PADDING), np.uint8)
        spans = np.empty((len(self.spans) // size, 2), np.int32)
        _pack(eight_bytes_at(self.data), self.spans, size, data, eight_bytes_at(data), spans)
        data[length:] = PADDING[0]
        return Words(data, spans)

    def extended(self, lines: str) -> "Words":
        """These packed words, and then one for each of `lines`, packed too."""
        more, end = Words.from_lines(lines), len(self.data) - len(PADDING)
        return Words(
            np.append(self.data[:end], more.data), np.vstack([self.spans, more.spans + end])
        )

    def lines(self) -> str:
        """The words in one string, each followed by a line feed."""
        return str(self.packed().data[: -len(PADDING)].data, "utf-8")

    def series(self) -> pl.Series:
        words: pl.Series = pl.Series([self.lines()]).str.split("\n")[0]
        return words[:-1]

    def start_between(self, low: str, high: str) -> Bools:
        """Which words start with a character in this range, whose ends are as wide in UTF-8."""
        first = eight_bytes_at(self.data)[self.spans[:, 0]].byteswap()
        first >>= np.uint64(64 - 8 * len(low.encode()))
        return (first >= int.from_bytes(low.encode())) & (first <= int.from_bytes(high.encode()))

    def holding(self, wanted: Bools) -> Ints:
        """Which of these packed words hold any of the `wanted` bytes."""
        holds = np.empty(len(self.spans), np.bool_)
        _holds(self.data[: -len(PADDING)], wanted, holds)
        return np.flatnonzero(holds)

    def fingerprints(self) -> Keys:
        keys = np.empty(len(self.spans), np.uint64)
        _fingerprint(eight_bytes_at(self.data), self.spans, np.empty(_BLOCK, np.uint64), keys)
        return keys

    def numbered(self) -> tuple[Ints, Ints]:
        """Each word's number among the distinct ones, and where each of those first stands."""
        numbering, numbers = Numbering(), np.empty(len(self.spans), np.int32)
        firsts = [np.empty(0, np.int32)]
        for block in blocks(len(numbers), _CACHED_WORDS):
            numbers[block], new = numbering.add(Words(self.data, self.spans[block]).fingerprints())
            firsts.append(new + block.start)
        return numbers, np.concatenate(firsts)


class Numbering:
    """A hash table that numbers fingerprints in the order in which it first meets them."""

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
        before, done, missed = self.size, 0, np.empty(_BLOCK, np.uint64)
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


def writable(*arrays: Any) -> list[Any]:
    """Arrays from another process are read-only, and Numba would compile anew for those."""
    return [np.require(array, None, ["C", "W"]) for array in arrays]


def eight_bytes_at(data: Bytes) -> Keys:
    """A view whose entry i is bytes i to i + 8 as one number."""
    return np.ndarray(len(data) - 7, "<u8", data, strides=1)


def hash_runs(keys: Keys, picks: Ints, starts: Ints, stops: Ints) -> Keys:
    """Hash each run `keys[picks[start:stop]]`; order matters."""
    hashes = np.empty(len(starts), np.uint64)
    keys, picks, starts, stops = writable(keys, picks, starts, stops)
    _hash_runs(keys, picks, starts, stops, hashes)
    return hashes


@helper
def _mix(key: np.uint64) -> np.uint64:
    """Scramble 64 bits reversibly (the finaliser of SplitMix64)."""
    key = (key ^ key >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    key = (key ^ key >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return key ^ key >> np.uint64(31)


@helper
def _first_bytes(eight: np.uint64, size: np.uint64) -> np.uint64:
    """Up to 8 bytes, without those that follow."""
    return eight << (np.uint64(64) - np.uint64(8) * size & np.uint64(63))


@kernel
def _fingerprint(eight_at: Keys, spans: Ints, long: Keys, keys: Keys) -> None:
    for block in range(0, len(spans), _BLOCK):
        n_long = np.uint64(0)
        for word in range(np.uint64(block), np.uint64(min(block + _BLOCK, len(spans)))):
            at, end = np.uint64(spans[word, 0]), np.uint64(spans[word, 1])
            keys[word], long[n_long] = _mix(_first_bytes(eight_at[at], end - at)), word
            n_long += np.uint64(end - at > 8)
        for place in range(n_long):
            word, key = long[place], np.uint64(0)
            at, end = np.uint64(spans[word, 0]), np.uint64(spans[word, 1])
            while end - at > 8:
                key = _mix(key ^ eight_at[at])
                at += np.uint64(8)
            keys[word] = _mix(key ^ _first_bytes(eight_at[at], end - at))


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
    for block in range(start, len(keys), _BLOCK):
        n_missed = np.uint64(0)
        for at in range(np.uint64(block), np.uint64(min(block + _BLOCK, len(keys)))):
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
def _delete(values: Ints, places: Ints) -> None:
    for gone in range(1, len(places)):
        for at in range(np.uint64(places[gone - 1] + 1), np.uint64(places[gone])):
            values[at - np.uint64(gone)] = values[at]


@kernel
def renumber(numbers: Ints, new_numbers: Ints) -> None:
    """`numbers[:] = new_numbers[numbers]`, for which NumPy would first widen them all."""
    for at in range(len(numbers)):
        numbers[at] = new_numbers[np.uint32(numbers[at])]


@kernel
def _holds(lines: Bytes, wanted: Bools, holds: Bools) -> None:
    word, found = np.uint64(0), False
    for byte in lines:  # a loop for each word would be mispredicted at each word's end
        found |= wanted[byte]
        holds[word] = found
        word, found = word + np.uint64(byte == 10), found & (byte != 10)


@kernel
def _pack(
    eight_at: Keys, spans: Ints, size: int, packed: Bytes, packed_eight_at: Keys, lines: Ints
) -> None:
    """Bytes are copied eight at a time; what runs over is written over."""
    length = np.uint64(0)
    for line in range(len(lines)):
        lines[line, 0] = length
        for word in range(np.uint64(line * size), np.uint64((line + 1) * size)):
            start, width = np.uint64(spans[word, 0]), np.uint64(spans[word, 1] - spans[word, 0])
            for step in range(np.uint64(0), width, np.uint64(8)):
                packed_eight_at[length + step] = eight_at[start + step]
            packed[length + width] = 32
            length += width + np.uint64(1)
        packed[length - np.uint64(1)] = 10
        lines[line, 1] = length - np.uint64(1)


@kernel
def _hash_runs(keys: Keys, picks: Ints, starts: Ints, stops: Ints, hashes: Keys) -> None:
    for run in range(len(hashes)):
        state = np.uint64(0)
        for at in range(starts[run], stops[run]):
            state = (state ^ state >> np.uint64(29)) * np.uint64(0x9E3779B97F4A7C15)
            state += keys[np.uint64(picks[np.uint64(at)])]
        hashes[run] = _mix(state)
