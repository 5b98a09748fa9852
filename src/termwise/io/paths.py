"""The files that a path means: one file, a glob, a folder or standard input."""

import glob
import os
import re
import sys
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

from termwise.base.errors import TermwiseError
from termwise.base.files import PathLike, write_scratch
from termwise.base.names import suggestion

_PACKED_ENDINGS = (".gz", ".gzip", ".zst", ".zstd", ".bz2", ".xz")
_LEFTOVER = re.compile(r"~\$.*|__MACOSX|_(SUCCESS|temporary|delta_log|\w*metadata|\w+ed_\d+)")
_OPEN_FILES = Path("/proc/self/fd")


@dataclass(frozen=True)
class File:
    """A file as it was when first seen, so that a later change is noticed."""

    path: Path
    name: str  # for messages; of one among several, its path from the folder that they share
    size: int
    changed: int  # when
    is_copy: bool = False  # of a pipe, which only this process can see

    @classmethod
    def at(cls, path: Path, name: str) -> "File":
        with reading(name):
            status = path.stat()
        return cls(path.absolute(), name, status.st_size, status.st_mtime_ns)

    @property
    def ending(self) -> str:
        """The ending that says what the file holds: ".csv" for "posts.CSV.gz"."""
        name = Path(self.name.lower())
        return (Path(name.stem) if name.suffix in _PACKED_ENDINGS else name).suffix

    def check_unchanged(self) -> None:
        if not self.is_copy and File.at(self.path, self.name) != self:
            raise TermwiseError(f"{self.name} has changed since it was counted. Read it again.")


@dataclass(frozen=True)
class FoundFiles:
    """What a path means."""

    name: str  # as typed
    files: list[File]
    is_collection: bool = False  # a folder or a glob, however few files it has
    were_named: bool = True  # by the path or the glob, and not merely met in a folder


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Give plain words to whatever the disk, a decompressor or a parser raises."""
    try:
        yield
    except (TermwiseError, MemoryError):
        raise
    except Exception as error:  # each library has classes of its own
        detail = str(error).partition("\n")[0][:200]
        reason = getattr(error, "strerror", None) or f"it is damaged or cut short ({detail})"
        raise TermwiseError(f"Cannot read {name}: {reason}.") from error


def one_file(given: PathLike) -> File:
    """The file at a path. A pipe can be read only once, so it is copied."""
    path, name = _expanded(given), os.fspath(given)
    with reading(name):
        if path.is_file():
            return File.at(path, name)
        with path.open("rb") as pipe:
            return _copied(pipe, name)


def find_files(given: PathLike) -> FoundFiles:
    if not isinstance(given, str | os.PathLike):
        raise TermwiseError(
            f"read takes the path of a file, a glob or a folder; got a {type(given).__name__}. "
            "For a table in memory use Corpus.from_frame, and for strings Corpus.from_texts."
        )
    path, typed = _expanded(given), os.fspath(given)
    if not typed:
        raise TermwiseError("The path is empty. Give a file, a glob or a folder.")
    if typed == "-":
        return FoundFiles("standard input", [_copied(sys.stdin.buffer, "standard input")])
    with reading(typed):
        if path.is_dir():
            return FoundFiles(typed, _files(path, _walk(path)), True, were_named=False)
        if path.is_file():
            return FoundFiles(typed, [File.at(path, path.name)])
        if path.exists():
            return FoundFiles("a pipe", [one_file(path)])
        if found := [Path(one) for one in glob.glob(str(path), recursive=True)]:  # noqa: PTH207
            root = Path(os.path.commonpath([one.parent for one in found]))
            paths = {file for one in found for file in (_walk(one) if one.is_dir() else [one])}
            return FoundFiles(
                typed, _files(root, list(paths)), True, not any(map(Path.is_dir, found))
            )
        beside = [one.name for one in path.parent.iterdir()] if path.parent.is_dir() else []
    if "://" in typed:
        raise TermwiseError(f"termwise reads local files only. Download {typed} first.")
    raise TermwiseError(f"There is no such file: {typed}.{suggestion(path.name, beside)}")


def _expanded(path: PathLike) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path's raises on an unknown user)


def _walk(folder: Path) -> list[Path]:
    def fail(error: OSError) -> None:
        raise TermwiseError(f"Cannot read {error.filename}: {error.strerror}.")

    files, seen = [], set()
    for parent, folders, names in os.walk(folder, onerror=fail, followlinks=True):
        if (real := Path(parent).resolve()) in seen:  # a link back up
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        files += [Path(parent, name) for name in names if not name.startswith(".")]
    return files


def _files(root: Path, paths: list[Path]) -> list[File]:
    """In order of name, without what Spark, Office and macOS leave beside the data."""
    names = {path.parts[len(root.parts) :]: path for path in paths}
    return [
        # A name that is not valid Unicode still has to be shown.
        File.at(path, "/".join(parts).encode(errors="replace").decode())
        for parts, path in sorted(names.items())
        if not any(_LEFTOVER.fullmatch(part) for part in parts)
    ]


def _copied(pipe: IO[bytes], name: str) -> File:
    """A temporary copy. Linux can reopen a file without a name, which no crash leaves behind."""
    nameless = _OPEN_FILES.is_dir()
    handle, place = tempfile.mkstemp()
    path = _OPEN_FILES / str(handle) if nameless else Path(place)
    if nameless:
        Path(place).unlink()
    with open(handle, "wb", buffering=0, closefd=not nameless) as copy:
        while block := pipe.read(1 << 20):
            write_scratch(copy, block)
    file = replace(File.at(path, name), is_copy=True)
    weakref.finalize(file, *((os.close, handle) if nameless else (path.unlink,)))
    return file
