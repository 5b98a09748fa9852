"""What a corpus says of a model: who uses each word, and what each topic rests on."""

from contextlib import suppress
from functools import cached_property, partial

import numpy as np
import polars as pl

from termwise.base.arrays import Floats, Ints, Sparse
from termwise.base.errors import TermwiseError
from termwise.base.executor import blocks, run_each
from termwise.base.notes import note
from termwise.corpus.corpus import Corpus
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
_LEAST_CORRELATION = 0.7


class TopicUsage:
    """A corpus's counts, documents × the model's words, beside the model's topics."""

    def __init__(self, counts: Sparse, lengths: Ints, matrix: TopicMatrix) -> None:
        totals = sum_rows(matrix.row, len(matrix))
        # The model may cut a text into more words than the corpus did.
        self._counts, self._lengths = (
            counts,
            np.maximum(lengths, counts.max(axis=1).toarray()[:, 0]),
        )
        self.by_word = counts.T.tocsr()
        self._seen = np.flatnonzero(np.diff(self.by_word.indptr))
        self._seen_counts = counts[:, self._seen] if len(self._seen) < len(totals) else counts
        # Only the proportions among a word's topics matter, and these fit in float32.
        self._word_factors = np.empty((len(self._seen), len(matrix)), np.float32)
        divisors = np.where(totals > 0, totals, 1)[self._seen]

        def fill(rows: slice) -> None:
            shares = [matrix.row(k)[self._seen] / divisors for k in range(rows.start, rows.stop)]
            self._word_factors[:, rows] = as_factors(np.array(shares)).T

        run_each(fill, blocks(len(matrix), 16))

    @cached_property
    def words(self) -> pl.DataFrame:
        """For each of the model's words: `count`, `documents` and `top_document_share`."""
        starts = self.by_word.indptr[self._seen]
        count, top = np.zeros((2, self.by_word.shape[0]), np.int64)
        count[self._seen] = np.add.reduceat(self.by_word.data, starts, dtype=np.int64)
        top[self._seen] = np.maximum.reduceat(self.by_word.data, starts)
        documents = np.diff(self.by_word.indptr).astype(np.int64)
        return pl.DataFrame({"count": count, "documents": documents}).with_columns(
            top_document_share=(pl.Series(top) / pl.col("count")).fill_nan(None)
        )

    def estimate_shares(self) -> Floats:
        return estimate_shares(self._seen_counts, self._word_factors)

    def bears_out(self, shares: Floats) -> bool:
        """Whether these can be the topic shares of these documents, in this order."""
        sample = slice(None, None, 1 + len(shares) // _SAMPLE)
        ours = estimate_shares(self._seen_counts[sample], self._word_factors)
        ours, theirs = ours - ours.mean(axis=0), shares[sample] - shares[sample].mean(axis=0)
        scale = np.sqrt(np.square(ours).sum() * np.square(theirs).sum())
        return bool((ours * theirs).sum() > _LEAST_CORRELATION * scale)

    def effective_documents(self, shares: Floats) -> Floats:
        """(Σ n)² / Σ n², where n is the number of a document's words that the topic gets."""
        tokens = share_out(self._seen_counts, as_factors(shares), self._word_factors)
        sums = tokens.sum(axis=0, dtype=np.float64)
        squares = np.einsum("dk,dk->k", tokens, tokens, dtype=np.float64)
        effective = np.zeros_like(sums)
        np.divide(sums**2, squares, out=effective, where=squares > 0)
        return np.asarray(effective)

    def robust_frex(self, shares: Floats) -> Frex:
        """FREX of the topics counted anew, so that no one document can put a word on top.

        Call it last: to save a topics × words array, it uses up the model's own.
        """
        # 1. Each further use of a word in a document counts for less.
        rates = fit_quickly(self._seen_counts, self._lengths, None)[0]
        weights = weigh(rates, self._seen_counts, self._lengths).T.tocsr()
        recounted = share_out(weights, self._word_factors, as_factors(shares))
        del self._word_factors
        # 2. James-Stein leaves a word of one topic alone however rare it is; a prior does not.
        sizes = recounted.sum(axis=0, dtype=np.float64)
        recounted += (_PRIOR_DOCUMENTS * sizes / (sizes.sum() or 1)).astype(np.float32)
        # 3. A word that is mostly one document's says more of it than of any topic.
        recounted[self.words["top_document_share"].to_numpy()[self._seen] >= BURST_SHARE] = 0
        row = partial(_spread_out, recounted.T, self._seen, self._counts.shape[1])
        return Frex(row, shares.shape[1], self.words["documents"].to_numpy())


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
            if evidence.bears_out(shares):
                return shares
    note("The documents' topic shares are estimated from their words.")
    return evidence.estimate_shares()
