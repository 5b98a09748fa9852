"""Parquet, through Arrow.

Polars holds a whole row group to give any of its rows, and pandas puts a million rows in each.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from termwise.base import limits
from termwise.base.errors import TermwiseError
from termwise.io.layout import Loaded, Table
from termwise.io.records import flattened
from termwise.io.streams import reading

_BATCHES_A_RUN = 4  # at least; each run reads the file's index again
_MOST_ROWS = 50_000  # in a batch, since texts that repeat take almost no room in the file


@dataclass(frozen=True)
class _RowGroups:
    path: Path
    name: str
    groups: range
    batch_rows: int

    def __iter__(self) -> Iterator[Loaded]:
        with _opened(self.path, self.name) as file:
            for batch in file.iter_batches(self.batch_rows, self.groups, use_threads=False):
                batch.validate(full=True)  # or damaged text would pass for UTF-8
                yield Loaded(flattened(pl.DataFrame(batch)))


def open_parquet(path: Path, name: str) -> Table:
    with _opened(path, name) as file:
        index = file.metadata
    runs, first, rows, size = [], 0, 0, 0
    for place in range(index.num_row_groups):
        group = index.row_group(place)
        rows, size = rows + group.num_rows, size + group.total_byte_size
        if size >= _BATCHES_A_RUN * limits.BATCH_BYTES or place + 1 == index.num_row_groups:
            batches = max(round(size / limits.BATCH_BYTES), 1)
            batch_rows = min(rows // batches + 1, _MOST_ROWS)
            runs.append(_RowGroups(path, name, range(first, place + 1), batch_rows))
            first, rows, size = place + 1, 0, 0
    return Table(runs, typed=True)


@contextmanager
def _opened(path: Path, name: str) -> Iterator[Any]:
    from pyarrow import ArrowException, parquet  # type: ignore[import-untyped, unused-ignore]

    try:
        with (
            reading(name),
            parquet.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file,
        ):
            yield file
    except (ArrowException, UnicodeError, pl.exceptions.PolarsError) as error:
        reason = str(error).splitlines()[0]
        raise TermwiseError(
            f"Cannot read {name}: it is damaged or is not Parquet ({reason})"
        ) from error
