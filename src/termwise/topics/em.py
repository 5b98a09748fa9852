"""The EM loop, for any model of documents' shares and any model of topics' words."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from termwise.base.arrays import Floats
from termwise.topics.kernels.padded import Dense

_LOOK_AHEAD, _PATIENCE = 5, 8  # iterations


@dataclass(frozen=True)
class Words:
    """What a word model makes of the expected counts."""

    topics: Dense  # words × topics; with content levels, all words of one level after another's
    kappa: dict[str, Floats] | None = None


class DocumentModel(Protocol):
    prior: Any

    def expect(self, topics: Dense, iteration: int, is_last: bool) -> tuple[float, Dense]: ...

    def maximise(self, iteration: int, is_last: bool) -> None: ...


def run_em(
    documents: DocumentModel,
    word_model: Callable[[Dense], Words],
    words: Words,
    tolerance: float,
    max_iterations: int,
    show: Callable[[str], None] = lambda _: None,
) -> tuple[Words, list[float], bool]:
    """The fitted words, the bound before each iteration, and whether it has stopped rising.

    The bound is approximate, so it can pass a peak and fall. Predictions of unseen words then get
    no better, so the fit goes back to that peak.
    """
    bounds: list[float] = []
    for iteration in range(max_iterations):
        bound, expected = documents.expect(words.topics, iteration, False)
        show(f"iteration {iteration + 1}, bound {bound:,.0f}")
        # The start does not count: it is no estimate of this model.
        if iteration < 2 or bound >= max(bounds[1:]):
            peak, best = iteration, (words, documents.prior)
        bounds.append(bound)
        is_level = _is_level(bounds, tolerance)
        if peak < iteration and (is_level or iteration - peak == _PATIENCE):
            words, documents.prior = best
            return words, bounds[:peak], True
        words = word_model(expected)
        documents.maximise(iteration, is_level or len(bounds) == max_iterations)
        if is_level:
            break
    return words, bounds, is_level


def _is_level(bounds: list[float], tolerance: float) -> bool:
    """Whether the bound's relative change is within the tolerance, and is set to stay there."""
    changes = np.diff(bounds[-3:])
    if len(changes) < 2:
        return False
    ahead = changes[-1] + _LOOK_AHEAD * (changes[-1] - changes[-2])
    return bool(max(abs(changes[-1]), abs(ahead)) <= tolerance * abs(bounds[-1]))
