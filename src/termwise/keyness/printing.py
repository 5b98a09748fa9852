"""Keywords as tables for people to read."""

import math
from typing import Any

import polars as pl

from termwise.base.discoveries import FALSE_DISCOVERY_RATE, HOLDS, q_text
from termwise.base.display import Grid, counted
from termwise.keyness.design import Question
from termwise.keyness.findings import Findings
from termwise.keyness.headings import comparison, falls, heading, per_unit

Row = dict[str, Any]

_DETAILED_GROUPS = 3  # up to this many groups get a table each
_FEW_GROUPS, _MAX_GROUPS = 30, 100  # beyond the first, untested groups get no line
_LIST_ROWS = 100  # up to this many, a dictionary shows every list for every group
_COUNTS = ("count", "documents", "count_elsewhere", "documents_elsewhere")
_SCORES = {
    "loglog": "FREX, from 0 to 1: high for a word that is both widely used and exclusive",
    "counts": "FREX on raw counts, from 0 to 1: high for a word both frequent and exclusive",
    "g2": "Dunning's G2",
    "chi2": "Pearson's chi-squared",
    "log-odds": "the z-score of the log odds",
    "tfidf": "class-based TF-IDF",
}
_RATE = f"{FALSE_DISCOVERY_RATE:.0%} false discovery rate"
_HOLDING = f"A word holds if chance is an unlikely cause, at a {_RATE}"
_LIMIT = f"(q at most {FALSE_DISCOVERY_RATE})"


def keyword_grids(findings: Findings, shown: pl.DataFrame, underused: bool = False) -> list[Grid]:
    """`shown` are rows of the table."""
    question, terms = findings.design.question, findings.corpus.terms
    is_small = len(terms) * findings.groups.height <= _LIST_ROWS
    if findings.corpus.rules.dictionary and is_small and not (underused or question.along):
        return [_every_list(findings)]
    direction = "underused" if underused else "overused"
    groups = findings.groups.with_columns(holding=direction).rows(named=True)
    words: dict[str, list[Row]] = {group["group"]: [] for group in groups}
    for row in shown.with_columns(holds=HOLDS).iter_rows(named=True):
        words[row["group"]].append(row)
    if len(groups) > _DETAILED_GROUPS:
        return [_overview(findings, groups, words, underused)]
    return [
        _details(findings, group, words[group["group"]], underused, last=group is groups[-1])
        for group in groups
    ]


def _every_list(findings: Findings) -> Grid:
    question, groups = findings.design.question, findings.groups.rows(named=True)
    table = findings.as_table(findings.rows).with_columns(holds=HOLDS)
    rows = table.rows_by_key(["term", "group"], named=True, unique=True)
    lines = []
    for term in findings.corpus.terms:
        for group in groups:
            cells = ["0", "0", "0.00", "", "", "", "", "no" if group["tested"] else "untested"]
            if row := rows.get((term, group["group"])):
                cells = [f"{row[name]:,}" for name in ("count", "documents")]
                cells += [f"{1000 * row[name]:.2f}" for name in ("rate", "rate_elsewhere")]
                cells += _test(row, question)
                if row["holds"]:
                    cells[-1] = "more" if row["log_ratio"] > 0 else "less"
            lines.append([term if group is groups[0] else "", group["group"], *cells])
    numeric = ["Count", "Docs", "Rate", "Other rate", "Log2 ratio", "95% interval", "q"]
    title = comparison(question, findings.groups)
    caption = (
        'Rates are per 1,000 words, and "Other" is the side compared with. A log2 ratio of 1 is '
        f"twice as often. {_HOLDING.replace('word', 'difference')} {_LIMIT}."
    )
    return Grid(["List", "Group", *numeric, "Holds"], lines, title, caption, numeric)


def _overview(
    findings: Findings, groups: list[Row], words: dict[str, list[Row]], underused: bool
) -> Grid:
    question, shown = findings.design.question, groups
    listing = "Words" if question.along else f"Words that it {'avoids' if underused else 'favours'}"
    header = ["Group", "Docs", "Hold", listing]
    caption = f'{_HOLDING}. "Hold" counts those; a word in (brackets) does not hold.'
    if len(groups) > _FEW_GROUPS:  # such as speakers, of whom most are too small to test
        shown = [group for group in groups if group["tested"]] or groups
        if len(groups) > min(len(shown), _MAX_GROUPS) and not question.ordered:
            shown = sorted(shown, key=lambda group: -group["documents"])
        shown = shown[:_MAX_GROUPS]
    if hidden := len(groups) - len(shown):
        caption += f" Not shown: {counted(hidden, 'more group')}. `target=` shows one."
    lines = [
        [
            group["group"],
            f"{group['documents']:,}",
            f"{group['holding']:,}" if group["tested"] else "untested",
            _word_list(words[group["group"]]),
        ]
        for group in shown
    ]
    title = comparison(question, findings.groups)
    if not any(group["tested"] for group in groups):
        title += " None is large enough to test."
    elif not any(group["holding"] for group in groups):
        title += " No word holds, so every list could be chance."
    return Grid(header, lines, title, caption, numeric=header[1:3])


