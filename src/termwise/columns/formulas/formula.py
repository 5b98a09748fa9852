"""A formula read against a table: its terms, and the columns that they use."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from termwise.base.arrays import Bools, Ints
from termwise.base.display import counted
from termwise.base.errors import TermwiseError
from termwise.columns.formulas.grammar import Term, Variable, parse, variables_of
from termwise.columns.formulas.variables import is_quantity
from termwise.columns.groups import as_labels
from termwise.columns.values import as_quantity, odd_cell
from termwise.io.frames import find_column

_CODE = r"^\s*0\d+\s*$"  # such as 007
_LOOKS_NUMERIC = r"^\s*[-+]?(\d*[.,]?\d+|\d+[-/.]\d+[-/.]\d+)\s*$"


@dataclass(frozen=True)
class Formula:
    """`text` is as the user wrote it. `terms` are those besides the intercept."""

    text: str = ""
    terms: tuple[Term, ...] = ()

    @classmethod
    def read(cls, text: str | Sequence[str], columns: list[str], argument: str) -> "Formula":
        """From a formula, or a list of names, over `columns`. `argument` is for messages."""
        if is_column_list(text):
            return cls.of_columns([find_column(name, columns, f"`{argument}=`") for name in text])
        if not isinstance(text, str):
            raise TermwiseError(
                f'`{argument}=` takes a formula such as "party + s(year)", or a list of columns; '
                f"got a {type(text).__name__}."
            )
        if (whole := text.strip().lstrip("~ ")) in columns:  # it needs no backticks
            return cls.of_columns([whole])

        def found(one: Variable) -> Variable:
            return replace(one, column=find_column(one.column, columns, f"`{argument}=`"))

        return cls(text.strip(), tuple(tuple(map(found, term)) for term in parse(text)))

    @classmethod
    def of_columns(cls, names: list[str]) -> "Formula":
        """Each column's main effect."""
        return cls(" + ".join(names), tuple((Variable(one, one),) for one in dict.fromkeys(names)))

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(variable.column for variable in variables_of(self.terms)))

    def covariates(
        self, table: pl.DataFrame, rows: Ints, fitted: pl.DataFrame | None = None
    ) -> pl.DataFrame:
        """The columns of `table` that the formula uses. `rows` number its rows in messages.

        Numbers stay numbers, and are not read as dates, if they were so in the `fitted` columns.
        """
        columns = []
        for name in self.columns:
            column = table[find_column(name, table.columns, "the formula")].alias(name)
            if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Object):
                raise TermwiseError(
                    f"Column {name!r} is of type {column.dtype}. A covariate needs one label, "
                    "number or date for each document."
                )
            uses = {one.innermost for one in variables_of(self.terms) if one.column == name}
            is_known = (
                fitted is not None and column.dtype.is_numeric() and fitted[name].dtype.is_numeric()
            )
            if column.dtype not in (pl.Enum, pl.Categorical) and uses != {"C"} and not is_known:
                column = _typed(column, rows, may_be_labels=uses <= {"C", ""})
            if column.dtype == pl.Datetime:
                column = column.dt.replace_time_zone(None)  # times count as the clock showed them
            columns.append(column.fill_nan(None) if column.dtype.is_float() else column)
        return pl.DataFrame(columns)


def is_column_list(given: object) -> bool:
    return isinstance(given, list | tuple) and all(isinstance(name, str) for name in given)


def _typed(column: pl.Series, rows: Ints, may_be_labels: bool) -> pl.Series:
    if may_be_labels and column.dtype == pl.String and column.str.contains(_CODE).any():
        return column
    values = as_quantity(column)
    if values.dtype == pl.String and column.n_unique() > 10:
        # One slip of the keyboard must not turn ages or dates into dozens of levels.
        odd = odd_cell(column)
        if odd is not None and column.str.contains(_LOOKS_NUMERIC).sum() > 0.8 * column.count():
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
