"""A corpus for a model, made from whatever form of its documents the user holds."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import polars as pl

from termwise.base.arrays import Sparse
from termwise.base.errors import TermwiseError
from termwise.corpus.corpus import Corpus
from termwise.corpus.reading.read import read
from termwise.io.frames import as_frame
from termwise.labels.model import TopicModel
from termwise.text.words import WordRules

AS_THEY_ARE = WordRules(clean=False, keep_duplicates=True)


def as_corpus(documents: Any, terms: pl.Series, source: TopicModel) -> Corpus:
    """Bare texts are cut into words by the model's own analyser, where it has one."""
    if isinstance(documents, Corpus):
        return documents
    # A model has chosen its words already. Another library's saw the texts as they are.
    rules = source.rules or AS_THEY_ARE
    options: dict[str, Any] = {"min_documents": 1, "tokenizer": source.analyser}
    options |= {"clean": rules.clean, "keep_duplicates": rules.keep_duplicates}
    if isinstance(documents, str | os.PathLike):
        return read(documents, **options)
    if hasattr(type(documents), "columns"):
        frame = as_frame(documents)
        if frame.width and all(kind.is_numeric() for kind in frame.dtypes):
            return Corpus.from_counts(documents, frame.columns)
        return Corpus.from_frame(documents, **options)
    if len(getattr(documents, "shape", ())) == 2:
        return Corpus.from_counts(documents, terms)
    if callable(getattr(documents, "documents", None)):  # topica's corpus
        documents = documents.documents()
    if not isinstance(documents, Iterable) or isinstance(documents, Mapping):
        raise TermwiseError(
            "corpus must be a termwise Corpus, texts, lists of words or a documents × words "
            f"matrix; got a {type(documents).__name__}."
        )
    documents = documents if hasattr(documents, "iloc") else list(documents)  # keep its index
    filled = (one for one in documents if isinstance(one, list | tuple) and len(one))
    if isinstance(next(filled, [""])[0], list | tuple):
        return Corpus.from_counts(_from_bags(list(documents), len(terms)), terms)
    return Corpus.from_texts(documents, **options)


def _from_bags(documents: list[Any], n_words: int) -> Sparse:
    """gensim's form: for each document, a list of (column, count)."""
    from scipy import sparse

    try:
        bounds = np.cumsum([0, *map(len, documents)])
        columns, counts = np.array([pair for document in documents for pair in document]).T
        matrix = sparse.csr_matrix((counts, columns.astype(int), bounds), (len(documents), n_words))
        matrix.check_format()
    except (TypeError, ValueError) as error:
        raise TermwiseError(
            "Each document of the corpus must be a list of words, or of (column, count) pairs "
            f"in the model's vocabulary: {error}"
        ) from error
    return matrix
