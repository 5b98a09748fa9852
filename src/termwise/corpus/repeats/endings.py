"""Footers that are shorter than a shingle, such as "Source: news agencies".

A few words repeat by chance, so they are taken for a footer only where they close a longer text as
a sentence or a line of their own, and where many texts close with them.
"""

from dataclasses import dataclass, field

import numpy as np

from termwise.base.arrays import Ints, Keys
from termwise.corpus.repeats.shingles import SHINGLE
from termwise.text.tokens import Tokens

MIN_WORDS = 3
MIN_TEXT_WORDS = 30
MIN_DOCUMENTS, MIN_SHARE = 10, 0.01
_IS_BREAK = np.isin(np.arange(256), list(b'.!?"\r\n'))


def ending_lengths(tokens: Tokens) -> Ints:
    """How many words each document's ending has, or 0 if it has none that could be a footer."""
    lengths = np.zeros(len(tokens.texts), np.int64)
    long = np.flatnonzero(np.diff(tokens.bounds) >= MIN_TEXT_WORDS)
    data, edges = tokens.written.data, tokens.written.spans.ravel()
    sizes = np.arange(MIN_WORDS, SHINGLE)
    firsts = 2 * (tokens.bounds[long + 1, None] - sizes)
    is_new = _IS_BREAK[data[edges[firsts - 1]]] | (data[edges[firsts] - 1] == 10)
    lengths[long] = (is_new * sizes).max(axis=1)
    return lengths


@dataclass(frozen=True)
class Footers:
    """The hashes of the footers, in order, and of the one document in which each counts."""

    hashes: Keys = field(default_factory=lambda: np.empty(0, np.uint64))
    keepers: Keys = field(default_factory=lambda: np.empty(0, np.uint64))

    @classmethod
    def find(cls, endings: Keys, documents: Keys) -> "Footers":
        """From the hashes of different documents, and of their endings, which are 0 for none."""
        hashes, sizes = np.unique(endings[endings > 0], return_counts=True)
        hashes = hashes[sizes >= max(MIN_DOCUMENTS, MIN_SHARE * len(endings))]
        return cls(hashes, np.array([documents[endings == one].min() for one in hashes], np.uint64))

    def count_elsewhere(self, endings: Keys, documents: Keys) -> Ints:
        """Which of these documents have a footer that counts in another."""
        found = np.flatnonzero(np.isin(endings, self.hashes))
        keepers = self.keepers[self.hashes.searchsorted(endings[found])]
        return found.compress(keepers != documents[found])
