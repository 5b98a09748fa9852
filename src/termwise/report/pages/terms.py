"""The page and charts of `termwise.terms`."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from termwise.base.errors import TermwiseError, check_whole
from termwise.profiles.compare import ModelComparison
from termwise.profiles.terms import Terms, in_vocabulary_order, word_histograms
from termwise.report.charts import basic as charts
from termwise.report.charts import scatters
from termwise.report.charts.figure import filled
from termwise.report.charts.vega import PLAIN, Axis, Spec
from termwise.report.pages import about, lookup, models
from termwise.report.views import Page

ROW_BUDGET = 40_000
_BURSTIEST = 15
_PLOTTED = 1_200
_DEPARTING = 40
_STEADY_DOCUMENTS = 10  # a word in fewer is bursty by accident, as a rule


def page(
    terms: Terms,
    words: Iterable[str] | None = None,
    comparison: ModelComparison | None = None,
    excerpts: int = 10,
) -> Page:
    """`words` are sure to be on the page. `comparison` adds what `compare_models` found.

    `excerpts` is how many of the least likely counts are shown in context.
    """
    if comparison is not None and not isinstance(comparison, ModelComparison):
        raise TermwiseError("comparison must be what termwise.compare_models returns.")
    corpus, figures = terms.corpus, {"fit": _fit(terms), "bursty": _bursty(terms)}
    words = [words] if isinstance(words, str) else words or ()
    needed = [corpus.terms[corpus.find_term(word)] for word in words]
    needed += [
        row["id"] for name in ("bursty", "fit") for row in figures[name]["data"][0]["values"]
    ]
    tables = {"quotes": _surprises(terms, excerpts)} if excerpts else {}
    needed += [term for quotes in tables.values() for term in quotes["term"]]

    is_bursty = pl.col("burstiness").rank("ordinal", descending=True) <= ROW_BUDGET // 10
    order = pl.col("term").is_in(needed), is_bursty.fill_null(False), "count"
    rows = in_vocabulary_order(terms).with_row_index("word")
    rows = rows.sort(order, descending=True, maintain_order=True).head(ROW_BUDGET).sort("word")
    histograms = _closed(word_histograms(terms, rows["word"].to_numpy()))
    tables |= {
        "terms": rows.select("term"),
        "rows": rows.drop("word", "term"),
        "histograms": histograms.with_columns(word=rows["word"].search_sorted(histograms["word"])),
    }
    if comparison is not None:
        tables["models"], figures["models"] = comparison.table, models.fit(comparison)
    data = {
        "columns": terms.table.columns,
        "first": rows["term"].index_of(needed[0]),
        "documents": len(corpus),
        "omitted": "is in the texts, but too rare for this page’s size. `--word WORD` shows it."
        + lookup.how_to_read(corpus),
        "histogram": charts.histogram(),
        "figures": figures,
    }
    context = {
        "subject": "Word rates and bursts",
        "kept_rows": rows.height,
        "all_rows": terms.table.height,
        "has_surprises": bool(excerpts),
        "steady": _fewest_documents(terms),
        "comparison": comparison,
    }
    return Page("terms", context, tables, data)


def _closed(histograms: pl.DataFrame) -> pl.DataFrame:
    """The ranges that can be drawn, with the predictions as exact as a reader needs them."""
    predictions = pl.col("loglog", "binomial").round(7).round_sig_figs(3)
    return histograms.drop_nulls("count_to").with_columns(predictions)


def _fewest_documents(terms: Terms) -> int:
    enough = (terms.table["documents"] >= _STEADY_DOCUMENTS).sum() >= _BURSTIEST
    return _STEADY_DOCUMENTS if enough else 1


def _burstiest(terms: Terms, n: int) -> pl.DataFrame:
    rows = terms.table.filter(pl.col("documents") >= _fewest_documents(terms))
    return rows.sort("burstiness", "term", descending=[True, False]).head(n)


def _surprises(terms: Terms, n: int) -> pl.DataFrame:
    found = terms.surprising(n, examples=terms.corpus.has_texts)
    parts = [about.in_parts(row.get("text", ""), row.get("spans", ())) for row in found.to_dicts()]
    found = found.drop("text", "spans", strict=False)
    return found.with_columns(parts=pl.Series(parts, dtype=pl.List(pl.String)))


def _fit(terms: Terms) -> Spec:
    """The words that are farthest from their fitted count, among a sample of all counts."""
    rows = terms.table.filter(pl.col("count") > 0)
    rows = rows.with_columns(fitted=pl.col("typical_rate") * int(terms.corpus.lengths.sum()))
    # The weight favours common words, whose gaps are no accident.
    gap = (pl.col("count") / pl.col("fitted")).log().abs() * pl.col("documents").log1p()
    rows = rows.with_columns(rank=gap.rank("ordinal", descending=True))
    sample = np.unique(np.geomspace(1, rows.height, _PLOTTED).round().astype(np.int64) - 1)
    is_sampled, is_departing = pl.int_range(pl.len()).is_in(sample), pl.col("rank") <= _DEPARTING
    fitted = pl.col("fitted").round().cast(int)
    rows = rows.filter(is_sampled | is_departing).sort("rank")
    rows = rows.select(
        "rank",
        id="term",
        label="term",
        x=pl.col("fitted").round_sig_figs(4),
        y="count",
        kind=PLAIN,
        tip=pl.format("{}\n{} uses\n{} fitted", "term", "count", fitted),
        listed=is_departing,
    )
    axes = Axis("Fitted count", ",~r", "log"), Axis("Observed count", ",~r", "log")
    return filled(scatters.against_equality(*axes), rows, "Observed against fitted counts")


def _bursty(terms: Terms, n: int = _BURSTIEST) -> Spec:
    check_whole("n", n)
    text = pl.col("burstiness").round(1).cast(pl.String)
    rows = _burstiest(terms, n).select(
        id="term",
        label="term",
        value="burstiness",
        text=text,
        kind=PLAIN,
        tip=pl.format("{}\n{}\n{} uses in {} documents", "term", text, "count", "documents"),
    )
    return filled(charts.bars(Axis("Burstiness")), rows, "The burstiest words")


def _word(terms: Terms, term: str | None = None) -> Spec:
    rows = _closed(terms.word(_burstiest(terms, 1)["term"][0] if term is None else term))
    return filled(charts.histogram(), rows, f"How often documents hold “{rows['term'][0]}”")


CHARTS = {"fit": _fit, "bursty": _bursty, "word": _word}
