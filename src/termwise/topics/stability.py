"""Topics that come back: rough fits to halves of the documents, and their consensus."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from termwise.base.arrays import Bools, Floats, Ints, Sparse
from termwise.base.executor import stream
from termwise.topics.data import TopicData, shuffled_ranks
from termwise.topics.kernels.padded import FLOOR

RECURS = 0.8  # a topic comes back if its match has a cosine above this
STABLE = 0.5  # a topic is stable if it comes back in at least this share of the refits
# Refits of a large corpus see a sample of its documents, and its commonest words.
_MAX_CELLS, _MAX_WORDS = 2_000_000, 10_000
_CONSENSUS_BLUR = 0.5  # the part of a start that is the corpus's frequencies; see start.py


@dataclass(frozen=True)
class Refits:
    """How a model's topics compare with those of the refits."""

    final: Floats  # topics × words
    words: Ints  # those that the refits saw
    matches: Floats  # refits × topics × those words: the match of each final topic
    recurs: Bools  # refits × topics

    @property
    def stability(self) -> Floats:
        return np.asarray(self.recurs.mean(axis=0))

    @property
    def topics(self) -> Iterator[Floats]:
        """Each refit's matches, over all words. Those that it did not see are as in `final`."""
        seen = self.final[:, self.words].sum(axis=1, keepdims=True)
        for matches in self.matches:
            topics = self.final.copy()
            topics[:, self.words] = matches * seen + FLOOR
            yield topics


class RoughFits:
    """`fit(half, words)` gives topics over those words, and each topic's size."""

    def __init__(
        self,
        data: TopicData,
        number: int,
        needed_words: Ints,
        fit: Callable[[Sparse, Ints], tuple[Floats, Floats]],
        show: Callable[[str], None],
    ) -> None:
        self._frequencies = data.word_counts / data.word_counts.sum()
        commonest = np.argsort(-data.word_documents, kind="stable")[:_MAX_WORDS]
        self._words = np.union1d(commonest, needed_words)
        chosen = shuffled_ranks(data.hashes, 0) < max(_MAX_CELLS / data.cells * len(data), 2)
        counts = data.matrix(chosen)[:, self._words]
        has_words = counts.getnnz(axis=1) > 0
        counts, hashes = counts[has_words], data.hashes[chosen][has_words]

        def refit(run: int) -> tuple[Floats, Floats]:
            # Successive runs take the two halves of one split, so that all documents count alike.
            is_first = shuffled_ranks(hashes, 1 + run // 2) < len(hashes) / 2
            half = counts[is_first if run % 2 == 0 or is_first.all() else ~is_first]
            topics, sizes = fit(half, self._words)
            return topics.astype(np.float32), sizes

        fits = []
        for found in stream(refit, range(number)):
            fits.append(found)
            show(f"refit {len(fits)} of {number}")
        self._topics, self._sizes = map(np.array, zip(*fits, strict=True))

    def consensus(self) -> Floats:
        """The means of K clusters of all the refits' topics, by Ward's method; largest first."""
        from scipy.cluster.hierarchy import fcluster, linkage

        k, topics = self._topics.shape[1], np.concatenate(self._topics)
        points = profiles(topics.astype(np.float64))
        distances = np.sqrt(np.maximum(2 - 2 * points @ points.T, 0))
        tree = linkage(distances[np.triu_indices(len(points), 1)], "ward")
        tree[:, 2] = np.arange(len(tree)) + 1  # with tied heights there could be fewer clusters
        clusters = fcluster(tree, len(points) - k, "distance") - 1
        weights = (clusters == np.arange(k)[:, None]) * (self._sizes.ravel() + FLOOR)
        weights = weights[np.argsort(-weights.sum(axis=1), kind="stable")]
        start = np.tile(self._frequencies, (k, 1))
        start[:, self._words] *= _CONSENSUS_BLUR
        seen = (1 - _CONSENSUS_BLUR) * self._frequencies[self._words].sum()
        start[:, self._words] += seen * (weights / weights.sum(axis=1, keepdims=True)) @ topics
        return start

    def compared_with(self, final: Floats) -> Refits:
        found = [match(final[:, self._words], topics) for topics in self._topics]
        matches = [topics[order] for topics, (order, _) in zip(self._topics, found, strict=True)]
        recurs = np.array([cosines > RECURS for _, cosines in found])
        return Refits(final, self._words, np.array(matches), recurs)


def profiles(topics: Floats) -> Floats:
    """Unit vectors that say how each topic differs from the others: centred root probabilities."""
    roots = np.sqrt(topics)
    return _unit(roots - roots.mean(axis=0))


def match(topics: Floats, others: Floats) -> tuple[Ints, Floats]:
    """Pair topics with others, one to one: each topic's match, and their cosine.

    Where there are too few others, a topic that is left over gets its nearest, with a cosine of 0.
    """
    from scipy.optimize import linear_sum_assignment

    cosines = _unit(topics) @ _unit(others).T
    paired, partners = linear_sum_assignment(-cosines)
    order, found = cosines.argmax(axis=1), np.zeros(len(topics))
    order[paired], found[paired] = partners, cosines[paired, partners]
    return order, found


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + FLOOR))
