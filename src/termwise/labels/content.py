"""The three word lists of a model with a content covariate, as R stm's `labelTopics` gives them.

In such a model a word's log probability in a topic, at one level of the covariate, is a baseline
plus three effects, called κ (Roberts, Stewart and Airoldi 2016). Each list has the largest of one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import polars as pl

from termwise.base.arrays import Floats, Ints
from termwise.labels.ranking import Ranking, best_words

_MIN_EFFECT = 1e-3  # stm's


@dataclass(frozen=True)
class ContentEffects:
    levels: Sequence[str]
    topic: Floats  # topics × words
    level: Floats  # levels × words
    interaction: Floats | None  # levels × topics × words


def content_lists(
    effects: ContentEffects, ranking: Ranking, topics: dict[int, int], n: int
) -> pl.DataFrame:
    """`topics` maps the number of each topic wanted to its row in `effects`."""
    levels = list(enumerate(effects.levels))
    lists: list[tuple[str, int | None, str | None, Floats]] = [
        *(("topic", topic, None, effects.topic[k]) for topic, k in topics.items()),
        *(("level", None, level, effects.level[a]) for a, level in levels),
    ]
    if effects.interaction is not None:
        for (topic, k), (a, level) in product(topics.items(), levels):
            lists.append(("interaction", topic, level, effects.interaction[a, k]))

    def best(values: Floats) -> Ints:
        return best_words(values, (values > _MIN_EFFECT).nonzero()[0], n, ranking.alphabet)

    rows = [
        (*key, rank, ranking.terms[int(word)], values[word])
        for *key, values in lists
        for rank, word in enumerate(best(values), 1)
    ]
    schema = {"kind": str, "topic": int, "level": str, "rank": int, "term": str, "value": float}
    return pl.DataFrame(rows, schema, orient="row")
