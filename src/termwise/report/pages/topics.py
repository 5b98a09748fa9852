"""The page and charts of `termwise.fit_topics`: its labels, effects and correlations."""

from typing import Any

import numpy as np
import polars as pl

from termwise.base.display import counted
from termwise.base.errors import TermwiseError, check_choice
from termwise.base.progress import quiet
from termwise.columns.formulas.variables import is_quantity
from termwise.labels.result import Labels
from termwise.report.charts import basic as charts
from termwise.report.charts.figure import filled, verdict
from termwise.report.charts.vega import PLAIN, Axis, Spec
from termwise.report.pages import choice
from termwise.report.pages import labels as labels_view
from termwise.report.views import Page
from termwise.topics.choose import ChoiceOfK
from termwise.topics.result import Topics

_MOST_PREDICTED = 6  # covariates
_MOST_LEVELS = 40
_MOST_CORRELATED = 50
_KINDS = ("Larger share", "Smaller share", "Could be chance", "Not tested")
_EFFECT = Axis("Change in share, in percentage points")


def page(
    topics: Topics,
    frequency_weight: float = 0.5,
    names: Any = None,
    cluster: Any = None,
    comparison: ChoiceOfK | None = None,
    excerpts: int = 3,
) -> Page:
    """`cluster` is for the effects' errors. `comparison` adds what `choose_k` found."""
    if comparison is not None and not isinstance(comparison, ChoiceOfK):
        raise TermwiseError("comparison must be what termwise.choose_k returns.")
    labels = topics.label(frequency_weight, names).by_size()
    base = labels_view.page(labels, excerpts)
    tables, data = dict(base.tables), dict(base.data)
    data["figures"]["correlations"] = _correlation_chart(topics, labels)
    covariates: list[str] = []
    predicted: list[str] = []
    if topics.prevalence:
        with quiet():  # the command has said these things already
            tables["effects"] = topics.effects(cluster=cluster)
            predicted = [name for name in topics.design.columns if _has_few_levels(topics, name)]
            predictions = [
                _predictions(topics, name, cluster) for name in predicted[:_MOST_PREDICTED]
            ]
        covariates = topics.design.plain_names
        tables["effectRows"] = _effect_rows(tables["effects"], labels)
        data |= {"effects": _effect_chart(), "covariates": covariates}
        data["predictions"] = [spec for spec, _ in predictions]
        tables |= {f"predictions{place}": rows for place, (_, rows) in enumerate(predictions)}
    unit = "passage" if topics._model.rules.segment else "document"
    context = base.context | {
        "lead": f"{topics.k} topics found in {counted(len(topics.rows), unit)}.",
        "settings": {"Errors clustered by": cluster} if isinstance(cluster, str) else {},
        "k": topics.k,
        "prevalence": topics.prevalence and topics.prevalence.lstrip("~ "),
        "covariates": covariates,
        "predicted": predicted[:_MOST_PREDICTED],
        "clustered": cluster is not None or len(np.unique(topics.rows)) < len(topics.rows),
        "correlated": min(topics.k, _MOST_CORRELATED),
        "converged": topics.converged,
        "comparison": comparison and choice.described(comparison),
    }
    if comparison is not None:
        data["figures"] |= choice.figures(comparison)
    return Page("topics", context, tables, data)


def _has_few_levels(topics: Topics, name: str) -> bool:
    column = topics.covariates[name]
    return is_quantity(column) or column.n_unique() <= _MOST_LEVELS


def _effect_rows(effects: pl.DataFrame, labels: Labels) -> pl.DataFrame:
    named = effects.join(labels_view.described(labels).select("topic", "label"), "topic")
    rows = named.sort("estimate", "topic", descending=[True, False]).select(
        "covariate",
        "label",
        pl.col("low", "high") * 100,
        id="topic",
        value=100 * pl.col("estimate"),
        kind=verdict("estimate"),
    )
    return rows.with_columns(tip=_tip("label", "value", " points"))


def _tip(label: str, value: str, unit: str, scale: int = 1) -> pl.Expr:
    middle, low, high = ((scale * pl.col(name)).round(2) for name in (value, "low", "high"))
    interval = pl.format(" ({} to {})", low, high).fill_null("")
    return pl.format("{}\n{}{}{}", label, middle, pl.lit(unit), interval)


