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
from termwise.profiles.histogram import histograms
from termwise.profiles.printing import term_grid
from termwise.profiles.surprise import surprising_pairs

ORDERS = ("count", "documents", "typical_rate", "burstiness")
_RUN_CELLS = 200_000


@dataclass(frozen=True, repr=False, eq=False)
class Terms(Result):
    """A profile of each word, from `termwise.terms`.

    Attributes
    ----------
    corpus : Corpus
        The documents.
    model : LogLogModel
        The fitted model. Its `beta` is in the order of the corpus's vocabulary.
    notes : list of str
        What else a reader should know.

    Examples
    --------
    >>> tw.terms(corpus).table.height == len(corpus.vocabulary)
    True
    """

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
        """The words that are highest in one column. Ties break by term.

        Parameters
        ----------
        n : int, default 10
            How many words to give.
        by : {"count", "documents", "typical_rate", "burstiness"}, default "count"
            The column.

        Returns
        -------
        polars.DataFrame
            Those rows of `table`.

        Examples
        --------
        >>> tw.terms(corpus).top(3, by="burstiness").height
        3
        """
        check_whole("n", n)
        check_choice("by", by, ORDERS)
        return self._rows.sort(by, "term", descending=[True, False], nulls_last=True).head(n)

    def word(self, word: str) -> pl.DataFrame:
        """How many documents hold a word so many times, as observed and as predicted.

        Parameters
        ----------
        word : str
            The word, as you would type it.

        Returns
        -------
        polars.DataFrame
            A row for each range `count_from` to `count_to`, with the documents `observed`, and
            those that `loglog` and `binomial` predict. The last range is open: its `count_to` is
            null.

        Examples
        --------
        >>> tw.terms(corpus).word("nurse")["observed"].sum()
        180
        """
        number = self.corpus.find_term(word)
        found = word_histograms(self, [number]).drop("word")
        return found.select(pl.lit(self.corpus.terms[number]).alias("term"), pl.all())

    def surprising(self, n: int = 10, examples: bool = True) -> pl.DataFrame:
        """The pairs of a document and a word whose counts the model finds least likely.

        Parameters
        ----------
        n : int, default 10
            How many pairs to give.
        examples : bool, default True
            Add `text`, which shows the word in context, at `spans`.

        Returns
        -------
        polars.DataFrame
            `rank, row, term, count, length, expected`, and the `tail_probability` of so many
            occurrences or more. `surprise` is minus its logarithm to base 10. It `holds` if its
            `corrected_probability`, which allows for the search, is below 0.05.

        Examples
        --------
        >>> tw.terms(corpus).surprising(3)["rank"].to_list()
        [1, 2, 3]
        """
        check_whole("n", n)
        return surprising_pairs(*self._with_rare_words, n, examples)

    @cached_property
    def _with_rare_words(self) -> tuple[Corpus, LogLogModel]:
        """Junk is often in one document only, where the usual pruning hides it."""
        corpus = self.corpus.with_rare_words()
        if len(corpus.terms) == len(self.corpus.terms):
            return self.corpus, self.model
        return corpus, _fit(corpus, self.model.length_exponent)[0]

    def save(self, path: PathLike) -> None:
        """Save `model` with its vocabulary, for `termwise.load`.

        Parameters
        ----------
        path : str or path
            The file to write.

        Examples
        --------
        >>> tw.terms(corpus).save("words.termwise")
        >>> tw.load("words.termwise").vocabulary == corpus.vocabulary
        True
        """
        check_destination(path, self.corpus.origin.files)
        replace(self.model, vocabulary=self.corpus.vocabulary).save(path)

    def summary(self) -> str:
        """One line on what was read and left out.

        Returns
        -------
        str
            The line.

        Examples
        --------
        >>> tw.terms(corpus).summary()[:18]
        'Read 180 documents'
        """
        return self.corpus.summary()

    def grids(self) -> list[Grid]:
        return [term_grid(self.top(), "Words by count")]


def in_vocabulary_order(result: Terms) -> pl.DataFrame:
    return result._rows


def word_histograms(result: Terms, words: Ints | list[int]) -> pl.DataFrame:
    """The rows of `Terms.word` for many words at once, which go by their numbers, in order."""
    return histograms(result._tally, result.corpus.lengths, result.model, np.unique(words))


def terms(corpus: Corpus, *, length_exponent: float | None = None) -> Terms:
    """Fit the log-log model, and give each word's rate and burstiness.

    Parameters
    ----------
    corpus : Corpus
        The documents.
    length_exponent : float, optional
        γ, from 0 to 1: how counts grow with a document's length. It is learned unless given.

    Returns
    -------
    Terms
        A profile of each word.

    Examples
    --------
    >>> tw.terms(corpus).table.columns[:4]
    ['term', 'count', 'documents', 'rate']
    """
    check_corpus(corpus)
    model, tally, bands = _fit(corpus, length_exponent)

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


def _fit(corpus: Corpus, length_exponent: float | None) -> tuple[LogLogModel, Tally, Bands]:
    bands = Bands.of(corpus.lengths)
    tally = Tally.of_corpus(corpus, bands.of_document)
    check_some_counts(tally.sizes.sum())
    return fit_banded(tally, bands, length_exponent), tally, bands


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
