"""Labels as tables for people to read."""

from typing import TYPE_CHECKING

import polars as pl

from termwise.base.display import Grid
from termwise.labels.quality import BURST_SHARE

if TYPE_CHECKING:
    from termwise.labels.result import Labels

_TITLES = {
    "prob": "Highest prob",
    "frex": "FREX",
    "lift": "Lift",
    "score": "Score",
    "robust_frex": "Robust FREX",
}
_CONTENT_LISTS = {
    "topic": ("Words of each topic, at every level", ["Topic"]),
    "level": ("Words of each level, in every topic", ["Level"]),
    "interaction": ("Words of a topic at one level", ["Topic", "Level"]),
}
_EXCERPT = 240


def label_grids(labels: "Labels", top: int = 7, documents: int = 0) -> list[Grid]:
    """The labels and the topics' quality; and representative documents, if asked for."""
    grids = [word_grid(labels, top), *content_grids(labels, top), quality_grid(labels)]
    return [*grids, document_grid(labels, documents)] if documents else grids


def topic_headings(labels: "Labels", words: int = 0) -> dict[int, str]:
    """Each topic's number, and its name or else its first `words` words."""
    first, names = labels.words(n=words) if words else {}, labels.names
    return {
        topic: f"{topic} {names.get(topic) or ', '.join(first.get(topic, ()))}".rstrip()
        for topic in labels.topics
    }


def word_grid(labels: "Labels", top: int) -> Grid:
    # A dead topic's words are noise, and HDP can have over a hundred such topics.
    living = labels.quality.filter(~pl.col("dead"))["topic"].to_list()
    table, word = labels.top(top, topics=living or None), pl.col("term")
    if labels.corpus is not None:
        is_burst = pl.col("top_document_share") >= BURST_SHARE
        word = pl.when(is_burst).then(word + "*").otherwise(word)
    table = table.with_columns(shown=word)
    lines = table.group_by("topic", "measure", maintain_order=True).agg("shown")
    headings, rows = topic_headings(labels), []
    for topic, measure, words in lines.iter_rows():
        rows.append([headings.pop(topic, ""), _TITLES[measure], ", ".join(words)])
    marked = (table["shown"] != table["term"]).any()
    caption = "* One document holds half or more of this word's count." if marked else ""
    return Grid(["Topic", "Measure", "Words"], rows, caption=caption)


def content_grids(labels: "Labels", top: int) -> list[Grid]:
    """stm's three lists, for a model with a content covariate. Any other has none."""
    if labels._content is None:
        return []
    table = labels.content_words(top).select(
        "kind",
        Topic=pl.col("topic").replace_strict(topic_headings(labels), return_dtype=pl.String),
        Level="level",
        Words="term",
    )
    grids = []
    for kind, (title, keys) in _CONTENT_LISTS.items():
        lines = table.filter(kind=kind).group_by(keys, maintain_order=True)
        if rows := lines.agg(pl.col("Words").str.join(", ")).rows():
            grids.append(Grid([*keys, "Words"], rows, title))
    return grids


def quality_grid(labels: "Labels") -> Grid:
    figures = {
        "Share": ("share", ".1%"),
        "Exclusivity": ("exclusivity", ".2f"),
        "Coherence": ("semantic_coherence", ".1f"),
        "NPMI": ("npmi", ".2f"),
        "Effective documents": ("effective_documents", ",.0f"),
        "Stability": ("stability", ".0%"),
    }
    cells = {"Topic": list(topic_headings(labels).values())}
    for title, (column, style) in figures.items():
        values = labels.quality.get_column(column, default=[])
        cells[title] = ["" if value is None else format(value, style) for value in values]
    cells["Warning"] = [
        "dead" if dead else f"near-duplicate of {nearest}" if duplicate else ""
        for dead, duplicate, nearest in labels.quality["dead", "duplicate", "nearest"].rows()
    ]
    cells = {title: column for title, column in cells.items() if any(column)}
    rows = list(zip(*cells.values(), strict=True))
    return Grid(list(cells), rows, "Topic quality", numeric=list(figures))


def document_grid(labels: "Labels", n: int) -> Grid:
    table, headings = labels.documents(n), topic_headings(labels)
    header = ["Topic", "Share", "Id" if "id" in table.columns else "Row"]
    rows = [
        [
            headings.pop(one["topic"], ""),
            f"{one['share']:.0%}",
            str(one.get("id", one["row"])),
            *([_excerpt(one["text"])] if "text" in one else []),
        ]
        for one in table.iter_rows(named=True)
    ]
    header += ["Text"] if "text" in table.columns else []
    return Grid(header, rows, "Representative documents", numeric=["Share", "Row"])


def _excerpt(text: str) -> str:
    text = " ".join(text.split(maxsplit=_EXCERPT)[:_EXCERPT])
    return text if len(text) <= _EXCERPT else text[:_EXCERPT].rstrip() + "..."
