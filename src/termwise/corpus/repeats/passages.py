"""Find the passages that many documents repeat, so that each counts in only one.

Hashes of the words decide everything, so neither the order of rows nor their labels can.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from termwise.base.arrays import Bools, Bytes, Ints, Keys
from termwise.base.ragged import Growing, expand
from termwise.corpus.repeats.sequences import Sequences, Stretches
from termwise.corpus.repeats.shingles import SHINGLE, bit_filter, random_filter, select_shingles
from termwise.text.numbering import Numbering, repeated_keys

MIN_DOCUMENTS = 5  # that share a shingle, for it to be a repeat and not a turn of phrase
# In a shingle. "No no no ..." and rows of zeros repeat by chance. So do the endings of Japanese,
# which are cut into several pieces: those in hiragana are not counted here.
MIN_DIFFERENT_WORDS = 5
COMMON_DOCUMENTS = 10  # for a shingle's scraps to be looked for
NEAR_COPY = 1 / 3  # of a document's words are in repeated passages
# A shingle is part of a passage only if it is in this share of the documents that have the passage.
# Otherwise it is a writer's own word next to it, which some others happen to have there too.
PART_OF_PASSAGE = 2 / 3
SAMPLED_SHINGLES = 8_000_000


@dataclass(frozen=True)
class Shingles:
    """Some shingles, numbered, and the means to find them in documents."""

    numbering: Numbering
    wanted: Bytes

    @classmethod
    def of(cls, hashes: Keys) -> "Shingles":
        return cls(Numbering.of(hashes), bit_filter(hashes))

    def find(self, chunk: Sequences) -> tuple[Ints, Ints, Ints]:
        """For each occurrence: its first word, its document, and the shingle's number."""
        salts = np.zeros_like(chunk.hashes)
        starts, hashes = _select(chunk, salts, self.wanted)
        numbers = self.numbering.find(hashes)
        starts = starts[numbers >= 0]
        return starts, chunk.documents(starts), numbers[numbers >= 0]


@dataclass(frozen=True)
class Repeats:
    """The repeated shingles, and the pairs of words that the common ones start or end with."""

    shingles: Shingles
    documents: Ints  # how many have each shingle
    keepers: Keys  # the hash of the one document in which it counts
    pairs: Numbering
    pair_documents: Ints  # how many have the commonest shingle with each pair; and last, a 0

    def count_elsewhere(self, chunk: Sequences, passages: Stretches) -> Stretches:
        """`passages`, and with them the repeats that count in another document."""
        starts, documents, numbers = self.shingles.find(chunk)
        sizes = self.documents[numbers]
        goes = sizes >= PART_OF_PASSAGE * _largest_overlapping(starts, sizes)
        goes &= self.keepers[numbers] != chunk.hashes[documents]
        passages = passages.joined(chunk, starts[goes], SHINGLE)
        commonest = np.zeros(len(chunk.hashes), sizes.dtype)
        np.maximum.at(commonest, documents, sizes)
        return passages.joined(chunk, self._scraps(chunk, passages, commonest), 2)

    def _scraps(self, chunk: Sequences, passages: Stretches, commonest: Ints) -> Ints:
        """The first word of each pair that is left of a passage, in the near-copies.

        A changed word leaves scraps around it, too short to be shingles. They fill most of the
        gap between passages, whereas a writer's own text has only a few such pairs, by chance.
        """
        repeated = np.bincount(passages.documents, passages.lengths, len(chunk.hashes))
        gaps = passages.gaps(chunk, repeated >= NEAR_COPY * np.diff(chunk.bounds))
        gap, place = expand(np.maximum(gaps.lengths - 1, 0))
        words = gaps.starts[gap] + place
        sizes = self.pair_documents[self.pairs.find(chunk.pairs(words))]
        is_scrap = (sizes > 0) & (sizes >= PART_OF_PASSAGE * commonest[gaps.documents[gap]])
        gap, words = gap[is_scrap], words[is_scrap]
        covered = np.bincount(gap, 1 + (np.diff(words, prepend=-2) > 1), len(gaps.starts))
        return words.compress((2 * covered > gaps.lengths)[gap])


