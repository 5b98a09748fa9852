"""The page and charts of `termwise.choose_k`."""

import polars as pl

from termwise.base.display import Grid
from termwise.base.errors import TermwiseError
from termwise.report.charts import basic as charts
from termwise.report.charts import scatters
from termwise.report.charts.figure import filled
from termwise.report.charts.vega import CONTRARY, PLAIN, Axis, Spec
from termwise.report.views import Page
from termwise.topics.choose import ChoiceOfK

_NORMAL_95 = 1.96
_CAPTIONS = {
    "held_out": (
        "Predicting unseen words",
        "Higher is better. The band is a 95% interval for the gap to the highest, and the diamond "
        "marks the suggested K.",
    ),
    "stability": (
        "Topics that come back",
        "How often the average topic came back in fits to samples of the documents.",
    ),
    "quality": (
        "Quality of the average topic",
        "Top right is best. More topics usually gain exclusivity and lose coherence.",
    ),
}


def page(choice: ChoiceOfK, excerpts: int = 0) -> Page:
    settings = {"Prevalence": choice.prevalence or "no covariates"}
    return Page("choice", {"subject": "Numbers of topics", "settings": settings}, {}) + part(choice)


def part(choice: ChoiceOfK) -> Page:
    """What the comparison shows, on its own page or on a model's."""
    is_close = pl.col("behind_best") <= _NORMAL_95 * pl.col("std_error")
    names = [name for name in CHARTS if name != "stability" or _has_stability(choice)]
    comparison = {
        "best": choice.best,
        "close": choice.table.filter(is_close, pl.col("k") != choice.best)["k"].to_list(),
        "charts": {f"k-{name}": _CAPTIONS[name] for name in names},
        "grid": choice.grid(),
        "topics": {k: _topics(choice.by_topic.filter(k=k)) for k in choice.table["k"]},
    }
    figures = {f"k-{name}": CHARTS[name](choice) for name in names}
    return Page("choice", {"comparison": comparison}, {"choice": choice.table}, {"choice": figures})


def _has_stability(choice: ChoiceOfK) -> bool:
    return not choice.table["stability"].has_nulls()


def _topics(topics: pl.DataFrame) -> Grid:
    rows = [
        [f"{share:.1%}", "" if stability is None else f"{stability:.0%}", words]
        for share, stability, words in topics.sort("share", descending=True)[
            "share", "stability", "words"
        ].iter_rows()
    ]
    return Grid(["Share", "Comes back", "Defining words"], rows, numeric=["Share", "Comes back"])


def _marked(choice: ChoiceOfK) -> pl.DataFrame:
    kind = pl.when(pl.col("k") == choice.best).then(CONTRARY).otherwise(PLAIN)
    return choice.table.with_columns(kind=kind, label=pl.format("K = {}", "k"))


def _along_k(choice: ChoiceOfK, column: str, axis: Axis, title: str, **band: pl.Expr) -> Spec:
    tip = pl.format("{}\n{}", "label", pl.col(column).round(4))
    rows = _marked(choice).select("kind", x="k", y=column, tip=tip, **band)
    x = Axis("Number of topics, K", "d", ticks=rows["x"].to_list())
    return filled(charts.curve(x, axis, dotted=True), rows, title)


def _held_out(choice: ChoiceOfK) -> Spec:
    middle, margin = pl.col("held_out"), _NORMAL_95 * pl.col("std_error")
    axis, title = Axis("Log probability a word →"), "How well each K predicts held-out words"
    return _along_k(choice, "held_out", axis, title, low=middle - margin, high=middle + margin)


def _stability(choice: ChoiceOfK) -> Spec:
    if not _has_stability(choice):
        raise TermwiseError("Stability needs refits. Leave out `refits=0`.")
    axis = Axis("Stability →", "~%", zero=True)
    return _along_k(choice, "stability", axis, "How often topics come back, for each K")


def _quality(choice: ChoiceOfK) -> Spec:
    rows = _marked(choice).select(
        "kind", "label", x="semantic_coherence", y="exclusivity", tip="label", rank=1
    )
    spec = scatters.scatter(Axis("Mean coherence →"), Axis("Mean exclusivity →"))
    return filled(spec, rows.drop_nulls(), "Coherence against exclusivity for each K")


CHARTS = {"held_out": _held_out, "stability": _stability, "quality": _quality}
