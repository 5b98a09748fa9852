"""The best words at each stop of the FREX slider.

They are found here, among all words, so the page is right although it holds only some.
"""

import numpy as np

from termwise.base.arrays import Floats, Ints
from termwise.labels.ranking import best_words
from termwise.scoring.frex import harmonic

_STEPS = 20


def stops(own_weight: float) -> list[float]:
    return sorted({float(own_weight), *(step / _STEPS for step in range(_STEPS + 1))})


def leaders(
    frequency: Floats,
    exclusivity: Floats,
    alphabet: Ints,
    weights: list[float],
    depth: int,
    digits: int | None = None,
) -> Ints:
    """For each weight, the positions of the `depth` best words. Scores tie to `digits` places."""
    lists = []
    for weight in weights:
        scores = harmonic(frequency, exclusivity, weight)
        scores = scores if digits is None else scores.round(digits)
        lists.append(best_words(scores, None, depth, alphabet))
    return np.array(lists, np.int64)


def best_places(lists: Ints, size: int) -> Floats:
    """Each of `size` words' best place in any list, from 1; infinity if it is in none."""
    places = np.full(size, np.inf)
    np.minimum.at(places, lists.ravel(), np.tile(np.arange(1.0, lists.shape[1] + 1), len(lists)))
    return places
