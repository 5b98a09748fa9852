"""Workbooks: .xlsx, .xls and .ods."""

from typing import Any

import polars as pl

from termwise.base.errors import TermwiseError
from termwise.base.names import listed, matching, suggestion
from termwise.io.layout import (
    HEADER_SEARCH_ROWS,
    Layout,
    Loaded,
    Table,
    find_header,
    without_empty_rows,
)
from termwise.io.paths import File, reading
from termwise.io.streams import unpacked


def open_workbook(file: File, layout: Layout) -> Table:
    import fastexcel

    with unpacked(file.path, file.name) as data, reading(f"{file.name} (has it a password?)"):
        book = fastexcel.read_excel(data.read())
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
    return Table([[Loaded(without_empty_rows(frame))]])


def _choose_sheet(book: Any, wanted: str | int | None, name: str) -> Any:
    names = book.sheet_names if wanted is None else [find_sheet(str(wanted), book.sheet_names)]
    loaded = [book.load_sheet(n, header_row=None, skip_rows=0, dtypes="string") for n in names]
    sheets = [sheet for sheet in loaded if sheet.width and sheet.height]
    sheets = [sheet for sheet in sheets if sheet.visible == "visible"] or sheets
    if len(sheets) > 1:
        raise TermwiseError(
            f"{name} has several sheets: {listed([sheet.name for sheet in sheets])}. "
            "Choose one with `sheet=`."
        )
    if not sheets:
        raise TermwiseError(f"There is no text: {name} is empty.")
    return sheets[0]


def find_sheet(sheet: str, names: list[str]) -> str:
    if found := matching(sheet, names):
        return found[0]
    if sheet.isdecimal() and 1 <= int(sheet) <= len(names):
        return names[int(sheet) - 1]
    raise TermwiseError(
        f"There is no sheet {sheet!r}.{suggestion(sheet, names)} The sheets are {listed(names)}."
    )
