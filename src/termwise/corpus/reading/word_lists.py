"""The words of a matrix's columns, in whatever form another library keeps them."""

from collections.abc import Iterable, Mapping, Set
from numbers import Integral
from typing import Any

import polars as pl

from termwise.base.errors import TermwiseError, unfitted
from termwise.io.frames import as_series


def as_terms(vocabulary: Any) -> pl.Series:
    """The words in column order, from a sequence, a mapping either way, or a vectoriser."""
    if hasattr(vocabulary, "get_feature_names_out"):
        try:
            vocabulary = vocabulary.get_feature_names_out()
        except AttributeError as error:  # as scikit-learn's NotFittedError is
            raise unfitted(vocabulary) from error
    if hasattr(vocabulary, "to_dict") and getattr(vocabulary, "dtype", None) == "int64":
        vocabulary = vocabulary.to_dict()  # a pandas series of columns, by word
    if isinstance(vocabulary, Mapping):
        vocabulary = _in_column_order(vocabulary)
    is_list = isinstance(vocabulary, Iterable) and not isinstance(vocabulary, Set | str | bytes)
    if not is_list or len(getattr(vocabulary, "shape", [0])) != 1:
        raise TermwiseError(
            "vocabulary must list the words in the order of the matrix's columns; "
            f"got a {type(vocabulary).__name__}."
        )
    words = vocabulary.tolist() if hasattr(vocabulary, "tolist") else list(vocabulary)
    if set(map(type, words)) != {str}:
        words = [_as_word(word, place) for place, word in enumerate(words)]
    terms = as_series(words, "vocabulary").cast(pl.String).alias("term")
    if terms.n_unique() < len(terms):
        repeated = terms.filter(terms.is_duplicated())[0]
        raise TermwiseError(f"The vocabulary lists {repeated!r} twice. Add its columns up.")
    return terms


def _in_column_order(mapping: Mapping[Any, Any]) -> list[Any]:
    by_column = dict(mapping.items())
    if not all(isinstance(key, Integral) for key in by_column):
        by_column = {column: word for word, column in by_column.items()}
    if set(by_column) != set(range(len(mapping))):
        raise TermwiseError(
            "A vocabulary given as a mapping must pair the words with the column numbers "
            f"0 to {len(mapping) - 1}."
        )
    return [by_column[column] for column in range(len(mapping))]


def _as_word(word: Any, place: int) -> str:
    if isinstance(word, str | Integral):
        return str(word)
    if isinstance(word, bytes):
        return word.decode(errors="replace")
    raise TermwiseError(
        f"The vocabulary holds {word!r} at place {place}, which is not a word. If pandas read it, "
        "pass keep_default_na=False, or words such as 'null' become NaN."
    )
