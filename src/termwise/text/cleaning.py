"""Repair texts, and remove what is no part of them, before their words are found.

A quick pattern flags the texts that need each step, and only those are rewritten.
"""

import html.entities
import re
from collections.abc import Callable, Iterable
from functools import lru_cache, partial

import numpy as np
import polars as pl

from termwise.base.arrays import Ints
from termwise.base.errors import TermwiseError
from termwise.io.frames import text_sizes

# For each kind of thing that was mended or removed: the texts that had it, and the words lost.
Amounts = dict[str, tuple[int, int]]

# UTF-8 that was read as Windows-1252, Latin-1 or Mac Roman.
_TRAILING = r"[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
_MOJIBAKE = rf"[Â-ÅÎ-Ñ×-Û]{_TRAILING}|[à-ð]{_TRAILING}{{2}}|‚Ä|√[©®†°§•∂º±≠≥ü]"
# What R, Python, JSON and Excel write in place of a character.
_ESCAPE = (
    r"<U\+(?P<r>[0-9A-F]{4,8})>|_x(?P<excel>00[01][0-9A-F])_"
    r"|(?P<half>(?:<ed>(?:<[0-9a-f]{2}>|<U\+00[0-9A-F]{2}>){2})+)"
    r"|(?P<json>(?:\\u[0-9a-fA-F]{4})+)|(?P<bytes>(?:\\x[89a-f][0-9a-f]){2,})"
    r"|(?P<break>(?:\\[rn]){2,}|\\n(?:[A-Z]|\s))"
)
# The apostrophe of "don't", lost on the way through another encoding.
_APOSTROPHE = r"""(?:["?\x92]|\ufffd{1,3})((?:[stdm]|re|ve|ll) )"""
_ENTITY = r"&(?:amp;)*(?:#?[a-zA-Z0-9]{1,31};|(?:amp|nbsp|quot)(?:$| ))"
_HTML = r"(?i:</[a-z][a-z0-9:]*>|<(?:br|hr|p|li|div) ?/?>|<!--[^<]*-->|<[a-z][a-z0-9]* [a-z-]+=)"
_NO_TAG = re.compile(r"<(?!!--|![A-Za-z\[]|\?|/?[a-zA-Z][\w:-]*(?:\s[^<>=]*=[^<>]*|\s*/?)>)")
# These tags may stand inside a word. Any other parts words.
_INLINE = "a|abbr|b|big|em|font|i|mark|s|small|span|strong|u|wbr"
_HIDDEN = ["script", "style", "template", "title"]
_BLOCK = re.compile(rf"(?i)</?(?!(?:{_INLINE}|{'|'.join(_HIDDEN)})[\s>/])[a-z][\w:-]*")
_PLACEHOLDER = (
    r"(?i)^\s*(?:\[[^\[\]0-9,'\x22]+\]|<[a-z]+ omitted>|#?n/a|na|nan|null"
    r"|#(?:name|value|ref|num|div/0|spill)[!?]|this message was deleted\.?)\s*$"
)
_RESERVED = r"All [Rr]ights [Rr]eserved\.?"
_COPYRIGHT = r"(?:(?:Copyright )?©|Copyright \([Cc]\)|Copyright:?)"
_NOTICE = (
    rf"(?m){_COPYRIGHT}(?:[^\n]{{0,120}}?{_RESERVED}| ?(?:19|20)\d\d[^\n]{{0,150}}$)"
    rf"|©[^\n]{{0,80}}(?:19|20)\d\d\.?\s*$|{_RESERVED}|This article is protected by copyright\."
    r"|Sent from my (?:iPhone|iPad|Android|Samsung|Galaxy|BlackBerry)[^\n]{0,40}$"
    r"|Get Outlook for (?:iOS|Android)|(?:READ|Read) (?:MORE|[Mm]ore|ALSO|also):"
    r"|Share this(?: (?:article|story|post|page|slide))?:"
)
_LONGEST_PLACEHOLDER = 40  # bytes
# A search for a few fixed strings is ten times as quick as the patterns, so it comes first.
_MARKUP_SIGNS = r"[<&\\]"
_MOJIBAKE_SIGNS = "Â|Ã|Ä|Å|Î|Ï|Ð|Ñ|×|Ø|Ù|â|ã|ð|√|à¤|à¸|ï¼|ë‹"
_APOSTROPHE_SIGNS = r""""[stdm] |"[rv]e |"ll |\?[stdm] |\?[rv]e |\?ll |\x92|\ufffd|_x00"""
_NOTICE_SIGNS = "©|pyright|hts [Rr]eserved|Sent from my|Outlook for|READ |Read [Mma]|Share this"


