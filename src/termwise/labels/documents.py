"""A corpus for a model: made from what the user holds, and aligned with the model by word."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from termwise.base.arrays import Bools, Ints, Sparse
from termwise.base.errors import TermwiseError
from termwise.corpus.corpus import Corpus
from termwise.corpus.read import read
from termwise.io.frames import as_frame
from termwise.labels.matrix import TopicMatrix
from termwise.labels.model import TopicModel
from termwise.text.words import WordRules, fold

LEAST_OVERLAP = 0.8
_MAIN_WORDS = 25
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


def model_counts(
    corpus: Corpus, source: TopicModel, terms: pl.Series, shares: Any
) -> tuple[Corpus, Sparse]:
    """The documents that the model saw, and their counts of its words.

    `shares` are the topic shares that came with the model or from the user, if any did.
    """
    # Our own model has rules. Plain ones may only mean that it was fitted to ready-made counts.
    if source.rules not in (None, WordRules()):
        return corpus, corpus.counts_for(source.rules, source.keys)
    if terms.equals(corpus.terms):
        return corpus, corpus.counts
    fits = shares is not None and len(shares) == len(corpus)
    if source.rules or (fits and terms.is_in(corpus.terms.implode()).all()):
        return corpus, corpus.counts_for(corpus.rules, _matching_keys(corpus, terms))
    # The model was fitted elsewhere. Its topics may be of the very things that cleaning removes.
    corpus = corpus.with_duplicates()
    keys = _matching_keys(corpus, terms)
    counts = corpus.counts_for(corpus.rules, keys)
    if corpus.has_texts and corpus.rules.clean and corpus.removed_totals.height:
        counts = counts.maximum(corpus.counts_for(replace(corpus.rules, clean=False), keys))
    return corpus, counts


def _matching_keys(corpus: Corpus, terms: pl.Series) -> list[str]:
    """The corpus's key for each of the model's words, even if the corpus pruned it.

    A model's word is one of the corpus's stems, or one of its terms, or either but for case.
    """
    keys = pl.Series(corpus.keys, dtype=pl.String)
    words = pl.DataFrame({"word": terms, "folded": [fold(word) for word in terms]})
    shown = pl.col("word").replace_strict(corpus.terms, keys, default=None)
    stem = pl.when(pl.col("word").is_in(keys.implode())).then("word")
    # One word's stem can spell another word, so go by which the model's words mostly are.
    as_stems, as_shown = words.select(stem.count().alias("stems"), shown.count()).row(0)
    first, second = (stem, shown) if as_stems > as_shown else (shown, stem)
    wanted = words.select(exact=first, near=pl.coalesce(second, "folded"))
    # Of words that would claim the same counts, the exact one gets them, or else the first.
    free = ~pl.col("near").is_in(pl.col("exact").implode()) & pl.col("near").is_first_distinct()
    unmatched = "\n" + pl.int_range(pl.len()).cast(pl.String)
    chosen = wanted.select(pl.coalesce("exact", pl.when(free).then("near"), unmatched))
    return chosen.to_series().to_list()


def check_overlap(
    matrix: TopicMatrix, likeliest: list[Ints], dead: Bools, in_corpus: Ints, terms: pl.Series
) -> None:
    """Refuse a corpus that lacks the topics' main words. Rare words may well have been pruned."""
    importance = np.zeros(len(terms))
    for k, words in enumerate(likeliest):
        if not dead[k] or dead.all():
            importance[words[:_MAIN_WORDS]] += matrix.row(k)[words[:_MAIN_WORDS]]
    lacking = np.where(in_corpus > 0, 0, importance)
    overlap = 1 - lacking.sum() / importance.sum()
    if overlap < LEAST_OVERLAP:
        worst = [int(word) for word in np.argsort(-lacking, kind="stable")[:5] if lacking[word]]
        raise TermwiseError(
            f"The corpus and the model's vocabulary overlap poorly: the corpus has only "
            f"{overlap:.0%} of the topics' main words, and lacks "
            f"{', '.join(map(repr, terms[worst]))}. Give the model's own corpus, cut into words "
            "the same way (for a stemmed model, with `language=`), or its counts."
        )
