"""Join the words that make one token, such as a link, a mention, `U.S.` or `Lehrer*innen`.

The scanner parts words at all punctuation. This pass looks at the punctuation that follows each.
"""

import string
from typing import Any

import numpy as np
from numba import carray, types
from numba.extending import intrinsic

from termwise.base.arrays import Bools, Bytes, Ints
from termwise.base.compiled import helper, kernel
from termwise.text.scan import CLASSES, DENSE, WORD, decode

# What a token is. BROKEN is the first half of what may be a word that a line's end has cut.
PLAIN, LINK, MENTION, EMAIL, BROKEN = range(5)

# Sets of ASCII characters, as bits. Numba would compile a helper anew for each Python constant.
_LOWER, _UPPER, _DIGIT, _HANDLE, _HOST, _MAILBOX, _PATH = 1 << np.arange(7)
_LETTER = _LOWER | _UPPER
_ALPHANUMERIC = string.ascii_letters + string.digits
_MEMBERS = {
    _LOWER: string.ascii_lowercase,
    _UPPER: string.ascii_uppercase,
    _DIGIT: string.digits,
    _HANDLE: _ALPHANUMERIC + "_",
    _HOST: _ALPHANUMERIC + ".-",
    _MAILBOX: _ALPHANUMERIC + "._%+-",
    _PATH: _ALPHANUMERIC + string.punctuation.replace('"', "").replace("<", ""),
}
_SETS = np.array(
    [sum(bit for bit, members in _MEMBERS.items() if chr(byte) in members) for byte in range(256)],
    np.uint8,
)
_LONGEST_NAME = 100  # bytes of a host, mailbox or handle
_LONG_NUMBER = 12  # digits, as in Discord's mentions
_AND, _AT, _COLON, _DOT, _HASH, _HYPHEN, _SLASH, _STAR, _UNDERSCORE = b"&@:.#-/*_"
_I, _N, _R, _S, _U, _W = b"inrsuw"


def _as_numbers(strings: str) -> Ints:
    """Short strings, in the form that `_has` takes."""
    return np.array([one.encode() for one in strings.split()], "S8").view("<i8")


_ELLIPSIS, _SOFT_HYPHEN, _TRUE_HYPHEN, _NOT = _as_numbers("… \u00ad \u2010 ¬")
_SLASHES, _HTT, _NNEN, _PLUSES, _UK, _JS = _as_numbers(":// htt nnen ++ .uk .js")
_DOMAINS = _as_numbers(".com .org .edu .gov")

# By the two bytes after a word: whether it may go on. Most words are passed over at this look-up.
_GOES_ON = np.zeros((256, 256), np.bool_)
_GOES_ON[list(_ALPHANUMERIC.encode()), np.c_[list(b".@&_/+%-")]] = True
_GOES_ON[128:, _DOT] = _GOES_ON[:33, _HYPHEN] = _GOES_ON[:, _HASH] = True
_GOES_ON[list(b"iI-./+_\xe2"), np.c_[list(b"*:/+._")]] = True
_GOES_ON[0x80, 0xE2] = _GOES_ON[0xAC, 0xC2] = True  # "…" and "\u2010"; "¬", which is OCR's hyphen


def join_compounds(data: Bytes, spans: Ints, only_links: bool) -> tuple[Ints, Ints]:
    """The spans of the tokens, written over `spans`; and (token, kind) for those not PLAIN.

    With `only_links`, nothing is joined but links that have "://" or "www.".
    """
    kinds = np.empty((len(spans), 2), np.int32)
    tokens, marked = _join(data, CLASSES, _GOES_ON.ravel(), only_links, spans, kinds)
    return spans[:tokens], kinds[:marked]


@kernel
def _join(
    data: Bytes, classes: Bytes, goes_on: Bools, only_links: bool, spans: Ints, kinds: Ints
) -> tuple[int, int]:
    data, classes = _borrowed(data), _borrowed(classes)
    tokens = marked = word = 0
    while word < len(spans):
        start, end = _span(spans, word)
        word += 1
        after, before = data[np.uint64(end)] | data[np.uint64(end + 1)] << 8, data[start - 1]
        is_soft = (data[np.uint64(end - 1)] == _SOFT_HYPHEN >> 8) & (data[np.uint64(end)] < 32)
        is_odd = goes_on[after] | is_soft | (before == _AT) | (before == _UNDERSCORE)
        if is_odd and _may_open(data, classes, start, only_links):
            kind, stop = LINK, _link_end(data, classes, start, end)
            if not stop and not only_links:
                kind, start, stop = _compound(data, classes, start, end)
            end = max(end, stop)
            # A word that starts inside the token belongs to it, whatever its letters.
            while stop and word < len(spans) and spans[word, 0] < end + (kind == LINK):
                if not _is_word(data, classes, _span(spans, word)[0]):
                    break
                if spans[word, 1] > end:
                    end = _span(spans, word)[1]
                    end = _path_end(data, end) if kind == LINK and not only_links else end
                word += 1
            if stop and kind != PLAIN:
                kinds[marked, 0], kinds[marked, 1] = tokens, kind
                marked += 1
        spans[np.uint64(tokens), 0], spans[np.uint64(tokens), 1] = start, end
        tokens += 1
    return tokens, marked


