"""Documents with the same words: find them, and draw the one that stands for all."""

import numpy as np
import polars as pl

from termwise.base.arrays import Bools, Ints, Keys
from termwise.text.numbering import Numbering, repeated_keys


def find_copies(hashes: Keys, can_be_copy: Bools) -> Ints:
    """The documents that have a copy, among those for which that is no coincidence."""
    candidates = np.flatnonzero(can_be_copy)
    repeated = repeated_keys(hashes[candidates], 2)
    return candidates[Numbering.of(repeated).find(hashes[candidates]) >= 0]


def surplus_copies(copies: Ints, hashes: Keys, labels: pl.DataFrame | None = None) -> Ints:
    """All `copies` but one of each text. `labels` has a row for each of them.

    The text's hash draws that one from its copies in the order of their labels. So each has the
    same chance, whatever its row; but a copy that lacks a label yields to one that has it.
    """
    columns = [] if labels is None else [one for one in labels if _is_sortable(one.dtype)]
    columns = [one.alias(f"label {place}") for place, one in enumerate(columns)]
    table = pl.DataFrame({"document": copies, "text": hashes[copies]}).hstack(columns)
    names = [one.name for one in columns]
    gaps = pl.sum_horizontal(pl.lit(0), *(pl.col(name).is_null() for name in names))
    if names:
        table = table.filter(gaps == gaps.min().over("text"))
    texts, documents = table.sort("text", *names, "document").select("text", "document")
    distinct, first, sizes = np.unique(texts.to_numpy(), return_index=True, return_counts=True)
    drawn = first + (distinct % sizes.astype(np.uint64)).astype(np.int64)
    return np.setdiff1d(copies, documents.to_numpy()[drawn], assume_unique=True)


def _is_sortable(dtype: pl.DataType) -> bool:
    return not dtype.is_nested() and not dtype.is_object()
