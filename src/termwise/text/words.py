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
from termwise.base.errors import TermwiseError, check_choice, check_whole
from termwise.base.files import PathLike
from termwise.io.frames import as_list
from termwise.io.named_lists import NamedLists, read_named_lists
from termwise.io.streams import read_text
from termwise.text.addresses import KINDS
from termwise.text.cleaning import any_of, check_pattern
from termwise.text.compounds import join_compounds
from termwise.text.languages import (
    ELIDING,
    NAMES,
    check_lemmas,
    language_code,
    lemmatise,
    stem_words,
    stemmer_name,
    stop_list,
)
from termwise.text.scan import APOSTROPHES, INVISIBLE, find_words
from termwise.text.spans import Words

MAX_NGRAMS = 3
Tokenizer = Callable[[str], Iterable[str]]

_OTHER_APOSTROPHES = re.compile(f"[{APOSTROPHES[1:]}ʼ]")
_INVISIBLE = re.compile(f"[{INVISIBLE}]")
_LINK = re.compile(r"\n(?:[^\n:]+://(?:www\.)?|www\.)(?:[^\n/@]*@)?([\w.-]*\w)[^\n]*")
# Vowel points in Arabic and Hebrew, which writers may leave out. In Yiddish they make letters.
OPTIONAL_MARKS = "\u064b-\u0652\u0656-\u065f\u0670\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7"
_OPTIONAL_MARK = re.compile(f"[{OPTIONAL_MARKS}]")
_STRESS_MARK = re.compile("\u0301(?<=[а-яё]\u0301)")
# Letters that keyboards of another language put in place of a language's own.
_STAND_INS: dict[str | None, list[tuple[str, str]]] = {
    "fa": [("\u064a", "\u06cc"), ("\u0643", "\u06a9")],
    "ro": [("ş", "ș"), ("ţ", "ț")],
}
# Each compound's one spelling: "bit.ly" without its path, "leser*innen", and "u.s." with its dot.
_SPELLINGS = [
    (re.compile(r"(\n[^\n./]++\.[^\n/]++)/.*"), r"\1"),
    (re.compile(r"(\n[^\n:_/@.]{2,}+)(?:[:_]|/-?)(?=in(?!.*@))"), r"\1*"),
    (re.compile(r"(\n[^\W\d](?:\.[^\W\d])++)(?!.)"), r"\1."),
]
# ICU cuts Japanese endings into scraps: one or two kana, or more that no word starts or ends with.
_INFLECTION = r"^(?:\p{Hiragana}{1,2}|[っんゃゅょ]\p{Hiragana}*|\p{Hiragana}*っ)$"


