"""What a Dask worker runs for the store. Chunks are kept in lists, each with its checksum."""

import pickle
import zlib
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

from termwise.base.errors import TermwiseError


class Sealed:
    """Dask would search bare tuples and dataclasses for tasks."""

    def __init__(self, content: Any) -> None:
        self.content = content


def visit(function: Sealed, runs: Sealed) -> list[Any]:
    return list(chain.from_iterable(map(function.content, chain.from_iterable(runs.content))))


def fill(make: Sealed, runs: Sealed) -> tuple[list[Any], list[Any]]:
    return _with_checksums(visit(make, runs))


def derive(make: Sealed, jobs: Sealed, chunks: list[Any]) -> tuple[list[Any], list[Any]]:
    return _with_checksums(call(make, jobs, chunks))


def call(function: Sealed, jobs: Sealed, chunks: list[Any]) -> list[Any]:
    return list(_results(function.content, jobs, chunks))


def call_and_add(functions: Sealed, jobs: Sealed, chunks: list[Any]) -> Any:
    function, add = functions.content
    return add(_results(function, jobs, chunks))


def add_up(add: Sealed, results: list[Any]) -> Any:
    return add.content(results)


def _results(function: Callable[..., Any], jobs: Sealed, chunks: list[Any]) -> Iterator[Any]:
    for place, checksum, arguments in jobs.content:
        if place >= len(chunks) or chunks[place][0] != checksum:  # as made again for a lost worker
            raise TermwiseError("The input has changed since it was counted. Read it again.")
        yield function(chunks[place][1], *arguments)


def _with_checksums(made: list[tuple[Any, Any]]) -> tuple[list[Any], list[Any]]:
    """The chunks, and what else was made with each. Both come with the chunks' checksums."""
    checksums = [zlib.crc32(pickle.dumps(chunk)) for chunk, _ in made]
    chunks, rests = ([pair[side] for pair in made] for side in (0, 1))
    return list(zip(checksums, chunks, strict=True)), list(zip(checksums, rests, strict=True))
