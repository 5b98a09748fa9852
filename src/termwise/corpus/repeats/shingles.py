"""Shingles: the hashes of every run of SHINGLE words in a document."""

import numpy as np

from termwise.base.arrays import Bytes, Ints, Keys, writable
from termwise.base.compiled import helper, kernel

SHINGLE = 8
_TURN = 7  # bits by which the hash is rotated for each word: a cyclic polynomial


def bit_filter(hashes: Keys) -> Bytes:
    """A filter that passes these hashes, and few others."""
    width = min(max((64 * len(hashes)).bit_length(), 18), 26)
    bits = np.zeros(1 << width, np.bool_)
    bits[hashes >> np.uint64(64 - width)] = True
    return np.packbits(bits, bitorder="little")


def random_filter(share: float) -> Bytes:
    """A filter that passes this share of all hashes."""
    return np.packbits(np.arange(1 << 16) < share * (1 << 16), bitorder="little")


def select_shingles(
    words: Ints, keys: Keys, bounds: Ints, salts: Keys, wanted: Bytes
) -> tuple[Ints, Keys]:
    """The first word and the hash of each shingle that passes the filter `wanted`.

    The filter sees the hash mixed with its document's salt, which may be 0.
    """
    starts, hashes = np.empty(len(words), np.int32), np.empty(len(words), np.uint64)
    words, keys, bounds, salts, wanted = writable(words, keys, bounds, salts, wanted)
    shift = 64 - (8 * len(wanted) - 1).bit_length()
    found = _select(words, keys, bounds, salts, wanted, shift, starts, hashes)
    return starts[:found], hashes[:found]


@kernel
def _select(
    words: Ints,
    keys: Keys,
    bounds: Ints,
    salts: Keys,
    wanted: Bytes,
    shift: int,
    starts: Ints,
    hashes: Keys,
) -> int:
    found, back = np.uint64(0), np.uint64(SHINGLE - 1)
    for document in range(len(salts)):
        first, stop = np.uint64(bounds[document]), np.uint64(bounds[document + 1])
        state, salt = np.uint64(0), salts[document]
        for at in range(first, min(first + back, stop)):
            state = _rotated(state, _TURN) ^ keys[np.uint64(words[at])]
        for at in range(first + back, stop):
            state = _rotated(state, _TURN) ^ keys[np.uint64(words[at])]
            slot = (state + salt) >> np.uint64(shift)
            # Always write, and advance only for a wanted one: a branch would often be mispredicted.
            starts[found], hashes[found] = at - back, state
            found += wanted[slot >> np.uint64(3)] >> (slot & np.uint64(7)) & np.uint64(1)
            state ^= _rotated(keys[np.uint64(words[at - back])], _TURN * (SHINGLE - 1))
    return int(found)


@helper
def _rotated(key: np.uint64, bits: int) -> np.uint64:
    return key << np.uint64(bits) | key >> np.uint64(64 - bits)
