"""Counts, a run of documents at a time."""

from dataclasses import dataclass

import numpy as np

from termwise.base.arrays import Bools, Ints, Sparse, writable
from termwise.base.compiled import kernel


@dataclass(frozen=True)
class Chunk:
    """Compressed sparse rows: document d holds `words[bounds[d] : bounds[d + 1]]`, unsorted."""

    bounds: Ints  # int64
    words: Ints  # int32
    counts: Ints  # int32
    # Where `counts` are stored as bytes: the cells whose count is too large, and those counts.
    large: tuple[Ints, Ints] | None = None

    def renumbered(
        self, numbers: Ints, kept: Bools | None = None, has_repeats: bool = False
    ) -> "Chunk":
        """Word w becomes `numbers[w]`, or goes if that is -1. Words that coincide add up.

        Documents that are not `kept` go too. `has_repeats` if one may already list a word twice.
        """
        # Arrays that are narrow, or came from another process, would be compiled for anew.
        given = (self.words, self.counts, numbers)
        old_words, old_counts, numbers = (np.require(a, np.int32, ["C", "W"]) for a in given)
        if self.large is not None:
            old_counts[self.large[0]] = self.large[1]
        documents = np.arange(len(self.bounds) - 1) if kept is None else np.flatnonzero(kept)
        bounds = np.zeros(len(documents) + 1, np.int64)
        words, counts = np.empty((2, len(self.words) + 1), np.int32)
        ordered = np.sort(numbers)
        coincide = has_repeats or np.any((ordered[1:] == ordered[:-1]) & (ordered[1:] >= 0))
        latest = np.full(numbers.max(initial=0) + 1 if coincide else 0, -1, np.int32)
        old_bounds = self.bounds.astype(np.int64)
        _renumber(
            documents, old_bounds, old_words, old_counts, numbers, latest, bounds, words, counts
        )
        return Chunk(bounds, words[: bounds[-1]].copy(), counts[: bounds[-1]].copy())

    def matrix(self, width: int) -> Sparse:
        """As a CSR matrix of documents × `width` words."""
        from scipy import sparse

        shape = (len(self.bounds) - 1, width)
        return sparse.csr_matrix((self.counts, self.words, self.bounds), shape)

    @property
    def nbytes(self) -> int:
        return self.bounds.nbytes + self.words.nbytes + self.counts.nbytes


def tally(words: Ints, bounds: Ints, width: int, summed: Bools | None = None) -> tuple[Chunk, Ints]:
    """Count each document's run of `words`, skipping -1. Also gives words × (documents, count),
    over the `summed` documents or else all.

    The chunk is for keeping, in the smallest types that hold it; `renumbered` widens it again.
    """
    new_bounds = np.zeros(len(bounds), np.int64)
    cells = np.empty((2, len(words) + 1), np.int32)
    sums, seen = np.zeros((width, 2), np.int32), np.zeros(width, np.int32)
    weights = np.ones(len(bounds) - 1, np.int32) if summed is None else summed.astype(np.int32)
    _tally(words, bounds, weights, seen, sums, new_bounds, cells[0], cells[1])
    new_words, counts = cells[:, : new_bounds[-1]]
    large = np.flatnonzero(counts > np.iinfo(np.uint8).max)
    narrow = _narrowed(new_bounds, new_bounds[-1]), _narrowed(new_words, width)
    return Chunk(*narrow, counts.astype(np.uint8), (large, counts[large])), sums


def _narrowed(values: Ints, largest: int) -> Ints:
    return values.astype(np.min_scalar_type(largest))


def add_sums(numbers: Ints, sums: Ints, totals: Ints) -> None:
    """Add the sums that `tally` gave to the rows of `totals` with these numbers."""
    numbers, sums = writable(numbers, sums)
    _add_sums(numbers, sums, totals)


@kernel
def _add_sums(numbers: Ints, sums: Ints, totals: Ints) -> None:
    for word, number in enumerate(numbers):
        for column in range(2):
            totals[np.uint64(number), column] += sums[word, column]


@kernel
def _tally(
    words: Ints,
    bounds: Ints,
    weights: Ints,
    seen: Ints,
    sums: Ints,
    new_bounds: Ints,
    new_words: Ints,
    counts: Ints,
) -> None:
    size = 0
    for document in range(len(bounds) - 1):
        first, weight = size, weights[document]
        for at in range(np.uint64(bounds[document]), np.uint64(bounds[document + 1])):
            if words[at] >= 0:
                word = np.uint64(words[at])
                new_words[np.uint64(size)] = word
                size += seen[word] == 0
                seen[word] += 1
        for cell in range(np.uint64(first), np.uint64(size)):
            word = np.uint64(new_words[cell])
            counts[cell], seen[word] = seen[word], 0
            sums[word, 0] += weight
            sums[word, 1] += weight * counts[cell]
        new_bounds[document + 1] = size


@kernel
def _renumber(
    documents: Ints,
    bounds: Ints,
    words: Ints,
    counts: Ints,
    numbers: Ints,
    latest: Ints,
    new_bounds: Ints,
    new_words: Ints,
    new_counts: Ints,
) -> None:
    """`latest` is each word's last cell so far; it is empty if no words coincide."""
    size = 0
    for place, document in enumerate(documents):
        first = size
        for cell in range(np.uint64(bounds[document]), np.uint64(bounds[document + 1])):
            word = numbers[np.uint64(words[cell])]
            if not len(latest):
                new_words[np.uint64(size)], new_counts[np.uint64(size)] = word, counts[cell]
                size += word >= 0
            elif word >= 0:
                # Whether a word is new to its document is a coin toss, so avoid a branch.
                seen_at = latest[np.uint64(word)]
                is_new = seen_at < first
                slot = size if is_new else seen_at
                new_words[np.uint64(size)], new_counts[np.uint64(size)] = word, 0
                new_counts[np.uint64(slot)] += counts[cell]
                latest[np.uint64(word)] = slot
                size += is_new
        new_bounds[place + 1] = size
