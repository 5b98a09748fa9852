"""From the arguments of `effects`, `predict` and `contrasts` to a regression."""

from typing import Any

import numpy as np
import polars as pl

from termwise.base.arrays import Floats
from termwise.base.errors import TermwiseError, check_choice, check_share
from termwise.base.names import loosely
from termwise.base.notes import note
from termwise.columns.formulas.design import Design
from termwise.columns.formulas.formula import Formula, find_missing
from termwise.columns.groups import as_labels
from termwise.columns.values import as_quantity
from termwise.corpus.rows import match_rows
from termwise.io.frames import as_series, find_column
from termwise.topics.effects.clusters import Clusters, default_clusters, note_authors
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

    unit, clusters = _read_clusters(cluster, model, covariates) or (None, None)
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
        matrix = design.matrix(covariates, model.rows) if model.data is None else model.data.design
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


def _read_clusters(cluster: Any, model: FittedModel, covariates: pl.DataFrame) -> Clusters | None:
    if cluster is None:
        if not model.design.terms:  # otherwise the fit has said so
            note_authors(model.rows, model.authors, covariates)
        return default_clusters(model.rows, model.authors, covariates)
    if cluster is False or (isinstance(cluster, str) and loosely(cluster) == "none"):
        return None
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
