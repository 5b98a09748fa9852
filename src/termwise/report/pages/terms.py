"""The page and charts of `termwise.terms`."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from termwise.base.errors import TermwiseError, check_whole
from termwise.base.executor import run_each
from termwise.profiles.compare import ModelComparison
from termwise.profiles.terms import Terms, in_vocabulary_order, word_histogram
from termwise.report.charts import basic as charts
from termwise.report.charts import scatters
from termwise.report.charts.figure import filled
from termwise.report.charts.vega import CONTRARY, DOUBTFUL, PLAIN, Axis, Spec
from termwise.report.pages import about, models
from termwise.report.views import Page

ROW_BUDGET = 40_000
_BURSTIEST = 15
_CHARTED = 40  # from the head of each list; a histogram takes some milliseconds
_PLOTTED = 1_200
_STEADY_DOCUMENTS = 10  # a word in fewer is bursty by accident, as a rule


def page(
    terms: Terms,
    words: Iterable[str] | None = None,
    comparison: ModelComparison | None = None,
    excerpts: int = 10,
) -> Page:
    """`words` are sure to have a histogram. `comparison` adds what `compare_models` found.

    `excerpts` is how many of the least likely counts are shown in context.
    """
    if comparison is not None and not isinstance(comparison, ModelComparison):
        raise TermwiseError("comparison must be what termwise.compare_models returns.")
    corpus, everything = terms.corpus, _numbered(terms)
    asked = [
        corpus.find_term(word) for word in ([words] if isinstance(words, str) else words or ())
    ]
    departures = _departures(terms)
    heads = _burstiest(terms, _CHARTED), _by(everything, "burstiness"), everything, departures
    charted = list(
        dict.fromkeys([*asked, *(one for head in heads for one in head["id"][:_CHARTED])])
    )
    is_needed = pl.col("id").is_in(charted + departures["id"].to_list())
    is_bursty = pl.col("burstiness").rank("ordinal", descending=True) <= ROW_BUDGET // 10
    rows = everything.sort(
        is_needed | is_bursty.fill_null(False), descending=True, maintain_order=True
    )
    rows = _by(rows.head(ROW_BUDGET), "count")
    tables = {
        "rows": rows,
        "histograms": pl.concat(run_each(lambda word: _histogram_rows(terms, word), charted)),
    }
    if excerpts:
        tables["quotes"] = _surprises(terms, excerpts)
    figures = {"fit": _fit(terms), "bursty": _bursty(terms)}
    data = {
        "columns": in_vocabulary_order(terms).columns,
        "first": charted[0],
        "documents": len(corpus),
        "histogram": charts.histogram(),
        "figures": figures | ({} if comparison is None else {"models": models.fit(comparison)}),
    }
    context = {
        "subject": "Word rates and bursts",
        "kept_rows": rows.height,
        "all_rows": in_vocabulary_order(terms).height,
        "charted": len(charted),
        "steady": _fewest_documents(terms),
        "comparison": comparison,
        "length_exponent": terms.model.length_exponent,
    }
    if comparison is not None:
        tables["models"] = comparison.table
    return Page("terms", context, tables, data)


def _by(rows: pl.DataFrame, column: str) -> pl.DataFrame:
    return rows.sort(column, "term", descending=[True, False], nulls_last=True)


def _numbered(terms: Terms) -> pl.DataFrame:
    """The table, with each word's number as its `id`."""
    return _by(in_vocabulary_order(terms).with_row_index("id"), "count")


def _fewest_documents(terms: Terms) -> int:
    enough = (in_vocabulary_order(terms)["documents"] >= _STEADY_DOCUMENTS).sum() >= _BURSTIEST
    return _STEADY_DOCUMENTS if enough else 1


def _burstiest(terms: Terms, n: int) -> pl.DataFrame:
    rows = _numbered(terms).filter(pl.col("documents") >= _fewest_documents(terms))
    return _by(rows, "burstiness").head(n)


def _departures(terms: Terms) -> pl.DataFrame:
    """Words to plot, the farthest from their fitted count first; then a sample of all counts."""
    rows = _numbered(terms).filter(pl.col("count") > 0)
    rows = rows.with_columns(fitted=pl.col("typical_rate") * int(terms.corpus.lengths.sum()))
    # The weight favours common words, whose gaps are no accident.
    gap = (pl.col("count") / pl.col("fitted")).log().abs() * pl.col("documents").log1p()
    rows = rows.with_columns(rank=gap.rank("ordinal", descending=True))
    sample = np.unique(np.geomspace(1, rows.height, _PLOTTED).round().astype(np.int64) - 1)
    is_sampled = pl.int_range(pl.len()).is_in(sample.tolist())
    return rows.filter(is_sampled | (pl.col("rank") <= _CHARTED)).sort("rank")


def _histogram_rows(terms: Terms, word: int) -> pl.DataFrame:
    """A range of counts is drawn at its middle, with its documents divided among its counts."""
    found = word_histogram(terms, word)
    rows = []
    for kind, name in (PLAIN, "loglog"), (CONTRARY, "binomial"), (DOUBTFUL, "observed"):
        for low, high, documents in found.select("count_from", "count_to", name).iter_rows():
            if high is not None and (documents or kind != DOUBTFUL):
                times = low if low == high else f"{low} to {high}"
                amount = f"{documents:,.0f}" if documents >= 100 else f"{documents:.3g}"
                x, y = (low + high) / 2 + 1, max(documents / (high - low + 1), 1e-20)
                rows.append((word, kind, x, y, f"{times} times: {amount} documents"))
    return pl.DataFrame(rows, ["word", "kind", "x", "y", "tip"], orient="row")


def _surprises(terms: Terms, n: int) -> pl.DataFrame:
    found = terms.surprising(n, examples=terms.corpus.has_texts)
    parts = [about.in_parts(row.get("text", ""), row.get("spans", ())) for row in found.to_dicts()]
    found = found.drop("text", "spans", strict=False)
    return found.with_columns(parts=pl.Series(parts, dtype=pl.List(pl.String)))


def _fit(terms: Terms) -> Spec:
    rows = _departures(terms).select(
        "id",
        "rank",
        label="term",
        x=pl.col("fitted").round_sig_figs(4),
        y="count",
        kind=PLAIN,
        tip="term",
    )
    axes = Axis("Fitted count", ",~r", "log"), Axis("Observed count", ",~r", "log")
    return filled(scatters.against_equality(*axes), rows, "Observed against fitted counts")


def _bursty(terms: Terms, n: int = _BURSTIEST) -> Spec:
    check_whole("n", n)
    rows = _burstiest(terms, n).select(
        "id",
        label="term",
        value="burstiness",
        text=pl.col("burstiness").round(1).cast(pl.String),
        kind=PLAIN,
        tip=pl.format("{}\n{} uses in {} documents", "term", "count", "documents"),
    )
    return filled(charts.bars(Axis("Burstiness")), rows, "The burstiest words")


def _word(terms: Terms, term: str | None = None) -> Spec:
    word = _burstiest(terms, 1)["id"][0] if term is None else terms.corpus.find_term(term)
    title = f"How often documents hold “{terms.corpus.terms[word]}”"
    return filled(charts.histogram(), _histogram_rows(terms, word), title)


CHARTS = {"fit": _fit, "bursty": _bursty, "word": _word}
