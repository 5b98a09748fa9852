"""Mend text that was escaped, or decoded with the wrong encoding, before it was saved.

Each repair comes with the pattern of the texts that need it. Polars and `re` both read those.
"""

import quopri
import re

# What R, Python, JSON and Excel write in place of a character.
ESCAPE = (
    r"(?P<bytes><[89a-f][0-9a-f]>(?:<[89a-f][0-9a-f]>|<U\+00[89AB][0-9A-F]>)*"
    r"|(?:\\x[89a-f][0-9a-f])+)"
    r"|<U\+(?P<r>[0-9A-F]{4,8})>|_x(?P<excel>00[01][0-9A-F])_"
    r"|(?P<json>(?:\\u[0-9a-fA-F]{4})+)"
)
ESCAPED_BREAK = r"^[^\n]*\\[nrt'][^\n]*$"  # in a text that has no real one
BYTES_LITERAL = r"""(?s)^b(?:'.*'|".*")$"""
# In a Windows path or in LaTeX, "\n" is no line break.
_OWN_BACKSLASHES = re.compile(r"\b[A-Z]:\\|\$\\|\\[a-mo-qsvwyzA-Z][a-z]")
_SHORT_ESCAPES = {"n": "\n", "r": "", "t": "\t"}

QUOTED_PRINTABLE = r"=[C-F][0-9A-F]=[89AB][0-9A-F]|=20\r?\n"

# UTF-8 that was read as Windows-1252, Latin-1, Windows-1251 or Mac Roman.
_TRAILING = r"[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
MOJIBAKE = rf"[Â-ÅÎ-Ñ×-Û]{_TRAILING}|[à-ð]{_TRAILING}{{2}}|Р[°µѕё]|‚Ä|√[^\x00-\x7f]"

# The apostrophe of "don't", lost on the way through an encoding that lacks it.
LOST_APOSTROPHE = r"""(?:["?\x92]|\ufffd{1,3})((?:[stdm]|re|ve|ll) )"""


def unescaped(text: str) -> str:
    def characters(match: re.Match[str]) -> str:
        found = match[match.lastgroup or 0]
        match match.lastgroup:
            case "bytes" if found != "<dd>":  # which is HTML
                return _from_bytes(bytes.fromhex(re.sub(r"U\+00|\\x|[<>]", "", found)))
            case "r" | "excel":
                return int(found, 16).to_bytes(4).decode("utf-32-be", "ignore")
            case "json":
                return bytes.fromhex(found.replace("\\u", "")).decode("utf-16-be", "ignore")
        return match[0]

    return re.sub(rf"(?=[<_\\])(?:{ESCAPE})", characters, text)


def with_line_breaks(text: str) -> str:
    if _OWN_BACKSLASHES.search(text):
        return text
    return re.sub(r"""\\([nrt'"])""", lambda match: _SHORT_ESCAPES.get(match[1], match[1]), text)


def without_bytes_quotes(text: str) -> str:
    """Python prints bytes as b'...'."""
    return text[2:-1]


def _from_bytes(data: bytes) -> str:
    """UTF-8, in which R writes an emoji as two halves; or else Windows-1252."""
    try:
        halves = data.decode("utf-8", "surrogatepass")
    except UnicodeDecodeError:
        return data.decode("cp1252", "ignore")
    return halves.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "ignore")


def unquoted(text: str) -> str:
    """Decode an e-mail's quoted-printable."""
    return quopri.decodestring(text.encode()).decode(errors="replace")


def decoded_again(text: str) -> str:
    from ftfy import fix_encoding

    return fix_encoding(text)


def with_apostrophes(text: str) -> str:
    return re.sub(rf"\b{LOST_APOSTROPHE}", r"'\1", text)
