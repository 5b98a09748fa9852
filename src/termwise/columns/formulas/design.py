"""The design matrix: a formula's terms as columns, learned once and replayed on new rows."""

import math
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from termwise.base.arrays import Floats, Ints
from termwise.base.errors import TermwiseError
from termwise.base.names import listed
from termwise.base.notes import note
from termwise.columns.formulas.formula import Formula
from termwise.columns.formulas.grammar import Term, Variable, variables_of
from termwise.columns.formulas.variables import (
    FUNCTIONS,
    MAX_COLUMNS,
    Block,
    evaluate,
    is_quantity,
    learn,
)
from termwise.columns.groups import as_labels
from termwise.columns.values import note_missing_codes

INTERCEPT = "(Intercept)"
_MAX_CELLS = 250_000_000


@dataclass(frozen=True)
class Design(Formula):
    """`names` are the matrix's columns. `aliased` were left out, as sums of earlier ones."""

    names: tuple[str, ...] = (INTERCEPT,)
    aliased: tuple[str, ...] = ()

    @classmethod
    def learn(
        cls, formula: Formula, covariates: pl.DataFrame, rows: Ints
    ) -> tuple["Design", Floats]:
        """The design of these covariates, and their matrix. `rows` are for messages."""
        for column in covariates:
            if (column.n_unique() if is_quantity(column) else len(as_labels(column).names)) < 2:
                raise TermwiseError(
                    f"Column {column.name!r} is {str(column[0])!r} in every document, so it can "
                    "explain nothing. Leave it out of the formula."
                )
            note_missing_codes(column)
        text, terms = formula.text, formula.terms
        learned = {
            variable: learn(variable, covariates[variable.column], rows)
            for variable in variables_of(terms)
        }
        design = cls(text, tuple(tuple(learned[one] for one in term) for term in terms))
        blocks = design._blocks(covariates, rows)
        width = 1 + sum(math.prod(len(block.names) for block in term) for term in blocks)
        if terms and width > (most := min(len(rows) - 1, MAX_COLUMNS, _MAX_CELLS // len(rows))):
            raise TermwiseError(
                f"The formula {text!r} has {width:,} coefficients, and {len(rows):,} documents "
                f"allow at most {most:,}. Use fewer columns, levels or interactions."
            )
        matrix, names = _multiply_out(blocks, len(rows))
        kept = _independent(matrix)
        design = replace(
            design,
            names=tuple(names[place] for place in kept),
            aliased=tuple(name for place, name in enumerate(names) if place not in kept),
        )
        if design.aliased:
            note(f"Left out of the formula, as following from the rest: {listed(design.aliased)}.")
        return design, matrix[:, kept] if design.aliased else matrix

    @property
    def curves(self) -> list[Variable]:
        """The splines and polynomials, whose single coefficients mean little."""
        return [one for one in variables_of(self.terms) if one.outermost in ("bs", "ns", "poly")]

    def has_reference(self, factor: Variable, term: Term) -> bool:
        """R's rule: a factor loses its first level where the rest of its term is a term too."""
        return len(term) == 1 or set(term) - {factor} in map(set, self.terms)

    def terms_by_name(self, covariates: pl.DataFrame) -> dict[str, Term]:
        """The term that each coefficient belongs to."""
        blocks = self._blocks(covariates.head(1), np.ones(1, np.int64))
        return {
            name: term
            for term, own in zip(self.terms, blocks, strict=True)
            for name in _multiply_out([own], 1)[1][1:]
        }

    def matrix(
        self, covariates: pl.DataFrame, rows: Ints, fixed: dict[Variable, Floats] | None = None
    ) -> Floats:
        """`fixed` gives a variable's columns the same values in every row."""
        matrix, names = _multiply_out(self._blocks(covariates, rows, fixed), len(rows))
        return matrix[:, [names.index(name) for name in self.names]] if self.aliased else matrix

    def to_settings(self) -> dict[str, Any]:
        settings = asdict(self)
        return {"formula": settings.pop("text"), **settings}

    @classmethod
    def from_settings(cls, settings: dict[str, Any]) -> "Design":
        """The formula's text is kept for display, and is not read again."""

        def variable(label: str, column: str, steps: list[Any]) -> Variable:
            if any(function not in FUNCTIONS for function, _ in steps):
                raise TermwiseError(f"its formula uses an unknown function, in {label!r}.")
            return Variable(label, column, tuple((name, dict(given)) for name, given in steps))

        terms = tuple(tuple(variable(**one) for one in term) for term in settings["terms"])
        return cls(settings["formula"], terms, tuple(settings["names"]), tuple(settings["aliased"]))

    def _blocks(
        self, covariates: pl.DataFrame, rows: Ints, fixed: dict[Variable, Floats] | None = None
    ) -> list[list[Block]]:
        evaluated = {
            variable: evaluate(variable, covariates[variable.column], rows)
            for variable in variables_of(self.terms)
        }
        for variable, values in (fixed or {}).items():
            evaluated[variable] = Block(np.tile(values, (len(rows), 1)), evaluated[variable].names)

        def coded(variable: Variable, term: Term) -> Block:
            block = evaluated[variable]
            if variable.levels and self.has_reference(variable, term):
                return Block(block.values[:, 1:], block.names[1:])
            return block

        return [[coded(variable, term) for variable in term] for term in self.terms]


def _multiply_out(terms: list[list[Block]], height: int) -> tuple[Floats, list[str]]:
    columns: list[Floats] = [np.ones((height, 1))]
    all_names = [INTERCEPT]
    for first, *others in terms:
        values, names = first.values, first.names
        for block in others:
            values = (block.values[:, :, None] * values[:, None, :]).reshape(height, -1)
            names = [f"{left}:{right}" for right in block.names for left in names]
        columns.append(values)
        all_names += names
    return np.hstack(columns), all_names


def _independent(matrix: Floats) -> list[int]:
    """The intercept, and each later column that is no linear combination of those before it.

    This is Cholesky's elimination on the cross products, which skips a pivot near zero.
    """
    centred = matrix - matrix[0]  # first, so that a constant column becomes exactly zero
    centred -= centred.mean(axis=0)
    products = centred.T @ centred
    squares, kept = products.diagonal().copy(), [0]
    for column in range(1, len(products)):
        if (pivot := products[column, column]) > 1e-11 * squares[column]:
            kept.append(column)
            row = products[column, column + 1 :] / math.sqrt(pivot)
            products[column + 1 :, column + 1 :] -= np.outer(row, row)
    return kept
