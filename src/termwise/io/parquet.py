"""Parquet and Feather, through Arrow.

Polars holds a whole row group to give any of its rows, and pandas puts a million rows in each.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import polars as pl

from termwise.base import limits
from termwise.io.frames import from_arrow
from termwise.io.paths import File, reading
from termwise.io.pieces import Needed, Table, is_needed
from termwise.io.unpacking import read_bytes

_BATCHES_A_RUN = 4  # at least; each run reads the file's index again
_MAX_ROWS = 50_000  # in a batch, since texts that repeat take almost no room in the file


@dataclass(frozen=True)
class _RowGroups:
    file: File
    groups: range
    batch_rows: int

    def __iter__(self) -> Iterator["_ArrowRows"]:
        with _opened(self.file) as reader:
            for batch in reader.iter_batches(self.batch_rows, self.groups, use_threads=False):
                yield _ArrowRows(batch, self.file.name)


@dataclass(frozen=True)
class _ArrowRows:
    batch: Any
    name: str

    def frame(self, needed: Needed = None) -> pl.DataFrame:
        wanted = [name for name in self.batch.schema.names if is_needed(name, needed)]
        with reading(self.name):
            batch = self.batch.select(wanted) if wanted else self.batch
            batch.validate(full=True)  # or damaged text would pass for UTF-8
            return from_arrow(batch)


def open_feather(file: File) -> Table:
    from pyarrow import BufferReader, feather

    with reading(file.name):
        table = feather.read_table(BufferReader(read_bytes(file, limits.MAX_WHOLE_FILE_BYTES)))
    return Table.of(_ArrowRows(table, file.name).frame(), typed=True)


def open_parquet(file: File) -> Table:
    with _opened(file) as reader:
        index = reader.metadata
    runs, first, rows, size = [], 0, 0, 0
    for place in range(index.num_row_groups):
        group = index.row_group(place)
        rows, size = rows + group.num_rows, size + group.total_byte_size
        if size >= _BATCHES_A_RUN * limits.BATCH_BYTES or place + 1 == index.num_row_groups:
            batches = max(round(size / limits.BATCH_BYTES), 1)
            batch_rows = min(rows // batches + 1, _MAX_ROWS)
            runs.append(_RowGroups(file, range(first, place + 1), batch_rows))
            first, rows, size = place + 1, 0, 0
    return Table(runs, typed=True)


@contextmanager
def _opened(file: File) -> Iterator[Any]:
    from pyarrow.parquet import ParquetFile

    file.check_unchanged()
    with (
        reading(file.name),
        ParquetFile(file.path, buffer_size=1 << 20, pre_buffer=False) as reader,
    ):
        yield reader
