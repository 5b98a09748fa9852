"""A store on a Dask cluster: workers read their own parts of the files, and keep their chunks.

Dask remembers how each chunk was made, so those of a worker that dies are made again elsewhere.
"""

import asyncio
import pickle
import uuid
import warnings
import weakref
import zlib
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from copy import copy
from itertools import chain
from operator import getitem
from typing import Any, Self, TypeVar

from termwise import __version__
from termwise.base.errors import TermwiseError, import_extra
from termwise.corpus.store.local import ChunkStore

Part = TypeVar("Part")
Result = TypeVar("Result")

CONNECT_SECONDS = 10
WORKER_SECONDS = 60  # how long to wait while there is no worker at all
_ADDED_AT_ONCE = 16


class DaskStore(ChunkStore):
    """Keeps chunks on the workers of a Dask client, or of the scheduler at an address."""

    def __init__(self, client: Any, parent: "DaskStore | None" = None) -> None:
        self._dask = import_extra("distributed", "dask", "Running on a cluster")
        self._client = self._connect(client) if isinstance(client, str) else client
        if not isinstance(self._client, self._dask.Client):
            raise TermwiseError(
                "client must be a Dask Client or a scheduler's address; "
                f"got a {type(client).__name__}."
            )
        self._places: list[tuple[Any, int, int]] = []  # a chunk's future, place in it, checksum
        self._parent = parent  # which may own the connection
        if parent is None:
            self._check_workers()

    def _connect(self, address: str) -> Any:
        try:
            client = self._dask.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise TermwiseError(
                f"Cannot reach a Dask scheduler at {address}: {error}. Check the address, such as "
                "tcp://host:8786, and that `dask scheduler` is running there."
            ) from error
        weakref.finalize(self, client.close)
        return client

    def _check_workers(self) -> None:
        def version() -> str | None:  # sent by value, so that it runs without termwise
            import importlib.util

            if importlib.util.find_spec("termwise") is None:
                return None
            return str(importlib.import_module("termwise").__version__)

        with self._faults():
            self._await_worker()
            versions = self._client.run(version, on_error="ignore")
        for worker, found in versions.items():
            if found != __version__:
                raise TermwiseError(
                    f"The worker at {worker} has {f'termwise {found}' if found else 'no termwise'}"
                    f". Install termwise {__version__} on every worker."
                )

    def another(self) -> "DaskStore":
        return DaskStore(self._client, self)

    def visit(
        self, function: Callable[[Part], list[Result]], runs: Iterable[Iterable[Part]]
    ) -> Iterator[Result]:
        shared = self._share(function)
        jobs = ((self._submit(_visit, shared, _Sealed(run)), None) for run in runs)
        return (result for results, _ in self._in_order(jobs) for result in results)

    def fill(
        self, make: Callable[[Part], list[tuple[Any, Result]]], runs: Iterable[Iterable[Part]]
    ) -> Iterator[Result]:
        shared = self._share(make)
        return self._keep_made(self._submit(_make_all, shared, _Sealed(run)) for run in runs)

    def derive(
        self,
        source: Self,
        make: Callable[..., tuple[Any, Result]],
        arguments: Iterable[tuple[Any, ...]],
    ) -> Iterator[Result]:
        return self._keep_made(source._calls(_make_one, make, arguments))

    def _keep_made(self, made: Iterator[Any]) -> Iterator[Any]:
        # Once the rest has been fetched, only the chunks stay on the worker.
        jobs = ((self._submit(getitem, one, 1), self._submit(getitem, one, 0)) for one in made)
        for rests, chunks in self._in_order(jobs):
            for place, (checksum, rest) in enumerate(rests):
                self._places.append((chunks, place, checksum))
                yield rest

    def map(
        self, function: Callable[..., Result], arguments: Iterable[tuple[Any, ...]]
    ) -> Iterator[Result]:
        jobs = ((call, None) for call in self._calls(_call, function, arguments))
        return (result for result, _ in self._in_order(jobs))

    def _calls(
        self,
        task: Callable[..., Any],
        function: Callable[..., Any],
        arguments: Iterable[tuple[Any, ...]],
    ) -> Iterator[Any]:
        shared = self._share(function)
        for place, own in zip(self._places, arguments, strict=True):
            yield self._submit(task, shared, _Sealed(own), *place)

    def _share(self, function: Callable[..., Any]) -> Any:
        """A function may carry a whole model, so it goes to each worker only once."""
        with self._faults(), warnings.catch_warnings():
            # Dask advises scattering large objects, but those are lost with their worker.
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._submit(copy, _Sealed(function))

    def sum(
        self,
        function: Callable[..., Any],
        arguments: Iterable[tuple[Any, ...]],
        add: Callable[[Iterable[Any]], Result],
    ) -> Result:
        """Each worker adds up the results of its own chunks, and only its total travels."""
        # For each worker, results that wait to be added: of chunks, of sums of those, and so on.
        waiting: dict[Any, defaultdict[int, list[Any]]] = defaultdict(lambda: defaultdict(list))

        def add_up(results: list[Any]) -> Any:
            return self._submit(_add, _Sealed(add), results)

        with self._faults():
            homes = self._client.who_has([chunks for chunks, *_ in self._places])
            calls = self._calls(_call, function, arguments)
            for (chunks, *_), call in zip(self._places, calls, strict=True):
                levels, level = waiting[min(homes[chunks.key], default=None)], 0
                levels[0].append(call)
                while len(levels[level]) == _ADDED_AT_ONCE:
                    levels[level + 1].append(add_up(levels.pop(level)))
                    level += 1
            totals = [(add_up(list(chain(*own.values()))), None) for own in waiting.values()]
        waiting.clear()
        return add(total for total, _ in self._in_order(iter(totals)))

    def _submit(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return self._client.submit(function, *arguments, key=f"termwise-{uuid.uuid4().hex}")

    def _in_order(self, jobs: Iterator[tuple[Any, Any]]) -> Iterator[tuple[Any, Any]]:
        """Each job's result and its companion. Only a few are under way at once."""
        pending: deque[tuple[Any, Any]] = deque()
        with self._faults():
            ahead = 4 * max(sum(self._client.nthreads().values()), 1)
            while True:
                while len(pending) < ahead and (job := next(jobs, None)):
                    pending.append(job)
                if not pending:
                    return
                future, companion = pending.popleft()
                yield self._result(future), companion

    def _result(self, future: Any) -> Any:
        """Dask would wait for ever if every worker had gone, so look up now and then."""
        while not future.done():
            with suppress(TimeoutError):
                future.exception(timeout=5)
                break
            self._await_worker()
        return future.result()

    def _await_worker(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError as error:
            raise TermwiseError(
                f"The Dask scheduler has had no workers for {WORKER_SECONDS} s. "
                "Start some with: dask worker ADDRESS"
            ) from error

    @contextmanager
    def _faults(self) -> Iterator[None]:
        lost = TermwiseError(
            "The connection to the Dask scheduler is closed or lost, and with it the counts on its "
            "workers. Keep the client open until the analysis is done."
        )
        if self._client.status != "running":
            raise lost
        try:
            yield
        except self._dask.KilledWorker as error:
            raise TermwiseError(
                "Several Dask workers died on the same part of the input. "
                "Give them more memory, and see their logs."
            ) from error
        except (OSError, CancelledError, asyncio.CancelledError) as error:
            raise lost from error
        except Exception as error:
            if self._client.status != "running":
                raise lost from error
            raise

    def __reduce__(self) -> tuple[Any, ...]:
        raise TermwiseError("A corpus on a cluster cannot be pickled. Read it again instead.")


class _Sealed:
    """Dask would search bare tuples and dataclasses for tasks."""

    def __init__(self, content: Any) -> None:
        self.content = content


def _visit(function: _Sealed, run: _Sealed) -> list[Any]:
    return list(chain.from_iterable(map(function.content, run.content)))


def _make_all(make: _Sealed, run: _Sealed) -> tuple[list[Any], list[Any]]:
    return _with_checksums(_visit(make, run))


def _make_one(*job: Any) -> tuple[list[Any], list[Any]]:
    return _with_checksums([_call(*job)])


def _with_checksums(made: list[tuple[Any, Any]]) -> tuple[list[Any], list[Any]]:
    """The chunks, and what else was made with each. Both come with the chunks' checksums."""
    checksums = [zlib.crc32(pickle.dumps(chunk)) for chunk, _ in made]
    chunks, rests = ([pair[side] for pair in made] for side in (0, 1))
    return list(zip(checksums, chunks, strict=True)), list(zip(checksums, rests, strict=True))


def _call(function: _Sealed, own: _Sealed, chunks: list[Any], place: int, checksum: int) -> Any:
    if place >= len(chunks) or chunks[place][0] != checksum:  # as made again for a lost worker
        raise TermwiseError("The input has changed since it was counted. Read it again.")
    return function.content(chunks[place][1], *own.content)


def _add(add: _Sealed, results: list[Any]) -> Any:
    return add.content(results)