@helper
def _borrowed(array: Bytes) -> Any:
    """A view that owns nothing, since counting references would double the helpers' time."""
    return carray(_pointer(array.ctypes.data), len(array), np.uint8)


@intrinsic  # type: ignore[untyped-decorator]
def _pointer(typing: Any, address: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(types.voidptr))

    return types.voidptr(address), build


@helper
def _span(spans: Ints, word: int) -> tuple[Any, Any]:
    return np.int64(spans[np.uint64(word), 0]), np.int64(spans[np.uint64(word), 1])


@helper
def _may_open(data: Bytes, classes: Bytes, start: int, only_links: bool) -> bool:
    """Emoji open no compound, and a script without spaces opens only a mention."""
    kind = classes[decode(data, start)[0]]
    return bool(kind == WORD or (kind == DENSE and data[start - 1] == _AT and not only_links))


@helper
def _link_end(data: Bytes, classes: Bytes, start: int, end: int) -> int:
    """Where a link with "://" or "www." ends. Here and below, 0 means that there is none."""
    is_www = end - start == 3 and data[end] == _DOT and _is_word(data, classes, end + 1)
    for at in range(start, start + 3):
        is_www &= data[at] | 32 == _W
    return _path_end(data, end + 1) if is_www or _has(data, end, _SLASHES) else 0


@helper
def _compound(data: Bytes, classes: Bytes, start: int, end: int) -> tuple[int, int, int]:
    """The kind, start and end of the token that the word from `start` to `end` opens."""
    sign = start - 1
    while data[sign] == _UNDERSCORE and start - sign < _LONGEST_NAME:
        sign -= 1
    kind, stop = MENTION, _mention_end(data, sign, end)
    if stop:
        return kind, sign, stop
    stop = _skip(data, end + 1, _HANDLE)  # Reddit's u/name and r/name
    if end - start > 1 or data[start] not in (_R, _U) or data[end] != _SLASH or stop <= end + 3:
        mailbox_end = _skip(data, end, _MAILBOX)
        kind, stop = EMAIL, _host_end(data, mailbox_end + 1) if data[mailbox_end] == _AT else 0
    if not stop:
        kind, stop = LINK, _bare_link_end(data, start, end)
    if not stop and _is_broken(data, end):
        kind, stop = BROKEN, end
    if not stop:
        kind = PLAIN
        stop = max(_abbreviation_end(data, classes, start, end), _gender_end(data, start, end))
    return kind, start, stop


@helper
def _mention_end(data: Bytes, sign: int, end: int) -> int:
    """`@name`, perhaps with a host, or a long number; but neither `2@3.50` nor `@5pm`."""
    if data[sign] != _AT:
        return 0
    stop, letters = _skip(data, end, _HANDLE), 0
    for at in range(sign + 1, stop):
        letters += not _is(data, at, _DIGIT) and data[at] != _DOT
    is_number = _is(data, sign + 1, _DIGIT) and letters < 3 and stop - sign < _LONG_NUMBER
    if is_number or _is(data, sign - 1, _HANDLE):
        return 0
    while data[stop] in (_DOT, _AT) and _is(data, stop + 1, _LOWER):
        stop = _skip(data, stop + 1, _HANDLE)
    return stop


@helper
def _host_end(data: Bytes, start: int) -> int:
    """A name with dots, whose last part is two letters or more."""
    stop = _skip(data, start, _HOST)
    while stop > start and not _is(data, stop - 1, _LETTER | _DIGIT):
        stop -= 1
    last = stop
    while last > start and _is(data, last - 1, _LETTER):
        last -= 1
    is_host = stop - last >= 2 and last - 1 > start and data[last - 1] == _DOT
    return stop if is_host and data[last - 2] != _DOT else 0


