"""Corpora drawn from the model itself, so that the right answers are known."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.optimize import linear_sum_assignment
from scipy.special import softmax

import termwise as tw

GROUP_SHIFT = np.array([0.8, -0.5, 0.0, 0.0])
SLOPE = np.array([0.0, 0.0, 1.0, 0.0])
NOISE = 1.2


@dataclass
class Planted:
    corpus: tw.Corpus
    topics: np.ndarray
    theta: np.ndarray

    def match(self, fitted):
        """The fitted topic that stands for each planted one."""
        return linear_sum_assignment(-cosines(self.topics, fitted.topic_word))[1]


def cosines(left, right):
    left, right = (one / np.linalg.norm(one, axis=1, keepdims=True) for one in (left, right))
    return left @ right.T


def shares(treated, x, random):
    noise = NOISE * random.standard_normal((len(x), 4))
    return softmax(np.outer(treated, GROUP_SHIFT) + np.outer(x, SLOPE) + noise, axis=1)


def true_effects():
    """The population's regression of shares on the group and on x: 2 × topics."""
    random = np.random.default_rng(0)
    treated, x = random.integers(0, 2, 1_000_000), random.random(1_000_000)
    design = np.column_stack([np.ones(len(x)), treated, x])
    return np.linalg.lstsq(design, shares(treated, x, random))[0][1:]


def plant(seed=0, documents=400, length=80, words=200):
    random = np.random.default_rng(seed)
    topics = np.random.default_rng(1).dirichlet(np.full(words, 0.1), 4)
    treated, x = random.integers(0, 2, documents), random.random(documents)
    theta = shares(treated, x, random)
    counts = random.multinomial(random.poisson(length, documents) + 1, theta @ topics)
    metadata = pl.DataFrame(
        {"arm": np.where(treated, "treated", "control"), "x": x, "site": np.arange(documents) % 20}
    )
    vocabulary = [f"w{word:03}" for word in range(words)]
    return Planted(tw.Corpus.from_counts(counts, vocabulary, metadata), topics, theta)
