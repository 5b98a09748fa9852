"""A topic model as plain arrays and JSON. Every later release must open what this writes."""

from functools import partial
from typing import Any

import numpy as np
import polars as pl

from termwise.base.saved import Saved
from termwise.columns.formulas.design import Design
from termwise.columns.formulas.variables import is_quantity
from termwise.text.words import WordRules
from termwise.topics.fitted import FittedModel

_ARRAYS = (
    "topic_word",
    "word_counts",
    "theta",
    "gamma",
    "sigma",
    "rows",
    "mean_covariance",
    "seeds",
)
_SETTINGS = ("vocabulary", "keys", "converged", "repaired", "description")


def as_saved(model: FittedModel) -> Saved:
    arrays = {name: getattr(model, name) for name in _ARRAYS}
    arrays["local_moments"] = model.draw_locally()
    settings = {name: getattr(model, name) for name in _SETTINGS}
    settings |= {
        "bounds": model.bounds,
        "notes": model.notes,
        "rules": model.rules.to_settings(),
        "design": model.design.to_settings(),
        "covariates": _put_table(model.covariates, "covariates", arrays),
        "dropped": _put_table(model.dropped, "dropped", arrays),
    }
    return Saved("topics", settings, arrays)


def from_saved(saved: Saved) -> FittedModel:
    settings, arrays = saved.settings, saved.arrays
    covariates = _take_table(settings["covariates"], "covariates", arrays)
    model = FittedModel(
        **{name: arrays[name] for name in _ARRAYS},  # type: ignore[arg-type]
        **{name: settings[name] for name in _SETTINGS},
        bounds=tuple(map(float, settings["bounds"])),
        notes=tuple(settings.get("notes", ())),
        rules=WordRules.from_settings(settings["rules"]),
        design=Design.from_settings(settings["design"]),
        metadata=covariates,
        covariates=covariates,
        dropped=_take_table(settings["dropped"], "dropped", arrays),
        draw_locally=partial(np.asarray, arrays["local_moments"]),
    )
    _check(model)
    return model


def _put_table(table: pl.DataFrame, name: str, arrays: dict[str, Any]) -> list[dict[str, Any]]:
    """Each column becomes an array; one of labels becomes places in a list of them."""
    columns = []
    for place, column in enumerate(table):
        entry: dict[str, Any] = {"name": column.name}
        if not is_quantity(column) and column.dtype != pl.Boolean:
            entry["labels"] = column.cast(pl.String).unique(maintain_order=True).to_list()
            column = column.cast(pl.String).cast(pl.Enum(entry["labels"])).to_physical()
        elif column.dtype in (pl.Decimal, pl.Int128):
            column = column.cast(pl.Float64)
        arrays[f"{name}_{place}"] = column.to_numpy()
        columns.append(entry)
    return columns


def _take_table(columns: list[dict[str, Any]], name: str, arrays: dict[str, Any]) -> pl.DataFrame:
    table = {}
    for place, entry in enumerate(columns):
        values = arrays[f"{name}_{place}"]
        if "labels" in entry:
            values = pl.Series(np.array(entry["labels"], object)[values].tolist(), dtype=pl.String)
        table[entry["name"]] = values
    try:
        return pl.DataFrame(table)
    except pl.exceptions.PolarsError as error:
        raise ValueError(error) from error


def _check(model: FittedModel) -> None:
    """Kernels trust shapes, so a file whose parts disagree must not reach them."""
    k, words, documents = len(model.topic_word), len(model.vocabulary), len(model.rows)
    shapes = [
        (model.topic_word, (k, words)),
        (model.word_counts, (len(model.keys),)),
        (model.theta, (documents, k)),
        (model.gamma, (len(model.design.names), k - 1)),
        (model.sigma, (k - 1, k - 1)),
        (model.mean_covariance, (k - 1, k - 1)),
        (model.seeds, (documents,)),
        (model.draw_locally(), (2, documents, k)),
    ]
    if (
        any(array.shape != shape or not np.isfinite(array).all() for array, shape in shapes)
        or len(model.keys) != words
        or model.covariates.columns != model.design.columns
        or not model.bounds
        or model.topic_word.min() <= 0
        or np.linalg.eigvalsh(model.sigma)[0] <= 0
        or model.design.matrix(model.covariates, model.rows).shape[1] != len(model.gamma)
    ):
        raise ValueError("the model's parts do not agree")
