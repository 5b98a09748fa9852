"""From what the user gave as `prevalence` to a formula and its table."""

from typing import Any

import numpy as np
import polars as pl

from termwise.base.errors import TermwiseError
from termwise.columns.formulas.formula import Formula, is_column_list
from termwise.corpus.corpus import Corpus
from termwise.io.frames import as_frame


def read_prevalence(prevalence: Any, corpus: Corpus) -> tuple[Formula, pl.DataFrame]:
    """The formula, and the table in which its columns are."""
    if prevalence is None:
        return Formula(), corpus.metadata
    if isinstance(prevalence, str) or is_column_list(prevalence):
        return Formula.read(prevalence, corpus.metadata.columns, "prevalence"), corpus.metadata
    table = given_table(prevalence, corpus)
    intercepts = [one.name for one in table if one.dtype.is_numeric() and (one == 1).all()]
    return Formula.of_columns(table.drop(intercepts).columns), table


def as_table(values: Any) -> pl.DataFrame:
    """A table, or a matrix whose columns become x0, x1 and so on."""
    if hasattr(values, "items") or hasattr(values, "columns") or isinstance(values, pl.Series):
        return as_frame(values)
    try:
        matrix = np.column_stack([np.asarray(values, np.float64)])
        return pl.DataFrame({f"x{place}": column for place, column in enumerate(matrix.T)})
    except (TypeError, ValueError) as error:
        raise TermwiseError(
            'prevalence must be a formula such as "party + s(year)", column names, a table, '
            f"or a matrix of numbers with a row for each document: {error}"
        ) from error


def given_table(values: Any, corpus: Corpus, what: str = "prevalence") -> pl.DataFrame:
    """A table of the user's own, with one row for each of the corpus's documents."""
    table = as_table(values)
    return table[corpus.match_rows(values, table.height, what)]
