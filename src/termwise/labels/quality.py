"""How good each topic is: exclusivity, coherence, and whether it is dead or a near copy."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import polars as pl

from termwise.base.arrays import Bools, Floats, Ints, Sparse
from termwise.labels.matrix import TopicMatrix
from termwise.scoring.frex import Frex, harmonic

TOP_WORDS = 10
BURST_SHARE = 0.5  # a word with this much of its count in one document is that document's
_EXCLUSIVITY_WEIGHT = 0.7
_COHERENCE_SMOOTHING = 0.01
# A topic is dead, or another's duplicate, if the two distributions share this much probability.
DEAD_OVERLAP = 0.9
DUPLICATE_OVERLAP = 0.8
_SKETCH_WORDS = 30

_COLUMNS = pl.Schema(
    {
        "topic": int,
        "name": str,
        "share": float,
        "exclusivity": float,
        "semantic_coherence": float,
        "npmi": float,
        "effective_documents": float,
        "dead": bool,
        "duplicate": bool,
        "nearest": int,
        "overlap": float,
    }
)


def of_topics(
    matrix: TopicMatrix, numbers: Ints, likeliest: list[Ints], known_dead: Bools | None
) -> dict[str, Any]:
    """The columns that need no corpus. `likeliest` lists each topic's most probable words."""
    dead, kept = _flat(matrix), numbers[matrix.kept]
    if known_dead is not None:
        dead |= known_dead[matrix.kept]
    others, overlaps = _nearest(matrix, likeliest, dead)
    return {
        "topic": kept,
        "exclusivity": _exclusivity(matrix, likeliest),
        "dead": dead,
        "duplicate": overlaps > DUPLICATE_OVERLAP,
        "nearest": [None if k < 0 else int(kept[k]) for k in others],
        "overlap": overlaps,
    }


def as_table(numbers: Ints, figures: dict[str, Any]) -> pl.DataFrame:
    """`figures` are of the topics that have words; the others get a row too."""
    blank = [None] * len(figures["topic"])
    table = pl.DataFrame(
        {name: blank if figures.get(name) is None else figures[name] for name in _COLUMNS}, _COLUMNS
    )
    table = pl.DataFrame({"topic": numbers}).join(table, "topic", "left", maintain_order="left")
    return table.fill_nan(None).with_columns(
        pl.col("dead").fill_null(True), pl.col("duplicate").fill_null(False)
    )


def _exclusivity(matrix: TopicMatrix, likeliest: list[Ints]) -> list[float]:
    """stm's: the sum of unshrunk FREX over each topic's most probable words."""
    ranker = Frex(matrix.row, len(matrix), None)

    def one(k: int) -> float:
        ranks = ranker.ranks(k, likeliest[k][:TOP_WORDS])
        return float(harmonic(*ranks, 1 - _EXCLUSIVITY_WEIGHT).sum())

    return matrix.map(one)


def _flat(matrix: TopicMatrix) -> Bools:
    """Which topics are little more than the even distribution that a prior starts them from."""
    even = 1 / matrix.n_words
    overlaps = matrix.map(lambda k: np.minimum(matrix.row(k), even).sum())
    return np.array(overlaps) > DEAD_OVERLAP


def _nearest(matrix: TopicMatrix, likeliest: list[Ints], dead: Bools) -> tuple[Ints, Floats]:
    """Each live topic's most similar one, and the probability that they share; else -1 and NaN.

    The search compares top words only, since comparing every pair in full would take K² V steps.
    """
    words = np.zeros((len(matrix), _SKETCH_WORDS), np.int64)
    weights = np.zeros(words.shape)
    for k, row in enumerate(likeliest):
        top = row[:_SKETCH_WORDS]
        words[k, : len(top)], weights[k, : len(top)] = top, matrix.row(k)[top]

    def one(k: int) -> tuple[int, float]:
        row = matrix.row(k)
        shared = np.minimum(row[words], weights).sum(axis=1) / weights.sum(axis=1)
        shared[dead] = shared[k] = -1
        if dead[k] or shared.max() < 0:
            return -1, np.nan
        nearby = [
            int(other) for other in np.argsort(-shared, kind="stable")[:3] if shared[other] >= 0
        ]
        overlaps = [np.minimum(row, matrix.row(other)).sum() for other in nearby]
        return nearby[np.argmax(overlaps)], min(max(overlaps), 1.0)

    others, overlaps = zip(*matrix.map(one), strict=True)
    return np.array(others), np.array(overlaps)


def coherence(counts: Iterable[Sparse], documents: Ints, likeliest: list[Ints]) -> pl.DataFrame:
    """Semantic coherence (Mimno et al. 2011) and mean NPMI of pairs of each topic's top words.

    `counts` are blocks of documents × words, and `documents` says how many hold each word. Words
    that none has are passed over: by the formula, they would look perfectly coherent.
    """
    tops = [words[documents[words] > 0][:TOP_WORDS] for words in likeliest]
    # Each document's top words are the bits of one number, so few distinct ones remain.
    tallies = np.zeros((len(tops), 1 << TOP_WORDS), np.int64)
    columns = np.unique(np.concatenate(tops))
    for block in counts:
        by_word = block[:, columns].tocsc()
        for words, tally in zip(tops, tallies, strict=True):
            patterns = np.zeros(block.shape[0], np.int16)
            for place, word in enumerate(np.searchsorted(columns, words)):
                patterns[by_word.indices[slice(*by_word.indptr[word : word + 2])]] |= 1 << place
            tally += np.bincount(patterns, minlength=len(tally))

    def one(words: Ints, tally: Ints) -> tuple[float | None, float | None]:
        if len(words) < 2:
            return None, None
        holds = (np.arange(len(tally)) >> np.arange(len(words))[:, None]) & 1
        together, n_documents = (holds * tally) @ holds.T, tally.sum()
        lower, higher = np.tril_indices(len(words), -1)
        both, alone = together[lower, higher], together.diagonal()
        semantic = np.log((both + _COHERENCE_SMOOTHING) / (alone[higher] + _COHERENCE_SMOOTHING))
        with np.errstate(divide="ignore", invalid="ignore"):
            joint = np.log(both / n_documents)
            npmi = (np.log(alone[lower] / n_documents * alone[higher] / n_documents)) / joint - 1
        npmi[both == 0], npmi[both == n_documents] = -1, 1
        return semantic.sum(), npmi.mean()

    schema = {"semantic_coherence": pl.Float64, "npmi": pl.Float64}
    return pl.DataFrame(list(map(one, tops, tallies)), schema, orient="row")
