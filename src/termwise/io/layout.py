"""What every kind of table file has in common, and where the header of a sheet is."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Protocol

import polars as pl

from termwise.base.errors import TermwiseError, check_choice, check_whole
from termwise.base.names import loosely
from termwise.base.notes import note
from termwise.io.frames import TEXT_NAMES

HEADER_SEARCH_ROWS = 60
_SEPARATORS = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "space": " ", "none": "\n"}


@dataclass(frozen=True)
class Layout:
    """What the user has said about a file."""

    text: str | None = None
    encoding: str | None = None
    separator: str | None = None
    quotes: str | None = None
    sheet: str | int | None = None
    header_row: int | None = None

    def __post_init__(self) -> None:
        if self.separator is not None:
            separator = _SEPARATORS.get(str(self.separator).lower(), str(self.separator))
            if len(separator) != 1 or not "\0" < separator <= "\x7f" or separator in '"\r':
                raise TermwiseError(
                    f"`separator=` must be one ASCII character, tab or none; got {separator!r}."
                )
            object.__setattr__(self, "separator", separator)
        if self.quotes is not None:
            check_choice("`quotes=`", self.quotes, ["double", "backslash", "none"])
        if self.header_row is not None:
            check_whole("`header_row=`", self.header_row, 0)


class Piece(Protocol):
    """Says where some rows of a table are."""

    def frame(self) -> pl.DataFrame: ...


@dataclass(frozen=True)
class Table:
    """An opened file. It holds no handle, so its runs can be sent to other machines."""

    runs: Iterable[Iterable[Piece]]  # the pieces of one run can only be reached in order
    typed: bool = False  # the file itself says which columns are numbers and dates
    name: str | None = None  # of its file, where that is one of several

    def pieces(self) -> Iterator[Piece]:
        return chain.from_iterable(self.runs)


class Separately:
    """Pieces that can each be loaded alone, as a run each. They are sought only once."""

    def __init__(self, pieces: Iterable[Piece]) -> None:
        self._pieces = pieces

    def __iter__(self) -> Iterator[list[Piece]]:
        found = []
        for piece in self._pieces:
            found.append(piece)
            yield [piece]
        self._pieces = found


@dataclass(frozen=True)
class Loaded:
    """A piece that is in memory."""

    rows: pl.DataFrame

    def frame(self) -> pl.DataFrame:
        return self.rows


def find_header(rows: Sequence[Sequence[str]], layout: Layout, name: str) -> tuple[list[str], int]:
    """The column names among a sheet's first rows, and how many rows come before the data."""
    rows = [[cell.strip().lstrip("\ufeff") for cell in row] for row in rows]
    if not any(map(any, rows)):
        raise TermwiseError(f"There is no text: {name} is empty.")
    if layout.header_row is None:
        place = _header_place(rows, layout.text)
        if any(map(any, rows[:place])):
            note(f"Row {place + 1} was taken as the header; `header_row=` names another.")
        elif len(rows[place]) == 1 and len(rows[place][0].split()) > 3:
            note("Row 1 was taken as the header; if it is a text, give `header_row=0`.")
    else:
        place = layout.header_row - 1
        if place >= len(rows):
            raise TermwiseError(f"`header_row=` is {place + 1}, but {name} has fewer rows.")
    cells = list(rows[place]) if place >= 0 else []
    start = place + 1
    if any(cell.startswith('{"ImportId"') for row in rows[start + 1 : start + 2] for cell in row):
        note("Two rows under the header, which Qualtrics adds, were skipped.")
        start += 2
    reach = max(_reach(row) for row in rows[max(place, 0) :])
    return _distinct(cells[:reach] if cells else [""] * reach), start


def _reach(row: Sequence[str]) -> int:
    return max((place for place, cell in enumerate(row, 1) if cell), default=0)


def _header_place(rows: Sequence[Sequence[str]], text: str | None) -> int:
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

    wanted = {loosely(str(text))} if text is not None else set(TEXT_NAMES)
    named = [place for place, row in enumerate(rows) if wanted & set(map(loosely, row))]
    if text is None:  # "text" may also be a value, so it counts only where a table could begin
        named = [place for place in named if place == 0 or not filled[place - 1]]
    return likely if likely in named or not named else named[0]


def _distinct(cells: Sequence[str]) -> list[str]:
    names: dict[str, None] = {}
    seen: Counter[str] = Counter()
    for place, cell in enumerate(cells, 1):
        name = base = " ".join(cell.split()) or f"column {place}"
        while name in names:
            seen[base] += 1
            name = f"{base} ({seen[base] + 1})"
        names[name] = None
    return list(names)


def without_empty_rows(frame: pl.DataFrame) -> pl.DataFrame:
    """Rows of a sheet that have nothing in them are layout, not documents."""
    filled = pl.repeat(False, frame.height, eager=True)
    for column in frame:
        filled |= column.cast(pl.String).str.contains(r"\S").fill_null(False)
        if filled.all():
            return frame
    return frame.filter(filled)
