"""Topics held in a table, in any of three layouts.

Wide: a row for each topic and a column for each word, perhaps after a column that names topics.
Tall: a column headed "term" or "word", then a column for each topic.
Long: columns "topic", "term" and a weight, as tidytext and topica write them.
"""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from termwise.base.arrays import Floats, Ints
from termwise.base.errors import TermwiseError
from termwise.base.names import loosely
from termwise.labels.importers import weight_tables
from termwise.labels.importers.weight_tables import WeightTable, as_floats
from termwise.labels.model import TopicModel
from termwise.scoring.checks import sum_to_one

WORD_HEADINGS = ("term", "word", "token", "vocab", "vocabulary", "feature", "terms", "words")
# What pandas, R and our own reader call a column that has no name.
_NO_HEADING = re.compile(r"|unnamed: 0|\.\.\.1|column 1")
_TOPIC_HEADING = re.compile(r"topic[ _]?(id|no|number)?|id|index|x")
_NUMBERED = re.compile(r"(?:topic|column|v|x|)[ _.#]*(-?\d{1,9})", re.IGNORECASE)


def from_frame(frame: Any) -> TopicModel:
    return _from_table(weight_tables.from_frame(frame))


def from_table_file(path: Path) -> TopicModel:
    return _from_table(weight_tables.from_file(path, _is_header))


def _is_header(first_row: list[str]) -> bool:
    """np.savetxt writes no header, and pandas may write one of column numbers."""
    if first_row[0] == "column 1" or _are_placeholders(first_row):
        return True
    return bool(np.isnan(as_floats(pl.Series(first_row))).any())


def _from_table(table: WeightTable) -> TopicModel:
    if not table.height:
        raise TermwiseError("The table of topics has no rows.")
    headings = [name.strip().lower() for name in table.headings]
    first = int(bool(_NO_HEADING.fullmatch(headings[0])))  # after any index
    if (place := _text_column(table, headings, WORD_HEADINGS)) is not None:
        if "topic" in headings and len(headings) == first + 3:
            topic = headings.index("topic")
            (weight,) = set(range(first, first + 3)) - {place, topic}
            values = table.numbers(weight, weight + 1)[:, 0]
            return _from_long(table.column(topic), table.column(place), values, headings[weight])
        topics, values = _numbers_beside(table, first, place)
        values, words = _without_total(values, _words(table.column(place)))
        return _with_topics(TopicModel(values.T, words), pl.Series(topics))
    start = 0
    while start < min(2, len(headings) - 1) and _names_rows(table, start):
        start += 1  # a column of topics may follow an index
    place = _text_column(table, headings, ("topic", "name", "label"))
    if place is None and not start:
        place = _topic_numbers(table, headings)
    if place is None and not start:
        return _from_wide(table.headings, table.numbers(0))
    place = start - 1 if place is None else place
    names, values = _numbers_beside(table, start, place)
    values, labels = _without_total(values, table.column(place))
    return _with_topics(_from_wide(names, values), labels)


def _text_column(table: WeightTable, headings: list[str], wanted: tuple[str, ...]) -> int | None:
    """A column of numbers under such a heading is a word's, not the one that is meant."""
    places = (place for place, heading in enumerate(headings) if heading in wanted)
    return next((place for place in places if _is_text(table.column(place))), None)


def _numbers_beside(table: WeightTable, start: int, place: int) -> tuple[list[str], Floats]:
    """The headings and cells of the columns from `start` on, but for the one at `place`."""
    if place <= start:
        start = max(start, place + 1)
        return table.headings[start:], table.numbers(start)
    after = table.headings[place + 1 :]
    blocks = [table.numbers(start, place), *([table.numbers(place + 1)] if after else [])]
    return table.headings[start:place] + after, np.hstack(blocks)


def _without_total(values: Floats, labels: pl.Series) -> tuple[Floats, pl.Series]:
    """A spreadsheet's last row may add up the others."""
    is_total = str(labels[-1]).strip().lower() in ("total", "sum", "grand total")
    if is_total and np.allclose(values[:-1].sum(axis=0), values[-1], rtol=0.01):
        return values[:-1], labels[:-1]
    return values, labels


def _is_text(column: pl.Series) -> bool:
    """Whether most cells are not numbers. A stray one is a fault, for `numbers` to name."""
    return not column.dtype.is_numeric() and bool(np.isnan(as_floats(column)).mean() > 0.5)


