"""CSV, TSV and their kin."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
import polars as pl

from termwise.base import limits
from termwise.base.arrays import Ints
from termwise.base.errors import TermwiseError
from termwise.io.cells import Cells, split_cells
from termwise.io.layout import (
    HEADER_SEARCH_ROWS,
    Layout,
    Table,
    find_header,
    text_table,
    without_empty_rows,
)
from termwise.io.streams import Span, Stream

_BYTE_ORDER_MARK = "\ufeff".encode()
_SNIFFED_ROWS = 30
_QUOTED_CELL = re.compile(r'(?<![^,;\t|\n]) *"(?:[^"]++|"")*+"?')


@dataclass(frozen=True)
class _Sheet:
    stream: Stream
    separator: str
    quotes: str | None
    names: list[str]
    start: int  # the offset of the first row of data

    def __iter__(self) -> Iterator["DelimitedRows"]:
        return (
            DelimitedRows(self, span) for span in self.stream.spans(self.start, self._whole_records)
        )

    def _whole_records(self, data: bytes) -> int:
        ends = split_cells(data, self.separator, self.quotes, final=False).ends
        return int(ends[-1]) if len(ends) else 0


@dataclass(frozen=True)
class DelimitedRows:
    sheet: _Sheet
    span: Span

    def frame(self) -> tuple[pl.DataFrame, Sequence[str]]:
        values, places = self.cells()
        names = self.sheet.names
        frame = pl.DataFrame({name: values[own] for name, own in zip(names, places.T, strict=True)})
        short = places[:, -1] == len(values) - 1
        notes = []
        if short.any() and without_empty_rows(frame.filter(short)).height:
            notes.append("Some rows have fewer cells than the header; the rest were left empty.")
        if (frame[names[0]] == names[0]).any():  # files that were joined end to end
            repeats = frame.select(
                pl.all_horizontal(frame[name] == name for name in names)
            ).to_series()
            if len(names) > 1 and repeats.any():
                frame, notes = (
                    frame.filter(~repeats),
                    [*notes, "Repeats of the header were skipped."],
                )
        return without_empty_rows(frame), notes

    def cells(self) -> tuple[pl.Series, Ints]:
        """All cells and then a blank one, and the place among them of each row and column."""
        sheet = self.sheet
        cells = split_cells(self.span.read(), sheet.separator, sheet.quotes, final=True)
        try:
            joined = pl.Series([cells.spelled.tobytes()]).cast(pl.String)
        except pl.exceptions.PolarsError:
            self.span.text()  # which names the line
            raise
        values = joined.str.split("\0").explode()
        firsts, width = np.cumsum(cells.widths) - cells.widths, len(sheet.names)
        self._check_widths(cells, values, firsts)
        if sheet.quotes is None and width > 1:
            self._check_quotes(cells, values, firsts)
        columns = np.arange(width)
        return values, np.where(
            columns < cells.widths[:, None], firsts[:, None] + columns, len(values) - 1
        )

    def _place(self, cells: Cells, record: int) -> str:
        return self.span.place(int(cells.ends[record - 1]) if record else 0)

    def _check_widths(self, cells: Cells, values: pl.Series, firsts: Ints) -> None:
        width, separator = len(self.sheet.names), self.sheet.separator
        if cells.widths.max() <= width:
            return
        records = np.repeat(np.arange(len(firsts)), cells.widths)
        extra = np.flatnonzero(np.arange(len(records)) - firsts[records] >= width)
        if len(filled := values[extra].str.contains(r"\S").arg_true()):
            record = records[extra[filled[0]]]
            raise TermwiseError(
                f"There are {cells.widths[record]} cells on {self._place(cells, record)}, but the "
                f"header has {width}. Put a text that holds {separator!r} in double quotes, or "
                "give the right --separator (none for one column), --quotes or --header-row."
            )

    def _check_quotes(self, cells: Cells, values: pl.Series, firsts: Ints) -> None:
        """Where quotes are mere punctuation, two of them may have swallowed the rows between."""
        width, separator = len(self.sheet.names), self.sheet.separator
        needed = values.str.count_matches("\n", literal=True) * (width - 1)
        held = values.str.count_matches(separator, literal=True)
        suspects = (
            (needed > 0) & (held >= needed if cells.stray_quotes else held == needed)
        ).arg_true()

        @cache
        def labels(column: int) -> set[str]:
            return set(values[np.minimum(firsts + column, len(values) - 1)].unique()) - {""}

        def holds_labels(text: str, own: int) -> bool:
            """Whether a cell, read as rows, would give another column only values that it has."""
            parts = [part.strip() for part in text.replace("\n", separator).split(separator)]
            return any(
                labels((own + step) % width).issuperset(parts[step::width])
                for step in range(1, width)
            )

        records = firsts.searchsorted(suspects, "right") - 1
        for text, cell, record in zip(values[suspects], suspects, records.tolist(), strict=True):
            if cells.stray_quotes or holds_labels(text, cell - int(firsts[record])):
                raise TermwiseError(
                    f"The quote on {self._place(cells, record)} may open a cell of several lines, "
                    "or may be part of the text. Give --quotes double for the first, or "
                    "--quotes none for the second."
                )


def open_delimited(stream: Stream, layout: Layout, may_be_prose: bool) -> Table:
    """A file that `may_be_prose` is a document a line, unless it looks like a table."""
    head = stream.head(size := 200_000)
    mark = len(_BYTE_ORDER_MARK) if head.startswith(_BYTE_ORDER_MARK) else 0
    separator = layout.separator or _sniff(head[mark:].decode(errors="ignore"))
    while True:  # rows may be whole books
        cells = split_cells(head[mark:], separator, layout.quotes, final=len(head) < size)
        if len(head) < size or len(cells.ends) > 3 + (layout.header_row or 0):
            break
        if size > 2 * limits.MAX_DOCUMENT_BYTES:
            break
        head = stream.head(size := 8 * size)
    widths = cells.widths[: HEADER_SEARCH_ROWS + (layout.header_row or 0)].tolist()
    values = iter(cells.spelled.tobytes().split(b"\0", sum(widths)))
    rows = [[next(values)[:200].decode(errors="replace") for _ in range(n)] for n in widths]
    if may_be_prose and layout == Layout(encoding=layout.encoding) and not _is_regular(rows):
        sheet = _Sheet(stream, "\n", "none", ["text"], mark)
        return text_table(stream, sheet, ["Each line is a document."])
    header = find_header(rows, layout, stream.name)
    start = mark + (int(cells.ends[header.rows - 1]) if header.rows else 0)
    sheet = _Sheet(stream, separator, layout.quotes, header.names, start)
    return text_table(stream, sheet, header.notes)


def _sniff(head: str) -> str:
    """The sniffer sees only the outline of the first rows, since prose outweighs separators."""
    import clevercsv

    lines = _QUOTED_CELL.sub("x", re.sub("\r\n?", "\n", head.lstrip()))
    # A mark before a space is punctuation, unless on a first row that has no gap under it.
    first = re.match("(?:.*\n(?!\n))?", lines)[0]  # type: ignore[index]
    outline = re.sub(r"[^,;\t|\n]+", "x", first + re.sub("[,;|] ", "", lines[len(first) :]))
    sample = "\n".join([line[:2000] for line in outline.split("\n") if line][:_SNIFFED_ROWS])
    dialect = clevercsv.Sniffer().sniff(sample, delimiters=",;\t|") if sample else None
    return (dialect and dialect.delimiter) or ","


def _is_regular(rows: list[list[str]]) -> bool:
    # In prose a space follows each comma, so such a line counts as one cell.
    widths = Counter(sum(not cell.startswith(" ") for cell in row) for row in rows if any(row))
    return any(width > 1 and count > 0.7 * widths.total() for width, count in widths.items())
