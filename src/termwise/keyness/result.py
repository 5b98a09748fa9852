"""The result of `termwise.keywords`."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from termwise.base.display import Grid
from termwise.base.result import Result
from termwise.keyness.check import NoiseCheck, check_in_noise
from termwise.keyness.findings import Findings
from termwise.keyness.printing import keyword_grids


@dataclass(frozen=True, repr=False, eq=False)
class Keywords(Result):
    """Each group's words, ranked and tested. `termwise.keywords` makes it.

    Attributes
    ----------
    table : polars.DataFrame
        A row for each word that a group uses, and for each significant absence.
    groups : polars.DataFrame
        A row for each group: its `parent`, what it was `compared_with`, its `documents`, `units`
        of evidence and `words`, whether it was `tested`, how many words it significantly
        `overused` and `underused`, and the `documents_elsewhere` and `words_elsewhere`.
    dropped : polars.DataFrame
        Each `row` of the input that was left out, with the `reason`.
    notes : list of str
        What else a reader should know of this result.

    Examples
    --------
    >>> tw.keywords(corpus, by="party").groups["group"].to_list()
    ['Green', 'Labour', 'Tory']
    """

    _findings: Findings
    notes: list[str]

    @cached_property
    def table(self) -> pl.DataFrame:
        return self._findings.as_table(self._findings.rows)

    @property
    def groups(self) -> pl.DataFrame:
        return self._findings.groups

    @property
    def dropped(self) -> pl.DataFrame:
        return self._findings.design.dropped

    def top(self, n: int = 10) -> pl.DataFrame:
        """The best words that each group favours.

        Parameters
        ----------
        n : int, default 10
            The most words for a group. A word that is mostly part of a listed phrase is skipped.

        Returns
        -------
        polars.DataFrame
            Rows of `table`.

        Examples
        --------
        >>> tw.keywords(corpus, by="party").top(2).height
        6
        """
        return self._findings.as_table(self._findings.top_rows(n))

    def underused(self, n: int = 10) -> pl.DataFrame:
        """The words that each group most surely avoids, the lowest `log_ratio_high` first.

        Parameters
        ----------
        n : int, default 10
            The most words for a group.

        Returns
        -------
        polars.DataFrame
            Rows of `table`.

        Examples
        --------
        >>> (tw.keywords(corpus, by="party").underused(2)["log_ratio"] < 0).all()
        True
        """
        return self._findings.as_table(self._findings.top_rows(n, underused=True))

    def examples(self, term: str, group: Any, n: int = 3) -> pl.DataFrame:
        """A word in context, in different documents of a group.

        Parameters
        ----------
        term : str
            The word or phrase.
        group : str or label
            The group's name.
        n : int, default 3
            The most documents.

        Returns
        -------
        polars.DataFrame
            Each document's `row` (and `id`), an excerpt as `text`, and the word's `spans` in it.

        Examples
        --------
        >>> tw.keywords(corpus, by="party").examples("tax", "Tory", n=2).height
        2
        """
        found = self._findings
        wanted = {"group": [found.design.find(group)], "word": [found.corpus.find_term(term)]}
        return found.examples_of(pl.DataFrame(wanted), n)

    def check(self, shuffles: int = 20, seed: int = 0) -> NoiseCheck:
        """Shuffle the labels, and count the keywords that termwise and G² find in pure noise.

        With `adjust`, the shuffled labels keep their tie to the columns that are held equal.

        Parameters
        ----------
        shuffles : int, default 20
            How many times.
        seed : int, default 0
            The same seed gives the same shuffles.

        Returns
        -------
        NoiseCheck
            It prints a summary, and its `table` has a row for each shuffle.

        Examples
        --------
        >>> tw.keywords(corpus, by="party").check(shuffles=5).table.columns
        ['shuffle', 'termwise', 'g2']
        """
        return check_in_noise(self._findings.corpus, self._findings.design, shuffles, seed)

    def summary(self) -> str:
        """One line on what was read and left out, and on the unit of evidence.

        Returns
        -------
        str

        Examples
        --------
        >>> tw.keywords(corpus, by="party").summary()[:18]
        'Read 180 documents'
        """
        line, question = self._findings.corpus.summary(self.dropped), self._findings.design.question
        if question.assumed:
            line += (
                f" Documents with the same {question.cluster!r} are one unit of evidence; "
                '`cluster="none"` takes each as independent.'
            )
        return line

    def grids(self) -> list[Grid]:
        return keyword_grids(self._findings, self.top())
