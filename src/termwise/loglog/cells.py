"""All that the likelihood needs from a corpus: how many documents of each stratum hold each word
how often. A stratum is a set of documents that count as having one length.

The tally is of whole numbers and sorted, so nothing computed from it depends on the order of the
documents, on how they were chunked, or on the number of threads.
"""

import mmap
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from termwise.base.arrays import Floats, Ints, Keys
from termwise.base.compiled import kernel
from termwise.base.errors import TermwiseError
from termwise.base.executor import run_each
from termwise.corpus.chunks import Chunk
from termwise.corpus.corpus import Corpus

_PARTS = 32  # the tally is kept in parts, each a range of words
_LOOSE_CELLS = 16_000_000  # merge equal cells whenever this many are waiting


@dataclass(frozen=True)
class Cells:
    """The non-zero cells of a run of words, sorted by word and then by stratum."""

    words: Ints  # their numbers in the vocabulary
    bounds: Ints  # the i-th word owns cells bounds[i] to bounds[i + 1]
    strata: Ints
    counts: Ints
    documents: Ints  # how many documents share each cell

    def owners(self) -> Ints:
        """Each cell's place in `words`."""
        return np.repeat(np.arange(len(self.words)), np.diff(self.bounds))

    def sums(self, values: Ints) -> Ints:
        """Add up a value of each cell by word."""
        return np.diff(
            np.append(0, np.cumsum(values, dtype=np.result_type(values, np.int64)))[self.bounds]
        )


@dataclass(frozen=True)
class Packing:
    """How a cell becomes one sortable 64-bit key: word, then stratum, then count."""

    n_words: int
    stratum_bits: int
    count_bits: int

    @classmethod
    def of(cls, n_words: int, n_strata: int, largest_count: int) -> "Packing":
        packing = cls(n_words, n_strata.bit_length(), int(largest_count).bit_length())
        if n_words.bit_length() + packing.stratum_bits + packing.count_bits > 64:
            raise TermwiseError(
                f"{n_words:,} terms, {n_strata:,} kinds of document and lengths up to "
                f"{largest_count:,} are too much. Raise `min_documents=`, or use `segment=`."
            )
        return packing

    def keys(self, chunk: Chunk, strata: Ints) -> Keys:
        """The sorted keys of a chunk's cells. A document of stratum -1 is left out."""
        keys = np.empty(np.diff(chunk.bounds)[strata >= 0].sum(), np.uint64)
        _pack(
            chunk.bounds,
            chunk.words,
            chunk.counts,
            strata.astype(np.int64),
            self.stratum_bits,
            self.count_bits,
            keys,
        )
        keys.sort()
        return keys

    def first_keys(self, words: Ints) -> Keys:
        return words.astype(np.uint64) << np.uint64(self.stratum_bits + self.count_bits)


@dataclass
class _WordRange:
    keys: Keys = field(default_factory=lambda: np.empty(0, np.uint64))
    documents: Ints = field(default_factory=lambda: np.empty(0, np.uint32))
    loose: list[Keys] = field(default_factory=list)

    def settle(self) -> None:
        if self.loose:
            loose, self.loose = np.concatenate(self.loose), []
            loose.sort()
            self.add(_WordRange(loose, np.ones(len(loose), np.uint32)))

    def add(self, other: "_WordRange") -> None:
        room = len(self.keys) + len(other.keys)
        keys, documents = _reserve(room, np.uint64), _reserve(room, np.uint32)
        size = _merge(self.keys, self.documents, other.keys, other.documents, keys, documents)
        self.keys, self.documents = keys[:size], documents[:size]


def _reserve(size: int, dtype: DTypeLike) -> NDArray[Any]:
    """Memory straight from the system: what is not written costs nothing, and all goes back when
    it is dropped. Ordinary arrays that keep growing would leave holes as large as themselves."""
    pages = mmap.mmap(-1, (size + 1) * np.dtype(dtype).itemsize, access=mmap.ACCESS_COPY)
    return np.frombuffer(pages, dtype, size)


