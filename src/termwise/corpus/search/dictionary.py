"""Count a dictionary's lists in place of words."""

from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from termwise.base.arrays import Ints
from termwise.base.display import counted
from termwise.base.errors import TermwiseError
from termwise.base.names import listed, matching, suggestion
from termwise.base.notes import note
from termwise.corpus.batches import Origin
from termwise.corpus.chunks import Chunk
from termwise.corpus.counting import Counted
from termwise.corpus.search.hits import Tallied, tally_hits, with_tallies
from termwise.corpus.search.patterns import Patterns
from termwise.corpus.second_look import look_again, with_tokens
from termwise.text.tokens import Tokens
from termwise.text.words import WordRules


def count_lists(words: Counted, rules: WordRules, origin: Origin) -> Counted:
    """The same documents, with the same lengths, whose forms are the dictionary's lists."""
    if rules.dictionary is None:
        return words
    if origin.batches is None:
        raise TermwiseError("`dictionary=` needs texts, and these are ready-made counts.")
    patterns = Patterns.of(list(rules.dictionary.values()), rules, words.forms)
    if patterns.unusable:
        note(
            f"Skipped {counted(len(patterns.unusable), 'item')} of the dictionary, as signs are "
            f"not counted and a * can only end a word: {listed(patterns.unusable, 5)}."
        )
    tally = partial(_tally_lists, patterns=patterns)
    answer = partial(with_tokens, function=tally, rules=rules, edits=words.edits)
    documents, store = np.arange(len(words.documents.rows)), words.store.another()
    parts = list(store.fill(*look_again(origin.batches(), words, documents, documents, answer)))
    names = pl.Series(list(rules.dictionary), dtype=pl.String)
    found = with_tallies(replace(words, forms=names), store, parts)
    unused = names.filter(found.form_counts == 0).to_list()
    if len(unused) == len(names):
        raise TermwiseError("No word of the dictionary is in the texts. Is it in their language?")
    if unused:
        note(f"No text holds any word of {counted(len(unused), 'list')}: {listed(unused, 5)}.")
    return found


def _tally_lists(tokens: Tokens, positions: Ints, patterns: Patterns) -> tuple[Chunk, Tallied]:
    hits = patterns.find(tokens)
    return tally_hits(hits.terms, hits.documents, len(positions))


def find_list(name: str, terms: pl.Series) -> int:
    """The place among `terms` of a list as a user typed it."""
    names = terms.to_list()
    if found := matching(str(name), names):
        return names.index(found[0])
    raise TermwiseError(
        f"The terms are the dictionary's lists, and {name!r} is none that the texts hold."
        f"{suggestion(str(name), names)} The lists are {listed(names)}."
    )
