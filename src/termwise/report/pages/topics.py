"""The page and charts of `termwise.fit_topics`: its labels, and what only a fitted model has."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from termwise.base.arrays import Floats
from termwise.base.errors import TermwiseError, check_choice
from termwise.labels.result import Labels
from termwise.report.charts import basic as charts
from termwise.report.charts import scatters
from termwise.report.charts.figure import filled
from termwise.report.charts.vega import CONTRARY, DOUBTFUL, PLAIN, Axis, Spec
from termwise.report.pages import choice, effects
from termwise.report.pages import labels as labels_view
from termwise.report.views import Page
from termwise.topics.check import TopicCheck
from termwise.topics.choose import ChoiceOfK
from termwise.topics.result import Topics

_MAX_CORRELATED = 60
_PARTNER = 0.1  # the least correlation that is worth naming
_WORDED = 80  # of a topic's likeliest words, and again of those that differ


def page(
    topics: Topics,
    frequency_weight: float = 0.5,
    names: Any = None,
    cluster: Any = None,
    weights: Any = None,
    formula: str | None = None,
    comparison: ChoiceOfK | None = None,
    check: TopicCheck | None = None,
    excerpts: int = 3,
) -> Page:
    """`cluster`, `weights` and `formula` are for effects. `comparison` and `check` add sections."""
    if not isinstance(comparison, ChoiceOfK | None):
        raise TermwiseError("comparison must be what termwise.choose_k returns.")
    if not isinstance(check, TopicCheck | None):
        raise TermwiseError("check must be what the model's check() returns.")
    model, labels = topics._model, topics.label(frequency_weight, names).by_size()
    regression = {"cluster": cluster, "weights": weights, "formula": formula}
    context = {
        "k": topics.k,
        "correlated": min(topics.k, _MAX_CORRELATED),
        "levels": model.content and model.content.levels,
        "check": check,
        "comparison": None,
        "covariates": [],
        "predicted": [],
    }
    whole = labels_view.with_marks(labels, excerpts, _unstable_words(topics), model.seeds)
    whole.data["figures"] |= {
        "correlations": _matrix(topics, labels),
        "convergence": _bound(topics),
    }
    tables = {"partners": _partners(topics)}
    data = {}
    if model.content:
        tables["wording"] = _wording_rows(topics)
        data = {"levels": model.content.levels, "wording": scatters.between_levels()}
    whole = replace(whole, name="topics") + Page("topics", context, tables, data)
    if topics.prevalence or formula:
        whole += effects.part(topics, labels, regression)
    return whole if comparison is None else whole + choice.part(comparison)


def _unstable_words(topics: Topics) -> pl.Expr | None:
    """Whether a row's `term` often failed to come back in its `topic`."""
    recurs = topics._model.recurring_words
    if recurs is None:
        return None
    words = pl.col("term").replace_strict(topics.vocabulary, range(len(topics.vocabulary)))
    return ~pl.lit(pl.Series(recurs.ravel())).gather(pl.col("topic") * recurs.shape[1] + words)


def _partners(topics: Topics) -> pl.DataFrame:
    """The two topics that each occurs most with."""
    pairs = topics.correlations().select("topic", "other", "correlation")
    pairs = pairs.filter(pl.col("topic") != pl.col("other"), pl.col("correlation") >= _PARTNER)
    return pairs.sort("correlation", descending=True).group_by("topic", maintain_order=True).head(2)


