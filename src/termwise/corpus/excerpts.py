"""A second look at the input, for the texts of a few documents and the words in them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import TypeVar

import numpy as np
import polars as pl

from termwise.base.arrays import Ints, Keys
from termwise.base.executor import stream
from termwise.base.notes import collect_notes
from termwise.corpus.batches import Part, Runs
from termwise.corpus.counting import Counted
from termwise.text.tokens import Tokens, tokenise
from termwise.text.words import WordRules

Result = TypeVar("Result")


@dataclass(frozen=True)
class Excerpt:
    """A stretch of a document, as typed. `text[start:end]` is the term, for each of `spans`."""

    text: str
    spans: tuple[tuple[int, int], ...]
    cut_before: bool = False  # the document has more before `text`
    cut_after: bool = False


@dataclass(frozen=True)
class Wanted:
    """Some texts, and the requests that they answer."""

    texts: pl.Series
    requests: Ints  # positions in the caller's list
    text_of: Ints  # each request's place in `texts`
    passage_of: Ints  # and which passage of that text it is

    def documents(self, tokens: Tokens) -> Ints:
        """Each request's document among the tokens of `texts`."""
        return np.searchsorted(tokens.texts, self.text_of) + self.passage_of


def look_again(
    runs: Runs, found: Counted, documents: Ints, answer: Callable[[Wanted], list[Result]]
) -> list[Result]:
    """Load only the parts that hold these documents, a few at a time, and answer for each."""
    rows = found.documents.rows[documents]
    passages = documents - np.searchsorted(found.documents.rows, rows)
    order = np.argsort(rows, kind="stable")
    shares = np.split(order, np.searchsorted(rows[order], found.parts[1:, 2], side="right"))
    needed: dict[int, dict[int, tuple[Ints, int]]] = {}
    for (run, place, start), requests in zip(found.parts.tolist(), shares, strict=True):
        if len(requests):
            needed.setdefault(run, {})[place] = requests, start

    def jobs() -> Iterator[tuple[Part, Ints, int]]:
        for number, run in enumerate(islice(runs, max(needed, default=-1) + 1)):
            places = needed.get(number, {})
            for place, part in enumerate(islice(run, max(places, default=-1) + 1)):
                if place in places:
                    yield part, *places[place]

    def visit(job: tuple[Part, Ints, int]) -> list[tuple[int, Result]]:
        part, requests, start = job
        with collect_notes():  # they were made at the first reading
            batch = part.load()
        places = batch.rows.searchsorted(rows[requests] - start)
        positions, text_of = np.unique(places, return_inverse=True)
        wanted = Wanted(batch.texts[positions], requests, text_of, passages[requests])
        return list(zip(requests.tolist(), answer(wanted), strict=True))

    answers = dict(chain.from_iterable(stream(visit, jobs())))
    return [answers[request] for request in range(len(documents))]


def whole_texts(wanted: Wanted, rules: WordRules) -> list[str]:
    if rules.segment is None and wanted.texts.dtype == pl.String:
        return wanted.texts[wanted.text_of].to_list()
    tokens = tokenise(wanted.texts, rules)
    spans = tokens.document_spans()[wanted.documents(tokens)]
    return [str(tokens.written.data[start:end].data, "utf-8").strip() for start, end in spans]


def excerpts(
    wanted: Wanted, rules: WordRules, terms: Ints, term_of: Callable[[Keys], Ints], width: int
) -> list[Excerpt]:
    """For each request, the `width` characters of its document that show its term best."""
    tokens = tokenise(wanted.texts, rules)
    data = tokens.written.data
    text = str(data.data, "utf-8")
    words, extents = tokens.written.spans.astype(np.int64), tokens.document_spans()
    if len(text) < len(data):  # from offsets in bytes to offsets in characters
        trailing = np.flatnonzero(data >> 6 == 2)
        words, extents = (spans - np.searchsorted(trailing, spans) for spans in (words, extents))
    starts, ends = words.T.copy()
    token_terms = np.append(term_of(tokens.keys), -1).take(tokens.numbers)
    made = []
    for document, term in zip(wanted.documents(tokens), terms[wanted.requests], strict=True):
        own = slice(*tokens.bounds[document : document + 2])
        first, more = np.nonzero(token_terms[own] == term)
        hits = starts[own][first], ends[own][first + more]
        made.append(excerpt(text, extents[document], starts[own], ends[own], hits, width))
    return made


def excerpt(
    text: str, extent: Ints, starts: Ints, ends: Ints, hits: tuple[Ints, Ints], width: int
) -> Excerpt:
    """Centre on the first place where most occurrences fit, and cut between words."""
    hit_starts, hit_ends = hits
    low, high = int(starts[0]), int(ends[0])
    if len(hit_starts):
        # Half of the width is kept for context.
        fitting = hit_ends.searchsorted(hit_starts + width // 2, "right")
        best = (fitting - np.arange(len(fitting))).argmax()
        low, high = int(hit_starts[best]), int(hit_ends[max(fitting[best] - 1, best)])
    opening, close = extent.tolist()
    start = max(opening, min(low - max(width - (high - low), 0) // 2, close - width))
    start, end = min(start, low), min(close, max(start + width, high))
    if start > opening:
        start = int(starts[starts.searchsorted(start)])
    if end < close:
        end = int(ends[ends.searchsorted(end, "right") - 1])
    shown = text[start:end].lstrip()
    shift = end - len(shown)
    spans: list[tuple[int, int]] = []
    inside = slice(hit_starts.searchsorted(start), hit_ends.searchsorted(end, "right"))
    for left, right in zip(hit_starts[inside].tolist(), hit_ends[inside].tolist(), strict=True):
        # "ha ha ha" holds "ha ha" twice, overlapping; that is one span.
        left = spans.pop()[0] if spans and left - shift < spans[-1][1] else left - shift
        spans.append((left, right - shift))
    return Excerpt(shown.rstrip(), tuple(spans), bool(start > starts[0]), bool(end < ends[-1]))


def as_columns(found: list[Excerpt]) -> list[pl.Series]:
    """`text` and `spans`, for a table."""
    spans = [[list(span) for span in excerpt.spans] for excerpt in found]
    return [
        pl.Series("text", [excerpt.text for excerpt in found], pl.String),
        pl.Series("spans", spans, pl.List(pl.List(pl.Int64))),
    ]
