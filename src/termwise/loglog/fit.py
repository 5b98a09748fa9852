"""Fit the log-log model to counts.

In α and β the maximum lies along a curved ridge, which on short texts runs to infinity. The solvers
work in coordinates that straighten it: 1/a and γ, shared, and for each word its rarity
φ = log(-log S(1)) at the typical length, which hardly moves when a does.
"""

from functools import partial
from typing import Any

import numpy as np

from termwise.base.arrays import Floats, Ints, Sparse
from termwise.base.errors import TermwiseError, check_choice, check_share, check_whole
from termwise.base.executor import run_each, stream
from termwise.corpus.reading.matrices import check_counts, cut_into_chunks
from termwise.loglog.cells import Packing, Tally
from termwise.loglog.likelihood import Likelihood
from termwise.loglog.model import LogLogModel
from termwise.loglog.solvers import SOLVERS, Derivatives, Problem

TAIL_RANGE = np.array([1 + np.exp(-6), 100.0])  # beyond 100 the law is geometric, for every purpose
# The prior on a word is this share of one document that holds it. It gives a word that was never
# seen a finite β, and moves the rate of one seen in three documents by 3%.
PRIOR_DOCUMENTS = 0.1
_RUN_CELLS = 100_000


def fit_loglog(
    counts: Any,
    lengths: Any = None,
    length_exponent: float | None = None,
    prior: bool = True,
    solver: str = "newton",
    max_iterations: int = 500,
) -> LogLogModel:
    """Fit the log-log model: one alpha, and one beta for each word.

    `length_exponent=1, prior=False, solver="cg"` is exactly the method of Rennie (2005).

    Parameters
    ----------
    counts : array_like or sparse matrix
        Raw counts, documents × words.
    lengths : array_like, optional
        Each document's number of words before any pruning; by default, its row's sum.
    length_exponent : float, optional
        γ, from 0 to 1: how counts grow with a document's length. It is learned unless given.
    prior : bool, default True
        Add a tenth of a document that holds each word, so that an unseen word has a finite beta.
    solver : {"newton", "cg"}, default "newton"
        Newton's method, or the paper's Conjugate Gradients.
    max_iterations : int, default 500
        A fit that needs more gives a `ConvergenceWarning`.

    Returns
    -------
    LogLogModel
        The parameters that make the counts likeliest.

    Examples
    --------
    >>> model = tw.fit_loglog(corpus.counts, corpus.lengths)
    >>> model.converged, len(model.beta) == len(corpus.vocabulary)
    (True, True)
    """
    check_choice("solver", solver, SOLVERS)
    check_whole("max_iterations", max_iterations)
    matrix, lengths = check_counts(counts, lengths)
    # An empty document has probability 1 whatever the parameters.
    distinct, documents = np.unique(lengths[lengths > 0], return_counts=True)
    tally = tally_matrix(matrix, np.searchsorted(distinct, lengths))
    runs = run_each(tally.cells, tally.runs(np.arange(matrix.shape[1]), _RUN_CELLS))
    likelihood = Likelihood(runs, distinct.astype(float), documents)
    return maximise(likelihood, length_exponent, prior, solver, max_iterations)


def check_some_counts(cells: int) -> None:
    if not cells:
        raise TermwiseError("There is nothing to fit: every count is 0.")


def tally_matrix(matrix: Sparse, strata: Ints) -> Tally:
    """The tally of a checked matrix, given each row's stratum."""
    check_some_counts(matrix.nnz)
    packing = Packing.of(matrix.shape[1], int(strata.max()) + 1, matrix.data.max())
    chunks = cut_into_chunks(matrix)
    cuts = np.cumsum([len(chunk.bounds) - 1 for chunk in chunks])[:-1]
    jobs = zip(chunks, np.split(strata, cuts), strict=True)
    return Tally(packing, stream(lambda job: packing.keys(*job), jobs))


def weighted_tally(matrix: Sparse, strata: Ints, weights: Floats) -> Tally:
    """`tally_matrix`, in which each row counts as `weights` documents."""
    distinct, places = np.unique(weights, return_inverse=True)
    kinds, kind_of = np.unique(strata * len(distinct) + places, return_inverse=True)
    tally = tally_matrix(matrix, kind_of)
    tally.weighting = kinds // len(distinct), distinct[kinds % len(distinct)]
    return tally


def maximise(
    likelihood: Likelihood,
    length_exponent: float | None = None,
    prior: bool = True,
    solver: str = "newton",
    max_iterations: int = 500,
    tail: float | None = None,
) -> LogLogModel:
    """Fit the model. `length_exponent` and `tail` are held where they are given."""
    if length_exponent is not None:
        check_share("length_exponent", length_exponent)
    elif len(likelihood.lengths) == 1:
        length_exponent = 1.0  # the data say nothing, so keep the paper's
    exponents = [0.0, 1.0] if length_exponent is None else [length_exponent] * 2
    bounds = np.column_stack(
        [1 / (TAIL_RANGE[::-1] if tail is None else np.full(2, tail)), exponents]
    )
    # Start from the share of documents that hold a word or, if nearly all do, from its mean count.
    typical_documents = likelihood.words / np.exp(likelihood.centre)
    share = (likelihood.word_documents + PRIOR_DOCUMENTS) / typical_documents
    mean = (likelihood.word_counts + PRIOR_DOCUMENTS) / typical_documents
    start = np.log(np.log1p(1 / np.sqrt(share * mean))), np.array([[0.35], [0.65]])
    objective = partial(_log_posterior, likelihood, prior * PRIOR_DOCUMENTS)
    found = SOLVERS[solver](Problem(objective, *start, bounds[..., None], 0.3), max_iterations)
    inverse_tail, exponent = found.shapes[:, 0].tolist()
    log_scales, slopes = from_rarities(found.levels, 1 / inverse_tail)
    return LogLogModel(
        alpha=float(np.log(1 / inverse_tail - 1)),
        beta=log_scales - exponent * likelihood.centre,
        length_exponent=exponent,
        beta_error=-slopes * found.level_errors,
        converged=found.converged,
        iterations=found.iterations,
    )


def from_rarities(rarities: Floats, tail: float) -> tuple[Floats, Floats]:
    """Each word's log scale b, and ∂b/∂φ."""
    width = np.exp(rarities) / tail
    return -np.log(np.expm1(width)), width / np.expm1(-width)


def _log_posterior(
    likelihood: Likelihood, prior: float, rarities: Floats, shapes: Floats
) -> Derivatives:
    """The log-likelihood plus the log prior, with derivatives in φ, 1/a and γ."""
    tail, excess = 1 / shapes[0, 0], np.exp(rarities)
    log_scales, slope = from_rarities(rarities, tail)
    value, gradient, hessian = likelihood(tail, shapes[1, 0], log_scales)
    # The chain rule from (b, a, γ), where b is a function of φ + log(1/a).
    by_b, by_a = gradient[:2].copy()
    for rows in gradient, hessian, hessian.swapaxes(0, 1):
        rows[0] *= slope
        rows[1] = tail * rows[0] - tail**2 * rows[1]
    curvature = by_b * slope * (1 + slope * np.exp(-excess / tail))
    hessian[:2, :2] += np.array([[1, tail], [tail, tail**2]])[..., None] * curvature
    hessian[1, 1] += 2 * tail**3 * by_a - tail**2 * by_b * slope
    gradient[0] += prior * (1 - excess)
    hessian[0, 0] -= prior * excess
    return Derivatives(value + prior * (rarities - excess), gradient, hessian)
