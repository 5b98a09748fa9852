"""A model of R's stm package, from `saveRDS` or `save`. It is read as data; R is not run."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from termwise.base.arrays import Floats
from termwise.base.errors import TermwiseError, import_extra
from termwise.base.names import listed
from termwise.base.notes import note
from termwise.labels.content import ContentEffects
from termwise.labels.model import TopicModel

_OTHER_OBJECT = (AttributeError, LookupError, NotImplementedError, TypeError, ValueError)


def read_stm(path: Path) -> TopicModel:
    rdata = import_extra("rdata", "r", "Reading R's files")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about R classes that have no twin in Python
        try:
            parsed = rdata.parser.parse_file(path, extension=".rds")
        except Exception as error:  # rdata has no exception of its own, and damage raises any kind
            raise TermwiseError(
                f"{path} is damaged, or was not written by R's saveRDS(model, file)."
            ) from error
        encoding = parsed.extra.encoding or "utf-8"
        convert = rdata.conversion.SimpleConverter(default_encoding=encoding).convert

        def get(member: Any, *names: str) -> Any:
            """Only the members needed are converted: formulas and environments may not be."""
            for name in names:
                known = rdata.conversion.convert_attrs(member, convert)["names"]
                member = member.value[list(known).index(name)]
            return convert(member)

        models = {}
        for name, member in _objects(parsed.object, convert):
            with suppress(*_OTHER_OBJECT):
                models[name] = _from_members(partial(get, member))
    if len(models) > 1:
        raise TermwiseError(
            f"{path} holds several stm models: {listed(list(models))}. Save the one that you "
            "want with saveRDS(model, file)."
        )
    if not models:
        raise TermwiseError(
            f"{path} holds no model fitted by stm(), which has beta$logbeta, vocab and theta. "
            "Save a single model with saveRDS(model, file)."
        )
    return next(iter(models.values()))


def _objects(top: Any, convert: Callable[[Any], Any]) -> Iterator[tuple[str, Any]]:
    """An .rds holds one object. An .RData holds a chain of them, each with its name."""
    if top.info.type.name != "LIST":
        yield "", top
    while top.info.type.name == "LIST":
        yield str(convert(top.tag.referenced_object or top.tag)), top.value[0]
        top = top.value[1]


def _from_members(get: Callable[..., Any]) -> TopicModel:
    levels = np.exp(_stacked(get("beta", "logbeta")))
    weights, content = levels[0], None
    if len(levels) > 1:
        members = np.asarray(get("settings", "covariates", "betaindex"), np.int64) - 1
        shares = np.bincount(members, minlength=len(levels)) / len(members)
        weights = np.tensordot(shares, levels, axes=1)
        content = _content_effects(get, len(weights))
        note(
            f"The measures average words over the content covariate's {len(levels)} levels, by "
            "their numbers of documents, as stm's sageLabels does."
        )
    return TopicModel(
        weights,
        get("vocab"),
        np.asarray(get("settings", "dim", "wcounts", "x")),
        numbers=range(1, len(weights) + 1),
        document_topic=np.asarray(get("theta")),
        content=content,
    )


def _content_effects(get: Callable[..., Any], n_topics: int) -> ContentEffects | None:
    """stm lists κ for each topic, then for each level, then for each level's topics."""
    try:
        rows = get("beta", "kappa", "params")
    except ValueError:  # the model was saved without them
        return None
    levels = [str(level) for level in get("settings", "covariates", "yvarlevels")]
    topic, level, both = np.split(_stacked(rows), [n_topics, n_topics + len(levels)])
    interaction = both.reshape(len(levels), n_topics, -1) if len(both) else None
    return ContentEffects(levels, topic, level, interaction)


def _stacked(arrays: Any) -> Floats:
    """An R list of arrays, with or without names, as one array."""
    return np.array(list(arrays.values() if isinstance(arrays, dict) else arrays), np.float64)
