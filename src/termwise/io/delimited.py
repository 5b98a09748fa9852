"""CSV, TSV and their kin. Arrow parses the rows, a span of the file at a time."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from typing import Any

import polars as pl

from termwise.base.errors import TermwiseError
from termwise.base.notes import note
from termwise.io.header import HEADER_SEARCH_ROWS, find_header
from termwise.io.layout import Layout
from termwise.io.pieces import Needed, SeparateRuns, Table, without_empty_rows
from termwise.io.quoting import Dialect
from termwise.io.streams import Span, Stream

_BYTE_ORDER_MARK = "\ufeff".encode()
_HEAD_BYTES, _LONGEST_HEAD = 200_000, 10_000_000


@dataclass(frozen=True)
class _DataRows:
    """The rows under the header."""

    stream: Stream
    dialect: Dialect
    names: list[str]
    start: int  # in bytes

    def __iter__(self) -> Iterator["DelimitedRows"]:
        spans = self.stream.spans(self.start, self.dialect.whole_rows)
        return (DelimitedRows(self.dialect, self.names, span) for span in spans)


@dataclass(frozen=True)
class DelimitedRows:
    dialect: Dialect
    names: list[str]
    span: Span

    def frame(self, needed: Needed = None) -> pl.DataFrame:
        data, names = self.span.read(), self.names
        quotes = self.dialect.cell_quotes(data)
        if (offset := self.dialect.stray_quote(data, quotes, len(names))) is not None:
            raise TermwiseError(
                f"The quote on {self.span.place(offset)} may open a cell of several lines, or may "
                'be part of the text. Give `quotes="double"` for the first, or `quotes="none"` '
                'for the second; or "backslash" if inner quotes are written \\".'
            )
        if not _is_utf8(data):
            self.span.text()  # which names the line
        frame, uneven = self._parse(self.dialect.standard(data, quotes))
        if uneven:
            cells = pl.DataFrame(
                [self._padded(row.text, data) for row in uneven], frame.schema, orient="row"
            )
            places = pl.Series([row.number - 1 for row in uneven])
            others = pl.int_range(frame.height + len(uneven), eager=True)
            order = others.filter(~others.is_in(places.implode())).append(places).arg_sort()
            frame = frame.vstack(cells)[order]
        if len(names) > 1 and (frame[names[0]] == names[0]).any():  # files joined end to end
            is_header = pl.all_horizontal(frame[name].eq_missing(name) for name in names)
            if (rest := frame.filter(~is_header)).height < frame.height:
                note("Repeats of the header were skipped.")
                frame = rest
        return without_empty_rows(frame)

    def rows(self) -> list[list[str]]:
        """The cells of each row that has any. For a very wide table this is faster than `frame`."""
        data = self.span.text().encode()
        ends = pairwise([0, *self.dialect.row_ends(data), len(data)])
        rows = (
            self._padded(self.dialect.standard(data[start:end]).decode(), data)
            for start, end in ends
        )
        return [row for row in rows if any(map(str.strip, row))]

    def _parse(self, data: bytes) -> tuple[pl.DataFrame, list[Any]]:
        """The rows that have a cell for each column, and the others."""
        import pyarrow as pa
        from pyarrow import csv as arrow

        uneven: list[Any] = []
        table = arrow.read_csv(
            pa.BufferReader(data),
            arrow.ReadOptions(use_threads=False, block_size=len(data) + 1, column_names=self.names),
            arrow.ParseOptions(
                delimiter=self.dialect.delimiter,
                quote_char=self.dialect.quotes != "none" and '"',
                newlines_in_values=True,
                invalid_row_handler=lambda row: uneven.append(row) or "skip",  # type: ignore[func-returns-value]
            ),
            arrow.ConvertOptions(
                check_utf8=False,
                null_values=["NA"],
                strings_can_be_null=self.dialect.bare_na,
                quoted_strings_can_be_null=False,
                column_types=dict.fromkeys(self.names, pa.large_string()),
            ),
        )
        return pl.DataFrame(table), uneven

    def _padded(self, row: str, data: bytes) -> list[str]:
        cells, width = next(self.dialect.rows(row), []), len(self.names)
        if any(map(str.strip, cells[width:])):
            place = self.span.place(max(data.find(row.encode()), 0))
            raise TermwiseError(
                f"There are {len(cells)} cells on {place}, "
                f"but the header has {width}. Put a text that holds {self.dialect.separator!r} in "
                "double quotes, or give the right `separator=` (none for one column), `quotes=` "
                "or `header_row=`."
            )
        if len(cells) < width and any(map(str.strip, cells)):
            note("Some rows have fewer cells than the header; the rest were left empty.")
        return (cells + [""] * width)[:width]


def _is_utf8(data: bytes) -> bool:
    """Polars checks faster than Python decodes."""
    try:
        return data.isascii() or pl.Series([data]).cast(pl.String).count() == 1
    except pl.exceptions.PolarsError:
        return False


def open_delimited(stream: Stream, layout: Layout, may_be_prose: bool) -> Table:
    """A file that `may_be_prose` is a document a line, unless it looks like a table."""
    head = stream.head(size := _HEAD_BYTES)
    start = len(_BYTE_ORDER_MARK) if head.startswith(_BYTE_ORDER_MARK) else 0
    wanted = HEADER_SEARCH_ROWS + (layout.header_row or 0)
    while True:  # rows may be whole books
        dialect = _dialect(head[start:], layout)
        ends = dialect.row_ends(head[start:] + b"\n" * (len(head) < size))[:wanted]
        if len(head) < size or len(ends) > 3 + (layout.header_row or 0) or size > _LONGEST_HEAD:
            break
        head = stream.head(size := 8 * size)
    head = head[start : start + (ends[-1] if len(ends) else _HEAD_BYTES)]
    rows = _first_rows(head, dialect, wanted)
    has_no_hint = layout == Layout(encoding=layout.encoding) and dialect.separator != " "
    if may_be_prose and has_no_hint and _evenness(rows) <= 0.7:
        note("Each line is a document.")
        body = _DataRows(stream, Dialect("\n", "none"), ["text"], start)
    else:
        if not len(ends) and size > _LONGEST_HEAD and layout.header_row != 0:
            raise TermwiseError(
                f"The first row of {stream.file.name} is over {size / 1e6:.0f} MB long, so it is "
                "no header. If the file has none, give `header_row=0`."
            )
        if layout.header_row in (None, 1) and _has_row_names(rows, head, dialect):
            rows[0] = ["row name", *rows[0]]
        names, skipped = find_header(rows, layout, stream.file.name)
        offset = int([0, *ends, len(head)][skipped])
        is_padded = all(cell.startswith(" ") for cell in rows[max(skipped - 1, 0)][1:])
        bare_na = _quotes_all_words(head, offset, dialect)
        dialect = replace(dialect, bare_na=bare_na, is_padded=is_padded)
        body = _DataRows(stream, dialect, names, start + offset)
    return Table(SeparateRuns(body) if stream.seekable else [body])


def _has_row_names(rows: list[list[str]], head: bytes, dialect: Dialect) -> bool:
    """R's write.table starts each row with its name, and gives those no heading."""
    below = [row for row in rows[1:] if row]
    return (
        (head.startswith(b'"') or dialect.separator == "\t")
        and len(below) > 1
        and 0 < len(rows[0]) == min(map(len, below)) - 1
        and (len(rows[0]) > 1 or below[0][0] == "1")
        and any(row[-1].strip() for row in below)
        and len({row[0] for row in below}) == len(below)
    )


