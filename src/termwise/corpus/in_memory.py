"""Make a corpus from a table, texts or counts that are in memory."""

from collections.abc import Iterable, Sequence
from typing import Any, Unpack

from termwise.columns.values import Notation
from termwise.columns.where import Condition
from termwise.corpus.batches import InMemory, Origin, as_texts
from termwise.corpus.corpus import Corpus
from termwise.corpus.counting import count
from termwise.corpus.matrices import count_matrix
from termwise.corpus.vocabulary import Pruning
from termwise.io.frames import (
    aligned,
    as_frame,
    as_series,
    check_same_order,
    find_column,
    find_text_column,
    index_of,
)
from termwise.text.words import WordOptions, WordRules


def from_frame(
    frame: Any,
    text: str | None = None,
    *,
    id: str | None = None,
    where: str | None = None,
    language: str | None = None,
    min_documents: int | None = None,
    max_terms: int | None = None,
    **options: Unpack[WordOptions],
) -> Corpus:
    """Count the column `text` of a pandas, Polars or Arrow table; the rest is metadata.

    The options are those of `termwise.read`.
    """
    index, frame = index_of(frame), as_frame(frame)
    text = find_text_column(frame, text)
    wanted = None if where is None else Condition(where, Notation()).holds(frame)
    texts, frame = as_texts(frame[text]), frame.drop(text)
    source = InMemory(texts, frame, wanted)
    origin = Origin(
        source, text=text, id=id and find_column(id, frame.columns, "--id"), index=index
    )
    rules = WordRules.choose(language, **options)
    return _from_memory(source, Pruning(min_documents, max_terms), rules, origin)


def from_texts(
    texts: Iterable[str | Sequence[str] | None],
    metadata: Any = None,
    language: str | None = None,
    min_documents: int | None = None,
    *,
    id: str | None = None,
    where: str | None = None,
    max_terms: int | None = None,
    **options: Unpack[WordOptions],
) -> Corpus:
    """Count strings, or lists of ready-made tokens. `metadata` has a row for each.

    The options are those of `termwise.read`.
    """
    series = as_series(texts, "texts")
    check_same_order(index := index_of(texts), metadata, "metadata")
    frame = aligned(metadata, len(series))
    wanted = None if where is None else Condition(where, Notation()).holds(frame)
    source = InMemory(as_texts(series), frame, wanted)
    origin = Origin(source, id=id and find_column(id, frame.columns, "--id"), index=index)
    rules = WordRules.choose(language, **options)
    return _from_memory(source, Pruning(min_documents, max_terms), rules, origin)


def _from_memory(source: InMemory, pruning: Pruning, rules: WordRules, origin: Origin) -> Corpus:
    rules = rules.given(source.texts)
    return Corpus(count(source(), rules), pruning, rules, origin)


def from_counts(
    matrix: Any,
    vocabulary: Iterable[str],
    metadata: Any = None,
    lengths: Any = None,
) -> Corpus:
    """Take a documents × words matrix as it is. `lengths` default to its row sums."""
    check_same_order(index := index_of(matrix), metadata, "metadata")
    found = count_matrix(matrix, vocabulary, metadata, lengths)
    return Corpus(found, None, WordRules(), Origin(index=index))
