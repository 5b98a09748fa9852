"""Stretches of documents in which a term is marked."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from termwise.base.arrays import Ints
from termwise.base.ragged import expand
from termwise.corpus.repeats.edits import Edits
from termwise.corpus.search.hits import Finder
from termwise.corpus.second_look import Wanted
from termwise.text.tokens import Tokens, tokenise
from termwise.text.words import WordRules


@dataclass(frozen=True)
class Excerpt:
    """A stretch of a document, as typed. `text[start:end]` is the term, for each of `spans`."""

    text: str
    spans: tuple[tuple[int, int], ...]
    cut_before: bool = False  # the document has more before `text`
    cut_after: bool = False


def excerpts(
    wanted: Wanted,
    rules: WordRules,
    edits: Edits,
    terms: Ints,
    find: Finder,
    width: int,
) -> list[Excerpt]:
    """For each request, the `width` characters of its document that show its term best."""
    tokens = edits.as_counted(tokenise(wanted.texts, rules))
    hits = find(tokens)
    cells = hits.documents << 32 | hits.terms
    order = np.argsort(cells, kind="stable")
    documents = wanted.documents(tokens)
    asked = documents << 32 | terms[wanted.requests]
    low, high = (cells[order].searchsorted(asked, side) for side in ("left", "right"))
    request, place = expand(high - low)
    marks = hits.take(order[low[request] + place])
    return quote(tokens, documents, (request, marks.first, marks.last), width)


def quote(
    tokens: Tokens, documents: Ints, marks: tuple[Ints, Ints, Ints], width: int
) -> list[Excerpt]:
    """For each of the tokens' `documents`, about `width` characters around the most marks.

    A mark is its place in `documents`, its first word and its last; they come in that order.
    """
    data = tokens.written.data
    text = str(data.data, "utf-8")
    words, extents = tokens.written.spans.astype(np.int64), tokens.document_spans()[documents]
    if len(text) < len(data):  # from offsets in bytes to offsets in characters
        trailing = np.flatnonzero(data >> 6 == 2)
        words, extents = (spans - np.searchsorted(trailing, spans) for spans in (words, extents))
    starts, ends = words.T.copy()
    first, last = tokens.bounds[documents], tokens.bounds[documents + 1] - 1
    owners, left, right = marks[0], starts[marks[1]], ends[marks[2]]
    # With these added, one search serves all documents.
    shifts = np.arange(len(documents)) * (len(text) + width)
    lefts, rights = left + shifts[owners], right + shifts[owners]

    # Centre on the first place where most marks fit in half of the width.
    own = np.arange(len(owners))
    fitting = np.maximum(rights.searchsorted(lefts + width // 2, "right") - 1, own)
    best = np.lexsort((own - fitting, owners))[np.diff(owners, prepend=-1) > 0]
    low, high = starts[first], ends[first]
    low[owners[best]], high[owners[best]] = left[best], right[fitting[best]]
    opening, close = extents.T
    start = np.minimum(low - np.maximum(width - (high - low), 0) // 2, close - width)
    start = np.minimum(np.maximum(opening, start), low)
    end = np.minimum(close, np.maximum(start + width, high))
    # Cut between words.
    start = np.where(start > opening, starts.take(starts.searchsorted(start), mode="clip"), start)
    end = np.where(end < close, ends[ends.searchsorted(end, "right") - 1], end)

    inside = lefts.searchsorted(start + shifts), rights.searchsorted(end + shifts, "right")
    rows = np.column_stack([start, end, *inside, start > starts[first], end < ends[last]])
    spans = np.column_stack([left, right]).tolist()
    return [
        _excerpt(text[a:b], b, spans[c:d], bool(before), bool(after))
        for a, b, c, d, before, after in rows.tolist()
    ]


def _excerpt(text: str, end: int, marks: list[list[int]], before: bool, after: bool) -> Excerpt:
    """`end` and `marks` are offsets in the string that `text` was cut from."""
    shown = text.lstrip()
    shift = end - len(shown)
    spans: list[tuple[int, int]] = []
    for left, right in marks:
        # "ha ha ha" holds "ha ha" twice, overlapping; that is one span.
        left = spans.pop()[0] if spans and left - shift < spans[-1][1] else left - shift
        spans.append((left, right - shift))
    return Excerpt(shown.rstrip(), tuple(spans), before, after)


def as_columns(found: list[Excerpt]) -> list[pl.Series]:
    """`text` and `spans`, for a table."""
    spans = [[list(span) for span in excerpt.spans] for excerpt in found]
    return [
        pl.Series("text", [excerpt.text for excerpt in found], pl.String),
        pl.Series("spans", spans, pl.List(pl.List(pl.Int64))),
    ]
