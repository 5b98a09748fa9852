"""Mend text that was escaped, or decoded with the wrong encoding, before it was saved.

Each repair comes with the pattern of the texts that need it. Polars and `re` both read those.
"""

import re

# What R, Python, JSON and Excel write in place of a character.
ESCAPE = (
    r"(?P<bytes><[89a-f][0-9a-f]>(?:<[89a-f][0-9a-f]>|<U\+00[89AB][0-9A-F]>)*"
    r"|(?:\\x[89a-f][0-9a-f])+)"
    r"|<U\+(?P<r>[0-9A-F]{4,8})>|_x(?P<excel>00[01][0-9A-F])_"
    r"|(?P<json>(?:\\u[0-9a-fA-F]{4})+)"
)
# In a text that has no real line break. The backslash of "one\two" alone is no sign.
ESCAPED_BREAK = r"^[^\n]*(?:\\[nrt](?:[^a-z\n]|$)|[.!?:]\\n|\\')[^\n]*$"
BYTES_LITERAL = r"""(?m)(?:^|[#:,\t] ?)b(?:'(.*)'|"(.*)")\r?$"""  # which ends a line
# In a Windows path or in LaTeX, "\n" is no line break.
_OWN_BACKSLASHES = re.compile(r"\b[A-Z]:\\|\$\\|\\[a-mo-qsvwyzA-Z][a-z]")
_SHORT_ESCAPES = {"n": "\n", "r": "", "t": "\t"}

QUOTED_PRINTABLE = r"=[C-F][0-9A-F]=[89AB][0-9A-F]|=20\r?\n|[a-z]=3D|[a-z]=\r?\n[a-z]"

# UTF-8 that was read as Windows-1252, Latin-1, Windows-1251 or Mac Roman.
_TRAILING = r"[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
MOJIBAKE = rf"[Â-ÅÎ-Ñ×-Û]{_TRAILING}|[à-ð]{_TRAILING}{{2}}|Р[°µѕё]|‚Ä|√[^\x00-\x7f]"

# Such text that a Mac then saved, once or twice. Bytes were lost, so only punctuation is certain.
MAC_MOJIBAKE = r"([‰\x89]Ûª|äó»)|(?:[‰\x89]Û|äó)[^\x00-^a-z]|åÊ|_[ÙŸ][^\x00-^a-z]{1,2}"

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

    def content(match: re.Match[str]) -> str:
        return match[0].partition("b")[0] + with_line_breaks(match[1] or match[2] or "")

    return re.sub(BYTES_LITERAL, content, text)


def _from_bytes(data: bytes) -> str:
    """UTF-8, in which R writes an emoji as two halves; or else Windows-1252."""
    try:
        halves = data.decode("utf-8", "surrogatepass")
    except UnicodeDecodeError:
        return data.decode("cp1252", "ignore")
    return halves.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "ignore")


def unquoted(text: str) -> str:
    """Decode an e-mail's quoted-printable."""

    def characters(match: re.Match[str]) -> str:
        return _from_bytes(bytes.fromhex(match[0].replace("=", "")))

    return re.sub("(?:=[0-9A-F]{2})+", characters, re.sub(r"=\r?\n", "", text))


def decoded_again(text: str) -> str:
    from ftfy import fix_encoding

    return fix_encoding(text)


def without_mac_mojibake(text: str) -> str:
    return re.sub(MAC_MOJIBAKE, lambda match: "’" if match[1] else " ", text)


def with_apostrophes(text: str) -> str:
    return re.sub(rf"\b{LOST_APOSTROPHE}", r"'\1", text)
