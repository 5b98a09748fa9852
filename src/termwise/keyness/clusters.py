"""The column that names each document's author, which is the cluster unless another is given."""

import re

import numpy as np
import polars as pl

from termwise.base.arrays import Ints
from termwise.columns.groups import label_keys
from termwise.corpus.corpus import Corpus
from termwise.keyness.units import numbered

AUTHOR_COLUMN = re.compile(
    r"^\s*(author|speaker|user|screen.?name)(.?(id|id.str|(full|user|screen)?.?name))?\s*$", re.I
)
_NOBODY = r"^[\[(<]?(deleted|removed|anonymous|anon|unknown|guest|n/a|none|null|-|\?)[\])>]?$"


def find_authors(corpus: Corpus) -> tuple[str, Ints] | None:
    """The column that names the most authors, if some repeat, and each document's author.

    A document whose author is unknown gets one of its own.
    """
    columns = [
        _names(column)
        for column in corpus.metadata
        if AUTHOR_COLUMN.search(column.name)
        and (column.dtype.is_numeric() or column.dtype in (pl.String, pl.Categorical, pl.Enum))
    ]
    names = max(columns, key=pl.Series.n_unique, default=None)
    if names is None or not names.drop_nulls().is_duplicated().any():
        return None
    known = numbered(names)
    return names.name, np.where(known >= 0, known, known.max() + 1 + each_its_own(corpus))


def _names(column: pl.Series) -> pl.Series:
    keys = label_keys(column).alias(column.name)
    return keys.set(keys.str.contains(_NOBODY).fill_null(False), None)


def each_its_own(corpus: Corpus) -> Ints:
    """A cluster for each text, numbered without regard to the order of the rows."""
    return numbered(pl.Series(corpus.hashes))


def any_crosses(clusters: Ints, groups: Ints) -> bool:
    """Whether some cluster has documents in several groups."""
    parts = pl.DataFrame({"cluster": clusters, "group": groups}).filter(groups >= 0).unique()
    return parts["cluster"].is_duplicated().any()


def is_the_grouping(clusters: Ints, groups: Ints) -> bool:
    """Whether nearly all documents are in groups that have a single cluster."""
    table = pl.DataFrame({"cluster": clusters, "group": groups}).filter(pl.col("group") >= 0)
    single = table.select(pl.col("cluster").n_unique().over("group") == 1).to_series()
    return bool(single.sum() >= 0.9 * len(single))
