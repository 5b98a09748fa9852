"""Leave out links, mentions, e-mail addresses and the "RT" of a repost. Texts stay as typed."""

from dataclasses import dataclass

import numpy as np

from termwise.base.arrays import Bools, Ints
from termwise.text.cleaning import Amounts
from termwise.text.compounds import BROKEN, EMAIL, LINK, MENTION, join_compounds
from termwise.text.spans import Words, eight_bytes_at

KIND_NAMES = {
    "links": "links",
    "mentions": "mentions",
    "emails": "e-mail addresses",
    "rt": "RT marks",
}
KINDS = tuple(KIND_NAMES)  # of token, which `keep=` can name


@dataclass(frozen=True)
class FilteredTokens:
    """The tokens of some texts that count, and those that do not."""

    kept: Words
    left_out: Ints  # spans
    amounts: Amounts
    reposts: Bools  # for each text, whether it opens with "RT"
    broken: Ints  # the offset of each word that may go on after a hyphen at a line's end

    @classmethod
    def all_kept(cls, words: Words, texts: int) -> "FilteredTokens":
        none = np.empty(0, np.int32)
        return cls(words, none, {}, np.zeros(texts, np.bool_), none)


def filter_tokens(words: Words, text_starts: Ints, keep: frozenset[str]) -> FilteredTokens:
    spans, marks = join_compounds(words.data, words.spans, only_links=False)
    tokens = Words(words.data, spans)
    links, mentions, emails, broken = (
        marks[marks[:, 1] == kind, 0] for kind in (LINK, MENTION, EMAIL, BROKEN)
    )
    bounds = tokens.bounds(text_starts)
    long = np.flatnonzero(np.diff(bounds) > 1)
    opening = _open_with(tokens, bounds[long], b"RT ", b"RT:", b"RT@", b"rt @")
    reposts = np.zeros(len(bounds) - 1, np.bool_)
    reposts[long[opening]] = True
    before = mentions[mentions > 0] - 1
    quoting = _open_with(tokens, before, b"RT @", b"RT: @", b"RT@", b"rt @", b"MT @")
    found = links, mentions, emails, np.union1d(bounds[long[opening]], before[quoting])

    amounts, gone = {}, np.empty(0, np.int64)
    for kind, places in zip(KINDS, found, strict=True):
        if kind not in keep and len(places):
            texts = np.unique(bounds.searchsorted(places, "right"))
            amounts[KIND_NAMES[kind]], gone = (len(texts), len(places)), np.append(gone, places)
    gone = np.unique(gone)
    left_out, broken = spans[gone], spans[broken, 0]
    return FilteredTokens(tokens.without(gone), left_out, amounts, reposts, broken)


def _open_with(tokens: Words, places: Ints, *openings: bytes) -> Bools:
    """Which of these tokens open with any of these few bytes."""
    eight = eight_bytes_at(tokens.data)[tokens.spans[places, 0]]
    matches = np.zeros(len(places), np.bool_)
    for opening in openings:
        matches |= eight & ((1 << 8 * len(opening)) - 1) == int.from_bytes(opening, "little")
    return matches
