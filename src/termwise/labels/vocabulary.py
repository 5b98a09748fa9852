"""A model's words and their counts, from the forms in which people hold them."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from termwise.base.arrays import Floats
from termwise.base.display import counted
from termwise.base.errors import TermwiseError
from termwise.scoring.checks import check_word_counts, transposed


def check_width(terms: pl.Series, shape: tuple[int, int]) -> None:
    if len(terms) == shape[0] != shape[1]:
        evidence = f"it has a row, not a column, for each of the vocabulary's {len(terms):,} words"
        raise transposed("The topic matrix", evidence)
    if len(terms) != shape[1]:
        raise TermwiseError(
            f"The vocabulary has {counted(len(terms), 'word')}, but the topic matrix has "
            f"{counted(shape[1], 'column')}. Give the vocabulary that the model was fitted with."
        )


def check_order(given: pl.Series, own: pl.Series) -> None:
    """Other spellings may replace a model's words, but its own words shuffled are a mistake."""
    if not given.equals(own) and given.sort().equals(own.sort()):
        raise TermwiseError(
            "vocabulary lists the model's own words in another order, which would mislabel every "
            "topic. Leave it out."
        )


def counts_by_column(word_counts: Any, terms: pl.Series) -> Floats:
    """Counts in column order. A mapping, or a pandas series indexed by word, is looked up."""
    if hasattr(word_counts, "keys") and all(isinstance(key, str) for key in word_counts.keys()):  # noqa: SIM118
        by_word = dict(word_counts.items())
        if missing := [term for term in terms if term not in by_word]:
            raise TermwiseError(
                f"word_counts lacks {counted(len(missing), 'word')} of the vocabulary, such as "
                f"{missing[0]!r}. Give a count for each."
            )
        word_counts = [by_word[term] for term in terms]
    elif isinstance(word_counts, Mapping):  # by column number, as gensim keeps them
        word_counts = [word_counts.get(column, 0) for column in range(len(terms))]
    return check_word_counts(word_counts, len(terms))
