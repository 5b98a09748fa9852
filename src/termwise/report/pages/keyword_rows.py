"""The part of a keywords result that a page holds. Budgets bound its size, whatever the corpus."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from termwise.keyness.examples import choose_documents
from termwise.keyness.findings import Findings
from termwise.keyness.trends import trend
from termwise.report.charts.figure import verdict
from termwise.report.charts.scatters import LEADING_WORDS
from termwise.report.charts.vega import CONTRARY, PLAIN
from termwise.report.pages import about, slider

ROW_BUDGET = 64_000
LEADER_BUDGET = 3_000  # at each weight
EXCERPT_BUDGET = 9_000
TREND_BUDGET = 6_000
SMALL_CORPUS = 400_000  # words; its excerpts overlap, so that many more take little room
_SMALL_EXCERPT_BUDGET = 75_000
_ROWS_AN_EXCERPT = 3  # in bytes: room that rows leave goes to excerpts
_DEEPEST = 100
_MAX_GROUPS = 100  # for one word
_HOLDING_WEIGHT, _MAIN_GROUP_WEIGHT = 3, 20
_KEYS = ["group", "word"]

KIND = verdict("log_ratio")


@dataclass(frozen=True)
class PageRows:
    """Some of a result's `rows`, by word, and the lists that lead at each weight.

    Rows gain their `best_place` in any list, their `group_rank` among the groups that use the word,
    and a `priority` for how likely the word is to be looked up. A word is `complete` if the page
    has all its rows.
    """

    rows: pl.DataFrame
    leaders: list[pl.DataFrame]
    avoided: pl.DataFrame


def leading(
    findings: Findings, n: int, weight: float | None = None, underused: bool = False
) -> pl.DataFrame:
    """Each group's `n` best words, with their `place`. The first ten are the terminal's ten."""
    depths = slider.depths(n, findings.corpus.rules)
    lists = [findings.top_rows(depth, underused, weight).select(_KEYS) for depth in depths]
    rows = pl.concat(lists).unique(maintain_order=True)
    rows = rows.with_columns(place=pl.int_range(1, pl.len() + 1).over("group"))
    return rows.filter(pl.col("place") <= n)


def select(findings: Findings, weights: list[float], underused: bool) -> PageRows:
    """The lists at each weight, and as many other rows as the budget allows."""
    depth = int(np.clip(LEADER_BUDGET // len(findings.design.shown), LEADING_WORDS, _DEEPEST))
    leaders = [leading(findings, depth, weight) for weight in weights]
    avoided = leading(findings, depth, underused=True)
    favoured = leaders[weights.index(findings.frequency_weight)]
    later = pl.concat([*leaders, avoided]).with_columns(pl.col("place") + _DEEPEST)
    best_places = pl.concat([avoided if underused else favoured, later]).group_by(_KEYS).min()
    rows = findings.rows.with_columns(KIND).join(
        best_places.rename({"place": "best_place"}), _KEYS, "left", maintain_order="left"
    )
    rows = _within_budget(rows, ROW_BUDGET - best_places.height).sort("word", "group")
    # What the list passes over, before its last word, is a fragment of a phrase.
    last_listed = pl.col("rank").filter(pl.col("place").is_not_null()).max().over("group")
    rows = rows.join(favoured, _KEYS, "left", maintain_order="left").with_columns(
        fragment=pl.col("place").is_null() & pl.col("favoured") & (pl.col("rank") < last_listed),
    )
    return PageRows(rows.drop("place"), leaders, avoided)


def _within_budget(rows: pl.DataFrame, room: int) -> pl.DataFrame:
    """The listed rows, and `room` others, for the words of highest priority.

    A third of the room gives many words their main group. The rest gives fewer all their groups.
    """
    is_listed, stands_out = pl.col("best_place").is_not_null(), pl.col("kind") <= CONTRARY
    weight = pl.when((stands_out | is_listed).any()).then(_HOLDING_WEIGHT).otherwise(1)
    words = rows.group_by("word").agg(
        is_first=(pl.col("best_place") <= 2 * LEADING_WORDS).any(),
        priority=pl.col("documents").sum() * weight,
        size=pl.len(),
        cost=(~is_listed).sum().clip(0, _MAX_GROUPS),
    )
    words = words.sort("is_first", "priority", "word", descending=[True, True, False])
    singles = 0 if words["cost"].sum() <= room else room // 3
    words = words.with_columns(
        groups=pl.when(pl.col("cost").cum_sum() <= room - singles)
        .then(_MAX_GROUPS)
        .otherwise(pl.int_range(pl.len()) < singles)
    )
    rows = rows.join(words, "word", maintain_order="left")
    rows = rows.filter(is_listed | (pl.col("groups") > 0))
    claim = pl.struct(pl.col("kind") == PLAIN, "count")  # a group in which it holds comes first
    rows = rows.with_columns(group_rank=claim.rank("ordinal", descending=True).over("word"))
    rows = rows.filter(is_listed | (pl.col("group_rank") <= pl.col("groups")))
    return rows.with_columns(complete=pl.len().over("word") == pl.col("size"))


def trends(findings: Findings, rows: pl.DataFrame) -> pl.DataFrame:
    """The trends of the words likeliest to be read, each under its family's first `group`."""
    is_listed = (pl.col("best_place") <= _DEEPEST).fill_null(False)
    wanted = rows.sort(is_listed, "priority", descending=True, maintain_order=True)
    firsts = {one: family.start for family in findings.design.families for one in family}
    wanted = wanted.select(pl.col("group").replace_strict(firsts), "word")
    return trend(findings, wanted.unique(maintain_order=True).head(TREND_BUDGET))


