"""Match words from elsewhere, a user's or a saved model's, to a corpus's own."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from termwise.base.arrays import Ints, Keys, Sparse
from termwise.base.errors import TermwiseError
from termwise.base.names import suggestion
from termwise.corpus.batches import Origin
from termwise.corpus.counting import Counted, count
from termwise.corpus.search.dictionary import count_lists, find_list
from termwise.corpus.search.queries import nearest_words
from termwise.corpus.vocabulary import Vocabulary, term_matrix
from termwise.text.addresses import KIND_NAMES
from termwise.text.spans import Words
from termwise.text.tokens import tokenise
from termwise.text.words import WordRules


def counted_forms(found: Counted, vocabulary: Vocabulary, rules: WordRules) -> pl.DataFrame:
    """Each `form` in the texts, its term's number as `word`, and whether it was `stopped`."""
    words = pl.Series(vocabulary.places).replace(-1, None)
    stopped = rules.keys(found.forms).is_null()
    table = pl.DataFrame({"form": found.forms, "word": words, "stopped": stopped})
    return table.filter(found.form_counts > 0)


def find_term(word: str, vocabulary: Vocabulary, rules: WordRules, forms: pl.Series) -> int:
    if rules.dictionary:
        return find_list(word, vocabulary.terms)
    word = str(word).encode(errors="replace").decode().strip()
    folded = rules.fold(word)
    for spelling in (word, folded):
        if (number := vocabulary.terms.index_of(spelling)) is not None:
            return number
    plain = replace(rules, ngrams=1, segment=None, own_tokens=False, drop=frozenset())
    tokens = tokenise(pl.Series([word]), plain)
    for kind, name in KIND_NAMES.items():
        if name in tokens.amounts:
            raise TermwiseError(
                f'{word!r} is among the {name}. To count those, give `keep="{kind}"`.'
            )
    form = " ".join(tokens.forms.take(tokens.numbers[:, 0]).series())
    key = rules.keys(pl.Series([form]))[0]
    if key is None:
        raise TermwiseError(f"{word!r} was removed as a stop word or a number.")
    for terms, spelling in ((vocabulary.keys, key), (vocabulary.terms.str.to_lowercase(), form)):
        if (number := terms.index_of(spelling)) is not None:
            return number
    if form in forms:
        raise TermwiseError(f"{word!r} is too rare to have been kept. Give `min_documents=1`.")
    if rules.ngrams < len(tokens.numbers) <= 3:
        raise TermwiseError(f"{word!r} is a phrase. Give `ngrams={len(tokens.numbers)}`.")
    advice = suggestion(word, nearest_words(folded, vocabulary.terms))
    raise TermwiseError(f"There is no term {word!r}.{advice}")


def term_finder(forms: pl.Series, places: Ints, terms: Ints) -> Callable[[Keys], Ints]:
    """A function from forms' fingerprints to their terms, if among `terms`; otherwise to -1."""
    wanted = np.flatnonzero(np.isin(places, terms))
    keys, numbers = Words.from_series(forms[wanted]).fingerprints(), places[wanted]
    return lambda found: pl.Series(found).replace_strict(keys, numbers, default=-1).to_numpy()


def places_in(known: pl.Series, spellings: pl.Series) -> pl.Series:
    """Each spelling's place among the `known`, or null."""
    numbers = np.arange(len(known), dtype=np.int32)
    return spellings.replace_strict(known, numbers, default=None, return_dtype=pl.Int32)


def counts_over(
    found: Counted, own: WordRules, origin: Origin, rules: WordRules, keys: Sequence[str]
) -> Sparse:
    """The CSR counts of a corpus's documents, as `rules` cut them, over the terms `keys`."""
    known = pl.Series(keys, dtype=pl.String)
    places = partial(places_in, known)

    def matrix(counted: Counted, numbers: pl.Series) -> Sparse:
        return term_matrix(counted, numbers.fill_null(-1).to_numpy(), len(known))

    if origin.batches is None:  # ready-made counts may be of stems already
        folded = pl.Series([rules.fold(form) for form in found.forms])
        return matrix(found, places(found.forms).fill_null(places(rules.keys(folded))))
    if rules.own_tokens and not own.own_tokens and rules.tokenizer is None:
        raise TermwiseError(
            "The model's words were cut by your own tokeniser, which a saved model cannot hold. "
            "Read these texts with the same `tokenizer=`, or give ready-made tokens."
        )
    keep_duplicates = rules.keep_duplicates or own.keep_duplicates
    rules = replace(rules, segment=own.segment, keep_duplicates=keep_duplicates)
    if own.own_tokens:
        rules = replace(rules, own_tokens=True, tokenizer=own.tokenizer)
    again = found
    if rules != own:
        again = count_lists(count(origin.batches(), rules, found.store.another()), rules, origin)
    rows, new_rows = found.documents.rows, again.documents.rows
    if np.array_equal(rows, new_rows):
        return matrix(replace(again, kept=found.kept), places(rules.keys(again.forms)))
    if own.segment:
        raise TermwiseError(
            "These texts fall into other passages under the model's rules. Read them as its own "
            f"were read, with `language={rules.language!r}` and `clean={rules.clean}`."
        )
    counts = matrix(again, places(rules.keys(again.forms)))
    rows = rows if found.kept is None else rows[found.kept]
    from scipy import sparse

    _, here, there = np.intersect1d(rows, new_rows, return_indices=True)
    shape = (len(rows), len(new_rows))
    return sparse.csr_matrix((np.ones(len(here), np.int32), (here, there)), shape) @ counts
