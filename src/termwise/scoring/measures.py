"""Lift and score, as R stm's `calclift` and `calcscore` define them."""

from typing import Any

import numpy as np

from termwise.base.arrays import Floats
from termwise.scoring.checks import as_numbers, check_word_counts, probabilities_from_logs

LOG_FLOOR = -1000.0  # stm's stand-in for the log of 0


def lift(logbeta: Any, word_counts: Any) -> Floats:
    """The log of a word's probability in a topic, less the log of its share of the corpus.

    Parameters
    ----------
    logbeta : array_like
        Natural logs of word probabilities, topics × words.
    word_counts : array_like
        How often each word occurs in the corpus.

    Returns
    -------
    ndarray
        Topics × words. A word with a count of 0 gets minus infinity.

    Examples
    --------
    >>> logbeta = np.log([[0.6, 0.3, 0.1], [0.5, 0.1, 0.4]])
    >>> tw.labels.lift(logbeta, [55, 20, 25]).round(2)
    array([[ 0.09,  0.41, -0.92],
           [-0.1 , -0.69,  0.47]])
    """
    matrix = probabilities_from_logs(logbeta)
    baseline = log_token_shares(check_word_counts(word_counts, matrix.shape[1]))
    np.maximum(as_numbers(logbeta, "logbeta"), LOG_FLOOR, out=matrix)
    matrix -= baseline
    return matrix


def score(logbeta: Any) -> Floats:
    """A word's probability in a topic, times how far its log lies above the mean over topics.

    Parameters
    ----------
    logbeta : array_like
        Natural logs of word probabilities, topics × words.

    Returns
    -------
    ndarray
        Topics × words.

    Examples
    --------
    >>> logbeta = np.log([[0.6, 0.3, 0.1], [0.5, 0.1, 0.4]])
    >>> tw.labels.score(logbeta).round(2)
    array([[ 0.05,  0.16, -0.07],
           [-0.05, -0.05,  0.28]])
    """
    matrix = probabilities_from_logs(logbeta)
    logs = np.maximum(as_numbers(logbeta, "logbeta"), LOG_FLOOR, dtype=np.float64)
    logs -= logs.mean(axis=0)
    matrix *= logs
    return matrix


def log_token_shares(word_counts: Floats) -> Floats:
    """What lift subtracts. It is infinite for an unseen word, which so comes last, not first."""
    shares = word_counts / word_counts.sum()
    logs = np.full(len(shares), np.inf)
    np.log(shares, out=logs, where=shares > 0)
    return logs


def floored_log(probabilities: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        logs: Floats = np.log(probabilities)
    np.maximum(logs, LOG_FLOOR, out=logs)
    return logs
