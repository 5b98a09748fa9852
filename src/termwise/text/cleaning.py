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
from termwise.io.frames import text_sizes
from termwise.text import decoding, markup

# For each kind of thing that was mended or removed: the texts that had it, and the words lost.
Amounts = dict[str, tuple[int, int]]

# A search for a few fixed strings is ten times as quick as one for a pattern, so it comes first.
_MARKUP_SIGNS = r"[<&\\]"
_MOJIBAKE_SIGNS = "Â|Ã|Ä|Å|Î|Ï|Ð|Ñ|×|Ø|Ù|Û|â|ã|ð|√|Ÿ|äó|åÊ|à¤|à¸|ï¼|ë‹|Р°|Рµ|Рѕ"
_APOSTROPHE_SIGNS = r'"[stdm] |"[rv]e |"ll |\?[stdm] |\?[rv]e |\?ll |\x92|\ufffd'
_RARE_SIGNS = r"_x00|=20|=C3|=D0|=E2|#3[69];|quot;|\[/|!\[|b'|b\""
_ATTACHMENT_SIGNS = r"\nM[ -`]{60}\r?\nM|;base64,|: base64|: BASE64|-BEGIN "
_NOTICE_SIGNS = [  # in two searches, since one for all would be too long for the quick method
    "©|yright|Reserved|rights res|Sent from my|Outlook for|READ |Read [Mma]|Share this",
    r"Original Message|Forwarded message|wrote:|\.  19|\.  20",
]

_MISCODED, _HTML, _ATTACHED = "wrongly decoded text", "HTML", "attachments"
# In order: the kind, the signs and then the patterns of the texts that need it, and the repair.
_REPAIRS: list[tuple[str, list[str], list[str], Callable[[str], str]]] = [
    (_ATTACHED, [_ATTACHMENT_SIGNS], [decoding.ATTACHMENT], decoding.without_attachments),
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

_PLACEHOLDER = (
    r"(?i)^\s*(?:\[[^\[\]0-9,'\x22]+\]|#?n/a|na|nan|null"
    r"|[<\u200e]*(?:media|image|video|audio|sticker|gif) omitted>?"
    r"|#(?:name|value|ref|num|div/0|spill)[!?]|this message was deleted\.?)\s*$"
)
_RESERVED = r"All [Rr]ights [Rr]eserved\.?"
_COPYRIGHT = r"(?:(?:Copyright )?©|Copyright \([Cc]\)|Copyright:?)"
_NOTICE = (
    rf"(?m){_COPYRIGHT}(?:[^\n]{{0,120}}?{_RESERVED}| ?(?:19|20)\d\d[^\n]{{0,150}}$)"
    r"|©[^\n]{0,80}(?:19|20)\d\d\.?\s*$|This article is protected by copyright\."
    r"|All (?:Rights Reserved\.?|rights reserved(?:\.|\s*$))"
    r"|  (?:19|20)\d\d,? [A-Z][^a-z\n]{3,150}\.\z"  # where an export has lost the ©
    r"|Sent from my (?:iPhone|iPad|Android|Samsung|Galaxy|BlackBerry)[^\n]{0,40}$"
    r"|Get Outlook for (?:iOS|Android)|(?:READ|Read) (?:MORE|[Mm]ore|ALSO|also):"
    r"|Share this(?: (?:article|story|post|page|slide))?:"
    r"|-{3,} ?(?:Original Message|Forwarded message) ?-{3,}"
    r"(?:\s*\n[> ]*(?:From|Sent|Date|To|Cc|Subject):[^\n]*)*"
    r"|^[> ]*On [^\n]{8,40}[0-9]:[0-9]{2}[^\n]{0,120} wrote:"
)
_LONGEST_PLACEHOLDER = 40  # bytes


def clean(texts: pl.Series) -> tuple[pl.Series, Amounts]:
    """Mend wrongly decoded text, turn HTML into text, and remove placeholders and notices."""
    suspects: dict[str, Ints] = {}
    mended: dict[str, Ints] = defaultdict(lambda: np.empty(0, np.intp))
    for kind, signs, patterns, repair in _REPAIRS:
        suspects |= {one: _matching(texts, one) for one in signs if one not in suspects}
        among = _union([suspects[one] for one in signs])
        flagged = _union([_matching(texts, pattern, among) for pattern in patterns])
        if len(flagged):
            before = texts[flagged]
            after = pl.Series([repair(text) for text in before.to_list()], dtype=pl.String)
            texts = texts.clone().scatter(flagged, after)
            mended[kind] = _union([mended[kind], flagged[(before != after).to_numpy()]])
    amounts = {kind: (len(places), 0) for kind, places in mended.items()}
    short = np.flatnonzero(text_sizes(texts) <= _LONGEST_PLACEHOLDER)
    texts, amounts["placeholders"] = remove(texts, _PLACEHOLDER, short)
    among = _union([_matching(texts, signs) for signs in _NOTICE_SIGNS])
    texts, amounts["stock notices"] = remove(texts, _NOTICE, among)
    return texts, amounts


def remove(
    texts: pl.Series, pattern: str, among: Ints | None = None
) -> tuple[pl.Series, tuple[int, int]]:
    """Put a space for each match. Also gives the texts that had one, and the words that went."""
    flagged = _matching(texts, pattern, among)
    if not len(flagged):
        return texts, (0, 0)
    before = texts[flagged]
    words = before.str.extract_all(pattern).explode().str.count_matches(r"[^\s©]+").sum()
    after = before.str.replace_all(pattern, " ")
    return texts.clone().scatter(flagged, after), (len(flagged), int(words))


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
        return np.flatnonzero(texts.str.contains(pattern).fill_null(False).to_numpy())
    return among[_matching(texts.gather(pl.Series(among)), pattern)] if len(among) else among


def _union(places: list[Ints]) -> Ints:
    return np.flatnonzero(np.bincount(np.concatenate(places)))
