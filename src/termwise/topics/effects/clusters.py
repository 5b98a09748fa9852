"""Which documents are not independent of each other, where the user has not said."""

import numpy as np
import polars as pl

from termwise.base.arrays import Ints
from termwise.base.notes import note
from termwise.columns.formulas.variables import is_quantity
from termwise.columns.groups import as_labels
from termwise.keyness.clusters import is_the_grouping

# What to call the clusters, and each document's, from 0.
Clusters = tuple[str, Ints]


def default_clusters(
    rows: Ints, authors: Clusters | None, compared: pl.DataFrame
) -> Clusters | None:
    """Those of one author, unless it is authors that are `compared`; else passages of one text."""
    if authors is not None and authors[0] not in compared.columns:
        factors = (one for one in compared if one.n_unique() <= 2 or not is_quantity(one))
        if not any(is_the_grouping(authors[1], as_labels(one).codes) for one in factors):
            return authors
    texts, codes = np.unique(rows, return_inverse=True)
    return ("text", codes) if 1 < len(texts) < len(rows) else None


def note_authors(rows: Ints, authors: Clusters | None, compared: pl.DataFrame) -> None:
    if (
        authors is not None
        and compared.width
        and default_clusters(rows, authors, compared) is authors
    ):
        note(
            f"Effects count each of the {authors[1].max() + 1:,} values of {authors[0]!r} as one "
            'unit of evidence, unless `cluster=` names another column or "none".'
        )
