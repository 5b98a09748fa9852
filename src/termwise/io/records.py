"""JSON and JSON Lines, by Python's own parser, which also takes NaN and half an emoji."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import polars as pl

from termwise.base import limits
from termwise.base.errors import TermwiseError
from termwise.io.fields import records_frame
from termwise.io.frames import as_frame
from termwise.io.layout import Layout
from termwise.io.pieces import Needed, SeparateRuns, Table
from termwise.io.sheets import choose_table
from termwise.io.streams import Span, Stream

# Twitter's archive assigns its list to a JavaScript variable.
_OPENING = re.compile(rb"(?:\xef\xbb\xbf)?(?:window\.YTD\.[\w.]+ =)?\s*(\[(?=\s*\{))?")
_SECOND_LINE = re.compile(rb"\s*\{[^\n]*\}\s*\n\s*\{")
_BETWEEN = re.compile(r"[\s,\ufeff]*")
_DECODER = json.JSONDecoder(strict=False)


@dataclass(frozen=True)
class _JsonLines:
    """JSON Lines, which can be cut at any line."""

    stream: Stream

    def __iter__(self) -> Iterator["_SpanOfLines"]:
        spans = self.stream.spans(0, lambda data: data.rfind(b"\n") + 1 or data.rfind(b"\r") + 1)
        return map(_SpanOfLines, spans)


@dataclass(frozen=True)
class _SpanOfLines:
    span: Span

    def frame(self, needed: Needed = None) -> pl.DataFrame:
        records, _ = _decode(self.span.text(), self.span, is_last=True)
        return _Records(records, self.span.stream.file.name).frame(needed)


@dataclass(frozen=True)
class _Records:
    records: list[Any]
    name: str

    def frame(self, needed: Needed = None) -> pl.DataFrame:
        if self.records and all(isinstance(one, str) for one in self.records):
            return as_frame({"text": self.records})
        if not all(isinstance(one, dict) for one in self.records):
            raise TermwiseError(
                f'{self.name} must hold records, such as {{"text": "…", "group": "a"}}.'
            )
        return records_frame(self.records, needed)


@dataclass(frozen=True)
class _JsonList:
    """A list of records. Only parsing shows where each ends, so they are read in order."""

    stream: Stream
    start: int

    def __iter__(self) -> Iterator[_Records]:
        name, rest = self.stream.file.name, ""
        for span in self.stream.spans(self.start, lambda data: data.rfind(b"}") + 1):
            records, rest = _decode(rest + span.text(), span, is_last=False)
            if len(rest) > limits.MAX_DOCUMENT_BYTES:
                raise limits.too_large(f"A record in {name}")
            yield _Records(records, name)
        if rest.strip() != "]":
            raise TermwiseError(f"{name} is cut short: its list has no closing ].")


def _decode(text: str, span: Span, is_last: bool) -> tuple[list[Any], str]:
    """The records in a text that ends as `span` does, and what is left of it."""
    records, at = [], 0
    try:
        while (at := _BETWEEN.match(text, at).end()) < len(text):  # type: ignore[union-attr]
            record, at = _DECODER.raw_decode(text, at)
            records.append(record)
    except (ValueError, RecursionError) as error:
        reason = getattr(error, "msg", "It is nested too deeply, or has too long a number")
        is_cut = reason.startswith("Unterminated") or getattr(error, "pos", 0) >= len(text)
        if is_last or not (is_cut or text[at:].strip() == "]"):
            fault = at if is_cut else getattr(error, "pos", at)
            place = span.place(span.size - len(text[fault:].encode()))
            raise TermwiseError(f"The record on {place} is not valid JSON: {reason}.") from error
    return records, text[at:]


def open_json(stream: Stream, layout: Layout, has_lines: bool) -> Table:
    name, head = stream.file.name, stream.head(4_000_000)
    opening = _OPENING.match(head)
    assert opening is not None
    if opening[1]:
        return Table([_JsonList(stream, opening.end())])
    if has_lines or _SECOND_LINE.match(head, opening.end()):
        return Table(SeparateRuns(_JsonLines(stream)) if stream.seekable else [_JsonLines(stream)])
    text = stream.text(limits.MAX_WHOLE_FILE_BYTES)
    found, _ = _decode(text, Span(stream, 0, len(text.encode()), b""), is_last=True)
    whole = found[0] if len(found) == 1 else found
    lists = dict(_record_lists(whole)) or {"": _as_records(whole)}
    frames = {key: _Records(records, name).frame() for key, records in lists.items()}
    return Table.of(frames[choose_table(frames, layout.sheet, name)])


def _record_lists(whole: Any, prefix: str = "") -> Iterator[tuple[str, list[Any]]]:
    """The lists of records in an object, or in an object inside it."""
    for key, value in whole.items() if isinstance(whole, dict) else ():
        if isinstance(value, list) and value and all(isinstance(one, dict) for one in value):
            yield prefix + key, value
        elif not prefix and len(whole) < 20:  # a longer one has a record under each key
            yield from _record_lists(value, f"{key}.")


def _as_records(whole: Any) -> list[Any]:
    """The rows of a list, of an object with a record under each key, or of pandas' layouts."""
    if not isinstance(whole, dict):
        return whole if isinstance(whole, list) else [None]
    lists = {key: value for key, value in whole.items() if isinstance(value, list) and value}
    if {"columns", "data"} <= lists.keys() and all(isinstance(r, list) for r in lists["data"]):
        return [dict(zip(map(str, lists["columns"]), row, strict=False)) for row in lists["data"]]
    if whole and all(isinstance(value, dict) for value in whole.values()):
        rows = list(dict.fromkeys(key for value in whole.values() for key in value))
        if not all(key.isdigit() for key in rows):
            return [{"id": key} | record for key, record in whole.items()]
        return [{key: cells.get(row) for key, cells in whole.items()} for row in rows]
    if len(lists) == len(whole) and len(set(map(len, lists.values()))) == 1:
        return [dict(zip(lists, row, strict=True)) for row in zip(*lists.values(), strict=True)]
    return [whole]
