"""JSON records as a frame. A nested field becomes a column of its own, such as `user.name`."""

import json
from collections import Counter
from itertools import chain
from typing import Any

import polars as pl

from termwise.base import limits
from termwise.base.notes import note
from termwise.io.frames import as_series
from termwise.io.layout import Needed, is_needed

_NAMING_KEYS = ("text", "tag", "name", "display_name", "screen_name")


def records_frame(records: list[dict[str, Any]], needed: Needed) -> pl.DataFrame:
    columns: dict[str, pl.Series] = {}

    def add(objects: list[dict[str, Any]], prefix: str, depth: int) -> None:
        uses = Counter(chain.from_iterable(objects))
        keys = [key for key in uses if is_needed(prefix + key, needed)]
        if len(columns) + len(keys) > limits.MAX_JSON_FIELDS:  # as where words or ids are keys
            common = [
                key for key in keys if uses[key] >= max(len(records) / 100, min(len(records), 2))
            ]
            if len(common) < len(keys):
                note("Fields that very few records have were left out.")
            keys = common
        for key in keys:
            values = [one.get(key) for one in objects]
            kinds = set(map(type, values)) - {type(None)}
            if dict in kinds:
                if depth < limits.MAX_JSON_DEPTH:
                    inner = [value if isinstance(value, dict) else {} for value in values]
                    add(inner, f"{prefix}{key}.", depth + 1)
                values = [None if isinstance(value, dict) else value for value in values]
            if kinds != {dict}:
                columns[prefix + key] = _column(values, kinds - {dict})

    add(records, "", 1)
    return pl.DataFrame(columns or {"text": pl.Series(dtype=pl.Null).clear(len(records))})


def _column(values: list[Any], kinds: set[type]) -> pl.Series:
    if list in kinds:
        values = [[*map(_item, value)] if isinstance(value, list) else value for value in values]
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
