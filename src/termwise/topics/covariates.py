"""From what the user gave as `prevalence` to a formula and a table of typed columns."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from termwise.base.arrays import Bools, Ints
from termwise.base.display import counted
from termwise.base.errors import TermwiseError
from termwise.columns.formulas.grammar import Term, Variable, parse, variables_of
from termwise.columns.formulas.variables import is_quantity
from termwise.columns.groups import as_labels
from termwise.columns.values import as_quantity, odd_cell
from termwise.corpus.corpus import Corpus
from termwise.io.frames import as_frame, check_same_order, find_column
from termwise.labels.documents import rows_for


def read_prevalence(prevalence: Any, corpus: Corpus) -> tuple[str, list[Term], pl.DataFrame]:
    """The formula, its terms, and the table in which their columns are."""
    if prevalence is None:
        return "", [], corpus.metadata
    if isinstance(prevalence, str):
        return prevalence.strip(), read_formula(prevalence, corpus.metadata), corpus.metadata
    if isinstance(prevalence, list | tuple) and all(isinstance(one, str) for one in prevalence):
        table = corpus.metadata
        columns = [find_column(name, table.columns, "--prevalence") for name in prevalence]
    else:
        table = given_table(prevalence, corpus)
        columns = [
            one.name for one in table if not (one.dtype.is_numeric() and one.eq_missing(1).all())
        ]
    return " + ".join(columns), [(Variable(name, name),) for name in dict.fromkeys(columns)], table


def read_formula(formula: str, table: pl.DataFrame) -> list[Term]:
    """The formula's terms, with each column spelled as in the table."""
    if (whole := formula.strip().lstrip("~ ")) in table.columns:  # it needs no backticks
        return [(Variable(whole, whole),)]
    return [
        tuple(
            replace(one, column=find_column(one.column, table.columns, "--prevalence"))
            for one in term
        )
        for term in parse(formula)
    ]


def as_table(values: Any) -> pl.DataFrame:
    """A table, or a matrix whose columns become x0, x1 and so on."""
    if hasattr(values, "items") or hasattr(values, "columns") or isinstance(values, pl.Series):
        table = as_frame(values)
    else:
        try:
            matrix = np.column_stack([np.asarray(values, np.float64)])
            table = pl.DataFrame({f"x{place}": column for place, column in enumerate(matrix.T)})
        except (TypeError, ValueError) as error:
            raise TermwiseError(
                'prevalence must be a formula such as "party + s(year)", column names, a table, '
                f"or a matrix of numbers with a row for each document: {error}"
            ) from error
    return table


def given_table(values: Any, corpus: Corpus) -> pl.DataFrame:
    """The rows for the corpus's documents; there may be some for the rows it left out, too."""
    check_same_order(corpus.origin.index, values, "prevalence")
    table = as_table(values)
    places = rows_for(corpus, np.arange(table.height))
    if places is None:
        raise TermwiseError(
            f"prevalence has {counted(table.height, 'row')} for "
            f"{counted(len(corpus), 'document')}. Give one row for each."
        )
    return table if len(places) == table.height else table[places]


def typed_columns(terms: Iterable[Term], table: pl.DataFrame, rows: Ints) -> pl.DataFrame:
    """The columns that the terms use, with text read as numbers or dates unless it is a factor."""
    variables = variables_of(terms)
    columns = []
    for name in dict.fromkeys(variable.column for variable in variables):
        column = table[find_column(name, table.columns, "--prevalence")].alias(name)
        if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Object):
            raise TermwiseError(
                f"Column {name!r} is of type {column.dtype}. A covariate needs one label, number "
                "or date for each document."
            )
        first_steps = {
            one.steps[0][0] if one.steps else "" for one in variables if one.column == name
        }
        if column.dtype == pl.String and first_steps != {"C"}:
            column = _from_text(column, rows, may_be_labels=first_steps <= {"C", ""})
        if column.dtype == pl.Datetime:
            column = column.dt.replace_time_zone(None)  # times count as the clock showed them
        columns.append(column.fill_nan(None) if column.dtype.is_float() else column)
    return pl.DataFrame(columns)


def _from_text(column: pl.Series, rows: Ints, may_be_labels: bool) -> pl.Series:
    if may_be_labels and column.str.contains(r"^\s*0\d+\s*$").any():  # codes, such as 007
        return column
    values = as_quantity(column)
    if values.dtype == pl.String:
        # One slip of the keyboard must not turn ages or dates into dozens of levels.
        numeric = column.str.contains(r"^\s*[-+]?(\d*[.,]?\d+|\d+[-/.]\d+[-/.]\d+)\s*$")
        odd = odd_cell(column)
        if odd is not None and numeric.sum() > 0.8 * column.count() and column.n_unique() > 10:
            row = rows[column.str.strip_chars().str.starts_with(odd).arg_max() or 0]
            raise TermwiseError(
                f"Column {column.name!r} is mostly numbers or dates, but cannot be read as such: "
                f"see {odd!r} in row {row}. Mend it, or write C({column.name}) for categories."
            )
    return values


def find_missing(covariates: pl.DataFrame, rows: Ints, fix: str | None) -> dict[str, Bools]:
    """Which rows lack each column. Unless `fix` is None that is an error, which ends with it."""
    missing = {}
    for column in covariates:
        lacks = column.is_null().to_numpy() if is_quantity(column) else as_labels(column).codes < 0
        if lacks.any() and fix is not None:
            lacking = np.unique(rows[lacks])
            more = f" (and {counted(len(lacking) - 1, 'other row')})" if len(lacking) > 1 else ""
            raise TermwiseError(
                f"Column {column.name!r} has no value in row {lacking[0]}{more}. {fix}"
            )
        missing[column.name] = lacks
    return missing


def check_varied(covariates: pl.DataFrame) -> None:
    for column in covariates:
        if (column.n_unique() if is_quantity(column) else len(as_labels(column).names)) < 2:
            raise TermwiseError(
                f"Column {column.name!r} is {column[0]!r} in every document, so it can explain "
                "nothing. Leave it out of the formula."
            )
