"""JSON records as a frame. A nested field becomes a column of its own, such as `user.name`."""

import json
from collections import Counter
from itertools import chain
from types import NoneType
from typing import Any

import polars as pl

from termwise.base import limits
from termwise.base.notes import note
from termwise.io.frames import as_series, literal_name
from termwise.io.pieces import Needed, is_needed

_NO_FIELDS: dict[str, Any] = {}
_NAMING_KEYS = ("text", "tag", "name", "display_name", "screen_name")


def records_frame(records: list[dict[str, Any]], needed: Needed) -> pl.DataFrame:
    columns: dict[str, pl.Series] = {}

    def add(objects: list[dict[str, Any]], prefix: str, depth: int) -> None:
        present = dict.fromkeys(chain.from_iterable(objects))
        keys = [key for key in present if is_needed(prefix + key, needed)]
        if len(columns) + len(keys) > limits.MAX_JSON_FIELDS:  # as where words or ids are keys
            keys = _common(keys, objects)
        for key in keys:
            values = [one.get(key) for one in objects]
            kinds = set(map(type, values))
            if dict in kinds and depth < limits.MAX_JSON_DEPTH:
                inner = [one if type(one) is dict else _NO_FIELDS for one in values]
                add(inner, f"{prefix}{key}.", depth + 1)
            if kinds - {NoneType} != {dict}:
                columns[literal_name(prefix + key)] = _column(values, kinds - {NoneType})

    add(records, "", 1)
    if records and not columns:  # a frame has rows only if it has a column
        columns["text"] = pl.Series(dtype=pl.Null).clear(len(records))
    return pl.DataFrame(columns)


def _common(keys: list[str], objects: list[dict[str, Any]]) -> list[str]:
    uses, least = (
        Counter(chain.from_iterable(objects)),
        max(len(objects) / 100, min(len(objects), 2)),
    )
    common = [key for key in keys if uses[key] >= least]
    if len(common) < len(keys):
        note("Fields that very few records have were left out.")
    return common


def _column(values: list[Any], kinds: set[type]) -> pl.Series:
    if dict in kinds:  # their fields are columns already
        values, kinds = [None if isinstance(one, dict) else one for one in values], kinds - {dict}
    if list in kinds:
        values = [[*map(_item, one)] if one and isinstance(one, list) else one for one in values]
        if kinds != {list}:  # Telegram gives a text as a list where part of it is a link or bold
            values = [" ".join(value) if isinstance(value, list) else value for value in values]
    if len(kinds) > 1 and kinds != {int, float}:
        values = [value if isinstance(value, str | None) else json.dumps(value) for value in values]
    return as_series(values, "A field")


def _item(value: Any) -> str:
    """An entry of a list, as text. An object, such as a hashtag, goes by its name."""
    if isinstance(value, dict):
        value = next((value[key] for key in _NAMING_KEYS if key in value), "")
    return "" if value is None or isinstance(value, list | dict) else str(value)
