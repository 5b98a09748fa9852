"""A topic model as plain arrays and JSON. Every later release must open what this writes."""

from functools import partial
from typing import Any

import numpy as np
import polars as pl

from termwise.base.saved import Saved
from termwise.columns.formulas.design import Design
from termwise.columns.formulas.variables import is_quantity
from termwise.text.words import WordRules
from termwise.topics.fitted import Content, Deferred, FittedModel
from termwise.topics.model import Model

_ARRAYS = ("word_counts", "rows", "fitted_theta", "draw_seeds")
_OPTIONAL = (
    "unshrunk",
    "mean_covariance",
    "stability",
    "word_stability",
    "refit_mixing",
)
_SETTINGS = (
    "vocabulary",
    "keys",
    "groups",
    "seeds",
    "converged",
    "repaired",
    "description",
)
_TUPLES = ("names", "bounds", "notes")
_KAPPA = ("topic", "level", "interaction")
# The word rules that format 1 could not name, as they then were.
_FIRST_RULES = {"clean": False, "keep": [], "drop": [], "lemmas": False, "keep_duplicates": True}


def as_saved(model: FittedModel) -> Saved:
    parameters, content = model.parameters, model.content
    arrays = {name: getattr(model, name) for name in (*_ARRAYS, *_OPTIONAL)} | {
        "topics": parameters.topics,
        "gamma": parameters.coefficients,
        "sigma": parameters.covariance,
        "level_topics": parameters.level_topics,
        "authors": model.authors and model.authors[1],
        "local_moments": model.local_moments.values,
    }
    if content is not None:
        arrays |= {f"kappa_{kind}": content.kappa[kind] for kind in _KAPPA}
        arrays |= {"level_codes": content.codes, "wording_q_values": content.q_values.values}
    settings = {name: getattr(model, name) for name in (*_SETTINGS, *_TUPLES)} | {
        "concentration": parameters.concentration,
        "author_column": model.authors and model.authors[0],
        "content": content and {"column": content.column, "levels": content.levels},
        "rules": model.rules.to_settings(),
        "design": model.design.to_settings(),
        "covariates": _put_table(model.covariates, "covariates", arrays),
        "dropped": _put_table(model.dropped, "dropped", arrays),
    }
    return Saved("topics", settings, {name: one for name, one in arrays.items() if one is not None})


def from_saved(saved: Saved) -> FittedModel:
    saved = _from_format_1(saved) if saved.version == 1 else saved
    settings, arrays = saved.settings, saved.arrays

    def found(name: str) -> Deferred:
        return Deferred(partial(np.asarray, arrays[name]))

    content = settings["content"] and Content(
        **settings["content"],
        codes=arrays["level_codes"],
        kappa={kind: arrays[f"kappa_{kind}"] for kind in _KAPPA},
        q_values=found("wording_q_values"),
    )
    covariates = _take_table(settings["covariates"], "covariates", arrays)
    plain: dict[str, Any] = {
        **{name: arrays[name] for name in _ARRAYS},
        **{name: arrays.get(name) for name in _OPTIONAL},
        **{name: settings[name] for name in _SETTINGS},
        **{name: tuple(settings[name]) for name in _TUPLES},
    }
    model = FittedModel(
        **plain,
        parameters=Model(
            arrays["topics"],
            arrays["gamma"],
            arrays["sigma"],
            settings["concentration"],
            arrays.get("level_topics"),
        ),
        content=content,
        authors=settings["author_column"] and (settings["author_column"], arrays["authors"]),
        rules=WordRules.from_settings(settings["rules"]),
        design=Design.from_settings(settings["design"]),
        metadata=covariates,
        covariates=covariates,
        dropped=_take_table(settings["dropped"], "dropped", arrays),
        local_moments=found("local_moments"),
    )
    _check(model, arrays)
    return model


