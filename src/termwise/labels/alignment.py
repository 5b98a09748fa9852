"""Count a corpus over a model's words, however the two were cut."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from termwise.base.arrays import Bools, Floats, Ints
from termwise.base.errors import TermwiseError
from termwise.corpus.corpus import Corpus
from termwise.labels.blocks import Blocks, count_blocks
from termwise.labels.documents import AS_THEY_ARE
from termwise.labels.matrix import TopicMatrix
from termwise.labels.model import TopicModel
from termwise.text.words import WordRules, fold

MIN_OVERLAP = 0.8
_MAIN_WORDS = 25
_PLAIN_WORD = re.compile(r"\w+")


def model_counts(
    corpus: Corpus, source: TopicModel, terms: pl.Series, importance: Floats, shares: Any
) -> tuple[Corpus, Blocks]:
    """The documents that the model saw, and their counts of its words.

    `importance` is from `main_words`. `shares` are the topic shares that came with the model or
    from the user, if any did.
    """
    # Our own model has rules. Plain ones may only mean that it was fitted to ready-made counts.
    if source.rules not in (None, WordRules()):
        return corpus, count_blocks(corpus, source.rules, terms, source.keys)
    if terms.equals(corpus.terms):
        return corpus, count_blocks(corpus, corpus.rules, terms, corpus.keys)
    fits = shares is not None and len(shares) == len(corpus)
    if source.rules or (fits and terms.is_in(corpus.terms.implode()).all()):
        return corpus, count_blocks(corpus, corpus.rules, terms, _matching_keys(corpus, terms))
    # The model was fitted elsewhere. Its topics may be of the very things that cleaning removes,
    # or of pieces of what is one word here, such as a link's "http" and "com".
    corpus = corpus.with_duplicates()
    counts = corpus.counts_for(corpus.rules, _matching_keys(corpus, terms))
    differs = corpus.removed_totals.height or importance[counts.getnnz(axis=0) == 0].any()
    if differs and corpus.has_texts and not corpus.rules.own_tokens and not corpus.rules.segment:
        rules = replace(AS_THEY_ARE, own_tokens=True, tokenizer=source.analyser or _plain_words)
        counts = counts.maximum(corpus.counts_for(rules, terms.to_list()))
    return corpus, [counts]


def _plain_words(text: str) -> list[str]:
    """As most other tools cut a text."""
    return _PLAIN_WORD.findall(text.lower())


def _matching_keys(corpus: Corpus, terms: pl.Series) -> list[str]:
    """The corpus's key for each of the model's words, even if the corpus pruned it.

    A model's word is one of the corpus's stems, or one of its terms, or either but for case.
    """
    keys = pl.Series(corpus.keys, dtype=pl.String)
    words = pl.DataFrame({"word": terms, "folded": [fold(word) for word in terms]})
    shown = pl.col("word").replace_strict(corpus.terms, keys, default=None)
    stem = pl.when(pl.col("word").is_in(keys.implode())).then("word")
    # One word's stem can spell another word, so go by which the model's words mostly are.
    as_stems, as_shown = words.select(stem.count().alias("stems"), shown.count()).row(0)
    first, second = (stem, shown) if as_stems > as_shown else (shown, stem)
    wanted = words.select(exact=first, near=pl.coalesce(second, "folded"))
    # Of words that would claim the same counts, the exact one gets them, or else the first.
    free = ~pl.col("near").is_in(pl.col("exact").implode()) & pl.col("near").is_first_distinct()
    unmatched = "\n" + pl.int_range(pl.len()).cast(pl.String)
    chosen = wanted.select(pl.coalesce("exact", pl.when(free).then("near"), unmatched))
    return chosen.to_series().to_list()


def main_words(matrix: TopicMatrix, likeliest: list[Ints], dead: Bools) -> Floats:
    """Each word's probability, added over the live topics that have it among their main words."""
    importance = np.zeros(matrix.n_words)
    for k, words in enumerate(likeliest):
        if not dead[k] or dead.all():
            importance[words[:_MAIN_WORDS]] += matrix.row(k)[words[:_MAIN_WORDS]]
    return importance


def check_overlap(importance: Floats, in_corpus: Ints, terms: pl.Series) -> None:
    """Refuse a corpus that lacks the topics' main words. Rare words may well have been pruned."""
    lacking = np.where(in_corpus > 0, 0, importance)
    overlap = 1 - lacking.sum() / importance.sum()
    if overlap < MIN_OVERLAP:
        worst = [int(word) for word in np.argsort(-lacking, kind="stable")[:5] if lacking[word]]
        raise TermwiseError(
            f"The corpus and the model's vocabulary overlap poorly: the corpus has only "
            f"{overlap:.0%} of the topics' main words, and lacks "
            f"{', '.join(map(repr, terms[worst]))}. Give the model's own corpus, cut into words "
            "the same way (for a stemmed model, with `language=`), or its counts."
        )
