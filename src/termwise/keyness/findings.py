"""What a Keywords result holds, with groups and words as numbers. cli/ and report/ read this."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from termwise.base.errors import check_whole
from termwise.corpus.corpus import Corpus
from termwise.corpus.excerpts import as_columns
from termwise.keyness.design import Grouping
from termwise.keyness.examples import choose_documents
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


@dataclass(frozen=True, eq=False)
class Findings:
    corpus: Corpus
    design: Grouping
    ranked: list[Ranked]
    method: str
    frequency_weight: float

    @cached_property
    def rows(self) -> pl.DataFrame:
        """The whole table, with the two ranks that FREX joins: `frequency` and `exclusivity`."""
        return as_rows(self.ranked)

    def top_rows(self, n: int, underused: bool = False) -> pl.DataFrame:
        """What `top` and `underused` list, in the form of `rows`."""
        check_whole("n", n)
        rules = self.corpus.rules
        depth = n * PHRASE_DEPTH if rules.ngrams > 1 else n
        if underused:
            best = as_rows([group.most_avoided(depth) for group in self.ranked])
        else:
            best = as_rows([group.take(slice(depth)) for group in self.ranked])
            best = best.filter(pl.col("count") > 0)
        return best if depth == n else top_phrases(best, ["group"], self.corpus.terms, n, rules)

    def as_table(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Some of `rows`, as the user sees them."""
        share = pl.when(pl.col("count") > 0).then(pl.col("peak") / pl.col("count"))
        return self._named(rows).with_columns(top_document_share=share).select(COLUMNS)

    def examples_of(self, rows: pl.DataFrame, n: int) -> pl.DataFrame:
        """Examples for some of `rows`, in one pass. `spans` locate the word in `text`."""
        check_whole("n", n)
        chosen = choose_documents(self.corpus, self.design, rows, n)
        documents = chosen["document"].to_numpy()
        excerpts = self.corpus.excerpts(documents, chosen["word"].to_numpy())
        sources = self.corpus.identify(documents)
        return self._named(chosen).select("group", "term", *sources, *as_columns(excerpts))

    def _named(self, rows: pl.DataFrame) -> pl.DataFrame:
        return rows.with_columns(
            group=pl.Series(self.design.names).gather(rows["group"]),
            term=self.corpus.terms.gather(rows["word"]),
        )