def _names_rows(table: WeightTable, place: int) -> bool:
    """Whether a column says which topic each row is. "topic" and "id" can be words too."""
    heading, column = loosely(table.headings[place]), table.column(place)
    has_header = table.headings[:2] != ["column 1", "column 2"]
    if _is_text(column) or (place == 0 and has_header and _NO_HEADING.fullmatch(heading)):
        return True
    cells = as_floats(column)
    if not (_TOPIC_HEADING.fullmatch(heading) or _NO_HEADING.fullmatch(heading)):
        return False
    if np.any(cells % 1) or len(np.unique(cells)) < len(cells):
        return False
    counts_up = cells[0] <= 1 and np.all(np.diff(cells) == 1)
    return bool(counts_up or np.any(as_floats(table.cells(slice(place + 1, place + 9))) % 1))


def _topic_numbers(table: WeightTable, headings: list[str]) -> int | None:
    """The place of a later column "topic", if it has distinct whole numbers beside fractions."""
    if "topic" not in headings:
        return None
    place = headings.index("topic")
    cells, first_columns = as_floats(table.column(place)), as_floats(table.cells(slice(1, 9)))
    are_numbers = not np.any(cells % 1) and len(np.unique(cells)) == len(cells)
    return place if are_numbers and np.any(first_columns % 1) else None


def _from_wide(headings: list[str], values: Floats) -> TopicModel:
    if values.shape[0] > values.shape[1] and not sum_to_one(values.sum(axis=1)):
        raise TermwiseError(
            f"The table looks transposed: it has {values.shape[0]:,} rows but only "
            f"{values.shape[1]:,} columns. Put topics in rows and words in columns, or else head "
            "the column of words 'term'."
        )
    return TopicModel(values, None if _are_placeholders(headings) else headings)


def _are_placeholders(headings: list[str]) -> bool:
    """As in 0, 1, 2 or V1, V2, V3."""
    numbers = _numbering(headings)
    return numbers is not None and numbers[0] <= 2 and bool(np.all(np.diff(numbers) == 1))


def _from_long(topics: pl.Series, words: pl.Series, values: Floats, heading: str) -> TopicModel:
    if topics.null_count():
        raise TermwiseError(f"Row {topics.is_null().arg_true()[0] + 1} names no topic.")
    labels, terms = topics.unique(maintain_order=True), _words(words).unique(maintain_order=True)
    rows, columns = _places_in(topics.cast(pl.String), labels), _places_in(_words(words), terms)
    if (repeated := pl.Series(rows * len(terms) + columns).is_duplicated()).any():
        row = repeated.arg_true()[0]
        raise TermwiseError(
            f"Topic {topics[row]} lists {words[row]!r} twice. Give one weight for each pair."
        )
    # A pair that is left out has no weight, which among logs is minus infinity.
    matrix = np.full((len(labels), len(terms)), -np.inf if values.max() < 0 else 0.0)
    matrix[rows, columns] = values
    are_shares = heading.startswith(("beta", "prob", "phi")) and values.min() >= 0
    if are_shares and len(values) < matrix.size and matrix.sum(axis=1).min() < 0.9:
        raise TermwiseError(
            "The table holds only some of each topic's words: their probabilities do not sum to 1. "
            "FREX needs them all, so export the table before taking its top words."
        )
    return _with_topics(TopicModel(matrix, terms), labels)


def _places_in(values: pl.Series, distinct: pl.Series) -> Ints:
    codes = values.cast(pl.Enum(distinct.cast(pl.String))).to_physical()
    return codes.to_numpy().astype(np.int64)


def _words(column: pl.Series) -> pl.Series:
    column = column.cast(pl.String).replace("", None)
    if column.null_count():
        raise TermwiseError(
            f"Row {column.is_null().arg_true()[0] + 1} of column {column.name!r} has no word. If "
            "pandas read it, pass keep_default_na=False, or words such as 'null' become NaN."
        )
    return column


def _with_topics(source: TopicModel, labels: pl.Series) -> TopicModel:
    """Labels such as 3 or "Topic 3" are the topics' numbers; any others are their names."""
    texts = labels.cast(pl.String).to_list()
    numbers = _numbering(texts)
    if numbers is None:
        return replace(source, names=[text or None for text in texts])
    if len(set(numbers)) < len(numbers):
        raise TermwiseError("Two topics have the same number. Give each its own.")
    return replace(source, numbers=numbers)


def _numbering(texts: list[str]) -> list[int] | None:
    numbers = []
    for text in texts:
        if not (match := _NUMBERED.fullmatch((text or "").strip().removesuffix(".0"))):
            return None
        numbers.append(int(match[1]))
    return numbers
