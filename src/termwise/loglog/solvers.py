"""Maximise a sum over words, by Newton's method or by Conjugate Gradients.

Every count law here has a level for each word, which is a logarithm, and one or two shape
parameters. All words share the shapes, or else each word has its own.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from termwise.base.arrays import Bools, Floats
from termwise.base.errors import ConvergenceWarning
from termwise.base.progress import progress

_LEVEL_RANGE = (-30.0, np.log(200))


class Derivatives(NamedTuple):
    """Each word's term of the sum. The first parameter is its level, and the shapes follow."""

    value: Floats  # (words,)
    gradient: Floats  # (parameters, words)
    hessian: Floats  # (parameters, parameters, words)


@dataclass(frozen=True)
class Problem:
    """What to maximise, and from where."""

    derivatives: Callable[[Floats, Floats], Derivatives]  # at given levels and shapes
    levels: Floats  # (words,)
    shapes: Floats  # (shapes, 1) if words share them, or else (shapes, words)
    bounds: Floats  # (2, shapes, 1): the lowest and the highest shapes
    longest_step: float = 1.5  # in a shape

    def clipped(self, levels: Floats, shapes: Floats) -> tuple[Floats, Floats]:
        return np.clip(levels, *_LEVEL_RANGE), np.clip(shapes, *self.bounds)

    def pooled(self, by_word: Floats) -> Floats:
        """Add up over the words that share their shapes."""
        return by_word.sum(axis=-1, keepdims=True) if self.shapes.shape[1] == 1 else by_word

    def can_move(self, shapes: Floats, direction: Floats) -> Bools:
        free: Bools = np.where(direction > 0, shapes < self.bounds[1], shapes > self.bounds[0])
        return free


class Solution(NamedTuple):
    levels: Floats
    shapes: Floats
    level_errors: Floats  # standard errors, given the shapes
    iterations: int
    converged: bool


def newton(problem: Problem, max_iterations: int = 500) -> Solution:
    """Newton steps, halved wherever they fail to raise the sum."""
    levels, shapes = problem.clipped(problem.levels, problem.shapes)
    here, sizes = problem.derivatives(levels, shapes), np.ones(shapes.shape[1])
    with progress("Fitting the word counts") as show:
        for iteration in range(1, max_iterations + 1):
            level_step, shape_step, converged = _newton_step(problem, levels, shapes, here)
            trial = problem.clipped(levels + sizes * level_step, shapes + sizes * shape_step)
            if converged:
                return _solution(*trial, here, iteration, converged=True)
            there = problem.derivatives(*trial)
            better = problem.pooled(there.value) >= problem.pooled(here.value)
            both = zip((*trial, *there), (levels, shapes, *here), strict=True)
            levels, shapes, *kept = (np.where(better, new, old) for new, old in both)
            here, sizes = Derivatives(*kept), np.where(better, 1, sizes / 2)
            show(f"iteration {iteration}, log-likelihood {here.value.sum():,.1f}")
    return _solution(levels, shapes, here, max_iterations, converged=False)


def conjugate_gradients(problem: Problem, max_iterations: int) -> Solution:
    """The method of Rennie (2005), by SciPy, for shared shapes. It restarts every 15 iterations,
    in units of the current standard errors."""
    from scipy.optimize import minimize

    def loss(moves: Floats, origin: Floats, units: Floats) -> tuple[float, Floats]:
        point = split(origin + units * moves)
        found = problem.derivatives(*point)
        gradient = np.append(found.gradient[0], problem.pooled(found.gradient[1:]))
        within_bounds = np.append(*point) == origin + units * moves
        return np.sum(here.value - found.value), -gradient * units * within_bounds

    def split(point: Floats) -> tuple[Floats, Floats]:
        return problem.clipped(point[: len(levels)], point[len(levels) :, None])

    (levels, shapes), iterations = problem.clipped(problem.levels, problem.shapes), 0
    while True:
        here = problem.derivatives(levels, shapes)
        converged = _newton_step(problem, levels, shapes, here)[2]
        if converged or iterations >= max_iterations:
            return _solution(levels, shapes, here, iterations, converged)
        bends = np.append(here.hessian[0, 0], np.diag(here.hessian[1:, 1:].sum(axis=-1)))
        origin, units = np.append(levels, shapes), 1 / np.sqrt(np.abs(bends) + 1e-6)
        units[len(levels) :] *= problem.can_move(shapes, problem.pooled(here.gradient[1:]))[:, 0]
        options = {"maxiter": min(15, max_iterations - iterations), "gtol": 1e-6}
        found = minimize(loss, 0 * origin, (origin, units), "CG", jac=True, options=options)
        (levels, shapes), iterations = (
            split(origin + units * found.x),
            iterations + max(found.nit, 1),
        )


def _newton_step(
    problem: Problem, levels: Floats, shapes: Floats, here: Derivatives
) -> tuple[Floats, Floats, bool]:
    """The step in the levels and in the shapes, and whether it promises next to nothing."""
    value, gradient, hessian = here
    # 1. Where a word's curvature is too slight to trust, limit it to a factor e² in its rate.
    reach = 2 / np.maximum(np.exp(levels), 1)
    curvature = np.maximum(np.abs(hessian[0, 0]), np.abs(gradient[0]) / reach) + 1e-12
    # 2. Eliminate the levels, which leaves a small system in the shapes (the Schur complement).
    follow = hessian[0, 1:] / curvature
    slope = problem.pooled(gradient[1:] + follow * gradient[0])
    reduced = problem.pooled(hessian[1:, 1:] + follow[:, None] * hessian[0, 1:])
    # 3. Solve it for the shapes that no bound holds back, always going uphill.
    free = problem.can_move(shapes, slope)
    for _ in shapes:
        sizes, axes = np.linalg.eigh((reduced * free * free[:, None]).T)
        step = np.einsum("wij,wj,wkj,kw->iw", axes, 1 / (np.abs(sizes) + 1e-9), axes, slope * free)
        free &= problem.can_move(shapes, step)
    room = np.abs(np.where(step > 0, problem.bounds[1], problem.bounds[0]) - shapes)
    limits = np.minimum(room * (1 + 1e-9), problem.longest_step) / (np.abs(step) + 1e-300)
    step *= free * limits.min(axis=0, where=free, initial=1)
    # 4. Let the levels follow.
    alone = gradient[0] / curvature
    gain = (np.sum(alone * gradient[0]) + np.sum(slope * step)) / 2
    converged = bool(gain < max(1e-6, 1e-9 * abs(value.sum())))
    return alone + np.sum(follow * step, axis=0), step, converged


def _solution(
    levels: Floats, shapes: Floats, here: Derivatives, iterations: int, converged: bool
) -> Solution:
    if not converged:
        message = f"A fit had not converged at `max_iterations={iterations}`."
        warnings.warn(message, ConvergenceWarning, stacklevel=5)
    errors = 1 / np.sqrt(np.abs(here.hessian[0, 0]) + 1e-300)
    return Solution(levels, shapes, errors, iterations, converged)


SOLVERS = {"newton": newton, "cg": conjugate_gradients}
