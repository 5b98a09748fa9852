"""The variances of a word's sums on the two sides of a comparison; see `contrasts.SideSums`."""

import math

import numpy as np

from termwise.base.arrays import Floats, Ints
from termwise.base.compiled import kernel
from termwise.base.elementary import log

# Variances are estimated, and the tail is approximate. Without this margin, error rates in noise
# are near the stated ones on average, and so above them in some corpora.
MARGIN = 1.07
TINY = 1e-100


@kernel
def plain_sums(
    by_pair: Floats,
    by_word: Floats,
    words: Ints,
    groups: Ints,
    rates: Floats,
    dispersions: Floats,
    side_words: Floats,
    evenness: Floats,
    sums: Floats,
) -> None:
    """From what `damping.sum_by_group` gives, fill `sums` with the fields of `SideSums` that have
    two sides. `side_words` and `evenness` are sides × groups."""
    for side in range(2):
        for pair in range(len(words)):
            word, group = np.uint64(words[pair]), np.uint64(groups[pair])
            # The other side has what the word has in all, less the group's own.
            whole, sign = float(side), 1.0 - 2 * side
            count = whole * by_word[word, 0] + sign * by_pair[pair, 0]
            total = whole * by_word[word, 1] + sign * by_pair[pair, 1]
            squares = whole * by_word[word, 2] + sign * by_pair[pair, 2]
            least = whole * by_word[word, 3] + sign * by_pair[pair, 3]
            by_length = whole * by_word[word, 4] + sign * by_pair[pair, 4]
            weight = 1 / side_words[side, group]  # |r| over a constant, which makes a and b rates
            rate, even = rates[word], evenness[side, group]
            sums[0, side, pair] = count * weight
            sums[1, side, pair] = total * weight if count > 0 else 0.0
            sums[2, side, pair] = dispersions[word] * weight
            sums[3, side, pair] = (squares - 2 * rate * by_length) * weight**2 + rate**2 * even
            sums[4, side, pair] = least * weight**2
            sums[5, side, pair] = even


@kernel
def jump_sizes(
    damped: Floats,
    expected: Floats,
    pooled: Floats,
    own: Floats,
    least: Floats,
    evenness: Floats,
    jumps: Floats,
) -> None:
    """Each side's variance over its mean: the pooled one, raised where the sides' own is larger."""
    for side in range(2):
        for pair in range(len(expected)):
            # A real excess is no part of a side's variance, so what it adds is taken out again.
            excess, even = max(damped[side, pair] - expected[pair], 0.0), evenness[side, pair]
            variance = (own[side, pair] - excess**2 * even) / max(1 - even, 0.1)
            jumps[side, pair] = max(variance, least[side, pair]) / (expected[pair] + excess)
    for pair in range(len(expected)):
        first = pooled[0, pair] / expected[pair] + TINY
        second = pooled[1, pair] / expected[pair] + TINY
        factor = MARGIN * max((jumps[0, pair] + jumps[1, pair]) / (first + second), 1.0)
        jumps[0, pair], jumps[1, pair] = factor * first, factor * second


@kernel
def length_biases(
    counts: Floats,
    damped: Floats,
    imbalance: Floats,
    elasticity: Floats,
    length_elasticity: Floats,
    biases: Floats,
) -> None:
    """Damping takes more from long texts than from short ones: as much as is seen, within what
    thinning would take."""
    for pair in range(len(biases)):
        own = (counts[0, pair] + TINY) / (damped[0, pair] + TINY)
        other = (counts[1, pair] + TINY) / (damped[1, pair] + TINY)
        sign, gap = math.copysign(1.0, imbalance[pair]), abs(imbalance[pair])
        seen = max(sign * log(other / own), gap * (1 - length_elasticity[pair]))
        biases[pair] = sign * min(seen, gap * (1 - elasticity[pair]))
