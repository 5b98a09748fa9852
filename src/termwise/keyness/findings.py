"""What a Keywords result holds, with groups and words as numbers. cli/ and report/ read this."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import polars as pl
import polars.selectors as cs

from termwise.base.arrays import Bools, Floats
from termwise.base.discoveries import HOLDS
from termwise.base.errors import check_whole
from termwise.base.progress import progress
from termwise.corpus.corpus import Corpus
from termwise.corpus.excerpts import as_columns
from termwise.keyness.comparison import RATIOS, Comparison, compare
from termwise.keyness.correction import corrected
from termwise.keyness.deconvolution import tag_rates
from termwise.keyness.design import Study
from termwise.keyness.examples import choose_documents
from termwise.keyness.ranking import in_order, rank_words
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
    """`comparisons` follow the design's families. `tag_rates` are as `tag_rates` gives them."""

    corpus: Corpus
    design: Study
    comparisons: list[Comparison]
    method: str
    frequency_weight: float
    tag_rates: tuple[Floats, Floats] | None

    @cached_property
    def groups(self) -> pl.DataFrame:
        """A row for each group that is shown."""
        families = zip(self.design.families, self.comparisons, strict=True)
        return pl.concat(_overview(self.design, family, one) for family, one in families)

    @cached_property
    def rows(self) -> pl.DataFrame:
        """The whole table, as `ranking.rank_words` gives it."""
        return self._ranked()

    def top_rows(
        self, n: int, underused: bool = False, frequency_weight: float | None = None
    ) -> pl.DataFrame:
        """What `top` and `underused` list, in the form of `rows`; by FREX at another weight."""
        check_whole("n", n)
        rules = self.corpus.rules
        depth = n * PHRASE_DEPTH if rules.ngrams > 1 else n
        if underused:
            rows = self.rows.filter("avoided").sort("group", "avoidance", maintain_order=True)
        else:
            rows = self._leading(depth)
        if (
            frequency_weight is not None
            and frequency_weight != self.frequency_weight
            and not underused
        ):
            rows = in_order(rows, self.method, frequency_weight, self._alphabet)
        best = rows.filter(pl.int_range(pl.len()).over("group") < depth)
        if depth == n:
            return best
        uses = "count_elsewhere" if underused else "count"
        return top_phrases(best, ["group"], self.corpus.terms, n, rules, uses)

    def _leading(self, depth: int) -> pl.DataFrame:
        """Favoured rows, among which are each group's first `depth` at any weight."""
        if self.method != "loglog":
            return self.rows.filter("favoured")
        if "rows" in vars(self):
            return self.rows.filter("favoured", pl.col("candidate") | (pl.col("rank") <= depth))
        return self._ranked(partial(_may_lead, depth=depth)).filter("favoured")

    def _ranked(self, wanted: Callable[[Comparison], Bools] | None = None) -> pl.DataFrame:
        ranked = []
        for family, one in zip(self.design.families, self.comparisons, strict=True):
            pairs = one.pairs if wanted is None else one.pairs[np.flatnonzero(wanted(one))]
            if len(shown := self.design.shown_in(family)) < len(one.words):
                pairs = pairs.filter(pl.col("group").is_in(shown))
            shared_out = self.tag_rates and _shared_out(
                self.design, family.start, one.words[0], *self.tag_rates
            )
            rows = rank_words(
                one, pairs, self.method, self.frequency_weight, self._alphabet, shared_out
            )
            ranked.append(rows.with_columns(pl.col("group") + family.start))
        # The rough tests of small groups have served to order their words, and are not to be shown.
        rows = pl.concat(ranked).with_columns(
            pl.when(pl.col("q_value").is_not_null()).then(pl.col(*RATIOS, "p_value")),
            avoided=pl.col("log_ratio") < 0,
            avoidance="log_ratio_high",
        )
        if self.design.reference is not None and self.design.reference.is_list:
            return rows.with_columns(documents_elsewhere=pl.lit(None, pl.Int32))
        return rows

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


def find(corpus: Corpus, design: Study, method: str, frequency_weight: float) -> Findings:
    """Compare each family, and correct all the tests together."""
    comparisons = []
    with progress("Comparing groups") as show:
        for family in design.families:
            show(f"{family.start:,} of {len(design.names):,}")
            comparisons.append(compare(design.corpora(corpus), design.labelling(family)))
    rates = None
    if design.tags is not None and method == "loglog":
        rates = tag_rates(corpus, design.tags, design.membership[0] >= 0)
    return Findings(corpus, design, corrected(comparisons), method, frequency_weight, rates)


def _may_lead(one: Comparison, depth: int) -> Bools:
    """Candidates come first, so a group that has `depth` of them spares ranking its other pairs."""
    groups, lows, counts = (
        one.pairs[name].to_numpy() for name in ("group", "log_ratio_low", "count")
    )
    is_candidate: Bools = (lows > 0) & (counts > 0)
    enough = one.tested & (np.bincount(groups[is_candidate], minlength=len(one.words)) >= depth)
    return is_candidate if enough.all() else is_candidate | ~enough[groups]


def _shared_out(
    design: Study, tag: int, words: float, rates: Floats, shares: Floats
) -> tuple[Floats, Floats]:
    """A tag's own uses of each term, and the log2 of its rate over its siblings' mean."""
    siblings = max(design.parents.count(design.parents[tag]) - 1, 1)
    return rates[tag] * words, np.log2(siblings * shares[tag] / (1 + 1e-9 - shares[tag]))


def _overview(design: Study, family: range, one: Comparison) -> pl.DataFrame:
    sure, size = one.pairs.select("group", "log_ratio", holds=HOLDS).filter("holds"), len(one.words)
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
    table = pl.DataFrame(names | {name: column[: len(family)] for name, column in numbers.items()})
    return table[design.shown_in(family), :]
