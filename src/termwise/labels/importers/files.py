"""Models, vocabularies and word counts in files. All are read as data, so none can run code."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from termwise.base.errors import TermwiseError
from termwise.base.names import loosely
from termwise.io.statistical import R_ENDINGS
from termwise.io.streams import read_json, read_text
from termwise.io.tables import read_table
from termwise.io.unpacking import unpacked
from termwise.labels.importers.mallet import WHICH_FILES, read_mallet
from termwise.labels.importers.stm import read_stm
from termwise.labels.importers.tables import WORD_HEADINGS, from_table_file
from termwise.labels.importers.weight_tables import as_floats
from termwise.labels.model import TopicModel

_TABLES = (".csv", ".tsv", ".parquet", ".xlsx")
_COUNT_HEADINGS = ("count", "counts", "frequency", "freq", "n")
_PICKLE, _JAVA = b"\x80", b"\xac\xed"


def read_model(path: Path) -> TopicModel:
    start, ending = _read_start(path), path.suffix.lower()
    if start.startswith(_PICKLE) or ending in (".pkl", ".pickle", ".joblib"):
        raise TermwiseError(
            f"{path} is a pickle, which could run code, so termwise does not open it. If you trust "
            "it, load it in Python and call termwise.label(model)."
        )
    if start.startswith(_JAVA):
        raise TermwiseError(f"{path} is a Java object. Give the file from MALLET's {WHICH_FILES}.")
    if ending == ".npy":
        return TopicModel(_read_array(path))
    if ending in R_ENDINGS:
        return read_stm(path)
    first_line = start.decode("utf-8-sig", "replace").lstrip().partition("\n")[0].rstrip("\r")
    if source := read_mallet(path, first_line):
        return source
    if not {*_TABLES, ".txt"} & {suffix.lower() for suffix in path.suffixes}:
        raise TermwiseError(
            f"Cannot tell what kind of model {path} is. Give a table ({', '.join(_TABLES)}), an "
            f".npy matrix, R stm's .rds, or the file from MALLET's {WHICH_FILES}."
        )
    return from_table_file(path)


def read_vocabulary(path: Path) -> Any:
    """Words in column order: one a line, or a table's column, a JSON list or map, or an array."""
    listed = _read_list(path)
    return _column(listed, WORD_HEADINGS, path) if isinstance(listed, pl.DataFrame) else listed


def read_word_counts(path: Path) -> Any:
    """Numbers in column order, in the same forms; or words with their counts, in any order."""
    listed, words = _read_list(path), None
    if isinstance(listed, pl.DataFrame):
        words = next((one for one in listed if loosely(one.name) in WORD_HEADINGS), None)
        listed = _column(listed, _COUNT_HEADINGS, path)
    if not isinstance(listed, list):
        return listed
    counts = as_floats(pl.Series(map(str, listed), dtype=pl.String))
    if np.isnan(counts).any():
        odd = listed[np.isnan(counts).argmax()]
        raise TermwiseError(f"{path} must hold a number for each word, but has {odd!r}.")
    return counts if words is None else dict(zip(words.cast(pl.String), counts, strict=True))


def _read_list(path: Path) -> Any:
    _read_start(path)  # which refuses an empty file
    ending = path.suffix.lower()
    if ending == ".npy":
        return _read_array(path)
    if ending in _TABLES:
        return read_table(path)
    if ending == ".json":
        return read_json(path)
    return [line.strip() for line in re.split("[\r\n]", read_text(path)) if line.strip()]


def _column(table: pl.DataFrame, headings: tuple[str, ...], path: Path) -> list[Any]:
    for column in table:
        if loosely(column.name) in headings:
            return column.to_list()
    if table.width == 2 and table.columns[1] in ("x", "0"):  # as R and pandas write a bare list
        return table[:, 1].to_list()
    if table.width == 1:  # a list without a header
        return [table.columns[0], *table[:, 0]]
    raise TermwiseError(f"{path} has no column headed {headings[0]!r}. Name one so.")


def _read_start(path: Path) -> bytes:
    with unpacked(path, str(path)) as file:
        start: bytes = file.read(1 << 16)
    if not start.strip():
        raise TermwiseError(f"{path} is empty.")
    return start


def _read_array(path: Path) -> Any:
    try:
        # Mapped, because the matrix is copied as it is checked.
        return np.asarray(np.lib.format.open_memmap(path, mode="r"))
    except Exception as error:  # a damaged header fails in Python's parser, in many ways
        raise TermwiseError(
            f"{path} is damaged, or holds pickled objects, which could run code. Save plain "
            "numbers or strings with np.save, as in np.save(file, words.astype(str))."
        ) from error
