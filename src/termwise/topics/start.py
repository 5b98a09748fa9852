"""The spectral start: topics from anchor words (Arora et al. 2013), with no V × V matrix.

Row w of the co-occurrence matrix Q, scaled to sum to 1, is a mixture of K rows that stand for the
topics. The rows are only needed in Q's leading eigenvectors, which a randomised subspace iteration
finds from products with the counts (Halko, Martinsson and Tropp 2011).
"""

import numpy as np

from termwise.base.arrays import Floats, Ints
from termwise.base.compiled import kernel
from termwise.base.executor import blocks, run_each
from termwise.topics.kernels.products import FLOOR, Rows
from termwise.topics.kernels.simd import WIDTH, aligned_zeros, in_lanes, larger, load, padded, store

_POWER_STEPS = 6  # with fewer, small topics are often missed
_SWEEPS = 10
# Rare words make poor anchors.
_ANCHOR_DOCUMENTS = 5
_ANCHOR_SHARE = 0.003
# EM sharpens a vague topic in a few iterations, but takes dozens to give a sharp one a word that
# it lacks. So most of each topic starts as the corpus's own word frequencies.
_BLUR = 0.85


def spectral_start(documents: Rows, words: Rows, k: int) -> Floats:
    """Words × topics probabilities, in simd. `words` is `documents` transposed."""
    points = _word_points(documents, words, k)
    anchors = _find_anchors(points, np.diff(words.bounds), len(documents))
    topics = _mixtures(points, anchors)
    # Bayes' rule turns P(topic | word) into P(word | topic).
    frequencies = words.sums / words.sums.sum()
    topics *= (frequencies / (topics.sum(axis=1) + FLOOR))[:, None]
    topics *= (1 - _BLUR) / (topics.sum(axis=0) + FLOOR)
    topics += _BLUR * frequencies[:, None] + FLOOR
    return in_lanes(topics)


def _word_points(documents: Rows, words: Rows, k: int) -> Floats:
    """Each word's row of Q, scaled to sum to 1, in K coordinates."""
    # Q = Σ (ccᵀ - diag c) / (N - 1) over documents, which gives every token the same weight.
    weights = (documents.sums > 1) / np.maximum(documents.sums - 1, 1)
    diagonal, row_sums = words.times(
        in_lanes(np.column_stack([weights, documents.sums > 1])), aligned_zeros(len(words), WIDTH)
    ).T[:2]
    # Without this scaling common words fill the leading eigenvectors; with much more, rare ones.
    scale = ((words.sums + words.sums.mean()) ** -0.25)[:, None]
    width = padded(k + k // 2 + 4)
    basis, image = aligned_zeros(2, len(words), width)
    between = aligned_zeros(len(documents), width)
    np.random.Generator(np.random.PCG64(0)).random(out=image)
    image -= 0.5
    for step in range(_POWER_STEPS + 1):
        squares, directions = np.linalg.eigh(image.T @ image)
        real = squares > 1e-13 * squares[-1]
        np.matmul(image, directions * real / np.sqrt(np.where(real, squares, 1)), out=basis)
        basis *= scale
        documents.times(basis, between)
        between *= weights[:, None]
        words.times(between, image)
        for rows in blocks(len(words), 2048):
            image[rows] -= diagonal[rows, None] * basis[rows]
        if step == _POWER_STEPS:
            directions = np.linalg.eigh(basis.T @ image)[1][:, -k:]
        else:
            image *= scale
    points: Floats = image @ directions
    points /= np.maximum(row_sums, 1)[:, None]
    return points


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
    """Each word as a non-negative sum of the anchors, by least squares."""
    corners = points[anchors]
    gram = corners @ corners.T
    gram += (1e-10 * gram.trace() + FLOOR) * np.eye(len(gram))
    inverse = np.linalg.inv(gram)
    mixtures = np.empty_like(points)

    def solve(rows: slice) -> None:
        products = in_lanes(corners @ points[rows].T)
        weights = in_lanes(np.maximum(inverse @ products, 0))
        _descend(gram, products, weights)
        mixtures[rows] = weights.T[: rows.stop - rows.start]

    run_each(solve, blocks(len(points), 1000))
    # Even where the counts cannot tell K topics apart, no two start the same.
    mixtures[anchors] = np.eye(len(anchors))
    return mixtures


@kernel
def _descend(gram: Floats, products: Floats, weights: Floats) -> None:
    """Coordinate descent, with a word in each lane."""
    for part in range(weights.shape[1] // WIDTH):
        word = part * WIDTH
        for _ in range(_SWEEPS):
            for i in range(len(gram)):
                slope = load(products, (i, word))
                for j in range(len(gram)):
                    slope -= load(weights, (j, word)) * gram[i, j]
                store(weights, (i, word), larger(load(weights, (i, word)) + slope / gram[i, i], 0))
