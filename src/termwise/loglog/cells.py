"""All that the likelihood needs from a corpus: how many documents of each stratum hold each word
how often. A stratum is a set of documents that count as having one length.

The tally is of whole numbers and sorted, so nothing computed from it depends on the order of the
documents, on how they were chunked, or on the number of threads.
"""

import mmap
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from termwise.base.arrays import Floats, Ints, Keys
from termwise.base.compiled import kernel
from termwise.base.errors import TermwiseError
from termwise.base.executor import run_each
from termwise.base.ragged import blocks_by_size, expand
from termwise.corpus.chunks import Chunk
from termwise.corpus.corpus import Corpus

_PART_BITS = 5  # the tally is kept in up to 2⁵ parts, each a range of at least 2⁸ words
# New cells wait until they are as many as the tally's own, but no fewer or more than these.
_LOOSE_CELLS = 6_000_000, 15_000_000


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

    @property
    def part_bits(self) -> int:
        """A word's part is its number without this many bits."""
        return max(self.n_words.bit_length() - _PART_BITS, 8)

    @property
    def edges(self) -> Ints:
        """The first word of each part, and then the number of words."""
        return np.append(np.arange(0, max(self.n_words, 1), 1 << self.part_bits), self.n_words)

    def keys(self, chunk: Chunk, strata: Ints) -> Keys:
        """The keys of a chunk's cells, part by part. A document of stratum -1 is left out."""
        keys = np.empty(np.diff(chunk.bounds)[strata >= 0].sum(), np.uint64)
        cells, places = (chunk.bounds, chunk.words, chunk.counts), np.zeros_like(self.edges)
        bits = self.part_bits, self.stratum_bits, self.count_bits
        _pack(*cells, strata.astype(np.int64), *bits, places, keys)
        return keys

    def first_keys(self, words: Ints) -> Keys:
        return words.astype(np.uint64) << np.uint64(self.stratum_bits + self.count_bits)


class _WordRange:
    """Sorted keys and their numbers of documents, with room to grow."""

    def __init__(self) -> None:
        self.keys: Keys = np.empty(0, np.uint64)
        self.documents: Ints = np.empty(0, np.uint32)
        self._room: tuple[Any, Any] = self.keys, self.documents

    def add(self, keys: Keys, documents: Ints) -> None:
        if not len(self.keys):
            self.keys, self.documents = keys.copy(), documents.copy()
            return
        # The old cells move up, so that the merge never overtakes them.
        old = slice(len(keys), len(keys) + len(self.keys))
        if old.stop >= len(self._room[0]):
            self._room = _reserve(3 * old.stop, np.uint64), _reserve(3 * old.stop, np.uint32)
        all_keys, all_documents = self._room
        all_keys[old], all_documents[old] = self.keys, self.documents
        size = _merge(all_keys[old], all_documents[old], keys, documents, *self._room)
        self.keys, self.documents = all_keys[:size], all_documents[:size]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_room": ((), ())}


def _reserve(size: int, dtype: DTypeLike) -> NDArray[Any]:
    """Memory straight from the system: what is not written costs nothing, and all goes back when
    it is dropped. Ordinary arrays that keep growing would leave holes as large as themselves."""
    pages = mmap.mmap(-1, (size + 1) * np.dtype(dtype).itemsize, access=mmap.ACCESS_COPY)
    return np.frombuffer(pages, dtype, size)


