"""A checked topics × words matrix that hands out one row of probabilities at a time."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from termwise.base.arrays import Bools, Floats, Ints
from termwise.base.display import counted
from termwise.base.errors import TermwiseError
from termwise.base.executor import run_each, stream
from termwise.base.progress import progress
from termwise.scoring.checks import (
    as_numbers,
    check_finite,
    check_shape,
    sum_to_one,
    topic_blocks,
    transposed,
)

Value = TypeVar("Value")

_NAME = "The topic matrix"


def as_matrix(weights: Any) -> Any:
    """A sparse matrix as it is, and anything else as a two-dimensional array of numbers."""
    is_sparse = hasattr(weights, "tocsr") and weights.dtype.kind in "biuf"
    matrix = weights if is_sparse else as_numbers(weights, _NAME)
    check_shape(matrix.shape, _NAME)
    return matrix


class TopicMatrix:
    """A copy of the weights, as compact as they came, since their model may go on training.

    Topics that have no weight, or are not `live`, are left out: row k is topic `kept[k]`.
    """

    def __init__(self, weights: Any, live: Bools | None = None) -> None:
        self.n_topics, self.n_words = weights.shape
        self._is_sparse = hasattr(weights, "tocsr")
        if self._is_sparse:
            self._weights = weights.tocsr(copy=True)
            self._weights.sum_duplicates()
        else:
            self._weights = np.empty(weights.shape, weights.dtype)
        lowest, highest, sums = np.empty((3, self.n_topics))

        def take(topics: slice) -> None:
            if not self._is_sparse:
                self._weights[topics] = weights[topics]
            for topic in range(topics.start, topics.stop):
                row = self._raw(topic)
                with np.errstate(all="ignore"):
                    lowest[topic], highest[topic], sums[topic] = row.min(), row.max(), row.sum()

        run_each(take, topic_blocks(*weights.shape))
        if live is not None:
            lowest[~live] = highest[~live] = sums[~live] = 0
        self._check(lowest, highest, sums)
        # Dividing by a sum that is 1 but for rounding would only add more rounding.
        self._divisors = np.where(np.abs(sums - 1) < 1e-12, 1.0, sums)
        self.kept = np.flatnonzero(sums > 0)
        self.is_rescaled = bool(np.any(self._divisors[self.kept] != 1))
        if len(self.kept) < 2:
            raise TermwiseError(
                f"Only {len(self.kept)} of the {self.n_topics} topics has any words, but a single "
                "topic cannot be scored against others. Fit the model again."
            )

    def __len__(self) -> int:
        return len(self.kept)

    def row(self, k: int) -> Floats:
        """Probabilities, as float64. They may be the stored ones, so leave them unchanged."""
        row, divisor = self._raw(self.kept[k]), float(self._divisors[self.kept[k]])
        return row if divisor == 1 else row / divisor

    def map(self, function: Callable[[int], Value], rows: Ints | None = None) -> list[Value]:
        """`function(k)` for each of `rows`, or for every row k, on threads."""
        wanted = np.arange(len(self)) if rows is None else rows
        parts, found = topic_blocks(len(wanted), self.n_words), []
        with progress("Labelling topics") as show:
            for part in stream(lambda block: [function(k) for k in wanted[block]], parts):
                found += part
                show(f"{len(found):,} of {len(wanted):,}")
        return found

    def _raw(self, topic: int) -> Floats:
        if not self._is_sparse:
            return np.asarray(self._weights[topic], np.float64)
        cells = slice(*self._weights.indptr[topic : topic + 2])
        row = np.zeros(self.n_words)
        row[self._weights.indices[cells]] = self._weights.data[cells]
        return row

    def _check(self, lowest: Floats, highest: Floats, sums: Floats) -> None:
        check_finite(highest, _NAME)
        if lowest.min() < 0 and highest.max() <= 0:
            raise TermwiseError(
                f"{_NAME} has negative values and no positive ones, so it seems to hold logs where "
                "probabilities belong. Pass `logs=True`, or give np.exp(matrix)."
            )
        if lowest.min() < 0:
            raise TermwiseError(
                f"{_NAME} has negative weights, such as {lowest.min():.3g} in row "
                f"{lowest.argmin()} (counting from 0). Labels need probabilities or counts, "
                "which models such as LSA do not give."
            )
        check_finite(sums, _NAME)
        # A small matrix of whole numbers can have columns that sum to 1 by chance.
        if not sum_to_one(sums) and highest.max() < 1 and sum_to_one(sums.sum() / self.n_words):
            columns = np.asarray(self._weights.sum(axis=0, dtype=np.float64))
            if sum_to_one(columns):
                raise transposed(_NAME, "its columns sum to 1, and its rows do not")


def check_document_topic(document_topic: Any, matrix: TopicMatrix) -> Floats:
    """The shares of the matrix's kept topics. A document of no topic has a row of zeros."""
    n_topics = matrix.n_topics
    shares = as_numbers(document_topic, "document_topic").astype(np.float64)
    if shares.ndim != 2 or shares.shape[1] != n_topics or not len(shares):
        raise TermwiseError(
            "document_topic must have a row for each document and a column for each of the "
            f"{counted(n_topics, 'topic')}; got shape {shares.shape}."
        )
    if not np.isfinite(shares).all() or shares.min() < 0 or shares.max() == 0:
        raise TermwiseError(
            "document_topic must hold shares, but has NaN, infinite or negative values, or only 0."
        )
    totals = shares.sum(axis=1, keepdims=True)
    np.divide(shares, totals, out=shares, where=totals > 0)
    return shares if len(matrix) == n_topics else shares[:, matrix.kept]
