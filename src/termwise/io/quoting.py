"""Where the rows of a CSV file end, so that it can be cut into spans and parsed in parallel.

As in Excel, a quote opens a cell only at its start. So `5" disk` is text.
"""

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from termwise.base.arrays import Bools, Bytes, Ints

_QUOTE, _SPACE, _FEED, _RETURN = b'" \n\r'
_CELLS_TRIED = 100  # of several lines, in each span


@dataclass(frozen=True)
class Dialect:
    separator: str  # a line feed where there is one column
    quotes: str | None  # None where the user has not said
    bare_na: bool = False  # NA without quotes is missing, as R writes it
    is_padded: bool = False  # a space follows each separator, even in the header

    def rows(self, text: str) -> Iterator[list[str]]:
        """Rows of any length in `standard` text, by Python's slower parser."""
        csv.field_size_limit(2**31 - 1)
        return csv.reader(
            io.StringIO(text, newline=""),
            delimiter=self.delimiter,
            quoting=csv.QUOTE_NONE if self.quotes == "none" else csv.QUOTE_MINIMAL,
        )

    @property
    def delimiter(self) -> str:
        return "\x1f" if self.separator == "\n" else self.separator  # parsers need one

    def row_ends(self, data: bytes) -> Ints:
        """The offset after each row."""
        breaks = _line_breaks(data)
        ends: Ints = breaks[self.cell_quotes(data).searchsorted(breaks) % 2 == 0] + 1
        return ends

    def whole_rows(self, data: bytes) -> int:
        """The last of `row_ends`, sought from the end."""
        quotes, end = self.cell_quotes(data), len(data)
        while at := data.rfind(b"\n", 0, end) + 1 or data.rfind(b"\r", 0, max(end - 1, 0)) + 1:
            if (before := quotes.searchsorted(at)) % 2 == 0:
                return at
            end = int(quotes[before - 1])
        return int(self.row_ends(data).max(initial=0))

    def stray_quote(self, data: bytes, quotes: Ints, width: int) -> int | None:
        """One of the `cell_quotes` that may be mere punctuation, and would then swallow rows."""
        if self.quotes is not None or not len(quotes):
            return None
        if len(quotes) % 2:
            return int(quotes[-1])
        data += b"\n"
        codes, breaks = np.frombuffer(data, np.uint8), _line_breaks(data)
        lines = breaks.searchsorted(quotes).reshape(-1, 2)
        is_multiline = lines[:, 0] < lines[:, 1]
        (opens, closes), lines = quotes.reshape(-1, 2)[is_multiline].T, lines[is_multiline]
        if not len(opens):
            return None
        ends = self._close_at_boundaries(data, closes)
        if not ends.all():
            return int(opens[~ends][0])
        opens, lines = opens[:_CELLS_TRIED], lines[:_CELLS_TRIED]
        suspects = opens[self._look_like_rows(codes, breaks[: lines[-1, 1] + 1], lines, width)]
        # Among many cells of several lines, a few look so by chance.
        return int(suspects[0]) if width > 1 and 20 * len(suspects) >= len(opens) else None

    def _look_like_rows(self, codes: Bytes, breaks: Ints, lines: Ints, width: int) -> Bools:
        """For each first and last line: whether most lines between have a cell for each column."""
        marks = np.flatnonzero(codes[: breaks[-1]] == ord(self.separator))
        if self.separator in ",;" and not self.is_padded:
            # In prose these come before a space, or end a line such as "Dear Sir,".
            marks = marks[~np.isin(codes[marks + 1], [_SPACE, *[_FEED, _RETURN] * (width == 2)])]
        is_row = np.diff(marks.searchsorted(breaks), prepend=0) == width - 1
        is_filled = np.diff(breaks, prepend=-1) > 2
        rows, filled = (np.append(0, np.cumsum(flags)) for flags in (is_row, is_filled))
        first, after = lines[:, 0], lines[:, 1] + 1
        needed = np.maximum(0.7 * (filled[after] - filled[first]), 1)
        found: Bools = rows[after] - rows[first] > needed
        return found

    def cell_quotes(self, data: bytes) -> Ints:
        """The offsets of the quotes that open and close cells, in turn."""
        if self.quotes == "none" or b'"' not in data:
            return np.empty(0, np.int64)
        if self.quotes == "backslash":
            data = data.replace(b"\\\\", b"..").replace(b'\\"', b"..")
        codes = np.frombuffer(data, np.uint8)
        quotes = np.flatnonzero(codes == _QUOTE)
        firsts = quotes[np.diff(quotes, prepend=-2) > 1]
        lasts = quotes[np.diff(quotes, append=len(data) + 1) > 1]
        is_odd = (lasts - firsts) % 2 == 0  # a pair of quotes changes nothing
        firsts, lasts = firsts[is_odd], lasts[is_odd]
        # After a separator a quote opens or closes. Elsewhere it closes, or is text.
        before = firsts - 1 - (codes[firsts - 1] == _SPACE) * (self.separator != " ")
        may_open = self._is_boundary(codes[before.clip(0)]) | (before < 0)
        places = np.arange(len(firsts))
        opens = (places - np.maximum.accumulate(np.where(may_open, -1, places))) % 2 == 1
        found: Ints = np.where(opens, firsts, lasts)[opens | np.append(False, opens)[:-1]]
        return found

    def standard(self, data: bytes, quotes: Ints | None = None) -> bytes:
        """The bytes as parsers expect them: with inner quotes doubled, and without the space that
        people type before a quoted cell, as in `1, "a, b"`. `quotes` are the `cell_quotes`."""
        opens = (self.cell_quotes(data) if quotes is None else quotes)[::2]
        codes, before = np.frombuffer(data, np.uint8), opens[opens > 0] - 1
        if self.separator != " " and len(spaces := before[codes[before] == _SPACE]):
            data = np.delete(codes, spaces).tobytes()
        if self.quotes == "backslash":
            return b"\\".join(part.replace(b'\\"', b'""') for part in data.split(b"\\\\"))
        return data

    def fits(self, data: bytes) -> bool:
        """Whether every quoted cell ends with its quote."""
        return bool(self._close_at_boundaries(data + b"\n\n", self.cell_quotes(data)[1::2]).all())

    def _close_at_boundaries(self, data: bytes, closes: Ints) -> Any:
        codes = np.frombuffer(data, np.uint8)
        has_space = (codes[closes + 1] == _SPACE) & (self.separator != " ")
        return self._is_boundary(codes[closes + 1 + has_space])

    def _is_boundary(self, codes: Any) -> Any:
        return (codes == ord(self.separator)) | (codes == _FEED) | (codes == _RETURN)


def _line_breaks(data: bytes) -> Ints:
    """The offset of each line feed, and of each carriage return that stands for one."""
    codes = np.frombuffer(data, np.uint8)
    low = np.flatnonzero(codes <= _RETURN)
    following = codes[np.minimum(low + 1, len(codes) - 1)]
    is_lone_return = (codes[low] == _RETURN) & (following != _FEED) & (low + 1 < len(codes))
    return low.compress((codes[low] == _FEED) | is_lone_return)
