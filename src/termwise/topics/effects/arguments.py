"""From the arguments of `effects`, `predict` and `contrasts` to a regression."""

from typing import Any

import numpy as np
import polars as pl

from termwise.base.arrays import Floats, Ints
from termwise.base.errors import TermwiseError, check_choice, check_share
from termwise.base.notes import note
from termwise.columns.formulas.design import Design
from termwise.columns.formulas.formula import Formula, find_missing
from termwise.columns.formulas.variables import is_quantity
from termwise.columns.groups import as_labels
from termwise.columns.values import as_quantity
from termwise.corpus.rows import match_rows
from termwise.io.frames import as_series, find_column
from termwise.keyness.clusters import is_the_grouping
from termwise.topics.effects.draws import posterior_moments
from termwise.topics.effects.least_squares import Outcome
from termwise.topics.effects.margins import Margins
from termwise.topics.effects.tables import Analysis
from termwise.topics.fitted import FittedModel


def analysis_of(
    model: FittedModel,
    formula: str | None = None,
    uncertainty: str | None = None,
    errors: str = "robust",
    cluster: Any = None,
    weights: Any = None,
    level: float = 0.95,
) -> Analysis:
    check_choice("errors", errors, ("robust", "classical"))
    check_share("level", level)
    design, covariates, matrix = _read_design(formula, model)

    # R stm's method serves where R's errors are asked for, and for files that hold nothing else.
    follows_r = errors == "classical" and model.mean_covariance is not None
    if uncertainty is None and (follows_r or model.unshrunk is None):
        uncertainty = "global"
    if uncertainty is None and model.unshrunk is not None:
        shares, variances = model.merged(model.unshrunk), None
    else:
        shares, variances = posterior_moments(model, uncertainty)
        if new := [name for name in design.columns if name not in model.design.columns]:
            note(f"Drawn shares understate the effects of {new[0]!r}, which the fit did not have.")

    unit, clusters = _read_clusters(cluster, model, covariates)
    weights = _read_weights(weights, model)
    mixing = None
    if model.refit_mixing is not None:
        mixing = np.array([model.mixed(model.merged(one)) for one in model.refit_mixing])
    outcome = Outcome(shares, variances, errors == "robust", clusters, weights, mixing)
    margins = Margins(design, covariates, weights)
    return Analysis(margins, matrix, outcome, level, model.topic_stability, unit)


def _read_design(formula: str | None, model: FittedModel) -> tuple[Design, pl.DataFrame, Floats]:
    if formula is None:
        design, covariates = model.design, model.covariates
        matrix = design.matrix(covariates, model.rows)
    else:
        other = Formula.read(formula, model.columns.columns, "formula")
        covariates = other.covariates(model.columns, model.rows)
        find_missing(covariates, model.rows, "Fill it in, or fit without such rows, by `where=`.")
        design, matrix = Design.learn(other, covariates, model.rows)
    if not design.terms:
        raise TermwiseError(
            'This model has no covariates. Name some, as in `formula="party"`, '
            'or fit it with `prevalence="party"`.'
        )
    return design, covariates, matrix


def _per_document(given: Any, argument: str, model: FittedModel) -> tuple[pl.Series, str]:
    """A column's values, or the user's own; and what messages call them."""
    if isinstance(given, str):
        name = find_column(given, model.columns.columns, f"`{argument}=`")
        return model.columns[name], f"Column {name!r}"
    values, index = as_series(given, argument), model.corpus and model.corpus.origin.index
    places = match_rows(given, len(values), argument, model.rows, model.dropped, index)
    return values[places], argument


def default_clusters(
    model: FittedModel, covariates: pl.DataFrame
) -> tuple[str | None, Ints | None]:
    """Documents by one author are not independent, unless it is authors that are compared."""
    column, authors = model.author_column, model.authors
    factors = [
        as_labels(one).codes for one in covariates if one.n_unique() <= 2 or not is_quantity(one)
    ]
    if (
        authors is None
        or column in covariates.columns
        or any(is_the_grouping(authors, one) for one in factors)
    ):
        return _passages(model)
    distinct, codes = np.unique(authors, return_inverse=True)
    message = (
        f"Effects count each of the {len(distinct):,} values of {column!r} as one unit of "
        'evidence, unless `cluster=` names another column or "none".'
    )
    if message not in model.notes:
        note(message)
    return column, codes


def _passages(model: FittedModel) -> tuple[str | None, Ints | None]:
    """Passages of one text are not independent either."""
    sources, codes = np.unique(model.rows, return_inverse=True)
    return ("text", codes) if 1 < len(sources) < len(model.rows) else (None, None)


def _read_clusters(
    cluster: Any, model: FittedModel, covariates: pl.DataFrame
) -> tuple[str | None, Ints | None]:
    """What to call the clusters, and each document's."""
    if cluster is None:
        return default_clusters(model, covariates)
    if isinstance(cluster, str) and cluster == "none":
        return None, None
    values, what = _per_document(cluster, "cluster", model)
    labels = as_labels(values)
    if (labels.codes < 0).any():
        row = model.rows[labels.codes.argmin()]
        raise TermwiseError(f"{what} has no value in row {row}. Every document needs a cluster.")
    if len(labels.names) < 2:
        raise TermwiseError(f"{what} has one value, and clustered errors need at least two.")
    return cluster if isinstance(cluster, str) else "the given labels", labels.codes


def _read_weights(weights: Any, model: FittedModel) -> Floats | None:
    if weights is None:
        return None
    values, what = _per_document(weights, "weights", model)
    typed = values if values.dtype.is_numeric() else as_quantity(values.cast(pl.String))
    numbers = typed.cast(pl.String).cast(pl.Float64, strict=False).to_numpy()
    if len(bad := np.flatnonzero(~((numbers > 0) & (numbers < np.inf)))):
        raise TermwiseError(
            f"{what} holds {values[int(bad[0])]!r} in row {model.rows[bad[0]]}. A weight is a "
            "number above 0; leave other rows out with `where=`."
        )
    return np.asarray(numbers / numbers.mean())