def _word_list(rows: list[Row]) -> str:
    separator = ", " if any(" " in row["term"] for row in rows) else " "
    return (
        separator.join(
            row["term"] if row["holds"] or row["q_value"] is None else f"({row['term']})"
            for row in rows
        )
        or "none"
    )


def _details(findings: Findings, group: Row, rows: list[Row], underused: bool, last: bool) -> Grid:
    question = findings.design.question
    unit = question.along if question.per == "1" else question.per
    effect = f"Change per {unit}" if question.along else "Log2 ratio"
    header = [
        "",
        "List" if findings.corpus.rules.dictionary else "Word",
        "Score",
        "Count",
        "Docs",
        "Other count",
        "Other docs",
        effect,
    ]
    header += ["95% interval", "q", "Holds"]
    title = heading(question, group, underused)
    if not rows:
        title += ". There are none."
    elif not group["tested"]:
        title += ". These are not tested."
    elif not group["holding"]:
        title += ". None holds, so all could be chance."
    digits = {"loglog": ".3f", "counts": ".3f", "tfidf": ".5f"}.get(findings.method, ",.1f")
    lines = [
        [str(row["rank"]), row["term"], f"{row['score']:z{digits}}"]
        + ["" if row[name] is None else f"{row[name]:,}" for name in _COUNTS]
        + _test(row, question)
        for row in rows
    ]
    sentences = [] if question.along or question.adjust else _contrary_rates(group, rows)
    if last:
        sentences += _legend(question, findings.method)
    numeric = [name for name in header if name not in ("List", "Word", "Holds")]
    return Grid(header, lines, title, " ".join(sentences), numeric)


def _test(row: Row, question: Question) -> list[str]:
    if row["q_value"] is None:
        return ["", "", "", "untested"]
    effects = [row["log_ratio"], row["log_ratio_low"], row["log_ratio_high"]]
    if question.along:
        effects = (
            [-effects[0], -effects[2], -effects[1]] if falls(question, row["group"]) else effects
        )
    effect, low, high = (_change(one) if question.along else f"{one:z.1f}" for one in effects)
    return [effect, f"{low} to {high}", q_text(row["q_value"]), "yes" if row["holds"] else "no"]


def _change(log_ratio: float) -> str:
    """A change in a rate: a percentage, or a factor where it is large."""
    if abs(log_ratio) > 20:
        return "inf" if log_ratio > 0 else "-100%"
    if abs(log_ratio) > math.log2(10):
        return f"{'×' if log_ratio > 0 else '÷'}{2 ** abs(log_ratio):,.0f}"
    change = 2**log_ratio - 1
    return f"{change:+z,.{(abs(change) < 0.1) + (abs(change) < 0.001)}%}"


def _contrary_rates(group: Row, rows: list[Row]) -> list[str]:
    """Explain each word whose raw rates point against its log ratio."""
    contrary = [
        f"{row['term']!r} is in {row['documents'] / group['documents']:.1%} of documents here and "
        f"{row['documents_elsewhere'] / group['documents_elsewhere']:.1%} elsewhere"
        for row in rows
        if (row["log_ratio"] or 0) * (row["rate"] - row["rate_elsewhere"]) < 0
        and row["documents_elsewhere"] is not None
    ]
    if not contrary:
        return []
    return [
        f"Raw rates, which a few documents can sway, point the other way: {'; '.join(contrary)}."
    ]


def _legend(question: Question, method: str) -> list[str]:
    effect = 'A log2 ratio of 1 is twice as often. "Other" is the side compared with.'
    if question.along:
        effect = (
            f"Change is in the word's rate, for each {per_unit(question)}. Counts are for the "
            'documents on the side of the mean where it is commoner, and "Other" for the rest.'
        )
    return [
        f"Score is {_SCORES[method]}.",
        effect,
        f"{_HOLDING} {_LIMIT}.",
    ]


def example_grids(examples: pl.DataFrame) -> list[Grid]:
    """A table for each group, with the word marked «so» in each excerpt."""
    label = "id" if "id" in examples.columns else "row"
    grids = []
    for (group,), part in examples.group_by("group", maintain_order=True):
        lines = []
        for term, source, text, spans in part.select("term", label, "text", "spans").iter_rows():
            for start, end in reversed(spans):
                text = f"{text[:start]}«{text[start:end]}»{text[end:]}"
            lines.append([term, str(source), " ".join(text.split())])
        grids.append(Grid(["Word", label.title(), "In context"], lines, f"Examples from {group}"))
    return grids
