"""The charts of `termwise.keywords`."""

from typing import Any

import polars as pl

from termwise.base.errors import TermwiseError, check_share
from termwise.keyness.result import Keywords
from termwise.report.charts import basic as charts
from termwise.report.charts import scatters
from termwise.report.charts.figure import filled
from termwise.report.charts.vega import CONTRARY, MUTED, PLAIN, Axis, Spec
from termwise.report.pages.keyword_rows import KIND, leading

PLOTTED_WORDS = 600
FREX_METHODS = ("loglog", "counts")
VERDICTS = ("Used more", "Used less", "Could be chance", "Not tested")
RATE = Axis("Uses in 10,000 words", ",~r")


def has_two_sides(result: Keywords) -> bool:
    groups = result.groups
    return groups.height == 1 or groups["group"].equals(groups["compared_with"].reverse())


def comparison(result: Keywords) -> str:
    """A sentence on what is compared with what."""
    groups = result.groups
    if has_two_sides(result):
        return f"{groups['group'][0]} is compared with {groups['compared_with'][0]}."
    rest = "its siblings" if groups["parent"].is_not_null().any() else "all the others"
    return f"Each group is compared with {rest} together."


def _group(result: Keywords, group: Any) -> tuple[int, dict[str, Any]]:
    """A listed group's number, and its row of `groups`; the first unless one is named."""
    design = result._findings.design
    number = design.shown[0] if group is None else design.find(group)
    if number not in design.shown:
        raise TermwiseError(f"This result does not list the group {design.names[number]!r}.")
    return number, result.groups.row(design.shown.index(number), named=True)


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
    spec = scatters.frequency_exclusivity(VERDICTS)
    return filled(spec, rows, f"Words that define {about['group']}", weight=weight)


def _ratios(rows: pl.DataFrame, name: str) -> pl.DataFrame:
    """Rows of the table as rows of an `intervals` chart."""
    if rows.height and rows["log_ratio"].is_null().all():
        raise TermwiseError(f"{name!r} is too small to test, so its words have no intervals.")
    ends = {"value": "log_ratio", "low": "log_ratio_low", "high": "log_ratio_high"}
    ratios = {end: 2 ** pl.col(column) for end, column in ends.items()}
    ratios["low"] = ratios["low"].replace(0, None)
    return rows.select(KIND, "group", id="term", label="term", **ratios)


def _intervals(result: Keywords, group: Any = None, n: int = 15, underused: bool = False) -> Spec:
    _, about = _group(result, group)
    name, other = about["group"], about["compared_with"]
    rows = (result.underused(n) if underused else result.top(n)).filter(group=name)
    axis = Axis(f"Times as often as {other}, with 95% interval", ",~r", "log")
    title = f"Words that {name} {'avoids' if underused else 'favours'}"
    return filled(charts.intervals(axis, VERDICTS, origin=1), _ratios(rows, name), title)


def sides(result: Keywords, n: int = 10) -> Spec:
    """The first side's words to the right, and the other's to the left."""
    if not has_two_sides(result):
        raise TermwiseError("The chart 'sides' needs two groups. Give `target=` and `reference=`.")
    name, other = result.groups.select("group", "compared_with").row(0)
    best = result.top(n)
    # Where the other side is not listed, its words are those that this one avoids.
    is_listed = result.groups.height == 2
    theirs = best.filter(group=other) if is_listed else result.underused(n)
    left = _ratios(theirs, other).reverse()
    if is_listed:
        left = left.with_columns(
            pl.col("kind").replace(PLAIN, CONTRARY),
            value=1 / pl.col("value"),
            low=(1 / pl.col("high")).replace(0, None),
            high=1 / pl.col("low"),
        )
    rows = pl.concat([_ratios(best.filter(group=name), name), left])
    rows = rows.with_columns(
        tip=pl.Series([_side_tip(row, name, other) for row in rows.to_dicts()])
    )
    axis = Axis(f"← {other} · times as often · {name} →", type="log")
    return filled(charts.two_sided(axis), rows, f"Words of {name} and of {other}")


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


CHARTS = {"frex": _frex, "intervals": _intervals, "sides": sides, "rates": _rates}
