"""Threads. Work is cut into pieces of fixed size and merged in order, so the number of threads
never changes a result."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from itertools import chain, islice
from typing import TypeVar

from termwise.base.errors import TermwiseError, check_whole

Item = TypeVar("Item")
Value = TypeVar("Value")

_THREAD_NAME = "termwise"
_limit: ContextVar[int | None] = ContextVar("threads", default=None)
_first_process: int | None = None


@contextmanager
def threads(count: int | None) -> Iterator[None]:
    """Limit the threads that termwise uses inside a `with` block. Results stay the same.

    Parameters
    ----------
    count : int or None
        The most threads to use. None means one for each core.

    Returns
    -------
    context manager

    Examples
    --------
    >>> with tw.threads(1):
    ...     result = tw.keywords(corpus, by="party")
    """
    if count is not None:
        check_whole("threads", count)
    token = _limit.set(count)
    try:
        yield
    finally:
        _limit.reset(token)


def check_not_forked() -> None:
    """Call before using Polars. Its threads do not survive a fork, so a child would hang."""
    global _first_process
    _first_process = _first_process or os.getpid()
    if _first_process != os.getpid():
        raise TermwiseError(
            "termwise cannot run in a process that was forked after its first use. Start the "
            'processes with multiprocessing.get_context("spawn").'
        )


def thread_count() -> int:
    if (limit := _limit.get()) is not None:
        return limit
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def stream(function: Callable[[Item], Value], items: Iterable[Item]) -> Iterator[Value]:
    """Yield `function(item)` in order, computed on threads that run only a few items ahead."""
    remaining = iter(items)
    first = list(islice(remaining, 2))
    workers = thread_count()
    nested = threading.current_thread().name.startswith(_THREAD_NAME)
    if workers == 1 or len(first) < 2 or nested:
        yield from map(function, chain(first, remaining))
        return
    pending: deque[Future[Value]] = deque()
    try:
        for item in chain(first, remaining):
            pending.append(_pool(workers, os.getpid()).submit(copy_context().run, function, item))
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        wait([future for future in pending if not future.cancel()])


@cache
def _pool(workers: int, process: int) -> ThreadPoolExecutor:
    """Threads are kept, since starting them takes longer than many a pass. A forked `process` has
    none of its parent's."""
    return ThreadPoolExecutor(workers, thread_name_prefix=_THREAD_NAME)


def run_each(function: Callable[[Item], Value], items: Iterable[Item]) -> list[Value]:
    """`[function(item) for item in items]`, on threads."""
    return list(stream(function, items))


def blocks(total: int, size: int) -> list[slice]:
    """Cut `range(total)` into slices of `size`."""
    return [slice(start, min(start + size, total)) for start in range(0, total, size)]