def _largest_overlapping(starts: Ints, sizes: Ints) -> Ints:
    """For shingles in order: the largest of `sizes` among those that share a word with each."""
    largest = sizes.copy()
    for step in range(1, SHINGLE):
        overlaps = starts[step:] - starts[:-step] < SHINGLE
        np.maximum(largest[step:], sizes[:-step] * overlaps, out=largest[step:])
        np.maximum(largest[:-step], sizes[step:] * overlaps, out=largest[:-step])
    return largest


def find_repeats(
    map_chunks: Callable[[Callable[[Sequences, Bools], Any]], Iterator[Any]], words: int
) -> Repeats | None:
    """Find the shingles that MIN_DOCUMENTS different documents share, in two passes.

    A table of all shingles would be larger than the texts. So the first pass draws a sample of
    bounded size, and the second counts exactly those that were drawn more than once.
    `map_chunks` calls a function with each chunk and which of its documents are no surplus copy.
    """
    share = min(SAMPLED_SHINGLES / max(words, 1), 1)
    sample = Growing(np.uint64)
    for hashes in map_chunks(partial(_sample, wanted=random_filter(share))):
        sample.append(hashes)
    candidates = repeated_keys(sample.whole(), max(int(share * MIN_DOCUMENTS), 2))
    del sample
    if not len(candidates):
        return None
    documents = np.zeros(len(candidates), np.int32)
    keepers = np.full(len(candidates), np.iinfo(np.uint64).max, np.uint64)
    pairs = np.empty((len(candidates), 2), np.uint64)
    count = partial(_count_shingles, shingles=Shingles.of(candidates))
    for numbers, sizes, lowest, own_pairs in map_chunks(count):
        pairs[numbers] = own_pairs
        documents[numbers] += sizes
        keepers[numbers] = np.minimum(keepers[numbers], lowest)
    repeated = documents >= MIN_DOCUMENTS
    if not repeated.any():
        return None
    common, numbering = documents >= COMMON_DOCUMENTS, Numbering()
    pair_numbers, _ = numbering.add(pairs[common].ravel())
    pair_documents = np.zeros(numbering.size + 1, np.int32)
    np.maximum.at(pair_documents, pair_numbers, np.repeat(documents[common], 2))
    shingles = Shingles.of(candidates[repeated])
    return Repeats(shingles, documents[repeated], keepers[repeated], numbering, pair_documents)


def _select(chunk: Sequences, salts: Keys, wanted: Bytes) -> tuple[Ints, Keys]:
    return select_shingles(chunk.numbers[:, 0], chunk.keys, chunk.bounds, salts, wanted)


def _sample(chunk: Sequences, counted: Bools, wanted: Bytes) -> Keys:
    """The salt draws a shingle anew in each document, so a common one is sure to come up."""
    starts, hashes = _select(chunk, chunk.hashes, wanted)
    if counted.all():
        return hashes
    return hashes[np.repeat(counted, np.diff(starts.searchsorted(chunk.bounds)))]


def _count_shingles(
    chunk: Sequences, counted: Bools, shingles: Shingles
) -> tuple[Ints, Ints, Keys, Keys]:
    """The shingles found; and for each its number of documents, the lowest hash among those, and
    its first and last pair of words."""
    starts, documents, numbers = shingles.find(chunk)
    found = np.flatnonzero(counted[documents])
    found = np.sort(numbers[found].astype(np.int64) << 32 | found) & 0xFFFFFFFF
    starts, documents, numbers = starts[found], documents[found], numbers[found]
    is_first = np.diff(numbers, prepend=-1) != 0
    first = np.flatnonzero(is_first)
    sizes = np.add.reduceat(is_first | (np.diff(documents, prepend=-1) != 0), first, dtype=np.int32)
    lowest = np.minimum.reduceat(chunk.hashes[documents], first)
    words = [chunk.numbers[:, 0].take(starts[first] + place) for place in range(SHINGLE)]
    different = sum(
        np.logical_and.reduce([word != earlier for earlier in words[:place]]) & ~chunk.is_kana[word]
        for place, word in enumerate(words)
    )
    varied = different >= MIN_DIFFERENT_WORDS
    pairs = chunk.pairs(starts[first][varied, None] + np.array([0, SHINGLE - 2]))
    return numbers[first][varied], sizes[varied], lowest[varied], pairs
