"""Write a table as an Excel sheet. Polars writes the cells' XML, a whole column at a time."""

import datetime
from collections.abc import Iterator
from pathlib import Path

import polars as pl
import polars.selectors as cs

from termwise.base.errors import TermwiseError
from termwise.base.executor import stream
from termwise.base.progress import progress
from termwise.io.office import RELATIONSHIPS, SCHEMAS, write_package

MAX_ROWS = 1_048_575  # one more holds the header
MAX_COLUMNS = 16_384
MAX_CHARACTERS = 32_767
_MAX_BYTES = 2_000_000_000  # of a part of a plain zip archive
_DIGITS = 15  # that Excel keeps of a number
_FIRST_DATE = datetime.date(1900, 3, 1)  # Excel's calendar is wrong before this day
_DAYS_TO_1970 = 25_569
_CELLS_AT_ONCE = 200_000

_NAMESPACE = f'xmlns="{SCHEMAS}/spreadsheetml/2006/main"'
_WORKBOOK = (
    f'<workbook {_NAMESPACE} xmlns:r="{RELATIONSHIPS}"><bookViews><workbookView/></bookViews>'
    '<sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets></workbook>'
)
_PLAIN, _BOLD, _DATE, _DATE_AND_TIME = range(4)  # places among the cellXfs below
_STYLES = f"""<styleSheet {_NAMESPACE}>
<numFmts><numFmt numFmtId="164" formatCode="yyyy-mm-dd"/>
<numFmt numFmtId="165" formatCode="yyyy-mm-dd hh:mm:ss"/></numFmts>
<fonts><font><sz val="11"/><name val="Calibri"/></font>
<font><b/><sz val="11"/><name val="Calibri"/></font></fonts>
<fills><fill><patternFill patternType="none"/></fill>
<fill><patternFill patternType="gray125"/></fill></fills>
<borders><border/></borders><cellStyleXfs><xf/></cellStyleXfs>
<cellXfs><xf xfId="0"/><xf xfId="0" fontId="1" applyFont="1"/>
<xf xfId="0" numFmtId="164" applyNumberFormat="1"/>
<xf xfId="0" numFmtId="165" applyNumberFormat="1"/></cellXfs>
<cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>"""
_FROZEN_HEADER = (
    '<sheetViews><sheetView workbookViewId="0"><pane ySplit="1" topLeftCell="A2" '
    'activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>'
)
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"} | {
    chr(point): f"_x{point:04X}_"  # which XML cannot hold
    for point in (*range(9), 11, 12, *range(14, 32), 0xFFFE, 0xFFFF)
}


def write_xlsx(table: pl.DataFrame, path: Path) -> None:
    """Text is stored as text, never as a formula. So is any column that Excel would alter."""
    table = table.with_columns(
        _as_text(column) for column in table if not _excel_keeps_exactly(column)
    )
    too_long = table.select(cs.string().str.len_chars() > MAX_CHARACTERS)
    if table.height > MAX_ROWS or table.width > MAX_COLUMNS or any(c.any() for c in too_long):
        raise _too_large(table)
    parts = {
        "xl/workbook.xml": ("spreadsheetml.sheet.main", [_WORKBOOK]),
        "xl/worksheets/sheet1.xml": ("spreadsheetml.worksheet", _sheet(table)),
        "xl/styles.xml": ("spreadsheetml.styles", [_STYLES]),
    }
    write_package(path, parts)


def _excel_keeps_exactly(column: pl.Series) -> bool:
    if column.dtype.is_integer() or column.dtype.is_decimal():
        return not (column.cast(pl.Float64).abs() >= 10**_DIGITS).any()
    if column.dtype in (pl.Date, pl.Datetime):
        return not (column.dt.date() < _FIRST_DATE).any()
    return column.dtype.is_float() or column.dtype == pl.Boolean


def _as_text(column: pl.Series) -> pl.Series:
    return column.dt.to_string() if column.dtype.is_temporal() else column.cast(pl.String)


def _sheet(table: pl.DataFrame) -> Iterator[str]:
    first = table.head(100).select(pl.all().cast(pl.String).str.len_chars().max().fill_null(0))
    widths = (
        f'<col min="{place}" max="{place}" customWidth="1" '
        f'width="{2 + max(len(name), min(width, 12 if dtype.is_float() else 60))}"/>'
        for place, (name, dtype, width) in enumerate(
            zip(table.columns, table.dtypes, first.row(0), strict=True), 1
        )
    )
    yield f'<worksheet {_NAMESPACE}><dimension ref="A1:{_letters(table.width)}{table.height + 1}"/>'
    yield f"{_FROZEN_HEADER}<cols>{''.join(widths)}</cols><sheetData>"
    yield _rows(pl.DataFrame([table.columns], orient="row"), 1, _BOLD)
    step, size = _CELLS_AT_ONCE // table.width, 0
    starts = range(0, table.height, step)
    pieces = stream(lambda start: _rows(table.slice(start, step), start + 2, _PLAIN), starts)
    with progress("Writing the spreadsheet") as show:
        for start, rows in zip(starts, pieces, strict=True):
            if (size := size + len(rows.encode())) > _MAX_BYTES:
                raise _too_large(table)
            show(f"row {start:,}")
            yield rows
    yield "</sheetData></worksheet>"


def _rows(table: pl.DataFrame, first: int, style: int) -> str:
    row = pl.lit(pl.int_range(first, first + table.height, eager=True).cast(pl.String))
    cells = [
        pl.format(
            f'<c r="{_letters(place + 1)}{{}}"{{}}</c>', row, _cell(pl.nth(place), dtype, style)
        )
        for place, dtype in enumerate(table.dtypes)
    ]
    rows = pl.concat_str(
        pl.format('<row r="{}">', row), *cells, pl.lit("</row>"), ignore_nulls=True
    )
    return str(table.select(rows.str.join("")).item())


def _cell(value: pl.Expr, dtype: pl.DataType, style: int) -> pl.Expr:
    """The rest of a cell's opening tag, and its content. Null for an empty cell."""
    if dtype == pl.String:
        # Text that looks like an escape is itself escaped.
        text = value.str.replace_all("_(x[0-9A-Fa-f]{4}_)", "_x005F_${1}").str.replace_many(
            _ESCAPES
        )
        return pl.format(
            f' s="{style}" t="inlineStr"><is><t xml:space="preserve">{{}}</t></is>', text
        )
    if dtype == pl.Boolean:
        return pl.format(' t="b"><v>{}</v>', value.cast(pl.Int8))
    if dtype.is_temporal():
        local = value.cast(pl.Datetime) if dtype == pl.Date else value.dt.replace_time_zone(None)
        days = local.dt.epoch("ms") / 86_400_000 + _DAYS_TO_1970
        return pl.format(f' s="{_DATE if dtype == pl.Date else _DATE_AND_TIME}"><v>{{}}</v>', days)
    # Excel has no infinity, so the open end of an interval is left blank.
    return pl.format(
        "><v>{}</v>", pl.when(value.is_finite()).then(value) if dtype.is_float() else value
    )


def _letters(column: int) -> str:
    """A for 1, Z for 26, AA for 27."""
    before, last = divmod(column - 1, 26)
    return (_letters(before) if before else "") + chr(ord("A") + last)


def _too_large(table: pl.DataFrame) -> TermwiseError:
    return TermwiseError(
        f"This table ({table.height:,} rows) does not fit in .xlsx, which holds {MAX_ROWS:,} rows, "
        f"{MAX_COLUMNS:,} columns, {MAX_CHARACTERS:,} characters a cell and 2 GB in all. "
        "Write .csv or .parquet instead."
    )
