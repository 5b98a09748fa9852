"""Choose the documents in which to show a group's use of a word."""

from functools import partial

import numpy as np
import polars as pl

from termwise.base.arrays import Bools, Ints, Keys
from termwise.corpus.chunks import Chunk
from termwise.corpus.corpus import Corpus
from termwise.keyness.grouping import Grouping


def choose_documents(
    corpus: Corpus, design: Grouping, wanted: pl.DataFrame, n: int
) -> pl.DataFrame:
    """Up to `n` different texts for each `group` and `word` of `wanted`, in one pass.

    Texts are taken in the order of their hashes: a fair sample that ignores the order of the rows.
    """
    wanted = wanted.select(pl.col("group", "word").cast(pl.Int32)).unique(maintain_order=True)
    is_wanted = np.zeros(len(corpus.terms), np.bool_)
    is_wanted[wanted["word"].to_numpy()] = True
    find = partial(_candidates, wanted=wanted, is_wanted=is_wanted, n=n)
    chosen = pl.DataFrame()
    for found in corpus.map_chunks(
        find, np.arange(len(corpus)), corpus.hashes, design.membership.T
    ):
        chosen = _first(pl.concat([chosen, found]) if chosen.width else found, n)
    return wanted.join(chosen.drop("hash"), ["group", "word"], maintain_order="left_right")


def _candidates(
    chunk: Chunk,
    documents: Ints,
    hashes: Keys,
    membership: Ints,
    wanted: pl.DataFrame,
    is_wanted: Bools,
    n: int,
) -> pl.DataFrame:
    cells = np.flatnonzero(is_wanted[chunk.words])
    owners = np.searchsorted(chunk.bounds, cells, side="right") - 1
    holders = pl.DataFrame(
        {"word": chunk.words[cells], "document": documents[owners], "hash": hashes[owners]}
    )
    levels = [holders.with_columns(group=groups[owners]) for groups in membership.T]
    return _first(pl.concat(levels).join(wanted, ["group", "word"], "semi"), n)


def _first(candidates: pl.DataFrame, n: int) -> pl.DataFrame:
    distinct = candidates.sort("hash", "document").unique(
        ["group", "word", "hash"], keep="first", maintain_order=True
    )
    return distinct.filter(pl.int_range(pl.len()).over("group", "word") < n)
