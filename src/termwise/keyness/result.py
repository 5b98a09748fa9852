"""The result of `termwise.keywords`."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from termwise.base.display import Grid, counted
from termwise.base.errors import check_whole
from termwise.base.names import listed
from termwise.base.result import Result
from termwise.corpus.corpus import Corpus
from termwise.corpus.excerpts import as_columns
from termwise.keyness.check import NoiseCheck, check_in_noise
from termwise.keyness.design import Grouping
from termwise.keyness.evidence import FEWEST_UNITS
from termwise.keyness.examples import choose_documents
from termwise.keyness.printing import keyword_grids
from termwise.keyness.ranking import Ranked, as_rows
from termwise.text.phrases import PHRASE_DEPTH, top_phrases

COLUMNS = [
    "group",
    "rank",
    "term",
    "score",
    "rate",
    "rate_elsewhere",
    "log_ratio",
    "log_ratio_low",
    "log_ratio_high",
    "p_value",
    "q_value",
    "count",
    "documents",
    "top_document_share",
]
_LITTLE_POWER = 10  # units


@dataclass(frozen=True, repr=False, eq=False)
class Keywords(Result):
    """Each group's words, ranked and tested.

    `groups` has a row for each group: its `parent`, what it was `compared_with`, its `documents`,
    `units` of evidence and `words`, whether it was `tested`, and how many words it significantly
    `overused` and `underused`.
    """

    corpus: Corpus
    design: Grouping
    ranked: list[Ranked]
    groups: pl.DataFrame
    method: str
    frequency_weight: float

    @cached_property
    def table(self) -> pl.DataFrame:
        """A row for each word that a group uses, and for each significant absence."""
        return self.spelled(as_rows(self.ranked))

    @cached_property
    def rows(self) -> pl.DataFrame:
        """`table` with numbers in `group` and `word`, and the two ranks that FREX joins:
        `frequency` and `exclusivity`."""
        return as_rows(self.ranked)

    @property
    def dropped(self) -> pl.DataFrame:
        """Each row of the input that was left out, with the reason."""
        return self.design.dropped

    def top(self, n: int = 10) -> pl.DataFrame:
        """Each group's `n` best words among those that it uses, less fragments of phrases."""
        return self.spelled(self.top_rows(n))

    def underused(self, n: int = 10) -> pl.DataFrame:
        """The `n` words that each group most surely avoids: by the upper end of the interval."""
        return self.spelled(self.top_rows(n, underused=True))

    def examples(self, term: str, group: Any, n: int = 3) -> pl.DataFrame:
        """The word in context, in up to `n` different documents of the group."""
        wanted = {"group": [self.design.find(group)], "word": [self.corpus.find_term(term)]}
        return self.examples_of(pl.DataFrame(wanted), n)

    def check(self, shuffles: int = 20, seed: int = 0) -> NoiseCheck:
        """Shuffle the labels, and count the keywords that termwise and G² find in pure noise."""
        return check_in_noise(self.corpus, self.design, shuffles, seed)

    def summary(self) -> str:
        """One line on what was read and left out."""
        return self.corpus.summary(self.dropped)

    @property
    def notes(self) -> list[str]:
        """What else a reader should know of this result, a line each."""
        notes = [*self.corpus.notes, *self.design.notes]
        unit = "document" if self.design.clusters is None else "cluster"
        untested = self.groups.filter(~pl.col("tested"))["group"].to_list()
        if untested:
            advice = " If they are long, --segment N cuts them into passages of N words."
            notes.append(
                f"Too few {unit}s to test {listed(untested, 5)}: a test needs {FEWEST_UNITS} on "
                f"each side, so these are ranked only.{advice if unit == 'document' else ''}"
            )
        if small := self.groups.filter("tested", pl.col("units") <= _LITTLE_POWER).height:
            notes.append(
                f"With {_LITTLE_POWER} {unit}s or fewer, as in {counted(small, 'group')} here, "
                "hardly any word can be told from chance."
            )
        return notes

    def grids(self, n: int = 10, underused: bool = False) -> list[Grid]:
        shown = self.underused(n) if underused else self.top(n)
        return keyword_grids(shown, self.groups, underused)

    def top_rows(self, n: int, underused: bool = False) -> pl.DataFrame:
        """What `top` and `underused` list, in the form of `rows`."""
        check_whole("n", n)
        phrases = self.corpus.rules.ngrams > 1
        depth = n * PHRASE_DEPTH if phrases else n
        if underused:
            best = as_rows([group.most_avoided(depth) for group in self.ranked])
        else:
            best = as_rows([group.take(slice(depth)) for group in self.ranked]).filter(
                pl.col("count") > 0
            )
        return (
            top_phrases(best, ["group"], self.corpus.terms, n, self.corpus.rules)
            if phrases
            else best
        )

    def spelled(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Some of `rows`, as rows of `table`."""
        share = pl.when(pl.col("count") > 0).then(pl.col("peak") / pl.col("count"))
        return self._named(rows).with_columns(top_document_share=share).select(COLUMNS)

    def examples_of(self, rows: pl.DataFrame, n: int) -> pl.DataFrame:
        """`examples` for some of `rows`, in one pass. `spans` locate the word in `text`."""
        check_whole("n", n)
        chosen = choose_documents(self.corpus, self.design, rows, n)
        documents = chosen["document"].to_numpy()
        excerpts = self.corpus.excerpts(documents, chosen["word"].to_numpy())
        name = self.corpus.origin.id
        return self._named(chosen).select(
            "group",
            "term",
            pl.Series("row", self.corpus.rows[documents]),
            *([self.corpus.metadata[name].gather(documents).alias("id")] if name else []),
            *as_columns(excerpts),
        )

    def _named(self, rows: pl.DataFrame) -> pl.DataFrame:
        return rows.with_columns(
            group=pl.Series(self.design.names).gather(rows["group"]),
            term=self.corpus.terms.gather(rows["word"]),
        )
