"""The distinct forms of a corpus: its words and phrases as folded, before stemming or pruning."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from termwise.base import limits
from termwise.base.arrays import Ints, Keys
from termwise.base.errors import TermwiseError
from termwise.text.numbering import Numbering
from termwise.text.spans import Words, split_lines
from termwise.text.tokens import Tokens


@dataclass(frozen=True)
class ChunkForms:
    """The forms of one chunk."""

    spellings: Words
    keys: Keys
    joins: Ints  # the forms that broken words would make
    unbroken: int  # the forms before this one stand in the texts as single words

    @classmethod
    def of(cls, tokens: Tokens) -> "ChunkForms":
        return cls(tokens.forms, tokens.keys, np.unique(tokens.broken[:, 1]), tokens.unbroken)


class Forms:
    """Numbers the forms of one chunk after another."""

    def __init__(self) -> None:
        self._numbering = Numbering()
        self._lines: list[bytes] = []
        self._is_unbroken = np.zeros(0, np.bool_)
        self._joins = [np.empty(0, np.uint64)]

    def add(self, chunk: ChunkForms) -> Ints:
        """The corpus's number for each of the chunk's forms."""
        numbers, new = self._numbering.add(chunk.keys)
        size = self._numbering.size
        if size > limits.MAX_FORMS:
            raise TermwiseError(
                f"There are more than {limits.MAX_FORMS:,} different words and phrases, "
                "which is the limit. Lower `ngrams=`, give `language=`, or use `where=`."
            )
        if size > len(self._is_unbroken):
            self._is_unbroken = np.pad(self._is_unbroken, (0, size))
        self._is_unbroken[numbers[: chunk.unbroken]] = True
        self._joins.append(chunk.keys[chunk.joins])
        self._lines.append(chunk.spellings.take(new).encoded())
        return numbers.copy()

    def spellings(self) -> pl.Series:
        return split_lines(self._lines)

    def known_joins(self) -> Keys:
        """The fingerprints of the joined words that also stand unbroken somewhere."""
        keys = np.unique(np.concatenate(self._joins))
        return keys[self._is_unbroken[self._numbering.find(keys)]]
