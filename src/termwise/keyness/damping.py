"""Damp counts as the log-log model does, and add them up. Cells come sorted by word and stratum.

Under the model, a count x in a unit whose scale is s has the score (a + 1) x / (x + s) - 1. Scaled
so that one use is worth 1, that is the damped count

    y = x (s + 1) / (x + s).

A word's scale is a - 1 times its expected count. So a burst of a rare word is worth little more
than one use, while a common word's count stays nearly as it is.
"""

import numpy as np

from termwise.base.arrays import Floats, Ints
from termwise.base.compiled import kernel


@kernel
def damp(
    bounds: Ints,
    strata: Ints,
    counts: Ints,
    units: Ints,
    lengths: Floats,
    weights: Floats,
    factor: float,
    cells: Floats,
    words: Floats,
) -> None:
    """Fill the rows of `cells` with each cell's weighted sums of x, y, y² and y² / (s + 1).

    The last is the least variance that is believed. The rows of `words` get each word's elasticity
    ∂ log y / ∂ log x, if its uses were thinned at random: first with the lengths kept, and then
    with the lengths thinned too. `factor` is a - 1 over the words of all units.
    """
    for word in range(len(bounds) - 1):
        first, last = np.uint64(bounds[word]), np.uint64(bounds[word + 1])
        total = damped = by_count = by_scale = 0.0
        for cell in range(first, last):
            total += counts[cell] * units[cell]
        scale_a_word = factor * total
        for cell in range(first, last):
            stratum = np.uint64(strata[cell])
            x, scale, weight = (
                float(counts[cell]),
                scale_a_word * lengths[stratum],
                weights[stratum],
            )
            n = units[cell] * weight
            share = x / (x + scale)
            y = share * (scale + 1)
            cells[0, cell], cells[1, cell] = n * x, n * y
            cells[2, cell], cells[3, cell] = n * weight * y * y, n * weight * y * share
            damped += n * y
            by_count += n * y * scale / (x - 1 + scale)  # x (y(x) - y(x - 1))
            by_scale += n * scale * share * (x - 1) / (x + scale)  # s ∂y/∂s
        words[0, word] = by_count / damped
        words[1, word] = min((by_count + by_scale) / damped, 1.0)


@kernel
def count_pairs(
    bounds: Ints,
    strata: Ints,
    counts: Ints,
    documents: Ints,
    groups: Ints,
    pairs: Ints,
    words: Ints,
) -> int:
    """Fill a column of `pairs` for each word and group that uses it, and return how many.

    The rows are the word, the group, its count, its documents, and its largest count in one. Those
    of `words` get each word's count and documents.
    """
    size = 0
    for word in range(len(bounds) - 1):
        latest = -1
        count = holders = peak = all_counts = all_holders = 0
        for cell in range(np.uint64(bounds[word]), np.uint64(bounds[word + 1])):
            group, own = groups[np.uint64(strata[cell])], int(np.int64(documents[cell]))
            same = group == latest
            size, latest = size + 1 - same, group
            count, holders = same * count + counts[cell] * own, same * holders + own
            all_counts, all_holders = all_counts + counts[cell] * own, all_holders + own
            peak = max(same * peak, counts[cell])
            at = np.uint64(size - 1)
            pairs[0, at], pairs[1, at] = word, group
            pairs[2, at], pairs[3, at], pairs[4, at] = count, holders, peak
        words[0, word], words[1, word] = all_counts, all_holders
    return size


@kernel
def sum_by_group(
    bounds: Ints,
    strata: Ints,
    cells: Floats,
    groups: Ints,
    lengths: Floats,
    pairs: Floats,
    words: Floats,
) -> None:
    """Add the rows of `cells`, and then y × length, to each pair of `count_pairs` and each word."""
    size = 0
    for word in range(len(bounds) - 1):
        latest = -1
        for cell in range(np.uint64(bounds[word]), np.uint64(bounds[word + 1])):
            stratum = np.uint64(strata[cell])
            size, latest = size + (groups[stratum] != latest), groups[stratum]
            for column in range(5):
                value = cells[column, cell] if column < 4 else cells[1, cell] * lengths[stratum]
                pairs[np.uint64(size - 1), column] += value
                words[word, column] += value


@kernel
def sum_weighted(bounds: Ints, strata: Ints, values: Floats, weights: Floats, sums: Floats) -> None:
    """The sparse product: each word's cells' `values` times their strata's rows of `weights`."""
    for word in range(len(bounds) - 1):
        total = sums[word]
        for cell in range(np.uint64(bounds[word]), np.uint64(bounds[word + 1])):
            value, row = np.float32(values[cell]), weights[np.uint64(strata[cell])]
            for column in range(len(total)):
                total[column] += value * row[column]


@kernel
def spread(bounds: Ints, strata: Ints, values: Floats, words: Ints, dense: Floats) -> None:
    """Add the cells' `values` of each of `words` to its row of `dense`, by stratum."""
    for row, word in enumerate(words):
        for cell in range(np.uint64(bounds[word]), np.uint64(bounds[word + 1])):
            dense[row, np.uint64(strata[cell])] += values[cell]


@kernel
def merge_strata(
    bounds: Ints, strata: Ints, counts: Ints, documents: Ints, new_bounds: Ints, merged: Ints
) -> None:
    """Fill a column of `merged` for each word and stratum: the stratum, and its documents' sums of
    the count, of its square and of 1."""
    size = 0
    for word in range(len(bounds) - 1):
        latest = -1
        total = squares = holders = 0
        for cell in range(np.uint64(bounds[word]), np.uint64(bounds[word + 1])):
            same, count, own = strata[cell] == latest, counts[cell], int(np.int64(documents[cell]))
            size, latest = size + 1 - same, strata[cell]
            total, holders = same * total + own * count, same * holders + own
            squares = same * squares + own * count * count
            at = np.uint64(size - 1)
            merged[0, at], merged[1, at] = latest, total
            merged[2, at], merged[3, at] = squares, holders
        new_bounds[word + 1] = size
