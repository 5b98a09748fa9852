"""JSON and JSON Lines, by Python's own parser, which also takes NaN and half an emoji."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import polars as pl

from termwise.base import limits
from termwise.base.errors import TermwiseError
from termwise.base.names import listed
from termwise.io.frames import as_frame
from termwise.io.layout import Loaded, Separately, Table
from termwise.io.streams import Span, Stream

_OPENING = re.compile(rb"(?:\xef\xbb\xbf)?\s*(\[(?=\s*\{))?")
_SECOND_LINE = re.compile(rb"\s*\{[^\n]*\}\s*\n\s*\{")
_BETWEEN = re.compile(r"[\s,\ufeff]*")
_DECODER = json.JSONDecoder(strict=False)


@dataclass(frozen=True)
class _Lines:
    """JSON Lines, which can be cut at any line."""

    stream: Stream

    def __iter__(self) -> Iterator["_SomeLines"]:
        spans = self.stream.spans(0, lambda data: data.rfind(b"\n") + 1 or data.rfind(b"\r") + 1)
        return map(_SomeLines, spans)


@dataclass(frozen=True)
class _SomeLines:
    span: Span

    def frame(self) -> pl.DataFrame:
        records, _ = _decode(self.span.text(), self.span, is_last=True)
        return _from_records(records, self.span.stream.file.name)


@dataclass(frozen=True)
class _List:
    """A list of records. Only parsing shows where each ends, so they are read in order."""

    stream: Stream
    start: int

    def __iter__(self) -> Iterator[Loaded]:
        name, rest = self.stream.file.name, ""
        for span in self.stream.spans(self.start, lambda data: data.rfind(b"}") + 1):
            records, rest = _decode(rest + span.text(), span, is_last=False)
            if len(rest) > limits.MAX_DOCUMENT_BYTES:
                raise limits.too_large(f"A record in {name}", len(rest))
            yield Loaded(_from_records(records, name))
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
            place = span.place(span.size - len(text[at:].encode()))
            raise TermwiseError(f"The record on {place} is not valid JSON: {reason}.") from error
    return records, text[at:]


def open_json(stream: Stream, has_lines: bool) -> Table:
    name, head = stream.file.name, stream.head(4_000_000)
    opening = _OPENING.match(head)
    assert opening is not None
    if opening[1]:
        return Table([_List(stream, opening.end())])
    if has_lines or _SECOND_LINE.match(head, opening.end()):
        return Table(Separately(_Lines(stream)) if stream.seekable else [_Lines(stream)])
    text = stream.text()
    try:
        return Table([[Loaded(_from_document(_DECODER.decode(text), name))]])
    except (json.JSONDecodeError, RecursionError) as error:
        raise TermwiseError(f"{name} is not valid JSON: {error}.") from error


def _from_document(whole: Any, name: str) -> pl.DataFrame:
    """The table in a list, in an object around a list, or in any of pandas' layouts."""
    if not isinstance(whole, dict):
        return _from_records(whole if isinstance(whole, list) else [None], name)
    lists = {key: value for key, value in whole.items() if isinstance(value, list) and value}
    tables = [key for key, value in lists.items() if isinstance(value[0], dict)]
    if len(tables) > 1:
        raise TermwiseError(f"{name} holds several tables: {listed(tables)}. Save one alone.")
    if tables:
        return _from_records(lists[tables[0]], name)
    if {"columns", "data"} <= lists.keys() and all(isinstance(r, list) for r in lists["data"]):
        names = [str(column) for column in lists["columns"]]
        return _from_records([dict(zip(names, row, strict=False)) for row in lists["data"]], name)
    if whole and all(isinstance(value, dict) for value in whole.values()):
        rows = list(dict.fromkeys(key for value in whole.values() for key in value))
        if not all(key.isdigit() for key in rows):  # a record under each key
            return _from_records([{"id": key} | record for key, record in whole.items()], name)
        return as_frame({key: [cells.get(row) for row in rows] for key, cells in whole.items()})
    if len(lists) == len(whole) and len(set(map(len, lists.values()))) == 1:
        return as_frame(lists)
    return _from_records([whole], name)


def _from_records(records: list[Any], name: str) -> pl.DataFrame:
    if records and all(isinstance(one, str) for one in records):
        return as_frame({"text": records})
    if not all(isinstance(one, dict) for one in records):
        raise TermwiseError(f'{name} must hold records, such as {{"text": "…", "group": "a"}}.')
    records = [dict(_fields(one)) for one in records]
    names = dict.fromkeys(key for record in records for key in record)
    return as_frame({key: [record.get(key) for record in records] for key in names})


def _fields(record: dict[str, Any], prefix: str = "") -> Iterable[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _fields(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
