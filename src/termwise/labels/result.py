"""The labels of a topic model, as tables and as text."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from termwise.base.arrays import Floats
from termwise.base.display import Grid, counted
from termwise.base.errors import TermwiseError, check_choice, check_whole
from termwise.base.result import Result
from termwise.corpus.corpus import Corpus
from termwise.labels.evidence import BURST_SHARE
from termwise.labels.ranking import Ranking
from termwise.text.phrases import PHRASE_DEPTH, top_phrases
from termwise.text.words import WordRules

TABLE_DEPTH = 100
_TITLES = {
    "prob": "Highest prob",
    "frex": "FREX",
    "lift": "Lift",
    "score": "Score",
    "robust_frex": "Robust FREX",
}
_EXCERPT = 240


@dataclass(frozen=True, repr=False, eq=False)
class Labels(Result):
    """What `termwise.label` returns. Topics keep their model's numbers in every view.

    `quality` has a row for each topic, in the order shown. `word_counts` are those that shrinkage
    and lift used, or None. `document_topic` has a row for each document of `corpus`, and a column
    for each of `numbers`. `notes` say what was assumed, and no output may overwrite `files`.
    """

    quality: pl.DataFrame
    numbers: tuple[int, ...]  # the topics that have words, in the model's order
    word_counts: Floats | None
    corpus: Corpus | None
    document_topic: Floats | None
    notes: tuple[str, ...]
    files: tuple[Path, ...]
    ranking: Ranking = field(kw_only=True)
    _lists: pl.DataFrame = field(kw_only=True)  # the ranking's, to TABLE_DEPTH

    @property
    def topics(self) -> list[int]:
        return self.quality["topic"].to_list()

    @property
    def names(self) -> dict[int, str]:
        return dict(self.quality.select("topic", "name").drop_nulls().iter_rows())

    @property
    def measures(self) -> tuple[str, ...]:
        return self.ranking.measures

    @property
    def frequency_weight(self) -> float:
        return self.ranking.frequency_weight

    @property
    def vocabulary(self) -> list[str]:
        return self.ranking.terms.to_list()

    @property
    def table(self) -> pl.DataFrame:
        """Each topic's first 100 words by each measure; `top` goes to any depth."""
        return self.top(TABLE_DEPTH, fragments=True)

    def top(
        self, n: int = 10, measure: str | None = None, topics: Any = None, fragments: bool = False
    ) -> pl.DataFrame:
        """Columns `topic, measure, rank, term, value`; then, given a corpus, `count, documents,
        top_document_share`; then `name`, if any topic has one.

        Where the corpus has phrases, their fragments are skipped unless `fragments` is set.
        """
        check_whole("n", n)
        if topics is not None:
            return self.select(topics).top(n, measure, fragments=fragments)
        places, lists, terms = self._places(), self._lists, self.ranking.terms
        rules = self.corpus.rules if self.corpus is not None else WordRules()
        phrases = rules.ngrams > 1 and not fragments
        depth = min(n * PHRASE_DEPTH if phrases else n, len(terms))
        if depth > TABLE_DEPTH and places.height:
            lists = self.ranking.lists(places["row"].to_numpy(), depth)
        lists = lists.filter(pl.col("rank") <= depth)
        if phrases:
            lists = top_phrases(lists, ["row", "measure"], terms, n, rules)
        if measure is not None:
            if measure == "robust_frex" and self.corpus is None:
                raise TermwiseError("robust_frex needs the documents: pass corpus= (--corpus).")
            check_choice("measure", measure, self.measures)
            lists = lists.filter(measure=measure)
        lists = places.join(lists, on="row", maintain_order="left_right")
        return lists.select(
            "topic",
            "measure",
            "rank",
            self.ranking.terms[lists["word"]],
            "value",
            *([] if self.ranking.usage is None else self.ranking.usage[lists["word"]]),
            *(["name"] if self.names else []),
        )

    def words(self, measure: str = "frex", n: int = 7) -> dict[int, list[str]]:
        """Each topic's number, with its best words by one measure."""
        lists = self.top(n, measure).group_by("topic", maintain_order=True).agg("term")
        return {topic: [] for topic in self.topics} | dict(lists.iter_rows())

    def documents(self, n: int = 3, topics: Any = None) -> pl.DataFrame:
        """The `n` documents in which each topic has the largest share.

        Columns: `topic, rank, share, row` (in the input, from 1), `document` (the position in the
        corpus), and `id` and `text` where the corpus has them.
        """
        check_whole("n", n)
        if topics is not None:
            return self.select(topics).documents(n)
        if self.corpus is None or self.document_topic is None:
            raise TermwiseError(
                "Representative documents need the corpus: pass corpus= (--corpus)."
            )
        parts = [pl.DataFrame(schema=_DOCUMENT_COLUMNS)]
        for topic, k in self._places().select("topic", "row").iter_rows():
            shares = self.document_topic[:, k]
            lowest = np.partition(shares, -n)[-n] if n < len(shares) else 0
            best = np.flatnonzero((shares >= lowest) & (shares > 0))
            # Among equal shares, a longer document shows more of the topic.
            best = best[np.lexsort((-self.corpus.lengths[best], -shares[best]))[:n]]
            ranks, rows = np.arange(1, len(best) + 1), self.corpus.rows[best]
            columns = [np.full(len(best), topic), ranks, shares[best], rows, best]
            parts.append(pl.DataFrame(columns, _DOCUMENT_COLUMNS, orient="col"))
        table = pl.concat(parts)
        origin, positions = self.corpus.origin, table["document"].to_numpy()
        if origin.id:
            table = table.with_columns(id=self.corpus.metadata[origin.id][positions])
        if origin.batches:
            table = table.with_columns(
                text=pl.Series(self.corpus.texts(positions), dtype=pl.String)
            )
        return table

    def select(self, topics: Any) -> "Labels":
        """Only these topics, by number or by name, in this order. No word or figure changes."""
        several = isinstance(topics, Iterable) and not isinstance(topics, str)
        numbers = dict.fromkeys(map(self._number, topics if several else [topics]))
        places = {topic: place for place, topic in enumerate(self.topics)}
        return replace(self, quality=self.quality[[places[number] for number in numbers], :])

    def by_size(self) -> "Labels":
        """The largest topic first."""
        if self.quality["share"].is_null().all():
            raise TermwiseError(
                "This model does not say how large its topics are: pass corpus= (--corpus)."
            )
        order = self.quality.sort("share", "topic", descending=[True, False], nulls_last=True)
        return replace(self, quality=order)

    def named(self, names: Mapping[int, str | None] | Iterable[str | None]) -> "Labels":
        """With names for topics: {number: name}, or a list with one for each, in number order."""
        if not isinstance(names, Mapping):
            listed = list(names) if isinstance(names, Iterable) else []
            if isinstance(names, str) or len(listed) != len(self.topics):
                raise TermwiseError(
                    f"names must be a dict of topic numbers and names, or a list with a name for "
                    f"each of the {counted(len(self.topics), 'topic')}."
                )
            names = dict(zip(sorted(self.topics), listed, strict=True))
        merged = {**self.names, **{self._number(topic): name for topic, name in names.items()}}
        cells = [None if merged.get(topic) is None else str(merged[topic]) for topic in self.topics]
        return replace(
            self, quality=self.quality.with_columns(name=pl.Series(cells, dtype=pl.String))
        )

    def grids(self, top: int = 7, documents: int = 0) -> list[Grid]:
        """The labels and the topics' quality; and representative documents, if asked for."""
        grids = [self._word_grid(top), self.quality_grid()]
        return [*grids, self._document_grid(documents)] if documents else grids

    def _number(self, topic: Any) -> int:
        numbers = self.topics
        if isinstance(topic, Integral) and int(topic) in numbers:
            return int(topic)
        named = [number for number, name in self.names.items() if name == topic]
        if len(named) > 1:
            raise TermwiseError(f"Several topics are named {topic!r}. Give a number.")
        if not named:
            listed = ", ".join(map(str, numbers if len(numbers) < 9 else _ends(sorted(numbers))))
            shown = repr(topic) if isinstance(topic, str) else topic
            raise TermwiseError(f"There is no topic {shown}. The topics are {listed}.")
        return named[0]

    def _places(self) -> pl.DataFrame:
        """`topic`, `name` and the `row` in the ranking, for each topic shown that has words."""
        rows = pl.DataFrame({"topic": self.numbers, "row": np.arange(len(self.numbers))})
        return self.quality.select("topic", "name").join(rows, on="topic", maintain_order="left")

    def _headings(self) -> dict[int, str]:
        names = self.names
        return {topic: f"{topic} {names.get(topic, '')}".rstrip() for topic in self.topics}

    def _word_grid(self, top: int) -> Grid:
        # A dead topic's words are noise, and HDP can have over a hundred such topics.
        living = self.quality.filter(~pl.col("dead"))["topic"].to_list()
        table, word = self.top(top, topics=living or None), pl.col("term")
        if self.ranking.usage is not None:
            word += (
                pl.when(pl.col("top_document_share") >= BURST_SHARE)
                .then(pl.lit("*"))
                .otherwise(_NONE)
            )
        table = table.with_columns(shown=word)
        lines = table.group_by("topic", "measure", maintain_order=True).agg("shown")
        headings, rows = self._headings(), []
        for topic, measure, words in lines.iter_rows():
            rows.append([headings.pop(topic, ""), _TITLES[measure], ", ".join(words)])
        marked = (table["shown"] != table["term"]).any()
        caption = "* One document holds half or more of this word's count." if marked else ""
        return Grid(["Topic", "Measure", "Words"], rows, caption=caption)

    def quality_grid(self) -> Grid:
        figures = {
            "Share": ("share", ".1%"),
            "Exclusivity": ("exclusivity", ".2f"),
            "Coherence": ("semantic_coherence", ".1f"),
            "NPMI": ("npmi", ".2f"),
            "Effective documents": ("effective_documents", ",.0f"),
        }
        cells = {"Topic": list(self._headings().values())}
        for title, (column, style) in figures.items():
            cells[title] = ["" if x is None else format(x, style) for x in self.quality[column]]
        cells["Warning"] = [
            "dead" if dead else f"near-duplicate of {nearest}" if duplicate else ""
            for dead, duplicate, nearest in self.quality["dead", "duplicate", "nearest"].rows()
        ]
        cells = {title: column for title, column in cells.items() if any(column)}
        rows = list(zip(*cells.values(), strict=True))
        return Grid(list(cells), rows, "Topic quality", " ".join(self.notes), list(figures))

    def _document_grid(self, n: int) -> Grid:
        table, headings = self.documents(n), self._headings()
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


_NONE = pl.lit("")
_DOCUMENT_COLUMNS = pl.Schema(
    {"topic": int, "rank": int, "share": float, "row": int, "document": int}
)


def _ends(numbers: list[int]) -> list[object]:
    return [*numbers[:3], "...", numbers[-1]]


def _excerpt(text: str) -> str:
    text = " ".join(text.split(maxsplit=_EXCERPT)[:_EXCERPT])
    return text if len(text) <= _EXCERPT else text[:_EXCERPT].rstrip() + "..."
