"""The spectral start: topics from anchor words (Arora et al. 2013), with no V × V matrix.

Row w of the co-occurrence matrix Q, scaled to sum to 1, is a mixture of K rows that stand for the
topics. The rows are only needed in Q's leading eigenvectors, which a randomised subspace iteration
finds from products with the counts (Halko, Martinsson and Tropp 2011).
"""

from functools import partial

import numpy as np

from termwise.base.arrays import Floats, Ints
from termwise.base.executor import blocks
from termwise.topics.data import TopicData
from termwise.topics.kernels.padded import FLOOR, Dense, Rows
from termwise.topics.kernels.products import times, transposed_times

_SWEEPS = 10
_POWER_STEPS = 6  # with fewer, small topics are often missed
# Rare words make poor anchors.
_ANCHOR_DOCUMENTS = 5
_ANCHOR_SHARE = 0.003
# EM sharpens a vague topic in a few iterations, but takes dozens to give a sharp one a word that
# it lacks. So most of each topic starts as the corpus's own word frequencies.
_BLUR = 0.85


def spectral_start(data: TopicData, k: int, power_steps: int = _POWER_STEPS) -> Floats:
    """Topics × words probabilities."""
    points = _word_points(data, k, power_steps)
    topics = _mixtures(points, _find_anchors(points, data.word_documents, len(data)))
    # Bayes' rule turns P(topic | word) into P(word | topic).
    frequencies = data.word_counts / data.word_counts.sum()
    topics *= frequencies / (topics.sum(axis=0) + FLOOR)
    topics *= (1 - _BLUR) / (topics.sum(axis=1, keepdims=True) + FLOOR)
    topics += _BLUR * frequencies
    return topics


def _word_points(data: TopicData, k: int, power_steps: int) -> Floats:
    """Each word's row of Q, scaled to sum to 1, in K coordinates.

    Q = Σ (ccᵀ - diag c) / (N - 1) over documents, which gives every token the same weight.
    """
    words = len(data.word_counts)
    diagonal, row_sums = data.sum(partial(_diagonal_and_sums, words=words)).values.T
    # Without this scaling common words fill the leading eigenvectors; with much more, rare ones.
    scale = ((data.word_counts + data.word_counts.mean()) ** -0.25)[:, None]
    random = np.random.Generator(np.random.PCG64(0))
    image: Floats = random.random((words, k + k // 2 + 8)) - 0.5
    basis = Dense.zeros(*image.shape)
    for step in range(power_steps + 1):
        squares, directions = np.linalg.eigh(image.T @ image)
        real = squares > 1e-13 * squares[-1]
        np.matmul(image, directions * real / np.sqrt(np.where(real, squares, 1)), out=basis.values)
        basis.array *= scale
        image = data.sum(partial(_products, basis=basis)).values
        for rows in blocks(words, 2048):
            image[rows] -= diagonal[rows, None] * basis.values[rows]
        if step < power_steps:
            image *= scale
    points: Floats = image @ np.linalg.eigh(basis.values.T @ image)[1][:, -k:]
    points /= np.maximum(row_sums, 1)[:, None]
    return points


def pair_weights(rows: Rows) -> Floats:
    """For each document, the weight of a pair of its words that makes each word count once."""
    return (rows.lengths > 1) / np.maximum(rows.lengths - 1, 1)


def _diagonal_and_sums(rows: Rows, words: int) -> Dense:
    weights = np.column_stack([pair_weights(rows), rows.lengths > 1])
    return transposed_times(rows, Dense.of(weights), words)


def _products(rows: Rows, basis: Dense) -> Dense:
    between = times(rows, basis)
    between.array *= pair_weights(rows)[:, None]
    return transposed_times(rows, between, len(basis.values))


def _find_anchors(points: Floats, document_counts: Ints, documents: int) -> Ints:
    """K corners of the cloud: each is the word farthest from the span of those before it."""
    k = points.shape[1]
    enough = np.sort(document_counts)[-min(len(points), 5 * k)]
    least = min(max(_ANCHOR_DOCUMENTS, _ANCHOR_SHARE * documents), enough)
    candidates = np.flatnonzero(document_counts >= max(least, 1))
    cloud = points[candidates]
    distances = (cloud**2).sum(axis=1)
    span, anchors = np.zeros((k, k)), np.empty(k, np.int64)
    for topic in range(k):
        anchors[topic] = farthest = distances.argmax()
        direction = cloud[farthest] - (span @ cloud[farthest]) @ span
        span[topic] = direction / (np.linalg.norm(direction) + FLOOR)
        distances -= (cloud @ span[topic]) ** 2
        distances[farthest] = -np.inf
    return candidates[anchors]


def _mixtures(points: Floats, anchors: Ints) -> Floats:
    """Anchors × words: each word as a non-negative sum of the anchors, by least squares."""
    corners = points[anchors]
    gram = corners @ corners.T
    gram += (1e-10 * gram.trace() + FLOOR) * np.eye(len(gram))
    products = corners @ points.T
    mixtures: Floats = np.maximum(np.linalg.inv(gram) @ products, 0)
    for words in blocks(len(points), 4000):
        weights = mixtures[:, words]
        for k in list(range(len(gram))) * _SWEEPS:  # coordinate descent
            slopes = products[k, words] - gram[k] @ weights
            weights[k] = np.maximum(weights[k] + slopes / gram[k, k], 0)
    # Even where the counts cannot tell K topics apart, no two start the same.
    mixtures[:, anchors] = np.eye(len(anchors))
    return mixtures
