"""Tables as .csv, .json, .parquet and .xlsx files."""

import json
import re
from collections.abc import Callable
from pathlib import Path

import polars as pl

from termwise.base.files import PathLike, atomic_write
from termwise.io.frames import is_plain_list
from termwise.io.xlsx import write_xlsx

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
    table = _flat(table)
    names = pl.DataFrame({"name": table.columns}).select(_harmless(pl.col("name"))).transpose()
    rows = table.with_columns(_harmless(pl.col(pl.String, pl.Categorical, pl.Enum).cast(pl.String)))
    return names.write_csv(include_header=False) + rows.write_csv(include_header=False)


def as_json(table: pl.DataFrame) -> str:
    """Exact JSON, with even the control characters that JSON allows written as escapes."""
    text = _bytes_as_hex(table).write_json()
    return re.sub("[\x7f-\x9f]", lambda found: f"\\u{ord(found[0]):04x}", text) + "\n"


def _bytes_as_hex(table: pl.DataFrame) -> pl.DataFrame:
    return table.with_columns(pl.col(pl.Binary).bin.encode("hex"))


def _flat(table: pl.DataFrame) -> pl.DataFrame:
    """With text for what no cell can hold, such as the lists of hashtags in a tweet's metadata."""
    table = _bytes_as_hex(table).with_columns(pl.col(pl.Duration).dt.to_string("polars"))
    return table.with_columns(_joined(column) for column in table if column.dtype.is_nested())


def _joined(column: pl.Series) -> pl.Series:
    """A plain list as "a; b", which `tags=` reads back. Anything deeper as JSON."""
    if is_plain_list(column):
        return column.cast(pl.List(pl.String)).list.join("; ")
    encode = json.JSONEncoder(ensure_ascii=False, default=str).encode
    cells = [None if cell is None else encode(cell) for cell in column.to_list()]
    return pl.Series(column.name, cells, pl.String)


def _harmless(text: pl.Expr) -> pl.Expr:
    text = text.str.replace_all("\r\n", "\n", literal=True).str.replace_all(_CONTROL, " ")
    runs = text.str.contains(_FORMULA) & ~text.str.contains(_NUMBER_OR_RANGE)
    return pl.when(runs).then("'" + text).otherwise(text).name.keep()


WRITERS: dict[str, Callable[[pl.DataFrame, Path], object]] = {
    ".csv": lambda table, path: path.write_bytes(as_csv(table).encode()),
    ".xlsx": lambda table, path: write_xlsx(_flat(table), path),
    ".parquet": lambda table, path: table.write_parquet(path),
    ".json": lambda table, path: path.write_bytes(as_json(table).encode()),
}
