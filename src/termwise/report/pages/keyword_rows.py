"""The part of a keywords result that a page holds. Budgets bound its size, whatever the corpus."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from termwise.base.arrays import Floats, Ints
from termwise.keyness.examples import choose_documents
from termwise.keyness.findings import Findings
from termwise.keyness.ranking import TIED_DIGITS
from termwise.report.charts.figure import verdict
from termwise.report.charts.scatters import LEADING_WORDS
from termwise.report.charts.vega import CONTRARY
from termwise.report.pages import about, slider

ROW_BUDGET = 36_000
EXCERPT_BUDGET = 6_600
RATE_BUDGET = 250_000
_DEEPEST = 100

KIND = verdict("log_ratio")


@dataclass(frozen=True)
class PageRows:
    """`rows` are some of the result's, each group's together with the likeliest to be read first.

    `leaders` has, for each group and weight, the places among its rows of its `depth` best words.
    """

    rows: pl.DataFrame
    leaders: list[Ints]
    totals: list[int]  # each group's rows in the whole table
    depth: int


def select(
    findings: Findings, groups: list[int], weights: list[float], underused: bool = False
) -> PageRows:
    """Keep the words that lead at any weight; then those that hold; then the best of the rest."""
    everything = findings.rows.with_columns(KIND)
    bounds = everything["group"].to_numpy().searchsorted(np.add.outer(groups, [0, 1]))
    totals = np.diff(bounds).ravel().tolist()
    quota = _fair_share(totals, ROW_BUDGET)
    depth = int(np.clip(ROW_BUDGET // len(groups) // 12, LEADING_WORDS, _DEEPEST))
    alphabet = findings.corpus.terms.rank("ordinal").to_numpy()
    avoided = findings.top_rows(depth, underused=True).select("group", "word", avoided="rank")
    everything = everything.join(avoided, ["group", "word"], "left", maintain_order="left")
    # With phrases, the overview passes over fragments, and so reaches deeper than its length.
    headline = findings.top_rows(LEADING_WORDS, underused).select(
        "group", "word", headline=pl.int_range(1, pl.len() + 1).over("group")
    )
    everything = everything.join(headline, ["group", "word"], "left", maintain_order="left")
    names = ("word", "rank", "count", "kind", "avoided", "headline", "frequency", "exclusivity")
    columns = {name: everything[name].to_numpy() for name in names}

    kept, turns, leaders = [], [], []
    for start, stop in bounds:
        word, rank, count, kind, avoidance, place, frequency, exclusivity = (
            columns[name][start:stop] for name in names
        )
        used, lists = np.flatnonzero(count > 0), np.empty((0, 0), np.int64)
        if weights:
            ranks = frequency[used], exclusivity[used], alphabet[word[used]]
            lists = used[slider.leaders(*ranks, weights, depth, TIED_DIGITS)]
        elsewhere = slider.best_places(lists, len(word))
        listed = np.where(count > 0, rank, np.inf)
        if underused:
            turn = np.fmin(avoidance, 3 * np.minimum(listed, elsewhere))
        else:
            avoidance = np.where(kind == CONTRARY, avoidance, np.nan)
            turn = np.fmin(listed, 3 * np.fmin(avoidance, elsewhere))
        turn = np.fmin(turn, place)
        needed = np.fmin.reduce([listed, elsewhere, avoidance, place]) <= depth
        need = np.where(needed, 0, np.where(kind <= CONTRARY, 1, 2))
        chosen = np.lexsort((rank, need))[: max(quota, needed.sum())]
        chosen = chosen[np.argsort(turn[chosen], kind="stable")]
        kept.append(start + chosen)
        turns.append(turn[chosen])
        leaders.append(_places(chosen, len(word))[lists])
    rows = everything[np.concatenate(kept)].with_columns(turn=np.concatenate(turns))
    return PageRows(rows, leaders, totals, depth)


def _fair_share(sizes: list[int], budget: int) -> int:
    """The cap on each size that brings their sum within the budget."""
    for place, size in enumerate(sorted(sizes)):
        if size > (share := budget // (len(sizes) - place)):
            return share
        budget -= size
    return max(sizes, default=0)


def _places(chosen: Ints, size: int) -> Ints:
    places = np.full(size, -1)
    places[chosen] = np.arange(len(chosen))
    return places


def rates(findings: Findings, rows: pl.DataFrame) -> tuple[pl.DataFrame, int]:
    """The `count` of each of these words in each sibling `group`, highest rate first; and the
    most groups that are given for one word."""
    families = np.zeros(len(findings.design.names), np.int64)
    for family in findings.design.families:
        families[family.start : family.stop] = family.start

    def keyed(table: pl.DataFrame) -> pl.DataFrame:
        family: Floats = families[table["group"].to_numpy()]
        return table.with_columns(
            key=family * len(findings.corpus.terms) + table["word"].to_numpy()
        )

    cells = keyed(
        findings.rows.select("word", "group", "count", "rate").filter(pl.col("count") > 0)
    )
    cells = cells.join(keyed(rows.select("word", "group")), "key", "semi")
    cells = cells.sort("key", "rate", "group", descending=[False, True, False])
    sizes = cells["key"].rle().struct.field("len").to_list()
    most = max(_fair_share(sizes, RATE_BUDGET), 5)
    cells = cells.filter(pl.int_range(pl.len()).over("key") < most)
    return cells.select("word", "group", "count"), most


def excerpts(findings: Findings, rows: pl.DataFrame, each: int) -> pl.DataFrame:
    """`parts` of texts, every second one being the word, for the rows likeliest to be read."""
    corpus = findings.corpus
    rows = rows.with_row_index("place").filter(pl.col("count") > 0)
    # Every word of the overview gets its excerpts, though with many groups it gets fewer.
    leading = rows.filter(pl.col("turn") <= LEADING_WORDS).height
    each = min(each, max(2, EXCERPT_BUDGET // max(leading, 1)))
    wanted = rows.sort("turn", "group", "place").head(max(leading, EXCERPT_BUDGET // each))
    chosen = choose_documents(corpus, findings.design, wanted, each)
    documents = chosen["document"].to_numpy()
    parts = []
    for excerpt in corpus.excerpts(documents, chosen["word"].to_numpy()):
        pieces = about.in_parts(excerpt.text, excerpt.spans)
        pieces[0] = "…" * excerpt.cut_before + pieces[0]
        pieces[-1] += "…" * excerpt.cut_after
        parts.append(pieces)
    keys = wanted.select(pl.col("group", "word").cast(pl.Int32), "place")
    places = chosen.join(keys, ["group", "word"], maintain_order="left")["place"]
    return corpus.identify(documents).with_columns(
        places, parts=pl.Series(parts, dtype=pl.List(pl.String))
    )
