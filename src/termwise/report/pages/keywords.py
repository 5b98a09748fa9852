"""The page and charts of `termwise.keywords`."""

from typing import Any

import polars as pl

from termwise.base.discoveries import FALSE_DISCOVERY_RATE
from termwise.base.errors import TermwiseError, check_share
from termwise.keyness.evidence import FEWEST_UNITS
from termwise.keyness.findings import COLUMNS
from termwise.keyness.ranking import TIED_DIGITS
from termwise.keyness.result import Keywords
from termwise.report.charts import basic as charts
from termwise.report.charts import scatters
from termwise.report.charts.figure import filled
from termwise.report.charts.vega import MUTED, PLAIN, Axis, Spec
from termwise.report.pages import keyword_rows, slider
from termwise.report.pages.keyword_rows import KIND
from termwise.report.views import Page
from termwise.scoring.frex import harmonic

_PLOTTED_WORDS = 600
_KINDS = ("Used more", "Used less", "Could be chance", "Not tested")
_RATE = Axis("Uses in 10,000 words", ",~r")
_FREX_METHODS = ("loglog", "counts")
_SCORES = {"g2": "G²", "chi2": "χ²", "log-odds": "Log-odds z", "tfidf": "TF-IDF"}


def page(result: Keywords, underused: bool = False, excerpts: int = 3) -> Page:
    """`excerpts` is the most that a word shows; with 0, the page holds no text of any document."""
    findings = result._findings
    corpus, design = findings.corpus, findings.design
    weights = slider.stops(findings.frequency_weight) if findings.method in _FREX_METHODS else []
    chosen = keyword_rows.select(findings, design.shown, weights, underused)
    rows = chosen.rows
    rates, most_rates = keyword_rows.rates(findings, rows)
    words = rows["word"].unique().sort()

    def renumbered(table: pl.DataFrame) -> pl.DataFrame:
        return table.with_columns(
            group=pl.Series(design.shown).search_sorted(table["group"]),
            word=words.search_sorted(table["word"]),
        )

    figures = findings.as_table(rows).drop("group", "term")
    more = rows.select("group", "word", "kind", "avoided", "headline", "frequency", "exclusivity")
    tables = {
        "groups": result.groups.with_columns(total=pl.Series(chosen.totals)),
        "words": corpus.terms.gather(words).alias("term").to_frame(),
        # Distances from the top keep their digits when they are rounded.
        "rows": renumbered(more.hstack(figures)).with_columns(
            (1 - pl.col(name)).alias(name) for name in ("frequency", "exclusivity")
        ),
        "rates": renumbered(rates),
    }
    if excerpts and corpus.has_texts:
        tables["quotes"] = keyword_rows.excerpts(findings, rows, excerpts)
    data = {
        "columns": COLUMNS,
        "score": _SCORES.get(findings.method, "FREX"),
        "weight": float(findings.frequency_weight),
        "weights": weights,
        "leaders": [lists.tolist() for lists in chosen.leaders],
        "depth": chosen.depth,
        "plotted": _PLOTTED_WORDS,
        "mostRates": most_rates,
        "underused": bool(underused),
        "hasTexts": corpus.has_texts,
        "unit": "passage" if corpus.rules.segment else "document",
        "clustered": design.clusters is not None,
        "frex": scatters.frequency_exclusivity(len(corpus.terms), _KINDS),
        "rates": charts.bars(_RATE),
    }
    context = {
        "subject": "Words that define each group",
        "cautions": [one for one in result.notes if one not in corpus.notes],
        "groups": _overview(result, underused),
        "method": findings.method,
        "nested": result.groups["parent"].is_not_null().any(),
        "kept_rows": rows.height,
        "all_rows": sum(chosen.totals),
        "fewest_units": FEWEST_UNITS,
        "rate": FALSE_DISCOVERY_RATE,
    }
    return Page("keywords", data | context, tables, data)


