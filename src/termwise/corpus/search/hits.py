"""Hits: the places where terms stand in texts, and the counts that they add up to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from termwise.base.arrays import Bools, Ints, Keys
from termwise.base.ragged import dense_ranks
from termwise.corpus.chunks import Chunk, add_sums, tally
from termwise.corpus.counting import Counted
from termwise.corpus.store.local import ChunkStore, SpillList
from termwise.text.tokens import Tokens


@dataclass(frozen=True)
class Hits:
    """Each is a term, in one of the tokens' documents, from a first word to a last.

    They come in the order of their first words.
    """

    terms: Ints
    documents: Ints
    first: Ints
    last: Ints

    def take(self, which: Ints | Bools) -> "Hits":
        return Hits(self.terms[which], self.documents[which], self.first[which], self.last[which])


Finder: TypeAlias = Callable[[Tokens], Hits]


def term_hits(tokens: Tokens, term_of: Callable[[Keys], Ints]) -> Hits:
    """The words and phrases to which `term_of` gives a term."""
    terms = np.append(term_of(tokens.keys), -1).take(tokens.numbers)
    first, more = np.nonzero(terms >= 0)
    documents = tokens.bounds.searchsorted(first, "right") - 1
    return Hits(terms[first, more], documents, first, first + more)


@dataclass(frozen=True)
class Tallied:
    """What a chunk of hits adds to the whole."""

    size: int  # documents
    terms: Ints  # that the chunk's own numbers stand for
    sums: Ints  # for each of those: its documents and its count


def tally_hits(terms: Ints, documents: Ints, size: int) -> tuple[Chunk, Tallied]:
    """Count the hits of each of `size` documents."""
    used, own = dense_ranks(terms[np.argsort(documents, kind="stable")])
    bounds = np.append(0, np.cumsum(np.bincount(documents, minlength=size)))
    chunk, sums = tally(own.astype(np.int32, copy=False), bounds, len(used))
    return chunk, Tallied(size, used.astype(np.int32), sums)


def with_tallies(found: Counted, store: ChunkStore, parts: Sequence[Tallied]) -> Counted:
    """`found` with the counts in `store`, whose terms are its forms."""
    sums = np.zeros((len(found.forms), 2), np.int64)
    for part in parts:
        add_sums(part.terms, part.sums, sums)
    return replace(
        found,
        store=store,
        numbers=SpillList(part.terms for part in parts),
        sizes=[part.size for part in parts],
        form_documents=sums[:, 0],
        form_counts=sums[:, 1],
    )