@helper
def _bare_link_end(data: Bytes, start: int, end: int) -> int:
    """`example.com`, `bit.ly/abc`, or the `htt…` that is left of a link in a text cut short."""
    is_cut = _has(data, end, _ELLIPSIS) or data[end] == _COLON or data[end] == data[end + 1] == _DOT
    if is_cut and end - start <= 5 and _has(data, start, _HTT):
        return _path_end(data, end)
    stop = _host_end(data, start)
    if stop <= end:
        return 0
    is_known = _has(data, stop - 3, _UK)
    for domain in _DOMAINS:
        is_known |= _has(data, stop - 4, domain)
    is_short = data[stop - 3] == _DOT or data[stop - 4] == _DOT
    has_path = data[stop] == _SLASH and _is(data, stop + 1, _HANDLE) and _is(data, stop - 2, _LOWER)
    if data[stop] == _SLASH and (
        is_known or (has_path and is_short and not _has(data, stop - 3, _JS))
    ):
        return _path_end(data, stop)
    return stop if is_known else 0


@helper
def _path_end(data: Bytes, start: int) -> int:
    """A link runs to its last ASCII letter, digit or "/", so that a sentence keeps its stop."""
    end = at = start
    while _is(data, at, _PATH):
        at += 1
        if _is(data, at - 1, _LETTER | _DIGIT) or data[at - 1] == _SLASH:
            end = at
    return end


@helper
def _is_broken(data: Bytes, end: int) -> bool:
    """Whether a hyphen, some white space, and then a small letter follow."""
    at = (
        end + (data[end] == _HYPHEN) + 3 * _has(data, end, _TRUE_HYPHEN) + 2 * _has(data, end, _NOT)
    )
    if at == end and not _has(data, end - 2, _SOFT_HYPHEN):
        return False
    first = at
    while data[at] <= 32 and at < min(first + _LONGEST_NAME, len(data) - 1):
        at += 1
    return at > first and (_is(data, at, _LOWER) or data[at] > 127)


@helper
def _abbreviation_end(data: Bytes, classes: Bytes, start: int, end: int) -> int:
    """`U.S.`, `Ph.D.`, `R&D`, `C++` or `C#`."""
    is_single = _letter_end(data, classes, start) == end
    if data[end] == _AND:
        stop = _skip(data, end + 1, _LETTER)
        left, right = end - start, stop - end - 1
        is_pair = min(left, right) == 1 and max(left, right) <= 3 and _is(data, start, _LETTER)
        return stop if is_pair and not _is_word(data, classes, stop) else 0
    if is_single and _has(data, end, _PLUSES):
        return end + 2
    if is_single and data[end] == _HASH and not _is_word(data, classes, end + 1):
        return end + 1
    stop = end
    while data[stop] == _DOT and _letter_end(data, classes, stop + 1):
        stop = _letter_end(data, classes, stop + 1)
    is_closed = data[stop] == _DOT
    is_title = end - start == 2 and _is(data, start, _UPPER) and _is(data, end + 1, _UPPER)
    if stop > end and is_closed:  # with the "s" of "E.U.'s"
        mark, width = decode(data, stop + 1)
        has_s = mark in (0x27, 0x2019) and _letter_end(data, classes, stop + 1 + width) > 0
        stop += (width + 1) * (has_s and data[stop + 1 + width] == _S)
    return stop + is_closed if stop > end and (is_single or (is_title and is_closed)) else 0


@helper
def _gender_end(data: Bytes, start: int, end: int) -> int:
    """German's `Lehrer*innen`, `Bürger:innen`, `Kund_in` and `Leser/-innen`; but not `log_in`."""
    at = end + 1 + (data[end] == _SLASH and data[end + 1] == _HYPHEN)
    if (
        data[end] not in (_STAR, _SLASH, _COLON, _UNDERSCORE)
        or data[at] | 32 != _I
        or data[at + 1] != _N
    ):
        return 0
    is_noun = _is(data, start, _UPPER) or data[start] > 127 or data[end] == _STAR
    is_singular = is_noun and data[at] == _I and not _is(data, at + 2, _HANDLE)
    return at + 2 if is_singular or _has(data, at + 1, _NNEN) else 0


@helper
def _letter_end(data: Bytes, classes: Bytes, at: int) -> int:
    """The end of a word of one letter that starts here."""
    end = at + decode(data, at)[1]
    is_letter = _is_word(data, classes, at) and not _is(data, at, _DIGIT)
    return end if is_letter and not _is_word(data, classes, end) else 0


@helper
def _is_word(data: Bytes, classes: Bytes, at: int) -> bool:
    return bool(classes[decode(data, at)[0]] == WORD)


@helper
def _is(data: Bytes, at: int, sets: int) -> bool:
    return bool(_SETS[data[at]] & sets)


@helper
def _skip(data: Bytes, start: int, sets: int) -> int:
    at = start
    while _is(data, at, sets) and at - start < _LONGEST_NAME:
        at += 1
    return at


@helper
def _has(data: Bytes, at: int, expected: int) -> bool:
    while expected and data[at] == expected & 0xFF:
        at, expected = at + 1, expected >> 8
    return not expected
