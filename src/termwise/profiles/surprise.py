"""The pairs of a document and a word whose counts the model finds least likely."""

from functools import partial

import numpy as np
import polars as pl

from termwise.base.arrays import Floats, Ints, Keys
from termwise.corpus.chunks import Chunk
from termwise.corpus.corpus import Corpus
from termwise.corpus.excerpts import as_columns
from termwise.loglog.model import LogLogModel
from termwise.loglog.probability import expected_count, log_at_least


def surprising_pairs(corpus: Corpus, model: LogLogModel, n: int, examples: bool) -> pl.DataFrame:
    """One pass, which keeps `n` pairs. Ties break by term and then by text, not by row order."""
    find = partial(
        _least_likely, beta=model.beta, length_exponent=model.length_exponent, tail=model.tail, n=n
    )
    best = pl.DataFrame()
    for found in corpus.map_chunks(find, np.arange(len(corpus)), corpus.lengths, corpus.hashes):
        named = found.with_columns(term=corpus.terms.gather(found["word"]))
        best = pl.concat([best, named]) if best.width else named
        best = best.sort("log_tail", "term", "hash", "document").head(n)

    documents, words, log_tail = (best[c].to_numpy() for c in ("document", "word", "log_tail"))
    lengths = corpus.lengths[documents]
    log_scales = model.beta[words] + model.length_exponent * np.log(lengths)
    chances = np.maximum(np.exp(log_tail), np.finfo(float).tiny)
    corrected = np.minimum(chances * len(corpus) * len(corpus.terms), 1)  # Bonferroni's
    table = pl.DataFrame(
        {
            "rank": np.arange(1, len(words) + 1),
            **corpus.identify(documents).to_dict(),
            "term": best["term"],
            "count": best["count"].cast(pl.Int64),
            "length": lengths.astype(np.int64),
            "expected": expected_count(lengths.astype(float), log_scales, model.tail),
            "tail_probability": chances,
            "surprise": -log_tail / np.log(10),
            "corrected_probability": corrected,
            "holds": corrected < 0.05,
        }
    )
    if not examples or not corpus.has_texts:
        return table
    return table.with_columns(as_columns(corpus.excerpts(documents, words)))


def _least_likely(
    chunk: Chunk,
    documents: Ints,
    lengths: Ints,
    hashes: Keys,
    beta: Floats,
    length_exponent: float,
    tail: float,
    n: int,
) -> pl.DataFrame:
    shifts = length_exponent * np.log(lengths)
    cells = _candidates(chunk, beta, shifts, tail, n)
    owners = np.searchsorted(chunk.bounds, cells, side="right") - 1
    words, counts = chunk.words[cells], chunk.counts[cells]
    log_tail = log_at_least(counts, lengths[owners] + 0.0, beta[words] + shifts[owners], tail)
    found = {
        "log_tail": log_tail,
        "hash": hashes[owners],
        "document": documents[owners],
        "word": words,
        "count": counts,
    }
    return pl.DataFrame(found).filter(pl.col("log_tail").rank("min") <= n)  # with any ties


def _candidates(chunk: Chunk, beta: Floats, shifts: Floats, tail: float, n: int) -> Ints:
    """The cells that could be among the first `n`, as S(x) / (x+s+1) ≤ P(X ≥ x) ≤ S(x).

    Single precision is several times as fast here, and the margin covers its error.
    """
    if len(chunk.words) <= n:
        return np.arange(len(chunk.words))
    scales = np.repeat(shifts.astype(np.float32), np.diff(chunk.bounds))
    scales += beta[chunk.words]
    np.exp(scales, out=scales)
    counts = chunk.counts.astype(np.float32)
    upper = np.float32(-tail) * np.log(1 + counts / scales)
    limit = np.partition(upper, n - 1)[n - 1]
    upper -= np.log(counts + scales + 1)
    return np.flatnonzero(upper <= 0.999 * limit + 0.01)
