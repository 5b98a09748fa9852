"""The page of `termwise.keywords`."""

from typing import Any

import polars as pl

from termwise.base.discoveries import FALSE_DISCOVERY_RATE
from termwise.base.errors import TermwiseError
from termwise.keyness.check import NoiseCheck
from termwise.keyness.design import Question
from termwise.keyness.findings import COLUMNS
from termwise.keyness.headings import comparison, falls, heading, per_unit
from termwise.keyness.result import Keywords
from termwise.labels.quality import BURST_SHARE
from termwise.report.charts import basic as charts
from termwise.report.pages import keyword_charts, keyword_rows, lookup, slider
from termwise.report.pages.keyword_charts import CHARTS as CHARTS
from termwise.report.pages.keyword_charts import FREX_METHODS, PLOTTED_WORDS, RATE
from termwise.report.pages.keyword_rows import KIND, PageRows
from termwise.report.views import Page

_SCORES = {"g2": "G²", "chi2": "χ²", "log-odds": "Log-odds z", "tfidf": "TF-IDF"}
_EXACT_ROWS = 25_000  # a longer table gets fewer digits


def page(
    result: Keywords, underused: bool = False, check: NoiseCheck | None = None, excerpts: int = 3
) -> Page:
    """`excerpts` is the most that a word shows; with 0, the page holds no text of any document."""
    if not isinstance(check, NoiseCheck | None):
        raise TermwiseError("check must be what the result's check() returns.")
    findings = result._findings
    corpus, question = findings.corpus, findings.design.question
    weight = float(findings.frequency_weight)
    weights = slider.stops(weight) if findings.method in FREX_METHODS else [weight]
    chosen = keyword_rows.select(findings, weights, underused)
    tables, lists = _renumbered(result, chosen)
    if excerpts and corpus.has_texts:
        tables["quotes"] = keyword_rows.excerpts(findings, chosen.rows, excerpts)
    unit = "passage" if corpus.rules.segment else "document"
    has_sides = keyword_charts.has_two_sides(result) and result.groups["tested"].all()
    data = lists | {
        "columns": [*COLUMNS, "verdict"],
        "score": _SCORES.get(findings.method, "FREX"),
        "weight": weight,
        "weights": weights,
        "holdingFirst": findings.method == "loglog",
        "plotted": PLOTTED_WORDS,
        "openEnd": keyword_charts.OPEN_END,
        "burst": BURST_SHARE,
        "underused": bool(underused),
        "ordered": question.ordered,
        "along": question.along and {"column": question.along, "per": per_unit(question)},
        "adjusted": bool(question.adjust or question.tags or question.cluster),
        "unit": unit,
        "evidence": "cluster" if question.cluster else unit,
        "omitted": "is in the texts, but not on this page: either no listed group uses it, or it "
        f"was too rare for the page’s size. `--out` writes every row.{lookup.how_to_read(corpus)}",
        "noExcerpts": _why_no_excerpts(result, excerpts),
        "frex": keyword_charts.frex_spec(findings.method),
        "rates": charts.bars(RATE),
        "figures": {"sides": keyword_charts.sides(result)} if has_sides else {},
    }
    context = {
        "subject": _subject(question),
        "settings": _settings(question),
        "groups": _overview(result, underused),
        "comparison": comparison(question, result.groups, "is"),
        "check": check,
        "kept_rows": chosen.rows.height,
        "all_rows": findings.rows.height,
        "rate": FALSE_DISCOVERY_RATE,
    }
    digits = 5 if chosen.rows.height <= _EXACT_ROWS else 3
    if digits < 5:
        tables["rows"] = tables["rows"].with_columns(
            pl.col("^log_ratio.*$", "top_document_share").round(2),
            pl.col("p_value").round_sig_figs(2),
        )
    return Page("keywords", data | context, tables, data, digits)


def _renumbered(
    result: Keywords, chosen: PageRows
) -> tuple[dict[str, pl.DataFrame], dict[str, Any]]:
    """The page's tables and lists, in which groups and words are numbered as the page has them."""
    findings, rows = result._findings, chosen.rows
    shown = pl.Series(findings.design.shown)
    words = rows.group_by("word").agg(pl.first("complete")).sort("word")

    def renumbered(table: pl.DataFrame) -> pl.DataFrame:
        return table.with_columns(
            group=shown.search_sorted(table["group"]),
            word=words["word"].search_sorted(table["word"]),
        )

    def by_group(listed: pl.DataFrame) -> list[list[int]]:
        lists = dict(renumbered(listed).group_by("group").agg("word").iter_rows())
        return [lists.get(group, []) for group in range(len(shown))]

    # Distances from the top keep their digits when they are rounded.
    gaps = {
        f"{name}_gap": pl.when(pl.col("candidate") | pl.col("best_place").is_not_null()).then(
            1 - pl.col(name)
        )
        for name in ("frequency", "exclusivity")
    }
    own = rows.select("group", "word", "kind", "candidate", "fragment", **gaps)
    totals = dict(findings.rows["group"].value_counts().iter_rows())
    tables = {
        "groups": _groups(result).with_columns(total=shown.replace_strict(totals, default=0)),
        "terms": words.select("complete", term=findings.corpus.terms[words["word"]]),
        "rows": renumbered(own).hstack(findings.as_table(rows).drop("group", "rank", "term")),
    }
    leaders = list(zip(*map(by_group, chosen.leaders), strict=True))
    data: dict[str, Any] = {"leaders": leaders, "avoided": by_group(chosen.avoided)}
    if (question := findings.design.question).along:
        trends = renumbered(keyword_rows.trends(findings, rows))
        data["trend"], tables["trends"] = keyword_charts.trend_chart(trends, question)
    return tables, data


def _groups(result: Keywords) -> pl.DataFrame:
    """`result.groups`, with the words in which the page speaks of each."""
    question, groups = result._findings.design.question, result.groups.to_dicts()
    return result.groups.with_columns(
        heading=pl.Series([heading(question, group, False) for group in groups]),
        verdicts=pl.Series([keyword_charts.verdicts(question, group["group"]) for group in groups]),
        falls=pl.Series([falls(question, group["group"]) for group in groups]),
    )


def _subject(question: Question) -> str:
    if question.along:
        return f"Words that rise and fall with {question.along}"
    if question.near:
        return f"Words near “{question.near}”"
    if question.against:
        return f"Keywords against {question.against}"
    return f"Words that define each {'tag' if question.tags else 'group'}"


def _settings(question: Question) -> dict[str, str]:
    given = {
        "Grouped by": question.by,
        "Tags": question.tags,
        "Along": question.along,
        "Against": question.against,
        "Near": question.near,
        "Held equal": question.adjust,
        "Clustered by": question.cluster,
    }
    return {name: value for name, value in given.items() if value}


def _overview(result: Keywords, underused: bool) -> list[dict[str, Any]]:
    rows = result.underused() if underused else result.top()
    words = rows.group_by("group").agg(top=pl.struct("term", KIND))
    groups = result.groups.join(words, "group", "left", maintain_order="left")
    holding = pl.col("underused" if underused else "overused")
    return groups.with_columns(pl.col("top").fill_null([]), holding=holding).to_dicts()


def _why_no_excerpts(result: Keywords, excerpts: int) -> str:
    corpus = result._findings.corpus
    if not corpus.has_texts:
        return "The corpus was given as counts, so there are no texts to show."
    if not excerpts:
        return "This page was written without excerpts."
    return f"To stay small, the page quotes no more.{lookup.how_to_read(corpus)}"
