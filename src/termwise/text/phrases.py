"""Top lists that do not repeat a phrase as its fragments."""

from collections.abc import Iterable, Iterator
from itertools import combinations

import polars as pl

from termwise.text.words import WordRules

# A phrase of three words and its five fragments fill one place in a top list.
PHRASE_DEPTH = 6


def top_phrases(
    ranked: pl.DataFrame, lists: list[str], terms: pl.Series, top: int, rules: WordRules
) -> pl.DataFrame:
    """`without_fragments` for each list of a table whose `word` column points into `terms`."""
    parts = [ranked.clear()]
    for part in ranked.partition_by(lists):
        spelled = terms.gather(part["word"])
        parts.append(part.filter(spelled.is_in(without_fragments(spelled, top, rules))))
    return pl.concat(parts)


def without_fragments(
    ranked: Iterable[str], top: int | None = None, rules: WordRules | None = None
) -> list[str]:
    """The first `top` of these terms, less those that are part of a phrase also listed.

    "new york", "york", "tax", "new" gives "new york", "tax". The places that fragments free go to
    later terms, so pass more terms than are wanted. Order is kept. With the corpus's `rules`,
    stems are compared, so that "taxes" is a fragment of "tax cuts".
    """
    terms = list(ranked)
    keys = terms if rules is None else rules.stems(pl.Series(terms, dtype=pl.String))
    kept: dict[str, str] = {}
    covered: set[str] = set()
    for term, key in zip(terms, keys, strict=True):
        if top is not None and len(kept) >= top:
            break
        if key not in covered:
            for fragment in _fragments(key):
                covered.add(fragment)
                kept.pop(fragment, None)
            kept[key] = term
    return list(kept.values())


def _fragments(term: str) -> Iterator[str]:
    words = term.split(" ")
    for start, stop in combinations(range(len(words) + 1), 2):
        if stop - start < len(words):
            yield " ".join(words[start:stop])
