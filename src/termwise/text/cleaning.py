"""Repair texts, and remove what is no part of them, before their words are found.

A quick pattern flags the texts that need each step, and only those are rewritten.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable

import numpy as np
import polars as pl

from termwise.base.arrays import Ints
from termwise.base.errors import TermwiseError
from termwise.io.frames import evaluate, text_sizes
from termwise.text import decoding, markup, notices

# For each kind of thing that was mended or removed: the texts that had it, and the words lost.
Amounts = dict[str, tuple[int, int]]

# A search for a few fixed strings is ten times as quick as one for a pattern, so it comes first.
_MARKUP_SIGNS = r"[<&\\]"
_MOJIBAKE_SIGNS = "Â|Ã|Ä|Å|Î|Ï|Ð|Ñ|×|Ø|Ù|Û|â|ã|ð|√|Ÿ|äó|åÊ|à¤|à¸|ï¼|ë‹|Р°|Рµ|Рѕ"
_APOSTROPHE_SIGNS = r'"[stdm] |"[rv]e |"ll |\?[stdm] |\?[rv]e |\?ll |\x92|\ufffd'
_RARE_SIGNS = r"_x00|=20|=3D|=\r?\n|=C3|=D0|=E2|#3[69];|quot;|\[/|!\[|(?-u:\b)b['\"]"

_MISCODED, _HTML = "wrongly decoded text", "HTML"
# In order: the kind, the signs and then the patterns of the texts that need it, and the repair.
_REPAIRS: list[tuple[str, list[str], list[str], Callable[[str], str]]] = [
    (_MISCODED, [_RARE_SIGNS], [decoding.QUOTED_PRINTABLE], decoding.unquoted),
    (_MISCODED, [_RARE_SIGNS], [decoding.BYTES_LITERAL], decoding.without_bytes_quotes),
    (_MISCODED, [_MARKUP_SIGNS, _RARE_SIGNS], [decoding.ESCAPE], decoding.unescaped),
    (_MISCODED, [_MARKUP_SIGNS], [decoding.ESCAPED_BREAK], decoding.with_line_breaks),
    (_HTML, [_MARKUP_SIGNS], [markup.ENTITY, markup.HTML], markup.without_html),
    (_HTML, [_RARE_SIGNS], [markup.BARE_ENTITY], markup.without_bare_entities),
    (_HTML, [_RARE_SIGNS], [markup.FORUM], markup.without_forum_tags),
    (_MISCODED, [_MOJIBAKE_SIGNS], [decoding.MAC_MOJIBAKE], decoding.without_mac_mojibake),
    (_MISCODED, [_MOJIBAKE_SIGNS], [decoding.MOJIBAKE], decoding.decoded_again),
    (_MISCODED, [_APOSTROPHE_SIGNS], [decoding.LOST_APOSTROPHE], decoding.with_apostrophes),
]


def clean(texts: pl.Series) -> tuple[pl.Series, Amounts]:
    """Mend wrongly decoded text, turn HTML into text, and remove placeholders and notices."""
    texts = texts.fill_null("") if texts.has_nulls() else texts
    among = _matching(texts, notices.ATTACHMENT_SIGNS)
    texts, attached = _without(texts, notices.ATTACHMENT, among)
    suspects: dict[str, Ints] = {}
    mended: dict[str, Ints] = defaultdict(lambda: np.empty(0, np.intp))
    for kind, signs, patterns, repair in _REPAIRS:
        suspects |= {one: _matching(texts, one) for one in signs if one not in suspects}
        among = _union([suspects[one] for one in signs])
        flagged = _union([_matching(texts, pattern, among) for pattern in patterns])
        texts, changed = _repaired(texts, repair, flagged)
        mended[kind] = _union([mended[kind], changed])
    amounts = {kind: (len(places), 0) for kind, places in mended.items()}
    amounts["attachments"] = len(attached), 0
    short = np.flatnonzero(text_sizes(texts) <= notices.LONGEST_PLACEHOLDER)
    texts, amounts["placeholders"] = remove(texts, notices.PLACEHOLDER, short)
    among = _union([_matching(texts, signs) for signs in notices.NOTICE_SIGNS])
    texts, amounts["stock notices"] = remove(texts, notices.NOTICE, among)
    return texts, amounts


def remove(
    texts: pl.Series, pattern: str, among: Ints | None = None
) -> tuple[pl.Series, tuple[int, int]]:
    """Put a space for each match. Also gives the texts that had one, and the words that went."""
    if among is None:
        among = _matching(texts.fill_null(""), pattern)
    after, changed = _without(texts, pattern, among)
    if not len(changed):
        return texts, (0, 0)
    words = texts[changed].str.extract_all(pattern).explode().str.count_matches(r"[^\s©]+").sum()
    return after, (len(changed), int(words))


def _without(texts: pl.Series, pattern: str, among: Ints) -> tuple[pl.Series, Ints]:
    blanked = pl.first().str.replace_all(pattern, " ")
    return _rewritten(texts, among, lambda some: evaluate(some, blanked))


def _repaired(
    texts: pl.Series, repair: Callable[[str], str], among: Ints
) -> tuple[pl.Series, Ints]:
    return _rewritten(texts, among, lambda some: pl.Series([*map(repair, some)], dtype=pl.String))


def _rewritten(
    texts: pl.Series, among: Ints, rewrite: Callable[[pl.Series], pl.Series]
) -> tuple[pl.Series, Ints]:
    """The texts with some of them rewritten, and which of those changed."""
    if not len(among):
        return texts, among
    before = texts[among]
    after = rewrite(before)
    return texts.clone().scatter(among, after), among[(before != after).to_numpy()]


def any_of(patterns: Iterable[str]) -> str:
    """One regular expression for a user's several, of which the longer are tried first."""
    ordered = sorted(patterns, key=lambda pattern: (-len(pattern), pattern))
    return "|".join(f"(?:{pattern})" for pattern in ordered)


def check_pattern(pattern: str) -> None:
    try:
        matches_nothing = pl.Series([""]).str.contains(pattern)[0]
    except (pl.exceptions.PolarsError, TypeError) as error:
        reason = re.findall(r"(?m)^error: (.*)", str(error)) or [str(error).splitlines()[0]]
        raise TermwiseError(
            f"`drop=` takes a regular expression, and {pattern!r} is none: {reason[0]}."
        ) from error
    if matches_nothing:
        raise TermwiseError(
            f"The pattern {pattern!r} of `drop=` also matches nothing at all, so it would cut "
            "every word into letters. Make it need a character, as with + in place of *."
        )


def _matching(texts: pl.Series, pattern: str, among: Ints | None = None) -> Ints:
    if among is None:
        return np.flatnonzero(evaluate(texts, pl.first().str.contains(pattern)).to_numpy())
    return among[_matching(texts[among], pattern)] if len(among) else among


def _union(places: list[Ints]) -> Ints:
    return np.flatnonzero(np.bincount(np.concatenate(places)))
