"""BERTopic. Its c-TF-IDF weights are no probabilities, so each topic's words are counted anew."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from termwise.base.display import counted
from termwise.base.errors import TermwiseError, unfitted
from termwise.base.notes import note
from termwise.corpus.corpus import Corpus
from termwise.corpus.reading.word_lists import as_terms
from termwise.labels.documents import AS_THEY_ARE, as_corpus
from termwise.labels.model import TopicModel

_OUTLIERS = -1
_MIN_AGREEMENT = 0.75  # a corpus of ready-made counts may have been cut a little differently


def adapt(model: Any, documents: Any) -> tuple[TopicModel, Corpus]:
    """The model as counts, and its corpus."""
    if model.topics_ is None:
        raise unfitted(model)
    if documents is None:
        raise TermwiseError(
            "BERTopic keeps c-TF-IDF weights, not word probabilities, so its words must be counted "
            "anew. Pass the documents that it was fitted to: termwise.label(model, corpus=docs)."
        )
    terms, cut = as_terms(model.vectorizer_model), model.vectorizer_model.build_analyzer()

    def analyser(text: str) -> list[str]:
        """BERTopic removes punctuation first, so that "covid-19" is its word "covid19"."""
        return list(cut(model._preprocess_text([text])[0]))

    corpus = as_corpus(documents, terms, TopicModel(None, analyser=analyser)).with_duplicates()
    rows = corpus.match_rows(model.topics_, len(model.topics_), "BERTopic's topics_")
    topics, numbers = np.asarray(model.topics_)[rows], np.setdiff1d(model.topics_, [_OUTLIERS])
    members = sparse.csr_matrix(topics == numbers[:, None], dtype=np.int64)
    rules = replace(AS_THEY_ARE, own_tokens=True, tokenizer=analyser)
    counts, listed = members @ corpus.counts_for(rules, terms.to_list()), sorted(set(model.topics_))
    weighted = model.c_tf_idf_[int(_OUTLIERS in listed) :]
    if (
        weighted.shape == counts.shape
        and counts.multiply(weighted).count_nonzero() < _MIN_AGREEMENT * counts.count_nonzero()
    ):
        raise TermwiseError(
            "These documents do not give BERTopic's topics their words. Give the ones that it was "
            "fitted to, in the same order; after changing topics_, call update_topics."
        )
    if outliers := int(np.count_nonzero(topics == _OUTLIERS)):
        note(f"Outliers are no topic, and are left out: {counted(outliers, 'document')}.")
    custom = dict(zip(listed, model.custom_labels_ or [], strict=False))
    names = [custom.get(number) for number in numbers]
    source = TopicModel(counts, terms, counts.sum(axis=0), numbers.tolist(), names)
    return replace(source, members=members.T, rules=rules, keys=terms.to_list()), corpus
