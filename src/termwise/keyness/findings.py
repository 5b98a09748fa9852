"""What a Keywords result holds, with groups and words as numbers. cli/ and report/ read this."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
import polars.selectors as cs

from termwise.base.arrays import Floats
from termwise.base.errors import check_whole
from termwise.base.progress import progress
from termwise.corpus.corpus import Corpus
from termwise.corpus.excerpts import as_columns
from termwise.keyness.comparison import RATIOS, Comparison, compare
from termwise.keyness.correction import q_values
from termwise.keyness.deconvolution import tag_rates
from termwise.keyness.design import Design
from termwise.keyness.examples import choose_documents
from termwise.keyness.ranking import HOLDS, in_order, rank_words
from termwise.text.phrases import PHRASE_DEPTH, top_phrases

COLUMNS = [
    "group",
    "rank",
    "term",
    "score",
    "rate",
    "rate_elsewhere",
    *RATIOS,
    "p_value",
    "q_value",
    "count",
    "documents",
    "top_document_share",
    "count_elsewhere",
    "documents_elsewhere",
]


@dataclass(frozen=True, eq=False)
class Findings:
    """`rows` are as `ranking.rank_words` gives them, and `groups` has a row for each one shown."""

    corpus: Corpus
    design: Design
    rows: pl.DataFrame
    groups: pl.DataFrame
    method: str
    frequency_weight: float

    def top_rows(
        self, n: int, underused: bool = False, frequency_weight: float | None = None
    ) -> pl.DataFrame:
        """What `top` and `underused` list, in the form of `rows`; by FREX at another weight."""
        check_whole("n", n)
        rules, rows = self.corpus.rules, self.rows
        depth = n * PHRASE_DEPTH if rules.ngrams > 1 else n
        if underused:
            rows = rows.filter("avoided").sort("group", "avoidance", maintain_order=True)
        elif frequency_weight is None or frequency_weight == self.frequency_weight:
            rows = rows.filter("favoured")
        else:
            ranked = pl.col("frequency").is_not_null() | (pl.col("rank") <= depth)
            rows = in_order(
                rows.filter("favoured", ranked), self.method, frequency_weight, self._alphabet
            )
        best = rows.filter(pl.int_range(pl.len()).over("group") < depth)
        if depth == n:
            return best
        uses = "count_elsewhere" if underused else "count"
        return top_phrases(best, ["group"], self.corpus.terms, n, rules, uses)

    def as_table(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Some of `rows`, as the user sees them."""
        places = pl.Series(self.design.shown).search_sorted(rows["group"])
        sizes = self.groups.select("words", "words_elsewhere")[places]
        table = self._named(rows).with_columns(
            rate=pl.col("count") / sizes["words"],
            rate_elsewhere=pl.col("count_elsewhere") / sizes["words_elsewhere"],
            top_document_share=pl.when(pl.col("count") > 0).then(pl.col("peak") / pl.col("count")),
        )
        return table.select(COLUMNS).cast({cs.float(): pl.Float64, cs.integer(): pl.Int64})

    def examples_of(self, rows: pl.DataFrame, n: int) -> pl.DataFrame:
        """Examples for some of `rows`, in one pass. `spans` locate the word in `text`."""
        check_whole("n", n)
        chosen = choose_documents(self.corpus, self.design, rows, n)
        documents = chosen["document"].to_numpy()
        excerpts = self.corpus.excerpts(documents, chosen["word"].to_numpy())
        sources = self.corpus.identify(documents)
        return self._named(chosen).select("group", "term", *sources, *as_columns(excerpts))

    @cached_property
    def _alphabet(self) -> pl.Series:
        return self.corpus.terms.rank("ordinal")

    def _named(self, rows: pl.DataFrame) -> pl.DataFrame:
        return rows.with_columns(
            group=pl.Series(self.design.names).gather(rows["group"]),
            term=self.corpus.terms.gather(rows["word"]),
        )


def find(corpus: Corpus, design: Design, method: str, frequency_weight: float) -> Findings:
    """Compare each family, correct all the tests together, and rank each group's words."""
    comparisons = []
    with progress("Comparing groups") as show:
        for family in design.families:
            show(f"{family.start:,} of {len(design.names):,}")
            comparisons.append(compare(design.corpora(corpus), design.labelling(family)))
    rates = None
    if design.tags is not None and method == "loglog":
        rates = tag_rates(corpus, design.tags, design.membership[0] >= 0)

    alphabet, ranked, groups = corpus.terms.rank("ordinal"), [], []
    for family, one, q in zip(design.families, comparisons, q_values(comparisons), strict=True):
        shown = np.flatnonzero(np.isin(family, design.shown))
        rows = one.rows.with_columns(q).filter(pl.col("group").is_in(shown))
        shared_out = rates and _shared_out(design, family.start, one.words[0], *rates)
        rows = rank_words(one, rows, method, frequency_weight, alphabet, shared_out)
        groups.append(_overview(design, family, one, rows)[shown, :])
        ranked.append(rows.with_columns(pl.col("group") + family.start))
    # The rough tests of small groups have served to order their words, and are not to be shown.
    rows = pl.concat(ranked).with_columns(
        pl.when(pl.col("q_value").is_not_null()).then(pl.col(*RATIOS, "p_value")),
        avoided=pl.col("log_ratio") < 0,
        avoidance="log_ratio_high",
    )
    if design.reference is not None and design.reference.is_list:
        rows = rows.with_columns(documents_elsewhere=pl.lit(None, pl.UInt32))
    return Findings(corpus, design, rows, pl.concat(groups), method, frequency_weight)


def _shared_out(
    design: Design, tag: int, words: float, rates: Floats, shares: Floats
) -> tuple[Floats, Floats]:
    """A tag's own uses of each term, and the log2 of its rate over its siblings' mean."""
    siblings = max(design.parents.count(design.parents[tag]) - 1, 1)
    return rates[tag] * words, np.log2(siblings * shares[tag] / (1 + 1e-9 - shares[tag]))


def _overview(design: Design, family: range, one: Comparison, rows: pl.DataFrame) -> pl.DataFrame:
    sure, size = rows.select("group", "log_ratio", holds=HOLDS).filter("holds"), len(one.words)
    overused = np.bincount(sure["group"], sure["log_ratio"] > 0, size).astype(int)
    names = {
        "group": design.names[family.start : family.stop],
        "parent": pl.Series(design.parents[family.start : family.stop], dtype=pl.String),
        "compared_with": [design.rest_in_words(family, group) for group in family],
    }
    numbers = {
        "documents": one.documents,
        "units": one.units,
        "words": one.words.round().astype(int),
        "tested": one.tested,
        "overused": overused,
        "underused": np.bincount(sure["group"], minlength=size) - overused,
        "documents_elsewhere": one.documents.sum() - one.documents,
        "words_elsewhere": (one.words.sum() - one.words).round().astype(int),
    }
    return pl.DataFrame(names | {name: column[: len(family)] for name, column in numbers.items()})