def _from_format_1(saved: Saved) -> Saved:
    """It has no unshrunk shares, so its effects stay those of R stm's method."""
    k = len(saved.arrays["topic_word"])
    renamed = {"topic_word": "topics", "theta": "fitted_theta", "seeds": "draw_seeds"}
    settings: dict[str, Any] = saved.settings | {
        "groups": [[topic] for topic in range(k)],
        "names": [None] * k,
        "notes": [],
        "seeds": {},
        "author_column": None,
        "concentration": None,
        "content": None,
        "rules": saved.settings["rules"] | _FIRST_RULES,
    }
    return Saved("topics", settings, {renamed.get(n, n): one for n, one in saved.arrays.items()})


def _put_table(table: pl.DataFrame, name: str, arrays: dict[str, Any]) -> list[dict[str, Any]]:
    """Each column becomes an array; one of labels becomes places in a list of them."""
    columns = []
    for place, column in enumerate(table):
        entry: dict[str, Any] = {"name": column.name}
        if not is_quantity(column) and column.dtype != pl.Boolean:
            entry["labels"] = column.cast(pl.String).unique(maintain_order=True).to_list()
            if isinstance(column.dtype, pl.Enum):  # a declared factor, whose order counts
                entry |= {"labels": column.dtype.categories.to_list(), "is_factor": True}
            column = column.cast(pl.String).cast(pl.Enum(entry["labels"])).to_physical()
        elif column.dtype in (pl.Decimal, pl.Int128):
            column = column.cast(pl.Float64)
        arrays[f"{name}_{place}"] = column.to_numpy()
        columns.append(entry)
    return columns


def _take_table(columns: list[dict[str, Any]], name: str, arrays: dict[str, Any]) -> pl.DataFrame:
    table = {}
    try:
        for place, entry in enumerate(columns):
            values = arrays[f"{name}_{place}"]
            if "labels" in entry:
                kind = pl.Enum(entry["labels"]) if entry.get("is_factor") else pl.String
                values = pl.Series(entry["labels"], dtype=kind).gather(values)
            table[entry["name"]] = values
        return pl.DataFrame(table)
    except pl.exceptions.PolarsError as error:
        raise ValueError(error) from error


def _check(model: FittedModel, arrays: dict[str, Any]) -> None:
    """Kernels trust shapes, so a file whose parts disagree must not reach them."""
    parameters, content, design = model.parameters, model.content, model.design
    k, words, documents = len(parameters.topics), len(model.vocabulary), len(model.rows)
    levels, width = len(content.levels) if content else 0, len(design.names)
    shapes = {
        ("topics", "word_stability", "kappa_topic"): (k, words),
        ("level_topics", "kappa_interaction", "wording_q_values"): (levels, k, words),
        ("kappa_level",): (levels, words),
        ("word_counts",): (words,),
        ("fitted_theta", "unshrunk"): (documents, k),
        ("rows", "draw_seeds", "level_codes", "authors"): (documents,),
        ("local_moments",): (2, documents, k),
        ("gamma",): (width, k - 1),
        ("sigma", "mean_covariance"): (k - 1, k - 1),
        ("stability",): (k,),
    }
    given = [(arrays[n], shape) for names, shape in shapes.items() for n in names if n in arrays]
    refits = model.refit_mixing
    if (
        any(array.shape != shape or not np.isfinite(array).all() for array, shape in given)
        or (refits is not None and refits.shape[1:] != (k, k))
        or (model.authors is not None and model.authors[1].min() < 0)
        or len(model.keys) != words
        or sorted(part for group in model.groups for part in group) != list(range(k))
        or len(model.names) != len(model.groups)
        or (content is not None and not np.isin(content.codes, range(levels)).all())
        or model.covariates.columns != design.columns
        or not model.bounds
        or parameters.topics.min() <= 0
        or np.linalg.eigvalsh(parameters.covariance)[0] <= 0
        or design.matrix(model.covariates, model.rows).shape[1] != width
    ):
        raise ValueError("the model's parts do not agree")
