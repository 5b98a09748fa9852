"""tomotopy's models."""

from typing import Any

import numpy as np

from termwise.base.errors import TermwiseError, unfitted
from termwise.labels.model import TopicModel, class_names, no_topics


def adapt(model: Any) -> TopicModel:
    if not hasattr(model, "get_topic_word_dist"):
        raise no_topics(model)
    if not model.global_step:
        raise unfitted(model, "train")
    kinds = class_names(model)
    if "DTModel" in kinds:
        raise TermwiseError(
            "A DTModel has other topics at each time point. Give one's matrix, "
            "[model.get_topic_word_dist(k, t) for k in range(model.k)], and vocabulary=used_vocabs."
        )
    topics = range(_n_topics(model, kinds))
    live = None
    has_documents = len(model.docs) > 0  # one saved with full=False has none, nor their counts
    if hasattr(model, "is_live_topic"):
        live = np.array([model.is_live_topic(topic) for topic in topics])
    shares = None
    if has_documents and not kinds & {"PAModel", "HDPModel", "HLDAModel", "MGLDAModel"}:
        shares = np.array([document.get_topic_dist() for document in model.docs])
    sizes = model.get_count_by_topics()
    return TopicModel(
        np.array([model.get_topic_word_dist(topic) for topic in topics]),
        list(model.used_vocabs),
        model.used_vocab_freq,
        live=live,
        sizes=sizes if has_documents and len(sizes) == len(topics) else None,
        document_topic=shares,
    )


def _n_topics(model: Any, kinds: set[str]) -> int:
    """How many word distributions the model has, which for some is not `k`."""
    if "HPAModel" in kinds:
        return int(1 + model.k1 + model.k2)
    if "PAModel" in kinds:
        return int(model.k2)
    return int(model.k_g + model.k_l if "MGLDAModel" in kinds else model.k)
