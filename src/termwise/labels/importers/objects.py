"""Read other libraries' fitted models. They are known by their classes, and never imported."""

import os
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any, cast

from termwise.base.errors import TermwiseError
from termwise.labels.importers.files import read_model
from termwise.labels.importers.tables import from_frame
from termwise.labels.model import TopicModel, no_topics
from termwise.loading import load

# Each has a module here, with a function `adapt`. BERTopic's also needs the documents.
_LIBRARIES = ("bertopic", "gensim", "sklearn", "tomotopy", "topica")


def library_of(model: Any) -> str | None:
    """The known library that the model's class, or one of its parents, comes from."""
    packages = (kind.__module__.partition(".")[0] for kind in type(model).__mro__)
    return next((name for name in packages if name in _LIBRARIES), None)


def adapt(model: Any) -> TopicModel:
    if isinstance(model, TopicModel):
        return model
    if isinstance(model, type):
        raise TermwiseError(f"{model.__name__} is a class. Give a fitted model.")
    if isinstance(model, str | os.PathLike):
        path = Path(model).expanduser()
        source = _from_saved(path) if path.suffix == ".termwise" else read_model(path)
        return replace(source, files=(path,))
    if library := library_of(model):
        return cast(TopicModel, import_module(f"termwise.labels.importers.{library}").adapt(model))
    if hasattr(type(model), "columns"):
        return from_frame(model)
    if hasattr(model, "topic_word"):
        return _from_attributes(getattr(model, "_model", model))
    if hasattr(model, "shape") or isinstance(model, list | tuple):
        return TopicModel(model)
    raise no_topics(model)


def _from_saved(path: Path) -> TopicModel:
    if not hasattr(model := load(path), "topic_word"):
        raise TermwiseError(f"{path} holds no topic model. Save one that fit_topics made.")
    return adapt(model)


def _from_attributes(model: Any) -> TopicModel:
    """termwise's own topic model, or anything else that uses its names."""
    return TopicModel(
        model.topic_word,
        getattr(model, "vocabulary", None),
        getattr(model, "word_counts", None),
        names=getattr(model, "names", None),
        content=getattr(model, "content_effects", None),
        document_topic=getattr(model, "theta", None),
        rules=getattr(model, "rules", None),
        keys=getattr(model, "keys", ()),
    )
