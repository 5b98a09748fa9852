"""The topic shares of new documents."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from termwise.base.arrays import Floats, Ints, Sparse
from termwise.base.display import counted
from termwise.base.errors import TermwiseError
from termwise.base.executor import check_not_forked
from termwise.base.names import matching
from termwise.base.notes import note
from termwise.columns.formulas.formula import find_missing
from termwise.columns.formulas.grammar import Variable
from termwise.columns.formulas.variables import level_codes
from termwise.corpus.corpus import Corpus
from termwise.text.languages import NAMES, stop_list
from termwise.topics.data import TopicData
from termwise.topics.fitted import FittedModel
from termwise.topics.infer import infer_shares
from termwise.topics.prevalence import given_table


def transform(model: FittedModel, texts: Any, prevalence: Any) -> pl.DataFrame:
    check_not_forked()
    is_corpus = isinstance(texts, Corpus)
    corpus = texts
    if not is_corpus:
        texts = [texts] if isinstance(texts, str) else texts
        corpus = Corpus.from_texts(texts, min_documents=1, **cleaning_of(model))
    corpus = corpus.with_duplicates()
    counts = corpus.counts_for(model.rules, model.keys)
    if is_corpus and not counts.nnz:
        raise TermwiseError("These documents hold none of the model's words.")
    if not is_corpus and corpus.dropped.height:
        note(f"Left out, as having no words: {counted(corpus.dropped.height, 'text')}.")

    table = None
    if prevalence is None and is_corpus:
        table = corpus.metadata
    elif prevalence is not None and prevalence is not False:
        table = given_table(prevalence, corpus)
    theta = infer(model, counts, table, corpus.rows)

    unknown = _unknown_shares(model, corpus, counts)
    if flagged := int((unknown > 0.5).sum()):
        note(
            f"Most words of {counted(flagged, 'document')} are unknown to the model, so those "
            "shares say little. The column mostly_unknown marks them."
        )
    flags = {"unknown_share": unknown, "mostly_unknown": unknown > 0.5}
    return share_table({"row": corpus.rows, **flags}, corpus.metadata, theta, model.names)


def cleaning_of(model: FittedModel) -> dict[str, Any]:
    """The options of `termwise.read` that decide which rows have words, as the model had them."""
    return {"clean": model.rules.clean, "keep": model.rules.keep, "drop": model.rules.drop}


def infer(model: FittedModel, counts: Sparse, table: pl.DataFrame | None, rows: Ints) -> Floats:
    """Shares for counts over the model's words. `rows` number the documents in messages.

    Without a `table` of covariates, each is taken to be an average document.
    """
    design, content = model.design, model.content
    fix = "Give it, or ignore the covariates with `prevalence=False`."
    levels = None
    if table is None:
        matrix = np.tile(design.matrix(model.covariates, model.rows).mean(axis=0), (len(rows), 1))
    else:
        for name in design.columns + ([content.column] if content else []):
            if not matching(name, table.columns):
                raise TermwiseError(f"The model needs the covariate {name!r}. {fix}")
        if table.width and table.height != len(rows):
            raise TermwiseError(f"The covariates have {table.height:,} rows, not {len(rows):,}.")
        covariates = design.covariates(table, rows, model.covariates)
        find_missing(covariates, rows, fix)
        matrix = design.matrix(covariates, rows)
        if content is not None:
            column = table[matching(content.column, table.columns)[0]]
            find_missing(column.to_frame(), rows, fix)
            levels = level_codes(Variable(column.name, column.name), column, content.levels, rows)
    return model.merged(infer_shares(model.parameters, TopicData.of(counts, matrix, levels=levels)))


def _unknown_shares(model: FittedModel, corpus: Corpus, counts: Sparse) -> Floats:
    """Of each document's words, the share that the model lacks. Stop words count for neither."""
    if model.rules.dictionary:  # which is meant to pass over most words
        return np.asarray(counts.getnnz(axis=1) == 0, np.float64)
    known = counts @ np.array([" " not in key for key in model.keys], np.float64)
    stop_words = model.rules.stop_words.union(model.rules.own_stop_words, *map(stop_list, NAMES))
    plain = replace(corpus.rules, stemmer=None, stop_words=frozenset(), own_stop_words=frozenset())
    stopped = corpus.counts_for(plain, sorted(stop_words - set(model.vocabulary)))
    words = np.maximum(corpus.lengths - stopped @ np.ones(stopped.shape[1]), 1)
    return np.asarray(np.maximum(1 - known / words, 0))


def share_table(
    first: dict[str, Any], metadata: pl.DataFrame, theta: Floats, names: tuple[str | None, ...]
) -> pl.DataFrame:
    """The columns `first`, the metadata, and a column for each topic, with its number and name."""
    shares = {
        f"topic_{topic}" + (f"_{name}" if name else ""): column
        for topic, (name, column) in enumerate(zip(names, theta.T, strict=True))
    }
    columns = dict(first)
    for column in metadata:
        name = column.name
        while name in columns or name in shares:
            name += "_"
        columns[name] = column
    return pl.DataFrame(columns | shares)
