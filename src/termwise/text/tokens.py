"""The one tokeniser: how texts are cut into words, for counting and for excerpts alike."""

import string
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import polars as pl

from termwise.base.arrays import Bools, Bytes, Ints, Keys
from termwise.base.errors import TermwiseError
from termwise.base.ragged import expand
from termwise.text.addresses import FilteredTokens, filter_tokens
from termwise.text.cleaning import Amounts, any_of, clean, remove
from termwise.text.compounds import join_compounds
from termwise.text.languages import ELIDING
from termwise.text.numbering import Numbering, hash_runs, renumber
from termwise.text.scan import PADDING, adjoining, find_words
from termwise.text.segmenting import segment
from termwise.text.spans import Words
from termwise.text.words import Tokenizer, WordRules

# How much folding a word needs, by its bytes. Most need only ASCII's lower case, which is many
# times quicker. Latin-1's letters, Cyrillic and most of Han and Hangul need only Unicode's.
_ASCII_CASE, _CASE, _FULL = range(3)
_FOLDING = np.full(256, _FULL, np.uint8)
_FOLDING[list(f"{string.ascii_letters}{string.digits}'\n".encode())] = _ASCII_CASE
_FOLDING[[*range(0x80, 0xC0), 0xC3, 0xD0, 0xD1, *range(0xE4, 0xEA), 0xEB, 0xEC]] = _CASE


@dataclass(frozen=True)
class Tokens:
    """The words of some texts. A document is a text, or a passage of one, that has words."""

    written: Words  # every word as typed, in order
    # words × ngrams: the form of the 1, 2 or 3 words that start here, or -1 if they make no phrase
    numbers: Ints
    forms: Words  # the distinct words and phrases, folded
    keys: Keys  # the fingerprint of each form
    bounds: Ints  # document d is written words bounds[d] to bounds[d + 1]
    texts: Ints  # the text that each document comes from
    text_starts: Ints  # in `written.data`, with one more for the end
    guessed: int  # words that are single characters because the segmenter is missing
    # For each word that a line's end may have broken: its first half, and the form of the whole.
    broken: Ints
    unbroken: int  # the forms before this one stand in the texts as single words
    reposts: Bools  # for each text, whether it opens with "RT"
    amounts: Amounts  # what was mended or left out

    def document_spans(self) -> Ints:
        """Each document's (start, end) in `written.data`. A text's passages add up to it."""
        starts, ends = self.text_starts[self.texts], self.text_starts[self.texts + 1] - 1
        later = np.flatnonzero(np.diff(self.texts) == 0) + 1
        starts[later] = ends[later - 1] = self.written.spans[self.bounds[later], 0]
        return np.column_stack([starts, ends])


def tokenise(texts: pl.Series, rules: WordRules) -> Tokens:
    """Cut a series of texts, or of lists of ready-made tokens."""
    texts, amounts = prepared(texts, rules)
    found, text_starts, has_unspaced = _find_tokens(texts, rules)
    written, guessed = segment(found.kept) if has_unspaced else (found.kept, 0)
    text_bounds = written.bounds(text_starts)
    bounds, sources = _cut_passages(text_bounds, rules.segment)
    halves = written.bounds(found.broken)
    # The other half must be in the same document.
    halves = halves[bounds[bounds.searchsorted(halves, "right")] > halves + 1]
    joined = written.take(np.column_stack([halves, halves + 1]).ravel()).packed(2).lines()

    # Folding is slow, so it is done once for each distinct spelling. The joined words come last.
    numbers, first = written.numbered()
    forms = written.take(first).packed().extended(joined.replace(" ", ""))
    forms = forms if rules.own_tokens else _folded(forms, rules)
    keys = forms.fingerprints()
    form_of, new = Numbering(len(keys)).add(keys)
    renumber(numbers, form_of)
    forms, keys = forms.take(new), keys[new]
    if rules.ngrams > 1:
        numbers, forms = _add_phrases(written, numbers, forms, bounds, rules)
        keys = forms.fingerprints()
    return Tokens(
        written,
        numbers.reshape(-1, rules.ngrams),
        forms,
        keys,
        bounds,
        sources,
        text_starts,
        guessed,
        np.column_stack([halves, form_of[len(first) :]]),
        int(new.searchsorted(len(first))),
        found.reposts,
        amounts | found.amounts,
    )


def prepared(texts: pl.Series, rules: WordRules) -> tuple[pl.Series, Amounts]:
    """The texts as they are cut and shown: mended, and without what `drop=` matches."""
    amounts: Amounts = {}
    if _is_cleaned(texts, rules):
        texts, amounts = clean(texts)
    if rules.drop:
        if texts.dtype != pl.String:
            raise TermwiseError("`drop=` is for texts. For lists of tokens, use `stop_words=`.")
        texts, amounts["drop pattern"] = remove(texts, any_of(rules.drop))
    return texts, amounts


def _is_cleaned(texts: pl.Series, rules: WordRules) -> bool:
    """Tokens that are cut already are taken as they are."""
    return rules.clean and texts.dtype == pl.String and rules.tokenizer is not str.split


