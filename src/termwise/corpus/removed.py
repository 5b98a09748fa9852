"""The account of what was mended in a corpus's texts, and of what does not count."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termwise.base.arrays import Ints
from termwise.base.display import counted
from termwise.corpus.repeats.endings import MIN_WORDS
from termwise.corpus.repeats.sequences import Sequences, Stretches
from termwise.text.cleaning import Amounts
from termwise.text.numbering import hash_runs

COPIES, PASSAGES = "duplicate texts", "repeated passages"
LISTED = 10  # passages, and as many duplicate texts
# A passage: its hash and length, how often it went, and the lowest hash of a text that has it, with
# where it starts there.
_PASSAGE = np.dtype(
    [("hash", "u8"), ("length", "i4"), ("times", "i4"), ("text", "u8"), ("start", "i4")]
)
_SCHEMA = {"kind": pl.String, "passage": pl.String, "documents": pl.Int64, "words": pl.Int64}
# Each kind, in the order of the work, and what the summary calls it: for a repair, the fault;
# for the others, one of what was left out, and several.
_REPAIRS = {
    "wrongly decoded text": "wrong decoding",
    "HTML": "HTML",
    "attachments": "encoded attachments",
    "broken words": "broken words",
}
_LEFT_OUT = {
    "placeholders": ("placeholder", "placeholders"),
    "stock notices": ("word in stock notices", "words in stock notices"),
    "drop pattern": ("word matching `drop=`", "words matching `drop=`"),
    "links": ("link", "links"),
    "mentions": ("mention", "mentions"),
    "e-mail addresses": ("e-mail address", "e-mail addresses"),
    "RT marks": ("RT mark", "RT marks"),
    COPIES: None,
    PASSAGES: ("word in repeated passages", "words in repeated passages"),
}


@dataclass(frozen=True)
class Passages:
    """The stretches of words that were left out as repeats."""

    documents: int = 0
    words: int = 0
    table: NDArray[np.void] = field(default_factory=lambda: np.empty(0, _PASSAGE))

    @classmethod
    def of(cls, chunk: Sequences, gone: Stretches) -> "Passages":
        listed = gone.where(
            gone.lengths >= MIN_WORDS
        )  # a shorter scrap would tell a reader nothing
        words = chunk.numbers[listed.words(), 0].astype(np.int32)
        bounds = np.append(0, np.cumsum(listed.lengths))
        table = np.empty(len(listed.starts), _PASSAGE)
        table["hash"] = hash_runs(chunk.keys, words, bounds[:-1], bounds[1:])
        table["length"], table["times"] = listed.lengths, 1
        table["text"] = chunk.hashes[listed.documents]
        table["start"] = listed.starts - chunk.bounds[listed.documents]
        return cls(len(np.unique(gone.documents)), int(gone.lengths.sum()), _distinct(table))

    @classmethod
    def merged(cls, parts: list["Passages"]) -> "Passages":
        """Of the table, only the LISTED commonest are kept."""
        table = _distinct(np.concatenate([part.table for part in parts]))
        table = table[np.lexsort((-table["length"], -table["times"]))[:LISTED]]
        return cls(sum(one.documents for one in parts), sum(one.words for one in parts), table)


def _distinct(table: NDArray[np.void]) -> NDArray[np.void]:
    """One row for each passage: that with the lowest `text` and `start`, and all its `times`."""
    table = table.take(np.argsort(table["hash"]))
    first = np.unique(table["hash"], return_index=True)[1]
    distinct, sizes = table.take(first), np.diff(first, append=len(table))
    distinct["times"] = np.add.reduceat(table["times"], first)
    distinct["text"] = np.minimum.reduceat(table["text"], first)
    is_lowest = table["text"] == np.repeat(distinct["text"], sizes)
    starts = np.where(is_lowest, table["start"], np.iinfo(np.int32).max)
    distinct["start"] = np.minimum.reduceat(starts, first)
    return distinct


@dataclass(frozen=True)
class Removed:
    amounts: Amounts = field(default_factory=dict)
    passages: Passages = field(default_factory=Passages)

    def plus(self, amounts: Amounts) -> "Removed":
        total = dict(self.amounts)
        for kind, (documents, words) in amounts.items():
            earlier = total.get(kind, (0, 0))
            total[kind] = earlier[0] + documents, earlier[1] + words
        return Removed(total, self.passages)

    def totals(self, copy_lengths: Ints) -> pl.DataFrame:
        """A row for each kind that occurred. `copy_lengths` are those of the surplus copies."""
        amounts = self.amounts | {
            COPIES: (len(copy_lengths), int(copy_lengths.sum())),
            PASSAGES: (self.passages.documents, self.passages.words),
        }
        kinds = [kind for kind in (*_REPAIRS, *_LEFT_OUT) if amounts.get(kind, (0, 0))[0]]
        return as_table([(kind, None, *amounts[kind]) for kind in kinds])


def as_table(rows: list[tuple[Any, ...]]) -> pl.DataFrame:
    return pl.DataFrame(rows, _SCHEMA, orient="row")


def in_words(totals: pl.DataFrame) -> str:
    """The totals as sentences for a summary, which lists duplicate texts among its rows."""
    mended, removed = [], []
    for kind, _, documents, words in totals.iter_rows():
        if kind in _REPAIRS:
            mended.append(f"{_REPAIRS[kind]} in {counted(documents, 'text')}")
        elif nouns := _LEFT_OUT[kind]:
            amount = documents if kind == "placeholders" else words
            removed.append(f"{amount:,} {nouns[amount != 1]}")
    sentences = {"Mended": mended, "Not counted": removed}
    return "".join(f" {verb}: {', '.join(parts)}." for verb, parts in sentences.items() if parts)
