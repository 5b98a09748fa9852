"""The Corpus: documents as word counts, with their metadata and a way back to their texts."""

from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import polars as pl

from termwise.base.arrays import Ints, Sparse
from termwise.base.display import counted
from termwise.base.errors import TermwiseError, check_whole
from termwise.base.executor import check_not_forked
from termwise.corpus.core import CorpusCore, checked_positions
from termwise.corpus.excerpts import Excerpt
from termwise.corpus.lookup import find_term
from termwise.corpus.removed import in_words
from termwise.corpus.repeats.commonest import commonest_repeats
from termwise.corpus.second_look import whole_texts
from termwise.corpus.vocabulary import term_matrix

if TYPE_CHECKING:
    from termwise.corpus.search.concordance import Concordance


class Corpus(CorpusCore):
    """Documents as word counts. Make one with `termwise.read` or a `from_` method.

    Attributes
    ----------
    rows : ndarray of int
        Each document's row in the input, from 1. The passages of one text share its row.
    lengths : ndarray of int
        Each document's number of words, with its stop words and rare words.
    metadata : polars.DataFrame
        The other columns, with a row for each document.
    dropped : polars.DataFrame
        The `row` and `reason` of each row of the input that is no document.
    terms : polars.Series
        The vocabulary.
    notes : list of str
        What was assumed in reading.

    Examples
    --------
    >>> len(corpus), corpus.metadata.columns
    (180, ['party', 'year'])
    """

    @staticmethod
    def from_frame(frame: Any, text: str | Sequence[str] | None = None, **options: Any) -> "Corpus":
        """Count the texts in a table.

        Parameters
        ----------
        frame : pandas, Polars or Arrow table
            A row for each text. Its other columns become the metadata.
        text : str or list of str, optional
            The column of texts. Several are joined. By default, the one that is plainly the text.
        **options
            Those of `termwise.read` that are not about files, such as `language` and `where`.

        Returns
        -------
        Corpus

        Examples
        --------
        >>> frame = pl.DataFrame({"answer": ["Too slow", "Too dear"], "age": [31, 58]})
        >>> tw.Corpus.from_frame(frame, "answer").vocabulary
        ['too']
        """
        from termwise.corpus.reading.in_memory import from_frame

        return from_frame(frame, text, **options)

    @staticmethod
    def from_texts(
        texts: Iterable[str | Sequence[str] | None],
        metadata: Any = None,
        language: str | None = None,
        min_documents: int | None = None,
        **options: Any,
    ) -> "Corpus":
        """Count strings, or lists of ready-made tokens.

        Parameters
        ----------
        texts : iterable of str, or of lists of str
            The texts. One that is missing or has no words is listed in `dropped`.
        metadata : table or dict of lists, optional
            Columns with a row for each text.
        language : str, optional
            Selects a stop list and a stemmer, as "en" does.
        min_documents : int, optional
            Keep the terms that are in so many documents. The default is 2.
        **options
            Those of `termwise.read` that are not about files, such as `ngrams` and `keep`.

        Returns
        -------
        Corpus

        Examples
        --------
        >>> tw.Corpus.from_texts(["The old oak", "An oak, an elm"], language="en").vocabulary
        ['oak']
        """
        from termwise.corpus.reading.in_memory import from_texts

        return from_texts(texts, metadata, language, min_documents, **options)

    @staticmethod
    def from_counts(
        matrix: Any, vocabulary: Iterable[str], metadata: Any = None, lengths: Any = None
    ) -> "Corpus":
        """Take a matrix of counts as it is.

        Parameters
        ----------
        matrix : array or sparse matrix of shape (documents, words)
            Whole numbers.
        vocabulary : list of str, dict or fitted vectoriser
            The word of each column.
        metadata : table or dict of lists, optional
            Columns with a row for each document.
        lengths : array of shape (documents,), optional
            Each document's words before any were pruned. By default, the sum of its row.

        Returns
        -------
        Corpus

        Examples
        --------
        >>> tw.Corpus.from_counts([[2, 0], [1, 3]], ["oak", "elm"]).lengths.tolist()
        [2, 4]
        """
        from termwise.corpus.reading.in_memory import from_counts

        return from_counts(matrix, vocabulary, metadata, lengths)

    def __repr__(self) -> str:
        return f"<Corpus: {self.summary()}>"

    @cached_property
    def vocabulary(self) -> list[str]:
        """The terms, in the order of the columns of `counts`."""
        return self.terms.to_list()

    @cached_property
    def keys(self) -> list[str]:
        """What identifies each term across corpora: its stem if stemming is on, else itself."""
        return self.term_keys.to_list()

    @cached_property
    def counts(self) -> Sparse:
        """All counts in memory, as a SciPy CSR matrix of documents × terms."""
        return term_matrix(self._found, self._vocabulary.places, len(self.terms))

    @cached_property
    def removed(self) -> pl.DataFrame:
        """What was mended or left out: a row for each `kind`, and then the commonest repeats.

        `documents` and `words` give the amounts, and `passage` a repeat's text.
        """
        if not self.has_texts:
            return self.removed_totals
        repeats = commonest_repeats(self._found, self._surplus, self.rules, self._answers)
        return pl.concat([self.removed_totals, repeats])

    def find_term(self, word: str) -> int:
        """Find the term that a word counts as. An error says why there is none.

        Parameters
        ----------
        word : str
            A word or phrase, in any case and, with stemming, in any of its forms.

        Returns
        -------
        int
            Its position in `vocabulary`.

        Examples
        --------
        >>> corpus.vocabulary[corpus.find_term("Nurse")]
        'nurse'
        """
        return find_term(word, self._vocabulary, self.rules, self._found.forms)

    def texts(self, documents: Sequence[int] | Ints) -> list[str]:
        """Read some documents' texts again.

        Parameters
        ----------
        documents : list of int
            Positions in the corpus, from 0.

        Returns
        -------
        list of str
            The texts, or the passages that `segment` cut, after cleaning.

        Examples
        --------
        >>> tw.Corpus.from_texts(["Fish &amp; chips", "More fish"]).texts([0])
        ['Fish & chips']
        """
        return self._answers(self._stored(documents), partial(whole_texts, rules=self.rules))

    def excerpts(
        self, documents: Sequence[int] | Ints, terms: Sequence[int] | Ints, width: int = 160
    ) -> list[Excerpt]:
        """Show terms in documents.

        Parameters
        ----------
        documents, terms : list of int
            Pairs of a position in the corpus and a position in `vocabulary`.
        width : int
            About how many characters to show.

        Returns
        -------
        list of Excerpt
            Each has a `text`, and the `spans` (start, end) at which the term stands in it.

        Examples
        --------
        >>> trees = tw.Corpus.from_texts(["An old oak", "Oak, elm"])
        >>> trees.excerpts([0], [trees.find_term("oak")])[0].spans
        ((7, 10),)
        """
        check_whole("width", width)
        numbers = checked_positions(terms, len(self.terms), "term")
        if len(numbers) != len(documents):
            raise TermwiseError("Give one term for each document.")
        return self._excerpts(documents, numbers, self._finder(numbers), width)

    def concordance(
        self, word: str, window: int = 10, sort: str | Sequence[str] | None = None
    ) -> "Concordance":
        """Every use of a word, in context.

        Parameters
        ----------
        word : str
            A word, a phrase, a prefix such as "tax*", or the name of a dictionary's list. It may
            be a stop word, or too rare to be a term.
        window : int
            Words of context on each side.
        sort : str or list of str, optional
            Columns of the result's table, such as "right" or ["party", "left"]. Contexts sort by
            their nearest words first. By default, uses come in the order of the input.

        Returns
        -------
        Concordance

        Examples
        --------
        >>> uses = corpus.concordance("nurse", sort="right")
        >>> len(uses) == int(corpus.counts[:, corpus.find_term("nurse")].sum())
        True
        """
        from termwise.corpus.search.concordance import concordance

        return concordance(self, word, window, sort)

    def summary(self, dropped: pl.DataFrame | None = None) -> str:
        """Say in one line what was read, mended and left out.

        Parameters
        ----------
        dropped : polars.DataFrame, optional
            The rows left out, where an analysis has left out more than the corpus has.

        Returns
        -------
        str

        Examples
        --------
        >>> tw.Corpus.from_texts(["Oak, @ann", "An oak"]).summary()
        'Read 2 documents: 3 words, 1 term kept. Not counted: 1 mention.'
        """
        dropped = self.dropped if dropped is None else dropped
        unit = "passage" if self.rules.segment else "document"
        source = f" from {self.origin.name}" if self.origin.name else ""
        column = f" (column {self.origin.text!r})" if self.origin.text else ""
        reasons = dropped["reason"].value_counts().sort("reason").iter_rows()
        left_out = ", ".join(f"{counted(rows, 'row')} ({reason})" for reason, rows in reasons)
        return (
            f"Read {counted(len(self), unit)}{source}{column}: "
            f"{counted(self.lengths.sum(), 'word')}, {counted(len(self.terms), 'term')} kept."
            + (f" Left out: {left_out}." if left_out else "")
            + in_words(self.removed_totals)
        )


def check_corpus(corpus: object) -> None:
    check_not_forked()
    if not isinstance(corpus, Corpus):
        raise TermwiseError(
            f"corpus must be a termwise Corpus; got a {type(corpus).__name__}. Make one with "
            "termwise.read, Corpus.from_texts, Corpus.from_frame or Corpus.from_counts."
        )