def excerpts(findings: Findings, rows: pl.DataFrame, most: int) -> pl.DataFrame:
    """`parts` of texts, every second one being the word, for the rows at each `place`.

    The overview's words get the `most`. Then each listed row gets one, and then the rows in most
    documents, above all in a word's main group. What room is left is shared evenly.
    """
    corpus, best_place = findings.corpus, pl.col("best_place")
    budget = EXCERPT_BUDGET + max(ROW_BUDGET - rows.height, 0) // _ROWS_AN_EXCERPT
    if corpus.lengths.sum() <= SMALL_CORPUS:
        budget = _SMALL_EXCERPT_BUDGET
    rows = rows.with_row_index("place").filter(pl.col("count") > 0)
    is_first = (best_place <= LEADING_WORDS).fill_null(False)
    first = rows.filter(is_first).height
    for_first = min(most, max(2, budget // max(2 * first, 1)))
    room = max(budget - first * for_first, 0)
    for_others = min(most, max(1, room // max(rows.height - first, 1)))
    weight = pl.when(pl.col("group_rank") == 1).then(_MAIN_GROUP_WEIGHT).otherwise(1)
    order = is_first, (best_place <= _DEEPEST).fill_null(False), pl.col("documents") * weight
    wanted = rows.sort(order, descending=True, maintain_order=True).head(first + room)
    wanted = wanted.select(
        pl.col(_KEYS).cast(pl.Int32),
        "place",
        allowed=pl.when(is_first).then(for_first).otherwise(for_others),
    )
    chosen = choose_documents(corpus, findings.design, wanted, max(for_first, for_others))
    chosen = chosen.join(wanted, _KEYS, maintain_order="left")
    chosen = chosen.filter(pl.int_range(pl.len()).over("place") < pl.col("allowed"))
    # Excerpts of one document compress well side by side.
    chosen = chosen.sort("document", "place")
    documents = chosen["document"].to_numpy()
    parts = [
        about.in_parts(one.text, one.spans, one.cut_before, one.cut_after)
        for one in corpus.excerpts(documents, chosen["word"].to_numpy())
    ]
    return corpus.identify(documents).with_columns(
        chosen["place"], parts=pl.Series(parts, dtype=pl.List(pl.String))
    )
