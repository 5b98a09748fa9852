"""The commonest repeats of a corpus, as they were typed."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from termwise.base.arrays import Ints
from termwise.corpus.counting import Counted
from termwise.corpus.removed import COPIES, LISTED, PASSAGES, as_table
from termwise.corpus.second_look import Wanted
from termwise.text.tokens import tokenise
from termwise.text.words import WordRules

_SHOWN_WORDS = 40


class _Repeat(NamedTuple):
    kind: str
    times: int  # that it was left out
    length: int
    text: int  # the hash of a document that has it
    start: int  # its first word there


def commonest_repeats(
    found: Counted,
    surplus: Ints,
    rules: WordRules,
    answers: Callable[[Ints, Callable[[Wanted], list[str]]], list[str]],
) -> pl.DataFrame:
    """Rows for `Corpus.removed`. `answers` takes a second look at some of the documents."""
    hashes, lengths = found.documents.hashes, found.documents.lengths
    texts, first, times = np.unique(hashes[surplus], return_index=True, return_counts=True)
    repeats = [
        _Repeat(COPIES, int(times[n]), int(lengths[surplus[first[n]]]), int(texts[n]), 0)
        for n in np.argsort(-times, kind="stable")[:LISTED]
    ]
    passages = found.removed.passages.table[["times", "length", "text", "start"]]
    repeats += [_Repeat(PASSAGES, *row) for row in passages.tolist()]
    if not repeats:
        return as_table([])
    documents = np.array([np.argmax(hashes == np.uint64(one.text)) for one in repeats])
    shown = answers(documents, partial(_as_typed, rules=rules, repeats=repeats))
    pairs = zip(repeats, shown, strict=True)
    return as_table([(one.kind, text, one.times, one.times * one.length) for one, text in pairs])


def _as_typed(wanted: Wanted, rules: WordRules, repeats: list[_Repeat]) -> list[str]:
    tokens, shown = tokenise(wanted.texts, rules), []
    for document, request in zip(wanted.documents(tokens), wanted.requests, strict=True):
        repeat, words = repeats[request], slice(*tokens.bounds[document : document + 2])
        spans = tokens.written.spans[words][repeat.start :]
        spans = spans[: repeat.length] if repeat.kind == PASSAGES else spans
        text = str(tokens.written.data[spans[0, 0] : spans[:_SHOWN_WORDS][-1, 1]].data, "utf-8")
        shown.append(" ".join(text.split()) + " …" * (len(spans) > _SHOWN_WORDS))
    return shown
