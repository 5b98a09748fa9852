"""BERTopic. Its c-TF-IDF weights are no probabilities, so each topic's words are counted anew."""

from typing import Any

import numpy as np

from termwise.base.arrays import Sparse
from termwise.base.display import counted
from termwise.base.errors import TermwiseError, unfitted
from termwise.corpus.corpus import Corpus
from termwise.corpus.word_lists import as_terms
from termwise.labels.documents import aligned_counts, as_corpus, rows_for
from termwise.labels.model import TopicModel

_OUTLIERS = -1
# Not all, since BERTopic removes punctuation inside words before its vectoriser sees them.
_LEAST_AGREEMENT = 0.75


def recount_bertopic(model: Any, documents: Any) -> tuple[TopicModel, Corpus, Sparse]:
    """The model as counts, its corpus, and a documents × topics matrix of who belongs where."""
    from scipy import sparse

    if model.topics_ is None:
        raise unfitted(model)
    if documents is None:
        raise TermwiseError(
            "BERTopic keeps c-TF-IDF weights, not word probabilities, so its words must be counted "
            "anew. Pass the documents that it was fitted to: termwise.label(model, corpus=docs)."
        )
    vectoriser = model.vectorizer_model
    terms = as_terms(vectoriser)
    corpus = as_corpus(documents, terms, vectoriser.build_analyzer())
    topics = rows_for(corpus, np.asarray(model.topics_))
    if topics is None:
        raise TermwiseError(
            f"This BERTopic was fitted to {counted(len(model.topics_), 'document')}, but the "
            f"corpus has {len(corpus) + corpus.dropped.height:,}. Give the same ones, in order."
        )
    numbers = np.setdiff1d(model.topics_, [_OUTLIERS])
    members = sparse.csr_matrix(topics == numbers[:, None], dtype=np.int64)
    counts = members @ aligned_counts(corpus, terms)
    listed = sorted(set(model.topics_))
    weighted = model.c_tf_idf_[int(_OUTLIERS in listed) :]
    if (
        weighted.shape == counts.shape
        and counts.multiply(weighted).count_nonzero() < _LEAST_AGREEMENT * counts.count_nonzero()
    ):
        raise TermwiseError(
            "These documents do not give BERTopic's topics their words. Give the ones that it was "
            "fitted to, in the same order; after changing topics_, call update_topics."
        )
    names = dict(zip(listed, model.custom_labels_ or [], strict=False))
    outliers = counted(int(np.count_nonzero(topics == _OUTLIERS)), "document")
    source = TopicModel(
        counts,
        terms,
        counts.sum(axis=0),
        numbers.tolist(),
        [names.get(number) for number in numbers],
        notes=(f"Outliers are no topic, and are left out: {outliers}.",)
        if _OUTLIERS in listed
        else (),
    )
    return source, corpus, members.T
