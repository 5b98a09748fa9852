"""The labels of a topic model."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from termwise.base.arrays import Floats, Ints
from termwise.base.display import Grid, counted
from termwise.base.errors import TermwiseError, check_choice, check_whole
from termwise.base.result import Result
from termwise.io.frames import as_list
from termwise.labels.content import ContentEffects, content_lists
from termwise.labels.printing import label_grids
from termwise.labels.ranking import Ranking, best_words

if TYPE_CHECKING:  # labels without a corpus start sooner for not loading its modules
    from termwise.corpus.corpus import Corpus

TABLE_DEPTH = 100


@dataclass(frozen=True, repr=False, eq=False)
class Labels(Result):
    """The words and quality of a model's topics, from `termwise.label`.

    Topics keep their model's numbers in every view.

    Attributes
    ----------
    quality : polars.DataFrame
        A row for each topic, in the order shown.
    numbers : tuple of int
        The topics that have words, in the model's order.
    word_counts : ndarray or None
        The counts that shrinkage and lift used.
    corpus : Corpus or None
        The documents, if they were given.
    document_topic : ndarray or None
        Topic shares: a row for each document, and a column for each of `numbers`.
    notes : list of str
        What was assumed or left out.
    files : tuple of Path
        The input files, which no output may overwrite.

    Examples
    --------
    >>> labels = tw.label([[6, 3, 1], [5, 1, 4]], vocabulary=["the", "oak", "cod"])
    >>> labels.topics
    [0, 1]
    """

    quality: pl.DataFrame
    numbers: tuple[int, ...]  # the topics that have words, in the model's order
    word_counts: Floats | None
    corpus: "Corpus | None"
    document_topic: Floats | None
    notes: list[str]
    files: tuple[Path, ...]
    _ranking: Ranking
    _lists: pl.DataFrame  # the ranking's, to TABLE_DEPTH
    _content: ContentEffects | None

    @property
    def topics(self) -> list[int]:
        """The topics' numbers, in the order shown."""
        return self.quality["topic"].to_list()

    @property
    def names(self) -> dict[int, str]:
        """The name of each topic that has one, by its number."""
        return dict(self.quality.select("topic", "name").drop_nulls().iter_rows())

    @property
    def measures(self) -> tuple[str, ...]:
        """The measures by which words are ranked."""
        return self._ranking.measures

    @property
    def frequency_weight(self) -> float:
        """FREX's weight on frequency."""
        return self._ranking.frequency_weight

    @property
    def vocabulary(self) -> list[str]:
        """The model's words, in column order."""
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
        """One line on what was labelled, read and left out.

        Returns
        -------
        str
            The line.

        Examples
        --------
        >>> labels = tw.label([[6, 3, 1], [5, 1, 4]], vocabulary=["the", "oak", "cod"])
        >>> labels.summary()
        '2 topics over 3 words.'
        """
        size = f"{counted(len(self.topics), 'topic')} over {len(self._ranking.terms):,} words."
        return size if self.corpus is None else f"{size} {self.corpus.summary()}"

    def top(
        self, n: int = 10, measure: str | None = None, topics: Any = None, fragments: bool = False
    ) -> pl.DataFrame:
        """Each topic's best words, as a table.

        Parameters
        ----------
        n : int, default 10
            How many words for each topic and measure to give.
        measure : {"prob", "frex", "lift", "score", "robust_frex"}, optional
            Only this measure.
        topics : int, str or list, optional
            Only these topics, by number or by name.
        fragments : bool, default False
            Also list words that are only part of a listed phrase.

        Returns
        -------
        polars.DataFrame
            `topic, measure, rank, term, value`. A corpus adds `count, documents,
            top_document_share`, and names add `name`.

        Examples
        --------
        >>> labels = tw.label([[6, 3, 1], [5, 1, 4]], vocabulary=["the", "oak", "cod"])
        >>> labels.top(2, "prob", topics=1)["term", "value"].rows()
        [('the', 0.5), ('cod', 0.4)]
        """
        check_whole("n", n)
        if topics is not None:
            return self.select(topics).top(n, measure, fragments=fragments)
        places = self._places()
        if self.corpus is None or self.corpus.rules.ngrams == 1 or fragments:
            lists = self._lists_to(n, places)
        else:
            from termwise.text.phrases import PHRASE_DEPTH, top_phrases

            lists, terms = self._lists_to(n * PHRASE_DEPTH, places), self._ranking.terms
            lists = top_phrases(lists, ["row", "measure"], terms, n, self.corpus.rules)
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
        """Each topic's best words by one measure.

        Parameters
        ----------
        measure : {"prob", "frex", "lift", "score", "robust_frex"}, default "frex"
            The measure.
        n : int, default 7
            How many words to give.

        Returns
        -------
        dict
            A list of words for each topic's number.

        Examples
        --------
        >>> labels = tw.label([[6, 3, 1], [5, 1, 4]], vocabulary=["the", "oak", "cod"])
        >>> labels.words("score", 1)
        {0: ['oak'], 1: ['cod']}
        """
        lists = self.top(n, measure).group_by("topic", maintain_order=True).agg("term")
        return {topic: [] for topic in self.topics} | dict(lists.iter_rows())

    def content_words(self, n: int = 7, topics: Any = None) -> pl.DataFrame:
        """The words of each topic, each level and each pair, for a content covariate.

        These are the three lists of R stm's `labelTopics`. A word is listed for how much its log
        probability rises with the topic, with the level, or with both together.

        Parameters
        ----------
        n : int, default 7
            How many words for each list to give.
        topics : int, str or list, optional
            Only these topics, by number or by name.

        Returns
        -------
        polars.DataFrame
            `kind` ("topic", "level" or "interaction"), `topic, level, rank, term, value`.

        Examples
        --------
        >>> tw.label("content_model.rds").content_words(5)  # doctest: +SKIP
        """
        check_whole("n", n)
        if self._content is None:
            raise TermwiseError("This model has no content covariate, so it has no such lists.")
        places = (self if topics is None else self.select(topics))._places()
        rows = self._ranking.matrix.kept[places["row"]]
        return content_lists(
            self._content, self._ranking, dict(zip(places["topic"], rows, strict=True)), n
        )

    def documents(self, n: int = 3, topics: Any = None) -> pl.DataFrame:
        """The documents in which each topic has the largest share. No text comes twice.

        Parameters
        ----------
        n : int, default 3
            How many documents for each topic to give.
        topics : int, str or list, optional
            Only these topics, by number or by name.

        Returns
        -------
        polars.DataFrame
            `topic, rank, share, row` (in the input, from 1), `document` (the position in the
            corpus), and `id` and `text` where the corpus has them.

        Examples
        --------
        >>> tw.label(tw.fit_topics(corpus, 3), corpus).documents(2).columns
        ['topic', 'rank', 'share', 'row', 'document', 'text']
        """
        check_whole("n", n)
        if topics is not None:
            return self.select(topics).documents(n)
        if self.corpus is None or self.document_topic is None:
            raise TermwiseError("Representative documents need the corpus: pass `corpus=`.")
        found: list[tuple[int, int, float, int]] = []
        for topic, k in self._places().select("topic", "row").iter_rows():
            shares = self.document_topic[:, k]
            best = _best_documents(shares, self.corpus, n)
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
        """Keep only some topics. No word or figure changes.

        Parameters
        ----------
        topics : int, str or list
            The topics, by number or by name, in the order wanted.

        Returns
        -------
        Labels
            A copy with those topics.

        Examples
        --------
        >>> labels = tw.label([[6, 3, 1], [5, 1, 4]], vocabulary=["the", "oak", "cod"])
        >>> labels.select([1]).topics
        [1]
        """
        numbers = dict.fromkeys(map(self._number, as_list(topics)))
        places = {topic: place for place, topic in enumerate(self.topics)}
        return replace(self, quality=self.quality[[places[number] for number in numbers], :])

    def by_size(self) -> "Labels":
        """Put the largest topic first.

        Returns
        -------
        Labels
            A copy in that order.

        Examples
        --------
        >>> tw.label(tw.fit_topics(corpus, 3)).by_size().quality["share"].arg_max()
        0
        """
        if self.quality["share"].is_null().all():
            raise TermwiseError("This model does not say how large its topics are: pass `corpus=`.")
        order = self.quality.sort("share", "topic", descending=[True, False], nulls_last=True)
        return replace(self, quality=order)

    def named(self, names: Mapping[int, str | None] | Iterable[str | None]) -> "Labels":
        """Give topics names.

        Parameters
        ----------
        names : dict or list
            A name for some topics' numbers, or a name for each topic in number order.

        Returns
        -------
        Labels
            A copy with those names.

        Examples
        --------
        >>> labels = tw.label([[6, 3, 1], [5, 1, 4]], vocabulary=["the", "oak", "cod"])
        >>> labels.named({1: "Fish"}).names
        {1: 'Fish'}
        """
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
        return [*label_grids(self), *(Grid([], [], line) for line in self.notes)]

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

    def _lists_to(self, depth: int, places: pl.DataFrame) -> pl.DataFrame:
        depth = min(depth, len(self._ranking.terms))
        if depth > TABLE_DEPTH and places.height:
            return self._ranking.lists(places["row"].to_numpy(), depth)
        return self._lists.filter(pl.col("rank") <= depth)

    def _places(self) -> pl.DataFrame:
        """`topic`, `name` and the `row` in the ranking, for each topic shown that has words."""
        rows = pl.DataFrame({"topic": self.numbers, "row": np.arange(len(self.numbers))})
        return self.quality.select("topic", "name").join(rows, on="topic", maintain_order="left")


def ranking_of(labels: Labels) -> Ranking:
    return labels._ranking


def _best_documents(shares: Floats, corpus: "Corpus", n: int) -> Ints:
    """No text comes twice. Among equal shares a longer one comes first: it shows more."""
    candidates, depth = np.flatnonzero(shares), 2 * n
    while True:
        best = best_words(shares, candidates, depth, -corpus.lengths)
        firsts = np.sort(np.unique(corpus.hashes[best], return_index=True)[1])
        if len(firsts) >= n or len(best) < depth:
            return best[firsts[:n]]
        depth *= 8