class Tally:
    """Equal cells merged. Its size levels off at words × strata × distinct counts."""

    def __init__(self, packing: Packing, pieces: Iterable["Keys | Tally"]) -> None:
        """Add up what `packing.keys` gives, and other tallies."""
        self.packing = packing
        # For weighted documents: the true stratum and the weight of each stratum in the keys.
        self.weighting: tuple[Ints, Floats] | None = None
        self._edges = packing.edges
        self._parts = [_WordRange() for _ in self._edges[1:]]
        loose: list[Keys] = []
        for piece in pieces:
            if isinstance(piece, Tally):
                both = zip(self._parts, piece._parts, strict=True)
                run_each(lambda two: two[0].add(two[1].keys, two[1].documents), both)
                continue
            loose.append(piece)
            settled = sum(len(part.keys) for part in self._parts)
            if sum(map(len, loose)) > np.clip(settled, *_LOOSE_CELLS):
                self._settle(loose)
                loose.clear()
        self._settle(loose)

    def _settle(self, loose: list[Keys]) -> None:
        firsts = self.packing.first_keys(self._edges[:-1])
        cuts = [[*keys.searchsorted(firsts).tolist(), len(keys)] for keys in loose]

        def settle(part: int) -> None:
            own = [keys[at[part] : at[part + 1]] for keys, at in zip(loose, cuts, strict=True)]
            keys = np.concatenate(own)
            keys.sort()
            documents = np.empty(len(keys), np.uint32)
            size = _count_equal(keys, documents)
            self._parts[part].add(keys[:size], documents[:size])

        run_each(settle, range(len(self._parts) if loose else 0))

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
        words = (np.arange(first, last + 1) for first, last in pairwise(self._edges))
        jobs = zip(self._parts, map(self.packing.first_keys, words), strict=True)
        return run_each(lambda job: job[0].keys.searchsorted(job[1]), jobs)

    def runs(self, words: Ints, size: int) -> list[Ints]:
        """Cut some words, in ascending order, into runs of about `size` cells for `cells`."""
        return [words[block] for block in blocks_by_size(self.sizes[words], size)]

    def cells(self, run: Ints) -> Cells:
        cuts = pairwise(run.searchsorted(self._edges).tolist())
        own = [self._cells_in(home, run[a:b]) for home, (a, b) in enumerate(cuts) if a < b]
        keys, documents = own[0] if len(own) == 1 else map(np.concatenate, zip(*own, strict=True))
        keys, bits = keys.view(np.int64), self.packing.count_bits
        strata = keys >> bits & (1 << self.packing.stratum_bits) - 1
        bounds = np.append(0, np.cumsum(self.sizes[run]))
        if self.weighting is not None:
            strata, documents = self.weighting[0][strata], self.weighting[1][strata] * documents
        return Cells(run, bounds, strata, keys & (1 << bits) - 1, documents)

    def _cells_in(self, home: int, words: Ints) -> tuple[Any, Any]:
        """The keys and documents of some words of one part."""
        part, bounds, places = self._parts[home], self._bounds[home], words - self._edges[home]
        picks: slice | Ints = slice(bounds[places[0]], bounds[places[-1] + 1])
        if bounds[places[-1] + 1] - bounds[places[0]] > self.sizes[words].sum():  # some are skipped
            word, cell = expand(self.sizes[words])
            picks = bounds[places][word] + cell
        return part.keys[picks], part.documents[picks]


@kernel
def _pack(
    bounds: Ints,
    words: Ints,
    counts: Ints,
    strata: Ints,
    part_bits: int,
    stratum_bits: int,
    count_bits: int,
    places: Ints,
    keys: Keys,
) -> None:
    """A counting sort by part. `places` starts as zeros, one more than there are parts."""
    for document in range(len(strata)):
        if strata[document] >= 0:
            for cell in range(np.uint64(bounds[document]), np.uint64(bounds[document + 1])):
                places[np.uint64((words[cell] >> part_bits) + 1)] += 1
    for later in range(1, len(places)):
        places[later] += places[later - 1]
    for document in range(len(strata)):
        stratum = strata[document]
        if stratum >= 0:
            for cell in range(np.uint64(bounds[document]), np.uint64(bounds[document + 1])):
                word = np.int64(words[cell])
                part = np.uint64(word >> part_bits)
                place = places[part]
                keys[np.uint64(place)] = (word << stratum_bits | stratum) << count_bits | counts[
                    cell
                ]
                places[part] = place + 1


@kernel
def _count_equal(keys: Keys, documents: Ints) -> int:
    """Keep one of each of the sorted `keys`, none of which is 0, with its number of `documents`."""
    size, previous, total = 0, np.uint64(0), 0
    for key in keys:
        size, total, previous = size + (key != previous), 1 + total * (key == previous), key
        keys[np.uint64(size - 1)], documents[np.uint64(size - 1)] = key, total
    return size


@kernel
def _merge(
    old_keys: Keys,
    old_documents: Ints,
    new_keys: Keys,
    new_documents: Ints,
    keys: Keys,
    documents: Ints,
) -> int:
    """Merge two tallies, without a branch that would be mispredicted. Returns the size."""
    size = old = new = np.uint64(0)
    while old < len(old_keys) and new < len(new_keys):
        is_old, is_new = old_keys[old] <= new_keys[new], new_keys[new] <= old_keys[old]
        keys[size] = min(old_keys[old], new_keys[new])
        documents[size] = is_old * old_documents[old] + is_new * new_documents[new]
        size, old, new = size + np.uint64(1), old + np.uint64(is_old), new + np.uint64(is_new)
    for left in range(old, np.uint64(len(old_keys))):
        keys[size], documents[size] = old_keys[left], old_documents[left]
        size += np.uint64(1)
    for left in range(new, np.uint64(len(new_keys))):
        keys[size], documents[size] = new_keys[left], new_documents[left]
        size += np.uint64(1)
    return int(np.int64(size))
