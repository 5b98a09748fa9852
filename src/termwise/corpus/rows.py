"""The rows of the input: which of them are documents, and why the others are not."""

from typing import Any

import numpy as np
import polars as pl

from termwise.base.arrays import Ints
from termwise.base.display import counted
from termwise.base.errors import TermwiseError
from termwise.io.frames import check_same_order

NO_TEXT, EXCLUDED, DUPLICATE = "no text", "excluded by `where=`", "duplicate text"


def dropped_table(reasons: dict[str, Ints], earlier: pl.DataFrame | None = None) -> pl.DataFrame:
    """The `row` and `reason` of the rows left out for each reason, or left out `earlier`."""
    tables = [
        pl.DataFrame({"row": np.unique(rows).astype(np.int64)}).with_columns(reason=pl.lit(reason))
        for reason, rows in reasons.items()
    ]
    tables = tables if earlier is None else [earlier.select("row", "reason"), *tables]
    return pl.concat(tables, how="vertical_relaxed").sort("row", maintain_order=True)


def input_rows(rows: Ints, dropped: pl.DataFrame) -> int:
    """How many rows the input has, given those of the documents and the others."""
    return int(max(rows.max(initial=0), dropped["row"].to_numpy().max(initial=0)))


def match_rows(
    values: Any, size: int, what: str, rows: Ints, dropped: pl.DataFrame, index: Any = None
) -> Ints:
    """For each document, its position among the `size` entries of `values`.

    The values are for each row of the input, or else for each document that was kept; so the
    passages of a text share its row's value. `rows` are the documents' rows, from 1, `dropped`
    lists the others, and `index` is the texts' pandas index, if they had one.
    """
    total = input_rows(rows, dropped)
    if size == total:
        check_same_order(index, values, what)
        return rows - 1
    if size == len(rows):
        check_same_order(None if index is None else index[rows - 1], values, what)
        return np.arange(size)
    kept = f", or for each of the {len(rows):,} documents kept" if len(rows) != total else ""
    raise TermwiseError(
        f"{what} has {counted(size, 'row')} for {counted(total, 'document')}. "
        f"Give one for each{kept}."
    )
