"""A store on a Dask cluster: workers read their own parts of the files, and keep their chunks.

Dask remembers how each chunk was made, so those of a worker that dies are made again elsewhere.
"""

import asyncio
import uuid
import warnings
import weakref
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from copy import copy
from itertools import chain, islice
from operator import getitem
from typing import Any, Self, TypeVar

from termwise import __version__
from termwise.base.errors import TermwiseError, import_extra
from termwise.base.executor import blocks
from termwise.corpus.store import tasks
from termwise.corpus.store.local import ChunkStore
from termwise.corpus.store.tasks import Sealed

Part = TypeVar("Part")
T = TypeVar("T")

CONNECT_SECONDS = 10
WORKER_SECONDS = 60  # how long to wait while there is no worker at all
_CHUNKS_A_TASK = 8  # since each task costs the client and the scheduler some milliseconds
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
        # Some chunks of one future: each one's place in it, and its checksum.
        self._bundles: list[tuple[Any, list[tuple[int, int]]]] = []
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
        self, function: Callable[[Part], list[T]], runs: Iterable[Iterable[Part]]
    ) -> Iterator[T]:
        shared = self._share(function)
        jobs = ((self._submit(tasks.visit, shared, Sealed([run])), None) for run in runs)
        return (result for results, _ in self._in_order(jobs) for result in results)

    def fill(
        self, make: Callable[[Part], list[tuple[Any, T]]], runs: Iterable[Iterable[Part]]
    ) -> Iterator[T]:
        shared, remaining, size = self._share(make), iter(runs), 1

        def jobs() -> Iterator[tuple[Any, Any]]:
            while bundle := list(islice(remaining, size)):
                rests, chunks = self._parted(self._submit(tasks.fill, shared, Sealed(bundle)))
                yield rests, (chunks, len(bundle))

        for rests, (chunks, taken) in self._in_order(jobs()):
            # Tasks start small, so that all workers share a small input, and grow to full size.
            size = max(min(taken + 1, taken * _CHUNKS_A_TASK // max(len(rests), 1)), 1)
            yield from self._record(rests, chunks)

    def derive(
        self,
        source: Self,
        make: Callable[..., tuple[Any, T]],
        arguments: Iterable[tuple[Any, ...]],
    ) -> Iterator[T]:
        jobs = map(self._parted, source._calls(tasks.derive, make, arguments))
        return (rest for made in self._in_order(jobs) for rest in self._record(*made))

    def map(self, function: Callable[..., T], arguments: Iterable[tuple[Any, ...]]) -> Iterator[T]:
        jobs = ((call, None) for call in self._calls(tasks.call, function, arguments))
        return (result for results, _ in self._in_order(jobs) for result in results)

    def sum(
        self,
        function: Callable[..., Any],
        arguments: Iterable[tuple[Any, ...]],
        add: Callable[[Iterable[Any]], T],
    ) -> T:
        """Each worker adds up the results of its own chunks, and only its total travels."""
        # For each worker, results that wait to be added: of tasks, of sums of those, and so on.
        waiting: dict[Any, defaultdict[int, list[Any]]] = defaultdict(lambda: defaultdict(list))

        def add_up(results: list[Any]) -> Any:
            return self._submit(tasks.add_up, Sealed(add), results)

        with self._faults():
            homes = self._client.who_has([chunks for chunks, _ in self._bundles])
            calls = self._calls(tasks.call_and_add, (function, add), arguments)
            for (chunks, _), call in zip(self._bundles, calls, strict=True):
                levels, level = waiting[min(homes[chunks.key], default=None)], 0
                levels[0].append(call)
                while len(levels[level]) == _ADDED_AT_ONCE:
                    levels[level + 1].append(add_up(levels.pop(level)))
                    level += 1
            totals = [(add_up(list(chain(*own.values()))), None) for own in waiting.values()]
        waiting.clear()
        return add(total for total, _ in self._in_order(iter(totals)))

    def _parted(self, made: Any) -> tuple[Any, Any]:
        """Futures of the rest and of the chunks. Once the rest is fetched, only the chunks stay."""
        return self._submit(getitem, made, 1), self._submit(getitem, made, 0)

    def _record(self, rests: list[tuple[int, T]], chunks: Any) -> list[T]:
        places = [(place, checksum) for place, (checksum, _) in enumerate(rests)]
        self._bundles += [(chunks, places[some]) for some in blocks(len(rests), _CHUNKS_A_TASK)]
        return [rest for _, rest in rests]

    def _calls(
        self, task: Callable[..., Any], function: Any, arguments: Iterable[tuple[Any, ...]]
    ) -> Iterator[Any]:
        shared, remaining = self._share(function), iter(arguments)
        for chunks, places in self._bundles:
            own = [(*place, next(remaining)) for place in places]
            yield self._submit(task, shared, Sealed(own), chunks)

    def _share(self, function: Any) -> Any:
        """A function may carry a whole model, so it goes to each worker only once."""
        with self._faults(), warnings.catch_warnings():
            # Dask advises scattering large objects, but those are lost with their worker.
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._submit(copy, Sealed(function))

    def _submit(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return self._client.submit(function, *arguments, key=f"termwise-{uuid.uuid4().hex}")

    def _in_order(self, jobs: Iterator[tuple[Any, Any]]) -> Iterator[tuple[Any, Any]]:
        """Each job's result and its companion. Only a few are under way at once."""
        pending: deque[tuple[Any, Any]] = deque()
        with self._faults():
            ahead = 3 * max(sum(self._client.nthreads().values()), 1)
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
