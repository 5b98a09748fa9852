"""A topic model as plain arrays and JSON. Every later release must open what this writes."""

from functools import partial
from typing import Any

import numpy as np
import polars as pl

from termwise.base.saved import Saved
from termwise.columns.formulas.design import Design
from termwise.columns.formulas.variables import is_quantity
from termwise.text.words import WordRules
from termwise.topics.result import Topics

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


def as_saved(topics: Topics) -> Saved:
    arrays = {name: getattr(topics, name) for name in (*_ARRAYS, "local_moments")}
    settings = {name: getattr(topics, name) for name in _SETTINGS}
    settings |= {
        "bounds": topics.bounds,
        "rules": topics.rules.to_settings(),
        "design": topics.design.to_settings(),
        "covariates": _put_table(topics.covariates, "covariates", arrays),
        "dropped": _put_table(topics.dropped, "dropped", arrays),
    }
    return Saved("topics", settings, arrays)


def restore(saved: Saved) -> Topics:
    settings, arrays = saved.settings, saved.arrays
    covariates = _take_table(settings["covariates"], "covariates", arrays)
    topics = Topics(
        **{name: arrays[name] for name in _ARRAYS},  # type: ignore[arg-type]
        **{name: settings[name] for name in _SETTINGS},
        bounds=tuple(map(float, settings["bounds"])),
        rules=WordRules.from_settings(settings["rules"]),
        design=Design.from_settings(settings["design"]),
        metadata=covariates,
        covariates=covariates,
        dropped=_take_table(settings["dropped"], "dropped", arrays),
        draw_locally=partial(np.asarray, arrays["local_moments"]),
    )
    _check(topics)
    return topics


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


def _check(topics: Topics) -> None:
    """Kernels trust shapes, so a file whose parts disagree must not reach them."""
    k, words, documents = topics.k, len(topics.vocabulary), len(topics.rows)
    shapes = [
        (topics.topic_word, (k, words)),
        (topics.word_counts, (len(topics.keys),)),
        (topics.theta, (documents, k)),
        (topics.gamma, (len(topics.design.names), k - 1)),
        (topics.sigma, (k - 1, k - 1)),
        (topics.mean_covariance, (k - 1, k - 1)),
        (topics.seeds, (documents,)),
        (topics.local_moments, (2, documents, k)),
    ]
    if (
        any(array.shape != shape or not np.isfinite(array).all() for array, shape in shapes)
        or len(topics.keys) != words
        or topics.covariates.columns != topics.design.columns
        or not topics.bounds
        or topics.topic_word.min() <= 0
        or np.linalg.eigvalsh(topics.sigma)[0] <= 0
        or topics.design.matrix(topics.covariates, topics.rows).shape[1] != len(topics.gamma)
    ):
        raise ValueError("the model's parts do not agree")
