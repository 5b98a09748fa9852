"""From a word as a user typed it to the documents that may hold it."""

import numpy as np
import polars as pl

from termwise.base.arrays import Bools, Ints
from termwise.base.errors import TermwiseError
from termwise.base.names import matching, suggestion
from termwise.corpus.batches import Origin
from termwise.corpus.chunks import Chunk
from termwise.corpus.counting import Counted
from termwise.corpus.search.patterns import Patterns
from termwise.corpus.vocabulary import map_terms
from termwise.text.words import WordRules


def search(word: str, words: Counted, rules: WordRules, origin: Origin) -> tuple[Patterns, Ints]:
    """The patterns that `word` stands for, and the documents that have the start of one."""
    if not isinstance(word, str):
        raise TermwiseError(f"Give one word, phrase or prefix* as a string; got {word!r}.")
    if origin.batches is None:
        raise TermwiseError("Ready-made counts have no word order. Give the texts instead.")
    lists = rules.dictionary or {}
    names = matching(word, list(lists))
    patterns = Patterns.of([lists[names[0]] if names else [word]], rules, words.forms)
    if word in patterns.unusable:
        raise TermwiseError(
            f"Cannot search for {word!r}. Give a word, a phrase, or a prefix as in tax*. Signs are "
            "not counted, and links and mentions only with `keep=`."
        )
    places = np.full(len(words.forms), -1, np.int32)
    places[patterns.first_forms] = 0
    documents = np.flatnonzero(np.concatenate(list(map_terms(words, places, _has_any))))
    if not len(documents):
        alike = nearest_words(rules.fold(word), words.forms.filter(words.form_counts > 0))
        raise TermwiseError(f"No text has {word!r}.{suggestion(word, [*lists, *alike])}")
    return patterns, documents


def nearest_words(word: str, words: pl.Series) -> pl.Series:
    """Those that start or end as `word` does: few enough to search for a suggestion."""
    return words.filter(words.str.starts_with(word[:2]) | words.str.ends_with(word[-3:]))


def _has_any(chunk: Chunk) -> Bools:
    return np.diff(chunk.bounds) > 0
