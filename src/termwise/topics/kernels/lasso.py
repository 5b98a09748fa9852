"""One Poisson lasso for each word, of its counts on topics, levels and their interactions.

A cell's mean is its offset times three factors, exp κ. Each κ is a whole group of cells', so its
best value given the others has a closed form, and coordinate descent needs no logarithm.
"""

import math

import numpy as np

from termwise.base.arrays import Floats
from termwise.base.compiled import helper, kernel

# Penalties run down from the least that leaves every κ at 0, to a thousandth of that.
_PENALTIES, _MIN_PENALTY = 60, 1e-3
_PATIENCE, _SWEEPS = 20, 5


@helper
def _best_factor(count: float, mean: float, penalty: float) -> float:
    """The exp κ that maximises count · κ - mean · exp κ - penalty · |κ|."""
    if count - penalty > mean:
        return (count - penalty) / mean
    return (count + penalty) / mean if count + penalty < mean else 1.0


@helper
def _descend(counts: Floats, totals: Floats, frequency: float, penalty: float, x: Floats) -> None:
    """`x[:-1, :-1]` are the interactions' factors, `x[-1]` the topics' and `x[:, -1]` the levels'.
    `counts` has its margins in the same places."""
    levels, topics = totals.shape
    for _ in range(_SWEEPS):
        for k in range(topics):
            mean = 0.0
            for a in range(levels):
                mean += totals[a, k] * x[a, k] * x[a, topics]
            x[levels, k] = _best_factor(counts[levels, k], mean * frequency, penalty)
        for a in range(levels):
            mean = 0.0
            for k in range(topics):
                mean += totals[a, k] * x[a, k] * x[levels, k]
            x[a, topics] = _best_factor(counts[a, topics], mean * frequency, penalty)
            for k in range(topics):
                mean = totals[a, k] * x[levels, k] * x[a, topics] * frequency
                x[a, k] = _best_factor(counts[a, k], mean, penalty)


@helper
def _criterion(counts: Floats, totals: Floats, frequency: float, x: Floats) -> float:
    """Half of Akaike's criterion, less a constant."""
    levels, topics = totals.shape
    value = 0.0
    for a in range(levels + 1):
        for k in range(topics + 1):
            if x[a, k] != 1.0:
                value += 1 - counts[a, k] * math.log(x[a, k])
            if a < levels and k < topics:
                value += totals[a, k] * frequency * x[a, k] * x[levels, k] * x[a, topics]
    return value


@helper
def _copy(source: Floats, target: Floats) -> None:
    for a in range(source.shape[0]):
        for k in range(source.shape[1]):
            target[a, k] = source[a, k]


@kernel
def fit_lassos(
    counts: Floats, totals: Floats, frequencies: Floats, choose: bool, penalties: Floats,
    factors: Floats, trial: Floats,
) -> None:  # fmt: skip
    """Move each word's `factors` towards the optimum; if `choose`, find its penalty anew.

    On entry with `choose`, a penalty is the word's highest, and its factors are all 1.
    """
    for word in range(len(counts)):
        own, frequency, best = counts[word], frequencies[word], factors[word]
        _copy(best, trial)
        penalty, lowest, waited = penalties[word], np.inf, 0
        for _ in range(_PENALTIES if choose else 1):
            _descend(own, totals, frequency, penalty, trial)
            value = _criterion(own, totals, frequency, trial) if choose else 0.0
            waited += 1
            if value < lowest:
                _copy(trial, best)
                lowest, penalties[word], waited = value, penalty, 0
            elif waited == _PATIENCE:
                break
            penalty *= _MIN_PENALTY ** (1 / (_PENALTIES - 1))
