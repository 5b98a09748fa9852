"""The EM loop, for any model of documents' shares and any model of topics' words."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from termwise.base.arrays import Floats
from termwise.topics.kernels.padded import Dense

_LOOK_AHEAD, _PATIENCE = 5, 8  # iterations
# Falls, as shares of the bound: one that is within the E-step's own error, and one that shows the
# approximation to have failed.
_NOISE, _COLLAPSE = 5e-6, 5e-5


@dataclass(frozen=True)
class WordParameters:
    """What a word model makes of the expected counts."""

    topics: Dense  # words × topics; with content levels, all words of one level after another's
    kappa: dict[str, Floats] | None = None


class DocumentModel(Protocol):
    prior: Any
    maximises_bound: bool  # otherwise EM seeks a fixed point, and the bound is only reported
    warm_up: int  # iterations whose bounds are too rough to count as a peak

    def expect(self, topics: Dense, iteration: int, is_last: bool) -> tuple[float, Dense]: ...

    def maximise(self, iteration: int, is_last: bool) -> None: ...


class EMResult(NamedTuple):
    words: WordParameters
    bounds: list[float]  # before each iteration
    converged: bool
    collapsed: bool = False  # the bound then fell steeply from the peak that is returned


def run_em(
    documents: DocumentModel,
    word_model: Callable[[Dense], WordParameters],
    words: WordParameters,
    tolerance: float,
    max_iterations: int,
    show: Callable[[str], None],
) -> EMResult:
    """Iterate until the bound is level.

    A bound that is maximised is still approximate, so it can pass a peak and fall. The fit then
    goes back to that peak. Where it is not maximised, the topics must have stopped moving too.
    """
    bounds: list[float] = []
    for iteration in range(max_iterations):
        bound, expected = documents.expect(words.topics, iteration, False)
        show(f"iteration {iteration + 1}, bound {bound:,.0f}")
        if bound >= max(bounds[documents.warm_up :], default=bound) - _NOISE * abs(bound):
            peak, best = iteration, (words, documents.prior)
        bounds.append(bound)
        converged = _is_level(bounds, tolerance)
        since_peak = (iteration - peak) * documents.maximises_bound
        if since_peak >= (1 if converged else _PATIENCE):
            words, documents.prior = best
            collapsed = bounds[peak] - bound > _COLLAPSE * abs(bound)
            return EMResult(words, bounds[:peak], True, collapsed)
        last, words = words, word_model(expected)
        if converged and not documents.maximises_bound:
            converged = _movement(last.topics, words.topics) <= tolerance**0.5 / 3
        documents.maximise(iteration, converged or len(bounds) == max_iterations)
        if converged:
            break
    return EMResult(words, bounds, converged)


def _movement(old: Dense, new: Dense) -> float:
    """The share of the topics' probability that has gone to other words."""
    return float(np.abs(new.values - old.values).sum() / old.values.sum() / 2)


def _is_level(bounds: list[float], tolerance: float) -> bool:
    """Whether the bound's relative change is within the tolerance, and is set to stay there."""
    changes = np.diff(bounds[-3:])
    if len(changes) < 2:
        return False
    ahead = changes[-1] + _LOOK_AHEAD * (changes[-1] - changes[-2])
    return bool(max(abs(changes[-1]), abs(ahead)) <= tolerance * abs(bounds[-1]))
