"""A file as UTF-8 bytes, whatever its compression and encoding, a span at a time."""

import codecs
import io
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import Any

from termwise.base import limits
from termwise.base.errors import TermwiseError
from termwise.base.files import PathLike
from termwise.base.notes import note
from termwise.io.paths import File, one_file, reading
from termwise.io.unpacking import read_within, unpacked

_LOSSY = "-lossy"
_SAMPLE_BYTES = 100_000
_SAMPLED_MEGABYTES = 32
_WESTERN_MARKS = set("àáâãäåæçèéêëìíîïñòóôõöøùúûüßÄÉÖÜ£€°©®½‘’“”–—…•«»\xa0".encode("cp1252"))


@dataclass(frozen=True)
class Stream:
    """A text file."""

    file: File
    encoding: str
    lossy: bool  # bytes that are no character are skipped
    seekable: bool  # it is plain UTF-8 on disk, so any span can be read alone
    span_bytes: int  # fixed on opening, so that every machine and every pass cuts alike

    @classmethod
    def open(cls, file: File, encoding: str | None = None) -> "Stream":
        with unpacked(file.path, file.name) as data:
            is_plain = isinstance(getattr(data, "raw", None), io.FileIO)
            encoding = _detect(data, file.name) if encoding is None else str(encoding).lower()
        lossy, encoding = encoding.endswith(_LOSSY), encoding.removesuffix(_LOSSY)
        try:
            "".encode(encoding)
            encoding = codecs.lookup(encoding).name.removesuffix("-sig")
        except (LookupError, ValueError) as error:
            raise TermwiseError(
                f"There is no encoding {encoding!r}. Give `encoding=` a name such as utf-8, "
                "utf-16, cp1252, cp1251 or gb18030."
            ) from error
        if not encoding.startswith("utf"):
            note(f"Text was read as {encoding}; if letters look wrong, give `encoding=`.")
        seekable = encoding == "utf-8" and is_plain and not lossy
        return cls(file, encoding, lossy, seekable, limits.BATCH_BYTES)

    @contextmanager
    def _reader(self) -> Iterator[Callable[[int], bytes]]:
        with unpacked(self.file.path, self.file.name) as data:
            if self.encoding == "utf-8" and not self.lossy:
                yield data.read  # it is checked where it is parsed
                return
            errors = "replace" if self.lossy else "strict"
            text = io.TextIOWrapper(data, self.encoding, errors, newline="")
            try:
                yield lambda size: text.read(size).encode()
            except UnicodeError as error:
                raise self.undecodable(self.file.name) from error

    def head(self, size: int) -> bytes:
        with self._reader() as read:
            return read(size)

    def text(self, limit: int) -> str:
        with self._reader() as read:
            data = read_within(read, limit, self.file.name)
        return Span(self, 0, 0, data).text().removeprefix("\ufeff")

    def spans(self, start: int, whole_records: Callable[[bytes], int]) -> Iterator["Span"]:
        """Cut what follows `start`. `whole_records` gives the length of those in some bytes."""
        with self._reader() as read:
            first, data = True, b""
            while True:
                growth = min(len(data), limits.MAX_DOCUMENT_BYTES - len(data))
                more = read(max(self.span_bytes, growth, first * start))
                data, first = (data + more)[first * start :], False
                size = whole_records(data) if more else len(data)
                if size:
                    yield Span(self, start, size, None if self.seekable else data[:size])
                    start, data = start + size, data[size:]
                elif len(data) > limits.MAX_DOCUMENT_BYTES:
                    raise limits.too_large(f"The row on {self.place(start)}")
                if not more:
                    return

    def place(self, offset: int) -> str:
        """For messages: the line that a byte is on."""
        feeds = returns = 0
        with self._reader() as read:
            while offset > 0 and (data := read(min(offset, 1 << 22))[:offset]):
                feeds, returns = feeds + data.count(b"\n"), returns + data.count(b"\r")
                offset -= len(data)
        return f"line {(feeds or returns) + 1:,} of {self.file.name}"

    def undecodable(self, place: str) -> TermwiseError:
        return TermwiseError(
            f"Some bytes in {place} are not {self.encoding}. Give the right `encoding=` (Windows "
            f'often saves cp1252), or `encoding="{self.encoding}{_LOSSY}"` to skip them.'
        )


@dataclass(frozen=True)
class Span:
    """Some bytes of a stream. They are carried along only if they cannot be read again alone."""

    stream: Stream
    start: int
    size: int
    carried: bytes | None

    def read(self) -> bytes:
        if self.carried is not None:
            return self.carried
        self.stream.file.check_unchanged()
        with reading(self.stream.file.name), self.stream.file.path.open("rb") as file:
            file.seek(self.start)
            return file.read(self.size)

    def text(self) -> str:
        try:
            return self.read().decode()
        except UnicodeDecodeError as error:
            raise self.stream.undecodable(self.place(error.start)) from error

    def place(self, offset: int) -> str:
        return self.stream.place(self.start + offset)


def read_text(path: PathLike, encoding: str | None = None) -> str:
    """A whole text file, or pipe."""
    return Stream.open(one_file(path), encoding).text(limits.MAX_WHOLE_FILE_BYTES)


def read_json(path: PathLike) -> Any:
    try:
        return json.loads(read_text(path))
    except (json.JSONDecodeError, RecursionError) as error:
        raise TermwiseError(f"{path} is not valid JSON: {error}.") from error


def _detect(data: Any, name: str) -> str:
    blocks = _non_ascii_blocks(data)
    first = next(blocks, b"")
    if not _has_many_zeros(first) and "\ufffd" not in first.decode(errors="replace")[:-1]:
        return "utf-8"  # at once, since chardet takes 0.1 s to start
    import chardet

    # Only lines with accents tell encodings apart. Their neighbours show the language.
    lines = b"".join([first, *islice(blocks, 9)]).splitlines(keepends=True)
    threes = (b"".join(lines[at : at + 3]) for at in range(0, len(lines), 3))
    sample = b"".join(some for some in threes if not some.isascii() or 0 in some)
    as_utf8 = sample.decode(errors="replace")
    marks = set(sample) - set(range(128))
    if len(marks) <= 5 and marks <= _WESTERN_MARKS and not _has_many_zeros(sample):
        return "cp1252"  # so few accents fit many code pages, and this is by far the commonest
    in_use = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_MAC
    encoding = chardet.detect(sample, encoding_era=in_use, prefer_superset=True)["encoding"]
    if encoding is None:
        raise TermwiseError(
            f"{name} is not text, nor Parquet or Excel. Save it as CSV; or, if it is text, "
            "give its `encoding=`."
        )
    # Taking damaged UTF-8 for a code page would garble every accent without an error.
    is_mostly_utf8 = sum(letter > "\x7f" for letter in as_utf8) > 3 * as_utf8.count("\ufffd")
    return "utf-8" if is_mostly_utf8 and not encoding.lower().startswith("utf") else encoding


def _non_ascii_blocks(data: Any) -> Iterator[bytes]:
    """Blocks of lines that are not plain ASCII."""
    for _ in range(10 * _SAMPLED_MEGABYTES):
        if not (block := data.read(_SAMPLE_BYTES) + data.readline(_SAMPLE_BYTES)):
            return
        if not block.isascii() or _has_many_zeros(block):
            yield block


def _has_many_zeros(block: bytes) -> bool:
    """As UTF-16 and UTF-32 have."""
    return 0 in block and 8 * block.count(0) > len(block)
