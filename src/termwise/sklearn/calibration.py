"""Turn naive Bayes's scores, which are far too sure of themselves, into honest probabilities.

The method is temperature scaling (Guo et al. 2017), with a temperature that follows a document's
size: the more words it has, the more of them only repeat each other's evidence.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from termwise.base.arrays import Bools, Floats, Ints, Sparse

_FOLDS = 5
_HELD_OUT = 1_000  # documents, which are enough for three parameters
_GUESS = np.array([0.0, 0.5, 0.0])  # with a standard normal prior around it
UNCALIBRATED = np.zeros(3)  # the parameters that leave scores as they are


class Scores(NamedTuple):
    evidence: Floats  # documents × classes, without the classes' prior
    sizes: Ints  # each document's number of distinct known words


def held_out_folds(counts: Sparse) -> Iterator[Bools]:
    """Documents to hold out in turn. They follow from the counts alone, so copies stay together."""
    codes = np.random.default_rng(0).integers(2**63, size=counts.shape[1])
    distinct, texts = np.unique(counts @ codes, return_inverse=True)  # sums wrap around
    n_folds = max(_FOLDS, len(distinct) // _HELD_OUT)
    for fold in range(min(n_folds, -(-_HELD_OUT * n_folds // len(distinct)))):
        yield texts % n_folds == fold


def fit_calibration(scores: Scores, log_prior: Floats, labels: Ints, weights: Floats) -> Floats:
    """The parameters of `calibrated` under which held-out documents' labels are likeliest."""
    documents, log_sizes = np.arange(len(labels)), np.log(np.maximum(scores.sizes, 1))

    def loss(parameters: Floats) -> tuple[float, Floats]:
        evidence, prior = _terms(parameters, scores, log_prior)
        logs = log_softmax(evidence + prior, axis=1)
        errors = np.exp(logs)
        errors[documents, labels] -= 1
        by_evidence, by_prior = (
            weights * np.sum(errors * one, axis=1) for one in (evidence, prior)
        )
        slopes = [by_evidence, -by_evidence * log_sizes, by_prior * (scores.sizes > 0)]
        gaps = parameters - _GUESS
        value = np.sum(gaps**2) / 2 - np.sum(weights * logs[documents, labels])
        return value, gaps + np.sum(slopes, axis=1)

    bounds = [(-12, 12), (-2, 2), (-5, 5)]
    return np.asarray(minimize(loss, _GUESS, jac=True, bounds=bounds, tol=1e-7).x)


def calibrated(parameters: Floats, scores: Scores, log_prior: Floats) -> Floats:
    """Log probabilities. The class with the highest score remains the likeliest."""
    logits = np.add(*_terms(parameters, scores, log_prior))
    best = np.arange(len(logits)), np.argmax(scores.evidence + log_prior, axis=1)
    highest = logits.max(axis=1)
    logits[best] = np.where(logits.argmax(axis=1) == best[1], highest, highest + 1e-6)
    return np.asarray(log_softmax(logits, axis=1))


def _terms(parameters: Floats, scores: Scores, log_prior: Floats) -> tuple[Floats, Floats]:
    """e^a · evidence / size^b, and e^c · log prior. Without any known word the prior stands."""
    (a, b, c), sizes = parameters, scores.sizes[:, None]
    evidence = scores.evidence - scores.evidence.max(axis=1, keepdims=True)
    return evidence * np.exp(a) / np.maximum(sizes, 1) ** b, np.exp(c * (sizes > 0)) * log_prior
