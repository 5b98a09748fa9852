"""Words as spans of UTF-8 bytes, so that none needs a Python string.

A word is known by a 64-bit fingerprint. Words of up to 8 bytes never collide; among ten million
longer ones the chance of any collision is 3 in a million.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from termwise.base.arrays import Bools, Bytes, Ints, Keys
from termwise.base.compiled import helper, kernel
from termwise.base.executor import blocks
from termwise.text.numbering import BLOCK, Numbering, mix
from termwise.text.scan import PADDING

_CACHED_WORDS = 64_000  # few enough to stay in the processor's cache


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

    def encoded(self) -> bytes:
        """The words in UTF-8, each followed by a line feed."""
        return self.packed().data[: -len(PADDING)].tobytes()

    def lines(self) -> str:
        return self.encoded().decode()

    def series(self) -> pl.Series:
        return split_lines([self.encoded()])

    def start_between(self, low: str, high: str) -> Bools:
        """Which words start with a character in this range, whose ends are as wide in UTF-8."""
        first = eight_bytes_at(self.data)[self.spans[:, 0]].byteswap()
        first >>= np.uint64(64 - 8 * len(low.encode()))
        return (first >= int.from_bytes(low.encode())) & (first <= int.from_bytes(high.encode()))

    def highest(self, levels: Bytes) -> Bytes:
        """For each of these packed words, the highest of its bytes' `levels`."""
        highest = np.empty(len(self.spans), np.uint8)
        _highest(self.data[: -len(PADDING)], levels, highest)
        return highest

    def fingerprints(self) -> Keys:
        keys = np.empty(len(self.spans), np.uint64)
        _fingerprint(eight_bytes_at(self.data), self.spans, np.empty(BLOCK, np.uint64), keys)
        return keys

    def numbered(self) -> tuple[Ints, Ints]:
        """Each word's number among the distinct ones, and where each of those first stands."""
        numbering, numbers = Numbering(), np.empty(len(self.spans), np.int32)
        firsts = [np.empty(0, np.int32)]
        for block in blocks(len(numbers), _CACHED_WORDS):
            numbers[block], new = numbering.add(Words(self.data, self.spans[block]).fingerprints())
            firsts.append(new + block.start)
        return numbers, np.concatenate(firsts)


def split_lines(parts: list[bytes]) -> pl.Series:
    """The words of some results of `Words.encoded`."""
    joined = pl.Series([part[:-1] for part in parts if part], dtype=pl.Binary).cast(pl.String)
    words = joined.str.split("\n").explode()
    return words.rechunk() if len(joined) else joined


def eight_bytes_at(data: Bytes) -> Keys:
    """A view whose entry i is bytes i to i + 8 as one number."""
    return np.ndarray(len(data) - 7, "<u8", data, strides=1)


@helper
def _first_bytes(eight: np.uint64, size: np.uint64) -> np.uint64:
    """Up to 8 bytes, without those that follow."""
    return eight << (np.uint64(64) - np.uint64(8) * size & np.uint64(63))


@kernel
def _fingerprint(eight_at: Keys, spans: Ints, long: Keys, keys: Keys) -> None:
    for block in range(0, len(spans), BLOCK):
        n_long = np.uint64(0)
        for word in range(np.uint64(block), np.uint64(min(block + BLOCK, len(spans)))):
            at, end = np.uint64(spans[word, 0]), np.uint64(spans[word, 1])
            keys[word], long[n_long] = mix(_first_bytes(eight_at[at], end - at)), word
            n_long += np.uint64(end - at > 8)
        for place in range(n_long):
            word, key = long[place], np.uint64(0)
            at, end = np.uint64(spans[word, 0]), np.uint64(spans[word, 1])
            while end - at > 8:
                key = mix(key ^ eight_at[at])
                at += np.uint64(8)
            keys[word] = mix(key ^ _first_bytes(eight_at[at], end - at))


@kernel
def _delete(values: Ints, places: Ints) -> None:
    for gone in range(1, len(places)):
        for at in range(np.uint64(places[gone - 1] + 1), np.uint64(places[gone])):
            values[at - np.uint64(gone)] = values[at]


@kernel
def _highest(lines: Bytes, levels: Bytes, highest: Bytes) -> None:
    word, level = np.uint64(0), 0
    for byte in lines:  # a loop for each word would be mispredicted at each word's end
        highest[word] = level = max(level, levels[byte])
        word, level = word + np.uint64(byte == 10), level * (byte != 10)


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
