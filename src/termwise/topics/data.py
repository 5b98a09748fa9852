"""The documents as a topic model sees them: their counts, covariates and content levels."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial, reduce
from operator import iadd
from typing import Any, TypeVar

import numpy as np
from scipy import sparse

from termwise.base.arrays import Bools, Floats, Ints, Keys, Sparse
from termwise.topics.blocks import HeldBlocks, StreamedBlocks
from termwise.topics.kernels.padded import Dense, Rows
from termwise.topics.kernels.products import times

Value = TypeVar("Value")


@dataclass(frozen=True)
class Totals:
    lengths: Floats  # of each document
    word_counts: Floats
    word_documents: Ints

    @classmethod
    def over(cls, blocks: HeldBlocks | StreamedBlocks, width: int) -> "Totals":
        lengths, counts, documents = [], np.zeros(width), np.zeros(width, np.int64)
        for _, own in blocks.map(partial(_totals, width=width)):
            lengths.append(own.lengths)
            counts += own.word_counts
            documents += own.word_documents
        return cls(np.concatenate(lengths), counts, documents)


def _totals(rows: Rows, width: int) -> Totals:
    counts = np.bincount(rows.words, rows.counts[: len(rows.words)], width).astype(np.float64)
    return Totals(rows.lengths, counts, np.bincount(rows.words, minlength=width))


@dataclass(frozen=True)
class TopicData(Totals):
    blocks: HeldBlocks | StreamedBlocks
    design: Floats
    hashes: Keys
    levels: Ints | None  # of the content covariate, from 0
    positions: Ints  # of a sample's documents in the data that it was drawn from

    @classmethod
    def of(
        cls, counts: Sparse, design: Floats, hashes: Keys | None = None, levels: Ints | None = None
    ) -> "TopicData":
        return cls.from_blocks(HeldBlocks(counts), counts.shape[1], design, hashes, levels)

    @classmethod
    def plain(cls, counts: Sparse) -> "TopicData":
        """With no covariates, and in one block, for a fit that has only one thread."""
        design = np.ones((counts.shape[0], 1))
        return cls.from_blocks(HeldBlocks(counts, most=1), counts.shape[1], design)

    @classmethod
    def from_blocks(
        cls,
        blocks: HeldBlocks | StreamedBlocks,
        width: int,
        design: Floats,
        hashes: Keys | None = None,
        levels: Ints | None = None,
    ) -> "TopicData":
        positions = np.arange(len(design))
        hashes = positions.astype(np.uint64) if hashes is None else hashes
        totals = Totals.over(blocks, width)
        return cls(
            totals.lengths, totals.word_counts, totals.word_documents,
            blocks, design, hashes, levels, positions,
        )  # fmt: skip

    def __len__(self) -> int:
        return len(self.design)

    @property
    def width(self) -> int:
        return len(self.word_counts)

    @property
    def level_count(self) -> int:
        return 1 if self.levels is None else int(self.levels.max()) + 1

    @property
    def cells(self) -> int:
        return int(self.word_documents.sum())

    def map(
        self, function: Callable[..., Value], *per_document: Any, by_level: bool = False
    ) -> Iterator[tuple[slice, Value]]:
        """Yield each block's documents, and `function(its counts, *its slice of each array)`.

        `by_level` gives each content level its own copy of the vocabulary, one after another.
        """
        if by_level and self.levels is not None:
            function = partial(_call_shifted, function)
            per_document = (self.levels.astype(np.int32) * self.width, *per_document)
        start = 0
        for size, result in self.blocks.map(function, *per_document):
            yield slice(start, start + size), result
            start += size

    def sum(self, function: Callable[..., Dense], *per_document: Any) -> Dense:
        return reduce(iadd, (result for _, result in self.map(function, *per_document)))

    def times(self, matrix: Floats) -> Floats:
        """`counts @ matrix`."""
        product = np.empty((len(self), matrix.shape[1]))
        for documents, own in self.map(partial(times, dense=Dense.of(matrix))):
            product[documents] = own.values
        return product

    def matrix(self, chosen: Bools | None = None) -> Sparse:
        """The counts of all documents, or of the chosen, as one CSR matrix."""
        chosen = np.ones(len(self), np.bool_) if chosen is None else chosen
        parts = self.map(partial(_chosen_rows, width=self.width), chosen)
        return sparse.vstack([part for _, part in parts], "csr")

    def sample(self, share: float, seed: int) -> "TopicData":
        """A random share of the documents, whatever their order."""
        chosen = shuffled_ranks(self.hashes, seed) < share * len(self)
        levels = None if self.levels is None else self.levels[chosen]
        if isinstance(self.blocks, StreamedBlocks):
            kept = self.blocks.kept_documents.copy()
            kept[kept] = chosen
            blocks: HeldBlocks | StreamedBlocks = replace(self.blocks, kept_documents=kept)
        else:
            blocks = HeldBlocks(self.matrix(chosen))
        data = self.from_blocks(
            blocks, self.width, self.design[chosen], self.hashes[chosen], levels
        )
        return replace(data, positions=np.flatnonzero(chosen))


def shuffled_ranks(hashes: Keys, seed: int) -> Ints:
    """Each document's place in a random order that depends only on the documents' words."""
    order = np.argsort(hashes, kind="stable")
    copies = np.empty_like(hashes)  # equal documents must not always fall together
    copies[order] = np.arange(len(order)) - np.searchsorted(hashes[order], hashes[order])
    keys = hashes + (copies * 1009 + seed + 1) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):  # SplitMix64
        keys = (keys ^ (keys >> shift)) * np.uint64(factor)
    return np.argsort(np.argsort(keys))


def _call_shifted(function: Callable[..., Value], rows: Rows, offsets: Ints, *arrays: Any) -> Value:
    return function(rows.shifted(offsets), *arrays)


def _chosen_rows(rows: Rows, chosen: Bools, width: int) -> Sparse:
    return rows.matrix(width) if chosen.all() else rows.matrix(width)[chosen]
