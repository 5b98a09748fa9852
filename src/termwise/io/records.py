"""JSON and JSON Lines."""

import io
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from termwise.base.arrays import Bytes
from termwise.base.compiled import kernel
from termwise.base.errors import TermwiseError
from termwise.base.names import listed
from termwise.io.frames import as_frame
from termwise.io.layout import Loaded, Table, text_table
from termwise.io.streams import Span, Stream

_OPENING = re.compile(rb"(?:\xef\xbb\xbf)?\s*(\[(?=\s*\{))?")
_SECOND_RECORD = re.compile(rb"\s*\{[^\n]*\}\s*\n\s*\{")
_QUOTE, _BACKSLASH = b'"\\'
_OPEN, _CLOSE = tuple(b"{["), tuple(b"}]")


@dataclass(frozen=True)
class _Records:
    stream: Stream
    start: int
    in_array: bool

    def __iter__(self) -> Iterator["_SomeRecords"]:
        whole = _whole_objects if self.in_array else _whole_lines
        last = None
        for last in self.stream.spans(self.start, whole):
            yield _SomeRecords(last, self.in_array)
        if self.in_array and not (last and last.read().rstrip().endswith(b"]")):
            raise TermwiseError(f"{self.stream.name} is cut short: its list has no closing ].")


@dataclass(frozen=True)
class _SomeRecords:
    span: Span
    in_array: bool

    def frame(self) -> tuple[pl.DataFrame, Sequence[str]]:
        data = self.span.read()
        if self.in_array:
            data = b"[" + data.strip().removeprefix(b",").removesuffix(b"]") + b"]"
        if not data.strip(b"[] \t\r\n"):
            return pl.DataFrame(), ()
        read = pl.read_json if self.in_array else pl.read_ndjson
        try:
            return flattened(read(io.BytesIO(data), infer_schema_length=None)), ()
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
            # Python's own JSON has NaN and half emoji, and its messages say where a fault is.
            return _from_objects(self._objects(), self.span.stream.name), ()

    def _objects(self) -> list[Any]:
        text, objects, at = self.span.text(), [], 0
        between = re.compile(r"[\s,\]]*" if self.in_array else r"[\s\ufeff]*")
        decoder = json.JSONDecoder(strict=False)
        try:
            while (at := between.match(text, at).end()) < len(text):  # type: ignore[union-attr]
                record, at = decoder.raw_decode(text, at)
                objects.append(record)
        except (json.JSONDecodeError, RecursionError) as error:
            place = self.span.place(len(text[:at].encode()))
            reason = getattr(error, "msg", "It is nested too deeply")
            raise TermwiseError(f"The record on {place} is not valid JSON: {reason}.") from error
        return objects


def open_json(stream: Stream, has_lines: bool) -> Table:
    head = stream.head(4_000_000)
    opening = _OPENING.match(head)
    assert opening is not None
    if opening[1] or has_lines or _SECOND_RECORD.match(head, opening.end()):
        records = _Records(stream, opening.end(), bool(opening[1]))
        return text_table(stream, records)
    try:
        whole = json.loads(stream.text(), strict=False)
    except (json.JSONDecodeError, RecursionError) as error:
        raise TermwiseError(f"{stream.name} is not valid JSON: {error}.") from error
    return text_table(stream, [Loaded(_from_document(whole, stream.name))])


def _from_document(whole: Any, name: str) -> pl.DataFrame:
    """The table in a list, in an object around a list, or in any of pandas' layouts."""
    if not isinstance(whole, dict):
        return _from_objects(whole if isinstance(whole, list) else [None], name)
    lists = {key: value for key, value in whole.items() if isinstance(value, list) and value}
    tables = [key for key, value in lists.items() if isinstance(value[0], dict)]
    if len(tables) > 1:
        raise TermwiseError(f"{name} holds several tables: {listed(tables)}. Save one alone.")
    if tables:
        return _from_objects(lists[tables[0]], name)
    if {"columns", "data"} <= lists.keys() and all(isinstance(r, list) for r in lists["data"]):
        names = [str(column) for column in lists["columns"]]
        return _from_objects([dict(zip(names, row, strict=False)) for row in lists["data"]], name)
    if whole and all(isinstance(value, dict) for value in whole.values()):
        rows = list(dict.fromkeys(key for value in whole.values() for key in value))
        if not all(key.isdigit() for key in rows):  # a record under each key
            return _from_objects([{"id": key} | record for key, record in whole.items()], name)
        return as_frame({key: [cells.get(row) for row in rows] for key, cells in whole.items()})
    if len(lists) == len(whole) and len(set(map(len, lists.values()))) == 1:
        return as_frame(lists)
    return _from_objects([whole], name)


def _from_objects(objects: list[Any], name: str) -> pl.DataFrame:
    if all(isinstance(one, str) for one in objects):
        return as_frame({"text": objects})
    if not all(isinstance(one, dict) for one in objects):
        raise TermwiseError(f'{name} must hold records, such as {{"text": "…", "group": "a"}}.')
    records = [dict(_fields(one)) for one in objects]
    names = dict.fromkeys(key for record in records for key in record)
    return as_frame({key: [record.get(key) for record in records] for key in names})


def _fields(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _fields(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def flattened(frame: pl.DataFrame) -> pl.DataFrame:
    """A nested field becomes a column of its own, such as `user.name`."""
    if pl.Struct not in frame.dtypes:
        return frame
    columns: dict[str, pl.Series] = {}
    for column in frame:
        if column.dtype == pl.Struct:
            columns |= {f"{column.name}.{inner.name}": inner for inner in column.struct.unnest()}
        else:
            columns[column.name] = column
    return flattened(pl.DataFrame(columns))


def _whole_lines(data: bytes) -> int:
    return data.rfind(b"\n") + 1 or data.rfind(b"\r") + 1


def _whole_objects(data: bytes) -> int:
    return _after_last_object(np.frombuffer(data, np.uint8))


@kernel
def _after_last_object(data: Bytes) -> int:
    at = depth = end = 0
    while at < len(data):
        byte = data[at]
        at += 1
        if byte == _QUOTE:
            while at < len(data) and data[np.uint64(at)] != _QUOTE:
                at += 2 if data[np.uint64(at)] == _BACKSLASH else 1
            at += 1
        elif byte in _OPEN:
            depth += 1
        elif byte in _CLOSE:
            depth -= 1
            if depth == 0:
                end = at
    return end
