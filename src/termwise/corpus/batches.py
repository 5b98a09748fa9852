"""The input as parts, each of which loads as a batch of texts with their metadata.

A part is a table's piece (see `io.pieces`), with the choice of its rows and columns.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import polars as pl

from termwise.base import limits
from termwise.base.arrays import Ints
from termwise.base.errors import TermwiseError
from termwise.base.ragged import blocks_by_size
from termwise.io.frames import is_plain_list, text_sizes

UNNAMED = "(the texts)"  # the column for texts that were given without one


@dataclass(frozen=True)
class Batch:
    """Rows of the input, in order."""

    rows: Ints  # their numbers within the part, from 1
    texts: pl.Series  # strings, or lists of ready-made tokens
    metadata: pl.DataFrame
    excluded: int = 0  # how many other rows the part has, which fail `where`

    @cached_property
    def sizes(self) -> Ints:
        return text_sizes(self.texts)

    def pieces(self) -> Iterator["Batch"]:
        for piece in even_slices(self.sizes):
            yield Batch(self.rows[piece], self.texts[piece], self.metadata[piece])


def even_slices(sizes: Ints, shared: bool = False) -> list[slice]:
    """At least one slice, each of about BATCH_BYTES; two where threads can share the work."""
    sizes = sizes + 16
    total = int(sizes.sum())
    least = 2 if shared and 4 * total > limits.BATCH_BYTES else 1
    step = total // max(round(total / limits.BATCH_BYTES), least) + 1
    return blocks_by_size(sizes, step)


class Part(Protocol):
    """Says where some rows are. It is small and picklable, so that any worker can load them."""

    def load(self) -> Batch: ...


# The parts of one run can only be reached in order, as in a compressed file.
Runs: TypeAlias = Iterable[Iterable[Part]]


@dataclass(frozen=True)
class Origin:
    """Where a corpus came from."""

    batches: Callable[[], Runs] | None = None  # reads the texts again; None for counts
    name: str | None = None
    files: tuple[Path, ...] = ()  # which no output may overwrite
    text: str | None = None
    id: str | None = None
    where: str | None = None  # the condition that rows had to meet
    index: Any = None  # of the pandas object that held the texts


def as_texts(column: pl.Series) -> pl.Series:
    """A column as strings, or as lists of tokens."""
    if is_plain_list(column):
        return column.cast(pl.List(pl.String))
    try:
        if not column.dtype.is_nested():
            return column.cast(pl.String)
    except pl.exceptions.PolarsError:
        pass
    raise TermwiseError(
        f"The texts must be strings, or lists of tokens, but are of type {column.dtype}. "
        "Name another column with `text=`."
    )
