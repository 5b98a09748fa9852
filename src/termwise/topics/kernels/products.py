"""Products of sparse counts and dense matrices."""

import numpy as np

from termwise.base.arrays import Floats, Ints
from termwise.base.compiled import kernel
from termwise.topics.kernels.padded import Dense, Rows, aligned_zeros
from termwise.topics.kernels.simd import WIDTH, load, repeat, store, total

_BATCH = 32  # rows of the dense matrix that are used together, while they are in the cache


def times(rows: Rows, dense: Dense) -> Dense:
    """`rows @ dense`."""
    product = Dense.zeros(len(rows), dense.width)
    _multiply(rows.bounds, rows.words, rows.counts, dense.array, product.array)
    return product


def transposed_times(rows: Rows, dense: Dense, words: int) -> Dense:
    """`rows.T @ dense`."""
    product = Dense.zeros(words, dense.width)
    _scatter(rows.bounds, rows.words, rows.counts, dense.array, product.array)
    return product


def expected_counts(rows: Rows, shares: Dense, topics: Dense) -> Dense:
    """Words × topics: each count goes to the topics in proportion to `shares * topics`."""
    expected = Dense.zeros(*topics.values.shape)
    _share_out(
        rows.bounds, rows.words, rows.counts, shares.array, topics.array, aligned_zeros(_BATCH),
        expected.array,
    )  # fmt: skip
    return expected


@kernel
def _multiply(bounds: Ints, words: Ints, counts: Floats, dense: Floats, out: Floats) -> None:
    for row in range(len(out)):
        for start in range(bounds[row], bounds[row + 1], _BATCH):
            stop = min(start + _BATCH, bounds[row + 1])
            for part in range(0, dense.shape[1], WIDTH):
                summed = load(out, (row, part))
                for cell in range(np.uint64(start), np.uint64(stop)):
                    summed += load(dense, (words[cell], part)) * counts[cell]
                store(out, (row, part), summed)


@kernel
def _scatter(bounds: Ints, words: Ints, counts: Floats, dense: Floats, out: Floats) -> None:
    for row in range(len(dense)):
        for cell in range(np.uint64(bounds[row]), np.uint64(bounds[row + 1])):
            word, count = words[cell], counts[cell]
            for part in range(dense.shape[1] // WIDTH):
                place = (word, part * WIDTH)
                store(out, place, load(out, place) + load(dense, (row, part * WIDTH)) * count)


@kernel
def _share_out(
    bounds: Ints, words: Ints, counts: Floats, shares: Floats, topics: Floats, ratios: Floats,
    out: Floats,
) -> None:  # fmt: skip
    parts = topics.shape[1] // WIDTH
    for row in range(len(shares)):
        for start in range(bounds[row], bounds[row + 1], _BATCH):
            cells = min(_BATCH, bounds[row + 1] - start)
            for cell in range(cells):
                word, summed = words[np.uint64(start + cell)], repeat(0.0)
                for part in range(parts):
                    summed += load(shares, (row, part * WIDTH)) * load(topics, (word, part * WIDTH))
                ratios[cell] = counts[np.uint64(start + cell)] / total(summed)
            for part in range(parts):
                share = load(shares, (row, part * WIDTH))
                for cell in range(cells):
                    place = (words[np.uint64(start + cell)], part * WIDTH)
                    store(out, place, load(out, place) + share * load(topics, place) * ratios[cell])
