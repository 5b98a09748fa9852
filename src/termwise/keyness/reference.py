"""Put a corpus and what it is compared against on one vocabulary."""

import os
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from termwise.base.arrays import Ints
from termwise.base.errors import TermwiseError
from termwise.base.notes import note
from termwise.corpus.chunks import Chunk
from termwise.corpus.corpus import Corpus
from termwise.io.frames import as_frame

_MAX_WORDS = 100_000_000  # a longer list is scaled down to this, which is precise enough


@dataclass(frozen=True)
class Reference:
    """A frequency list is a corpus of one document."""

    name: str
    corpus: Corpus
    is_list: bool


def with_reference(corpus: Corpus, against: Any) -> tuple[Corpus, Reference]:
    """`against` is a corpus, a path, or word counts as a mapping or a table."""
    name = None
    if isinstance(against, str | os.PathLike):
        from termwise.corpus.reading.reference import read_reference

        name, against = Path(against).name, read_reference(against, corpus)
    if not isinstance(against, Corpus):
        return _with_list(corpus, _as_list(against), name or "the word list")
    if replace(against.rules, segment=None) != replace(corpus.rules, segment=None):
        raise TermwiseError(
            "The two corpora were cut into words by different rules. Read both with the same "
            "options, or give `against=` the path of the reference."
        )
    for sentence in against.summary(), *against.notes:
        note(f"Reference: {sentence}")
    terms, keys = _all_terms(corpus, against.terms, against.term_keys)
    name = name or against.origin.name or "the reference"
    return corpus.with_terms(terms, keys), Reference(name, against.with_terms(terms, keys), False)


def _all_terms(corpus: Corpus, terms: pl.Series, keys: pl.Series) -> tuple[pl.Series, pl.Series]:
    new = ~keys.is_in(corpus.term_keys.implode())
    return (
        pl.concat([corpus.terms, terms.filter(new)]),
        pl.concat([corpus.term_keys, keys.filter(new)]),
    )


def _as_list(given: Any) -> pl.DataFrame:
    table = None
    if hasattr(given, "columns"):
        table = as_frame(given)
    elif hasattr(given, "items"):  # a dict, a Counter or a pandas Series
        counts = dict(given.items())
        table = as_frame({"term": list(counts), "count": list(counts.values())})
    if table is not None and table.width == 2 and table.height:
        terms, numbers = table.get_columns()
        if terms.dtype == pl.String and numbers.dtype.is_numeric():
            numbers = numbers.cast(pl.Float64)
            if ((numbers >= 0) & (numbers % 1 == 0)).fill_null(False).all():
                return pl.DataFrame({"term": terms, "count": numbers})
    raise TermwiseError(
        "`against=` takes a corpus, a path, or words with their whole counts: as a dict, or as a "
        "table of those two columns."
    )


def _with_list(corpus: Corpus, words: pl.DataFrame, name: str) -> tuple[Corpus, Reference]:
    if corpus.rules.ngrams > 1 or corpus.rules.dictionary:
        raise TermwiseError(
            "A list of words has no rates for phrases or for a dictionary. Give the reference's "
            "texts, or leave out `ngrams=` and `dictionary=`."
        )
    words = words.drop_nulls().filter(pl.col("count") > 0).cast({"count": pl.Float64})
    total, rarest = float(words["count"].sum()), words["count"].to_numpy().min(initial=np.inf)
    forms = pl.Series([corpus.rules.fold(term.strip()) for term in words["term"]], dtype=pl.String)
    words = words.with_columns(term=forms, key=corpus.rules.keys(forms)).drop_nulls()
    words = words.sort("count", "term", descending=[True, False])
    words = words.group_by("key", maintain_order=True).agg(pl.first("term"), pl.sum("count"))
    if not corpus.term_keys.is_in(words["key"].implode()).any():
        raise TermwiseError(f"No word of the corpus is in {name}. Is it in the same language?")
    terms, keys = _all_terms(corpus, words["term"], words["key"])
    corpus = corpus.with_terms(terms, keys)
    counts = keys.replace_strict(words["key"], words["count"], default=0).to_numpy()
    if rarest > 1:  # the list was cut short
        uses: Any = corpus.sum_chunks(partial(_uses, width=len(terms)), sum)
        total = counts.sum() * corpus.lengths.sum() / uses[counts > 0].sum()
        counts = np.maximum(counts, rarest)
        note(
            f"The rarest word of {name} has {rarest:,.0f} uses. Words that it lacks are given as "
            "many, and its words are taken to fill the same share of a text as they do here."
        )
    scale = min(1, _MAX_WORDS / total)
    counts = np.ceil(counts * scale).astype(np.int64)
    length = max(round(total * scale), counts.max())
    listed = Corpus.from_counts(counts[None], map(str, range(len(terms))), lengths=[length])
    return corpus, Reference(name, listed, True)


def _uses(chunk: Chunk, width: int) -> Ints:
    return np.bincount(chunk.words, chunk.counts, width).astype(np.int64)
