"""Workbooks: .xlsx, .xls and .ods."""

import io
import logging
import re
from typing import Any
from zipfile import ZipFile

import polars as pl

from termwise.base import limits
from termwise.base.errors import TermwiseError
from termwise.io.header import HEADER_SEARCH_ROWS, find_header
from termwise.io.layout import Layout, Table, choose_table, find_sheet, without_empty_rows
from termwise.io.paths import File, reading
from termwise.io.streams import opened_zip, read_bytes

_SHEET = re.compile(r"xl/worksheets/[^/]*\.xml")
_FILLED_CELL = r'\br="[A-Z]+\d+"[^>/]*>'
_NEW_ERROR = re.compile(rb"<v>#(?!N/A|DIV|NAME|NULL|NUM|REF|VALUE)[A-Z_]+!?</v>")


def open_workbook(file: File, layout: Layout) -> Table:
    import fastexcel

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
        # As text, 1.234 could mean a thousand. The workbook knows whether it is a number.
        if any(column.str.contains(r"^-?\d{1,3}\.\d{3}$").any() for column in frame):
            again = book.load_sheet(
                sheet.name, header_row=None, skip_rows=skipped, schema_sample_rows=None
            )
            typed = zip(names, pl.DataFrame(again), strict=False)
            frame = frame.with_columns(c.alias(name) for name, c in typed if c.dtype.is_float())
    return Table.of(without_empty_rows(frame))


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
    column = max(cells["column"].unique(), key=lambda letters: (len(letters), letters))
    width = sum((ord(letter) - 64) * 26**place for place, letter in enumerate(column[::-1]))
    height = int(cells["row"].cast(pl.Int64).max())  # type: ignore[arg-type]
    if width * height > limits.MAX_SHEET_CELLS:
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
