"""Seeded topics: each starts as the words that go with its seeds, and is held near them."""

from functools import partial
from typing import Any

import numpy as np

from termwise.base.arrays import Bools, Floats, Ints
from termwise.base.errors import TermwiseError
from termwise.base.notes import note
from termwise.corpus.corpus import Corpus
from termwise.io.named_lists import read_named_lists
from termwise.topics.data import TopicData
from termwise.topics.kernels.padded import FLOOR, Dense, Rows
from termwise.topics.kernels.products import times, transposed_times
from termwise.topics.stability import match, profiles

Seeds = dict[str, Ints]  # each seeded topic's name, and its seeds' places among the model's words

_BACKGROUND = 0.8  # this much of the corpus's frequencies is taken out of the seeds' documents
_SEEDED_BLUR = (
    0.1  # and this much of the result is those frequencies, so that no word is impossible
)
# Left alone, a topic drifts towards the corpus's largest themes. So for each of its words it is
# given this many imagined ones, drawn from its start.
_HOLD = 0.5


def find_seeds(source: Any, corpus: Corpus, kept_words: Bools) -> Seeds:
    """Match the user's words to the model's. Those that it lacks get a note."""
    places, seeds = np.cumsum(kept_words) - 1, {}
    for name, entries in read_named_lists(source, "seeds").items():
        terms, reasons = [], []
        for entry in entries:
            try:
                terms.append(_terms_for(entry, corpus, kept_words))
            except TermwiseError as error:
                reasons.append(str(error))
        if not terms:
            raise TermwiseError(f"No seed of {name!r} can be used. {' '.join(reasons[:5])}")
        if reasons:
            note(f"Seeds of {name!r} were left out. {' '.join(reasons)}")
        seeds[name] = places[np.unique(np.concatenate(terms))]
    return seeds


def _terms_for(entry: str, corpus: Corpus, kept_words: Bools) -> Ints:
    if entry.endswith("*"):
        starts = corpus.terms.str.starts_with(corpus.rules.fold(entry[:-1]))
        terms = np.flatnonzero(starts.to_numpy())
        if not len(terms):
            raise TermwiseError(f"No term starts as {entry!r} does.")
    else:
        terms = np.array([corpus.find_term(entry)])
    if not kept_words[terms].any():
        raise TermwiseError(f"{entry!r} is a stop word, or too rare for the model.")
    return terms[kept_words[terms]]


def seeded_topics(data: TopicData, seeds: Seeds) -> Floats:
    """Seeded topics × words: what the documents that hold the seeds use more than others do."""
    is_seed = Dense.zeros(data.width, len(seeds))
    for topic, words in enumerate(seeds.values()):
        is_seed.values[words, topic] = 1
    frequencies = data.word_counts / data.word_counts.sum()
    found = data.sum(partial(_words_beside, is_seed=is_seed)).values.T + FLOOR * frequencies
    found = np.maximum(found / found.sum(axis=1, keepdims=True) - _BACKGROUND * frequencies, 0)
    found *= (1 - _SEEDED_BLUR) / found.sum(axis=1, keepdims=True)
    return np.asarray(found + _SEEDED_BLUR * frequencies)


def _words_beside(rows: Rows, is_seed: Dense) -> Dense:
    """A document counts for each topic by its share of the seeds, and less for a single seed."""
    weights = times(rows, is_seed)
    weights.array /= ((weights.values.sum(axis=1) + 1) * np.sqrt(rows.lengths + FLOOR))[:, None]
    return transposed_times(rows, weights, len(is_seed.values))


def with_seeded(start: Floats, seeded: Floats) -> Floats:
    """The seeded topics, and then those of `start` that are least like them."""
    taken, _ = match(*np.split(profiles(np.vstack([seeded, start])), [len(seeded)]))
    return np.vstack([seeded, np.delete(start, taken, axis=0)])


def held_to_seeds(expected: Dense, seeded: Floats) -> Dense:
    """Add the seeded topics' imagined words to the expected counts of each content level."""
    for start in range(0, len(expected.values), seeded.shape[1]):
        counts = expected.values[start : start + seeded.shape[1], : len(seeded)]
        counts += _HOLD * counts.sum(axis=0) * seeded.T
    return expected


def note_drift(topics: Floats, seeds: Seeds) -> None:
    """A topic has drifted if most of its seeds are likelier in a topic that lacks them as seeds."""
    elsewhere = topics.copy()
    for topic, words in enumerate(seeds.values()):
        elsewhere[topic, words] = 0
    drifted = [
        repr(name)
        for topic, (name, words) in enumerate(seeds.items())
        if (topics[topic, words] < elsewhere[:, words].max(axis=0)).mean() > 0.5
    ]
    if drifted:
        note(
            f"Drifted from the seeds, most of which are likelier in other topics: "
            f"{', '.join(drifted)}. Choose seeds that only that theme uses."
        )
