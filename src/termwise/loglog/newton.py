"""Newton's method for a law with a level for each word and a shape, shared or each word's own."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from termwise.base.arrays import Floats
from termwise.base.errors import ConvergenceWarning

# From levels u and shapes v, six rows with a column a word: the value, ∂u, ∂v, ∂uu, ∂uv and ∂vv.
Surface: TypeAlias = Callable[[Floats, Floats], Floats]

_MOST_ITERATIONS = 200
_LONGEST_STEP = 1.5


@dataclass(frozen=True)
class Optimum:
    levels: Floats
    shapes: Floats
    level_curvatures: Floats
    converged: bool
    iterations: int


def climb(
    surface: Surface, levels: Floats, shapes: Floats, shape_range: tuple[float, float]
) -> Optimum:
    """Maximise the sum over words. If `shapes` holds one number, all words share it."""
    shared = len(shapes) == 1

    def pooled(values: Floats) -> Floats:
        return values.sum(keepdims=True) if shared else values

    here, sizes = surface(levels, shapes), np.ones(len(shapes))
    for iteration in range(1, _MOST_ITERATIONS + 1):
        value, u, v, uu, uv, vv = here
        curvature = np.maximum(np.abs(uu), np.abs(u) / _LONGEST_STEP) + 1e-12
        # Eliminate the levels, step in the shape, and let the levels follow.
        follow = uv / curvature
        slope = pooled(v + follow * u)
        step = slope / (np.abs(pooled(vv + follow * uv)) + 1e-12)
        step = np.clip(shapes + np.clip(step, -_LONGEST_STEP, _LONGEST_STEP), *shape_range) - shapes
        gain = np.sum(u * u / curvature) + np.sum(slope * step)
        level_step = u / curvature + np.clip(follow * step, -_LONGEST_STEP, _LONGEST_STEP)
        if gain < max(1e-6, 1e-9 * abs(value.sum())):
            return Optimum(levels + level_step, shapes + step, curvature, True, iteration)
        trial = levels + sizes * level_step, shapes + sizes * step
        there = surface(*trial)
        better = pooled(there[0]) >= pooled(value)
        levels, shapes = np.where(better, trial[0], levels), np.where(better, trial[1], shapes)
        here, sizes = np.where(better, there, here), np.where(better, 1, sizes / 2)
    message = f"A fit had not converged after {_MOST_ITERATIONS} iterations."
    warnings.warn(message, ConvergenceWarning, stacklevel=2)
    return Optimum(levels, shapes, curvature, False, _MOST_ITERATIONS)


def by_differences(values: Surface, step: float = 2e-4) -> Surface:
    """The surface of a function that gives only each word's value, by central differences."""

    def surface(levels: Floats, shapes: Floats) -> Floats:
        middle = values(levels, shapes)
        slopes, bends = [], []
        for u, v in (step, 0), (0, step), (step, step):
            up, down = values(levels + u, shapes + v), values(levels - u, shapes - v)
            slopes.append((up - down) / (2 * step))
            bends.append((up + down - 2 * middle) / step**2)
        uu, vv, both = bends
        return np.array([middle, *slopes[:2], uu, (both - uu - vv) / 2, vv])

    return surface
