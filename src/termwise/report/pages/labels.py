"""The page and charts of `termwise.label`, on which those of a fitted topic model build."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from termwise.base.arrays import Floats, Ints
from termwise.base.errors import TermwiseError, check_share
from termwise.base.executor import run_each
from termwise.labels.printing import content_grids
from termwise.labels.quality import BURST_SHARE
from termwise.labels.ranking import best_words, used_words
from termwise.labels.result import TABLE_DEPTH, Labels, ranking_of
from termwise.report.charts import basic as charts
from termwise.report.charts import scatters
from termwise.report.charts.figure import filled
from termwise.report.charts.vega import DOUBTFUL, PLAIN, Axis, Spec
from termwise.report.pages import lookup, slider
from termwise.report.views import Page
from termwise.scoring.frex import harmonic
from termwise.text.phrases import PHRASE_DEPTH, without_fragments
from termwise.text.words import WordRules
from termwise.topics.stability import STABLE

ROW_BUDGET = 40_000
_PASSAGE = 500  # characters of a representative document
_MAX_DOCUMENTS = 1_500
_LISTED = 15
_PLOTTED = 40  # words at each weight
_TERM_BUDGET = 30_000
_MIN_USE = 0.1  # the share of a word's uses that makes a topic worth naming


def page(labels: Labels, excerpts: int = 3) -> Page:
    """`excerpts` is how many documents each topic shows; with 0, the page holds no such text."""
    return with_marks(labels, excerpts, None, {})


def with_marks(
    labels: Labels, excerpts: int, is_unstable: pl.Expr | None, seeds: Mapping[str, list[str]]
) -> Page:
    """The page, with what a fitted model knows of its words' stability and its topics' seeds."""
    corpus, topics = labels.corpus, described(labels)
    topics = topics.with_columns(
        warnings=pl.Series(map(_warnings, topics.to_dicts()), dtype=pl.List(pl.String)),
        seeds=pl.Series([seeds.get(name) for name in topics["name"]], dtype=pl.List(pl.String)),
    )
    room = ROW_BUDGET // max(topics.height * len(labels.measures), 1)
    depth = int(np.clip(room, _LISTED, TABLE_DEPTH))
    weights = slider.stops(labels.frequency_weight)
    words, leaders = _leading_words(labels, labels.topics, weights, min(depth, _PLOTTED))
    lists = pl.concat(map(labels.top, slider.depths(depth, _rules(labels))))
    lists = lists.unique(["topic", "measure", "term"], keep="first", maintain_order=True)
    if is_unstable is not None:
        lists = lists.with_columns(stable=pl.when(measure="frex").then(~is_unstable))
    tables = {"topics": topics, "lists": lists, "words": words, **_uses(labels)}
    has_documents = corpus is not None and labels.document_topic is not None
    if excerpts and has_documents:
        tables["quotes"] = _documents(labels, min(excerpts, _MAX_DOCUMENTS // topics.height + 1))
    if not has_documents:
        no_documents = "The model came without its documents."
    else:
        no_documents = "No document uses this topic." if excerpts else "This page quotes none."
    data = {
        "weight": labels.frequency_weight,
        "weights": weights,
        "leaders": leaders,
        "measures": labels.measures,
        "listed": _LISTED,
        "burst": BURST_SHARE,
        "noDocuments": no_documents,
        "omitted": "is in the texts, but not among the model’s words on this page: it may be a "
        f"stop word, or too rare.{lookup.how_to_read(corpus)}",
        "frex": scatters.frequency_exclusivity(),
        "figures": {"quality": quality(labels)} if _has_coherence(labels) else {},
    }
    context = {
        "subject": "Topics",
        "topics": _overview_rows(labels, topics, is_unstable),
        "largest": topics["share"].max(),
        "has_stability": is_unstable is not None,
        "depth": depth,
        "content": content_grids(labels, 7),
    }
    return Page("labels", data | context, tables, data)


def _warnings(topic: dict[str, Any]) -> list[str]:
    stability = topic.get("stability")
    found = {
        "Dead: it has no words of its own": topic["dead"],
        f"Near-duplicate of topic {topic['nearest']}": topic["duplicate"],
        "Unstable: it often did not come back": stability is not None and stability < STABLE,
    }
    return [warning for warning, applies in found.items() if applies]


def _overview_rows(
    labels: Labels, topics: pl.DataFrame, is_unstable: pl.Expr | None
) -> list[dict[str, Any]]:
    kind = pl.when(False if is_unstable is None else is_unstable).then(DOUBTFUL).otherwise(PLAIN)
    best = labels.top(scatters.LEADING_WORDS, "frex").with_columns(kind=kind)
    frex = dict(best.group_by("topic").agg(pl.struct("term", "kind")).iter_rows())
    likeliest = labels.words("prob", 5)
    return [
        topic | {"frex": frex.get(topic["topic"], []), "likeliest": likeliest[topic["topic"]]}
        for topic in topics.to_dicts()
    ]


def _uses(labels: Labels) -> dict[str, pl.DataFrame]:
    """The commonest `terms`, and for each the topics that have the largest shares of its uses."""
    ranking = ranking_of(labels)
    room = min(_TERM_BUDGET, 10_000_000 // len(labels.numbers))
    words = np.sort(np.argsort(-ranking.word_counts, kind="stable")[:room])
    sizes = dict(labels.quality.select("topic", pl.col("share").fill_null(1)).iter_rows())
    uses = np.array(ranking.matrix.map(lambda row: ranking.matrix.row(row)[words]))
    uses *= np.array([sizes.get(topic, 1 / len(uses)) for topic in labels.numbers])[:, None]
    uses /= np.maximum(uses.sum(axis=0), 1e-300)
    places, rows = np.nonzero((uses >= np.minimum(uses.max(axis=0), _MIN_USE)).T & (uses.T > 0))
    table = pl.DataFrame(
        {"word": places, "topic": np.array(labels.numbers)[rows], "share": uses[rows, places]}
    )
    table = table.sort("word", -pl.col("share")).with_columns(pl.col("share").round(2))
    return {"terms": ranking.terms[words].alias("term").to_frame(), "uses": table}


def one_topic(labels: Labels, topic: Any) -> dict[str, Any]:
    return described(labels.select([topic])).row(0, named=True)


def described(labels: Labels) -> pl.DataFrame:
    """`quality`, with a `label` for each topic: its number, and its name or its best words."""
    words, names = labels.words(n=3), labels.names
    short = [f"{topic}: {names.get(topic) or ', '.join(words[topic])}" for topic in labels.topics]
    return labels.quality.with_columns(label=pl.Series(short, dtype=pl.String))


def _leading_words(
    labels: Labels, topics: list[int], weights: list[float], depth: int
) -> tuple[pl.DataFrame, list[list[list[int]]]]:
    """The words that lead at any weight; and for each topic and weight, their places among its."""
    ranking, rules = ranking_of(labels), _rules(labels)
    rows, alphabet = {topic: row for row, topic in enumerate(labels.numbers)}, ranking.alphabet

    def lead(topic: int) -> tuple[pl.DataFrame, list[list[int]]]:
        if topic not in rows:
            return pl.DataFrame(schema=_WORD_COLUMNS), [[] for _ in weights]
        used = used_words(ranking.matrix.row(rows[topic]))
        used = np.arange(len(alphabet)) if used is None else used
        frequency, exclusivity = (ranks[used] for ranks in ranking.frex.ranks(rows[topic]))
        terms = ranking.terms[used]
        lists = [
            _best(harmonic(frequency, exclusivity, weight), terms, alphabet[used], depth, rules)
            for weight in weights
        ]
        kept = np.unique(np.concatenate(lists))
        gaps = 1 - frequency[kept], 1 - exclusivity[kept]
        columns = [np.full(len(kept), topic), terms[kept].to_list(), *gaps]
        places = [kept.searchsorted(best).tolist() for best in lists]
        return pl.DataFrame(columns, _WORD_COLUMNS, orient="col"), places

    found = run_each(lead, topics)
    return pl.concat(words for words, _ in found), [lists for _, lists in found]


def _rules(labels: Labels) -> WordRules | None:
    return None if labels.corpus is None else labels.corpus.rules


def _best(
    scores: Floats, terms: pl.Series, alphabet: Ints, n: int, rules: WordRules | None
) -> Ints:
    """The positions of the `n` best terms, less the fragments of phrases."""
    if rules is None or rules.ngrams == 1:
        return best_words(scores, None, n, alphabet)
    best = best_words(scores, None, n * PHRASE_DEPTH, alphabet)
    places = dict(zip(terms[best], best, strict=True))
    kept = dict.fromkeys(
        term
        for depth in slider.depths(n, rules)
        for term in without_fragments([*places][: depth * PHRASE_DEPTH], depth, rules)
    )
    return np.array([places[term] for term in kept][:n], np.int64)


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
    figures = [pl.col(name).round(2) for name in ("semantic_coherence", "exclusivity")]
    rows = topics.select(
        id="topic",
        x="semantic_coherence",
        y="exclusivity",
        tip=pl.format("{}\ncoherence {}\nexclusivity {}", "label", *figures),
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
    words, leaders = _leading_words(
        one, one.topics[:1], [float(weight), *slider.stops(0)], _PLOTTED
    )
    ranks = {place: rank for rank, place in enumerate(leaders[0][0], 1)}
    rows = words.select(
        label="term",
        frequency=1 - pl.col("frequency_gap"),
        exclusivity=1 - pl.col("exclusivity_gap"),
        rank=pl.Series([ranks.get(place) for place in range(words.height)], dtype=pl.Int64),
        kind=PLAIN,
    )
    spec = scatters.frequency_exclusivity()
    return filled(spec, rows, f"Topic {described(one)['label'][0]}", weight=float(weight))


def _overview(labels: Labels) -> Spec:
    """Shares where they are known, which a bare matrix does not tell."""
    return frex(labels) if labels.quality["share"].is_null().all() else shares(labels)


CHARTS: dict[str, Any] = {"overview": _overview, "shares": shares, "quality": quality, "frex": frex}
