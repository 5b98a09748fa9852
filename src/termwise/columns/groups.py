"""Turn a column's values into groups."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from termwise.base.arrays import Ints
from termwise.base.errors import TermwiseError
from termwise.base.executor import blocks
from termwise.base.limits import MAX_GROUPS
from termwise.base.names import listed, loosely, matching, suggestion
from termwise.base.notes import note
from termwise.columns.bins import binned
from termwise.columns.scales import known_scale
from termwise.io.frames import as_series, as_text, find_column, tidy_text

# With more values than this, a column in which nearly every value occurs once is an identifier.
_FEW_GROUPS = 100
_ROWS_AT_ONCE = 500_000  # Polars takes about 30 bytes a row to count or replace values


@dataclass(frozen=True)
class Groups:
    """A column as groups."""

    names: list[str]  # in a natural order that does not depend on the order of the rows
    codes: Ints  # each document's place in `names`; -1 where it has no label

    def find(self, value: Any) -> int:
        """The place in `names` of a group as a user typed it."""
        if isinstance(value, list | tuple | set):
            raise TermwiseError(f"Name one group, not several; got {value!r}.")
        name = as_text(as_series([value], "A group"))[0] or ""
        if found := matching(name, self.names):
            return self.names.index(found[0])
        raise TermwiseError(
            f"There is no group {name!r}.{suggestion(name, self.names)} "
            f"The groups are {listed(self.names)}."
        )


def label_keys(values: pl.Series) -> pl.Series:
    """What labels are compared by: their text without case or stray spaces. Null if empty."""
    distinct = values.unique()
    keys = _tidy(distinct).str.normalize("NFKC").str.to_lowercase()
    return values.replace_strict(distinct, keys, default=None, return_dtype=pl.String)


def _tidy(values: pl.Series) -> pl.Series:
    if values.dtype.is_nested() or values.dtype == pl.Binary:
        raise TermwiseError(
            f"Each document needs one label, but these are of type {values.dtype}. "
            "Give a column of text, numbers or dates."
        )
    return tidy_text(values)


def as_labels(values: Any) -> Groups:
    """Group a column or a sequence of labels. Case and stray spaces make no other group."""
    series = as_series(values, "The labels").alias("value")
    if series.dtype in (pl.Categorical, pl.Null):
        series = series.cast(pl.String)
    parts = blocks(len(series), _ROWS_AT_ONCE)
    counted = [series[part].value_counts() for part in parts or [slice(0)]]
    seen = pl.concat(counted).group_by("value").sum()
    seen = seen.with_columns(name=_tidy(seen["value"]), key=label_keys(seen["value"])).drop_nulls()
    groups = (
        seen.sort(pl.col("count").sum().over("name"), "name", descending=[True, False])
        .group_by("key")
        .agg(pl.first("name", "value"), spellings=pl.len())
    )
    order = _natural_order(groups["key"]) if series.dtype == pl.String else [pl.col("value")]
    groups = groups.sort(order).with_row_index("code")
    seen = seen.join(groups.select("key", "code"), on="key")
    codes, pairs = np.empty(len(series), np.int64), (seen["value"], seen["code"])
    for part in parts:
        codes[part] = series[part].replace_strict(*pairs, default=-1, return_dtype=pl.Int64)
    if merged := groups.filter(pl.col("spellings") > 1)["name"].to_list():
        note(f"Groups that differ only by case or spaces were merged into {listed(merged, 5)}.")
    return Groups(groups["name"].to_list(), codes)


def _natural_order(keys: pl.Series) -> list[pl.Expr]:
    """A known scale in its order. Otherwise numbers by value, then "wave 2" before "wave 10"."""
    key = pl.col(keys.name)
    if scale := known_scale(keys):
        return [key.cast(pl.Enum(scale))]
    number = key.cast(pl.Float64, strict=False)
    padded = key.str.replace_all(r"[0-9]+", "0" * 20 + "$0").str.replace_all(r"0*([0-9]{20})", "$1")
    return [number.is_null(), number, padded, key]


def column_labels(metadata: pl.DataFrame, name: str, option: str) -> Groups:
    """The groups that the user means by `name`, given for `option`: COLUMN or COLUMN:BINS."""
    if isinstance(name, str) and ":" in name and not matching(name, metadata.columns):
        column, _, bins = name.rpartition(":")
        values = metadata[find_column(column, metadata.columns, option)]
        return as_labels(binned(values, loosely(bins)))
    values = metadata[find_column(name, metadata.columns, option)]
    if values.name in ("group", "folder") and "file" in metadata and not values.count():
        raise TermwiseError(
            f"Column {values.name!r} is each file's subfolder, but these files are all in one "
            "folder. Put each group in a subfolder, take groups from the files' names with "
            "`extract=`, or give a table about the files with `metadata=`."
        )
    labels = as_labels(values)
    for code in sorted({"NA", "NULL", "NaN", "-99", "-999"}.intersection(labels.names)):
        note(
            f'{code} is a group of {values.name!r}. If it means no value, give `missing="{code}"`.'
        )
    return labels


def check_group_count(labels: Groups, name: str) -> None:
    """Refuse more groups than can be compared, and columns that name rows instead of groups."""
    groups, documents = len(labels.names), int((labels.codes >= 0).sum())
    if groups > MAX_GROUPS:
        problem = f"above the limit of {MAX_GROUPS:,} groups"
    elif groups > _FEW_GROUPS and groups > 0.9 * documents:
        problem = "so it names documents and not groups"
    else:
        return
    raise TermwiseError(
        f"Column {name!r} has {groups:,} different values in {documents:,} documents, {problem}. "
        f"Choose another column, or bin numbers and dates: {name}:quartiles, {name}:year."
    )
