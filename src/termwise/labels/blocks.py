"""A corpus's counts as a few matrices of consecutive documents, so that memory stays bounded."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import polars as pl
from scipy import sparse

from termwise.base.arrays import Sparse
from termwise.corpus.chunks import Chunk
from termwise.corpus.corpus import Corpus
from termwise.text.words import WordRules

BLOCK_CELLS = 4_000_000

Blocks = Iterable[Sparse]  # documents × words; each loop over them starts at the first document


def count_blocks(corpus: Corpus, rules: WordRules, terms: pl.Series, keys: Sequence[str]) -> Blocks:
    """`corpus.counts_for(rules, keys)`, which for a large corpus is never held whole."""
    if corpus.has_texts and rules == corpus.rules and corpus.lengths.sum() > 3 * BLOCK_CELLS:
        return _Streamed(corpus.with_terms(terms, pl.Series(keys, dtype=pl.String)))
    return [corpus.counts_for(rules, keys)]


@dataclass(frozen=True)
class _Streamed:
    corpus: Corpus

    def __iter__(self) -> Iterator[Sparse]:
        waiting = []
        for matrix in self.corpus.map_chunks(partial(Chunk.matrix, width=len(self.corpus.terms))):
            waiting.append(matrix)
            if sum(part.nnz for part in waiting) >= BLOCK_CELLS:
                yield sparse.vstack(waiting, "csr")
                waiting = []
        if waiting:
            yield sparse.vstack(waiting, "csr")
