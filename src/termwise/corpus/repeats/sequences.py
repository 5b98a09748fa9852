"""Documents as their words in order, which is what repeats are found in."""

from dataclasses import dataclass

import numpy as np

from termwise.base.arrays import Bools, Ints, Keys
from termwise.base.ragged import expand, owners
from termwise.corpus.repeats.endings import ending_lengths
from termwise.text.numbering import hash_runs
from termwise.text.tokens import Tokens


@dataclass(frozen=True)
class Sequences:
    """What is stored of some `Tokens`, whose fields these are, without the texts."""

    numbers: Ints
    keys: Keys
    bounds: Ints
    broken: Ints
    hashes: Keys  # equal for documents with the same words in the same order
    endings: Keys  # the hash of each document's possible footer, or 0
    ending_lengths: Ints
    is_kana: Bools  # for each form, whether it starts with hiragana

    @classmethod
    def of(cls, tokens: Tokens) -> "Sequences":
        numbers, keys, bounds = tokens.numbers, tokens.keys, tokens.bounds
        words, lengths = np.ascontiguousarray(numbers[:, 0]), ending_lengths(tokens)
        endings = hash_runs(keys, words, bounds[1:] - lengths, bounds[1:])
        # Copies must lose the same words, so they must also have the same ending.
        hashes = hash_runs(keys, words, bounds[:-1], bounds[1:]) + endings
        if numbers.shape[1] == 1 and len(keys) < 2**16:  # without phrases, none is -1
            numbers = numbers.astype(np.uint16)
        is_kana = tokens.forms.start_between("ぁ", "ゟ")
        return cls(
            numbers, keys, bounds, tokens.broken, hashes, endings, lengths.astype(np.int8), is_kana
        )

    def documents(self, words: Ints) -> Ints:
        """The document of each of these words, which are in order."""
        return owners(words, self.bounds)

    def pairs(self, words: Ints) -> Keys:
        """The hash of each of these words with the next."""
        first, second = self.keys[self.numbers[words, 0]], self.keys[self.numbers[words + 1, 0]]
        hashes: Keys = first * np.uint64(3) + second
        return hashes

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in vars(self).values())


@dataclass(frozen=True)
class Stretches:
    """Runs of words in some `Sequences`, in order, each within one document."""

    documents: Ints
    starts: Ints
    ends: Ints

    @property
    def lengths(self) -> Ints:
        return self.ends - self.starts

    def words(self) -> Ints:
        stretch, place = expand(self.lengths)
        words: Ints = self.starts[stretch] + place
        return words

    def where(self, wanted: Bools) -> "Stretches":
        return Stretches(self.documents[wanted], self.starts[wanted], self.ends[wanted])

    def joined(self, chunk: Sequences, more: Ints, length: int) -> "Stretches":
        """These and the runs of `length` words from each of `more`, joined where they touch."""
        starts, ends = np.append(self.starts, more), np.append(self.ends, more + length)
        order = np.argsort(starts, kind="stable")
        starts, ends = starts[order], np.maximum.accumulate(ends[order])
        documents = chunk.documents(starts)
        opens = (starts > np.roll(ends, 1)) | (np.diff(documents, prepend=-1) > 0)
        return Stretches(documents[opens], starts[opens], ends[np.roll(opens, -1)])

    def gaps(self, chunk: Sequences, wanted: Bools) -> "Stretches":
        """What lies before, between and after these in the `wanted` documents. Some are empty."""
        own, documents = self.where(wanted[self.documents]), np.flatnonzero(wanted)
        return Stretches(
            np.sort(np.append(own.documents, documents)),
            np.sort(np.append(own.ends, chunk.bounds[documents])),
            np.sort(np.append(own.starts, chunk.bounds[documents + 1])),
        )
