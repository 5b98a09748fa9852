"""Turn HTML, and the markup of forums, into text.

The patterns say which texts need it. Polars and `re` both read them.
"""

import html.entities
import re

ENTITY = r"&(?:amp;)*(?:#?[a-zA-Z0-9]{1,31};|(?:amp|nbsp|quot)(?:$| ))"
BARE_ENTITY = r" (#[0-9]{2,3};[a-z0-9]|quot;)"  # whose "&" has become a space
HTML = r"(?i:</[a-z][a-z0-9:]*>|<(?:br|hr|p|li|div) ?/?>|<!--[^<]*-->|<[a-z][a-z0-9]* [a-z-]+=)"
_FORUM_TAGS = "b|i|u|s|url|img|quote|code|color|size|font|list|spoiler"
FORUM = rf"(?i:\[/(?:{_FORUM_TAGS})\])|!\[(?:img|gif)\]\("

_FORUM_TAG = re.compile(rf"(?i)\[/?(?:{_FORUM_TAGS})(?:=[^\[\]]*)?\]|!\[(?:img|gif)\]\([^()]*\)")
_NO_TAG = re.compile(r"<(?!!--|![A-Za-z\[]|\?|/?[a-zA-Z][\w:-]*(?:\s[^<>=]*=[^<>]*|\s*/?)>)")
_HIDDEN = ["script", "style", "template", "title"]
# These tags may stand inside a word. Any other parts words.
_INLINE = "a|abbr|b|big|em|font|i|mark|s|small|span|strong|u|wbr"
_BLOCK = re.compile(rf"(?i)</?(?!(?:{_INLINE}|{'|'.join(_HIDDEN)})[\s>/])[a-z][\w:-]*")


def without_html(text: str) -> str:
    """Entities go first, since feeds escape their tags."""
    text = re.sub(ENTITY, _decoded_entity, text)
    if "<" not in text or not re.search(HTML, text):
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


def without_bare_entities(text: str) -> str:
    text = text.replace(" quot;", ' "')  # a quote keeps the space, and an apostrophe does not
    return re.sub(BARE_ENTITY, lambda match: html.unescape(f"&{match[1]}"), text)


def without_forum_tags(text: str) -> str:
    """BBCode, and Reddit's images."""
    return _FORUM_TAG.sub(" ", text)
