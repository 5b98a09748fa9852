"""The documents as a topic model sees them: blocks of counts, and a design matrix."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from operator import iadd
from typing import Any, TypeVar

import numpy as np

from termwise.base.arrays import Floats, Ints, Sparse
from termwise.base.executor import stream
from termwise.topics.kernels.padded import Dense, Rows

Result = TypeVar("Result")

# A block is worth handing to a thread, and has several cells for each word that it returns.
_LEAST_CELLS, _CELLS_A_WORD, _MOST_BLOCKS = 30_000, 4, 32


@dataclass(frozen=True)
class TopicData:
    blocks: list[tuple[slice, Rows]]
    design: Floats
    word_counts: Floats
    word_documents: Ints

    @classmethod
    def of(cls, counts: Sparse, design: Floats) -> "TopicData":
        height, width = counts.shape
        most = np.clip(counts.nnz / max(_LEAST_CELLS, _CELLS_A_WORD * width), 1, _MOST_BLOCKS)
        ends = np.linspace(0, counts.nnz, 2 ** int(np.log2(most)), endpoint=False)
        cuts = sorted({*np.searchsorted(counts.indptr, ends).tolist(), height})
        blocks = [(slice(*pair), Rows.of(counts[slice(*pair)])) for pair in pairwise(cuts)]
        totals = np.bincount(counts.indices, counts.data, width).astype(np.float64)
        return cls(blocks, design, totals, np.bincount(counts.indices, minlength=width))

    def __len__(self) -> int:
        return len(self.design)

    def map(
        self, function: Callable[..., Result], *per_document: Any
    ) -> Iterator[tuple[slice, Result]]:
        """Yield each block's documents, and `function(its counts, *its slice of each array)`."""

        def call(block: tuple[slice, Rows]) -> tuple[slice, Result]:
            return block[0], function(block[1], *(array[block[0]] for array in per_document))

        return stream(call, self.blocks)

    def sum(self, function: Callable[..., Dense], *per_document: Any) -> Dense:
        return reduce(iadd, (result for _, result in self.map(function, *per_document)))
