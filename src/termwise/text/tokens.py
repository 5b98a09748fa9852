"""The one tokeniser: how texts are cut into words, for counting and for excerpts alike."""

import string
from dataclasses import dataclass

import numpy as np
import polars as pl

from termwise.base.arrays import Bytes, Ints, Keys
from termwise.base.errors import TermwiseError
from termwise.io.frames import text_sizes
from termwise.text.languages import ELIDING
from termwise.text.numbering import Numbering, Words, hash_runs
from termwise.text.scan import PADDING, adjoining, find_words
from termwise.text.segmenting import segment, spread
from termwise.text.words import Tokenizer, WordRules, fold

_PLAIN = f"{string.ascii_letters}{string.digits}'\n".encode()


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

    def document_spans(self) -> Ints:
        """Each document's (start, end) in `written.data`. A text's passages add up to it."""
        starts, ends = self.text_starts[self.texts], self.text_starts[self.texts + 1] - 1
        later = np.flatnonzero(np.diff(self.texts) == 0) + 1
        starts[later] = ends[later - 1] = self.written.spans[self.bounds[later], 0]
        return np.column_stack([starts, ends])


def tokenise(texts: pl.Series, rules: WordRules) -> Tokens:
    """Cut a series of texts, or of lists of ready-made tokens."""
    guessed = 0
    if rules.own_tokens:
        written, text_starts = _own_words(texts, rules.tokenizer)
    else:
        data, text_starts = _joined(texts)
        spans, has_unspaced = find_words(data, rules.language in ELIDING)
        written = Words(data, spans)
        if has_unspaced:
            written, guessed = segment(written)
    text_bounds = np.searchsorted(written.spans.ravel(), text_starts.astype(np.int32)) // 2
    bounds, sources = _cut_passages(text_bounds, rules.segment)

    # Folding is slow, so it is done once for each distinct spelling.
    spellings, first = written.numbered()
    forms = written.take(first)
    forms = forms.packed() if rules.own_tokens else _folded(forms.packed(), rules.language)
    keys = forms.fingerprints()
    numbers, first = Numbering().add(keys)
    numbers, forms, keys = numbers.take(spellings), forms.take(first), keys[first]
    if rules.ngrams > 1:
        numbers, forms = _add_phrases(written, numbers, forms, bounds, rules)
        keys = forms.fingerprints()
    numbers = numbers.reshape(-1, rules.ngrams)
    return Tokens(written, numbers, forms, keys, bounds, sources, text_starts, guessed)


def _folded(words: Words, language: str | None) -> Words:
    """Fold packed words. Most need only ASCII's lower case, which is many times quicker."""
    data = words.data.tobytes()
    plain = np.zeros(256, np.bool_)
    plain[list(_PLAIN.replace(b"I", b"") if language == "tr" else _PLAIN)] = True
    needs_care = np.frombuffer(data.translate((~plain).tobytes()), np.bool_)
    others = np.flatnonzero(np.logical_or.reduceat(needs_care, words.spans[:, 0]))
    lowered = Words(np.frombuffer(data.lower(), np.uint8), words.spans)
    folded = Words.from_lines(fold(words.take(others).lines(), language))
    picks = np.arange(len(words.spans))
    picks[others] = len(picks) + np.arange(len(others))
    return Words.concatenate([lowered, folded]).take(picks)


def _joined(texts: pl.Series) -> tuple[Bytes, Ints]:
    """The texts' bytes, and the offset at which each starts."""
    padded = pl.concat([texts.fill_null(""), pl.Series([PADDING.decode()])])
    data = np.frombuffer(padded.str.join("\n").cast(pl.Binary)[0], np.uint8)
    return data, np.append(0, np.cumsum(text_sizes(texts) + 1))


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
    sources, place = spread(passages)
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
