"""scikit-learn's topic models and naive Bayes, alone or at the end of a Pipeline."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from termwise.base.errors import TermwiseError, unfitted
from termwise.labels.model import TopicModel, analyser_of, class_names


def adapt(model: Any) -> TopicModel:
    kinds = class_names(model)
    if "Pipeline" in kinds:
        return _from_pipeline(model)
    if "BaseSearchCV" in kinds:
        if not hasattr(model, "best_estimator_"):
            raise unfitted(model)
        return adapt(model.best_estimator_)
    if "ComplementNB" in kinds:
        raise TermwiseError(
            "ComplementNB's weights describe the other classes, and are no distribution. "
            "Use MultinomialNB, or give model.feature_count_ with `vocabulary=`."
        )
    if not kinds & _READERS.keys():
        raise TermwiseError(
            f"A {type(model).__name__} has no topics, which are weights of 0 or more over words. "
            "Use LatentDirichletAllocation, NMF or MultinomialNB, or a Pipeline that holds one."
        )
    if not hasattr(model, "n_features_in_"):
        raise unfitted(model)
    source = next(read(model) for kind, read in _READERS.items() if kind in kinds)
    return replace(source, vocabulary=getattr(model, "feature_names_in_", None))


def _from_lda(model: Any) -> TopicModel:
    tokens = model.components_.sum(axis=0, dtype=np.float64)
    tokens -= len(model.components_) * model.topic_word_prior_
    sizes = model.components_.sum(axis=1) - len(tokens) * model.topic_word_prior_
    return TopicModel(model.components_, word_counts=_if_counts(tokens), sizes=sizes.clip(0))


def _from_naive_bayes(model: Any) -> TopicModel:
    return TopicModel(
        np.exp(model.feature_log_prob_),
        word_counts=_if_counts(model.feature_count_.sum(axis=0)),
        names=[str(name) for name in model.classes_],
        sizes=model.class_count_,
    )


def _if_counts(totals: Any) -> Any:
    """A model's word totals are the counts, unless it was fitted online or to TF-IDF weights."""
    whole = np.rint(totals).clip(0)
    return whole if whole.any() and np.allclose(totals, whole, rtol=1e-4, atol=1e-2) else None


def _from_pipeline(pipeline: Any) -> TopicModel:
    steps = [step for _, step in pipeline.steps]
    # Topics often feed a classifier, so the model need not be the last step.
    models = (place for place, step in enumerate(steps) if class_names(step) & _READERS.keys())
    place = next(models, len(steps) - 1)
    source = adapt(steps[place])
    if place == 0:
        return source
    try:
        vocabulary = pipeline[:place].get_feature_names_out()
    except AttributeError:  # HashingVectorizer keeps no words, but the user may know them
        return source
    return replace(source, vocabulary=_without_prefix(vocabulary), analyser=analyser_of(steps[0]))


def _without_prefix(features: Any) -> list[str]:
    """A ColumnTransformer puts "name__" before each word."""
    prefix = "".join(features[0].partition("__")[:2])
    if prefix.endswith("__") and all(feature.startswith(prefix) for feature in features):
        return [feature.removeprefix(prefix) for feature in features]
    return list(features)


_READERS: dict[str, Callable[[Any], TopicModel]] = {
    "LatentDirichletAllocation": _from_lda,
    "NMF": lambda model: TopicModel(model.components_),
    "MiniBatchNMF": lambda model: TopicModel(model.components_),
    "MultinomialNB": _from_naive_bayes,
    "StructuralTopicModel": lambda model: TopicModel(
        model.components_, word_counts=model.topics_.word_counts, sizes=model.topics_.shares
    ),
}
