"""Tables as .csv, .json, .parquet and .xlsx files."""

import io
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

import polars as pl

from termwise.base.errors import TermwiseError, check_choice
from termwise.base.files import PathLike, atomic_write, check_destination
from termwise.base.progress import progress

XLSX_ROWS = 1_048_575  # one more holds the header
XLSX_COLUMNS = 16_384
XLSX_CHARACTERS = 32_767


def check_table_destination(path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse a bad destination before any long work is done."""
    check_choice("The output file's ending", Path(path).suffix.lower(), _WRITERS)
    check_destination(path, inputs)


def write_table(table: pl.DataFrame, path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Write `table` in the format that the file's ending names."""
    check_table_destination(path, inputs)
    with atomic_write(path) as draft:
        try:
            _WRITERS[Path(path).suffix.lower()](table, draft)
        except pl.exceptions.ComputeError as error:  # how Polars reports a full disk
            raise TermwiseError(f"Cannot write {path}: {error}") from error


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


_WRITERS: dict[str, Callable[[pl.DataFrame, Path], None]] = {
    ".csv": lambda table, path: table.write_csv(path),
    ".xlsx": _write_xlsx,
    ".parquet": lambda table, path: table.write_parquet(path),
    ".json": lambda table, path: table.write_json(path),
}
