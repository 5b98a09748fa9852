"""Ready-made counts: check a documents × words matrix, and cut it into chunks."""

from typing import Any

import numpy as np

from termwise.base.arrays import Bools, Ints, Keys, Sparse
from termwise.base.errors import TermwiseError
from termwise.base.ragged import blocks_by_size
from termwise.corpus.chunks import Chunk
from termwise.corpus.counting import Counted, Documents, dropped_rows
from termwise.corpus.reading.word_lists import as_terms
from termwise.corpus.repeats.copies import find_copies
from termwise.corpus.repeats.shingles import SHINGLE
from termwise.corpus.store.local import ChunkStore, SpillList
from termwise.io.frames import aligned, check_same_order, index_of, rows_at
from termwise.text.numbering import hash_runs

_CHUNK_CELLS = 400_000
_LARGEST_COUNT = 2**31 - 1


def check_counts(counts: Any, lengths: Any = None, sort: bool = True) -> tuple[Sparse, Ints]:
    """Counts as a tidy int32 CSR matrix, and lengths, which default to the row sums.

    Without `sort`, each row's words stay in the order given, which is quicker.
    """
    from scipy import sparse

    try:
        matrix = sparse.csr_matrix(counts if sparse.issparse(counts) else _two_dimensional(counts))
    except (TypeError, ValueError) as error:
        raise TermwiseError(
            f"counts must be a matrix of numbers with a row for each document: {error}"
        ) from error
    if getattr(counts, "format", None) == "coo":  # whose repeated cells have just been added up
        _check_whole_numbers("counts", counts.data)
    _check_whole_numbers("counts", matrix.data)
    if sort:
        matrix = matrix.astype(np.int32)  # a copy, so the caller's matrix is left alone
        matrix.sum_duplicates()
    else:
        rows = Chunk(matrix.indptr, matrix.indices, matrix.data).renumbered(
            np.arange(matrix.shape[1]), has_repeats=True
        )
        matrix = sparse.csr_matrix((rows.counts, rows.words, rows.bounds), matrix.shape)
    matrix.eliminate_zeros()
    if lengths is None:
        return matrix, np.asarray(matrix.sum(axis=1, dtype=np.int64)).ravel()

    check_same_order(index_of(counts), lengths, "lengths")
    lengths = np.asarray(lengths)
    if lengths.shape != matrix.shape[:1]:
        raise TermwiseError(
            f"lengths must hold one number for each of the {matrix.shape[0]:,} documents; "
            f"got shape {lengths.shape}."
        )
    _check_whole_numbers("lengths", lengths)
    above = np.flatnonzero(matrix.data > np.repeat(lengths, np.diff(matrix.indptr)))
    if len(above):
        row = np.searchsorted(matrix.indptr, above[0], side="right")
        raise TermwiseError(
            f"Row {row} has a count of {matrix.data[above[0]]}, above its length of "
            f"{lengths[row - 1]}. A length is the document's whole number of words."
        )
    return matrix, lengths.astype(np.int64)


def cut_into_chunks(matrix: Sparse) -> list[Chunk]:
    """The rows of a checked matrix, in order."""
    bounds = matrix.indptr.astype(np.int64)
    words = matrix.indices.astype(np.int32, copy=False)

    def chunk(rows: slice) -> Chunk:
        own = bounds[rows.start : rows.stop + 1]
        cells = slice(own[0], own[-1])
        return Chunk(own - own[0], words[cells], matrix.data[cells])

    return [chunk(rows) for rows in blocks_by_size(np.diff(bounds), _CHUNK_CELLS)]


def _two_dimensional(counts: Any) -> Any:
    array = np.asarray(counts)
    if array.ndim != 2:
        raise ValueError(f"got {array.ndim} dimensions, not 2.")
    return array


def _check_whole_numbers(name: str, values: Any) -> None:
    if values.dtype.kind not in "biuf":
        raise TermwiseError(f"{name} must be numbers; got values of type {values.dtype}.")
    if values.dtype.kind == "f":
        if not np.isfinite(values).all():
            raise TermwiseError(f"{name} hold NaN or infinity. Replace or drop the missing values.")
        if len(fractions := values[values != np.rint(values)]):
            raise TermwiseError(
                f"{name} must be whole numbers, but hold the fractional value {fractions[0]:g}. "
                "Give raw counts, not weights such as TF-IDF."
            )
    if values.min(initial=0) < 0:
        raise TermwiseError(f"{name} cannot be negative; got {values.min():g}. Give raw counts.")
    if values.max(initial=0) > _LARGEST_COUNT:
        raise TermwiseError(f"{name} cannot exceed {_LARGEST_COUNT:,}; got {values.max():g}.")


def count_matrix(
    matrix: Any, vocabulary: Any, metadata: Any, lengths: Any = None, wanted: Bools | None = None
) -> Counted:
    """Store ready-made counts as if they had been counted from texts."""
    headings = list(getattr(matrix, "columns", ()))
    matrix, lengths = check_counts(matrix, lengths)
    forms = as_terms(vocabulary)
    if len(forms) != matrix.shape[1] or not len(forms):
        raise TermwiseError(
            f"The vocabulary has {len(forms):,} words, but the matrix has {matrix.shape[1]:,} "
            "columns. Documents go in rows, and words in columns."
        )
    if headings and headings != forms.to_list() and set(headings) == set(forms):
        raise TermwiseError(
            "The vocabulary lists the table's columns in another order. Give those."
        )
    metadata = aligned(metadata, len(lengths))
    wanted = np.ones(len(lengths), np.bool_) if wanted is None else wanted
    kept = np.flatnonzero(wanted & (lengths > 0))
    empty, excluded = np.flatnonzero(wanted & (lengths == 0)), np.flatnonzero(~wanted)
    matrix, store = matrix[kept], ChunkStore()
    hashes = list(store.fill(lambda chunk: [(chunk, _hash_rows(chunk))], [cut_into_chunks(matrix)]))
    metadata = rows_at(metadata, kept)
    # With their lengths, documents that differ only in pruned words are not taken for copies.
    joined = np.concatenate(hashes) + lengths[kept].astype(np.uint64)
    return Counted(
        store,
        SpillList([np.arange(len(forms), dtype=np.int32)] * len(hashes)),
        [len(part) for part in hashes],
        forms,
        matrix.getnnz(axis=0),
        np.asarray(matrix.sum(axis=0)).ravel(),
        Documents(kept + 1, lengths[kept], joined, metadata),
        dropped_rows(empty + 1, excluded + 1),
        np.zeros((0, 3), np.int64),
        copies=find_copies(joined, matrix.getnnz(axis=1) >= SHINGLE),
    )


def _hash_rows(chunk: Chunk) -> Keys:
    cells = chunk.words.astype(np.uint64) << np.uint64(32) | chunk.counts.astype(np.uint64)
    picks = np.arange(len(cells), dtype=np.int32)
    return hash_runs(cells, picks, chunk.bounds[:-1], chunk.bounds[1:])
