"""MALLET's three text files that hold a whole model. Each is known by its first line."""

import re
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl

from termwise.base.arrays import Floats, Ints
from termwise.base.errors import TermwiseError
from termwise.base.notes import note
from termwise.io.streams import read_text
from termwise.labels.model import TopicModel

DEFAULT_BETA = 0.01
WHICH_FILES = "--topic-word-weights-file, --word-topic-counts-file or --output-state"
_NUMBER = r"[-+.0-9eE]+"


def read_mallet(path: Path, first_line: str) -> TopicModel | None:
    """The model, or None if this is no file of MALLET's."""
    if re.fullmatch(rf"0\t{_NUMBER}\t\S+( \S+)+ ?", first_line):
        raise _not_enough(path, "topic keys, which are only the top words")
    if re.match(
        rf"#doc name topic|0\t[^\t]*[^-+.0-9eE\t][^\t]*(\t{_NUMBER}){{2,}}\s*$", first_line
    ):
        raise _not_enough(path, "document topics, which name no words")
    for pattern, read in _READERS.items():
        if re.fullmatch(pattern, first_line):
            try:
                return read(read_text(path).encode())  # Java on Windows writes a code page
            except TermwiseError:
                raise
            except (pl.exceptions.PolarsError, LookupError, OSError, ValueError) as error:
                raise TermwiseError(
                    f"{path} starts as a file of MALLET's does, but is damaged or cut short. "
                    "Write it again."
                ) from error
    return None


def _not_enough(path: Path, contents: str) -> TermwiseError:
    return TermwiseError(f"{path} holds MALLET's {contents}. Give the file from {WHICH_FILES}.")


def _lines(content: bytes) -> pl.LazyFrame:
    lines = pl.scan_csv(
        content,
        has_header=False,
        separator="\0",
        quote_char=None,
        schema={"line": pl.String},
    )
    return lines.select(pl.col("line").str.strip_chars(" \t\r")).filter(pl.col("line") != "")


def _read_weights(content: bytes) -> TopicModel:
    """Lines of topic, word and count + beta: every word for one topic, then for the next."""
    schema = pl.Schema({"topic": pl.Int32, "word": pl.String, "weight": pl.Float64})
    table = pl.read_csv(
        content, has_header=False, separator="\t", quote_char=None, schema=schema
    ).filter(pl.any_horizontal(pl.all().is_not_null()))
    n_topics = table["topic"].n_unique()
    words = table["word"][: table.height // n_topics]
    topics = table["topic"].to_numpy().reshape(n_topics, len(words))
    in_order = all(part["word"].equals(words) for part in table.iter_slices(len(words)))
    if not in_order or np.any(topics != np.arange(n_topics)[:, None]):
        raise ValueError("the topics do not list the same words")
    weights = table["weight"].to_numpy().reshape(topics.shape)
    counts = weights - weights.min()
    if np.abs(counts - np.rint(counts)).max() > 1e-6 or not counts.any():
        return TopicModel(weights, words)
    return TopicModel(weights, words, np.rint(counts.sum(axis=0)), sizes=counts.sum(axis=1))


def _read_counts(content: bytes) -> TopicModel:
    """Lines of a word's number, the word, and topic:count for each topic that uses it."""
    parts = pl.col("line").str.extract_groups(r"^(\d+) (.+?)((?: \d+:\d+)*)$")
    fields = parts.struct.rename_fields(["column", "word", "cells"]).struct.unnest()
    table = _lines(content).select(fields).cast({"column": pl.Int64}).collect()
    words = table["word"]
    if words.null_count() or not np.array_equal(table["column"], np.arange(table.height)):
        raise ValueError("the words are not numbered in order")
    cells = table.select("column", pl.col("cells").str.extract_all(r"\d+:\d+")).explode("cells")
    cells = cells.drop_nulls()
    topics, counts = cells["cells"].str.split_exact(":", 1).struct.unnest().cast(pl.Int32)
    counted = _tally(topics.to_numpy(), cells["column"].to_numpy(), (0, len(words)), counts)
    note(f"The counts file gives no smoothing, so MALLET's default, {DEFAULT_BETA}, is used.")
    return TopicModel(counted + DEFAULT_BETA, words, counted.sum(axis=0), sizes=counted.sum(axis=1))


def _read_state(content: bytes) -> TopicModel:
    """The priors, then a line for each token: document, source, place, word number, word, topic."""
    lines = _lines(content)
    _, alpha, beta = (line.partition(":")[2] for line in lines.head(3).collect()["line"])
    prior = np.array(alpha.split(), np.float64)
    # A source's name can hold spaces, so the last fields are found from the right.
    fields = pl.col("line").str.split(" ").list
    tokens = (
        lines.slice(3)
        .select(
            document=fields.get(0).cast(pl.Int32),
            column=fields.get(-3).cast(pl.Int32),
            word=fields.get(-2),
            topic=fields.get(-1).cast(pl.Int32),
        )
        .collect(engine="streaming")
    )
    words = tokens.select("column", "word").unique("column").sort("column")
    topics = tokens["topic"].to_numpy()
    columns = tokens["column"].rank("dense").to_numpy() - 1
    counted = _tally(topics, columns, (len(prior), words.height))
    by_document = _tally(tokens["document"].to_numpy(), topics, (0, len(prior)))
    return TopicModel(
        counted + float(beta),
        words["word"],
        counted.sum(axis=0),
        document_topic=by_document + prior,
    )


def _tally(
    rows: Ints, columns: Ints, least: tuple[int, int], counts: pl.Series | None = None
) -> Floats:
    """A matrix of how often each (row, column) occurs, with as many rows as it needs."""
    height, width = max(least[0], int(rows.max()) + 1), least[1]
    cells = np.ravel_multi_index((rows, columns), (height, width))
    return np.bincount(cells, counts, height * width).reshape(height, width).astype(np.float64)


_READERS: dict[str, Callable[[bytes], TopicModel]] = {
    r"#doc source pos typeindex type topic\s*": _read_state,
    rf"0\t[^\t]+\t{_NUMBER}\s*": _read_weights,
    r"0 \S+( \d+:\d+)+\s*": _read_counts,
}
