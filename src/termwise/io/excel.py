"""Workbooks: .xlsx, .xls and .ods."""

import io
import logging
import re
from collections import defaultdict
from typing import Any
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile

import fastexcel
import numpy as np
import polars as pl

from termwise.base import limits
from termwise.base.arrays import Ints
from termwise.base.errors import TermwiseError
from termwise.io.header import HEADER_SEARCH_ROWS, find_header
from termwise.io.layout import Layout
from termwise.io.paths import File, reading
from termwise.io.pieces import Table, without_empty_rows
from termwise.io.sheets import choose_table, find_sheet
from termwise.io.unpacking import opened_zip, read_bytes

_SHEET = re.compile(r"xl/worksheets/[^/]*\.xml")
_FILLED_CELL = r'\br="[A-Z]+\d+"[^>/]*>'
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+)(\d+):[A-Z]+(\d+)"')
_NEW_ERROR = re.compile(rb"<v>#(?!N/A|DIV|NAME|NULL|NUM|REF|VALUE)[A-Z_]+!?</v>")


def open_workbook(file: File, layout: Layout) -> Table:
    logging.getLogger("fastexcel").setLevel(logging.ERROR)  # it warns of every empty column
    data = read_bytes(file, limits.MAX_WHOLE_FILE_BYTES)
    with reading(file.name):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise TermwiseError(f"{file.name} has a password. Save it without one.")
        book = fastexcel.read_excel(_checked(data, file.name) if data.startswith(b"PK") else data)
        sheet = _choose_sheet(book, layout.sheet, file.name)
        cells = pl.DataFrame(sheet).fill_null("")
        rows = cells.head(HEADER_SEARCH_ROWS + (layout.header_row or 0)).rows()
        names, skipped = find_header(rows, layout, file.name)
        frame = pl.DataFrame(dict(zip(names, cells[skipped:], strict=False)))
        merges = _merged_cells(data, sheet.name) if data.startswith(b"PK") else []
        # As text, 1.234 could mean a thousand. The workbook knows whether it is a number.
        if any(column.str.contains(r"^-?\d{1,3}\.\d{3}$").any() for column in frame):
            again = book.load_sheet(
                sheet.name, header_row=None, skip_rows=skipped, schema_sample_rows=None
            )
            typed = zip(names, pl.DataFrame(again), strict=False)
            frame = frame.with_columns(c.alias(name) for name, c in typed if c.dtype.is_float())
    first_column = sheet.selected_columns[0].absolute_index
    frame = _unmerged(frame, [(c - first_column, a - skipped, b - skipped) for c, a, b in merges])
    return Table.of(without_empty_rows(frame))


def _merged_cells(data: bytes, sheet: str) -> list[tuple[int, int, int]]:
    """The column, first row and last row, from 0, of each .xlsx cell that spans rows."""
    archive = ZipFile(io.BytesIO(data))
    if "xl/workbook.xml" not in archive.namelist():
        return []
    book, links = (
        fromstring(archive.read(f"xl/{part}"))
        for part in ("workbook.xml", "_rels/workbook.xml.rels")
    )
    own = next(one.attrib for one in book.iterfind(".//{*}sheet") if one.get("name") == sheet)
    link = next(value for key, value in own.items() if key.endswith("}id"))
    target = next(one.attrib["Target"] for one in links if one.get("Id") == link)
    ranges = _MERGED.findall(archive.read(target[1:] if target[0] == "/" else f"xl/{target}"))
    return [
        (_column_number(c.decode()) - 1, int(a) - 1, int(b) - 1) for c, a, b in ranges if a != b
    ]


def _unmerged(frame: pl.DataFrame, merges: list[tuple[int, int, int]]) -> pl.DataFrame:
    """A merged cell, such as a group's name beside its rows, belongs to each of those rows."""
    sources: dict[int, Ints] = defaultdict(lambda: np.arange(frame.height))
    for column, first, last in merges:
        if 0 <= column < frame.width and first >= 0:
            sources[column][first : last + 1] = first
    return frame.with_columns(frame[:, column][rows] for column, rows in sources.items())


def _column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**place for place, letter in enumerate(letters[::-1]))


def _checked(data: bytes, name: str) -> bytes:
    """The workbook as fastexcel can take it. It refuses Excel's newer errors, such as #SPILL!,
    and it aborts the process if the cells up to a sheet's last one do not fit in memory."""
    archive, mended = opened_zip(data, name, limits.MAX_WHOLE_FILE_BYTES), {}
    for part in filter(_SHEET.fullmatch, archive.namelist()):
        sheet = archive.read(part)
        _check_extent(sheet, name)
        if _NEW_ERROR.search(sheet):
            mended[part] = _NEW_ERROR.sub(b"<v>#N/A</v>", sheet)
    if not mended:
        return data
    with ZipFile(copy := io.BytesIO(), "w") as target:
        for part in archive.namelist():
            target.writestr(part, mended.get(part) or archive.read(part))
    return copy.getvalue()


def _check_extent(sheet: bytes, name: str) -> None:
    found = pl.Series([sheet.decode(errors="replace")]).str.extract_all(_FILLED_CELL).explode()
    cells = (
        found.str.extract_groups(r'r="(?P<column>[A-Z]+)(?P<row>\d+)').struct.unnest().drop_nulls()
    )
    if not cells.height:
        return
    column = max(cells["column"].unique(), key=_column_number)
    height = int(cells["row"].cast(pl.Int64).max())  # type: ignore[arg-type]
    if _column_number(column) * height > limits.MAX_SHEET_CELLS:
        raise TermwiseError(
            f"A sheet of {name} reaches column {column} and row {height:,}, above the limit of "
            f"{limits.MAX_SHEET_CELLS:,} cells. Clear any stray cell there, or save it as CSV."
        )


def _choose_sheet(book: Any, wanted: str | int | None, name: str) -> Any:
    names = book.sheet_names if wanted is None else [find_sheet(str(wanted), book.sheet_names)]
    loaded = [book.load_sheet(n, header_row=None, skip_rows=0, dtypes="string") for n in names]
    sheets = [sheet for sheet in loaded if sheet.width and sheet.height]
    sheets = [sheet for sheet in sheets if sheet.visible == "visible"] or sheets
    if not sheets:
        raise TermwiseError(f"There is no text: {name} is empty.")
    if len(sheets) == 1:
        return sheets[0]
    chosen = choose_table({sheet.name: pl.DataFrame(sheet) for sheet in sheets}, None, name)
    return next(sheet for sheet in sheets if sheet.name == chosen)
