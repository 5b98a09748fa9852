"""Open a table file of any kind. Excel is read here."""

from pathlib import Path
from typing import Any

import polars as pl

from termwise.base.errors import TermwiseError
from termwise.base.executor import stream
from termwise.base.files import PathLike
from termwise.base.names import listed, matching, suggestion
from termwise.columns.values import Notation, typed_frame
from termwise.io.delimited import open_delimited
from termwise.io.frames import stacked
from termwise.io.layout import (
    HEADER_SEARCH_ROWS,
    Layout,
    Loaded,
    Table,
    find_header,
    without_empty_rows,
)
from termwise.io.parquet import open_parquet
from termwise.io.records import open_json
from termwise.io.streams import Stream, ending, unpacked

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


def read_table(path: PathLike, *, typed: bool = True, **layout: Any) -> pl.DataFrame:
    """A whole file of any kind that `termwise.read` takes, as a frame.

    Without `typed`, the cells of CSV and Excel files stay text. `layout` takes `encoding`,
    `separator`, `quotes`, `sheet` and `header_row`.
    """
    table = open_table(Path(path).expanduser(), str(path), Layout(**layout))
    frame = whole_frame(table)
    return typed_frame(frame, Notation()) if typed and not table.typed else frame


def whole_frame(table: Table) -> pl.DataFrame:
    return stacked(list(stream(lambda piece: piece.frame()[0], table.pieces())))


def open_table(path: Path, name: str, layout: Layout) -> Table:
    """A file's first bytes count for more than its ending, which may be missing or wrong."""
    with unpacked(path, name) as file:
        start = file.read(100)
    kind = ending(Path(name))
    if not start:
        raise TermwiseError(f"There is no text: {name} is empty.")
    if kind in _FOREIGN_ENDINGS:
        raise TermwiseError(
            f"termwise does not read {kind} files such as {name}. Unpack or save it as CSV, "
            "Excel, JSON, Parquet, or a folder of .txt files."
        )
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _open_workbook(path, name, layout)
    if layout.sheet is not None:
        raise TermwiseError(f"{name} is not an Excel file, so it has no sheets. Leave out --sheet.")
    if start.startswith(b"PAR1\x15") or kind in _PARQUET_ENDINGS:
        return open_parquet(path, name)
    text = Stream.open(path, name, layout.encoding)
    opening = b"".join(text.head(1000).split()).removeprefix("\ufeff".encode())
    is_json = kind not in _DELIMITED_ENDINGS and opening.startswith((b'{"', b"[{"))
    if is_json or kind in (".json", *_LINES_ENDINGS):
        return open_json(text, kind in _LINES_ENDINGS)
    return open_delimited(text, layout, may_be_prose=kind in (".txt", ".text", ".md"))


def _open_workbook(path: Path, name: str, layout: Layout) -> Table:
    import fastexcel

    try:
        with unpacked(path, name) as file:
            book = fastexcel.read_excel(file.read())
        names = book.sheet_names
        if layout.sheet is not None:
            names = [_find_sheet(str(layout.sheet), names)]
        loaded = [book.load_sheet(n, header_row=None, skip_rows=0, dtypes="string") for n in names]
        sheets = [sheet for sheet in loaded if sheet.width and sheet.height]
        sheets = [sheet for sheet in sheets if sheet.visible == "visible"] or sheets
        if len(sheets) > 1:
            raise TermwiseError(
                f"{name} has several sheets: {listed([sheet.name for sheet in sheets])}. "
                "Choose one with --sheet."
            )
        cells = sheets[0].to_polars().fill_null("") if sheets else pl.DataFrame()
    except fastexcel.FastExcelError as error:
        raise TermwiseError(
            f"Cannot read {name}: it is damaged, has a password, or is not an Excel file "
            f"({str(error).splitlines()[0]})."
        ) from error
    rows = cells.head(HEADER_SEARCH_ROWS + (layout.header_row or 0)).rows()
    header = find_header(rows, layout, name)
    frame = pl.DataFrame(dict(zip(header.names, cells[header.rows :], strict=False)))
    return Table([[Loaded(without_empty_rows(frame))]], notes=header.notes)


def _find_sheet(sheet: str, names: list[str]) -> str:
    if found := matching(sheet, names):
        return found[0]
    if sheet.isdecimal() and 1 <= int(sheet) <= len(names):
        return names[int(sheet) - 1]
    raise TermwiseError(
        f"There is no sheet {sheet!r}.{suggestion(sheet, names)} The sheets are {listed(names)}."
    )
