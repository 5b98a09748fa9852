"""How every Numba kernel is compiled, and where its machine code is kept.

Kernels are serial and release the GIL; `executor.stream` supplies the threads.
"""

import hashlib
import os
import re
import shutil
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from platformdirs import user_cache_path

from termwise import __version__
from termwise.base.progress import say

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {
    "nogil": True,
    "error_model": "numpy",
    # Full fastmath would make every check for NaN or infinity false.
    "fastmath": {"reassoc", "contract", "nsz", "arcp"},
}
_IMPORT = re.compile(rb"\nfrom (termwise\.[\w.]+) import")
_ROOT = Path(__file__).parents[2]
_CHECKSUM = "checksum"
_loading = threading.Lock()


def helper(function: Function) -> Function:
    """Compile a function that only kernels call, into the body of each caller."""
    return cast(Function, numba.njit(forceinline=True, **_OPTIONS)(function))


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, on its first call. The machine code is kept on disk."""
    compiled: Any = None

    @wraps(function)
    def run(*arguments: Any) -> Any:
        nonlocal compiled
        if compiled is None:
            with _loading:
                compiled = compiled or _open(function)
        known = len(compiled.overloads)
        try:
            result = compiled(*arguments)
        except OSError:  # a kernel opens no file, so its cache could not be read or written
            compiled = numba.njit(**_OPTIONS)(function)
            return compiled(*arguments)
        if len(compiled.overloads) > known:
            with suppress(OSError):
                folder = _folder(function)
                (folder / _CHECKSUM).write_text(_checksum(folder))
        return result

    return cast(Function, run)


@kernel
def warm_up() -> None:
    """Does nothing; but Numba loads most of itself for the first kernel that is called."""


def _open(function: Callable[..., Any]) -> Any:
    """Numba trusts its cache, and could crash on a damaged one: so that is thrown away first."""
    folder = _folder(function)
    try:
        sound = (folder / _CHECKSUM).read_bytes() == _checksum(folder).encode()
    except OSError:
        sound = False
    if not sound:
        _announce()
        shutil.rmtree(folder, ignore_errors=True)
    try:
        folder.mkdir(parents=True, exist_ok=sound)
    except OSError:  # the cache is read-only, so each process compiles for itself
        return numba.njit(**_OPTIONS)(function)
    config: Any = numba.config
    before, config.CACHE_LOCATOR_CLASSES = config.CACHE_LOCATOR_CLASSES, f"{__name__}.Locator"
    try:
        return numba.njit(cache=True, **_OPTIONS)(function)
    finally:
        config.CACHE_LOCATOR_CLASSES = before


@cache
def _announce() -> None:
    say("First run: compiling for this machine, which takes some seconds, once.")


class Locator:
    """Tells Numba where a kernel's cache is; see its setting NUMBA_CACHE_LOCATOR_CLASSES."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @classmethod
    def from_function(cls, function: Callable[..., Any], file: str) -> "Locator":
        return cls(_folder(function))

    def ensure_cache_path(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)

    def get_cache_path(self) -> str:
        return str(self.folder)

    def get_source_stamp(self) -> str:
        return self.folder.name

    def get_disambiguator(self) -> str:
        return "kernel"


@cache
def _folder(function: Callable[..., Any]) -> Path:
    root = os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("termwise")
    return Path(root, f"{function.__name__}-{_fingerprint(function.__module__)}")


@cache
def _fingerprint(module: str) -> str:
    """Of the versions, a kernel's module, and all that it imports from termwise, however deeply.

    Numba alone would notice a change in the kernel's own file only.
    """
    digest = hashlib.sha256(f"{__version__} {numba.__version__}".encode())
    modules = [module]
    for one in modules:  # which grows
        content, imported = _read_source(one)
        digest.update(content)
        modules += [other for other in imported if other not in modules]
    return digest.hexdigest()[:16]


@cache
def _read_source(module: str) -> tuple[bytes, list[str]]:
    """A hash of the source of a module or a package, and the modules that it imports."""
    path = _ROOT.joinpath(*module.split("."))
    files = sorted(path.glob("*.py")) if path.is_dir() else [path.with_suffix(".py")]
    source = b"".join(file.read_bytes() for file in files)
    return hashlib.sha256(source).digest(), [name.decode() for name in _IMPORT.findall(source)]


def _checksum(folder: Path) -> str:
    files = sorted(folder.glob("*.nb?"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
