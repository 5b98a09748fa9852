"""The input as parts, each of which loads as a batch of texts with their metadata."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import numpy as np
import polars as pl

from termwise.base import limits
from termwise.base.arrays import Bools, Ints
from termwise.base.errors import TermwiseError
from termwise.io.frames import text_sizes


@dataclass(frozen=True)
class Batch:
    """Rows of the input, in order. A loaded batch is its own part, and its own run."""

    rows: Ints  # their numbers within the part, from 1
    texts: pl.Series  # strings, or lists of ready-made tokens
    metadata: pl.DataFrame
    excluded: int = 0  # how many other rows the part has, which fail --where
    notes: tuple[str, ...] = ()

    def load(self) -> "Batch":
        return self

    def __iter__(self) -> Iterator["Batch"]:
        yield self

    def pieces(self) -> Iterator["Batch"]:
        for piece in _even_slices(self.texts):
            yield Batch(self.rows[piece], self.texts[piece], self.metadata[piece])


def _even_slices(texts: pl.Series, shared: bool = False) -> list[slice]:
    """At least one slice, each of about BATCH_BYTES; two where threads can share the work."""
    ends = np.cumsum(text_sizes(texts) + 16)
    total = int(ends[-1]) if len(ends) else 0
    least = 2 if shared and 4 * total > limits.BATCH_BYTES else 1
    step = total // max(round(total / limits.BATCH_BYTES), least) + 1
    cuts = (np.flatnonzero(np.diff(ends // step)) + 1).tolist()
    return [slice(start, stop) for start, stop in pairwise([0, *cuts, len(ends)])]


class Part(Protocol):
    """Says where some rows are. It is small and picklable, so that any worker can load them."""

    def load(self) -> Batch: ...


# The parts of one run can only be reached in order, as in a compressed file.
Runs: TypeAlias = Iterable[Iterable[Part]]


@dataclass(frozen=True)
class InMemory:
    """The runs of a table that is at hand."""

    texts: pl.Series
    metadata: pl.DataFrame
    wanted: Bools | None

    def __call__(self) -> Runs:
        for rows in _even_slices(self.texts, shared=True):
            wanted = None if self.wanted is None else self.wanted[rows]
            yield as_batch(self.texts[rows], self.metadata[rows], wanted)


@dataclass(frozen=True)
class Origin:
    """Where a corpus came from."""

    batches: Callable[[], Runs] | None = None  # reads the texts again; None for counts
    name: str | None = None
    files: tuple[Path, ...] = ()  # which no output may overwrite
    text: str | None = None
    id: str | None = None
    index: Any = None  # of the pandas object that held the texts


def as_batch(texts: pl.Series, metadata: pl.DataFrame, wanted: Bools | None = None) -> Batch:
    """Rows that are not `wanted` go, and the others keep their numbers."""
    rows = np.arange(1, len(texts) + 1)
    if wanted is None:
        return Batch(rows, texts, metadata)
    metadata = metadata.filter(wanted) if metadata.width else metadata
    return Batch(rows[wanted], texts.filter(wanted), metadata, int((~wanted).sum()))


def as_texts(column: pl.Series) -> pl.Series:
    """A column as strings, or as lists of tokens."""
    if column.dtype in (pl.List, pl.Array) and not column.dtype.inner.is_nested():  # type: ignore[attr-defined]
        return column.cast(pl.List(pl.String))
    try:
        if not column.dtype.is_nested():
            return column.cast(pl.String)
    except pl.exceptions.PolarsError:
        pass
    raise TermwiseError(
        f"The texts must be strings, or lists of tokens, but are of type {column.dtype}. "
        "Name another column with --text."
    )
