"""The charts of `termwise.keywords`."""

from dataclasses import replace
from typing import Any

import polars as pl

from termwise.base.errors import TermwiseError, check_share
from termwise.keyness.along import SIDES
from termwise.keyness.design import Question
from termwise.keyness.headings import falls, heading, per_unit
from termwise.keyness.result import Keywords
from termwise.keyness.trends import trend
from termwise.report.charts import basic as charts
from termwise.report.charts import scatters
from termwise.report.charts.figure import along_axis, filled, value_labels
from termwise.report.charts.vega import CONTRARY, MUTED, PLAIN, Axis, Spec, labelled, with_two_sides
from termwise.report.pages.keyword_rows import KIND, leading

PLOTTED_WORDS = 600
FREX_METHODS = ("loglog", "counts")
OPEN_END = 14  # a log₂ ratio; an interval that reaches beyond it is shown as open
_HOLDING = ("Holds", "Holds the other way", "Could be chance", "Not tested")
RATE = Axis("Uses in 10,000 words", ",~r")


def has_two_sides(result: Keywords) -> bool:
    groups = result.groups
    return groups.height == 1 or groups["group"].equals(groups["compared_with"].reverse())


def verdicts(question: Question, group: str) -> tuple[str, ...]:
    """The name of each `kind` of word in a group."""
    holding = ("Used more", "Used less")
    if question.along:
        holding = ("Falls", "Rises") if falls(question, group) else ("Rises", "Falls")
    return (*holding, "Could be chance", "Not tested")


def _group(result: Keywords, group: Any) -> tuple[int, dict[str, Any]]:
    """A listed group's number, and its row of `groups`; the first unless one is named."""
    design = result._findings.design
    number = design.shown[0] if group is None else design.find(group)
    if number not in design.shown:
        raise TermwiseError(f"This result does not list the group {design.names[number]!r}.")
    return number, result.groups.row(design.shown.index(number), named=True)


def frex_spec(method: str) -> Spec:
    return scatters.frequency_exclusivity(_HOLDING, are_ranks=method == "counts")


def _frex(result: Keywords, group: Any = None, frequency_weight: float | None = None) -> Spec:
    findings, weight = result._findings, frequency_weight
    number, about = _group(result, group)
    if findings.method in FREX_METHODS:
        weight = findings.frequency_weight if weight is None else weight
        check_share("frequency_weight", weight)
    elif weight is not None:
        raise TermwiseError(f"frequency_weight does not apply to the method {findings.method!r}.")
    rows = leading(findings, PLOTTED_WORDS, weight).filter(group=number)
    rows = rows.join(findings.rows, ["group", "word"], maintain_order="left").filter("candidate")
    labels = findings.corpus.terms[rows["word"]]
    rows = rows.select(KIND, "frequency", "exclusivity", label=labels, rank="place")
    spec = frex_spec(findings.method)
    return filled(spec, rows, heading(findings.design.question, about, False), weight=weight)


def _ratios(rows: pl.DataFrame, name: str, inverted: bool = False) -> pl.DataFrame:
    """Rows of the table as rows of an `intervals` chart; if `inverted`, for the other side."""
    if rows.height and rows["log_ratio"].is_null().all():
        raise TermwiseError(f"{name!r} is too small to test, so its words have no intervals.")
    value, low, high = (pl.col(f"log_ratio{end}") for end in ("", "_low", "_high"))
    kind = KIND
    if inverted:
        value, low, high = -value, -high, -low
        kind = KIND.replace({PLAIN: CONTRARY, CONTRARY: PLAIN})
    low, high = pl.when(low > -OPEN_END).then(low), pl.when(high < OPEN_END).then(high)
    ends = {"value": 2**value, "low": 2**low, "high": 2**high}
    return rows.select(kind, "group", id="term", label="term", **ends)


def _changes(rows: pl.DataFrame, question: Question, title: str) -> Spec:
    """Ratios along a number, as changes in the rate."""
    ends = "value", "low", "high"
    percentages = (((pl.col(end) - 1) * 100).round_sig_figs(2).cast(pl.String) for end in ends)
    tip = pl.format("{}\n{}% ({} to {})", "label", *(one.fill_null("any") for one in percentages))
    axis = Axis(f"Change for each {per_unit(question)}, with 95% interval")
    spec = charts.intervals(axis, verdicts(question, SIDES[0]), origin=0)
    spec["axes"][0] |= labelled("format(pow(2, datum.value) - 1, '+,.2~p')")
    return filled(spec, rows.with_columns(pl.col(ends).log(2), tip=tip), title)


