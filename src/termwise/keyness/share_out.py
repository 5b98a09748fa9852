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
    mix, longest = np.empty(len(tags)), 0
    for document in range(len(bounds) - 1):
        longest = max(longest, bounds[document + 1] - bounds[document])
    # A document's rates are gathered once, so that the steps run through memory in order.
    own, totals = np.empty((len(tags), longest)), np.empty(longest)
    for document in range(len(bounds) - 1):
        cells, size = words[bounds[document] : bounds[document + 1]], 0
        for tag in range(len(tags)):
            if tagged[document, tag]:
                tags[size], mix[size] = tag, 1.0
                for cell in range(len(cells)):
                    own[size, cell] = rates[np.uint64(cells[cell]), tag]
                size += 1
        for steps_left in range(_STEPS if size > 1 else 0, -1, -1):
            totals[: len(cells)] = 0
            for place in range(size):
                for cell in range(len(cells)):
                    totals[cell] += mix[place] * own[place, cell]
            for place in range(size if steps_left else 0):
                taken = 0.0
                for cell in range(len(cells)):
                    taken += own[place, cell] / totals[cell]
                mix[place] = _EVEN_WORDS + mix[place] * taken
        for place in range(size):
            for cell in range(len(cells)):
                share = mix[place] * own[place, cell] / totals[cell]
                shares[np.uint64(cells[cell]), np.uint64(tags[place])] += int(share * UNIT + 0.5)
