"""The rules by which texts become terms, and what they make of a word's spelling."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypedDict

import numpy as np
import polars as pl

from termwise.base.arrays import Bools
from termwise.base.errors import TermwiseError, check_whole
from termwise.base.files import PathLike
from termwise.io.streams import read_text
from termwise.text.languages import ELIDING, NAMES, language_code, stemmer_name, stop_list
from termwise.text.numbering import Words
from termwise.text.scan import APOSTROPHES, INVISIBLE, find_words

MAX_NGRAMS = 3
Tokenizer = Callable[[str], Iterable[str]]

_OTHER_APOSTROPHES = re.compile(f"[{APOSTROPHES[1:]}ʼ]")
_INVISIBLE = re.compile(f"[{INVISIBLE}]")
_LINK = re.compile(r"\n(?:[^\n:]+://(?:www\.)?|www\.)(?:[^\n/@]*@)?([\w.-]*\w)[^\n]*")


class WordOptions(TypedDict, total=False):
    """The options that every way of making a corpus from texts takes; see docs/words.md."""

    stop_words: PathLike | Iterable[str] | None
    stem: bool
    ngrams: int
    numbers: bool
    segment: int | None
    tokenizer: Tokenizer | None


@dataclass(frozen=True)
class WordRules:
    """How words were cut. It can be saved, so that new texts can be cut the same way."""

    segment: int | None = None  # cuts each text into passages of about this many words
    language: str | None = None  # a two-letter code; decides casing and apostrophes
    stemmer: str | None = None
    stop_words: frozenset[str] = frozenset()  # the language's, which go as spelled
    own_stop_words: frozenset[str] = frozenset()  # the user's, which take their whole stem along
    ngrams: int = 1
    numbers: bool = True
    own_tokens: bool = False  # the user cut the words, beforehand or with `tokenizer`
    tokenizer: Tokenizer | None = field(default=None, compare=False)

    @classmethod
    def choose(
        cls,
        language: str | None = None,
        *,
        stop_words: PathLike | Iterable[str] | None = None,
        stem: bool = True,
        ngrams: int = 1,
        numbers: bool = True,
        segment: int | None = None,
        tokenizer: Tokenizer | None = None,
    ) -> "WordRules":
        """The rules that a user's options mean."""
        if segment is not None:
            check_whole("segment", segment)
        if not isinstance(ngrams, int | np.integer) or not 1 <= ngrams <= MAX_NGRAMS:
            raise TermwiseError(f"`ngrams=` is the most words in a term: 1, 2 or 3; got {ngrams}.")
        if tokenizer is not None and not callable(tokenizer):
            raise TermwiseError("tokenizer must be a function from a text to a list of its words.")
        code = None if language is None else language_code(language)
        return cls(
            segment=segment and int(segment),
            language=code,
            stemmer=stemmer_name(code) if code and stem else None,
            stop_words=_folded(stop_list(code), code) if code else frozenset(),
            own_stop_words=_own_stop_words(stop_words, code),
            ngrams=int(ngrams),
            numbers=bool(numbers),
            own_tokens=tokenizer is not None,
            tokenizer=tokenizer,
        )

    def given(self, texts: pl.Series) -> "WordRules":
        """These rules for a column that may hold ready-made tokens."""
        return self if texts.dtype == pl.String else replace(self, own_tokens=True)

    def to_settings(self) -> dict[str, Any]:
        """As JSON. Stop words are spelled out, so a later change of list alters no saved model."""
        saved = {one.name: getattr(self, one.name) for one in fields(self) if one.compare}
        return {k: sorted(v) if isinstance(v, frozenset) else v for k, v in saved.items()}

    @classmethod
    def from_settings(cls, settings: dict[str, Any]) -> "WordRules":
        given: Any = {k: frozenset(v) if isinstance(v, list) else v for k, v in settings.items()}
        return cls(**given)

    def removes(self, forms: pl.Series) -> Bools:
        """Which single words are stop words, or unwanted numbers."""
        if self.own_tokens:  # they keep their case, but "The" is still a stop word
            forms = pl.Series([fold(form, self.language) for form in forms], dtype=pl.String)
        removed = forms.is_in(list(self.stop_words | self.own_stop_words))
        if not self.numbers:
            removed |= forms.str.contains(r"^[\d.,']+$")
        return removed.to_numpy()

    def keys(self, forms: pl.Series) -> pl.Series:
        """What makes forms the same term: the stem, or else the form. Null for removed forms."""
        keys = self.stems(forms)
        removed = pl.Series(self.removes(forms))
        if self.stemmer and self.own_stop_words:
            for end in (r"^(\S+)", r"(\S+)$"):
                removed |= keys.str.extract(end).is_in(self._own_stop_stems).fill_null(False)
        return keys.set(removed, None) if removed.any() else keys

    @cached_property
    def _own_stop_stems(self) -> list[str]:
        return self.stems(pl.Series(list(self.own_stop_words), dtype=pl.String)).to_list()

    def stems(self, forms: pl.Series) -> pl.Series:
        if self.stemmer is None or forms.is_empty():
            return forms
        import Stemmer

        stemmer = Stemmer.Stemmer(self.stemmer, 0)  # no cache: each word comes once

        def each(words: pl.Series) -> pl.Series:
            found = pl.Series(stemmer.stemWords(words.to_list()), dtype=pl.String)
            return found.zip_with(found != "", words)

        if self.ngrams == 1:
            return each(forms)
        parts = forms.str.splitn(" ", self.ngrams).struct.unnest()
        words = pl.concat(parts).drop_nulls().unique()
        stemmed = pl.all().replace_strict(words, each(words), default=None)
        return parts.select(pl.concat_str(stemmed, separator=" ", ignore_nulls=True)).to_series()


def fold(lines: str, language: str | None = None) -> str:
    """Remove from words, one a line, what makes no other word: case, composition, a link's path."""
    if not lines.isascii() or "`" in lines:
        lines = _OTHER_APOSTROPHES.sub("'", _INVISIBLE.sub("", lines))
        lines = unicodedata.normalize("NFKC", lines).replace("İ", "i")
    lines = (lines.replace("I", "ı") if language == "tr" else lines).lower()
    if "://" in lines or "www." in lines:
        lines = _LINK.sub(r"\n\1", "\n" + lines)[1:]
    return unicodedata.normalize("NFC", lines)


def _folded(words: Iterable[str], language: str | None) -> frozenset[str]:
    return frozenset(fold(word, language) for word in words)


def _own_stop_words(given: PathLike | Iterable[str] | None, language: str | None) -> frozenset[str]:
    """Every word of a file or list, cut as texts are; and each entry whole, for own tokens."""
    if given is None:
        return frozenset()
    if (
        isinstance(given, str)
        and given.lower() in (*NAMES, *NAMES.values())
        and not Path(given).exists()
    ):
        raise TermwiseError(
            f"`stop_words=` takes a file. For a language's own list, give `language={given!r}`."
        )
    if isinstance(given, str | os.PathLike):
        entries = re.sub(r"(?m)(^|\s)#( .*)?$", "", read_text(given).replace("\r", "\n")).split()
    elif isinstance(given, Iterable):
        entries = " ".join(map(str, given)).split()
    else:
        raise TermwiseError(f"stop_words must be a file or a list of words; got {given!r}.")
    data = Words.from_lines(" ".join(entries) + "\n").data
    words = Words(data, find_words(data, language in ELIDING)[0]).series()
    return _folded([*words, *entries], language)
