"""Small tables for people to read, in a terminal or a notebook. Cells are shown as typed."""

import html
import textwrap
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from termwise.base.wording import worded


@dataclass(frozen=True)
class Grid:
    """Rows of ready-formatted cells. Columns named in `numeric` align right."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    title: str = ""
    caption: str = ""
    numeric: Sequence[str] = ()

    def text(self) -> str:
        from rich import box
        from rich.console import Console
        from rich.table import Table
        from rich.text import Text

        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for name in self.header:
            justify_right = name in self.numeric
            table.add_column(
                Text(printable(name)), justify="right" if justify_right else "left", overflow="fold"
            )
        for row in self.rows:
            table.add_row(*(Text(printable(cell)) for cell in row))
        console = Console(color_system=None, force_jupyter=False)
        if not console.is_terminal:
            console.width = 120
        with console.capture() as capture:
            console.print(table)
        caption = textwrap.wrap(
            printable(worded(self.caption)), console.width, break_on_hyphens=False
        )
        lines = [printable(self.title), *capture.get().splitlines(), *caption]
        return "\n".join(line.rstrip() for line in lines if line)

    def html(self) -> str:
        def row(tag: str, cells: Sequence[str]) -> str:
            sides = ("right" if name in self.numeric else "left" for name in self.header)
            return "".join(
                f'<{tag} dir="auto" style="text-align:{side}">{html.escape(cell)}</{tag}>'
                for cell, side in zip(cells, sides, strict=True)
            )

        body = "".join(f"<tr>{row('td', cells)}</tr>" for cells in self.rows)
        return (
            f"<p><b>{html.escape(self.title)}</b></p>"
            f"<table><tr>{row('th', self.header)}</tr>{body}</table>"
            f"<p>{html.escape(self.caption)}</p>"
        )


def as_text(grids: Sequence[Grid]) -> str:
    return "\n\n".join(grid.text() for grid in grids)


def printable(text: str) -> str:
    """Blank out control characters, with which a document could command the terminal."""
    if text.isprintable():
        return text
    return "".join(" " if unicodedata.category(letter) == "Cc" else letter for letter in text)


def counted(number: int, noun: str) -> str:
    """As in "1 row" and "2,000 rows"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