class Tally:
    """Equal cells merged. Its size levels off at words × strata × distinct counts."""

    def __init__(self, packing: Packing, pieces: Iterable["Keys | Tally"]) -> None:
        """Add up sorted keys, each of one document, and other tallies."""
        self.packing = packing
        # For weighted documents: the true stratum and the weight of each stratum in the keys.
        self.weighting: tuple[Ints, Floats] | None = None
        n_parts = min(_PARTS, packing.n_words // 256 + 1)
        self._edges = np.arange(n_parts + 1) * packing.n_words // n_parts
        self._parts = [_WordRange() for _ in range(n_parts)]
        waiting = 0
        for piece in pieces:
            if isinstance(piece, Tally):
                run_each(
                    lambda two: _WordRange.add(*two), zip(self._parts, piece._parts, strict=True)
                )
                continue
            cuts = np.searchsorted(piece, packing.first_keys(self._edges[1:-1]))
            for part, keys in zip(self._parts, np.split(piece, cuts), strict=True):
                part.loose.append(keys)
            waiting += len(piece)
            if waiting > _LOOSE_CELLS:
                run_each(_WordRange.settle, self._parts)
                waiting = 0
        run_each(_WordRange.settle, self._parts)

    @classmethod
    def of_corpus(cls, corpus: Corpus, strata: Ints) -> "Tally":
        """`strata` gives each document's, or -1 to leave it out."""
        packing = Packing.of(len(corpus.terms), int(strata.max()) + 1, corpus.lengths.max())
        return corpus.sum_chunks(packing.keys, partial(cls, packing), strata)

    @cached_property
    def sizes(self) -> Ints:
        """Each word's number of cells."""
        return np.concatenate([np.diff(bounds) for bounds in self._bounds])

    @cached_property
    def _bounds(self) -> list[Ints]:
        """For each part, where each of its words' cells start, and where the last word's end."""
        return [
            np.searchsorted(part.keys, self.packing.first_keys(np.arange(first, last + 1)))
            for part, (first, last) in zip(self._parts, pairwise(self._edges), strict=True)
        ]

    def _homes(self, words: Ints) -> Ints:
        return np.searchsorted(self._edges, words, side="right") - 1

    def runs(self, words: Ints, size: int) -> list[Ints]:
        """Cut some words, in ascending order, into runs of about `size` cells for `cells`."""
        moves_on = np.diff(np.cumsum(self.sizes[words]) // size) + np.diff(self._homes(words))
        return np.split(words, np.flatnonzero(moves_on) + 1)

    def cells(self, run: Ints) -> Cells:
        [home] = self._homes(run[:1])
        part, starts = self._parts[home], self._bounds[home][run - self._edges[home]]
        bounds = np.append(0, np.cumsum(self.sizes[run]))
        picks: slice | Ints = slice(starts[0], starts[0] + bounds[-1])
        if starts[-1] - starts[0] != bounds[-2]:  # the run skips some words
            picks = np.arange(bounds[-1]) + np.repeat(starts - bounds[:-1], self.sizes[run])
        keys, bits = part.keys[picks].view(np.int64), self.packing.count_bits
        strata = keys >> bits & (1 << self.packing.stratum_bits) - 1
        documents: Any = part.documents[picks]
        if self.weighting is not None:
            strata, documents = self.weighting[0][strata], self.weighting[1][strata] * documents
        return Cells(run, bounds, strata, keys & (1 << bits) - 1, documents)


@kernel
def _pack(
    bounds: Ints,
    words: Ints,
    counts: Ints,
    strata: Ints,
    stratum_bits: int,
    count_bits: int,
    keys: Keys,
) -> None:
    size = np.uint64(0)
    for document in range(len(strata)):
        if strata[document] >= 0:
            for cell in range(np.uint64(bounds[document]), np.uint64(bounds[document + 1])):
                place = np.int64(words[cell]) << stratum_bits | strata[document]
                keys[size] = place << count_bits | counts[cell]
                size += np.uint64(1)


@kernel
def _merge(
    old_keys: Keys,
    old_documents: Ints,
    new_keys: Keys,
    new_documents: Ints,
    keys: Keys,
    documents: Ints,
) -> int:
    """Merge sorted new keys, which may repeat, into a tally. Returns its size."""
    size, old, previous, total = 0, 0, np.uint64(0), 0
    for new in range(len(new_keys)):
        key = new_keys[new]
        while old < len(old_keys) and old_keys[old] <= key:
            previous, total = old_keys[old], old_documents[old]
            keys[size], documents[size] = previous, total
            size += 1
            old += 1
        is_new = key != previous
        size += is_new
        previous, total = key, new_documents[new] + (0 if is_new else total)
        keys[np.uint64(size - 1)], documents[np.uint64(size - 1)] = key, total
    for left in range(old, len(old_keys)):
        keys[size], documents[size] = old_keys[left], old_documents[left]
        size += 1
    return size
