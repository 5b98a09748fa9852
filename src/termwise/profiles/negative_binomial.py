"""Negative binomial models of a word's count, with mean rate × length, in their two forms.

In the plain form a document's shape is k, whatever its length. In the proportional form, which is
the one behind the Dirichlet-multinomial, it is k × the mean.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import betaln

from termwise.base.arrays import Floats, Ints
from termwise.base.compiled import kernel
from termwise.base.executor import run_each
from termwise.loglog.cells import Cells
from termwise.loglog.solvers import Derivatives, Problem, newton

# The standard deviation of a word's log k around the shared one. Left to itself, a word that never
# happened to repeat would be given the Poisson law, and lose heavily on new documents.
SHAPE_PRIOR = 1.0
_LOG_SHAPES = np.array([[[-15.0]], [[15.0]]])


@dataclass(frozen=True)
class NegativeBinomial:
    proportional: bool
    log_rates: Floats
    log_shapes: Floats  # one for each word

    def log_zeros(self, lengths: Floats) -> Floats:
        shape, odds = self._shape_and_odds(np.arange(len(self.log_rates))[:, None], lengths)
        return -shape * np.log1p(odds)

    def log_change(self, words: Ints, lengths: Floats, counts: Ints) -> Floats:
        """log P(count) - log P(0)."""
        shape, odds = self._shape_and_odds(words, lengths)
        ways, repeated = np.log(shape), np.flatnonzero(counts > 1)
        ways[repeated] = -np.log(counts[repeated]) - betaln(shape[repeated], counts[repeated])
        change: Floats = ways - counts * np.log1p(1 / odds)
        return change

    def _shape_and_odds(self, words: Ints, lengths: Floats) -> tuple[Floats, Floats]:
        mean, k = np.exp(self.log_rates[words]) * lengths, np.exp(self.log_shapes[words])
        return (k * mean, 1 / k) if self.proportional else (k, mean / k)


def fit_negative_binomials(
    runs: Sequence[Cells],
    lengths: Floats,
    everywhere: tuple[Floats, Floats],
    rates: Floats,
    proportional: bool,
) -> tuple[NegativeBinomial, NegativeBinomial]:
    """The fits with one shape and with a shape for each word.

    `lengths` are those of the cells' strata. `everywhere` is a few lengths with weights, over
    which a smooth function has the sum that it has over all the documents.
    """
    points, weights = everywhere
    if proportional:  # log P(0) is linear in the length, so one long document stands for all
        points, weights = np.array([np.sum(points * weights)]), np.ones(1)

    def likelihood(log_rates: Floats, log_shapes: Floats) -> Derivatives:
        log_shapes, sums = log_shapes[0] + np.zeros(len(rates)), np.empty((len(rates), 6))

        def add_up(run: Cells) -> None:
            own = slice(run.words[0], run.words[-1] + 1)
            cells = run.bounds, run.strata, run.counts, run.documents, lengths
            _sum_derivatives(
                proportional, log_rates[own], log_shapes[own], *cells, points, weights, sums[own]
            )

        run_each(add_up, runs)
        return Derivatives(sums.T[0], sums.T[1:3], sums.T[np.array([[3, 4], [4, 5]])])

    shared = newton(Problem(likelihood, np.log(rates), np.zeros((1, 1)), _LOG_SHAPES))
    centres = np.full(len(rates), shared.shapes.item())

    def with_prior(log_rates: Floats, log_shapes: Floats) -> Derivatives:
        value, gradient, hessian = likelihood(log_rates, log_shapes)
        distance = (log_shapes[0] - centres) / SHAPE_PRIOR
        gradient[1] -= distance / SHAPE_PRIOR
        hessian[1, 1] -= 1 / SHAPE_PRIOR**2
        return Derivatives(value - distance**2 / 2, gradient, hessian)

    each = newton(Problem(with_prior, shared.levels, centres[None], _LOG_SHAPES))
    return (
        NegativeBinomial(proportional, shared.levels, centres),
        NegativeBinomial(proportional, each.levels, each.shapes[0]),
    )


@kernel
def _sum_derivatives(
    proportional: bool,
    log_rates: Floats,
    log_shapes: Floats,
    bounds: Ints,
    strata: Ints,
    counts: Ints,
    documents: Ints,
    lengths: Floats,
    points: Floats,
    weights: Floats,
    sums: Floats,
) -> None:
    """Each word's log-likelihood, less a constant, and its derivatives in log rate and log k.

    With shape m and odds t, log P(x) = Σ log(m + j) + x log(t / (1+t)) - m log(1+t) - log x!, for
    j below x. The sums are taken in a = log m and b = log t, and carried over at the end.
    """
    for word in range(len(log_rates)):
        rate, k = math.exp(log_rates[word]), math.exp(log_shapes[word])
        value = a = b = aa = ab = bb = 0.0
        for point in range(len(points)):
            mean = rate * points[point]
            m, t = (k * mean, 1 / k) if proportional else (k, mean / k)
            zero, share = -weights[point] * m * math.log1p(t), t / (1 + t)
            pull = -weights[point] * m * share
            value, a, aa = value + zero, a + zero, aa + zero
            b, ab, bb = b + pull, ab + pull, bb + pull / (1 + t)
        for cell in range(bounds[word], bounds[word + 1]):
            mean, x, n = rate * lengths[strata[cell]], counts[cell], documents[cell]
            m, t = (k * mean, 1 / k) if proportional else (k, mean / k)
            share, product = t / (1 + t), 1.0
            for j in range(x):
                part = m / (m + j)
                a, aa = a + n * part, aa + n * part * (1 - part)
                product *= (m + j) * share / (j + 1)
                if not 1e-100 < product < 1e100:
                    value, product = value + n * math.log(product), 1.0
            value += n * math.log(product)
            b, bb = b + n * x / (1 + t), bb - n * x * share / (1 + t)
        # b = log mean - a. A step in log k is (1, -1); one in log rate moves a or b alone.
        u, uu, uv = (a, aa, aa - ab) if proportional else (b, bb, ab - bb)
        totals = (value, u, a - b, uu, uv, aa - 2 * ab + bb)
        for column in range(6):
            sums[word, column] = totals[column]
