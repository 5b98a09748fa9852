"""Split CSV bytes into cells, as Excel does.

Polars' parser pairs up every quote in a file, so it refuses a stray one, as in `5" disk`. Here a
quote is special only at the start of a cell.
"""

from dataclasses import dataclass

import numpy as np

from termwise.base.arrays import Bytes, Ints, Keys
from termwise.base.compiled import helper, kernel
from termwise.text.numbering import eight_bytes_at

_QUOTE, _BACKSLASH, _SPACE, _FEED, _RETURN = b'"\\ \n\r'
_NO_BYTE = 0xFF  # which UTF-8 never has


@dataclass(frozen=True)
class Cells:
    """The whole records in some bytes."""

    spelled: Bytes  # every cell, unquoted, each followed by a zero byte
    widths: Ints  # cells in each record
    ends: Ints  # the offset after each record
    stray_quotes: int


def split_cells(data: bytes, separator: str, quotes: str | None, final: bool) -> Cells:
    """Unless `data` is `final`, its last record may be unfinished, and is left out."""
    ending = b"\n" if final and not data.endswith((b"\n", b"\r")) else b""
    source = np.frombuffer(b"".join([data.replace(b"\0", b" "), ending, bytes(16)]), np.uint8)
    spelled = np.empty(len(source), np.uint8)
    quote = _NO_BYTE if quotes == "none" else _QUOTE
    marks = ord(separator), quote, _BACKSLASH if quotes == "backslash" else quote
    views = (source, eight_bytes_at(source)), (spelled, eight_bytes_at(spelled))
    for room in (len(source) // 32, len(source)):  # few files have rows as short as 32 bytes
        widths, ends = np.empty((2, room), np.int32)
        records, size, stray = _split(*views, marks, final, widths, ends)
        if records < room:
            break
    return Cells(spelled[:size], widths[:records], ends[:records], stray)


@helper
def _holds(eight: np.uint64, byte: int) -> np.uint64:
    """Not zero if any of eight bytes is `byte`."""
    ones = np.uint64(0x0101010101010101)
    eight ^= ones * np.uint64(byte)
    return (eight - ones) & ~eight & (ones << np.uint64(7))


@kernel
def _split(
    source: tuple[Bytes, Keys],
    target: tuple[Bytes, Keys],
    marks: tuple[int, int, int],
    final: bool,
    widths: Ints,
    ends: Ints,
) -> tuple[int, int, int]:
    (data, read_eight), (spelled, write_eight), (separator, quote, escape) = source, target, marks
    length = len(data) - 16
    at = size = whole_size = records = width = stray = 0
    while at < length and records < len(ends):
        start, first = at, size
        while data[at] == _SPACE and separator != _SPACE:
            at += 1
        quoted = False
        if data[at] == quote:
            at += 1
            while at < length:
                eight = read_eight[np.uint64(at)]
                write_eight[np.uint64(size)] = eight
                step = 8
                if _holds(eight, quote) | _holds(eight, escape):
                    step = 0
                    while data[at + step] != quote and data[at + step] != escape:
                        step += 1
                at, size = at + step, size + step
                if step < 8:
                    if data[at] == escape and data[at + 1] in (quote, escape):
                        at += 1
                    elif data[at] == quote:
                        break
                    spelled[size] = data[at]
                    at, size = at + 1, size + 1
            at += 1
            while at < length and data[at] == _SPACE and separator != _SPACE:
                at += 1
            if at >= length and not final:
                break
            quoted = at < length and data[at] in (separator, _FEED, _RETURN)
        if not quoted:  # also where the quote never closes, or closes in mid-cell
            at, size = start, first
            while at < length:
                eight = read_eight[np.uint64(at)]
                write_eight[np.uint64(size)] = eight
                ending = _holds(eight, separator) | _holds(eight, _FEED) | _holds(eight, _RETURN)
                if not ending | _holds(eight, quote):
                    at, size = at + 8, size + 8
                elif data[at] in (separator, _FEED, _RETURN):
                    break
                else:
                    stray += data[at] == quote
                    at, size = at + 1, size + 1
            if at >= length:
                break
        spelled[size] = 0
        size, width = size + 1, width + 1
        if data[at] in (_FEED, _RETURN):
            if data[at] == _RETURN and at + 1 == length and not final:
                break
            at += data[at] == _RETURN and data[at + 1] == _FEED
            widths[records], ends[records] = width, at + 1
            records, width, whole_size = records + 1, 0, size
        at += 1
    return records, whole_size, stray
