"""From the forms that were counted to the terms that are kept, and passes over their counts."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import repeat
from typing import Any, TypeVar

import numpy as np
import polars as pl

from termwise.base.arrays import Bools, Ints, Sparse
from termwise.base.errors import TermwiseError, check_whole
from termwise.base.notes import note
from termwise.corpus.chunks import Chunk
from termwise.corpus.counting import Counted, chunk_slices
from termwise.text.languages import NAMES
from termwise.text.numbering import Numbering
from termwise.text.spans import Words
from termwise.text.words import WordRules

T = TypeVar("T")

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


def choose_terms(
    found: Counted, rules: WordRules, pruning: Pruning | None, size: int
) -> Vocabulary:
    """Remove stop words, join the forms of a stem under the commonest, prune, and sort."""
    if pruning is None:
        forms = found.forms.alias("term")
        return Vocabulary(forms, forms, np.arange(len(forms), dtype=np.int32))
    if rules.language and not rules.stop_words:
        name = NAMES[rules.language].title()
        note(f"{name} has a stemmer but no stop list; `stop_words=` takes your own.")
    keys = rules.keys(found.forms)
    if found.sequences is not None:  # halves of words, and joins that were not made
        keys = keys.clone().scatter(np.flatnonzero(found.form_counts == 0), None)
    heads: Ints = np.where(keys.is_null().to_numpy(), -1, np.arange(len(keys))).astype(np.int32)
    documents, counts = found.form_documents, found.form_counts
    if rules.joins_forms:
        heads, documents, counts = _join_stems(found, keys)
    candidates = heads == np.arange(len(heads))
    if not candidates.any():
        raise TermwiseError("Every word is a stop word. Leave out `language=` or `stop_words=`.")

    usual = 1 if rules.dictionary else 2
    least = usual if pruning.min_documents is None else pruning.min_documents
    kept = documents >= least
    if pruning.min_documents is None and size < FEW_DOCUMENTS:
        kept |= counts >= OFTEN
    order = np.flatnonzero(kept & candidates)
    if not len(order):
        raise TermwiseError(
            f"No word is in {least:,} or more documents. Give `min_documents=1`, or cut long "
            "texts into passages with `segment=`."
        )
    terms = found.forms
    if rules.lemmas:  # a word is shown as its lemma, and a phrase as it is most often written
        terms = terms.zip_with(terms.str.contains(" ", literal=True), keys)
    order = order[terms[order].arg_sort().to_numpy()]
    if pruning.max_terms is not None and len(order) > pruning.max_terms:
        note(f"`max_terms=` left out {len(order) - pruning.max_terms:,} rarer terms.")
        best = np.lexsort((-counts[order], -documents[order]))  # stable, so ties go by term
        order = order[np.sort(best[: pruning.max_terms])]
    places = np.full(len(heads) + 1, -1, np.int32)  # the last serves a head of -1
    places[order] = np.arange(len(order))
    return Vocabulary(terms[order].alias("term"), keys[order], places[heads])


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
    found: Counted, places: Ints, function: Callable[..., T], *per_document: Any
) -> Iterator[T]:
    """One pass over the kept documents, with each form f numbered as `places[f]`."""
    return found.store.map(*renumbering(found, places, function, per_document))


def renumbering(
    found: Counted, places: Ints, function: Callable[..., Any], per_document: tuple[Any, ...]
) -> tuple[Callable[..., Any], Iterator[tuple[Any, ...]]]:
    """What a store needs for such a pass: a function, and its arguments for each chunk."""
    masks = repeat((None,)) if found.kept is None else chunk_slices(found, found.kept)
    slices = enumerate(chunk_slices(found, *per_document, kept=found.kept))
    arguments = (
        (places.take(found.numbers[index]), *mask, *own)
        for (index, own), mask in zip(slices, masks, strict=False)
    )
    return partial(_call_renumbered, function), arguments


def _call_renumbered(
    function: Callable[..., T], chunk: Chunk, numbers: Ints, kept: Bools | None, *own: Any
) -> T:
    return function(chunk.renumbered(numbers, kept), *own)


def term_matrix(found: Counted, places: Ints, width: int) -> Sparse:
    """All chunks as one CSR matrix."""
    from scipy import sparse

    return sparse.vstack(list(map_terms(found, places, partial(_matrix, width=width))), "csr")


def _matrix(chunk: Chunk, width: int) -> Sparse:
    # Transposing twice sorts each row's words faster than sorting does.
    return chunk.matrix(width).tocsc().tocsr()