class WordOptions(TypedDict, total=False):
    """The options that every way of making a corpus from texts takes; see docs/words.md."""

    stop_words: PathLike | Iterable[str] | None
    stem: bool
    lemmas: bool
    ngrams: int
    numbers: bool
    segment: int | None
    tokenizer: Tokenizer | None
    clean: bool
    keep: str | Iterable[str] | None
    drop: str | Iterable[str] | None
    keep_duplicates: bool
    dictionary: NamedLists | None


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
    lemmas: bool = False
    clean: bool = True  # without it texts are not mended, and a link is the only compound
    keep: frozenset[str] = frozenset()  # of KINDS
    drop: frozenset[str] = frozenset()  # regular expressions
    keep_duplicates: bool = False
    # Named lists of words. If there are any, those names are the forms and the terms.
    dictionary: dict[str, list[str]] | None = field(default=None, hash=False)
    tokenizer: Tokenizer | None = field(default=None, compare=False)

    @classmethod
    def choose(
        cls,
        language: str | None = None,
        *,
        stop_words: PathLike | Iterable[str] | None = None,
        stem: bool = True,
        lemmas: bool = False,
        ngrams: int = 1,
        numbers: bool = True,
        segment: int | None = None,
        tokenizer: Tokenizer | None = None,
        clean: bool = True,
        keep: str | Iterable[str] | None = None,
        drop: str | Iterable[str] | None = None,
        keep_duplicates: bool = False,
        dictionary: NamedLists | None = None,
    ) -> "WordRules":
        """The rules that a user's options mean."""
        if segment is not None:
            check_whole("segment", segment)
        if not isinstance(ngrams, int | np.integer) or not 1 <= ngrams <= MAX_NGRAMS:
            raise TermwiseError(f"`ngrams=` is the most words in a term: 1, 2 or 3; got {ngrams}.")
        if tokenizer is not None and not callable(tokenizer):
            raise TermwiseError("tokenizer must be a function from a text to a list of its words.")
        code = None if language is None else language_code(language)
        if lemmas:
            check_lemmas(code)
        kinds = frozenset(",".join(_strings("keep", keep)).lower().replace(",", " ").split())
        for kind in sorted(kinds):
            check_choice("`keep=`", kind, KINDS)
        for pattern in (patterns := _strings("drop", drop)):
            check_pattern(pattern)
        if len(patterns) > 1:
            check_pattern(any_of(patterns))
        rules = cls(
            segment=segment and int(segment),
            language=code,
            stemmer=stemmer_name(code) if code and stem and not lemmas else None,
            ngrams=int(ngrams) if dictionary is None else 1,
            numbers=bool(numbers),
            own_tokens=tokenizer is not None,
            lemmas=bool(lemmas),
            clean=bool(clean),
            keep=kinds,
            drop=frozenset(patterns),
            keep_duplicates=bool(keep_duplicates),
            dictionary=None if dictionary is None else read_named_lists(dictionary, "dictionary"),
            tokenizer=tokenizer,
        )
        return replace(
            rules,
            stop_words=frozenset(map(rules.fold, stop_list(code) if code else ())),
            own_stop_words=frozenset(map(rules.fold, _own_stop_words(stop_words, rules))),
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

    @property
    def joins_forms(self) -> bool:
        """Whether several forms make one term, by their stem or their lemma."""
        return self.lemmas or self.stemmer is not None

    def fold(self, lines: str) -> str:
        """`fold`, and with cleaning one spelling for each compound and vowel-marked word."""
        lines = fold(lines, self.language)
        if not self.clean:
            return lines
        if not lines.isascii() and self.language != "yi":
            lines = _STRESS_MARK.sub("", _OPTIONAL_MARK.sub("", lines))
        for stand_in, letter in _STAND_INS.get(self.language, ()):
            lines = lines.replace(stand_in, letter)
        for compound, spelling in _SPELLINGS:
            lines = compound.sub(spelling, "\n" + lines)[1:]
        return lines

    def removes(self, forms: pl.Series) -> Bools:
        """Which single words are stop words, or unwanted numbers."""
        if self.own_tokens:  # they keep their case, but "The" is still a stop word
            forms = pl.Series([fold(form, self.language) for form in forms], dtype=pl.String)
        removed = forms.is_in(list(self.stop_words | self.own_stop_words))
        if not self.numbers:
            removed |= forms.str.contains(r"^[\d.,']+$")
        if self.language == "ja" and self.clean and not self.own_tokens:
            removed |= forms.str.contains(_INFLECTION)
        return removed.to_numpy()

    def keys(self, forms: pl.Series) -> pl.Series:
        """What makes forms the same term: the stem, or else the form. Null for removed forms."""
        if self.dictionary:
            return forms
        keys = self.stems(forms)
        removed = pl.Series(self.removes(forms))
        if self.lemmas:  # "done" goes with "do"
            removed |= keys.is_in(list(self.stop_words))
        if self.joins_forms and self.own_stop_words:
            for end in (r"^(\S+)", r"(\S+)$"):
                removed |= keys.str.extract(end).is_in(self._own_stop_stems).fill_null(False)
        return keys.set(removed, None) if removed.any() else keys

    @cached_property
    def _own_stop_stems(self) -> list[str]:
        return self.stems(pl.Series(list(self.own_stop_words), dtype=pl.String)).to_list()

    def stems(self, forms: pl.Series) -> pl.Series:
        """Each word of each form as its stem, or as its lemma."""
        if not self.joins_forms or forms.is_empty():
            return forms
        if self.ngrams == 1:
            return self._word_stems(forms)
        parts = forms.str.splitn(" ", self.ngrams).struct.unnest()
        words = pl.concat(parts).drop_nulls().unique()
        stemmed = pl.all().replace_strict(words, self._word_stems(words), default=None)
        return parts.select(pl.concat_str(stemmed, separator=" ", ignore_nulls=True)).to_series()

    def _word_stems(self, words: pl.Series) -> pl.Series:
        given = words.to_list()
        stems = stem_words(given, self.stemmer) if self.stemmer else lemmatise(given, self.language)
        found = pl.Series(stems, dtype=pl.String)
        return found.zip_with(found != "", words)


def fold(lines: str, language: str | None = None) -> str:
    """Remove from words, one a line, what makes no other word: case, composition, a link's path."""
    if not lines.isascii() or "`" in lines:
        lines = _OTHER_APOSTROPHES.sub("'", _INVISIBLE.sub("", lines))
        lines = unicodedata.normalize("NFKC", lines).replace("İ", "i")
    lines = (lines.replace("I", "ı") if language == "tr" else lines).lower()
    if "://" in lines or "www." in lines:
        lines = _LINK.sub(r"\n\1", "\n" + lines)[1:]
    return unicodedata.normalize("NFC", lines)


def _strings(name: str, given: Any) -> list[str]:
    strings = as_list(given)
    if not all(isinstance(value, str) for value in strings):
        raise TermwiseError(f"`{name}=` takes a string or a list of strings; got {given!r}.")
    return strings


def _own_stop_words(given: PathLike | Iterable[str] | None, rules: WordRules) -> list[str]:
    """Every word of a file or list, cut as texts are; and each entry whole, for own tokens."""
    if given is None:
        return []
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
    spans, _ = find_words(data, rules.language in ELIDING)
    return [*Words(data, join_compounds(data, spans, not rules.clean)[0]).series(), *entries]
