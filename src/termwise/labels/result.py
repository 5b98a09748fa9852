"""The labels of a topic model."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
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
from termwise.labels.printing import label_grids
from termwise.labels.ranking import Ranking, best_words
from termwise.text.phrases import PHRASE_DEPTH, top_phrases
from termwise.text.words import WordRules

TABLE_DEPTH = 100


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
    notes: list[str]
    files: tuple[Path, ...]
    _ranking: Ranking
    _lists: pl.DataFrame  # the ranking's, to TABLE_DEPTH

    @property
    def topics(self) -> list[int]:
        return self.quality["topic"].to_list()

    @property
    def names(self) -> dict[int, str]:
        return dict(self.quality.select("topic", "name").drop_nulls().iter_rows())

    @property
    def measures(self) -> tuple[str, ...]:
        return self._ranking.measures

    @property
    def frequency_weight(self) -> float:
        return self._ranking.frequency_weight

    @property
    def vocabulary(self) -> list[str]:
        return self._ranking.terms.to_list()

    @property
    def table(self) -> pl.DataFrame:
        """Each topic's first 100 words by each measure; `top` goes to any depth."""
        return self.top(TABLE_DEPTH, fragments=True)

    @property
    def dropped(self) -> pl.DataFrame:
        """Each `row` of the corpus's input that was left out, with its `reason`."""
        empty = pl.DataFrame(schema={"row": int, "reason": str})
        return empty if self.corpus is None else self.corpus.dropped

    def summary(self) -> str:
        """One line on what was labelled, read and left out."""
        size = f"{counted(len(self.topics), 'topic')} over {len(self._ranking.terms):,} words."
        return size if self.corpus is None else f"{size} {self.corpus.summary()}"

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
        places, lists, terms = self._places(), self._lists, self._ranking.terms
        rules = self.corpus.rules if self.corpus is not None else WordRules()
        phrases = rules.ngrams > 1 and not fragments
        depth = min(n * PHRASE_DEPTH if phrases else n, len(terms))
        if depth > TABLE_DEPTH and places.height:
            lists = self._ranking.lists(places["row"].to_numpy(), depth)
        lists = lists.filter(pl.col("rank") <= depth)
        if phrases:
            lists = top_phrases(lists, ["row", "measure"], terms, n, rules)
        if measure is not None:
            if measure == "robust_frex" and self.corpus is None:
                raise TermwiseError("robust_frex needs the documents: pass `corpus=`.")
            check_choice("measure", measure, self.measures)
            lists = lists.filter(measure=measure)
        lists = places.join(lists, on="row", maintain_order="left_right")
        return lists.select(
            "topic",
            "measure",
            "rank",
            self._ranking.terms[lists["word"]],
            "value",
            *([] if self._ranking.usage is None else self._ranking.usage[lists["word"]]),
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
            raise TermwiseError("Representative documents need the corpus: pass `corpus=`.")
        found: list[tuple[int, int, float, int]] = []
        for topic, k in self._places().select("topic", "row").iter_rows():
            shares = self.document_topic[:, k]
            # Among equal shares, a longer document shows more of the topic.
            best = best_words(shares, np.flatnonzero(shares), n, -self.corpus.lengths)
            found += [(topic, rank, shares[one], one) for rank, one in enumerate(best, 1)]
        schema = {"topic": int, "rank": int, "share": float, "document": int}
        table = pl.DataFrame(found, schema, orient="row")
        positions = table["document"].to_numpy()
        table = table.hstack(self.corpus.identify(positions).cast({"row": int}))
        if self.corpus.has_texts:
            table = table.with_columns(
                text=pl.Series(self.corpus.texts(positions), dtype=pl.String)
            )
        first = "topic", "rank", "share", "row"
        return table.select(*first, pl.exclude(first))

    def select(self, topics: Any) -> "Labels":
        """Only these topics, by number or by name, in this order. No word or figure changes."""
        several = isinstance(topics, Iterable) and not isinstance(topics, str)
        numbers = dict.fromkeys(map(self._number, topics if several else [topics]))
        places = {topic: place for place, topic in enumerate(self.topics)}
        return replace(self, quality=self.quality[[places[number] for number in numbers], :])

    def by_size(self) -> "Labels":
        """The largest topic first."""
        if self.quality["share"].is_null().all():
            raise TermwiseError("This model does not say how large its topics are: pass `corpus=`.")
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

    def grids(self) -> list[Grid]:
        return [*label_grids(self), Grid([], [], " ".join(self.notes))]

    def _number(self, topic: Any) -> int:
        numbers = self.topics
        if isinstance(topic, Integral) and int(topic) in numbers:
            return int(topic)
        named = [number for number, name in self.names.items() if name == topic]
        if len(named) > 1:
            raise TermwiseError(f"Several topics are named {topic!r}. Give a number.")
        if not named:
            shown = repr(topic) if isinstance(topic, str) else topic
            known = numbers if len(numbers) < 9 else [*sorted(numbers)[:3], "...", max(numbers)]
            listed = ", ".join(map(str, known))
            raise TermwiseError(f"There is no topic {shown}. The topics are {listed}.")
        return named[0]

    def _places(self) -> pl.DataFrame:
        """`topic`, `name` and the `row` in the ranking, for each topic shown that has words."""
        rows = pl.DataFrame({"topic": self.numbers, "row": np.arange(len(self.numbers))})
        return self.quality.select("topic", "name").join(rows, on="topic", maintain_order="left")


def ranking_of(labels: Labels) -> Ranking:
    return labels._ranking
