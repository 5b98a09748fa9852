"""What every kind of table file has in common."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Protocol, TypeAlias

import polars as pl

from termwise.base import limits
from termwise.base.errors import TermwiseError, check_choice, check_whole
from termwise.base.names import listed, loosely, matching, suggestion
from termwise.base.notes import note
from termwise.io.frames import prose_sizes

Needed: TypeAlias = frozenset[str] | None  # names, as `loosely` spells them; None for all

_SEPARATORS = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "space": " ", "none": "\n"}


@dataclass(frozen=True)
class Layout:
    """What the user has said about a file."""

    text: str | Sequence[str] | None = None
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


def is_needed(name: str, needed: Needed) -> bool:
    """A nested column is needed if any of its fields is."""
    loose = loosely(name)
    return needed is None or any(f"{one}.".startswith(f"{loose}.") for one in needed)


class Piece(Protocol):
    """Says where some rows of a table are."""

    def frame(self, needed: Needed = None) -> pl.DataFrame:
        """The rows. A reader may save work by leaving out the columns that are not `needed`."""


@dataclass(frozen=True)
class Table:
    """An opened file. It holds no handle, so its runs can be sent to other machines."""

    runs: Iterable[Iterable[Piece]]  # the pieces of one run can only be reached in order
    typed: bool = False  # the file itself says which columns are numbers and dates
    name: str | None = None  # of its file, where that is one of several

    @classmethod
    def of(cls, frame: pl.DataFrame, typed: bool = False) -> "Table":
        """A table that was read whole, in pieces that threads can share."""
        rows = int(frame.height * limits.BATCH_BYTES / max(frame.estimated_size(), 1)) + 1
        return cls([[Loaded(piece)] for piece in frame.iter_slices(rows)], typed)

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

    def frame(self, needed: Needed = None) -> pl.DataFrame:
        return self.rows


def choose_table(frames: dict[str, pl.DataFrame], sheet: str | int | None, name: str) -> str:
    """Among a file's tables: the one named, or else the one with nearly all of the prose."""
    if sheet is not None:
        return find_sheet(str(sheet), list(frames))
    prose = {key: sum(prose_sizes(frame).values()) for key, frame in frames.items()}
    close = [key for key in frames if 10 * prose[key] >= max(prose.values())]
    if len(close) > 1:
        raise TermwiseError(
            f"{name} holds several tables: {listed(close)}. Choose one with `sheet=`."
        )
    if len(frames) > 1:
        note(f"Of the tables in {name}, {close[0]!r} was read; `sheet=` names another.")
    return close[0]


def find_sheet(sheet: str, names: list[str]) -> str:
    if found := matching(sheet, names):
        return found[0]
    if sheet.isdecimal() and 1 <= int(sheet) <= len(names):
        return names[int(sheet) - 1]
    raise TermwiseError(
        f"There is no sheet {sheet!r}.{suggestion(sheet, names)} The sheets are {listed(names)}."
    )


def without_empty_rows(frame: pl.DataFrame) -> pl.DataFrame:
    """Rows of a sheet that have nothing in them are layout, not documents."""
    filled = pl.repeat(False, frame.height, eager=True)
    for column in frame:
        filled |= column.cast(pl.String).str.contains(r"\S").fill_null(False)
        if filled.all():
            return frame
    return frame.filter(filled)
