"""Open a table file of any kind."""

from typing import Any

import polars as pl

from termwise.base.errors import TermwiseError
from termwise.base.executor import stream
from termwise.base.files import PathLike
from termwise.io.delimited import open_delimited
from termwise.io.excel import open_workbook
from termwise.io.frames import stacked
from termwise.io.layout import Layout, Table
from termwise.io.parquet import open_parquet
from termwise.io.paths import File, one_file
from termwise.io.records import open_json
from termwise.io.streams import Stream, unpacked

_LINES_ENDINGS = (".jsonl", ".ndjson")
_PARQUET_ENDINGS = (".parquet", ".pq")
_WORKBOOK_ENDINGS = (".xlsx", ".xlsm", ".xls", ".ods")
_DELIMITED_ENDINGS = (".csv", ".tsv", ".tab", ".psv")
TABLE_ENDINGS = (
    ".json",
    *_LINES_ENDINGS,
    *_PARQUET_ENDINGS,
    *_WORKBOOK_ENDINGS,
    *_DELIMITED_ENDINGS,
)
_FOREIGN_ENDINGS = (
    *(".pdf", ".doc", ".docx", ".odt", ".rtf", ".html", ".xml", ".zip", ".tar", ".tgz", ".7z"),
    *(".sav", ".dta", ".rds", ".rdata", ".pkl", ".feather", ".arrow", ".npz", ".db", ".sqlite"),
)


def read_table(path: PathLike, **layout: Any) -> pl.DataFrame:
    """A whole file of any kind that `termwise.read` takes. The cells of a CSV file stay text.

    `layout` takes `encoding`, `separator`, `quotes`, `sheet` and `header_row`.
    """
    return whole_frame(open_table(one_file(path), Layout(**layout)))


def whole_frame(table: Table) -> pl.DataFrame:
    return stacked(list(stream(lambda piece: piece.frame(), table.pieces())))


def open_table(file: File, layout: Layout) -> Table:
    """A file's first bytes count for more than its ending, which may be missing or wrong."""
    name, kind = file.name, file.ending
    with unpacked(file.path, name) as data:
        start = data.read(100)
    if not start:
        raise TermwiseError(f"There is no text: {name} is empty.")
    if kind in _FOREIGN_ENDINGS:
        raise TermwiseError(
            f"termwise does not read {kind} files such as {name}. Unpack or save it as CSV, "
            "Excel, JSON, Parquet, or a folder of .txt files."
        )
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return open_workbook(file, layout)
    if layout.sheet is not None:
        raise TermwiseError(f"{name} is not an Excel file, so it has no sheets. Omit `sheet=`.")
    if start.startswith(b"PAR1\x15") or kind in _PARQUET_ENDINGS:
        return open_parquet(file)
    text = Stream.open(file, layout.encoding)
    opening = b"".join(text.head(1000).split()).removeprefix("\ufeff".encode())
    is_json = kind not in _DELIMITED_ENDINGS and opening.startswith((b'{"', b"[{"))
    if is_json or kind in (".json", *_LINES_ENDINGS):
        return open_json(text, kind in _LINES_ENDINGS)
    return open_delimited(text, layout, may_be_prose=kind in (".txt", ".text", ".md"))