def _overview(result: Keywords, underused: bool) -> list[dict[str, Any]]:
    rows = result.underused() if underused else result.top()
    words = rows.group_by("group").agg(top=pl.struct("term", KIND))
    return result.groups.join(words, "group", "left", maintain_order="left").to_dicts()


def _group(result: Keywords, group: Any) -> tuple[int, str]:
    """A listed group's number and name; the first unless one is named."""
    design = result._findings.design
    number = design.shown[0] if group is None else design.find(group)
    if number not in design.shown:
        raise TermwiseError(f"This result does not list the group {design.names[number]!r}.")
    return number, design.names[number]


def _frex(result: Keywords, group: Any = None, frequency_weight: float | None = None) -> Spec:
    findings, weight = result._findings, frequency_weight
    number, name = _group(result, group)
    rows = findings.rows.filter(pl.col("count") > 0, group=number)
    if findings.method in _FREX_METHODS:
        weight = findings.frequency_weight if weight is None else weight
        check_share("frequency_weight", weight)
        scores = harmonic(rows["frequency"].to_numpy(), rows["exclusivity"].to_numpy(), weight)
        order = pl.Series(-scores.round(TIED_DIGITS)), findings.corpus.terms[rows["word"]]
        rows = rows.sort(order).with_columns(rank=pl.int_range(1, pl.len() + 1))
    elif weight is not None:
        raise TermwiseError(f"frequency_weight does not apply to the method {findings.method!r}.")
    rows = rows.head(_PLOTTED_WORDS)
    labels = findings.corpus.terms[rows["word"]]
    rows = rows.select("rank", KIND, "frequency", "exclusivity", label=labels)
    spec = scatters.frequency_exclusivity(len(findings.corpus.terms), _KINDS)
    return filled(spec, rows, f"Words that define {name}", weight=weight)


def _intervals(result: Keywords, group: Any = None, n: int = 15, underused: bool = False) -> Spec:
    _, name = _group(result, group)
    rows = (result.underused(n) if underused else result.top(n)).filter(group=name)
    if rows.height and rows["log_ratio"].is_null().all():
        raise TermwiseError(f"{name!r} is too small to test, so its words have no intervals.")
    ends = {"value": "log_ratio", "low": "log_ratio_low", "high": "log_ratio_high"}
    rows = rows.select(KIND, label="term", **{end: 2 ** pl.col(ends[end]) for end in ends})
    axis = Axis("Times as frequent as elsewhere, with 95% interval", ",~r", "log")
    return filled(
        charts.intervals(axis, _KINDS, origin=1),
        rows.with_columns(pl.col("low").replace(0, None)),
        f"Words that {name} {'avoids' if underused else 'favours'}",
    )


def _rates(result: Keywords, term: str | None = None, group: Any = None) -> Spec:
    """In a hierarchy, `group` says among which siblings."""
    number, _ = _group(result, group)
    if term is None:
        raise TermwiseError("The chart 'rates' needs a word, as in term='tax'.")
    word, design = result._findings.corpus.find_term(term), result._findings.design
    own = result._findings.rows.filter(word=word)
    family = next(family for family in design.families if number in family)
    known = dict(own.select("group", "rate").iter_rows())
    rates = [(design.names[one], known.get(one, 0.0), one) for one in family if one in design.shown]
    if len(rates) == 1 and own.height:
        rates.append(("Elsewhere", own["rate_elsewhere"][0], -1))
    rows = [
        {
            "label": name,
            "value": 1e4 * rate,
            "text": f"{float(f'{1e4 * rate:.3g}'):,g}",
            "kind": PLAIN if group is None or one == number else MUTED,
        }
        for name, rate, one in sorted(rates, key=lambda entry: -entry[1])
    ]
    title = f"“{result._findings.corpus.terms[word]}” in each group"
    return filled(charts.bars(_RATE), pl.DataFrame(rows), title)


CHARTS = {"frex": _frex, "intervals": _intervals, "rates": _rates}
