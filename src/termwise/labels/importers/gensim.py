"""gensim's LDA, NMF and HDP."""

from typing import Any

import numpy as np

from termwise.base.arrays import Bools
from termwise.base.errors import TermwiseError, unfitted
from termwise.labels.model import TopicModel, class_names, no_topics
from termwise.labels.quality import DEAD_OVERLAP


def adapt(model: Any) -> TopicModel:
    if not hasattr(model, "get_topics"):
        raise no_topics(model)
    kinds = class_names(model)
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
