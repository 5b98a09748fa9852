"""The text of one document, whatever its format."""

import io
import re
import threading
from collections.abc import Callable
from typing import Any

from termwise.base import limits
from termwise.base.errors import TermwiseError, import_extra
from termwise.io.paths import File, reading
from termwise.io.streams import Stream
from termwise.io.unpacking import opened_zip, read_bytes

_PLAIN_ENDING = re.compile(r"\.(txt|text|md|rst|\d+)|")
# HTML is passed on as it is, since the cleaning of texts removes markup wherever it occurs.
_WEB_ENDINGS = (".html", ".htm", ".xhtml")
UNREAD_ENDINGS = (
    *(".doc", ".wpd", ".pages", ".epub", ".mobi", ".ppt", ".pptx", ".odp", ".msg", ".ps", ".mht"),
    *(".zip", ".tar", ".tgz", ".7z", ".rar", ".pkl", ".npz", ".db", ".sqlite", ".numbers"),
    *(".png", ".jpg", ".jpeg", ".gif", ".tif", ".tiff", ".mp3", ".mp4", ".wav", ".ipynb"),
    *(".tex", ".bib", ".ris"),
)
_CUE = re.compile(r"(?m)^(WEBVTT|NOTE\b|STYLE$).*\n(.+\n)*|^(.+\n)?[\d:]+[.,]\d+ *--> *\d.*$")
_INLINE_TAGS = {"a", "b", "i", "u", "em", "strong", "span", "hi", "italic", "bold", "sub", "sup"}
_PDFIUM = threading.Lock()  # it is not safe on threads


def is_document(ending: str) -> bool:
    return is_formatted(ending) or bool(_PLAIN_ENDING.fullmatch(ending))


def is_formatted(ending: str) -> bool:
    return ending in _READERS or ending in _WEB_ENDINGS


def unread(file: File) -> TermwiseError:
    return TermwiseError(
        f"termwise does not read {file.ending} files such as {file.name}. Unpack it, or save a "
        "table as CSV, Excel, JSON or Parquet, and a document as .txt, .docx or .pdf."
    )


def document_text(file: File, encoding: str | None) -> str:
    if file.ending in UNREAD_ENDINGS:
        raise unread(file)
    with reading(file.name):
        return (
            _READERS.get(file.ending, _markdown if file.ending == ".md" else _plain)(file, encoding)
            if file.size
            else ""
        )


def _plain(file: File, encoding: str | None) -> str:
    return Stream.open(file, encoding).text(limits.MAX_DOCUMENT_BYTES)


def _markdown(file: File, encoding: str | None) -> str:
    """Without the settings that blogs put at the top."""
    return re.sub(r"(?s)\A---\s*\n\w+:.*?\n---\s*\n", "", _plain(file, encoding))


def _pdf(file: File, _: str | None) -> str:
    pdfium = import_extra("pypdfium2", "documents", "Reading PDF files")
    data = read_bytes(file, limits.MAX_DOCUMENT_BYTES)
    with _PDFIUM:
        try:
            document = pdfium.PdfDocument(data)
        except pdfium.PdfiumError as error:
            if "password" not in str(error):
                raise
            raise TermwiseError(f"{file.name} has a password. Save it without one.") from error
        try:
            text = "\n\n".join(page.get_textpage().get_text_range() for page in document)
        finally:
            document.close()
    # PDFium marks a hyphen that ended a line. Cleaning decides whether it broke a word.
    return re.sub("[\x02\ufffe]", "-\n", text.replace("\r\n", "\n"))


def _word(file: File, _: str | None) -> str:
    """The paragraphs of the body, with those in tables. Headers and comments are left out."""
    docx = import_extra("docx", "documents", "Reading Word files", "python-docx")
    data = read_bytes(file, limits.MAX_DOCUMENT_BYTES)
    opened_zip(data, file.name, limits.MAX_DOCUMENT_BYTES)
    body = docx.Document(io.BytesIO(data)).element.body
    # Runs are sought at any depth, so that tracked insertions count. Text boxes are saved twice.
    parts = body.xpath("(.//w:p | .//w:r)[not(ancestor::*[local-name()='Fallback'])]")
    return "".join("\n" if part.tag.endswith("}p") else part.text for part in parts).strip()


def _open_document(file: File, _: str | None) -> str:
    data = read_bytes(file, limits.MAX_DOCUMENT_BYTES)
    return _xml_text(opened_zip(data, file.name, limits.MAX_DOCUMENT_BYTES).read("content.xml"))


def _xml(file: File, encoding: str | None) -> str:
    return _xml_text(_plain(file, encoding).lstrip())


def _xml_text(markup: str | bytes) -> str:
    """The text between the tags, without a TEI header."""
    from xml.etree import ElementTree

    root: Any = ElementTree.fromstring(markup)
    for element in list(root.iter()):
        tag = element.tag.rpartition("}")[2]
        if tag == "teiHeader":
            element.clear()
        elif tag not in _INLINE_TAGS:
            element.text, element.tail = f" {element.text or ''}", f"\n{element.tail or ''}"
    return "".join(root.itertext()).strip()


def _rich_text(file: File, _: str | None) -> str:
    striprtf = import_extra("striprtf.striprtf", "documents", "Reading .rtf files")
    markup = read_bytes(file, limits.MAX_DOCUMENT_BYTES).decode("cp1252", "replace")
    text: str = striprtf.rtf_to_text(markup, errors="replace")
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # RTF halves emoji


def _subtitles(file: File, encoding: str | None) -> str:
    lines = re.sub("\r\n?", "\n", _plain(file, encoding))
    return re.sub(r"<[^<>\n]*>|\{\\[^{}\n]*\}", "", _CUE.sub("", lines)).strip()


def _mail(file: File, _: str | None) -> str:
    from email import message_from_bytes, policy

    message = message_from_bytes(read_bytes(file, limits.MAX_DOCUMENT_BYTES), policy=policy.default)
    body = message.get_body(("plain", "html"))
    return f"{message['subject'] or ''}\n\n{body.get_content() if body else ''}".strip()


_READERS: dict[str, Callable[[File, str | None], str]] = {
    ".pdf": _pdf,
    ".docx": _word,
    ".odt": _open_document,
    ".rtf": _rich_text,
    ".xml": _xml,
    ".srt": _subtitles,
    ".vtt": _subtitles,
    ".eml": _mail,
}
