"""Where chunks wait between passes: in memory up to a budget, and then on disk."""

import mmap
import pickle
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import IO, Any, NamedTuple, Self, TypeVar

import numpy as np

from termwise.base import limits
from termwise.base.executor import stream
from termwise.base.files import scratch_file, write_scratch

Part = TypeVar("Part")
T = TypeVar("T")

# A list this many times the budget gains little from its first items in memory, which a large
# corpus needs for other things.
_ALL_ON_DISK = 3
_ALIGNMENT = 16  # bytes


class _Written(NamedTuple):
    """An item whose arrays are in the file. Pickle would hold Python's lock to copy them."""

    outline: bytes  # the item's pickle, without them
    start: int
    size: int
    places: list[slice]  # of each array, from `start`


class SpillList:
    """A list of arrays or chunks, which go to a temporary file once it holds MEMORY_BYTES."""

    def __init__(self, items: Iterable[Any] = ()) -> None:
        self._items: list[Any] = []
        self._bytes = 0
        self._file: IO[bytes] | None = None
        for item in items:
            self.append(item)

    def append(self, item: Any) -> None:
        before, self._bytes = self._bytes, self._bytes + item.nbytes
        self._items.append(item if self._bytes <= limits.MEMORY_BYTES else self._written(item))
        if before <= _ALL_ON_DISK * limits.MEMORY_BYTES < self._bytes:
            self._items = [
                one if isinstance(one, _Written) else self._written(one) for one in self._items
            ]

    def _written(self, item: Any) -> _Written:
        self._file = self._file or scratch_file(self)
        arrays: list[pickle.PickleBuffer] = []
        outline, places = pickle.dumps(item, 5, buffer_callback=arrays.append), []
        start = self._file.seek(-self._file.tell() % mmap.ALLOCATIONGRANULARITY, 1)
        for array in arrays:
            first = self._file.tell() - start
            write_scratch(self._file, array.raw())
            places.append(slice(first, self._file.tell() - start))
            write_scratch(self._file, bytes(_ALIGNMENT - self._file.tell() % _ALIGNMENT))
        return _Written(outline, start, self._file.tell() - start, places)

    def __getitem__(self, index: int) -> Any:
        item = self._items[index]
        if not isinstance(item, _Written):
            return item
        assert self._file is not None
        data = np.empty(item.size, np.uint8)
        # A mapping has no shared position, so threads and forked children can read at once.
        if item.size:
            with mmap.mmap(
                self._file.fileno(), item.size, access=mmap.ACCESS_READ, offset=item.start
            ) as view:
                data[:] = np.frombuffer(view, np.uint8)
        return pickle.loads(item.outline, buffers=[data[place] for place in item.places])

    def __reduce__(self) -> tuple[Any, ...]:
        return SpillList, ([self[index] for index in range(len(self._items))],)


class ChunkStore:
    """Keeps chunks, and runs functions where they are kept."""

    def __init__(self) -> None:
        self._chunks = SpillList()

    def another(self) -> "ChunkStore":
        """An empty store in the same place."""
        return ChunkStore()

    def visit(
        self, function: Callable[[Part], list[T]], runs: Iterable[Iterable[Part]]
    ) -> Iterator[T]:
        """Yield what `function` gives for each part, in order.

        A run is parts that can only be reached one after another, as in a compressed file.
        """
        return chain.from_iterable(stream(function, chain.from_iterable(runs)))

    def fill(
        self, make: Callable[[Part], list[tuple[Any, T]]], runs: Iterable[Iterable[Part]]
    ) -> Iterator[T]:
        """Keep the chunks that `make` gives for each part, and yield the rest, in order."""
        return self._keep(self.visit(make, runs))

    def derive(
        self,
        source: Self,
        make: Callable[..., tuple[Any, T]],
        arguments: Iterable[tuple[Any, ...]],
    ) -> Iterator[T]:
        """Keep the chunk that `make` gives for each of `source`, and yield the rest, in order."""
        return self._keep(source.map(make, arguments))

    def _keep(self, made: Iterable[tuple[Any, T]]) -> Iterator[T]:
        for chunk, rest in made:
            self._chunks.append(chunk)
            yield rest

    def map(self, function: Callable[..., T], arguments: Iterable[tuple[Any, ...]]) -> Iterator[T]:
        """Yield `function(chunk, *its_arguments)` for each chunk, in order."""
        return stream(lambda job: function(self._chunks[job[0]], *job[1]), enumerate(arguments))

    def sum(
        self,
        function: Callable[..., Any],
        arguments: Iterable[tuple[Any, ...]],
        add: Callable[[Iterable[Any]], T],
    ) -> T:
        """`add` over the results of `map`."""
        return add(self.map(function, arguments))
