"""JSON records as a frame. A nested field becomes a column of its own, such as `user.name`."""

from collections import Counter
from functools import cache
from itertools import chain
from typing import Any

import polars as pl

from termwise.base import limits
from termwise.base.names import loosely
from termwise.base.notes import note
from termwise.io.frames import as_series
from termwise.io.layout import Needed

_NAMING_KEYS = ("text", "tag", "name", "display_name", "screen_name")


def records_frame(records: list[dict[str, Any]], needed: Needed) -> pl.DataFrame:
    @cache
    def is_needed(name: str) -> bool:
        return needed is None or any(one.startswith(loosely(name)) for one in needed)

    def flatten(record: dict[str, Any], prefix: str, depth: int, flat: dict[str, Any]) -> Any:
        for key, value in record.items():
            if not is_needed(name := prefix + key):
                continue
            if not isinstance(value, dict):
                flat[name] = value
            elif depth < limits.MAX_JSON_DEPTH:
                flatten(value, f"{name}.", depth + 1, flat)
        return flat

    rows = [flatten(record, "", 1, {}) for record in records]
    uses = Counter(chain.from_iterable(rows))
    names = list(uses)
    if len(names) > limits.MAX_JSON_FIELDS:  # as where words or identifiers are keys
        least = max(len(rows) / 100, min(len(rows), 2))
        names = [name for name in names if uses[name] >= least]
        if len(names) < len(uses):
            note("Fields that under 1% of the records have were left out.")
    columns = [_column([row.get(name) for row in rows]).alias(name) for name in names]
    return pl.DataFrame(columns or [pl.Series("text", dtype=pl.Null).clear(len(rows))])


def _column(values: list[Any]) -> pl.Series:
    kinds = set(map(type, values)) - {type(None)}
    if list in kinds:
        values = [[*map(_item, value)] if isinstance(value, list) else value for value in values]
        if kinds != {list}:  # Telegram gives a text as a list where part of it is a link or bold
            values = [" ".join(value) if isinstance(value, list) else value for value in values]
    if len(kinds) > 1 and kinds != {int, float}:
        values = [value if value is None else str(value) for value in values]
    return as_series(values, "A field")


def _item(value: Any) -> str:
    """An entry of a list, as text. An object, such as a hashtag, goes by its name."""
    if isinstance(value, dict):
        value = next((value[key] for key in _NAMING_KEYS if key in value), "")
    return "" if value is None or isinstance(value, list | dict) else str(value)
