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
    """Refuse a destination that cannot be written, or that is one of the inputs."""
    target = Path(path).expanduser()
    if target.is_dir():
        raise TermwiseError(f"Cannot write {target}: it is a folder. Give a file name.")
    if not target.parent.is_dir():
        raise TermwiseError(f"Cannot write {target}: the folder {target.parent} does not exist.")
    if target.exists() and any(Path(one).exists() and target.samefile(one) for one in inputs):
        raise TermwiseError(f"{target} is the input, and would be lost. Choose another name.")
    return target


@contextmanager
def atomic_write(path: PathLike, inputs: Iterable[PathLike] = ()) -> Iterator[Path]:
    """Give a temporary path that takes the place of `path` once the block has succeeded."""
    target = check_destination(path, inputs).resolve()
    draft = target.with_name(f".{uuid.uuid4().hex}{target.suffix}")
    try:
        draft.touch()
        if target.exists():
            shutil.copymode(target, draft)  # a private file stays private
        yield draft
        draft.replace(target)
    except OSError as error:
        raise TermwiseError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        draft.unlink(missing_ok=True)


def scratch_file(owner: object) -> IO[bytes]:
    """A temporary file without a name, so it vanishes however the process ends."""
    file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
    weakref.finalize(owner, file.close)
    return file


def write_scratch(file: IO[bytes], data: bytes) -> None:
    remaining = memoryview(data)
    try:
        while remaining:
            remaining = remaining[file.write(remaining) :]
    except OSError as error:
        raise TermwiseError(
            f"Cannot keep working data in {tempfile.gettempdir()}: {error.strerror}. "
            "Free some space there, or set TMPDIR to a folder on a larger disk."
        ) from error
