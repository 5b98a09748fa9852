"""Which table to read, of a file that has several."""

import polars as pl

from termwise.base.errors import TermwiseError
from termwise.base.names import listed, matching, suggestion
from termwise.base.notes import note
from termwise.io.text_column import prose_sizes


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
