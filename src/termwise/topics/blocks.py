"""Where a topic model's counts are: held in memory, or cut from the corpus's chunks on each pass.

Either way `map(function, *per_document)` yields, for each block of documents in order, its size
and `function(its counts, *its slice of each array)`.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from termwise.base.arrays import Bools, Ints, Sparse
from termwise.base.executor import stream
from termwise.corpus.chunks import Chunk
from termwise.corpus.corpus import Corpus
from termwise.topics.kernels.padded import Rows

Value = TypeVar("Value")

# A block is worth handing to a thread, and has several cells for each word that it returns.
_MIN_CELLS, _CELLS_A_WORD, _MAX_BLOCKS = 25_000, 5, 32


class HeldBlocks:
    def __init__(self, counts: Sparse, levels: int = 1, most: int = _MAX_BLOCKS) -> None:
        worthwhile = counts.nnz / max(_MIN_CELLS, _CELLS_A_WORD * counts.shape[1] * levels)
        number = 2 ** int(np.log2(np.clip(worthwhile, 1, most)))  # so that threads share evenly
        starts = np.searchsorted(counts.indptr, np.arange(number) * counts.nnz // number)
        cuts = [slice(*pair) for pair in pairwise(sorted({*starts.tolist(), counts.shape[0]}))]
        self._blocks = [(cut, Rows.of(counts[cut] if number > 1 else counts)) for cut in cuts]

    def map(
        self, function: Callable[..., Value], *per_document: Any
    ) -> Iterator[tuple[int, Value]]:
        def call(block: tuple[slice, Rows]) -> tuple[int, Value]:
            cut, rows = block
            return len(rows), function(rows, *(array[cut] for array in per_document))

        return stream(call, self._blocks)


@dataclass(frozen=True)
class StreamedBlocks:
    corpus: Corpus
    kept_documents: Bools
    kept_words: Bools

    def map(
        self, function: Callable[..., Value], *per_document: Any
    ) -> Iterator[tuple[int, Value]]:
        numbers = np.where(self.kept_words, np.cumsum(self.kept_words) - 1, -1).astype(np.int32)
        starts = np.append(0, np.cumsum(self.kept_documents))
        arrays = (_OfKept(array, starts) for array in per_document)
        call = partial(_call_on_chunk, function, numbers)
        return self.corpus.map_chunks(call, self.kept_documents, *arrays)


@dataclass(frozen=True)
class _OfKept:
    """An array for the kept documents, which takes slices of all the corpus's."""

    array: Any
    starts: Ints

    def __getitem__(self, documents: slice) -> Any:
        return self.array[self.starts[documents.start] : self.starts[documents.stop]]


def _call_on_chunk(
    function: Callable[..., Value], numbers: Ints, chunk: Chunk, kept: Bools, *arrays: Any
) -> tuple[int, Value]:
    counts = chunk.renumbered(numbers).matrix(len(numbers))
    rows = Rows.of(counts if kept.all() else counts[kept])
    return len(rows), function(rows, *arrays)
