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
from termwise.base.executor import blocks
from termwise.text.scan import PADDING

_CACHED_WORDS = 100_000  # few enough to stay in the processor's cache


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
        length = int(self.spans[:, 1].sum() - self.spans[:, 0].sum()) + len(self.spans)
        data = np.full(length + len(PADDING), PADDING[0], np.uint8)
        spans = np.empty((len(self.spans) // size, 2), np.int32)
        _pack(self.data, self.spans, size, data, spans)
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
        """The words that hold any of the `wanted` bytes."""
        holds = np.zeros(len(self.spans), np.bool_)
        _holds(self.data, self.spans, wanted, holds)
        return np.flatnonzero(holds)

    def fingerprints(self) -> Keys:
        keys = np.empty(len(self.spans), np.uint64)
        _fingerprint(eight_bytes_at(self.data), self.spans, keys)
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

    def __init__(self, expected: int = 65_000) -> None:
        slots = 1 << (2 * expected + 1).bit_length()
        self.size = 0
        self._keys = np.zeros(slots, np.uint64)
        self._numbers = np.empty(slots, np.int32)

    @classmethod
    def of(cls, keys: Keys) -> "Numbering":
        numbering = cls(len(keys))
        numbering.add(keys)
        return numbering

    def find(self, keys: Keys) -> Ints:
        """Each key's number, or -1 if it has none."""
        numbers = np.empty(len(keys), np.int32)
        slot_keys, slot_numbers = writable(self._keys, self._numbers)
        _find(keys, slot_keys, slot_numbers, numbers)
        return numbers

    def add(self, keys: Keys) -> tuple[Ints, Ints]:
        """Each key's number, and the position in `keys` of each that was new."""
        numbers, new = np.empty((2, len(keys)), np.int32)
        before, done = self.size, 0
        while True:
            done, self.size = _number(
                keys, done, self._keys, self._numbers, self.size, numbers, new[self.size - before :]
            )
            if done == len(keys):
                return numbers, new[: self.size - before]
            self._grow()

    def _grow(self) -> None:
        used = np.flatnonzero(self._keys)
        known = np.empty(self.size, np.uint64)
        known[self._numbers[used]] = self._keys[used]
        larger = Numbering(len(self._keys) - 1)
        larger.add(known)
        self._keys, self._numbers = larger._keys, larger._numbers


def repeated_keys(values: Keys, times: int) -> Keys:
    """The values that occur so many times or more. Sorts `values` in place."""
    values.sort()
    later = values[times - 1 :]
    found = later[later == values[: len(later)]]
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


@kernel
def _fingerprint(eight_at: Keys, spans: Ints, keys: Keys) -> None:
    for word in range(len(spans)):
        at, end = int(spans[word, 0]), int(spans[word, 1])
        key = np.uint64(0)
        while end - at > 8:
            key = _mix(key ^ eight_at[np.uint64(at)])
            at += 8
        keys[word] = _mix(key ^ eight_at[np.uint64(at)] << np.uint64(64 - 8 * (end - at)))


@kernel
def _number(
    keys: Keys, start: int, slot_keys: Keys, slot_numbers: Ints, size: int, numbers: Ints, new: Ints
) -> tuple[int, int]:
    """Number keys from `start` on, until the table is half full. Key 0 marks a free slot."""
    mask = np.uint64(len(slot_keys) - 1)
    before = size
    for position in range(start, len(keys)):
        key = keys[position]
        slot = key & mask
        while slot_keys[slot] != key:
            if slot_keys[slot] == 0:
                if 2 * size >= len(slot_keys):
                    return position, size
                slot_keys[slot], slot_numbers[slot] = key, size
                new[size - before] = position
                size += 1
            else:
                slot = (slot + np.uint64(1)) & mask
        numbers[position] = slot_numbers[slot]
    return len(keys), size


@kernel
def _find(keys: Keys, slot_keys: Keys, slot_numbers: Ints, numbers: Ints) -> None:
    mask = np.uint64(len(slot_keys) - 1)
    for position, key in enumerate(keys):
        slot = key & mask
        while slot_keys[slot] != key and slot_keys[slot] != 0:
            slot = (slot + np.uint64(1)) & mask
        numbers[position] = slot_numbers[slot] if slot_keys[slot] else -1


@kernel
def _delete(values: Ints, places: Ints) -> None:
    for gone in range(1, len(places)):
        for at in range(np.uint64(places[gone - 1] + 1), np.uint64(places[gone])):
            values[at - np.uint64(gone)] = values[at]


@kernel
def _holds(data: Bytes, spans: Ints, wanted: Bools, holds: Bools) -> None:
    for word in range(len(spans)):
        for at in range(np.uint64(spans[word, 0]), np.uint64(spans[word, 1])):
            holds[word] |= wanted[data[at]]


@kernel
def _pack(data: Bytes, spans: Ints, size: int, packed: Bytes, lines: Ints) -> None:
    length = 0
    for line in range(len(lines)):
        lines[line, 0] = length
        for word in range(line * size, (line + 1) * size):
            for at in range(spans[word, 0], spans[word, 1]):
                packed[np.uint64(length)] = data[np.uint64(at)]
                length += 1
            packed[length] = 32
            length += 1
        packed[length - 1] = 10
        lines[line, 1] = length - 1


@kernel
def _hash_runs(keys: Keys, picks: Ints, starts: Ints, stops: Ints, hashes: Keys) -> None:
    for run in range(len(hashes)):
        state = np.uint64(0)
        for at in range(starts[run], stops[run]):
            state = (state ^ state >> np.uint64(29)) * np.uint64(0x9E3779B97F4A7C15)
            state += keys[np.uint64(picks[np.uint64(at)])]
        hashes[run] = _mix(state)
