"""The spectral start: topics from the word co-occurrence matrix Q, which is never formed.

Q's K leading eigenvectors span the topics. A randomised subspace iteration finds them from products
with the counts (Halko, Martinsson and Tropp 2011). Varimax then rotates them until each has few
words, and so is one topic (Rohe and Zeng 2023).
"""

from functools import partial

import numpy as np

from termwise.base.arrays import Floats
from termwise.base.executor import blocks
from termwise.topics.data import TopicData
from termwise.topics.kernels.padded import Dense, Rows
from termwise.topics.kernels.products import times, transposed_times

_POWER_STEPS = 6  # with fewer, small topics are often missed
_WORDS_PER_TOPIC = 100  # that decide the rotation; the others' loadings are too small to matter
_MAX_ROTATIONS, _SETTLED = 100, 1e-4
# EM sharpens a vague topic in a few iterations, but takes dozens to give a sharp one a word that
# it lacks. So most of each topic starts as the corpus's own word frequencies.
_BLUR = 0.85


def spectral_start(data: TopicData, k: int, power_steps: int = _POWER_STEPS) -> Floats:
    """Topics × words probabilities."""
    # Without this scaling common words fill the leading eigenvectors; with much more, rare ones.
    scale = ((data.word_counts + data.word_counts.mean()) ** -0.25)[:, None]
    loadings = _varimax(_eigenvectors(data, k, scale, power_steps))
    topics = (np.maximum(loadings, 0) / scale).T
    topics = topics[np.argsort(-topics.sum(axis=1), kind="stable")]
    topics *= (1 - _BLUR) / topics.sum(axis=1, keepdims=True)
    topics += _BLUR * data.word_counts / data.word_counts.sum()
    return np.asarray(topics)


def _eigenvectors(data: TopicData, k: int, scale: Floats, power_steps: int) -> Floats:
    """Words × K: the leading eigenvectors of Q, with its rows and columns scaled.

    Q = Σ (ccᵀ - diag c) / (N - 1) over documents, which gives every token the same weight.
    """
    words = len(data.word_counts)
    diagonal = data.sum(partial(_diagonal, words=words)).values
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
            image[rows] -= diagonal[rows] * basis.values[rows]
        if step < power_steps:
            image *= scale
    image = image @ np.linalg.eigh(basis.values.T @ image)[1][:, : -k - 1 : -1]
    image *= scale
    # These differ from each other even where the counts cannot tell K topics apart.
    return np.asarray(np.linalg.qr(image)[0])


def pair_weights(rows: Rows) -> Floats:
    """For each document, the weight of a pair of its words that makes each word count once."""
    return (rows.lengths > 1) / np.maximum(rows.lengths - 1, 1)


def _diagonal(rows: Rows, words: int) -> Dense:
    return transposed_times(rows, Dense.of(pair_weights(rows)[:, None]), words)


def _products(rows: Rows, basis: Dense) -> Dense:
    between = times(rows, basis)
    between.array *= pair_weights(rows)[:, None]
    return transposed_times(rows, between, len(basis.values))


def _varimax(vectors: Floats) -> Floats:
    """Rotate orthonormal columns to maximise the sum of their fourth powers (Kaiser 1958).

    The search starts from the K most distinct words (Damle, Minden and Ying 2019).
    """
    from scipy.linalg import qr

    k = vectors.shape[1]
    strengths = np.einsum("wk,wk->w", vectors, vectors)
    strongest = vectors[np.argsort(-strengths, kind="stable")[: _WORDS_PER_TOPIC * k]]
    distinct = qr(strongest.T, mode="r", pivoting=True)[1][:k]
    rotation = _nearest_rotation(strongest[distinct].T)
    for _ in range(_MAX_ROTATIONS):
        loadings = strongest @ rotation
        last, rotation = rotation, _nearest_rotation(strongest.T @ (loadings * loadings**2))
        if np.abs(rotation - last).max() < _SETTLED:
            break
    loadings = vectors @ rotation
    loadings *= np.copysign(1, np.einsum("wk,wk,wk->k", loadings, loadings, loadings))
    return np.asarray(loadings)


def _nearest_rotation(matrix: Floats) -> Floats:
    left, _, right = np.linalg.svd(matrix)
    return np.asarray(left @ right)
