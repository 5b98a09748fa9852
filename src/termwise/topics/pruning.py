"""The words that a topic model leaves out of raw text: function words, and rare ones."""

import numpy as np
import polars as pl

from termwise.base.arrays import Bools, Floats
from termwise.base.display import counted
from termwise.base.errors import check_whole
from termwise.base.notes import note
from termwise.corpus.corpus import Corpus
from termwise.text.languages import NAMES, stop_list
from termwise.text.words import WordRules
from termwise.topics.data import Totals

_COMMONEST = 2000
# A stop list suits a text if it covers this share of the words, with this many different ones.
_MIN_COVER = 0.05
_MIN_MATCHES = 10


def choose_words(
    corpus: Corpus, totals: Totals, min_documents: int | None, keep_stop_words: bool
) -> Bools:
    """Which terms to keep. Counts are used as they were given."""
    kept = np.ones(len(corpus.terms), np.bool_)
    is_text = corpus.has_texts and not corpus.rules.dictionary  # whose terms are names of lists
    if is_text and corpus.rules.stop_words:
        note(f"Stop list: {NAMES[corpus.rules.language or ''].title()}.")
    elif is_text and not keep_stop_words and not corpus.rules.language:
        languages = _languages(corpus.terms, totals.word_counts)
        for language in languages:
            kept &= ~_is_stop_word(corpus.terms, language)
        removed = counted(int((~kept).sum()), "term")
        names = " and ".join(NAMES[language].title() for language in languages)
        note(
            f"Stop list: {names}, chosen from the text ({removed} left out)."
            if languages
            else "Stop list: none suits the text; `language=` or `stop_words=` gives one."
        )
    if min_documents is None and not is_text:
        return kept

    documents = totals.word_documents
    if min_documents is None:
        min_documents = corpus.min_documents
    if min_documents is None:
        # Among a few long documents the corpus keeps some words that are in only one.
        min_documents = max(2, round(len(corpus) ** 0.25 / 2)) if documents.min() > 1 else 1
    check_whole("min_documents", min_documents, 0)
    rare = kept & (documents < min_documents)
    left_out = f" ({counted(int(rare.sum()), 'rarer term')} left out)" if rare.any() else ""
    note(f"Each term is in at least {counted(min_documents, 'document')}{left_out}.")
    return kept & ~rare


def _languages(terms: pl.Series, totals: Floats) -> list[str]:
    """The languages whose stop lists each cover much of the text; several, if it is mixed."""
    commonest = np.argsort(-totals, kind="stable")[:_COMMONEST]
    words = terms[commonest].str.to_lowercase().to_list()
    single = totals[~terms.str.contains(" ", literal=True).to_numpy()].sum()
    shares: dict[str, float] = {}
    for word, total in zip(words, totals[commonest].tolist(), strict=True):
        shares[word] = shares.get(word, 0) + total / max(single, 1)
    chosen: list[str] = []
    while True:
        covers = {}
        for language in sorted(NAMES, key=lambda code: code != "en"):
            matches = sorted(stop_list(language) & shares.keys())
            # A few short words can match by chance; with so little to go on, English is likeliest.
            if len(matches) >= _MIN_MATCHES or (language == "en" and not chosen):
                covers[language] = sum(shares[word] for word in matches)
        best = max(covers, key=covers.__getitem__, default=None)
        if best is None or covers[best] < _MIN_COVER:
            return chosen
        chosen.append(best)
        shares = {word: share for word, share in shares.items() if word not in stop_list(best)}


def _is_stop_word(terms: pl.Series, language: str) -> Bools:
    """A phrase goes too if it starts or ends with one."""
    listed = list(WordRules.choose(language, stem=False).stop_words | stop_list(language))
    words = terms.str.to_lowercase().str.split(" ")
    return (words.list.first().is_in(listed) | words.list.last().is_in(listed)).to_numpy()
