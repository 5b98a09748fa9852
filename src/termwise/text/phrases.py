"""Top lists that do not repeat a phrase as its fragments."""

from collections.abc import Iterable, Iterator
from itertools import combinations

import polars as pl

from termwise.text.words import WordRules

# A phrase of three words and its five fragments fill one place in a top list.
PHRASE_DEPTH = 6


def top_phrases(
    ranked: pl.DataFrame,
    lists: list[str],
    terms: pl.Series,
    top: int,
    rules: WordRules,
    uses: str | None = None,
) -> pl.DataFrame:
    """`without_fragments` for each list of a table whose `word` column points into `terms`.

    `uses` names the column that says how often each term is used.
    """
    parts = [ranked.clear()]
    for part in ranked.partition_by(lists):
        listed = terms.gather(part["word"])
        kept = without_fragments(listed, top, rules, None if uses is None else part[uses])
        parts.append(part.filter(listed.is_in(kept)))
    return pl.concat(parts)


def without_fragments(
    ranked: Iterable[str],
    top: int | None = None,
    rules: WordRules | None = None,
    uses: Iterable[float] | None = None,
) -> list[str]:
    """The first `top` of these terms, less those that are mostly part of a phrase also listed.

    "new york", "york", "tax", "new" gives "new york", "tax"; but "new" stays if the phrase has no
    more than half of its `uses`. The places that fragments free go to later terms, so pass more
    terms than are wanted. Order is kept. With the corpus's `rules`, stems are compared, so that
    "taxes" is a fragment of "tax cuts".
    """
    terms = list(ranked)
    keys = terms if rules is None else rules.stems(pl.Series(terms, dtype=pl.String))
    sizes = dict.fromkeys(keys, 1.0) if uses is None else dict(zip(keys, uses, strict=True))
    kept: dict[str, str] = {}
    covered: set[str] = set()
    for term, key in zip(terms, keys, strict=True):
        if top is not None and len(kept) >= top:
            break
        if key not in covered:
            for fragment in _fragments(key):
                if 2 * sizes[key] > sizes.get(fragment, 0):
                    covered.add(fragment)
                    kept.pop(fragment, None)
            kept[key] = term
    return list(kept.values())


def _fragments(term: str) -> Iterator[str]:
    words = term.split(" ")
    for start, stop in combinations(range(len(words) + 1), 2):
        if stop - start < len(words):
            yield " ".join(words[start:stop])
