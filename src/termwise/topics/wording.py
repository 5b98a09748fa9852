"""How each level of a content covariate words a topic, and which of those differences hold.

Within each topic, the keywords' test compares the levels on the words that the topic is expected
to have produced. The model's own sharing of words among topics cannot serve, since it was fitted
to the very differences in question. So the words are shared out twice, and both tests must pass:

1. With no knowledge of any level. Chance differences then cannot pass; but a real one in another
   topic that uses the same word would spill over.
2. With the other topics worded as the document's level words them, which stops that spill.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl
from scipy import sparse

from termwise.base.arrays import Floats, Ints, Sparse
from termwise.base.discoveries import FALSE_DISCOVERY_RATE, benjamini_hochberg
from termwise.base.errors import TermwiseError
from termwise.base.progress import quiet
from termwise.corpus.corpus import Corpus
from termwise.keyness.keywords import keywords
from termwise.topics.data import TopicData
from termwise.topics.effects.clusters import Clusters
from termwise.topics.fitted import FittedModel
from termwise.topics.infer import infer_shares
from termwise.topics.model import Model

_MAX_DOCUMENTS = 100_000  # a larger corpus is tested on a sample
_GOLDEN = (5**0.5 - 1) / 2  # its multiples spread evenly between 0 and 1
_MIN_DOCUMENTS = 5  # a rarer word could hardly pass, and is not tested
# A level that uses some words more must use all the others a little less, which is no finding.
_MIN_LOG_RATIO = 0.25


def wording_q_values(
    model: Model, data: TopicData, theta: Floats, clusters: Clusters | None
) -> Floats:
    """Levels × topics × words, corrected over all of them. 1 where the level uses a word less."""
    data = data.sample(min(_MAX_DOCUMENTS / len(data), 1), 0)
    assert model.level_topics is not None and data.levels is not None
    cells, units = data.matrix().tocoo(), None if clusters is None else clusters[1][data.positions]
    average = np.broadcast_to(data.design.mean(axis=0), data.design.shape)
    blind_theta = infer_shares(model, replace(data, design=average, levels=None))
    blind_topics = np.broadcast_to(model.topics, model.level_topics.shape)

    p_values, is_more = np.zeros(blind_topics.shape), np.ones(blind_topics.shape, np.bool_)
    for shares, topics in (blind_theta, blind_topics), (theta[data.positions], model.level_topics):
        for topic, counts in enumerate(_by_topic(cells, data, shares, topics, model.topics)):
            p_value, log_ratio = _compare_levels(counts, data.levels, len(topics), units)
            p_values[:, topic] = np.maximum(p_values[:, topic], p_value)
            is_more[:, topic] &= log_ratio > 0
    tested = ~np.isnan(p_values)
    q_values = np.ones(p_values.shape, np.float32)
    q_values[tested] = benjamini_hochberg(p_values[tested], int(tested.sum()))
    return np.where(is_more, q_values, 1)


def _by_topic(
    cells: Sparse, data: TopicData, theta: Floats, level_topics: Floats, average: Floats
) -> Iterator[Sparse]:
    """Each topic's counts, if it had its `average` wording and the others had `level_topics`.

    Rounding is random, so that the counts are right on average; and it follows each document's
    hash, so that the order of the rows does not matter.
    """
    assert data.levels is not None
    documents, words, levels = cells.row, cells.col, data.levels[cells.row]
    offsets = ((data.hashes[documents] >> np.uint64(11)) / 2.0**53 + words * _GOLDEN) % 1

    def chances(topic: int) -> Floats:
        return np.asarray(theta[documents, topic] * level_topics[levels, topic, words])

    total = sum(map(chances, range(len(average))))
    for topic, probabilities in enumerate(average):
        own, others = theta[documents, topic] * probabilities[words], total - chances(topic)
        counts = (cells.data * own / (own + np.maximum(others, 0)) + offsets).astype(np.int32)
        kept = counts > 0
        yield sparse.csr_matrix((counts[kept], (documents[kept], words[kept])), cells.shape)


def _compare_levels(counts: Sparse, levels: Ints, level_count: int, units: Ints | None) -> Floats:
    """The p-values and the log ratios, each levels × words; NaN where there was no test."""
    found = np.full((2, level_count, counts.shape[1]), np.nan)
    documents = np.flatnonzero(counts.getnnz(axis=1))
    is_common = counts.getnnz(axis=0) >= _MIN_DOCUMENTS
    if not is_common.any() or len(np.unique(levels[documents])) < 2:
        return found
    cluster = "none" if units is None else units[documents]
    with quiet():
        corpus = Corpus.from_counts(counts[documents], map(str, range(counts.shape[1])))
        table = keywords(corpus, groups=levels[documents], cluster=cluster).table
    level, word = table.select(pl.col("group", "term").cast(pl.String).cast(int))
    found[:, level, word] = table["p_value", "log_ratio"].to_numpy().T
    return np.where(is_common, found, np.nan)


def wording_table(model: FittedModel, n: int) -> pl.DataFrame:
    """For each topic and level, the words that hold, and then others up to `n`."""
    content, by_level = model.content, model.level_topics
    if content is None or by_level is None:
        raise TermwiseError('This model has one wording for all. Fit it with `content="party"`.')
    sizes = np.stack([model.theta[content.codes == one].sum(0) for one in range(len(by_level))])
    terms, tables = pl.Series("term", model.vocabulary), []
    for topic, group in enumerate(model.groups):
        for level, name in enumerate(content.levels):
            own, others = by_level[level, topic], np.arange(len(by_level)) != level
            rest = np.average(by_level[others, topic], 0, sizes[others, topic] + 1e-12)
            log_ratio = np.log2(own / rest)
            q_values = content.q_values.values[level, group].min(axis=0)
            holds = (q_values <= FALSE_DISCOVERY_RATE) & (log_ratio >= _MIN_LOG_RATIO)
            best = np.lexsort((-own * log_ratio, ~holds))[: max(n, int(holds.sum()))]
            best = best[log_ratio[best] > 0]
            columns = {
                "topic": np.full(len(best), topic),
                "level": pl.repeat(name, len(best), eager=True),
                "rank": np.arange(1, len(best) + 1),
                "term": terms[best],
                "probability": own[best],
                "log_ratio": log_ratio[best],
                "q_value": q_values[best].astype(np.float64),
                "holds": holds[best],
            }
            tables.append(pl.DataFrame(columns))
    return pl.concat(tables)
