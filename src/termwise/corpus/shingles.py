"""Shingles: the hashes of every run of SHINGLE words in a document (Broder 1997)."""

import numpy as np

from termwise.base.arrays import Bytes, Ints, Keys
from termwise.base.compiled import kernel
from termwise.text.numbering import writable

SHINGLE = 8
_BASE = np.uint64(0x9E3779B97F4A7C15)
_LEAVING = np.uint64(pow(int(_BASE), SHINGLE, 2**64))  # the weight of a word that leaves the run


def bit_filter(hashes: Keys) -> Bytes:
    """A filter that passes these hashes, and few others."""
    width = min(max((32 * len(hashes)).bit_length(), 8), 26)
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
    starts, hashes = np.empty(len(words) + 1, np.int32), np.empty(len(words) + 1, np.uint64)
    keys, bounds, salts, wanted = writable(keys, bounds, salts, wanted)
    shift = 64 - (8 * len(wanted) - 1).bit_length()
    found = _select(words.astype(np.int32), keys, bounds, salts, wanted, shift, starts, hashes)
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
    found, back = 0, np.uint64(SHINGLE - 1)
    for document in range(len(salts)):
        first, stop = np.uint64(bounds[document]), np.uint64(bounds[document + 1])
        state, salt = np.uint64(0), salts[document]
        for at in range(first, min(first + back, stop)):
            state = (state + keys[np.uint64(words[at])]) * _BASE
        for at in range(first + back, stop):
            state = (state + keys[np.uint64(words[at])]) * _BASE
            slot = (state + salt) >> np.uint64(shift)
            # Always write, and advance only if wanted: a branch would often be mispredicted.
            starts[np.uint64(found)], hashes[np.uint64(found)] = at - back, state
            found += int(wanted[slot >> np.uint64(3)] >> (slot & np.uint64(7))) & 1
            state -= keys[np.uint64(words[at - back])] * _LEAVING
    return found
