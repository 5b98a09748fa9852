"""Make a corpus from a table, texts or counts that are in memory. `Corpus` documents these."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import polars as pl

from termwise.base.errors import TermwiseError
from termwise.base.executor import check_not_forked
from termwise.base.notes import collect_notes
from termwise.corpus.batches import UNNAMED, Origin, even_slices
from termwise.corpus.corpus import Corpus
from termwise.corpus.reading.matrices import count_matrix
from termwise.corpus.reading.request import Request
from termwise.io.frames import (
    aligned,
    as_frame,
    as_series,
    check_same_order,
    index_of,
    text_sizes,
)
from termwise.io.pieces import LoadedPiece, Table
from termwise.text.words import WordRules

_TEXT_TYPES = (pl.String, pl.List(pl.String))


def from_frame(frame: Any, text: str | Sequence[str] | None = None, **options: Any) -> Corpus:
    check_not_forked()
    return _count(as_frame(frame), text, index_of(frame), options)


def from_texts(
    texts: Iterable[str | Sequence[str] | None],
    metadata: Any = None,
    language: str | None = None,
    min_documents: int | None = None,
    **options: Any,
) -> Corpus:
    check_not_forked()
    series = as_series(texts, "texts").alias(UNNAMED)
    check_same_order(index := index_of(texts), metadata, "metadata")
    frame = pl.DataFrame([series, *aligned(metadata, len(series))])
    options |= {"language": language, "min_documents": min_documents}
    return _count(frame, series.name, index, options)


def _count(
    frame: pl.DataFrame, text: str | Sequence[str] | None, index: Any, options: dict[str, Any]
) -> Corpus:
    with collect_notes() as notes:
        request = Request(notes, **options)
        sizes = sum(text_sizes(column) for column in frame if column.dtype in _TEXT_TYPES)
        runs = [
            [LoadedPiece(frame[rows])]
            for rows in even_slices(sizes + np.zeros(frame.height, int), shared=True)
        ]
        if not frame.height:
            raise TermwiseError("There is no text: the input has no rows.")
        return request.from_tables([Table(runs, typed=True)], text, Origin(index=index), (), frame)


def from_counts(
    matrix: Any, vocabulary: Iterable[str], metadata: Any = None, lengths: Any = None
) -> Corpus:
    check_not_forked()
    index = index_of(matrix)
    check_same_order(index, metadata, "metadata")
    check_same_order(index_of(metadata), lengths, "lengths")
    found = count_matrix(matrix, vocabulary, metadata, lengths)
    return Corpus(found, None, WordRules(), Origin(index=index))
