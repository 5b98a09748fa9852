"""The bytes of a file that may be compressed."""

import io
import lzma
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from termwise.base import limits
from termwise.base.errors import TermwiseError
from termwise.io.paths import File, reading


@contextmanager
def unpacked(path: Path, name: str) -> Iterator[Any]:
    """A file's bytes, decompressed if need be."""
    from xopen import xopen

    with reading(name), path.open("rb") as named:
        # Given no name, xopen goes by the first bytes, which are right more often than endings.
        file = io.BufferedReader(io.FileIO(named.fileno(), closefd=False))
        if name.lower().endswith(".zip"):
            yield _only_member(file, name)
        elif file.peek(6).startswith(b"\xfd7zXZ\0"):
            yield io.BufferedReader(_Xz(file))
        else:
            yield xopen(file, "rb", threads=0)


def _only_member(file: Any, name: str) -> Any:
    from zipfile import ZipFile

    archive = ZipFile(file)
    members = [one for one in archive.namelist() if not re.search(r"/$|(^|/)(\.|__MACOSX)", one)]
    if len(members) != 1:
        raise TermwiseError(f"{name} holds {len(members):,} files. Unpack it, and give the folder.")
    return archive.open(members[0])


class _Xz(io.RawIOBase):
    """xz allows zeros between its streams. Python's reader would stop at them without a word."""

    def __init__(self, file: Any) -> None:
        self._file, self._stream = file, lzma.LZMADecompressor()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while True:
            packed = b""
            if self._stream.eof:
                blocks = chain(
                    [self._stream.unused_data], iter(lambda: self._file.read(1 << 16), b"")
                )
                if not (packed := next(filter(None, (one.lstrip(b"\0") for one in blocks)), b"")):
                    return 0
                self._stream = lzma.LZMADecompressor()
            elif self._stream.needs_input and not (packed := self._file.read(1 << 16)):
                raise EOFError("it ends too soon")
            if data := self._stream.decompress(packed, len(buffer)):
                buffer[: len(data)] = data
                return len(data)


def read_bytes(file: File, limit: int) -> bytes:
    with unpacked(file.path, file.name) as data:
        return read_within(data.read, limit, file.name)


def read_within(read: Callable[[int], bytes], limit: int, name: str) -> bytes:
    """All that there is to read. It is measured on the way, as a file may unpack to any size."""
    whole = io.BytesIO()
    while block := read(1 << 18):
        if whole.write(block) and whole.tell() > limit:
            raise limits.too_large(name, limit)
    return whole.getvalue()


def opened_zip(data: bytes, name: str, limit: int) -> Any:
    """An Office file, which is a zip archive of XML."""
    from zipfile import ZipFile

    archive = ZipFile(io.BytesIO(data))
    if sum(one.file_size for one in archive.infolist() if one.filename.endswith(".xml")) > limit:
        raise limits.too_large(name, limit)
    return archive
