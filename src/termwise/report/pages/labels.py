"""The page and charts of `termwise.label`, on which those of a fitted topic model build."""

from typing import Any

import numpy as np
import polars as pl

from termwise.base.errors import TermwiseError, check_share
from termwise.base.executor import run_each
from termwise.labels.evidence import BURST_SHARE
from termwise.labels.ranking import used_words
from termwise.labels.result import TABLE_DEPTH, Labels, ranking_of
from termwise.report.charts import basic as charts
from termwise.report.charts import scatters
from termwise.report.charts.figure import filled
from termwise.report.charts.vega import DOUBTFUL, PLAIN, Axis, Spec
from termwise.report.pages import slider
from termwise.report.views import Page

ROW_BUDGET = 40_000
_PASSAGE = 500  # characters of a representative document
_MOST_DOCUMENTS = 1_500
_LISTED = 15
_OVERVIEW_WORDS = 8


def page(labels: Labels, excerpts: int = 3) -> Page:
    """`excerpts` is how many documents each topic shows; with 0, the page holds no such text."""
    corpus, topics = labels.corpus, described(labels)
    room = ROW_BUDGET // max(topics.height * len(labels.measures), 1)
    depth = int(np.clip(room, _LISTED, TABLE_DEPTH))
    weights = slider.stops(labels.frequency_weight)
    words, leaders = _leading_words(labels, labels.topics, weights, min(depth, 40))
    tables = {"topics": topics, "lists": labels.top(depth), "words": words}
    if excerpts and corpus is not None and labels.document_topic is not None:
        tables["quotes"] = _documents(labels, min(excerpts, _MOST_DOCUMENTS // topics.height + 1))
    figures = {"quality": quality(labels)} if _has_coherence(labels) else {}
    data = {
        "weight": labels.frequency_weight,
        "weights": weights,
        "leaders": leaders,
        "measures": labels.measures,
        "listed": _LISTED,
        "burst": BURST_SHARE,
        "hasCorpus": corpus is not None,
        "frex": scatters.frequency_exclusivity(len(labels.vocabulary)),
        "figures": figures,
    }
    frex, likeliest = (labels.words(measure, _OVERVIEW_WORDS) for measure in ("frex", "prob"))
    context = {
        "subject": "Topics",
        "topics": [
            topic | {"frex": frex[topic["topic"]], "likeliest": likeliest[topic["topic"]]}
            for topic in topics.to_dicts()
        ],
        "largest": topics["share"].max(),
        "depth": depth,
        "shrunk": labels.word_counts is not None,
    }
    return Page("labels", data | context, tables, data)


def described(labels: Labels) -> pl.DataFrame:
    """`quality`, with a `label` for each topic: its number, and its name or its best words."""
    words, names = labels.words(n=3), labels.names
    short = [f"{topic}: {names.get(topic) or ', '.join(words[topic])}" for topic in labels.topics]
    return labels.quality.with_columns(label=pl.Series(short, dtype=pl.String))


def _leading_words(
    labels: Labels, topics: list[int], weights: list[float], depth: int
) -> tuple[pl.DataFrame, list[list[list[int]]]]:
    """The words that lead at any weight; and for each topic and weight, their places among its."""
    ranking = ranking_of(labels)
    rows, alphabet = {topic: row for row, topic in enumerate(labels.numbers)}, ranking.alphabet

    def lead(topic: int) -> tuple[pl.DataFrame, list[list[int]]]:
        if topic not in rows:
            return pl.DataFrame(schema=_WORD_COLUMNS), [[] for _ in weights]
        used = used_words(ranking.matrix.row(rows[topic]))
        used = np.arange(len(alphabet)) if used is None else used
        frequency, exclusivity = (ranks[used] for ranks in ranking.frex.ranks(rows[topic]))
        lists = slider.leaders(frequency, exclusivity, alphabet[used], weights, depth)
        kept = np.unique(lists)
        gaps = 1 - frequency[kept], 1 - exclusivity[kept]
        columns = [np.full(len(kept), topic), ranking.terms[used[kept]].to_list(), *gaps]
        return pl.DataFrame(columns, _WORD_COLUMNS, orient="col"), kept.searchsorted(lists).tolist()

    found = run_each(lead, topics)
    return pl.concat(words for words, _ in found), [lists for _, lists in found]


# Distances from the top keep their digits when they are rounded.
_WORD_COLUMNS = pl.Schema(
    {"topic": int, "term": str, "frequency_gap": float, "exclusivity_gap": float}
)


def _documents(labels: Labels, each: int) -> pl.DataFrame:
    found = labels.documents(each)
    if "text" not in found.columns:
        return found
    text = pl.col("text").str.slice(0, 20 * _PASSAGE).str.replace_all(r"\s+", " ")
    cut = text.str.slice(0, _PASSAGE).str.replace(r" \S{0,30}$", "") + "…"
    shown = pl.when(text.str.len_chars() > _PASSAGE).then(cut).otherwise(text)
    return found.with_columns(text=shown)


def _has_coherence(labels: Labels) -> bool:
    return bool(labels.quality["semantic_coherence"].is_not_null().any())


def shares(labels: Labels) -> Spec:
    topics = described(labels.by_size()).drop_nulls("share")
    rows = topics.select(
        "label",
        value="share",
        text=pl.Series([f"{share:.1%}" for share in topics["share"]]),
        kind=PLAIN,
    )
    return filled(charts.bars(Axis("Share of the corpus", "~%")), rows, "Topic shares")


def quality(labels: Labels) -> Spec:
    if not _has_coherence(labels):
        raise TermwiseError("Coherence needs the documents: give `corpus=`.")
    first = {topic: " ".join(words) for topic, words in labels.words(n=1).items()} | labels.names
    topics = described(labels).drop_nulls(["semantic_coherence", "exclusivity"])
    rows = topics.select(
        id="topic",
        x="semantic_coherence",
        y="exclusivity",
        tip="label",
        label=pl.Series([f"{topic}: {first[topic]}" for topic in topics["topic"]]),
        rank=pl.col("share").fill_null(0).rank("ordinal", descending=True),
        kind=pl.when(pl.col("dead") | pl.col("duplicate")).then(DOUBTFUL).otherwise(PLAIN),
    )
    axes = Axis("Coherence: top words occur together →"), Axis("Exclusivity: words of its own →")
    kinds = ("Topic", "", "Dead or near-duplicate") if (rows["kind"] == DOUBTFUL).any() else ()
    return filled(scatters.scatter(*axes, kinds), rows, "Coherence against exclusivity")


def frex(labels: Labels, topic: Any = None, frequency_weight: float | None = None) -> Spec:
    weight = labels.frequency_weight if frequency_weight is None else frequency_weight
    check_share("frequency_weight", weight)
    one = labels.select(labels.topics[0] if topic is None else [topic])
    words, leaders = _leading_words(one, one.topics[:1], [float(weight), *slider.stops(0)], 40)
    ranks = {place: rank for rank, place in enumerate(leaders[0][0], 1)}
    rows = words.select(
        label="term",
        frequency=1 - pl.col("frequency_gap"),
        exclusivity=1 - pl.col("exclusivity_gap"),
        rank=pl.Series([ranks.get(place) for place in range(words.height)], dtype=pl.Int64),
        kind=PLAIN,
    )
    spec = scatters.frequency_exclusivity(len(labels.vocabulary))
    return filled(spec, rows, f"Topic {described(one)['label'][0]}", weight=float(weight))


def _overview(labels: Labels) -> Spec:
    """Shares where they are known, which a bare matrix does not tell."""
    return frex(labels) if labels.quality["share"].is_null().all() else shares(labels)


CHARTS: dict[str, Any] = {"overview": _overview, "shares": shares, "quality": quality, "frex": frex}
