"""`termwise.terms`: each word's rate and burstiness, under the log-log model."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from termwise.base.arrays import Floats, Ints
from termwise.base.display import Grid
from termwise.base.errors import check_choice, check_whole
from termwise.base.executor import run_each
from termwise.base.files import PathLike, check_destination
from termwise.base.result import Result
from termwise.corpus.corpus import Corpus, check_corpus
from termwise.loglog.bands import Bands, fit_banded
from termwise.loglog.cells import Tally
from termwise.loglog.fit import check_some_counts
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
    """A profile of each word. `model.beta` is in the order of the corpus's vocabulary."""

    corpus: Corpus
    model: LogLogModel
    notes: list[str]
    _rows: pl.DataFrame
    _tally: Tally

    @cached_property
    def table(self) -> pl.DataFrame:
        """A row for each word, the commonest first."""
        return self.top(len(self._rows))

    @property
    def dropped(self) -> pl.DataFrame:
        """Each `row` of the input that was left out, with its `reason`."""
        return self.corpus.dropped

    def top(self, n: int = 10, by: str = "count") -> pl.DataFrame:
        """The `n` words with the highest count, documents, typical_rate or burstiness."""
        check_whole("n", n)
        check_choice("by", by, ORDERS)
        return self._rows.sort(by, "term", descending=[True, False], nulls_last=True).head(n)

    def word(self, word: str) -> pl.DataFrame:
        """How many documents hold a word `count_from` to `count_to` times: `observed`, and as
        `loglog` and `binomial` predict. The last range is open, and its `count_to` is null."""
        number = self.corpus.find_term(word)
        found = word_histogram(self, number)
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

    def grids(self) -> list[Grid]:
        return [term_grid(self.top(), "Words by count")]


def in_vocabulary_order(result: Terms) -> pl.DataFrame:
    return result._rows


def word_histogram(result: Terms, word: int) -> pl.DataFrame:
    return histogram(result._tally.cells(np.array([word])), result.corpus.lengths, result.model)


def terms(corpus: Corpus, *, length_exponent: float | None = None) -> Terms:
    """Fit the log-log model, and profile each word. `length_exponent` is learned unless given."""
    check_corpus(corpus)
    bands = Bands.of(corpus.lengths)
    tally = Tally.of_corpus(corpus, bands.of_document)
    check_some_counts(tally.sizes.sum())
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
    shape = (
        f"Log-log model: alpha {model.alpha:.3f} (tail exponent {model.tail:.2f}), "
        f"length exponent {model.length_exponent:.3f}."
    )
    return Terms(
        corpus, model, [*corpus.notes, shape], pl.DataFrame(columns, nan_to_null=True), tally
    )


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
