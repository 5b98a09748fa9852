"""`termwise.label`: from any topic model to its labels."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from termwise.base.arrays import Floats
from termwise.base.display import counted
from termwise.base.errors import TermwiseError, check_share
from termwise.base.executor import check_not_forked
from termwise.base.notes import collect_notes, note
from termwise.corpus.reading.word_lists import as_terms
from termwise.labels import quality
from termwise.labels.importers.files import read_vocabulary, read_word_counts
from termwise.labels.importers.objects import adapt, library_of
from termwise.labels.matrix import TopicMatrix, as_matrix, check_document_topic
from termwise.labels.model import TopicModel, analyser_of
from termwise.labels.ranking import Ranking, likeliest_words
from termwise.labels.result import TABLE_DEPTH, Labels
from termwise.labels.vocabulary import check_order, check_width, counts_by_column
from termwise.scoring.checks import probabilities_from_logs
from termwise.scoring.frex import Frex


def label(
    model: Any,
    corpus: Any = None,
    vocabulary: Any = None,
    word_counts: Any = None,
    *,
    frequency_weight: float = 0.5,
    names: Any = None,
    document_topic: Any = None,
    logs: bool = False,
) -> Labels:
    """Find the words that describe each topic of a model, and rate each topic's quality.

    Parameters
    ----------
    model : model, matrix, table or path
        A fitted model of termwise, scikit-learn, gensim, tomotopy, topica or BERTopic; a topics ×
        words matrix or table; or a file, such as MALLET's or R stm's.
    corpus : Corpus, texts, lists of words, matrix or path, optional
        The model's documents. They add robust FREX, coherence and representative documents.
    vocabulary : sequence, mapping, vectoriser or path, optional
        The word of each column, where the model does not say.
    word_counts : sequence, mapping or path, optional
        How often each word occurs; by default, as the model or the corpus says.
    frequency_weight : float, default 0.5
        FREX's weight on frequency, from 0 to 1. The rest is on exclusivity.
    names : dict or list, optional
        Names for the topics, as for `Labels.named`.
    document_topic : array_like, optional
        Each document's topic shares; by default, the model's own or else estimates.
    logs : bool, default False
        Whether the matrix holds natural logs of probabilities.

    Returns
    -------
    Labels
        Each topic's words by probability, FREX, lift and score.

    Examples
    --------
    >>> labels = tw.label([[6, 3, 1], [5, 1, 4]], vocabulary=["the", "oak", "cod"])
    >>> labels.words("lift", 1)
    {0: ['oak'], 1: ['cod']}
    """
    check_share("frequency_weight", frequency_weight)
    check_not_forked()
    with collect_notes() as notes:
        if library_of(model) == "bertopic":
            from termwise.labels.importers import bertopic

            model, corpus = bertopic.adapt(model, corpus)
        source = _with_words(adapt(model), vocabulary, word_counts)
        labels = _label(source, corpus, float(frequency_weight), document_topic, logs)
    labels = replace(labels, notes=[*labels.notes, *notes])
    return labels if names is None else labels.named(names)


def _label(
    source: TopicModel, corpus: Any, frequency_weight: float, document_topic: Any, logs: bool
) -> Labels:
    weights = as_matrix(source.weights)
    terms = _terms(source, corpus, weights.shape)
    check_width(terms, weights.shape)
    matrix = TopicMatrix(probabilities_from_logs(weights) if logs else weights, source.live)
    counts = None if source.word_counts is None else counts_by_column(source.word_counts, terms)
    shares = None if document_topic is None else check_document_topic(document_topic, matrix)

    likeliest = likeliest_words(matrix, terms, TABLE_DEPTH)
    numbers = np.arange(matrix.n_topics) if source.numbers is None else np.array(source.numbers)
    figures = quality.of_topics(matrix, numbers, likeliest, source.dead)
    usage = robust = None
    if corpus is not None:
        from termwise.labels import alignment, documents, evidence  # these are slow to load

        corpus = documents.as_corpus(corpus, terms, source)
        importance = alignment.main_words(matrix, likeliest, figures["dead"])
        known = source.document_topic if shares is None else shares
        corpus, blocks = alignment.model_counts(corpus, source, terms, importance, known)
        found = evidence.TopicUsage(blocks, corpus.lengths, matrix)
        alignment.check_overlap(importance, found.words["documents"].to_numpy(), terms)
        if shares is None:
            shares = evidence.find_shares(found, corpus, matrix, source)
        else:
            shares = shares[corpus.match_rows(document_topic, len(shares), "document_topic")]
        figures["effective_documents"] = found.effective_documents(shares)
        usage, robust = found.words, found.robust_frex(shares)
        counts = usage["count"].to_numpy().astype(np.float64) if counts is None else counts
        figures |= quality.coherence(blocks, usage["documents"].to_numpy(), likeliest).to_dict()
    figures["share"] = _sizes(source, matrix, shares)

    ranker = Frex(matrix.row, len(matrix), counts)
    baseline = ranker.totals if counts is None else counts
    ranking = Ranking(matrix, terms, ranker, baseline, frequency_weight, robust, usage)
    _note_gaps(matrix, counts, usage)
    labels = Labels(
        quality.as_table(numbers, figures),
        tuple(numbers[matrix.kept].tolist()),
        counts,
        corpus,
        None if corpus is None else shares,
        [] if corpus is None else list(corpus.notes),
        source.files + (() if corpus is None else corpus.origin.files),
        ranking,
        ranking.lists(np.arange(len(matrix)), TABLE_DEPTH),
        source.content,
    )
    return labels.named(dict(zip(numbers.tolist(), source.names or (), strict=False)))


def _with_words(source: TopicModel, vocabulary: Any, word_counts: Any) -> TopicModel:
    """The user's vocabulary and counts, each perhaps a file, take the place of the model's."""
    files, analyser = list(source.files), analyser_of(vocabulary) or source.analyser
    if isinstance(vocabulary, str | os.PathLike):
        files.append(Path(vocabulary).expanduser())
        vocabulary = read_vocabulary(files[-1])
    if isinstance(word_counts, str | os.PathLike):
        files.append(Path(word_counts).expanduser())
        word_counts = read_word_counts(files[-1])
    if vocabulary is not None and source.vocabulary is not None:
        vocabulary = as_terms(vocabulary)
        check_order(vocabulary, as_terms(source.vocabulary))
    return replace(
        source,
        vocabulary=source.vocabulary if vocabulary is None else vocabulary,
        word_counts=source.word_counts if word_counts is None else word_counts,
        analyser=analyser,
        files=tuple(files),
    )


def _terms(source: TopicModel, corpus: Any, shape: tuple[int, int]) -> pl.Series:
    if source.vocabulary is not None:
        return as_terms(source.vocabulary)
    from termwise.corpus.corpus import Corpus

    # Only a Corpus has an order of words that the model can have been fitted in.
    if not isinstance(corpus, Corpus) or len(corpus.terms) not in shape:
        raise TermwiseError(
            f"This model does not say which words its {shape[1]:,} columns are. Pass "
            "`vocabulary=`: the words in column order, or the fitted vectoriser."
        )
    note("The matrix's columns are taken to be the corpus's words, in order.")
    return corpus.terms


def _sizes(source: TopicModel, matrix: TopicMatrix, shares: Floats | None) -> Floats | None:
    """Each topic's mean share of a document, or else its share of the words."""
    if shares is None and source.document_topic is not None:
        shares = check_document_topic(source.document_topic, matrix)
    if shares is not None:
        sizes = shares.sum(axis=0, dtype=np.float64)
    elif source.sizes is not None:
        sizes = np.asarray(source.sizes, np.float64)[matrix.kept]
    else:
        return None
    return np.asarray(sizes / (sizes.sum() or 1))


def _note_gaps(matrix: TopicMatrix, counts: Floats | None, usage: pl.DataFrame | None) -> None:
    """Notes on what the labels had to do without."""
    if left_out := matrix.n_topics - len(matrix):
        note(f"Left out of the comparison, as unused: {counted(left_out, 'topic')}.")
    if usage is not None and (lacking := usage.filter(count=0).height):
        note(f"The corpus lacks {lacking:,} of the model's {matrix.n_words:,} words.")
    if counts is None:
        note(
            "Word counts are unknown, so FREX is not shrunk and lift compares with the average "
            "topic. Give word counts or a corpus."
        )
