"""Open a table file of any kind."""

from typing import Any

import polars as pl

from termwise.base.errors import TermwiseError
from termwise.base.executor import stream
from termwise.base.files import PathLike
from termwise.io.delimited import open_delimited
from termwise.io.documents import UNREAD_ENDINGS, is_formatted, unread
from termwise.io.frames import stacked
from termwise.io.layout import Layout
from termwise.io.parquet import open_feather, open_parquet
from termwise.io.paths import File, one_file
from termwise.io.pieces import Table
from termwise.io.records import open_json
from termwise.io.statistical import R_ENDINGS, READSTAT_FORMATS, open_r, open_readstat
from termwise.io.streams import Stream
from termwise.io.unpacking import unpacked

_LINES_ENDINGS = (".jsonl", ".ndjson")
_PARQUET_ENDINGS = (".parquet", ".pq")
_WORKBOOK_ENDINGS = (".xlsx", ".xlsm", ".xls", ".ods")
_DELIMITED_ENDINGS = (".csv", ".tsv", ".tab", ".psv")
_FEATHER_ENDINGS = (".feather", ".arrow")
TABLE_ENDINGS = (
    *(".json", *_LINES_ENDINGS, *_PARQUET_ENDINGS, *_FEATHER_ENDINGS, *_WORKBOOK_ENDINGS),
    *(*_DELIMITED_ENDINGS, *READSTAT_FORMATS, *R_ENDINGS),
)
_FIRST_BYTES = {
    b"PK\x03\x04": ".xlsx",
    b"\xd0\xcf\x11\xe0": ".xls",
    b"PAR1\x15": ".parquet",
    b"ARROW1\0": ".feather",
    b"$FL2": ".sav",
    b"$FL3": ".zsav",
    b"<stata_dta>": ".dta",
    b"HEADER RECORD*******LIB": ".xpt",
    b"X\n\0\0": ".rds",
    b"RDX2\n": ".rdata",
    b"RDX3\n": ".rdata",
}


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
    if (kind in UNREAD_ENDINGS and kind != ".zip") or is_formatted(kind):
        raise unread(file)
    known = [ending for first, ending in _FIRST_BYTES.items() if start.startswith(first)]
    if known and known[0] in _WORKBOOK_ENDINGS:
        from termwise.io.excel import open_workbook

        return open_workbook(file, layout)
    kind = (known or [kind])[0]
    if kind in R_ENDINGS:
        return open_r(file, layout)
    if kind in (*READSTAT_FORMATS, *_PARQUET_ENDINGS, *_FEATHER_ENDINGS):
        _refuse_sheet(layout, name)
        if kind in READSTAT_FORMATS:
            return open_readstat(file, layout, kind)
        return open_parquet(file) if kind in _PARQUET_ENDINGS else open_feather(file)
    text = Stream.open(file, layout.encoding)
    opening = b"".join(text.head(1000).split()).removeprefix("\ufeff".encode())
    is_json = kind not in _DELIMITED_ENDINGS and opening.startswith((b'{"', b"[{", b"window.YTD."))
    if is_json or kind in (".json", *_LINES_ENDINGS):
        return open_json(text, layout, has_lines=kind in _LINES_ENDINGS)
    if opening.lower().startswith((b"<!doctypehtml", b"<html", b"<?xml", b"<table", b"%pdf-")):
        raise TermwiseError(
            f"{name} is a web page, XML or PDF, and no table that termwise reads. If a download "
            "failed, try again. If Excel opens it, save it from there as .xlsx or CSV."
        )
    _refuse_sheet(layout, name)
    return open_delimited(text, layout, may_be_prose=kind in (".txt", ".text", ".md"))


def _refuse_sheet(layout: Layout, name: str) -> None:
    if layout.sheet is not None:
        raise TermwiseError(f"{name} holds one table, and has no sheets. Leave out `sheet=`.")