def _find_tokens(texts: pl.Series, rules: WordRules) -> tuple[FilteredTokens, Ints, bool]:
    """The tokens, where each text starts among them, and whether any is of an unspaced script."""
    if rules.own_tokens and not _is_cleaned(texts, rules):
        words, text_starts = _own_words(texts, rules.tokenizer)
        return FilteredTokens.all_kept(words, len(texts)), text_starts, False
    data, text_starts = _joined(texts)
    spans, has_unspaced = find_words(data, rules.language in ELIDING)
    if not rules.clean:
        spans, _ = join_compounds(data, spans, only_links=True)
        return FilteredTokens.all_kept(Words(data, spans), len(texts)), text_starts, has_unspaced
    found = filter_tokens(Words(data, spans), text_starts, rules.keep)
    if not rules.own_tokens:
        return found, text_starts, has_unspaced
    words, text_starts = _own_words(_blanked(data, text_starts, found.left_out), rules.tokenizer)
    return replace(found, kept=words, broken=found.broken[:0]), text_starts, False


def _blanked(data: Bytes, text_starts: Ints, spans: Ints) -> pl.Series:
    """The texts with spaces in place of these spans."""
    span, place = expand(spans[:, 1] - spans[:, 0])
    data = data.copy()
    data[spans[span, 0] + place] = ord(" ")
    texts = [str(data[start : stop - 1].data, "utf-8") for start, stop in pairwise(text_starts)]
    return pl.Series(texts, dtype=pl.String)


def _folded(words: Words, rules: WordRules) -> Words:
    """Fold packed words."""
    levels = _FOLDING.copy()
    levels[ord("I")] = _FULL if rules.language == "tr" else _ASCII_CASE
    needs = words.highest(levels)
    cased, others = np.flatnonzero(needs == _CASE), np.flatnonzero(needs == _FULL)
    lines = words.take(cased).lines().lower() + rules.fold(words.take(others).lines())
    lowered = Words(np.frombuffer(words.data.tobytes().lower(), np.uint8), words.spans)
    folded = lowered.extended(lines)
    spans = folded.spans[: len(words.spans)]
    spans[np.append(cased, others)] = folded.spans[len(words.spans) :]
    return Words(folded.data, spans)


def _joined(texts: pl.Series) -> tuple[Bytes, Ints]:
    """The texts' bytes, and the offset at which each starts."""
    # Polars would join them in memory that it maps anew for each batch, which is far slower.
    pieces = [piece or b"" for piece in texts.cast(pl.Binary).to_list()]
    data = np.frombuffer(b"\n".join([*pieces, PADDING]), np.uint8)
    return data, np.append(0, np.cumsum(np.fromiter(map(len, pieces), np.int64) + 1))


def _own_words(texts: pl.Series, tokenizer: Tokenizer | None) -> tuple[Words, Ints]:
    """The user's tokens, laid out as texts with a space between them."""
    if texts.dtype == pl.String:
        texts = _apply(texts, tokenizer or str.split)
    tidy = pl.element().str.normalize("NFC").str.replace_all(r"[\s\x00]+", " ").str.strip_chars()
    lists = texts.list.eval(tidy).list.filter(pl.element() != "")
    data, text_starts = _joined(lists.list.join(" "))
    sizes = lists.list.len().fill_null(0).to_numpy().astype(np.int64)
    widths = lists.explode().drop_nulls().str.len_bytes().to_numpy().astype(np.int64)
    # A text without tokens still takes one byte.
    ends = np.cumsum(widths + 1) - 1 + np.repeat(np.cumsum(sizes == 0), sizes)
    return Words(data, np.column_stack([ends - widths, ends]).astype(np.int32)), text_starts


def _apply(texts: pl.Series, tokenizer: Tokenizer) -> pl.Series:
    lists = []
    for text in texts:
        tokens = tokenizer(text) if text else []
        if isinstance(tokens, str) or not hasattr(tokens, "__iter__"):
            raise TermwiseError(
                f"tokenizer must return a list of words; it returned a {type(tokens).__name__}."
            )
        lists.append([str(token) for token in tokens])
    return pl.Series(lists, dtype=pl.List(pl.String))


def _cut_passages(text_bounds: Ints, segment: int | None) -> tuple[Ints, Ints]:
    """Cut each text into equal passages, as near to `segment` words as may be."""
    lengths = np.diff(text_bounds)
    wanted = np.maximum(np.rint(lengths / segment), 1) if segment else 1
    passages = np.where(lengths > 0, wanted, 0).astype(np.int64)
    sources, place = expand(passages)
    starts = text_bounds[sources] + place * lengths[sources] // passages[sources]
    return np.append(starts, text_bounds[-1]), sources


def _add_phrases(
    written: Words, numbers: Ints, words: Words, bounds: Ints, rules: WordRules
) -> tuple[Ints, Words]:
    """Number and spell each run of adjoining words that has no stop word at either end."""
    spellings = words.series()
    adjoins = adjoining(written.data, written.spans)
    adjoins[bounds[1:] - 1] = False
    if rules.own_tokens:  # among which are punctuation marks
        is_word = spellings.str.contains(r"[\p{L}\p{N}]").to_numpy()[numbers]
        adjoins &= is_word & np.roll(is_word, -1)
    may_end = ~rules.removes(spellings).take(numbers)
    word_keys = words.fingerprints()
    table = np.full((len(numbers), rules.ngrams), -1, np.int32)
    table[:, 0] = numbers
    forms, unbroken = [words], may_end
    for size in range(2, rules.ngrams + 1):
        unbroken = unbroken & np.roll(adjoins, 2 - size)
        starts = np.flatnonzero(unbroken & np.roll(may_end, 1 - size))
        keys = hash_runs(word_keys, numbers, starts, starts + size)
        phrases, first = Numbering(len(keys)).add(keys)
        table[starts, size - 1] = phrases + sum(len(known.spans) for known in forms)
        members = numbers.take(starts[first, None] + np.arange(size))
        forms.append(words.take(members.ravel()).packed(size))
    return table, Words.concatenate(forms)
