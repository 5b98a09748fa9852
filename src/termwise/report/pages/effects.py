"""How topics vary with covariates: that part of a topic model's page, and its charts."""

from typing import Any

import polars as pl

from termwise.base.errors import TermwiseError, check_choice
from termwise.base.notes import collect_notes
from termwise.columns.formulas.variables import is_quantity
from termwise.labels.result import Labels
from termwise.report.charts import basic as charts
from termwise.report.charts.figure import along_axis, filled, value_labels, verdict
from termwise.report.charts.vega import PLAIN, SERIES_COLOURS, Axis, Spec
from termwise.report.pages.labels import described, one_topic
from termwise.report.views import Page
from termwise.topics.effects.arguments import analysis_of
from termwise.topics.effects.margins import Margins
from termwise.topics.result import Topics

_MAX_PREDICTED = 8  # charts on a page
_MAX_LEVELS = 40  # in one chart of a page
_VERDICTS = ("Larger share", "Smaller share", "Could be chance", "Not tested")
_EFFECT = Axis("Change in share, in percentage points")
_SHARE = Axis("Expected share", "~%", zero=True)


def part(topics: Topics, labels: Labels, regression: dict[str, Any]) -> Page:
    """`regression` has arguments for `effects` and `predict`."""
    with collect_notes() as notes:
        table = topics.effects(**regression)
        wanted = _views(analysis_of(topics._model, regression["formula"]).margins)
        predictions = [_predictions(topics, *one, regression) for one in wanted[:_MAX_PREDICTED]]
    tables = {"effects": table, "effectRows": _effect_rows(table, labels)}
    covariates = tables["effectRows"]["covariate"].unique(maintain_order=True).to_list()
    predicted = []
    for place, ((over, by), (_, rows)) in enumerate(zip(wanted, predictions, strict=False)):
        size = rows.height // topics.k
        is_cut = "label" in rows.columns and size > _MAX_LEVELS
        tables[f"predictions{place}"] = _extremes(rows) if is_cut else rows
        cut = f"These are the {_MAX_LEVELS // 2} highest and lowest of {size:,}." if is_cut else ""
        predicted.append({"title": _over_and_by(over, by), "cut": cut})
    data = {
        "covariates": covariates,
        "effects": charts.intervals(_EFFECT, _VERDICTS, origin=0),
        "predicted": predicted,
        "predictions": [spec for spec, _ in predictions],
    }
    unpredicted = [_over_and_by(*pair) for pair in wanted[_MAX_PREDICTED:]]
    return Page("topics", data | {"unpredicted": unpredicted, "effect_notes": notes}, tables, data)


def _over_and_by(over: str, by: str | None) -> str:
    return over if by is None else f"{over} and {by}"


def _views(margins: Margins) -> list[tuple[str, str | None]]:
    """Each column alone; then each pair that interacts, if the second has few enough values."""
    most = len(SERIES_COLOURS)
    values = {
        column.name: min(column.n_unique(), most) if is_quantity(column) else column.n_unique()
        for column in margins.covariates
    }
    views: list[tuple[str, str | None]] = [(name, None) for name in margins.design.columns]
    for term in margins.design.terms:
        names = sorted({one.column for one in term}, key=lambda name: (-values[name], name))
        if len(names) == 2 and values[names[1]] <= most:
            views.append((names[0], names[1]))
    return list(dict.fromkeys(views))


def _extremes(rows: pl.DataFrame) -> pl.DataFrame:
    place, half = pl.int_range(pl.len()), _MAX_LEVELS // 2
    rows = rows.sort("topic", "value", descending=[False, True])
    return rows.filter(((place < half) | (place >= pl.len() - half)).over("topic"))


def _effect_rows(effects: pl.DataFrame, labels: Labels) -> pl.DataFrame:
    """The effects that mean something alone, in percentage points, the largest first."""
    topics = described(labels).select("topic", "label")
    rows = effects.drop_nulls("unit").join(topics, "topic", maintain_order="left")
    first = pl.int_range(pl.len()).alias("place")
    rows = rows.with_columns(first).sort(pl.min("place").over("covariate"), -pl.col("estimate"))
    rows = rows.select(
        "covariate",
        "unit",
        "label",
        "q_value",
        "stable",
        pl.col("low", "high") * 100,
        id="topic",
        value=100 * pl.col("estimate"),
        kind=verdict("estimate"),
    )
    return rows.with_columns(
        tip=_tip("value", " points"),
        verdict=pl.col("kind").replace_strict(dict(enumerate(_VERDICTS))),
    )


def _tip(value: str, unit: str, scale: int = 1) -> pl.Expr:
    middle, low, high = (
        (scale * pl.col(name)).round_sig_figs(3) for name in (value, "low", "high")
    )
    interval = pl.format(" ({} to {})", low, high).fill_null("")
    return pl.format("{}\n{}{}{}", "label", middle, pl.lit(unit), interval)


def _predictions(
    topics: Topics, over: str, by: str | None, regression: dict[str, Any]
) -> tuple[Spec, pl.DataFrame]:
    """Intervals for levels, or curves for a quantity; and every topic's rows for that chart."""
    rows = topics.predict(over, by, **regression)
    values = rows["value"]
    rows = rows.with_columns(kind=PLAIN, label=value_labels(values))
    if by is not None:
        rows = rows.with_columns(series=value_labels(rows["by"]))
        rows = rows.with_columns(label=pl.format("{}, {}", "label", "series"))
    rows = rows.with_columns(tip=_tip("share", "%", 100))
    shared = ["topic", "low", "high", "kind", "tip", *(["series"] if by else [])]
    if not is_quantity(values) or values.n_unique() <= 2:
        return charts.intervals(_SHARE), rows.select(*shared, "label", value="share")
    axis, x = along_axis(values, over)
    return charts.curve(axis, _SHARE, series=by), rows.select(*shared, x=x, y="share")


def effect_chart(
    topics: Topics,
    covariate: str | None = None,
    cluster: Any = None,
    weights: Any = None,
    names: Any = None,
) -> Spec:
    rows = _effect_rows(topics.effects(cluster=cluster, weights=weights), topics.label(names=names))
    if rows.is_empty():
        raise TermwiseError("This model's covariates are all curves. Plot 'predictions' instead.")
    covariate = rows["covariate"][0] if covariate is None else covariate
    check_choice("covariate", covariate, rows["covariate"].unique(maintain_order=True).to_list())
    rows = rows.filter(covariate=covariate)
    title = f"Effect of {covariate}, {rows['unit'][0]}, with 95% intervals"
    return filled(charts.intervals(_EFFECT, _VERDICTS, origin=0), rows, title)


def prediction_chart(
    topics: Topics,
    topic: Any = 0,
    over: str | None = None,
    by: str | None = None,
    cluster: Any = None,
    weights: Any = None,
    names: Any = None,
) -> Spec:
    one = one_topic(topics.label(names=names), topic)
    over = next(iter(topics.design.columns), "") if over is None else over
    spec, rows = _predictions(topics, over, by, {"cluster": cluster, "weights": weights})
    title = f"Topic {one['label']}, by {_over_and_by(over, by)}"
    return filled(spec, rows.filter(topic=one["topic"]), title)
