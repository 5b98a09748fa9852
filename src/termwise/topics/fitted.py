"""The plain data that a fit hands over, and that a saved file holds."""

from collections.abc import Callable
from dataclasses import dataclass

import polars as pl

from termwise.base.arrays import Floats, Ints
from termwise.columns.formulas.design import Design
from termwise.corpus.corpus import Corpus
from termwise.text.words import WordRules


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class FittedModel:
    """A topic model's numbers. `Topics` is what users see of it."""

    topic_word: Floats  # topics × words; each row sums to 1
    vocabulary: list[str]
    word_counts: Ints
    theta: Floats  # documents × topics
    gamma: Floats  # the design's columns × (K - 1), against the last topic
    sigma: Floats
    bounds: tuple[float, ...]  # at each iteration, and at the end
    converged: bool
    repaired: int  # documents whose Hessian was at some step not positive definite
    rows: Ints  # each document's number in the input, from 1
    metadata: pl.DataFrame
    covariates: pl.DataFrame  # the columns that the formula uses, as numbers, dates or labels
    dropped: pl.DataFrame  # each other row, with its reason
    design: Design
    rules: WordRules
    keys: list[str]  # as `Corpus.keys`
    description: str  # of what was read and left out
    mean_covariance: Floats  # of η under the documents' posteriors
    seeds: Ints  # of each document's draws
    draw_locally: Callable[[], Floats]
    notes: tuple[str, ...] = ()
    corpus: Corpus | None = None  # None in a model opened from a file
    positions: Ints | None = None  # of the documents in the corpus
