"""Shares that no prior has pulled towards the mean, which is what a regression needs.

A document's word frequencies f have expectation Bᵀθ. With p the corpus's frequencies and
W = B / p, the weighted least-squares solution (W Bᵀ)⁻¹ W f therefore has expectation θ: at any
length, and whichever covariates the fit had. It sums to 1, but a single document's is noisy, and
can be below 0 or above 1.
"""

import numpy as np

from termwise.base.arrays import Floats
from termwise.topics.blas import serial_blas
from termwise.topics.data import TopicData
from termwise.topics.model import Model

_STEPS = 10  # of EM, towards the mixture of the topics that gives p
_INDISTINCT = 1e-8  # two topics that differ by less than this split their words evenly


def shares_under(topics: Floats, data: TopicData) -> Floats:
    """Documents × K unshrunk shares under one set of topics."""
    return np.asarray(data.times(_solver(topics, data)) / np.maximum(data.lengths, 1)[:, None])


def mixing(topics: Floats, others: Floats, data: TopicData) -> Floats:
    """K × K: row k has the shares under `others` of a text that is all topic k of `topics`.

    An effect on the shares of `topics`, times this, is the effect that `others` would show.
    """
    with serial_blas():
        return np.asarray(topics @ _solver(others, data))


def _solver(topics: Floats, data: TopicData) -> Floats:
    """Words × K: from word frequencies to shares."""
    with serial_blas():
        sizes = np.full(len(topics), 1 / len(topics))
        for _ in range(_STEPS):
            sizes *= topics @ (data.word_counts / (sizes @ topics)) / data.word_counts.sum()
        weighted = topics / (sizes @ topics)
        inverse = np.linalg.pinv(weighted @ topics.T, _INDISTINCT, hermitian=True)
        return np.asarray(weighted.T @ inverse)


def unshrunk_shares(model: Model, data: TopicData, theta: Floats) -> Floats:
    """Each document's, under its own level's topics.

    They are shifted to have the mean of `theta`. That changes no effect, and it makes predicted
    shares average to the topics' shares.
    """
    if model.level_topics is None or data.levels is None:
        shares = shares_under(model.topics, data)
    else:
        shares = np.empty_like(theta)
        for level, topics in enumerate(model.level_topics):
            own = data.levels == level
            shares[own] = shares_under(topics, data)[own]
    return np.asarray(shares + (theta.mean(axis=0) - shares.mean(axis=0)))
