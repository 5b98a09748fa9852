"""A fitted model's labels, by `termwise.label`."""

from dataclasses import replace

import polars as pl

from termwise.labels.label import label
from termwise.labels.model import TopicModel
from termwise.labels.result import Labels
from termwise.topics.fitted import FittedModel
from termwise.topics.inputs import spread_over


def label_topics(model: FittedModel, frequency_weight: float) -> Labels:
    theta = model.theta
    if model.corpus is not None and model.positions is not None:
        theta = spread_over(model.corpus, model.positions, theta)
    source = TopicModel(
        model.topic_word,
        model.vocabulary,
        model.word_counts,
        names=model.names,
        rules=model.rules,
        keys=model.keys,
        content=model.content_effects,
    )
    labels = label(source, model.corpus, frequency_weight=frequency_weight, document_topic=theta)
    stability = pl.lit(None, pl.Float64) if model.stability is None else model.topic_stability
    return replace(labels, quality=labels.quality.with_columns(stability=stability))
