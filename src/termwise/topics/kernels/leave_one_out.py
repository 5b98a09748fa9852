"""The E-step for short texts: each word is shared among topics by the rest of its document.

This is CVB0 (Asuncion et al. 2009). With topics B, a Dirichlet prior a, and the document's counts
n in each topic, a word's own part r of those is left out:

    r = B_w ∘ (n - r + a) / Z,  which is  r = B_w ∘ (n + a) / (Z + B_w).

So r follows from n and need not be kept. Z makes r sum to 1, and Z / (N - 1 + Σa) is the
probability of the word given the N - 1 others.
"""

import numpy as np

from termwise.base.arrays import Floats, Ints
from termwise.base.compiled import helper, kernel
from termwise.topics.kernels.padded import Dense, Rows, aligned_zeros
from termwise.topics.kernels.simd import WIDTH, larger, load, log, repeat, store, total

_BATCH = 16  # cells whose sums the processor can work on at once


def sweep(rows: Rows, topics: Dense, priors: Dense, counts: Dense, expected: Dense) -> float:
    """Update every word once, and n, which is `counts`. Add r to `expected`; return Σ log Z.

    `priors` has a row for each document, or one for all.
    """
    return _sweep(
        rows.bounds, rows.words, rows.counts, topics.array, priors.array, counts.array,
        expected.array, aligned_zeros(_BATCH + 1, topics.array.shape[1]),
        aligned_zeros(4, _BATCH + WIDTH),
    )  # fmt: skip


@helper
def _set_normalisers(
    words: Ints, start: int, cells: int, topics: Floats, priors: Floats, prior: int,
    parts: Floats, numbers: Floats,
) -> None:  # fmt: skip
    """Two steps of Newton's method on 1 / Σr = 1, which is nearly linear in Z, from Z = ∞.

    `parts[-1]` is n + a, and `numbers[0]` becomes Z. It is never below B_w·a.
    """
    for cell in range(cells):
        word = words[np.uint64(start + cell)]
        first = second = least = repeat(0.0)
        for vector in range(topics.shape[1] // WIDTH):
            chance = load(topics, (word, vector * WIDTH))
            joint = chance * load(parts, (_BATCH, vector * WIDTH))
            first += joint
            second += joint * chance
            least += chance * load(priors, (prior, vector * WIDTH))
        numbers[1, cell], numbers[2, cell] = total(first), total(second)
        numbers[3, cell] = total(least)
    for cell in range(0, cells, WIDTH):
        first = load(numbers, (1, cell))
        guess = first - load(numbers, (2, cell)) / first
        store(numbers, (0, cell), larger(guess, load(numbers, (3, cell))))
    for cell in range(cells):
        word = words[np.uint64(start + cell)]
        first = second = repeat(0.0)
        for vector in range(topics.shape[1] // WIDTH):
            chance = load(topics, (word, vector * WIDTH))
            inverse = 1.0 / (chance + numbers[0, cell])
            own = chance * load(parts, (_BATCH, vector * WIDTH)) * inverse
            first += own
            second += own * inverse
        numbers[1, cell], numbers[2, cell] = total(first), total(second)
    for cell in range(0, cells, WIDTH):
        first = load(numbers, (1, cell))
        guess = load(numbers, (0, cell)) + first * (first - 1.0) / load(numbers, (2, cell))
        store(numbers, (0, cell), larger(guess, load(numbers, (3, cell))))
    store(numbers, (0, cells), repeat(1.0))  # so that cells past the end add log 1


@kernel
def _sweep(
    bounds: Ints, words: Ints, counts: Floats, topics: Floats, priors: Floats,
    topic_counts: Floats, expected: Floats, parts: Floats, numbers: Floats,
) -> float:  # fmt: skip
    vectors, logs = topics.shape[1] // WIDTH, repeat(0.0)
    for row in range(len(topic_counts)):
        prior = min(row, len(priors) - 1)
        for k in range(0, vectors * WIDTH, WIDTH):
            store(parts, (_BATCH, k), load(topic_counts, (row, k)) + load(priors, (prior, k)))
            store(topic_counts, (row, k), repeat(0.0))
        for start in range(bounds[row], bounds[row + 1], _BATCH):
            cells = min(_BATCH, bounds[row + 1] - start)
            _set_normalisers(words, start, cells, topics, priors, prior, parts, numbers)
            for cell in range(cells):
                word, summed = words[np.uint64(start + cell)], repeat(0.0)
                for vector in range(vectors):
                    chance = load(topics, (word, vector * WIDTH))
                    own = chance * load(parts, (_BATCH, vector * WIDTH))
                    own /= chance + numbers[0, cell]
                    store(parts, (cell, vector * WIDTH), own)
                    summed += own
                numbers[1, cell] = counts[np.uint64(start + cell)] / total(summed)
            for vector in range(vectors):
                summed = load(topic_counts, (row, vector * WIDTH))
                for cell in range(cells):
                    place = (words[np.uint64(start + cell)], vector * WIDTH)
                    own = load(parts, (cell, vector * WIDTH)) * numbers[1, cell]
                    store(expected, place, load(expected, place) + own)
                    summed += own
                store(topic_counts, (row, vector * WIDTH), summed)
            for cell in range(0, cells, WIDTH):
                logs += load(counts, start + cell) * log(load(numbers, (0, cell)))
    return float(total(logs))
