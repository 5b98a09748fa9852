"""Checks on a topics × words matrix and its word counts. A wrong matrix is named, not scored."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from termwise.base.arrays import Floats
from termwise.base.display import counted
from termwise.base.errors import TermwiseError
from termwise.base.executor import blocks, run_each

# Wide enough for probabilities that were rounded when they were saved.
_SUM_TOLERANCE = 0.01


def as_numbers(values: Any, name: str) -> NDArray[Any]:
    """A NumPy array of real numbers, copied only if it must be."""
    if isinstance(values, np.ndarray) and hasattr(values, "mask"):
        values = np.ma.filled(values.astype(np.float64), np.nan)
    try:
        array = np.asarray(values.toarray() if hasattr(type(values), "toarray") else values)
        if array.dtype.kind == "O":
            array = array.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise TermwiseError(f"{name} must hold only numbers, in rows of one length.") from error
    if array.dtype.kind not in "biuf":
        raise TermwiseError(f"{name} must hold numbers; got values of type {array.dtype}.")
    return array


def check_shape(shape: tuple[int, ...], name: str) -> None:
    if len(shape) == 1 or (len(shape) == 2 and shape[0] == 1):
        raise TermwiseError(
            f"{name} holds a single topic, but its words are scored against other topics. "
            "Give the whole matrix, with at least two topics as rows."
        )
    if len(shape) != 2 or 0 in shape:
        raise TermwiseError(
            f"{name} must have a row for each topic and a column for each word; got shape {shape}."
        )


def check_finite(highest: Floats, name: str) -> None:
    """`highest` is each row's maximum, which any NaN in the row makes NaN."""
    for fault, rows in (("NaN", np.isnan(highest)), ("infinity", highest == np.inf)):
        if rows.any():
            raise TermwiseError(
                f"{name} holds {fault} in row {rows.argmax()} (counting from 0). "
                "Fill in the missing values, or fit the model again."
            )


def sum_to_one(sums: Floats) -> bool:
    return bool(np.all(np.abs(sums - 1) < _SUM_TOLERANCE))


def transposed(name: str, evidence: str) -> TermwiseError:
    return TermwiseError(
        f"{name} looks transposed: {evidence}. Topics go in rows and words in columns, "
        "so transpose it (.T)."
    )


def topic_blocks(n_topics: int, n_words: int) -> list[slice]:
    """Runs of rows that are worth a thread's while."""
    return blocks(n_topics, 1 + 100_000 // n_words)


def probabilities_from_logs(logbeta: Any) -> Floats:
    """A new float64 array of exp(logbeta), once that is known to be topics × words."""
    logs = as_numbers(logbeta, "logbeta")
    check_shape(logs.shape, "logbeta")
    matrix = np.empty(logs.shape)
    highest, sums = np.empty((2, len(logs)))

    def exponentiate(rows: slice) -> None:
        highest[rows] = logs[rows].max(axis=1)
        with np.errstate(over="ignore", under="ignore"):
            sums[rows] = np.exp(logs[rows], out=matrix[rows], dtype=np.float64).sum(axis=1)

    run_each(exponentiate, topic_blocks(*logs.shape))
    check_finite(highest, "logbeta")
    if sum_to_one(sums):
        return matrix
    if highest.max() > 0:
        raise TermwiseError(
            "logbeta must hold logs of probabilities, but has positive values, as probabilities "
            "and counts do. Give np.log(matrix / matrix.sum(axis=1, keepdims=True))."
        )
    if sum_to_one(matrix.sum(axis=0)):
        raise transposed("logbeta", "its columns' probabilities sum to 1, and its rows' do not")
    worst = np.abs(sums - 1).argmax()
    raise TermwiseError(
        f"logbeta must hold natural logs of probabilities, but those in row {worst} sum to "
        f"{sums[worst]:.3g}, not 1. Divide each row of probabilities by its sum before the log."
    )


def check_word_counts(word_counts: Any, n_words: int) -> Floats:
    counts = as_numbers(word_counts, "word_counts").astype(np.float64)
    if counts.ndim == 2 and 1 in counts.shape:  # as a sparse matrix's column sums are
        counts = counts.ravel()
    if counts.shape != (n_words,):
        raise TermwiseError(
            f"word_counts must hold one number for each of the matrix's "
            f"{counted(n_words, 'word')}; got shape {counts.shape}."
        )
    if not np.isfinite(counts).all():
        raise TermwiseError("word_counts holds NaN or infinity. Give each word's count.")
    if counts.min() < 0:
        raise TermwiseError(f"word_counts cannot be negative; got {counts.min():g}.")
    if counts.max() < 1:
        raise TermwiseError(
            "word_counts are all below 1. Give how often each word occurs, not its share."
        )
    return counts
