"""A second look at the input, for the texts of some documents."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, TypeVar

import numpy as np
import polars as pl

from termwise.base.arrays import Ints
from termwise.base.notes import collect_notes
from termwise.corpus.batches import Batch, Part, Runs
from termwise.corpus.counting import Counted
from termwise.corpus.repeats.edits import Edits
from termwise.text.tokens import Tokens, prepared, tokenise
from termwise.text.words import WordRules

T = TypeVar("T")


@dataclass(frozen=True)
class Wanted:
    """Some texts, and the requests that they answer."""

    texts: pl.Series
    requests: Ints  # as the caller numbered them
    text_of: Ints  # each request's place in `texts`
    passage_of: Ints  # and which passage of that text it is

    def documents(self, tokens: Tokens) -> Ints:
        """Each request's document among the tokens of `texts`."""
        return np.searchsorted(tokens.texts, self.text_of) + self.passage_of


@dataclass(frozen=True)
class _NeededParts:
    """Some parts of a run, each with its requests: their numbers, rows and passages."""

    run: Iterable[Part]
    requests: dict[int, Ints]

    def __iter__(self) -> Iterator[tuple[Part, Ints]]:
        for place, part in enumerate(islice(self.run, max(self.requests) + 1)):
            if place in self.requests:
                yield part, self.requests[place]


def look_again(
    runs: Runs, found: Counted, documents: Ints, requests: Ints, answer: Callable[[Wanted], T]
) -> tuple[Callable[[Any], list[T]], Iterator[Iterable[Any]]]:
    """What a store needs to load only the parts that hold these documents, and to answer for a
    batch of them at a time: a function, and the runs to call it on."""
    order = np.argsort(documents, kind="stable")
    rows = found.documents.rows[documents[order]]
    passages = documents[order] - np.searchsorted(found.documents.rows, rows)
    table = np.column_stack([requests[order], rows, passages])
    shares = np.split(table, np.searchsorted(rows, found.parts[1:, 2], side="right"))
    needed: dict[int, dict[int, Ints]] = {}
    for (run, place, start), share in zip(found.parts.tolist(), shares, strict=True):
        if len(share):
            needed.setdefault(run, {})[place] = share - [0, start, 0]
    numbered = enumerate(islice(runs, max(needed, default=-1) + 1))
    jobs = (_NeededParts(run, needed[number]) for number, run in numbered if number in needed)
    return partial(_visit, answer=answer), jobs


def whole_texts(wanted: Wanted, rules: WordRules) -> list[str]:
    if rules.segment is None and wanted.texts.dtype == pl.String:
        return prepared(wanted.texts, rules)[0][wanted.text_of].to_list()
    tokens = tokenise(wanted.texts, rules)
    spans = tokens.document_spans()[wanted.documents(tokens)]
    return [str(tokens.written.data[start:end].data, "utf-8").strip() for start, end in spans]


def with_tokens(
    wanted: Wanted, function: Callable[[Tokens, Ints], T], rules: WordRules, edits: Edits
) -> T:
    tokens = edits.as_counted(tokenise(wanted.texts, rules))
    positions = np.full(len(tokens.texts), -1)
    positions[wanted.documents(tokens)] = wanted.requests
    return function(tokens, positions)


def _visit(job: tuple[Part, Ints], answer: Callable[[Wanted], T]) -> list[T]:
    part, table = job
    with collect_notes():  # they were made at the first reading
        batch = part.load()
    rows = np.unique(table[:, 1])
    answers = []
    for piece in Batch(rows, batch.texts[batch.rows.searchsorted(rows)], pl.DataFrame()).pieces():
        own = table[slice(*table[:, 1].searchsorted([piece.rows[0], piece.rows[-1] + 1]))]
        text_of = piece.rows.searchsorted(own[:, 1])
        answers.append(answer(Wanted(piece.texts, own[:, 0], text_of, own[:, 2])))
    return answers
