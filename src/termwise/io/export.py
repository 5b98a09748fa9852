"""Tables as .csv, .json, .parquet and .xlsx files."""

import io
import re
import tempfile
from collections.abc import Callable
from pathlib import Path

import polars as pl

from termwise.base.errors import TermwiseError
from termwise.base.files import PathLike, atomic_write
from termwise.base.progress import progress

XLSX_ROWS = 1_048_575  # one more holds the header
XLSX_COLUMNS = 16_384
XLSX_CHARACTERS = 32_767
XLSX_DIGITS = 15

_CONTROL = r"[\p{Cc}--\t\n]"
_FORMULA = r"^(\s*[=+\-@＝＋－＠]|\t)"
_NUMBER = r"[-+]?[.,]?\d[\d.,]*([eE][-+]?\d+)?%?"
_NUMBER_OR_RANGE = rf"^{_NUMBER}( \p{{L}}+( {_NUMBER})?)*$"  # -5; -5 to 0; -1 or less


def write_table(table: pl.DataFrame, path: PathLike) -> None:
    """Write `table` in the format that the file's ending names."""
    with atomic_write(path) as draft:
        try:
            WRITERS[Path(path).suffix.lower()](table, draft)
        except pl.exceptions.ComputeError as error:  # how Polars reports a full disk
            raise OSError(str(error)) from error


def as_csv(table: pl.DataFrame) -> str:
    """CSV in which no text can command a terminal, or run as a spreadsheet's formula."""
    names = pl.DataFrame({"name": table.columns}).select(_inert(pl.col("name"))).transpose()
    rows = table.with_columns(_inert(pl.col(pl.String, pl.Categorical, pl.Enum).cast(pl.String)))
    return names.write_csv(include_header=False) + rows.write_csv(include_header=False)


def as_json(table: pl.DataFrame) -> str:
    """Exact JSON, with even the control characters that JSON allows written as escapes."""
    return re.sub("[\x7f-\x9f]", lambda found: f"\\u{ord(found[0]):04x}", table.write_json()) + "\n"


def _inert(text: pl.Expr) -> pl.Expr:
    text = text.str.replace_all("\r\n", "\n", literal=True).str.replace_all(_CONTROL, " ")
    runs = text.str.contains(_FORMULA) & ~text.str.contains(_NUMBER_OR_RANGE)
    return pl.when(runs).then("'" + text).otherwise(text).name.keep()


def _write_xlsx(table: pl.DataFrame, path: Path) -> None:
    too_long = table.select(pl.col(pl.String).str.len_chars() > XLSX_CHARACTERS)
    if table.height > XLSX_ROWS or table.width > XLSX_COLUMNS or any(c.any() for c in too_long):
        raise TermwiseError(
            f"This table ({table.height:,} rows) does not fit in .xlsx, which holds {XLSX_ROWS:,} "
            f"rows, {XLSX_COLUMNS:,} columns and {XLSX_CHARACTERS:,} characters a cell. "
            "Write .csv or .parquet instead."
        )
    # XlsxWriter leaves its working files behind if it is interrupted.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        path.write_bytes(_workbook(table, folder))


def _workbook(table: pl.DataFrame, folder: str) -> bytes:
    import xlsxwriter

    options = {
        "tmpdir": folder,
        # Users' text stays text.
        "strings_to_formulas": False,
        "strings_to_urls": False,
        "constant_memory": True,
        "default_date_format": "yyyy-mm-dd",
        "remove_timezone": True,
    }
    # Excel has no infinity; an open end of an interval is left blank.
    floats = pl.col(pl.Float32, pl.Float64)
    table = table.with_columns(pl.when(floats.is_finite()).then(floats))
    # It would round a long id, so such a column becomes text.
    whole = table.select(pl.selectors.integer() | pl.selectors.decimal())
    long = [one.name for one in whole if (one.cast(pl.Float64).abs() >= 10**XLSX_DIGITS).any()]
    table = table.with_columns(pl.col(long).cast(pl.String))
    packed = io.BytesIO()
    book = xlsxwriter.Workbook(packed, options)
    sheet = book.add_worksheet()
    # XlsxWriter reads "{=...}" as a formula whatever the options say.
    sheet.add_write_handler(str, type(sheet).write_string)
    sheet.freeze_panes(1, 0)
    sheet.write_row(0, 0, table.columns, book.add_format({"bold": True}))
    with progress("Writing the spreadsheet") as show:
        for number, row in enumerate(table.iter_rows(), 1):
            sheet.write_row(number, 0, row)
            show(f"row {number:,}")
    try:
        book.close()
    except xlsxwriter.exceptions.FileCreateError as error:
        raise OSError(str(error)) from error
    return packed.getvalue()


WRITERS: dict[str, Callable[[pl.DataFrame, Path], object]] = {
    ".csv": lambda table, path: path.write_bytes(as_csv(table).encode()),
    ".xlsx": _write_xlsx,
    ".parquet": lambda table, path: table.write_parquet(path),
    ".json": lambda table, path: table.write_json(path),
}
