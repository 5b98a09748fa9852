"""What a corpus says of a model: who uses each word, and what each topic rests on."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import numpy as np
import polars as pl
from scipy import sparse

from termwise.base.arrays import Floats, Ints, Sparse
from termwise.base.errors import TermwiseError
from termwise.base.executor import blocks, run_each
from termwise.base.notes import note
from termwise.corpus.corpus import Corpus
from termwise.labels.blocks import Blocks
from termwise.labels.matrix import TopicMatrix, check_document_topic
from termwise.labels.model import TopicModel
from termwise.labels.quality import BURST_SHARE
from termwise.labels.responsibility import as_factors, estimate_shares, share_out
from termwise.loglog.model import weigh
from termwise.loglog.moments import fit_quickly
from termwise.scoring.frex import Frex, sum_rows

_PRIOR_DOCUMENTS = 2
_SAMPLE = 1000
# Shares of the same documents correlate at over 0.9, and those of other documents at about 0.
_MIN_CORRELATION = 0.7


class TopicUsage:
    """A corpus's counts, documents × the model's words, beside the model's topics."""

    def __init__(self, counts: Blocks, lengths: Ints, matrix: TopicMatrix) -> None:
        totals = sum_rows(matrix.row, len(matrix))
        self.words, largest = _word_usage(counts, matrix.n_words)
        # The model may cut a text into more words than the corpus did.
        self._counts, self._lengths = counts, np.maximum(lengths, largest)
        self._seen = np.flatnonzero(self.words["documents"])
        # Only the proportions among a word's topics matter, and these fit in float32.
        self._word_factors = np.empty((len(self._seen), len(matrix)), np.float32)
        divisors = np.where(totals > 0, totals, 1)[self._seen]

        def fill(rows: slice) -> None:
            shares = [matrix.row(k)[self._seen] / divisors for k in range(rows.start, rows.stop)]
            self._word_factors[:, rows] = as_factors(np.array(shares)).T

        run_each(fill, blocks(len(matrix), 16))

    def _blocks(self) -> Iterator[tuple[slice, Sparse]]:
        """Each block's documents, and their counts of the words that the corpus has."""
        start, columns = 0, np.zeros(len(self.words), np.int32)
        columns[self._seen] = np.arange(len(self._seen))
        for block in self._counts:
            size, cells = block.shape[0], (block.data, columns[block.indices], block.indptr)
            yield slice(start, start + size), sparse.csr_matrix(cells, (size, len(self._seen)))
            start += size

    def estimate_shares(self, step: int = 1) -> Floats:
        """The topic shares of every `step`th document."""
        chosen = (block[-rows.start % step :: step] for rows, block in self._blocks())
        return np.vstack([estimate_shares(block, self._word_factors) for block in chosen])

    def agrees_with(self, shares: Floats) -> bool:
        """Whether these can be the topic shares of these documents, in this order."""
        step = 1 + len(shares) // _SAMPLE
        ours, theirs = self.estimate_shares(step), shares[::step]
        ours, theirs = ours - ours.mean(axis=0), theirs - theirs.mean(axis=0)
        scale = np.sqrt(np.square(ours).sum() * np.square(theirs).sum())
        return bool((ours * theirs).sum() > _MIN_CORRELATION * scale)

    def effective_documents(self, shares: Floats) -> Floats:
        """(Σ n)² / Σ n², where n is the number of a document's words that the topic gets."""
        tokens = np.zeros(shares.shape, np.float32)
        for rows, block in self._blocks():
            share_out(block, as_factors(shares[rows]), self._word_factors, tokens[rows])
        sums = tokens.sum(axis=0, dtype=np.float64)
        squares = np.einsum("dk,dk->k", tokens, tokens, dtype=np.float64)
        effective = np.zeros_like(sums)
        np.divide(sums**2, squares, out=effective, where=squares > 0)
        return np.asarray(effective)

    def robust_frex(self, shares: Floats) -> Frex:
        """FREX of the topics counted anew, so that no one document can put a word on top."""
        # 1. Each further use of a word in a document counts for less.
        rates = fit_quickly(lambda: (block for _, block in self._blocks()), self._lengths, None)[0]
        recounted = np.zeros_like(self._word_factors)
        for rows, block in self._blocks():
            weights = weigh(rates, block, self._lengths[rows]).T.tocsr()
            share_out(weights, self._word_factors, as_factors(shares[rows]), recounted)
        # 2. James-Stein leaves a word of one topic alone however rare it is; a prior does not.
        sizes = recounted.sum(axis=0, dtype=np.float64)
        recounted += (_PRIOR_DOCUMENTS * sizes / (sizes.sum() or 1)).astype(np.float32)
        # 3. A word that is mostly one document's says more of it than of any topic.
        recounted[self.words["top_document_share"].to_numpy()[self._seen] >= BURST_SHARE] = 0
        row = partial(_spread_out, recounted.T, self._seen, len(self.words))
        return Frex(row, shares.shape[1], self.words["documents"].to_numpy())


def _word_usage(counts: Blocks, n_words: int) -> tuple[pl.DataFrame, Ints]:
    """Each word's `count`, `documents` and `top_document_share`; each document's top count."""
    count, documents, top = np.zeros((3, n_words), np.int64)
    largest = []
    for block in counts:
        values = block.data.astype(np.int64)
        np.add.at(count, block.indices, values)
        np.maximum.at(top, block.indices, values)
        documents += np.bincount(block.indices, minlength=n_words)
        filled, highest = np.diff(block.indptr) > 0, np.zeros(block.shape[0], np.int64)
        highest[filled] = np.maximum.reduceat(values, block.indptr[:-1][filled])
        largest.append(highest)
    words = pl.DataFrame({"count": count, "documents": documents})
    shares = (pl.Series(top) / pl.col("count")).fill_nan(None)
    return words.with_columns(top_document_share=shares), np.concatenate(largest)


def _spread_out(weights: Floats, words: Ints, n_words: int, k: int) -> Floats:
    """Row k of `weights`, which are of some `words` only, as probabilities over all words."""
    row = np.zeros(n_words)
    row[words] = weights[k]
    row /= row.sum() or 1
    return row


def find_shares(
    evidence: TopicUsage, corpus: Corpus, matrix: TopicMatrix, source: TopicModel
) -> Floats:
    """The documents' topic shares: the model's if they are of these documents, else estimates."""
    if source.members is not None:
        return check_document_topic(source.members, matrix)
    if source.document_topic is not None:
        shares = check_document_topic(source.document_topic, matrix)
        with suppress(TermwiseError):  # they are for another number of documents
            shares = shares[corpus.match_rows(shares, len(shares), "The model")]
            if evidence.agrees_with(shares):
                return shares
    note("The documents' topic shares are estimated from their words.")
    return evidence.estimate_shares()