def _intervals(result: Keywords, group: Any = None, n: int = 15, underused: bool = False) -> Spec:
    question, (_, about) = result._findings.design.question, _group(result, group)
    name, title = about["group"], heading(question, about, underused)
    rows = (result.underused(n) if underused else result.top(n)).filter(group=name)
    rows = _ratios(rows, name, falls(question, name))
    if question.along:
        return _changes(rows, question, title)
    axis = Axis(f"Times as often as {about['compared_with']}, with 95% interval", ",~r", "log")
    return filled(charts.intervals(axis, verdicts(question, name), origin=1), rows, title)


def sides(result: Keywords, n: int = 10) -> Spec:
    """The first side's words to the right, and the other's to the left."""
    if not has_two_sides(result):
        raise TermwiseError("The chart 'sides' needs two groups. Give `target=` and `reference=`.")
    name, other = result.groups.select("group", "compared_with").row(0)
    best, question = result.top(n), result._findings.design.question
    if result.groups.height == 2:
        left = _ratios(best.filter(group=other), other, inverted=True)
    else:  # the other side is not listed, so its words are those that this one avoids
        left = _ratios(result.underused(n), other)
    rows = pl.concat([_ratios(best.filter(group=name), name), left.reverse()])
    if question.along:
        return _changes(rows, question, f"Words that rise and fall with {question.along}")
    rows = rows.with_columns(
        tip=pl.Series([_side_tip(row, name, other) for row in rows.to_dicts()])
    )
    spec = with_two_sides(charts.intervals(Axis("", type="log"), origin=1))
    return filled(spec, rows, f"Words of {name} and of {other}", left=other, right=name)


def _side_tip(row: dict[str, Any], name: str, other: str) -> str:
    value, low, high = row["value"], row["low"] or 0, row["high"] or float("inf")
    if value < 1:
        name, value, low, high = other, 1 / value, 1 / high, 1 / low if low else float("inf")
    interval = f"{low:.3g} or more" if high == float("inf") else f"{low:.3g} to {high:.3g}"
    return f"{row['label']}\n{name}\n{value:,.1f}× ({interval})"


def _rates(result: Keywords, term: str | None = None, group: Any = None) -> Spec:
    """In a hierarchy, `group` says among which siblings."""
    findings, (_, about) = result._findings, _group(result, group)
    if term is None:
        raise TermwiseError("The chart 'rates' needs a word, as in term='tax'.")
    word = findings.corpus.find_term(term)
    own = findings.as_table(findings.rows.filter(word=word))
    siblings = result.groups.filter(pl.col("parent").eq_missing(about["parent"]))
    rows = siblings.join(own, "group", "left", maintain_order="left").select("group", "rate")
    if rows.height == 1 and own.height:
        rows = rows.vstack(own.select(group=pl.lit(about["compared_with"]), rate="rate_elsewhere"))
    rows = rows.select(label="group", value=1e4 * pl.col("rate").fill_null(0))
    if not findings.design.question.ordered:
        rows = rows.sort("value", descending=True, maintain_order=True)
    is_chosen = pl.lit(group is None) | (pl.col("label") == about["group"])
    rows = rows.with_columns(
        text=pl.Series([f"{float(f'{value:.3g}'):,g}" for value in rows["value"]]),
        kind=pl.when(is_chosen).then(PLAIN).otherwise(MUTED),
    )
    return filled(charts.bars(RATE), rows, f"“{findings.corpus.terms[word]}” in each group")


def trend_chart(rows: pl.DataFrame, question: Question) -> tuple[Spec, pl.DataFrame]:
    """The chart for rows of `keyness.trends.trend`, and those rows as it needs them."""
    values = rows["x"]
    rows = rows.with_columns(
        pl.col("rate", "low", "high") * 1e4, label=value_labels(values), kind=PLAIN
    )
    if values.dtype == pl.Enum:
        return charts.intervals(replace(RATE, zero=True)), rows.drop("x").rename({"rate": "value"})
    axis, x = along_axis(values, question.along or "")
    if question.per == "doubling":
        axis = replace(axis, type="symlog", ticks=[0, *(10**power for power in range(12))])
    spec = charts.curve(axis, replace(RATE, zero=True), dotted=True)
    return spec, rows.with_columns(x=x).rename({"rate": "y"})


def _trend(result: Keywords, term: str | None = None, group: Any = None) -> Spec:
    """With `by`, `group` says whose trend, as in "Labour / rises"."""
    findings, (number, about) = result._findings, _group(result, group)
    question = findings.design.question
    if not question.along or term is None:
        raise TermwiseError("The chart 'trend' needs keywords with `along=`, and a `term=`.")
    word = findings.corpus.find_term(term)
    spec, rows = trend_chart(
        trend(findings, pl.DataFrame({"group": [number], "word": [word]})), question
    )
    among = f" in {about['parent']}" if about["parent"] else ""
    return filled(spec, rows, f"“{findings.corpus.terms[word]}” by {question.along}{among}")


CHARTS = {"frex": _frex, "intervals": _intervals, "sides": sides, "rates": _rates, "trend": _trend}
