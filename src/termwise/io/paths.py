"""The files that a path means: one file, a glob, a folder or standard input."""

import glob
import os
import re
import sys
import tempfile
import weakref
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from termwise.base.display import counted
from termwise.base.errors import TermwiseError
from termwise.base.files import PathLike, write_scratch
from termwise.base.names import listed, suggestion
from termwise.io.streams import ending, reading
from termwise.io.tables import TABLE_ENDINGS

_DOCUMENT_ENDING = re.compile(r"\.(txt|text|md|rst|\d+)|")
_OPEN_FILES = Path("/proc/self/fd")


@dataclass(frozen=True, eq=False)
class Files:
    """Files as they were when first read, so that a later change is noticed."""

    name: str  # of the whole, as typed
    paths: tuple[Path, ...]
    names: tuple[str, ...]  # of each, from the folder that they share
    stamps: tuple[tuple[int, int], ...]  # size and time of last change
    are_documents: bool = False  # and not tables
    is_copy: bool = False  # of a pipe, which only this process can see
    notes: tuple[str, ...] = ()

    def check_unchanged(self) -> None:
        for path, name, stamp in zip(self.paths, self.names, self.stamps, strict=True):
            if _stamp(path, name) != stamp:
                raise TermwiseError(f"{name} has changed since it was counted. Read it again.")


def find_files(given: PathLike) -> Files:
    if not isinstance(given, str | os.PathLike):
        raise TermwiseError(
            f"read takes the path of a file, a glob or a folder; got a {type(given).__name__}. "
            "For a table in memory use Corpus.from_frame, and for strings Corpus.from_texts."
        )
    typed = os.fspath(given)
    if not typed:
        raise TermwiseError("The path is empty. Give a file, a glob or a folder.")
    if typed == "-":
        return _copied(sys.stdin.buffer, "standard input")
    path = Path(os.path.expanduser(typed))  # noqa: PTH111 (Path's raises on an unknown user)
    with reading(typed):
        if path.is_file():
            return Files(path.name, (path.absolute(),), (path.name,), (_stamp(path, typed),))
        if path.is_dir():
            return _several(typed, path, _walk(path), chosen=False)
        if path.exists():
            with path.open("rb") as pipe:
                return _copied(pipe, typed)
        if found := [Path(one) for one in glob.glob(str(path), recursive=True)]:  # noqa: PTH207
            root = Path(os.path.commonpath([one.parent for one in found]))
            files = {file for one in found for file in (_walk(one) if one.is_dir() else [one])}
            return _several(typed, root, list(files), chosen=not any(map(Path.is_dir, found)))
        beside = [one.name for one in path.parent.iterdir()] if path.parent.is_dir() else []
    if "://" in typed:
        raise TermwiseError(f"termwise reads local files only. Download {typed} first.")
    raise TermwiseError(f"There is no such file: {typed}.{suggestion(path.name, beside)}")


def _walk(folder: Path) -> list[Path]:
    """Every file under a folder, but for hidden ones and those that tools leave behind."""

    def fail(error: OSError) -> None:
        raise TermwiseError(f"Cannot read {error.filename}: {error.strerror}.")

    files, seen = [], set()
    for parent, folders, names in os.walk(folder, onerror=fail, followlinks=True):
        if (real := Path(parent).resolve()) in seen:  # a link back up
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        files += [Path(parent, n) for n in names if not n.startswith((".", "~$", "_SUCCESS"))]
    return files


def _several(typed: str, root: Path, found: list[Path], chosen: bool) -> Files:
    """Either the documents or the tables among the files, whichever are more."""
    tables, documents, others = [], [], []
    for file in sorted(found, key=lambda file: file.parts):
        kind = ending(file)
        if kind in TABLE_ENDINGS:
            tables.append(file)
        elif chosen or _DOCUMENT_ENDING.fullmatch(kind):
            documents.append(file)
        else:
            others.append(file)
    are_documents = len(documents) > len(tables)
    files, skipped = (documents, tables) if are_documents else (tables, documents)
    kinds = list(Counter(ending(file) or file.name for file in skipped + others))
    if not files:
        raise TermwiseError(
            f"There is no text: {typed} holds no .txt files and no tables"
            + (f", only {listed(kinds)}. Save the documents as .txt." if kinds else ".")
        )
    notes = []
    if kinds:
        notes.append(f"Skipped {counted(len(skipped + others), 'other file')}: {listed(kinds, 5)}.")
    depth = len(root.parts)
    # A name that is not valid Unicode still has to be shown.
    names = tuple("/".join(file.parts[depth:]).encode(errors="replace").decode() for file in files)
    stamps = tuple(map(_stamp, files, names))
    paths = tuple(file.absolute() for file in files)
    return Files(typed, paths, names, stamps, are_documents, notes=tuple(notes))


def _stamp(path: Path, name: str) -> tuple[int, int]:
    with reading(name):
        status = path.stat()
    return status.st_size, status.st_mtime_ns


def _copied(pipe: IO[bytes], name: str) -> Files:
    """A pipe can be read only once, so it goes to a temporary file, nameless where that can be."""
    nameless = _OPEN_FILES.is_dir()
    copy = (tempfile.TemporaryFile if nameless else tempfile.NamedTemporaryFile)(buffering=0)
    while block := pipe.read(1 << 20):
        write_scratch(copy, block)
    path = _OPEN_FILES / str(copy.fileno()) if nameless else Path(copy.name)
    files = Files(name, (path,), (name,), (_stamp(path, name),), is_copy=True)
    weakref.finalize(files, copy.close)
    return files
