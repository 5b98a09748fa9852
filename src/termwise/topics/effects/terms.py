"""The effects that a formula has, and what each one's number means."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from termwise.base.arrays import Floats
from termwise.columns.formulas.design import INTERCEPT
from termwise.columns.formulas.grammar import Term, Variable, variables_of
from termwise.topics.effects.margins import Margins

AVERAGE = " (average)"


@dataclass(frozen=True)
class Effect:
    name: str
    unit: str | None  # None where the number means little alone: the intercept, a curve's piece
    contrast: Floats  # of the coefficients
    family: str | None  # effects whose tests are corrected together; None for no test


def effects_of(margins: Margins) -> list[Effect]:
    """First the average effect of each variable that interacts; then every coefficient."""
    design, covariates = margins.design, margins.covariates
    variables, effects = variables_of(design.terms), []
    for variable in variables_of(term for term in design.terms if len(term) > 1):
        # Beside I(x^2), say, x cannot change alone.
        if variable in design.curves or sum(one.column == variable.column for one in variables) > 1:
            continue
        unit, family = _unit(variable, covariates), variable.label + AVERAGE
        names = variable.level_names[1:] or [variable.label]
        for name, contrast in zip(names, margins.average_effects(variable), strict=True):
            effects.append(Effect(name + AVERAGE, unit, contrast, family))

    terms = design.terms_by_name(covariates)
    for name, contrast in zip(design.names, np.eye(len(design.names)), strict=True):
        if name == INTERCEPT:  # nobody asks whether a share is zero
            effects.append(Effect(name, None, contrast, None))
        else:
            family = ":".join(one.label for one in terms[name])
            effects.append(Effect(name, _meaning(terms[name], margins), contrast, family))
    return effects


def _meaning(term: Term, margins: Margins) -> str | None:
    design, covariates = margins.design, margins.covariates
    if set(term) & set(design.curves):
        return None
    units = [
        _unit(one, covariates) for one in term if not one.levels or design.has_reference(one, term)
    ]
    larger = [other for other in design.terms if set(term) < set(other)]
    zeros = [_zero(one, covariates) for one in variables_of(larger) if one not in term]
    where = [f"where {' and '.join(zeros)}"] if zeros else []
    return ", ".join(units + where) or "against the intercept"


def _unit(variable: Variable, covariates: pl.DataFrame) -> str:
    column = covariates[variable.column]
    if variable.levels:
        return f"against {variable.levels[0]}"
    if variable.steps:
        is_scaled = variable.label.startswith("scale(")
        return "per standard deviation" if is_scaled else f"per unit of {variable.label}"
    if column.dtype.is_temporal():
        return "per day" if column.dtype == pl.Duration else "per year"
    is_indicator = column.cast(pl.Float64).is_in([0.0, 1.0]).all()
    return "1 against 0" if is_indicator else f"per unit of {variable.label}"


def _zero(variable: Variable, covariates: pl.DataFrame) -> str:
    """Where the variable's columns are all zero."""
    if variable.levels:
        return f"{variable.factor_name} is {variable.levels[0]}"
    if variable.outermost in ("bs", "ns"):
        return f"{variable.column} is lowest"
    if not variable.steps and covariates[variable.column].dtype in (pl.Date, pl.Datetime):
        return f"{variable.column} is the year 0"
    return f"{variable.label} is 0"
