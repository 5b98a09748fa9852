"""What a topic model is fitted to: the documents and words that remain, and their covariates."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from termwise.base import limits
from termwise.base.arrays import Bools, Floats, Ints
from termwise.base.display import counted
from termwise.base.errors import TermwiseError
from termwise.columns.formulas.design import Design
from termwise.columns.formulas.formula import find_missing
from termwise.columns.groups import as_labels
from termwise.corpus.corpus import Corpus
from termwise.corpus.rows import dropped_table
from termwise.io.frames import find_column, rows_at
from termwise.topics.blocks import HeldBlocks, StreamedBlocks
from termwise.topics.data import TopicData, Totals
from termwise.topics.prevalence import as_table, read_prevalence
from termwise.topics.pruning import choose_words
from termwise.topics.seeds import Seeds, find_seeds

MAX_LEVELS = 30  # of a content covariate; each has its own topics × words
_CELL_BYTES = 12


@dataclass(frozen=True)
class TopicInputs:
    """`documents` and `words` are positions in the corpus."""

    corpus: Corpus
    documents: Ints
    words: Ints
    data: TopicData
    covariates: pl.DataFrame
    design: Design
    content: str | None  # the column
    level_names: list[str]
    seeds: Seeds
    dropped: pl.DataFrame
    summary: str


def prepare_inputs(
    corpus: Corpus,
    prevalence: Any,
    min_documents: int | None,
    keep_stop_words: bool,
    drop_missing: bool,
    content: str | None = None,
    seeds: Any = None,
) -> TopicInputs:
    formula, table = read_prevalence(prevalence, corpus)
    content = None if content is None else _content_column(content, corpus)
    if corpus.has_texts:  # which copy of a text counts is drawn by the covariates alone
        labels = formula.columns if table is corpus.metadata else as_table(prevalence)
        corpus = corpus.for_labels(*labels, content)
        _, table = read_prevalence(prevalence, corpus)
    covariates = formula.covariates(table, corpus.rows)

    width = len(corpus.terms)
    blocks = StreamedBlocks(corpus, np.ones(len(corpus), np.bool_), np.ones(width, np.bool_))
    kept_words = choose_words(corpus, Totals.over(blocks, width), min_documents, keep_stop_words)
    words = np.flatnonzero(kept_words)
    blocks = replace(blocks, kept_words=kept_words)
    has_words = Totals.over(blocks, len(words)).lengths > 0
    needed = covariates.to_dict() | ({content: corpus.metadata[content]} if content else {})
    kept, dropped = _usable_documents(corpus, has_words, pl.DataFrame(needed), drop_missing)

    documents = np.flatnonzero(kept)
    covariates = rows_at(covariates, documents)
    design, matrix = Design.learn(formula, covariates, corpus.rows[documents])
    names, levels = _levels(corpus.metadata[content][documents]) if content else ([], None)
    blocks = replace(blocks, kept_documents=kept)
    data = TopicData.from_blocks(blocks, len(words), matrix, corpus.hashes[documents], levels)
    if data.cells * _CELL_BYTES <= limits.MEMORY_BYTES:
        data = replace(data, blocks=HeldBlocks(data.matrix(), data.level_count))

    found_seeds = {} if seeds is None else find_seeds(seeds, corpus, kept_words)
    used = f"The model uses {counted(len(data), 'document')} and {counted(len(words), 'term')}."
    summary = f"{corpus.summary(dropped)} {used}"
    return TopicInputs(
        corpus, documents, words, data, covariates, design, content, names, found_seeds, dropped,
        summary,
    )  # fmt: skip


def _usable_documents(
    corpus: Corpus, has_words: Bools, columns: pl.DataFrame, drop_missing: bool
) -> tuple[Bools, pl.DataFrame]:
    """Those that have words and a value in each column; and the other rows, with their reasons."""
    if not has_words.any():
        raise TermwiseError(
            "No word is left once stop words and rare words are out. Lower `min_documents=`, "
            "or give `keep_stop_words=True`."
        )
    kept, documents = has_words.copy(), np.flatnonzero(has_words)
    reasons = {"only stop words or rare words": corpus.rows[~kept]}
    fix = None if drop_missing else "Fill it in, or leave such rows out with `drop_missing=True`."
    missing = find_missing(rows_at(columns, documents), corpus.rows[documents], fix)
    for column, lacks in missing.items():
        lacking = documents[lacks & kept[documents]]
        reasons[f"no value of {column!r}"] = corpus.rows[lacking]
        kept[lacking] = False
    if not kept.any():
        raise TermwiseError("No row has both words and a value of every covariate.")
    return kept, dropped_table(reasons, corpus.dropped)


def _content_column(content: Any, corpus: Corpus) -> str:
    if not isinstance(content, str):
        raise TermwiseError(
            f'`content=` names one column, as in "party"; got a {type(content).__name__}.'
        )
    name = content if content in corpus.metadata.columns else content.strip().lstrip("~ ")
    return find_column(name, corpus.metadata.columns, "`content=`")


def _levels(column: pl.Series) -> tuple[list[str], Ints]:
    groups = as_labels(column)
    if not 2 <= len(groups.names) <= MAX_LEVELS:
        raise TermwiseError(
            f"`content=` needs a column with 2 to {MAX_LEVELS} different values; "
            f"{column.name!r} has {len(groups.names):,}."
        )
    return groups.names, groups.codes


def spread_over(corpus: Corpus, positions: Ints, theta: Floats) -> Floats:
    """Shares for every document of the corpus: zeros for those that the model left out."""
    spread = np.zeros((len(corpus), theta.shape[1]))
    spread[positions] = theta
    return spread
