"""The EM loop."""

from collections.abc import Callable

import numpy as np

from termwise.topics.kernels.padded import Dense
from termwise.topics.logistic_normal import LogisticNormal

_LOOK_AHEAD, _FALLS = 5, 10  # iterations


def run_em(
    documents: LogisticNormal,
    word_model: Callable[[Dense], Dense],
    topics: Dense,
    tolerance: float,
    max_iterations: int,
    show: Callable[[str], None],
) -> tuple[Dense, list[float], bool]:
    """The topics, the bound at each iteration and at the end, and whether it converged."""
    bounds: list[float] = []
    for iteration in range(max_iterations):
        bound, expected = documents.expect(topics, iteration, False)
        bounds.append(bound)
        show(f"iteration {len(bounds)}, bound {bound:,.0f}")
        converged = _has_settled(bounds, tolerance)
        topics = word_model(expected)
        documents.maximise(iteration, converged or len(bounds) == max_iterations)
        if converged:
            break
    return topics, [*bounds, documents.expect(topics, iteration, True)[0]], converged


def _has_settled(bounds: list[float], tolerance: float) -> bool:
    """Whether the bound's relative change is within the tolerance, and is set to stay there.

    The bound is approximate, so it can fall. Where it turns, its change passes through zero while
    the topics are still moving, which is no reason to stop. But where it keeps falling, Σ is
    shrinking too far, and predictions of unseen words get no better.
    """
    changes = np.diff(bounds[-_FALLS - 1 :])
    if len(changes) < 2:
        return False
    ahead = changes[-1] + _LOOK_AHEAD * (changes[-1] - changes[-2])
    is_level = max(abs(changes[-1]), abs(ahead)) <= tolerance * abs(bounds[-1])
    return bool(is_level or (changes < -tolerance * abs(bounds[-1])).sum() == _FALLS)
