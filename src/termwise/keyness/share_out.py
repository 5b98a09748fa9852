"""The E-step of the deconvolution: share each document's words out among its tags."""

import numpy as np

from termwise.base.arrays import Bools, Floats, Ints
from termwise.base.compiled import kernel

UNIT = 2.0**20  # shares are whole multiples of 1 / UNIT, so that they add up alike in any order
_STEPS = 4  # that fit a document's own mix of its tags, from an even one
_EVEN_WORDS = 5.0  # the Dirichlet prior on that mix, as words given to each tag


@kernel
def share_out(bounds: Ints, words: Ints, tagged: Bools, rates: Floats, shares: Ints) -> None:
    """Add to `shares` (words × tags) each tag's part of each word, given `rates` (likewise)."""
    tags = np.empty(tagged.shape[1], np.int64)
    mix, taken = np.empty(len(tags)), np.empty(len(tags))
    for document in range(len(bounds) - 1):
        size = 0
        for tag in range(len(tags)):
            if tagged[document, tag]:
                tags[size], mix[size] = tag, 1.0
                size += 1
        for steps_left in range(_STEPS if size > 1 else size - 1, -1, -1):
            for place in range(size):
                taken[place] = _EVEN_WORDS
            for cell in range(bounds[document], bounds[document + 1]):
                word, total = words[cell], 0.0
                for place in range(size):
                    total += mix[place] * rates[word, tags[place]]
                for place in range(size):
                    share = mix[place] * rates[word, tags[place]] / total
                    taken[place] += share
                    if not steps_left:
                        shares[word, tags[place]] += int(share * UNIT + 0.5)
            mix, taken = taken, mix
