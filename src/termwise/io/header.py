"""Where the column names of a sheet are, and where its data begin."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest

from termwise.base.errors import TermwiseError
from termwise.base.names import loosely
from termwise.base.notes import note
from termwise.io.frames import MISSING_WORDS, as_list, literal_name
from termwise.io.layout import Layout
from termwise.io.text_column import TEXT_NAMES

HEADER_SEARCH_ROWS = 60
_VALUE = re.compile(r"[-+]?\d[-+\d\s.,:/TZ]*( ?[AP]M.*)?")  # a number or a date


def find_header(rows: Sequence[Sequence[str]], layout: Layout, name: str) -> tuple[list[str], int]:
    """The column names among a sheet's first rows, and how many rows come before the data."""
    rows = [[cell.strip().lstrip("\ufeff") for cell in row] for row in rows]
    if not any(map(any, rows)):
        raise TermwiseError(f"There is no text: {name} is empty.")
    if layout.header_row is None:
        place = _header_place(rows, layout.text)
        if place == 0 and _starts_with_data(rows, layout.text):
            place = -1
            note(
                "Row 1 looks like data, so the columns are called 'column 1', 'column 2' and so "
                "on. If it is the header, give `header_row=1`."
            )
        elif any(map(any, rows[:place])):
            note(f"Row {place + 1} was taken as the header; `header_row=` names another.")
        elif len(rows[place]) == 1 and len(rows[place][0].split()) > 3:
            note("Row 1 was taken as the header; if it is a text, give `header_row=0`.")
    else:
        place = layout.header_row - 1
        if place >= len(rows):
            raise TermwiseError(f"`header_row=` is {place + 1}, but {name} has fewer rows.")
    cells = list(rows[place]) if place >= 0 else []
    start = place + 1
    if marked := [
        at for at, row in enumerate(rows[start : start + 2]) if '{"ImportId"' in "".join(row)
    ]:
        note("The rows that Qualtrics adds under the header were skipped.")
        start += marked[-1] + 1
    elif layout.header_row is None and _is_second_header(cells, rows[start:]):
        note(
            f"Row {start + 1} holds questions or headings, and was skipped. If it is data, give "
            f"`header_row={start}`."
        )
        if _is_survey_monkey(rows[start]):  # a question's parts have no name above
            cells = [name or part for name, part in zip_longest(cells, rows[start], fillvalue="")]
        start += 1
    width = max(_width(row) for row in rows[max(place, 0) :])
    return _distinct(cells[:width] if cells else [""] * width), start


def _starts_with_data(rows: Sequence[Sequence[str]], text: str | Sequence[str] | None) -> bool:
    """Whether the first row has a text, a label or number like those below it, and no heading."""
    first, *others = rows
    if first in others or _text_names(text) & set(map(loosely, first)):
        return False
    has_text = has_value = False
    for cell, below in zip(first, zip_longest(*others, fillvalue=""), strict=False):
        filled = _filled(below)
        if cell in filled or (_VALUE.fullmatch(cell) and _are_values(filled)):
            has_value = True
        elif _are_values(filled) or len(filled) > 5 * len(set(filled)):
            return False  # a heading over numbers, or over a few labels
        else:
            has_text |= len(cell.split()) > 3
    return has_text and has_value


def _filled(cells: Sequence[str]) -> list[str]:
    return [cell for cell in cells if cell.lower() not in MISSING_WORDS]


def _are_values(cells: list[str]) -> bool:
    return len(cells) >= 3 and all(map(_VALUE.fullmatch, cells))


def _text_names(text: str | Sequence[str] | None) -> set[str]:
    return {loosely(str(one)) for one in as_list(text or TEXT_NAMES)}


def _is_second_header(names: list[str], rows: Sequence[Sequence[str]]) -> bool:
    """Survey tools put each question under its column's name. It takes two signs of that."""
    if rows and _is_survey_monkey(rows[0]):
        return True
    signs = set()
    for name, (cell, *below) in zip(names, zip_longest(*rows, fillvalue=""), strict=False):
        filled = _filled(below)
        if _VALUE.fullmatch(cell) or cell in filled:
            return False
        if cell.lower() in MISSING_WORDS:
            continue
        is_name = re.sub(r"[\W_]", "", cell.lower()) == re.sub(r"[\W_]", "", name.lower())
        is_over_labels = "?" in cell and len(filled) > 3 * len(set(filled))
        if _are_values(filled) or is_name or is_over_labels:
            signs.add(cell)
        if is_over_labels and len(cell.split()) > 2 and len(filled) > 5 * len(set(filled)):
            signs.add("a question over a few labels")
    return len(signs) >= 2


def _is_survey_monkey(row: Sequence[str]) -> bool:
    return "Open-Ended Response" in row or ("Response" in row and not row[0])


def _width(row: Sequence[str]) -> int:
    return max((place for place, cell in enumerate(row, 1) if cell), default=0)


def _header_place(rows: Sequence[Sequence[str]], text: str | Sequence[str] | None) -> int:
    if len(rows) > 1 and _is_survey_monkey(rows[1]) and sum(map(bool, rows[0])) > 1:
        return 0
    # pandas and R leave the first column without a name.
    filled = [sum(map(bool, row)) + (len(row) > 1 and not row[0] and bool(row[1])) for row in rows]
    sizes = sorted(size for size in filled if size)
    usual = sizes[len(sizes) // 2]
    if filled[:2] == [1, 0]:  # a title, perhaps over rows that are mostly unanswered
        usual = max(usual, min(sizes[-1], 2))
    full = next(place for place, size in enumerate(filled) if size >= usual)
    # A title is much narrower than the table, or has an empty row under it.
    after_gap = max((place + 1 for place in range(full) if not filled[place]), default=0)
    likely = next(place for place in range(after_gap, full + 1) if 2 * filled[place] > usual)
    # Under a true header the rows are even. One column of texts with commas in them is not.
    widths = [len(row) for row in rows[likely:] if any(row)]
    if widths.count(widths[0]) < 0.7 * len(widths):
        likely = next(place for place in range(after_gap, full + 1) if filled[place])

    wanted = _text_names(text)
    named = [place for place, row in enumerate(rows) if wanted & set(map(loosely, row))]
    if not text:  # "text" may also be a value, so it counts only where a table could begin
        named = [place for place in named if place == 0 or not filled[place - 1]]
    return likely if likely in named or not named else named[0]


def _distinct(cells: Sequence[str]) -> list[str]:
    names: dict[str, None] = {}
    seen: Counter[str] = Counter()
    for place, cell in enumerate(cells, 1):
        name = base = literal_name(" ".join(cell.split())) or f"column {place}"
        while name in names:
            seen[base] += 1
            name = f"{base} ({seen[base] + 1})"
        names[name] = None
    return list(names)
