"""The page and charts of `termwise.choose_k`."""

from typing import Any

import polars as pl

from termwise.report.charts import basic as charts
from termwise.report.charts import scatters
from termwise.report.charts.figure import filled
from termwise.report.charts.vega import CONTRARY, PLAIN, Axis, Spec
from termwise.report.views import Page
from termwise.topics.choose import ChoiceOfK

_NORMAL_95 = 1.96


def page(choice: ChoiceOfK, excerpts: int = 0) -> Page:
    settings = {"Prevalence": choice.prevalence or "no covariates"}
    context = {
        "subject": "Numbers of topics",
        "settings": settings,
        "comparison": described(choice),
    }
    return Page("choice", context, {"table": choice.table}, {"figures": figures(choice)})


def described(choice: ChoiceOfK) -> dict[str, Any]:
    close = choice.table.filter(
        pl.col("behind_best") <= _NORMAL_95 * pl.col("std_error"), pl.col("k") != choice.best
    )
    return {
        "best": choice.best,
        "close": close["k"].to_list(),
        "is_largest": choice.best == choice.table["k"].max(),
        "unconverged": choice.table.filter(~pl.col("converged"))["k"].to_list(),
        "grid": choice.grid(),
    }


def figures(choice: ChoiceOfK) -> dict[str, Spec]:
    return {"k-held-out": _held_out(choice), "k-quality": _quality(choice)}


def _marked(choice: ChoiceOfK) -> pl.DataFrame:
    kind = pl.when(pl.col("k") == choice.best).then(CONTRARY).otherwise(PLAIN)
    return choice.table.with_columns(kind=kind, label=pl.format("K = {}", "k"))


def _held_out(choice: ChoiceOfK) -> Spec:
    margin = _NORMAL_95 * pl.col("std_error")
    rows = _marked(choice).select(
        "kind",
        x="k",
        y="held_out",
        low=pl.col("held_out") - margin,
        high=pl.col("held_out") + margin,
        tip=pl.format("{}\n{}", "label", pl.col("held_out").round(4)),
    )
    x = Axis("Number of topics, K", "d", ticks=rows["x"].to_list())
    spec = charts.curve(x, Axis("Log probability a word →"), dotted=True)
    return filled(spec, rows, "How well each K predicts held-out words")


def _quality(choice: ChoiceOfK) -> Spec:
    rows = _marked(choice).select(
        "kind", "label", x="semantic_coherence", y="exclusivity", tip="label", rank=1
    )
    spec = scatters.scatter(Axis("Mean coherence →"), Axis("Mean exclusivity →"))
    return filled(spec, rows.drop_nulls(), "Coherence against exclusivity for each K")


CHARTS = {"held_out": _held_out, "quality": _quality}
