"""From the forms that were counted to the terms that are kept, and passes over their counts."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import numpy as np
import polars as pl

from termwise.base.arrays import Ints, Sparse
from termwise.base.errors import TermwiseError, check_whole
from termwise.base.notes import note
from termwise.corpus.chunks import Chunk
from termwise.corpus.counting import Counted
from termwise.text.languages import NAMES
from termwise.text.numbering import Numbering, Words
from termwise.text.words import WordRules

Result = TypeVar("Result")

# Among a few long documents, such as novels, the telling words are often in only one.
FEW_DOCUMENTS = 100
OFTEN = 5


@dataclass(frozen=True)
class Pruning:
    """Which terms are too rare to keep."""

    min_documents: int | None = None
    max_terms: int | None = None

    def __post_init__(self) -> None:
        if self.min_documents is not None:
            check_whole("min_documents", self.min_documents, 0)
        if self.max_terms is not None:
            check_whole("max_terms", self.max_terms)


@dataclass(frozen=True)
class Vocabulary:
    terms: pl.Series
    keys: pl.Series
    places: Ints  # the term that each counted form belongs to, or -1


def choose_terms(found: Counted, rules: WordRules, pruning: Pruning | None) -> Vocabulary:
    """Remove stop words, join the forms of a stem under the commonest, prune, and sort."""
    if pruning is None:
        forms = found.forms.alias("term")
        return Vocabulary(forms, forms, np.arange(len(forms), dtype=np.int32))
    if rules.language and not rules.stop_words:
        name = NAMES[rules.language].title()
        note(f"{name} has a stemmer but no stop list; `stop_words=` takes your own.")
    keys = rules.keys(found.forms)
    heads: Ints = np.where(keys.is_null().to_numpy(), -1, np.arange(len(keys))).astype(np.int32)
    documents, counts = found.form_documents, found.form_counts
    if rules.stemmer:
        heads, documents, counts = _join_stems(found, keys)
    candidates = heads == np.arange(len(heads))
    if not candidates.any():
        raise TermwiseError("Every word is a stop word. Leave out `language=` or `stop_words=`.")

    least = 2 if pruning.min_documents is None else pruning.min_documents
    kept = documents >= least
    if pruning.min_documents is None and len(found.documents.rows) < FEW_DOCUMENTS:
        kept |= counts >= OFTEN
    order = np.flatnonzero(kept & candidates)
    if not len(order):
        raise TermwiseError(
            f"No word is in {least:,} or more documents. Give `min_documents=1`, or cut long "
            "texts into passages with `segment=`."
        )
    order = order[found.forms[order].arg_sort().to_numpy()]
    if pruning.max_terms is not None and len(order) > pruning.max_terms:
        note(f"`max_terms=` left out {len(order) - pruning.max_terms:,} rarer terms.")
        best = np.lexsort((-counts[order], -documents[order]))  # stable, so ties go by term
        order = order[np.sort(best[: pruning.max_terms])]
    places = np.full(len(heads) + 1, -1, np.int32)  # the last serves a head of -1
    places[order] = np.arange(len(order))
    return Vocabulary(found.forms[order].alias("term"), keys[order], places[heads])


def _join_stems(found: Counted, keys: pl.Series) -> tuple[Ints, Ints, Ints]:
    """Each form's head, which is the commonest form of its stem; and the heads' totals."""
    live = np.flatnonzero(keys.is_not_null().to_numpy())
    stems, _ = Numbering(len(live)).add(Words.from_series(keys[live]).fingerprints())
    shared = np.bincount(stems)[stems] > 1
    members, stems = live[shared], stems[shared]
    table = pl.DataFrame({"number": members, "stem": stems, "count": found.form_counts[members]})
    table = table.with_columns(form=found.forms[members])
    table = table.sort("count", "form", descending=[True, False])
    heads = np.full(len(keys), -1, np.int32)
    heads[live] = live
    heads[table["number"]] = table.select(pl.first("number").over("stem")).to_series()
    counts = np.bincount(heads[live], found.form_counts[live], len(keys)).astype(np.int64)

    # A document may hold several forms of a stem, so those stems' documents are counted anew.
    joined, numbers = np.unique(heads[members], return_inverse=True)
    places = np.full(len(keys), -1, np.int32)
    places[members] = numbers
    documents = found.form_documents.copy()
    documents[joined] = sum(map_terms(found, places, partial(_documents, width=len(joined))))
    return heads, documents, counts


def _documents(chunk: Chunk, width: int) -> Ints:
    return np.bincount(chunk.words, minlength=width)


def map_terms(
    found: Counted, places: Ints, function: Callable[..., Result], *per_document: Any
) -> Iterator[Result]:
    """One pass over the chunks, with each form f numbered as `places[f]`."""
    return found.store.map(call_renumbered, renumbering(found, places, function, per_document))


def renumbering(
    found: Counted, places: Ints, function: Callable[..., Any], per_document: tuple[Any, ...]
) -> Iterator[tuple[Any, ...]]:
    """For each chunk, the arguments of `call_renumbered`."""
    start = 0
    for index, size in enumerate(found.sizes):
        slices = (array[start : start + size] for array in per_document)
        yield function, places.take(found.numbers[index]), *slices
        start += size


def call_renumbered(
    chunk: Chunk, function: Callable[..., Result], numbers: Ints, *arguments: Any
) -> Result:
    return function(chunk.renumbered(numbers), *arguments)


def term_matrix(found: Counted, places: Ints, width: int) -> Sparse:
    """All chunks as one CSR matrix."""
    from scipy import sparse

    return sparse.vstack(list(map_terms(found, places, partial(_matrix, width=width))), "csr")


def _matrix(chunk: Chunk, width: int) -> Sparse:
    from scipy import sparse

    shape = (len(chunk.bounds) - 1, width)
    # Transposing twice sorts each row's words faster than sorting does.
    return sparse.csr_matrix((chunk.counts, chunk.words, chunk.bounds), shape).tocsc().tocsr()
