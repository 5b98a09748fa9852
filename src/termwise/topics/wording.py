"""How each level of a content covariate words a topic, and which of those differences hold.

The model's own figures cannot be tested, since it shared the words out among the topics knowing
each document's level. So the documents' shares are found again with no covariates, each word goes
to its likeliest topic under the average wording, and the keywords' test compares the levels within
each topic.
"""

from dataclasses import replace

import numpy as np
import polars as pl
from scipy import sparse

from termwise.base.arrays import Floats, Ints, Sparse
from termwise.base.discoveries import FALSE_DISCOVERY_RATE, benjamini_hochberg
from termwise.base.errors import TermwiseError
from termwise.base.executor import blocks
from termwise.base.progress import quiet
from termwise.corpus.corpus import Corpus
from termwise.keyness.keywords import keywords
from termwise.topics.data import TopicData
from termwise.topics.fitted import FittedModel
from termwise.topics.infer import infer_shares
from termwise.topics.model import Model

_MOST_DOCUMENTS = 100_000  # a larger corpus is tested on a sample
_FEWEST_DOCUMENTS = 5  # a rarer word could hardly pass, and is not tested
# A difference in one topic spills a little into the others that use the word. The model sees
# through that, so a difference holds only if the model has it too: a log₂ ratio of at least this.
_LEAST_LOG_RATIO = 0.25


def wording_q_values(model: Model, data: TopicData, rows: Ints) -> Floats:
    """Levels × topics × words, corrected over all of them. 1 where the level uses a word less."""
    data = data.sample(min(_MOST_DOCUMENTS / len(data), 1), 0)
    assert model.level_topics is not None and data.levels is not None
    cells, rows = data.matrix().tocoo(), rows[data.positions]
    average = np.broadcast_to(data.design.mean(axis=0), data.design.shape)
    theta = infer_shares(model, replace(data, design=average, levels=None))
    by_word = model.topics.T.copy()
    likeliest = np.concatenate(
        [
            (theta[cells.row[part]] * by_word[cells.col[part]]).argmax(axis=1)
            for part in blocks(cells.nnz, 8192)
        ]
    )
    p_values = np.full(model.level_topics.shape, np.nan)
    is_more = np.zeros(p_values.shape, np.bool_)
    for topic in range(len(model.topics)):
        own = likeliest == topic
        counts = sparse.csr_matrix((cells.data[own], (cells.row[own], cells.col[own])), cells.shape)
        level, word, p_value, log_ratio = _compare_levels(counts, data.levels, rows)
        p_values[level, topic, word], is_more[level, topic, word] = p_value, log_ratio > 0
    tested = ~np.isnan(p_values)
    q_values = np.ones(p_values.shape, np.float32)
    q_values[tested] = benjamini_hochberg(p_values[tested], int(tested.sum()))
    return np.where(is_more, q_values, 1)


def _compare_levels(counts: Sparse, levels: Ints, rows: Ints) -> tuple[Ints, Ints, Floats, Floats]:
    """For each level and word tested: the level, the word, the p-value and the log ratio."""
    documents = np.flatnonzero(counts.getnnz(axis=1))
    words = np.flatnonzero(counts.getnnz(axis=0) >= _FEWEST_DOCUMENTS)
    if not len(words) or len(np.unique(levels[documents])) < 2:
        return words[:0], words[:0], np.empty(0), np.empty(0)
    counts, rows = counts[documents].astype(np.int32), rows[documents]
    with quiet():
        corpus = Corpus.from_counts(counts, map(str, range(counts.shape[1])))
        passages = rows if len(np.unique(rows)) < len(rows) else None
        table = keywords(corpus, groups=levels[documents], cluster=passages).table
    table = table.select(pl.col("group", "term").cast(pl.String).cast(int), "p_value", "log_ratio")
    table = table.filter(pl.col("term").is_in(words.tolist())).drop_nulls()
    level, word, p_value, log_ratio = (column.to_numpy() for column in table)
    return level, word, p_value, log_ratio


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
            holds = (q_values <= FALSE_DISCOVERY_RATE) & (log_ratio >= _LEAST_LOG_RATIO)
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
