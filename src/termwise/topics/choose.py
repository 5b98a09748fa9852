"""`termwise.choose_k`: compare numbers of topics on words that the models have not seen."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from termwise.base.arrays import Floats, Sparse
from termwise.base.display import Grid, counted
from termwise.base.errors import TermwiseError, check_share, check_whole
from termwise.base.executor import blocks
from termwise.base.notes import collect_notes, note
from termwise.base.result import Result
from termwise.corpus.corpus import Corpus, check_corpus
from termwise.io.frames import as_list
from termwise.labels.label import label
from termwise.topics.data import TopicData, shuffled_ranks
from termwise.topics.estimate import Estimate, Settings, check_k, estimate
from termwise.topics.inputs import TopicInputs, prepare_inputs, spread_over
from termwise.topics.printing import figures_grid
from termwise.topics.stability import STABLE

_BY_TOPIC = ("topic", "share", "semantic_coherence", "npmi", "exclusivity")
_COLUMNS = {
    "K": ("k", "d"),
    "Held-out": ("held_out", ".4f"),
    "Behind best": ("behind_best", ".4f"),
    "Std. error": ("std_error", ".4f"),
    "Stability": ("stability", ".0%"),
    "Coherence": ("semantic_coherence", ".1f"),
    "NPMI": ("npmi", ".3f"),
    "Exclusivity": ("exclusivity", ".2f"),
}
_NEARLY_AS_STABLE = 0.1


@dataclass(frozen=True, repr=False, eq=False)
class ChoiceOfK(Result):
    """What `termwise.choose_k` returns.

    Attributes
    ----------
    best : int
        The K that predicts held-out words best, among those whose topics come back.
    table : polars.DataFrame
        For each `k`: `held_out`, the mean log probability of a held-out word; `behind_best` with
        its `std_error`; the topics' mean `semantic_coherence`, `npmi`, `exclusivity` and
        `stability`; and `bound, iterations, converged`.
    by_topic : polars.DataFrame
        Those figures for each topic of each K, with its `share` and `words`.

    Examples
    --------
    >>> tw.choose_k(corpus, [2, 3]).table["k"].to_list()
    [2, 3]
    """

    best: int
    table: pl.DataFrame
    by_topic: pl.DataFrame
    corpus: Corpus
    prevalence: str | None
    dropped: pl.DataFrame
    description: str
    notes: list[str]

    def summary(self) -> str:
        """One line on what was read and held out."""
        return self.description

    def grids(self) -> list[Grid]:
        return [Grid([], [], self.description, " ".join(self.notes)), self.grid()]

    def grid(self) -> Grid:
        leader = self.table.sort("behind_best", "k")["k"][0]
        caption = f"K = {self.best} predicts held-out words best"
        if leader != self.best:
            caption += f" of those whose topics come back; K = {leader} is too unstable"
        caption += (
            ". Higher is better for held-out, stability, coherence, NPMI and exclusivity. "
            "Read the topics before you settle."
        )
        return figures_grid(self.table, _COLUMNS, title="Numbers of topics", caption=caption)


def choose_k(
    corpus: Corpus,
    k: Iterable[int],
    prevalence: Any = None,
    *,
    seeds: Any = None,
    held_out: float = 0.2,
    seed: int = 0,
    refits: int = Settings.refits,
    min_documents: int | None = None,
    keep_stop_words: bool = False,
    drop_missing: bool = False,
    tolerance: float = 1e-5,
    max_iterations: int = 500,
) -> ChoiceOfK:
    """Fit a model for each of `k`, and compare their predictions and their stability.

    Parameters
    ----------
    corpus : Corpus
        The documents.
    k : iterable of int
        The numbers of topics.
    held_out : float
        This share of the documents lose half their words before the fits. Each model then
        predicts those words.
    seed : int
        Draws the held-out words.
    prevalence, seeds, refits, min_documents, keep_stop_words, drop_missing
        As in `fit_topics`.
    tolerance, max_iterations
        Likewise.

    Returns
    -------
    ChoiceOfK

    Examples
    --------
    >>> tw.choose_k(corpus, [2, 3]).best
    3
    """
    sizes = as_list(k)
    if not sizes:
        raise TermwiseError("`k=` must list the numbers of topics to compare, as in [10, 20, 40].")
    check_share("held_out", held_out)
    check_whole("seed", seed, 0)
    check_corpus(corpus)
    with collect_notes(corpus.notes) as notes:
        inputs = prepare_inputs(
            corpus, prevalence, min_documents, keep_stop_words, drop_missing, seeds=seeds
        )
        settings = Settings(tolerance, max_iterations, None, refits, inputs.seeds)
        ranks = shuffled_ranks(inputs.data.hashes, seed)  # so that the rows' order does not matter
        halves = hold_out(inputs.data.matrix()[np.argsort(ranks)].sorted_indices(), held_out, seed)
        seen, unseen = (half[ranks] for half in halves)
        data = TopicData.of(seen, inputs.data.design, inputs.data.hashes)
        for size in sizes:
            check_k(data, size)
        fits, by_topic, scores = [], [], []
        for size in sorted({int(size) for size in sizes}):
            found = estimate(data, size, settings)
            scores.append(log_likelihoods(unseen, found.shares, found.model.topics.T))
            fits.append((found.bounds[-1], len(found.bounds) - 1, found.converged))
            by_topic.append(_describe(found, inputs))

        lengths, each = np.asarray(unseen.sum(axis=1)).ravel(), pl.concat(by_topic)
        means = each.drop("topic", "share", "words").group_by("k", maintain_order=True).mean()
        ends = pl.DataFrame(fits, ["bound", "iterations", "converged"], orient="row")
        table = pl.DataFrame(
            [means["k"], *_compare(np.array(scores), lengths), *means.drop("k"), *ends]
        )
        best = _best(table)
    description = (
        f"{inputs.summary} Held out {counted(int(lengths.sum()), 'word')} of "
        f"{counted(int((lengths > 0).sum()), 'document')}."
    )
    formula = inputs.design.text or None
    return ChoiceOfK(best, table, each, inputs.corpus, formula, inputs.dropped, description, notes)


def _describe(found: Estimate, inputs: TopicInputs) -> pl.DataFrame:
    corpus, topics = inputs.corpus, found.model.topics
    theta = spread_over(corpus, inputs.documents, found.shares)
    labels = label(topics, corpus, corpus.terms[inputs.words], document_topic=theta)
    return labels.quality.select(
        pl.lit(len(topics), pl.Int64).alias("k"),
        *_BY_TOPIC,
        stability=pl.lit(found.refits and pl.Series(found.refits.stability), pl.Float64),
        words=pl.Series([", ".join(words) for words in labels.words().values()]),
    )


def _best(table: pl.DataFrame) -> int:
    """Where no K is stable, those that come nearest are compared."""
    stability = pl.col("stability").fill_null(1)
    least = pl.min_horizontal(STABLE, stability.max() - _NEARLY_AS_STABLE)
    best: int = table.filter(stability >= least).sort("behind_best", "k")["k"][0]
    if table.height > 1 and best == table["k"][-1]:
        note(f"The best K, {best}, is the largest that was tried. Try larger ones too.")
    elif table.height > 1 and best == table["k"][0] > 2:
        note(f"The best K, {best}, is the smallest that was tried. Try smaller ones too.")
    return best


def hold_out(counts: Sparse, share: float, seed: int) -> tuple[Sparse, Sparse]:
    """Split the counts: each word of a chosen document is held out with probability ½.

    No document and no term is held out whole, since a model could then say nothing of it.
    """
    random = np.random.default_rng(seed)
    rows = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
    chosen = random.permutation(counts.shape[0]) < np.ceil(share * counts.shape[0])
    unseen, cells = counts.copy(), chosen[rows]
    unseen.data[:] = 0
    unseen.data[cells] = random.binomial(counts.data[cells], 0.5)
    for places in (rows, counts.indices):
        unseen.data[np.bincount(places, counts.data - unseen.data)[places] == 0] = 0
    unseen.eliminate_zeros()
    if not unseen.nnz:
        raise TermwiseError(
            "There are too few words to hold any out. Add texts, or hold out more of them."
        )
    return counts - unseen, unseen


def log_likelihoods(counts: Sparse, theta: Floats, topics: Floats) -> Floats:
    """Each document's Σ count · log(θ·B), where `topics` is words × topics."""
    cells = counts.tocoo()
    chances = np.empty(cells.nnz)
    for part in blocks(cells.nnz, 4096):
        chances[part] = np.einsum("ij,ij->i", theta[cells.row[part]], topics[cells.col[part]])
    return np.bincount(cells.row, cells.data * np.log(chances), len(theta))  # type: ignore[return-value]


def _compare(scores: Floats, lengths: Floats) -> pl.DataFrame:
    """Every model predicts the same words, so differences are paired by document."""
    per_word = scores.sum(axis=1) / lengths.sum()
    behind = per_word.max() - per_word
    residuals = scores[per_word.argmax()] - scores - behind[:, None] * lengths
    errors = np.sqrt((residuals**2).sum(axis=1)) / lengths.sum()
    return pl.DataFrame({"held_out": per_word, "behind_best": behind, "std_error": errors})