def _effect_chart() -> Spec:
    return charts.intervals(_EFFECT, _KINDS, origin=0)


def _predictions(topics: Topics, over: str, cluster: Any) -> tuple[Spec, pl.DataFrame]:
    """Intervals for a few levels, or a curve for a quantity; and every topic's rows for it."""
    rows = topics.predict(over, cluster=cluster).with_columns(
        kind=PLAIN, label=pl.col("value").cast(pl.String)
    )
    rows = rows.with_columns(tip=_tip("label", "share", "%", 100))
    values, share = rows["value"], Axis("Expected share", "~%", zero=True)
    shared = ("topic", "low", "high", "kind", "tip")
    if not is_quantity(values) or values.n_unique() <= 2:
        return charts.intervals(share), rows.select(*shared, "label", value="share")
    if values.dtype.is_temporal():
        axis, x = Axis(over, type="utc"), values.cast(pl.Datetime("ms")).dt.epoch("ms")
    else:
        axis, x = Axis(over, "~r"), values.cast(pl.Float64)
    return charts.curve(axis, share), rows.select(*shared, x=x, y="share")


def _correlation_chart(topics: Topics, labels: Labels) -> Spec:
    """The largest topics, in an order that puts those which occur together side by side."""
    shown = labels_view.described(labels.by_size()).head(_MOST_CORRELATED)
    numbers, size = shown["topic"].to_numpy(), shown.height
    matrix = topics.correlations()["correlation"].to_numpy().reshape(topics.k, topics.k)
    order = _chain(matrix[np.ix_(numbers, numbers)])
    numbers, names = numbers[order].tolist(), shown["label"].gather(order).to_list()
    cells = []
    for row, column in np.ndindex(size, size):
        value = round(float(matrix[numbers[row], numbers[column]]), 3)
        cell = {"row": row, "column": column, "id": numbers[row], "kind": PLAIN}
        if row == column:
            cells.append(cell | {"value": None, "label": names[row], "tip": names[row]})
        else:
            tip = f"{names[row]}\n{names[column]}\n{value:+.2f}"
            cells.append(cell | {"value": value, "label": "", "tip": tip})
    return filled(charts.matrix(size), pl.DataFrame(cells), "Correlations of topic shares")


def _chain(correlations: Any) -> list[int]:
    from scipy.cluster.hierarchy import leaves_list, linkage

    distances = 1 - correlations[np.triu_indices(len(correlations), 1)]
    return list(leaves_list(linkage(distances, "average", optimal_ordering=True)))


def _effects(
    topics: Topics, covariate: str | None = None, cluster: Any = None, names: Any = None
) -> Spec:
    effects, covariates = topics.effects(cluster=cluster), topics.design.plain_names
    if not covariates:
        raise TermwiseError("This model's covariates are all curves. Plot 'predictions' instead.")
    covariate = covariates[0] if covariate is None else covariate
    check_choice("covariate", covariate, covariates)
    rows = _effect_rows(effects.filter(covariate=covariate), topics.label(names=names))
    return filled(_effect_chart(), rows, f"Effect of {covariate}, with 95% intervals")


def _prediction(
    topics: Topics, topic: Any = 0, over: str | None = None, cluster: Any = None, names: Any = None
) -> Spec:
    one = labels_view.described(topics.label(names=names).select([topic]))
    over = next(iter(topics.design.columns), "") if over is None else over
    spec, rows = _predictions(topics, over, cluster)
    return filled(spec, rows.filter(topic=one["topic"][0]), f"Topic {one['label'][0]}, by {over}")


def _correlations(topics: Topics, names: Any = None) -> Spec:
    return _correlation_chart(topics, topics.label(names=names))


def _shares(topics: Topics, names: Any = None) -> Spec:
    return labels_view.shares(topics.label(names=names))


def _quality(topics: Topics, names: Any = None) -> Spec:
    return labels_view.quality(topics.label(names=names))


def _frex(topics: Topics, topic: Any = 0, frequency_weight: float = 0.5, names: Any = None) -> Spec:
    return labels_view.frex(topics.label(names=names), topic, frequency_weight)


CHARTS = {
    "shares": _shares,
    "quality": _quality,
    "frex": _frex,
    "effects": _effects,
    "predictions": _prediction,
    "correlations": _correlations,
}
