"""A file as UTF-8 bytes, whatever its compression and encoding, a span at a time."""

import bz2
import codecs
import gzip
import io
import lzma
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from termwise.base import limits
from termwise.base.errors import TermwiseError
from termwise.base.files import PathLike

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_UNPACKERS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\x28\xb5\x2f\xfd": zstd.open,
    b"BZh91AY&SY": bz2.open,
    b"\xfd7zXZ\x00": lzma.open,
}
PACKED_ENDINGS = (".gz", ".gzip", ".zst", ".zstd", ".bz2", ".xz")
_LOSSY = "-lossy"
_SAMPLE_BYTES = 100_000
_SAMPLED_MEGABYTES = 32
# What Excel, Windows and macOS save. Rarer code pages would only add wrong guesses.
_ENCODINGS = [
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *(f"cp{page}" for page in (*range(1250, 1259), 874, 932, 949, 866)),
    *("gb18030", "big5", "euc-jp", "koi8-r", "mac-roman"),
]
# A few accents hardly tell code pages apart, and then this one is by far the commonest.
_LIKELIEST = {"Windows-1252": 0.03}


def ending(path: Path) -> str:
    """The ending that says what a file holds: ".csv" for "posts.CSV.gz"."""
    return (Path(path.stem) if path.suffix.lower() in PACKED_ENDINGS else path).suffix.lower()


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Give plain words to whatever the disk or a decompressor raises."""
    try:
        yield
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
        reason = getattr(error, "strerror", None) or f"it is damaged or cut short ({error})"
        raise TermwiseError(f"Cannot read {name}: {reason}.") from error


@contextmanager
def unpacked(path: Path, name: str) -> Iterator[io.BufferedIOBase]:
    with reading(name), path.open("rb") as file:
        start = file.peek(10)
        found = [unpack for magic, unpack in _UNPACKERS.items() if start.startswith(magic)]
        yield found[0](file) if found else file


@dataclass(frozen=True)
class Stream:
    """A text file."""

    path: Path
    name: str  # for messages
    encoding: str
    lossy: bool  # bytes that are no character are skipped
    addressable: bool  # its bytes are on disk as they are wanted, so any span can be read alone
    span_bytes: int  # fixed on opening, so that every machine and every pass cuts alike

    @classmethod
    def open(cls, path: Path, name: str, encoding: str | None = None) -> "Stream":
        with unpacked(path, name) as file:
            is_packed = not isinstance(file, io.BufferedReader)
            encoding = _detect(file, name) if encoding is None else str(encoding).lower()
        lossy, encoding = encoding.endswith(_LOSSY), encoding.removesuffix(_LOSSY)
        try:
            "".encode(encoding)
            encoding = codecs.lookup(encoding).name.removesuffix("-sig")
        except (LookupError, ValueError) as error:
            raise TermwiseError(
                f"There is no encoding {encoding!r}. Give --encoding a name such as utf-8, "
                "utf-16, cp1252, cp1251 or gb18030."
            ) from error
        addressable = encoding == "utf-8" and not (is_packed or lossy)
        return cls(path, name, encoding, lossy, addressable, limits.BATCH_BYTES)

    def notes(self) -> list[str]:
        if self.encoding.startswith("utf"):
            return []
        return [f"Text was read as {self.encoding}; if letters look wrong, give --encoding."]

    @contextmanager
    def _reader(self) -> Iterator[Callable[[int], bytes]]:
        with unpacked(self.path, self.name) as file:
            if self.encoding == "utf-8" and not self.lossy:
                yield file.read  # it is checked where it is parsed
                return
            errors = "replace" if self.lossy else "strict"
            text = io.TextIOWrapper(file, self.encoding, errors, newline="")  # type: ignore[type-var]
            try:
                yield lambda size: text.read(size).encode()
            except UnicodeError as error:
                raise self.undecodable(self.name) from error

    def head(self, size: int = -1) -> bytes:
        with self._reader() as read:
            return read(size)

    def text(self) -> str:
        return Span(self, 0, 0, self.head()).text().removeprefix("\ufeff")

    def spans(self, start: int, whole_records: Callable[[bytes], int]) -> Iterator["Span"]:
        """Cut what follows `start`. `whole_records` gives the length of those in some bytes."""
        with self._reader() as read:
            first, data = True, b""
            while True:
                more = read(max(self.span_bytes, len(data), first * start))
                data, first = (data + more)[first * start :], False
                size = whole_records(data) if more else len(data)
                if size:
                    yield Span(self, start, size, None if self.addressable else data[:size])
                    start, data = start + size, data[size:]
                elif len(data) > limits.MAX_DOCUMENT_BYTES:
                    raise limits.too_large(f"The row on {self.place(start)}", len(data))
                if not more:
                    return

    def place(self, offset: int) -> str:
        """For messages: the line that a byte is on."""
        feeds = returns = 0
        with self._reader() as read:
            while offset > 0 and (data := read(min(offset, 1 << 22))[:offset]):
                feeds, returns = feeds + data.count(b"\n"), returns + data.count(b"\r")
                offset -= len(data)
        return f"line {(feeds or returns) + 1:,} of {self.name}"

    def undecodable(self, place: str) -> TermwiseError:
        return TermwiseError(
            f"Some bytes in {place} are not {self.encoding}. Give the right --encoding (Windows "
            f"often saves cp1252), or --encoding {self.encoding}{_LOSSY} to skip them."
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
        with reading(self.stream.name), self.stream.path.open("rb") as file:
            file.seek(self.start)
            data = file.read(self.size)
        if len(data) < self.size:
            raise TermwiseError(f"{self.stream.name} became shorter while it was being read.")
        return data

    def text(self) -> str:
        try:
            return self.read().decode()
        except UnicodeDecodeError as error:
            raise self.stream.undecodable(self.place(error.start)) from error

    def place(self, offset: int) -> str:
        return self.stream.place(self.start + offset)


def read_text(path: PathLike, encoding: str | None = None) -> str:
    """A whole text file."""
    return Stream.open(Path(path).expanduser(), str(path), encoding).text()


def _detect(file: io.BufferedIOBase, name: str) -> str:
    import chardet

    sample = _telling_lines(file)
    guesses = chardet.detect_all(sample, ignore_threshold=True, include_encodings=_ENCODINGS)
    best = max(guesses, key=lambda g: g["confidence"] + _LIKELIEST.get(g["encoding"] or "", 0))
    encoding = best["encoding"]
    if encoding is None:
        raise TermwiseError(
            f"{name} is not text, nor Parquet or Excel. Save it as CSV; or, if it is text, "
            "give its --encoding."
        )
    if not encoding.lower().startswith("utf"):
        # Taking damaged UTF-8 for a code page would garble every accent without an error.
        as_utf8 = sample.decode(errors="replace")
        if sum(letter > "\x7f" for letter in as_utf8) > 3 * as_utf8.count("\ufffd"):
            raise TermwiseError(
                f"{name} is UTF-8 with some bytes that are not. Mend them, give the right "
                f"--encoding, or give --encoding utf-8{_LOSSY} to skip them."
            )
    return encoding


def _telling_lines(file: io.BufferedIOBase) -> bytes:
    """The first lines that are not plain ASCII, since only they tell encodings apart."""
    sample = b""
    for _ in range(10 * _SAMPLED_MEGABYTES):
        block = file.read(_SAMPLE_BYTES) + file.readline(_SAMPLE_BYTES)
        if not block.isascii() or 8 * block.count(0) > len(block):  # UTF-16 is rich in zeros
            lines = block.splitlines(keepends=True)
            sample += b"".join(line for line in lines if not line.isascii() or 0 in line)
        if not block or len(sample) >= _SAMPLE_BYTES // 4:
            break
    return sample
