"""topica's models."""

from typing import Any

import numpy as np

from termwise.base.errors import TermwiseError, unfitted
from termwise.labels.model import TopicModel, no_topics


def adapt(model: Any) -> TopicModel:
    try:
        weights = model.topic_word
        shares: Any = getattr(model, "doc_topic", None)
    except RuntimeError as error:
        raise unfitted(model) from error
    except AttributeError as error:
        raise no_topics(model) from error
    if callable(weights):
        raise TermwiseError(
            f"A {type(model).__name__} has several sets of topics. Give one of the matrices from "
            "its topic_word(...), with `vocabulary=`."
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
