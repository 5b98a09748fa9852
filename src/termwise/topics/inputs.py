"""What a topic model is fitted to: the documents and words that remain, and their covariates."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from termwise.base.arrays import Floats, Ints, Sparse
from termwise.base.display import counted
from termwise.base.errors import TermwiseError
from termwise.columns.formulas.design import Design
from termwise.columns.formulas.formula import find_missing
from termwise.corpus.corpus import Corpus, check_corpus
from termwise.topics.prevalence import read_prevalence
from termwise.topics.pruning import choose_words


@dataclass(frozen=True)
class TopicInputs:
    """`documents` and `words` are positions in the corpus."""

    corpus: Corpus
    documents: Ints
    words: Ints
    counts: Sparse
    covariates: pl.DataFrame
    design: Design
    matrix: Floats
    dropped: pl.DataFrame
    summary: str


def prepare_inputs(
    corpus: Corpus,
    prevalence: Any,
    min_documents: int | None,
    keep_stop_words: bool,
    drop_missing: bool,
) -> TopicInputs:
    check_corpus(corpus)
    formula, table = read_prevalence(prevalence, corpus)
    counts = corpus.counts
    kept_words = choose_words(corpus, counts, min_documents, keep_stop_words)
    counts = counts if kept_words.all() else counts[:, kept_words]
    if not counts.nnz:
        raise TermwiseError(
            "No word is left once stop words and rare words are out. Lower `min_documents=`, "
            "or give `keep_stop_words=True`."
        )

    kept = np.diff(counts.indptr) > 0
    dropped = [corpus.dropped, _listed(corpus.rows[~kept], "only stop words or rare words")]
    covariates = formula.covariates(table, corpus.rows)
    fix = "Fill it in, or leave such rows out with `drop_missing=True`."
    documents = np.flatnonzero(kept)
    missing = find_missing(
        rows_at(covariates, documents), corpus.rows[documents], None if drop_missing else fix
    )
    for column, lacks in missing.items():
        lacking = documents[lacks & kept[documents]]
        dropped.append(_listed(corpus.rows[lacking], f"no value of {column!r}"))
        kept[lacking] = False
    if not kept.any():
        raise TermwiseError("No row has both words and a value of every covariate.")
    documents = np.flatnonzero(kept)
    counts = counts if kept.all() else counts[documents]
    covariates = rows_at(covariates, documents)
    design, matrix = Design.learn(formula, covariates, corpus.rows[documents])

    left_out = pl.concat(dropped, how="vertical_relaxed").sort("row", maintain_order=True)
    height, width = counts.shape
    used = f"The model uses {counted(height, 'document')} and {counted(width, 'term')}."
    summary = f"{corpus.summary(left_out)} {used}"
    words = np.flatnonzero(kept_words)
    return TopicInputs(
        corpus, documents, words, counts, covariates, design, matrix, left_out, summary
    )


def rows_at(table: pl.DataFrame, positions: Ints) -> pl.DataFrame:
    """Some rows, in order, of a table that may have no columns."""
    return table[positions] if table.width and len(positions) < table.height else table


def spread_over(corpus: Corpus, positions: Ints, theta: Floats) -> Floats:
    """Shares for every document of the corpus: zeros for those that the model left out."""
    spread = np.zeros((len(corpus), theta.shape[1]))
    spread[positions] = theta
    return spread


def _listed(rows: Ints, reason: str) -> pl.DataFrame:
    return pl.DataFrame({"row": rows, "reason": pl.repeat(reason, len(rows), eager=True)})
