"""Tables as .csv, .json, .parquet and .xlsx files."""

import re
from collections.abc import Callable
from pathlib import Path

import polars as pl

from termwise.base.files import PathLike, atomic_write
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


WRITERS: dict[str, Callable[[pl.DataFrame, Path], object]] = {
    ".csv": lambda table, path: path.write_bytes(as_csv(table).encode()),
    ".xlsx": write_xlsx,
    ".parquet": lambda table, path: table.write_parquet(path),
    ".json": lambda table, path: table.write_json(path),
}
