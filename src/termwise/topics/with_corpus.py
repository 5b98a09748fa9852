"""Give a saved model its documents back, and check that they are its own."""

from dataclasses import replace

import numpy as np

from termwise.base.arrays import Ints
from termwise.base.errors import TermwiseError
from termwise.corpus.corpus import Corpus, check_corpus
from termwise.io.frames import rows_at
from termwise.topics.data import TopicData
from termwise.topics.effects.draws import seeds_from
from termwise.topics.estimate import Settings
from termwise.topics.fitted import FittedModel


def with_corpus(model: FittedModel, corpus: Corpus) -> FittedModel:
    check_corpus(corpus)
    labels = model.design.columns + ([model.content.column] if model.content else [])
    if corpus.has_texts and set(labels) <= set(corpus.metadata.columns):
        corpus = corpus.for_labels(*labels)  # the fit counted these copies
    if not np.isin(model.rows, corpus.rows).all():
        corpus = corpus.with_duplicates()
    passages = np.arange(len(model.rows)) - np.searchsorted(model.rows, model.rows)
    positions = np.minimum(np.searchsorted(corpus.rows, model.rows) + passages, len(corpus) - 1)
    # Another release may cut a few of the same texts into other words.
    if (seeds_from(corpus.hashes[positions]) == model.draw_seeds).mean() < 0.9:
        raise TermwiseError(
            "These are not the documents that the model was fitted to. Read the same input with "
            "the same options; or leave it out, for the tables that need no texts."
        )
    counts = corpus.counts_for(model.rules, model.keys)[positions]
    matrix = model.design.matrix(model.covariates, model.rows)
    levels = None if model.content is None else model.content.codes
    data = TopicData.of(counts, matrix, corpus.hashes[positions], levels)
    metadata = rows_at(corpus.metadata, positions)
    seeds: dict[str, Ints] = {
        name: np.flatnonzero(np.isin(model.vocabulary, own)) for name, own in model.seeds.items()
    }
    settings = Settings(refits=0 if model.stability is None else Settings.refits, seeds=seeds)
    return replace(
        model, corpus=corpus, positions=positions, data=data, metadata=metadata, settings=settings
    )
