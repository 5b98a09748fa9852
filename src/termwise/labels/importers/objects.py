"""Read other libraries' fitted models. They are known by their classes, and never imported."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from termwise.base.arrays import Bools
from termwise.base.errors import TermwiseError, unfitted
from termwise.labels.importers.files import read_model
from termwise.labels.importers.frames import from_frame
from termwise.labels.importers.sklearn import from_sklearn
from termwise.labels.model import TopicModel
from termwise.labels.quality import DEAD_OVERLAP


def library_of(model: Any) -> str | None:
    """The known library that the model's class, or one of its parents, comes from."""
    packages = (kind.__module__.partition(".")[0] for kind in type(model).__mro__)
    return next((name for name in packages if name in _ADAPTERS or name == "bertopic"), None)


def adapt(model: Any) -> TopicModel:
    if isinstance(model, TopicModel):
        return model
    if isinstance(model, type):
        raise TermwiseError(f"{model.__name__} is a class. Give a fitted model.")
    if isinstance(model, str | os.PathLike):
        path = Path(model).expanduser()
        return replace(read_model(path), files=(path,))
    if library := library_of(model):
        return _ADAPTERS[library](model)
    if hasattr(type(model), "columns"):
        return from_frame(model)
    if hasattr(model, "topic_word"):
        return _from_attributes(getattr(model, "_model", model))
    if hasattr(model, "shape") or isinstance(model, list | tuple):
        return TopicModel(model)
    raise _no_topics(model)


def _no_topics(model: Any) -> TermwiseError:
    return TermwiseError(
        f"Cannot find topics in a {type(model).__name__}. Give a fitted topic model of termwise, "
        "scikit-learn, gensim, tomotopy, topica or BERTopic; a file; or a topics × words matrix "
        "with vocabulary=."
    )


def _from_attributes(model: Any) -> TopicModel:
    """termwise's own topic model, or anything else that uses its names."""
    return TopicModel(
        model.topic_word,
        getattr(model, "vocabulary", None),
        getattr(model, "word_counts", None),
        document_topic=getattr(model, "theta", None),
        rules=getattr(model, "rules", None),
        keys=getattr(model, "keys", ()),
    )


def _from_gensim(model: Any) -> TopicModel:
    if not hasattr(model, "get_topics"):
        raise _no_topics(model)
    kinds = {kind.__name__ for kind in type(model).__mro__}
    words, dead, sizes = model.id2word, None, None
    if "LsiModel" in kinds:
        raise TermwiseError("LSI's weights can be negative, so they are no topics to label.")
    if "HdpModel" in kinds:
        if not model.m_updatect:
            raise unfitted(model, "update")
        dead = _dead_in_hdp(model)
    elif "LdaModel" in kinds:
        if not model.num_updates:
            raise unfitted(model, "update")
        sizes = model.state.sstats.sum(axis=1)
    elif "Nmf" in kinds and model._W is None:
        raise unfitted(model, "update")
    with np.errstate(invalid="ignore"):
        weights = model.get_topics()
    if type(words).__name__ == "FakeDict":  # what gensim makes when given no words
        return TopicModel(weights, dead=dead, sizes=sizes)
    counts = getattr(words, "cfs", {})  # empty unless the dictionary counted documents itself
    is_counted = len(counts) == len(words)
    return TopicModel(weights, words, counts if is_counted else None, dead=dead, sizes=sizes)


def _dead_in_hdp(model: Any) -> Bools:
    """gensim's HDP always returns its full number of topics, each starting from random weights.

    If it has topics to spare, the lightest shows how much of that noise is left, and a dead topic
    holds little else.
    """
    mass, use = model.m_lambda_sum + model.m_W * model.m_eta, model.m_varphi_ss
    has_spare_topics = use.min() < 0.25 * use.mean()
    return np.asarray(has_spare_topics & (mass * DEAD_OVERLAP < mass.min()))


def _from_tomotopy(model: Any) -> TopicModel:
    if not hasattr(model, "get_topic_word_dist"):
        raise _no_topics(model)
    if not model.global_step:
        raise unfitted(model, "train")
    kinds = {kind.__name__ for kind in type(model).__mro__}
    if "DTModel" in kinds:
        raise TermwiseError(
            "A DTModel has other topics at each time point. Give one's matrix, "
            "[model.get_topic_word_dist(k, t) for k in range(model.k)], and vocabulary=used_vocabs."
        )
    topics = range(_tomotopy_size(model, kinds))
    live = None
    if hasattr(model, "is_live_topic"):
        live = np.array([model.is_live_topic(topic) for topic in topics])
    shares = None
    if not kinds & {"PAModel", "HDPModel", "HLDAModel", "MGLDAModel"}:
        shares = np.array([document.get_topic_dist() for document in model.docs])
    sizes = model.get_count_by_topics()
    return TopicModel(
        np.array([model.get_topic_word_dist(topic) for topic in topics]),
        list(model.used_vocabs),
        model.used_vocab_freq,
        live=live,
        sizes=sizes if len(sizes) == len(topics) else None,
        document_topic=shares,
    )


def _tomotopy_size(model: Any, kinds: set[str]) -> int:
    """How many word distributions the model has, which for some is not `k`."""
    if "HPAModel" in kinds:
        return int(1 + model.k1 + model.k2)
    if "PAModel" in kinds:
        return int(model.k2)
    return int(model.k_g + model.k_l if "MGLDAModel" in kinds else model.k)


def _from_topica(model: Any) -> TopicModel:
    try:
        weights = model.topic_word
        shares: Any = getattr(model, "doc_topic", None)
    except RuntimeError as error:
        raise unfitted(model) from error
    except AttributeError as error:
        raise _no_topics(model) from error
    if callable(weights):
        raise TermwiseError(
            f"A {type(model).__name__} has several sets of topics. Give one of the matrices from "
            "its topic_word(...), with vocabulary=."
        )
    names = [
        None if name == f"topic_{number}" else name
        for number, name in enumerate(getattr(model, "topic_names", []))
    ]
    fits = np.shape(shares)[1:] == (len(weights),) and np.min(shares) >= 0
    return TopicModel(
        weights,
        model.vocabulary,
        names=names if len(names) == len(weights) else None,
        document_topic=shares if fits else None,
    )


_ADAPTERS: dict[str, Callable[[Any], TopicModel]] = {
    "gensim": _from_gensim,
    "sklearn": from_sklearn,
    "tomotopy": _from_tomotopy,
    "topica": _from_topica,
}
