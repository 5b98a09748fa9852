"""Notes: what a reader should know of a result. This is their one channel.

Any step calls `note`. The entry point that builds a result gathers them with `collect_notes` and
keeps them as its `.notes`, which the terminal and the report show.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from termwise.base.progress import say

_collected: ContextVar[list[str] | None] = ContextVar("notes", default=None)


def note(message: str) -> None:
    """Add a note, once, to the result being built. Where there is none, show it at once."""
    notes = _collected.get()
    if notes is None:
        say(message)
    elif message not in notes:
        notes.append(message)


@contextmanager
def collect_notes(earlier: Iterable[str] = ()) -> Iterator[list[str]]:
    """Give a list of the `earlier` notes, which gains each one made inside the block.

    Work on a thread or a Dask worker collects its own notes and returns them, so that their order
    never depends on timing.
    """
    notes = list(dict.fromkeys(earlier))
    token = _collected.set(notes)
    try:
        yield notes
    finally:
        _collected.reset(token)
