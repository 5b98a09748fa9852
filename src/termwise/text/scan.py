"""Find the words in UTF-8 bytes. docs/words.md states the rules."""

from functools import cache

import numpy as np
import regex

from termwise.base.arrays import Bools, Bytes, Ints
from termwise.base.compiled import helper, kernel

APOSTROPHES = "'’‘´`＇"
# Soft hyphen, Arabic stretch, direction marks, variation selectors and skin tones.
INVISIBLE = "\u00ad\u0640\u200e\u200f\u2060\ufeff\ufe00-\ufe0f\U0001f3fb-\U0001f3ff"
# Scripts that are written without spaces, in which only a dictionary can find the words.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ーｰ〆"

# What a character can do. The first two need no look at their neighbours. The first four are
# also what the scan can be inside of.
GAP, WORD, DENSE, EMOJI, MARK, APOSTROPHE, JOINER, POINT, FLAG, ESCAPE, UNCLASSIFIED = range(11)
_PATTERNS = {  # a later one overrides an earlier
    WORD: r"[\p{L}\p{Nd}\p{Nl}]",
    DENSE: rf"[[{_UNSPACED}]&&[\p{{L}}\p{{Nl}}]]",
    EMOJI: r"[\p{Emoji_Presentation}[\p{Emoji}&&[\u2600-\U0010ffff]]]",
    MARK: rf"[\p{{M}}{INVISIBLE}\u200c\u200d\uff9e\uff9f\U000e0020-\U000e007f]",
    APOSTROPHE: f"[{APOSTROPHES}]",
    JOINER: "[·״]",  # inside Catalan words and Hebrew abbreviations
    POINT: "[.,]",
    FLAG: r"\p{Regional_Indicator}",
    ESCAPE: "\x1b",
}
# Characters are classified a block at a time, when first met: all of Unicode would take a second.
_BLOCK = 256
CLASSES = np.full(0x110000, UNCLASSIFIED, np.uint8)
_ZERO_WIDTH_JOINER = 0x200D

# Kernels read a little past the last word, so their input ends with this.
PADDING = b"\n" * 8


def find_words(data: Bytes, eliding: bool = False) -> tuple[Ints, bool]:
    """The byte offsets (start, end) of each word in `data`, which ends with PADDING.

    A run of an unspaced script comes as one word; the second result says whether there is any.
    In an `eliding` language an apostrophe parts words.
    """
    edges = np.empty(len(data) + 2, np.int32)
    while True:
        unclassified = np.zeros(len(CLASSES) // _BLOCK, np.bool_)
        found, dense = _find_edges(data, CLASSES, _plain_classes(), eliding, edges, unclassified)
        if not unclassified.any():
            return edges[:found].reshape(-1, 2), dense
        for block in np.flatnonzero(unclassified):
            _classify(int(block))


def are_unspaced(characters: str) -> Bools:
    """For characters that `find_words` has met: which are of a script without spaces."""
    unspaced: Bools = CLASSES[np.frombuffer(characters.encode("utf-32-le"), "<u4")] == DENSE
    return unspaced


def _classify(block: int) -> None:
    characters = "".join(map(chr, range(block * _BLOCK, (block + 1) * _BLOCK)))
    classes = np.full(_BLOCK, GAP, np.uint8)
    for kind, pattern in _PATTERNS.items():
        classes[[match.start() for match in regex.finditer(pattern, characters, regex.V1)]] = kind
    CLASSES[block * _BLOCK : (block + 1) * _BLOCK] = classes


@cache
def _plain_classes() -> Bytes:
    """By a byte and the next: GAP or WORD where these two settle it, as they mostly do."""
    _classify(0)
    pairs = np.full((256, 256), UNCLASSIFIED, np.uint8)
    pairs[:, :128] = CLASSES[:128]
    before_space = pairs[: ord(" ") + 1, :128]
    before_space[before_space > WORD] = GAP
    return pairs.ravel()


@helper
def decode(data: Bytes, at: int) -> tuple[int, int]:
    """The code point at a byte offset, and its width in bytes."""
    lead = int(data[np.uint64(at)])
    if lead < 0x80:
        return lead, 1
    width = 2 + (lead >= 0xE0) + (lead >= 0xF0)
    point = lead & (0x7F >> width)
    for more in range(1, width):
        point = point << 6 | (data[np.uint64(at + more)] & 0x3F)
    return point, width


@kernel
def _find_edges(
    data: Bytes, classes: Bytes, plain: Bytes, eliding: bool, edges: Ints, unclassified: Bools
) -> tuple[int, bool]:
    """Write each offset at which a word starts or ends, and return how many there are."""
    found, at, inside, dense = 0, 0, GAP, False
    while at < len(data) - 1:
        lead = data[np.uint64(at)]
        kind = int(plain[lead | data[np.uint64(at + 1)] << 8])
        if (kind | inside) <= WORD:
            # Always write, and advance only at an edge: a branch is mispredicted twice a word.
            edges[np.uint64(found)] = at
            found += kind ^ inside
            inside = kind
            at += 1
            continue
        point, width = decode(data, at)
        kind, apart = int(classes[np.uint64(point)]), False
        if kind > WORD:
            following, its_width = decode(data, at + width)
            next_kind = classes[np.uint64(following)]
            # Another thread may classify it before this scan gets there, so note it now.
            unclassified[following // _BLOCK] |= next_kind == UNCLASSIFIED
            if kind == DENSE:
                dense = True
            elif kind == MARK:
                kind = inside
                if point == _ZERO_WIDTH_JOINER and inside == EMOJI and next_kind == EMOJI:
                    width += its_width
            elif kind in (EMOJI, FLAG):
                if kind == FLAG and next_kind == FLAG:
                    width += its_width
                kind, apart = EMOJI, True
            elif kind == UNCLASSIFIED:
                unclassified[point // _BLOCK] = True
                kind = GAP
            elif kind == ESCAPE:  # a terminal's colour code, such as ESC[1;33m, is no word
                end = at + 2
                while following == 91 and (48 <= data[end] <= 57 or data[end] == 59):
                    end += 1
                kind, width = GAP, end + 1 - at if following == 91 and data[end] == 109 else 1
            elif inside != WORD:
                kind = GAP
            elif kind <= JOINER:
                kind = int(next_kind == WORD and not (eliding and kind == APOSTROPHE))
            elif kind == POINT and 48 <= following <= 57 and 48 <= data[at - 1] <= 57:
                kind = WORD
            else:
                kind = GAP
        if kind != inside or apart:
            edges[np.uint64(found)] = edges[np.uint64(found + 1)] = at
            found += (inside != GAP) + (kind != GAP)
        inside = kind
        at += width
    return found, dense


def adjoining(data: Bytes, spans: Ints) -> Bools:
    """Whether only spaces, and at most one line break, stand between each word and the next."""
    adjoins = np.zeros(len(spans), np.bool_)
    _adjoining(data, spans, adjoins)
    return adjoins


@kernel
def _adjoining(data: Bytes, spans: Ints, adjoins: Bools) -> None:
    for word in range(len(spans) - 1):
        breaks, at = 0, int(spans[word, 1])
        while at < spans[word + 1, 0]:
            point, width = decode(data, at)
            at += width
            if point == 10 or (point == 13 and data[at] != 10):
                breaks += 1
            elif point != 32 and point != 9 and point != 13 and point != 0xA0:
                breaks = 2
        adjoins[word] = breaks < 2