def _quotes_all_words(head: bytes, start: int, dialect: Dialect) -> bool:
    """Whether the rows from `start` have no word outside quotes but R's own, such as NA."""
    text = head[start:].decode(errors="replace")
    outside = " ".join(
        text.replace('\\"', "" if dialect.quotes == "backslash" else '"').split('"')[::2]
    )
    has_words = re.search(r"\b(?!(NA|TRUE|FALSE|NaN|Inf|UTC)\b)[^\W\d]", outside)
    return dialect.quotes != "none" and b'"' in head and not has_words


def _first_rows(head: bytes, dialect: Dialect, count: int) -> list[list[str]]:
    rows = islice(dialect.rows(dialect.standard(head).decode(errors="replace")), count)
    return [[cell[:200] for cell in row] for row in rows]


def _dialect(head: bytes, layout: Layout) -> Dialect:
    """That which gives the evenest rows. Commas win a tie, and so do doubled quotes."""

    def with_separator(separator: str) -> Dialect:
        usual, escaping = Dialect(separator, layout.quotes), Dialect(separator, "backslash")
        may_escape = layout.quotes is None and b'\\"' in head  # as Spark and R's write.table do
        return escaping if may_escape and escaping.fits(head) and not usual.fits(head) else usual

    def evenness(dialect: Dialect) -> float:
        rows = _first_rows(head, dialect, HEADER_SEARCH_ROWS)
        first = next((row for row in rows if any(row)), [])
        return _evenness(rows) + (len(first) > 1) / 2

    is_spaced = re.match(rb'"[^"\n]*"( "[^"\n]*")+\r?\n', head)  # as write.table does by default
    return max(
        map(with_separator, layout.separator or (" " if is_spaced else ",\t;|")), key=evenness
    )


def _evenness(rows: list[list[str]]) -> float:
    """The share of rows that have the commonest number of cells, if that is more than one."""
    # In prose a space follows each comma, so such a line counts as one cell.
    widths = Counter(sum(not cell.startswith(" ") for cell in row) for row in rows if any(row))
    return max((count / widths.total() for width, count in widths.items() if width > 1), default=0)
