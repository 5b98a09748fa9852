"""The page and chart of `termwise.compare_models`."""

import polars as pl

from termwise.profiles.compare import ModelComparison
from termwise.profiles.terms import terms
from termwise.report.charts import basic as charts
from termwise.report.charts.figure import filled
from termwise.report.charts.vega import CONTRARY, DOUBTFUL, MUTED, PLAIN, Axis, Spec
from termwise.report.views import Page

_KINDS = {"better": PLAIN, "worse": CONTRARY, "unclear": DOUBTFUL, "ours": MUTED}


def page(comparison: ModelComparison, excerpts: int = 10) -> Page:
    """The comparison, above the page of the words that the models describe."""
    from termwise.report.pages.terms import page as terms_page

    return terms_page(terms(comparison.corpus), comparison=comparison, excerpts=excerpts)


def fit(comparison: ModelComparison) -> Spec:
    margin = 2 * pl.col("difference_error")
    rows = comparison.table.select(
        label="description",
        value="difference",
        low=pl.col("difference") - margin,
        high=pl.col("difference") + margin,
        kind=pl.col("verdict").replace_strict(_KINDS),
        tip=pl.format("{}\n{} nats a token", "description", pl.col("nats_per_token").round(4)),
    )
    axis = Axis("← better · nats a token · worse →")
    spec = charts.intervals(axis, ("Better", "Worse", "Unclear", "termwise"), origin=0)
    return filled(spec, rows, "Held-out fit, against termwise’s model")


CHARTS = {"models": fit}