def clean(texts: pl.Series) -> tuple[pl.Series, Amounts]:
    """Mend wrongly decoded text, turn HTML into text, and remove placeholders and notices."""
    odd, lossy = _matching(texts, _MARKUP_SIGNS), _matching(texts, _APOSTROPHE_SIGNS)
    texts, escaped = _repair(texts, np.union1d(odd, lossy), (_ESCAPE,), _unescaped)
    texts, marked_up = _repair(texts, odd, (_ENTITY, _HTML), _without_html)
    texts, garbled = _repair(texts, _matching(texts, _MOJIBAKE_SIGNS), (_MOJIBAKE,), _decoded_again)
    texts, lossy = _repair(
        texts, lossy, (_APOSTROPHE,), partial(re.sub, rf"\b{_APOSTROPHE}", r"'\1")
    )
    miscoded = np.unique(np.concatenate([escaped, garbled, lossy]))
    amounts = {"wrongly decoded text": (len(miscoded), 0), "HTML": (len(marked_up), 0)}
    short = np.flatnonzero(text_sizes(texts) <= _LONGEST_PLACEHOLDER)
    texts, amounts["placeholders"] = remove(texts, _PLACEHOLDER, short)
    texts, amounts["stock notices"] = remove(texts, _NOTICE, _matching(texts, _NOTICE_SIGNS))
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


def _repair(
    texts: pl.Series, among: Ints, flags: tuple[str, ...], repair: Callable[[str], str]
) -> tuple[pl.Series, Ints]:
    """Repair those of some texts that a flag matches. Also gives the ones that changed."""
    flagged = np.unique(np.concatenate([_matching(texts, flag, among) for flag in flags]))
    if not len(flagged):
        return texts, flagged
    before = texts[flagged]
    after = pl.Series([repair(text) for text in before.to_list()], dtype=pl.String)
    return texts.clone().scatter(flagged, after), flagged[(before != after).to_numpy()]


def _unescaped(text: str) -> str:
    return re.sub(rf"(?=[<_\\])(?:{_ESCAPE})", _escaped_characters, text)


def _escaped_characters(match: re.Match[str]) -> str:
    found = match[match.lastgroup or 0]
    match match.lastgroup:
        case "r" | "excel":
            return int(found, 16).to_bytes(4).decode("utf-32-be", "ignore")
        case "json":
            return bytes.fromhex(found.replace("\\u", "")).decode("utf-16-be", "ignore")
        case "bytes":
            return bytes.fromhex(found.replace("\\x", "")).decode(errors="ignore")
        case "break":
            return found.replace("\\r", "").replace("\\n", "\n")
    return " "  # R's halves of an emoji


def _without_html(text: str) -> str:
    """Entities go first, since feeds escape their tags."""
    text = re.sub(_ENTITY, _decoded_entity, text)
    if "<" not in text or not re.search(_HTML, text):
        return text
    from selectolax.lexbor import LexborHTMLParser

    # A parser would take "x<y" for the start of a tag, and the prose after it for attributes.
    text = _NO_TAG.sub("&lt;", text.replace("&", "&amp;"))
    # Blocks become line breaks. Nested deeply, they would take the parser quadratic time.
    page = LexborHTMLParser(_BLOCK.sub("\n<br", text))
    page.strip_tags(_HIDDEN)
    return re.sub(r"\n\s*\n\s*", "\n\n", page.text()).strip()


def _decoded_entity(match: re.Match[str]) -> str:
    """Only a whole name counts: `html.unescape` would find "&reg" in "&region;"."""
    entity = re.sub("^&(?:amp;)+(?=.)", "&", match[0])
    is_known = entity[1] == "#" or entity[1:].strip() in html.entities.html5
    return html.unescape(entity) if is_known else match[0]


def _decoded_again(text: str) -> str:
    """Word by word, since a text may be broken only in parts, and words repeat."""
    return " ".join(word if word.isascii() else _decoded_word(word) for word in text.split(" "))


@lru_cache(10_000)
def _decoded_word(word: str) -> str:
    from ftfy import fix_encoding

    return fix_encoding(word)