def _matrix(topics: Topics, labels: Labels) -> Spec:
    """The largest topics, in an order that puts those which occur together side by side."""
    shown = labels_view.described(labels.by_size()).head(_MAX_CORRELATED)
    numbers, size = shown["topic"].to_numpy(), shown.height
    matrix = topics.correlations()["correlation"].to_numpy().reshape(topics.k, topics.k)
    shown = shown[_clustered_order(matrix[np.ix_(numbers, numbers)])]
    numbers, names = shown["topic"].to_numpy(), shown["label"]
    rows, columns = np.divmod(np.arange(size**2), size)
    cells = pl.DataFrame({"row": rows, "column": columns, "id": numbers[rows]})
    value = pl.lit(pl.Series(matrix[numbers[rows], numbers[columns]])).round(2)
    is_diagonal = pl.col("row") == pl.col("column")
    cells = cells.with_columns(
        kind=PLAIN,
        value=pl.when(~is_diagonal).then(value),
        label=pl.when(is_diagonal).then(names[rows]),
        tip=pl.format("{}\n{}\n{}", pl.lit(names[rows]), pl.lit(names[columns]), value),
        listed=(pl.col("row") < pl.col("column")) & (value.abs() >= _PARTNER),
    )
    cells = cells.sort("value", descending=True, maintain_order=True)
    return filled(charts.matrix(size), cells, "Correlations of topic shares")


def _clustered_order(correlations: Floats) -> list[int]:
    from scipy.cluster.hierarchy import leaves_list, linkage

    if len(correlations) < 2:
        return [0]
    distances = 1 - correlations[np.triu_indices(len(correlations), 1)]
    return list(leaves_list(linkage(distances, "average", optimal_ordering=True)))


def _bound(topics: Topics) -> Spec:
    tips = [f"Iteration {step}\n{bound:,.0f}" for step, bound in enumerate(topics.bounds)]
    rows = pl.DataFrame({"y": topics.bounds, "tip": tips}).with_row_index("x")
    spec = charts.curve(Axis("Iteration", "d"), Axis("Bound →", ",~s"))
    return filled(spec, rows.with_columns(kind=PLAIN), "Convergence of the fit")


def _wording_rows(topics: Topics) -> pl.DataFrame:
    """Each topic's main words, with their `chances` in each level and where each `holds`."""
    found, chances = topics.wording(), np.asarray(topics._model.level_topics)
    terms, parts = pl.Series("term", topics.vocabulary), []
    for topic in range(topics.k):
        own = found.filter("holds", topic=topic)
        likeliest = terms[np.argsort(-chances[:, topic].max(axis=0))[:_WORDED]]
        listed = pl.concat([own.sort("rank")["term"].head(_WORDED), likeliest])
        words = terms.is_in(listed.implode()).arg_true().to_numpy()
        rows = pl.DataFrame({"term": terms[words], "chances": chances[:, topic, words].T.tolist()})
        holding = own.group_by("term").agg(holds="level")
        parts.append(rows.join(holding, "term", "left").with_columns(topic=topic))
    return pl.concat(parts).with_columns(
        pl.col("chances").list.eval(pl.element().round_sig_figs(3)), pl.col("holds").fill_null([])
    )


def _wording(
    topics: Topics, topic: Any = 0, levels: Sequence[Any] | None = None, names: Any = None
) -> Spec:
    """`levels` are the two to compare, of which the second is on the right."""
    rows, one = _wording_rows(topics), labels_view.one_topic(topics.label(names=names), topic)
    known = topics._model.content.levels if topics._model.content else []
    pair = known[:2] if levels is None else [str(level) for level in levels]
    if len(set(pair)) != 2 or len(pair) != 2:
        raise TermwiseError(f"levels must be two different levels, as in levels={known[:2]}.")
    for level in pair:
        check_choice("Each of levels", level, known)
    left, right = (pl.col("chances").list.get(known.index(level)) for level in pair)
    holds_left, holds_right = (pl.col("holds").list.contains(level) for level in pair)
    kind = pl.when(holds_right & (right > left)).then(PLAIN).when(holds_left & (left > right))
    rows = rows.filter(topic=one["topic"]).select(
        label="term", left=left, right=right, kind=kind.then(CONTRARY).otherwise(DOUBTFUL)
    )
    title = f"Wording of topic {one['label']}"
    return filled(scatters.between_levels(), rows, title, left=pair[0], right=pair[1])


def _correlations(topics: Topics, names: Any = None) -> Spec:
    return _matrix(topics, topics.label(names=names))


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
    "effects": effects.effect_chart,
    "predictions": effects.prediction_chart,
    "correlations": _correlations,
    "wording": _wording,
    "convergence": _bound,
}
