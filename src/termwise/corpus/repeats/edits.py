"""The changes to a document's words that only the whole corpus can decide."""

from dataclasses import dataclass, field, replace

import numpy as np

from termwise.base.arrays import Ints, Keys
from termwise.corpus.repeats.endings import Footers
from termwise.corpus.repeats.passages import Repeats
from termwise.corpus.repeats.sequences import Sequences, Stretches
from termwise.text.spans import Words
from termwise.text.tokens import Tokens


@dataclass(frozen=True)
class Edited:
    numbers: Ints  # as in `Tokens`, with -1 for what does not count
    joined: Ints  # the first half of each broken word that was joined
    passages: Stretches  # that count elsewhere


@dataclass(frozen=True)
class Edits:
    """Words that a line's end has broken are joined, and repeated passages are left out."""

    # The fingerprints of the joined words that also stand unbroken somewhere in the corpus.
    known_words: Keys = field(default_factory=lambda: np.empty(0, np.uint64))
    repeats: Repeats | None = None
    footers: Footers = field(default_factory=Footers)

    def apply(self, chunk: Sequences) -> Edited:
        numbers, passages = chunk.numbers.astype(np.int32), self._passages(chunk)
        _blank(numbers, passages.words())

        first, whole = chunk.broken[np.isin(chunk.keys[chunk.broken[:, 1]], self.known_words)].T
        is_joined = (numbers[first, 0] >= 0) & (numbers[first + 1, 0] >= 0)
        is_joined &= ~np.isin(first - 1, first)  # a half belongs to one word only
        first, whole = first[is_joined], whole[is_joined]
        _blank(numbers, np.append(first, first + 1))
        numbers[first, 0] = whole
        return Edited(numbers, first, passages)

    def _passages(self, chunk: Sequences) -> Stretches:
        documents = self.footers.count_elsewhere(chunk.endings, chunk.hashes)
        ends = chunk.bounds[documents + 1]
        footers = Stretches(documents, ends - chunk.ending_lengths[documents], ends)
        return self.repeats.count_elsewhere(chunk, footers) if self.repeats else footers

    def as_counted(self, tokens: Tokens) -> Tokens:
        """The tokens after these edits. A joined word spans both halves."""
        edited, spans = self.apply(Sequences.of(tokens)), tokens.written.spans.copy()
        spans[edited.joined, 1] = spans[edited.joined + 1, 0] = spans[edited.joined + 1, 1]
        return replace(tokens, numbers=edited.numbers, written=Words(tokens.written.data, spans))


def _blank(numbers: Ints, words: Ints) -> None:
    """Leave out these words, and the phrases that hold one."""
    for back in range(numbers.shape[1]):
        numbers[np.maximum(words - back, 0), back:] = -1
