"""Choose the documents in which to show a group's use of a word."""

from functools import partial

import numpy as np
import polars as pl

from termwise.base.arrays import Bools, Ints, Keys
from termwise.base.ragged import owners
from termwise.corpus.chunks import Chunk
from termwise.corpus.corpus import Corpus
from termwise.keyness.grouping import Grouping
from termwise.keyness.units import changes
from termwise.text.numbering import Numbering

# A document's claim to show a pair of a group and a word is one number: the pair's place, and in
# the low bits the document's turn in the order of the hashes.
_TURN_BITS = 36
_TURNS = (1 << _TURN_BITS) - 1
_CHUNKS_AT_ONCE = 16


def choose_documents(
    corpus: Corpus, design: Grouping, wanted: pl.DataFrame, n: int
) -> pl.DataFrame:
    """Up to `n` different texts for each `group` and `word` of `wanted`, in one pass.

    Texts are taken in the order of their hashes: a fair sample that ignores the order of the rows.
    """
    wanted = wanted.select(pl.col("group", "word").cast(pl.Int32)).unique(maintain_order=True)
    groups, words = (column.to_numpy() for column in wanted)
    is_wanted = np.zeros(len(corpus.terms), np.bool_)
    is_wanted[words] = True
    order = np.argsort(corpus.hashes, kind="stable")
    turns = np.empty_like(order)
    turns[order] = np.arange(len(order))
    pairs = Numbering.of(_pair_keys(groups, words))
    find = partial(_candidates, pairs=pairs, is_wanted=is_wanted, n=n)
    chosen: list[Ints] = [np.empty(0, np.int64)]
    for found in corpus.map_chunks(find, turns, corpus.hashes, design.membership.T):
        chosen.append(found)
        if len(chosen) > _CHUNKS_AT_ONCE:
            chosen = [_first_of_all(chosen, corpus.hashes, order, n)]
    claims = _first_of_all(chosen, corpus.hashes, order, n)
    return wanted[claims >> _TURN_BITS].with_columns(document=order[claims & _TURNS])


def _pair_keys(groups: Ints, words: Ints) -> Keys:
    """A different key for each pair, scrambled as a hash table needs it."""
    pairs = (words.astype(np.int64) << 32) + groups
    return (pairs.view(np.uint64) * np.uint64(0x9E3779B97F4A7C15)).byteswap()


def _candidates(
    chunk: Chunk,
    turns: Ints,
    hashes: Keys,
    membership: Ints,
    pairs: Numbering,
    is_wanted: Bools,
    n: int,
) -> Ints:
    """The claims of the chunk's first `n` texts for each pair."""
    cells, order = np.flatnonzero(is_wanted.take(chunk.words)), np.argsort(turns)
    documents = owners(cells, chunk.bounds)
    words, own_turns = chunk.words[cells], np.argsort(order)[documents]
    levels = [pairs.find(_pair_keys(groups[documents], words)) for groups in membership.T]
    own = [(one.astype(np.int64) << _TURN_BITS | own_turns).compress(one >= 0) for one in levels]
    claims = _first_of_all(own, hashes, order, n)
    return claims & ~_TURNS | turns[order[claims & _TURNS]]  # type: ignore[no-any-return]


def _first_of_all(parts: list[Ints], hashes: Keys, order: Ints, n: int) -> Ints:
    """Each pair's first `n` claims of different texts. `order` gives each turn's document."""
    claims = np.sort(np.concatenate(parts))
    if len(claims):
        claims = claims[changes(claims >> _TURN_BITS, hashes[order[claims & _TURNS]])]
    pairs = claims >> _TURN_BITS
    return np.append(claims[:n], claims[n:].compress(pairs[n:] != pairs[:-n]))
