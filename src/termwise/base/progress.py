"""Messages and progress, on standard error."""

import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from termwise.base.display import printable
from termwise.base.wording import worded

_quiet = ContextVar("quiet", default=False)


@contextmanager
def quiet(on: bool = True) -> Iterator[None]:
    """Print no messages or progress inside a `with` block. A result keeps its `notes`.

    Parameters
    ----------
    on : bool
        False turns them back on.

    Returns
    -------
    context manager

    Examples
    --------
    >>> with tw.quiet():
    ...     result = tw.keywords(corpus, by="party")
    """
    token = _quiet.set(on)
    try:
        yield
    finally:
        _quiet.reset(token)


def say(message: str) -> None:
    if not _quiet.get():
        _erase_line()
        print(printable(worded(message)), file=sys.stderr, flush=True)


@contextmanager
def progress(task: str) -> Iterator[Callable[[str], None]]:
    """Give a function that shows how far `task` has come. Quick tasks show nothing.

    A terminal gets one line that rewrites itself; a log or a notebook gets a line now and then.
    """
    live = sys.stderr.isatty()
    due = time.monotonic() + (0.5 if live else 2.0)

    def show(state: str) -> None:
        nonlocal due
        if _quiet.get() or time.monotonic() < due:
            return
        due = time.monotonic() + (0.1 if live else 5.0)
        if live:
            _erase_line()
            width = shutil.get_terminal_size().columns - 1
            print(f"{task}: {state}"[:width], end="", file=sys.stderr, flush=True)
        else:
            say(f"{task}: {state}")

    try:
        yield show
    finally:
        _erase_line()


def _erase_line() -> None:
    if not _quiet.get() and sys.stderr.isatty():
        print("\r\x1b[K", end="", file=sys.stderr, flush=True)
