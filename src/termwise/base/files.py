"""Output files, written whole or not at all and never over an input; and working files."""

import os
import shutil
import tempfile
import uuid
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TypeAlias

from termwise.base.errors import TermwiseError

PathLike: TypeAlias = str | os.PathLike[str]


def check_destination(path: PathLike, inputs: Iterable[PathLike] = ()) -> Path:
    """Refuse a destination that cannot be written, or that is an input. Gives its real path."""
    target = Path(os.path.realpath(Path(path).expanduser()))
    with _writing(path):
        if not target.parent.is_dir():
            raise OSError(f"the folder {target.parent} does not exist")
        if target.exists():
            if not target.is_file():
                raise OSError("it is a folder or a device. Give a file name")
            if any(Path(one).exists() and target.samefile(one) for one in inputs):
                raise TermwiseError(f"{path} is the input, and would be lost. Choose another name.")
            if not os.access(target, os.W_OK):
                raise OSError("the file is read-only")
        tempfile.TemporaryFile(dir=target.parent).close()
    return target


@contextmanager
def atomic_write(path: PathLike, inputs: Iterable[PathLike] = ()) -> Iterator[Path]:
    """Give a temporary path that takes the place of `path` once the block has succeeded."""
    target = check_destination(path, inputs)
    draft = target.with_name(f".{uuid.uuid4().hex}{target.suffix}")
    try:
        with _writing(path):
            draft.touch()
            if target.exists():
                shutil.copymode(target, draft)  # a private file stays private
            yield draft
            draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def _writing(path: PathLike) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise TermwiseError(f"Cannot write {path}: {error.strerror or error}.") from error


def scratch_file(owner: object) -> IO[bytes]:
    """A temporary file without a name, so it vanishes however the process ends."""
    file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
    weakref.finalize(owner, file.close)
    return file


def write_scratch(file: IO[bytes], data: bytes | memoryview) -> None:
    remaining = memoryview(data)
    try:
        while remaining:
            remaining = remaining[file.write(remaining) :]
    except OSError as error:
        raise TermwiseError(
            f"Cannot keep working data in {tempfile.gettempdir()}: {error.strerror}. "
            "Free some space there, or set TMPDIR to a folder on a larger disk."
        ) from error
