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
from termwise.base.notes import collect_notes
from termwise.base.result import Result
from termwise.corpus.corpus import Corpus
from termwise.labels.label import label
from termwise.topics.data import TopicData
from termwise.topics.estimate import Settings, check_k, estimate
from termwise.topics.inputs import prepare_inputs, spread_over

_BY_TOPIC = ("topic", "share", "semantic_coherence", "npmi", "exclusivity")
_COLUMNS = {
    "K": ("k", "d"),
    "Held-out": ("held_out", ".4f"),
    "Behind best": ("behind_best", ".4f"),
    "Std. error": ("std_error", ".4f"),
    "Coherence": ("semantic_coherence", ".1f"),
    "NPMI": ("npmi", ".3f"),
    "Exclusivity": ("exclusivity", ".2f"),
    "Iterations": ("iterations", "d"),
}


@dataclass(frozen=True, repr=False, eq=False)
class ChoiceOfK(Result):
    """What `termwise.choose_k` returns.

    `table` has a row for each K: `k`; `held_out`, the mean log probability of a held-out word;
    `behind_best` with its `std_error`; the topics' mean `semantic_coherence`, `npmi` and
    `exclusivity`; and `bound, iterations, converged`. `by_topic` has a row for each topic.
    """

    table: pl.DataFrame
    by_topic: pl.DataFrame
    corpus: Corpus
    prevalence: str | None
    dropped: pl.DataFrame
    description: str
    notes: list[str]

    @property
    def best(self) -> int:
        """The K that predicts held-out words best."""
        return int(self.table.sort("behind_best", "k")["k"][0])

    def summary(self) -> str:
        return self.description

    def grids(self) -> list[Grid]:
        return [Grid([], [], self.description), self.grid()]

    def grid(self) -> Grid:
        rows = [
            [
                "" if row[name] is None else format(row[name], style)
                for name, style in _COLUMNS.values()
            ]
            for row in self.table.iter_rows(named=True)
        ]
        caption = (
            f"K = {self.best} predicts held-out words best. Higher is better for held-out, "
            "coherence, NPMI and exclusivity; read the topics before you settle."
        )
        return Grid(list(_COLUMNS), rows, "Numbers of topics", caption, list(_COLUMNS))


def choose_k(
    corpus: Corpus,
    k: Iterable[int],
    prevalence: Any = None,
    *,
    held_out: float = 0.2,
    seed: int = 0,
    min_documents: int | None = None,
    keep_stop_words: bool = False,
    drop_missing: bool = False,
    tolerance: float = 1e-5,
    max_iterations: int = 500,
) -> ChoiceOfK:
    """Fit a model for each of `k`, and compare them by document completion.

    A share `held_out` of the documents, drawn by `seed`, lose half their words before the fits,
    and each model predicts those words. The other arguments are those of `fit_topics`.
    """
    sizes = list(k) if isinstance(k, Iterable) and not isinstance(k, str) else [k]
    if not sizes:
        raise TermwiseError("k must list the numbers of topics to compare, as in [10, 20, 40].")
    check_share("held_out", held_out)
    check_whole("seed", seed, 0)
    with collect_notes() as notes:
        sample = prepare_inputs(corpus, prevalence, min_documents, keep_stop_words, drop_missing)
    seen, unseen = hold_out(sample.data.matrix(), held_out, seed)
    data, settings = TopicData.of(seen, sample.data.design), Settings(tolerance, max_iterations)
    for size in sizes:
        check_k(data, size)

    fits, by_topic, scores = [], [], []
    for size in sorted({int(size) for size in sizes}):
        found = estimate(data, size, settings)
        topics = found.model.topics.T
        scores.append(log_likelihoods(unseen, found.shares, topics))
        fits.append((size, found.bounds[-1], len(found.bounds) - 1, found.converged))
        theta = spread_over(corpus, sample.documents, found.shares)
        labels = label(topics.T, corpus, corpus.terms[sample.words], document_topic=theta)
        by_topic.append(labels.quality.select(pl.lit(size, pl.Int64).alias("k"), *_BY_TOPIC))

    lengths = np.asarray(unseen.sum(axis=1)).ravel()
    each = pl.concat(by_topic)
    means = each.group_by("k", maintain_order=True).mean().drop("topic", "share")
    ends = pl.DataFrame(fits, ["k", "bound", "iterations", "converged"], orient="row")
    table = pl.DataFrame(
        [means["k"], *_compare(np.array(scores), lengths), *means.drop("k"), *ends.drop("k")]
    )
    description = (
        f"{sample.summary} Held out {counted(int(lengths.sum()), 'word')} of "
        f"{counted(int((lengths > 0).sum()), 'document')}."
    )
    return ChoiceOfK(
        table, each, corpus, sample.design.text or None, sample.dropped, description, notes
    )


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
            "There are too few words to hold any out. Raise held_out, or add texts."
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
