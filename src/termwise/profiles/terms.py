"""`termwise.terms`: each word's rate and burstiness, under the log-log model."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from termwise.base.arrays import Floats, Ints
from termwise.base.display import Grid
from termwise.base.errors import TermwiseError, check_choice, check_share, check_whole
from termwise.base.executor import run_each
from termwise.base.files import PathLike, check_destination
from termwise.base.result import Result
from termwise.corpus.corpus import Corpus, check_corpus
from termwise.loglog.bands import Bands, fit_banded
from termwise.loglog.cells import Tally
from termwise.loglog.model import LogLogModel
from termwise.loglog.probability import expected_count
from termwise.loglog.tables import Nodes
from termwise.profiles.histogram import histogram
from termwise.profiles.printing import term_grid
from termwise.profiles.surprise import surprising_pairs

ORDERS = ("count", "documents", "typical_rate", "burstiness")
_RUN_CELLS = 200_000


@dataclass(frozen=True, repr=False, eq=False)
class Terms(Result):
    """A profile of each word. `rows` is `table` in the vocabulary's order, as `model.beta` is."""

    corpus: Corpus
    model: LogLogModel
    rows: pl.DataFrame
    tally: Tally

    @cached_property
    def table(self) -> pl.DataFrame:
        """A row for each word, the commonest first."""
        return self.sorted("count")

    def sorted(self, by: str) -> pl.DataFrame:
        """Every word, from the highest in a column down. Ties break by term."""
        check_choice("by", by, ORDERS)
        return self.rows.sort(by, "term", descending=[True, False], nulls_last=True)

    def top(self, n: int = 10, by: str = "count") -> pl.DataFrame:
        """The `n` words with the highest count, documents, typical_rate or burstiness."""
        check_whole("n", n)
        return (self.table if by == "count" else self.sorted(by)).head(n)

    def word(self, word: str) -> pl.DataFrame:
        """How many documents hold a word `count_from` to `count_to` times: `observed`, and as
        `loglog` and `binomial` predict. The last range is open, and its `count_to` is null."""
        number = self.corpus.find_term(word)
        found = histogram(self.tally.cells(np.array([number])), self.corpus.lengths, self.model)
        return found.select(pl.lit(self.corpus.terms[number]).alias("term"), pl.all())

    def surprising(self, n: int = 10, examples: bool = True) -> pl.DataFrame:
        """The `n` pairs of a document and a word whose counts the model finds least likely.

        `tail_probability` is the chance of so many occurrences or more, and `surprise` is minus
        its logarithm to base 10. With `examples`, `text` shows the word, at `spans`.
        """
        check_whole("n", n)
        return surprising_pairs(self.corpus, self.model, n, examples)

    def save(self, path: PathLike) -> None:
        """Save `model` with its vocabulary, for `termwise.load`."""
        check_destination(path, self.corpus.origin.files)
        replace(self.model, vocabulary=self.corpus.vocabulary).save(path)

    def summary(self) -> str:
        """One line on what was read and left out."""
        return self.corpus.summary()

    @property
    def notes(self) -> list[str]:
        """What else a reader should know of this result, a line each."""
        model = self.model
        return [
            *self.corpus.notes,
            f"Log-log model: alpha {model.alpha:.3f} (tail exponent {model.tail:.2f}), "
            f"length exponent {model.length_exponent:.3f}.",
        ]

    def grids(self, n: int = 10, by: str = "count") -> list[Grid]:
        return [term_grid(self.top(n, by), f"Words by {by.replace('_', ' ')}")]


def terms(corpus: Corpus, *, length_exponent: float | None = None) -> Terms:
    """Fit the log-log model, and profile each word. `length_exponent` is learned unless given."""
    check_corpus(corpus)
    if length_exponent is not None:
        check_share("length_exponent", length_exponent)
    bands = Bands.of(corpus.lengths)
    tally = Tally.of_corpus(corpus, bands.of_document)
    if not tally.sizes.any():
        raise TermwiseError("There is nothing to fit: every count is 0.")
    model = fit_banded(tally, bands, length_exponent)

    def totals(run: Ints) -> Ints:
        cells, peaks = tally.cells(run), np.zeros(len(run), np.int64)
        np.maximum.at(peaks, cells.owners(), cells.counts)
        counts = cells.sums(cells.counts * cells.documents)
        return np.array([counts, cells.sums(cells.documents), peaks])

    runs = tally.runs(np.arange(len(corpus.terms)), _RUN_CELLS)
    counts, documents, peaks = np.concatenate(run_each(totals, runs), axis=1)
    words = int(corpus.lengths.sum())
    with np.errstate(divide="ignore", invalid="ignore"):  # for a word that never occurs
        columns = {
            "term": corpus.terms,
            "count": counts,
            "documents": documents,
            "rate": counts / words,
            "beta": model.beta,
            "beta_error": model.beta_error,
            "typical_rate": _expected_counts(model, bands) / words,
            "burstiness": _documents_if_scattered(counts, words, bands) / documents,
            "top_document_share": peaks / counts,
        }
    return Terms(corpus, model, pl.DataFrame(columns, nan_to_null=True), tally)


def _expected_counts(model: LogLogModel, bands: Bands) -> Floats:
    """Each word's expected count in the whole corpus, which is one smooth function of beta."""
    nodes = Nodes.covering(model.beta.min(), model.beta.max(), 1 / 8)
    log_scales = nodes.values[:, None] + model.length_exponent * np.log(bands.lengths)
    each = expected_count(bands.lengths, log_scales, model.tail)
    totals = np.sum(each * bands.documents, axis=1, keepdims=True)
    return np.exp(nodes.look_up(np.log(np.maximum(totals, 1e-300)), model.beta)[:, 0])


def _documents_if_scattered(counts: Ints, words: int, bands: Bands) -> Floats:
    """How many documents would hold a word if each occurrence fell anywhere in the text."""
    distinct, places = np.unique(counts, return_inverse=True)
    reached = -np.expm1(distinct[:, None] * np.log1p(-bands.lengths / words))
    totals: Floats = np.sum(reached * bands.documents, axis=1)
    return totals[places]
