"""Words' counts, beside what the log-log and binomial models predict."""

import numpy as np
import polars as pl

from termwise.base.arrays import Floats, Ints
from termwise.loglog.bands import Bands
from termwise.loglog.cells import Tally
from termwise.loglog.model import LogLogModel
from termwise.loglog.probability import log_at_least
from termwise.loglog.tables import Nodes

# Where each range of counts starts. From 8 on, each is twice as wide as the last.
_STARTS = np.append(np.arange(8), 8 * 2 ** np.arange(30))
_RUN_CELLS = 500_000
_EXACT_PAIRS = 20_000  # of a word and a length


def histograms(tally: Tally, lengths: Ints, model: LogLogModel, words: Ints) -> pl.DataFrame:
    """A row for each range of counts of each of some `words`, which are in ascending order.

    Each word's `observed`, `loglog` and `binomial` add up to the number of documents.
    """
    from scipy.special import betainc

    observed, totals = _observed(tally, words, len(lengths))
    # End with the first range that no document reaches: a model may expect too much there.
    last = observed.shape[1] - (observed[:, ::-1] > 0).argmax(axis=1)
    starts = _STARTS[: last.max() + 1]
    sizes: Floats
    documents: Ints
    sizes, documents = np.unique(lengths.astype(float), return_counts=True)
    if len(sizes) * len(words) > _EXACT_PAIRS:
        bands = Bands.of(lengths, width=1 / 32)  # which moves a prediction by about 0.01%
        sizes, documents = bands.lengths, bands.documents

    nodes = Nodes.covering(model.beta[words].min(), model.beta[words].max(), 1 / 32)
    log_scales = nodes.values[:, None, None] + model.length_exponent * np.log(sizes)
    thresholds = np.minimum(starts[:, None], sizes + 1)
    chances = np.exp(log_at_least(thresholds, sizes, log_scales, model.tail))
    logs = np.log(np.einsum("nrl,l->nr", chances, documents) + 1e-300)
    loglog = np.exp(nodes.look_up(logs, model.beta[words]))
    distinct, places = np.unique(totals, return_inverse=True)
    chances = betainc(thresholds, sizes + 1 - thresholds, distinct[:, None, None] / lengths.sum())
    chances = np.select([thresholds == 0, thresholds > sizes], [1, 0], chances)
    binomial = np.einsum("trl,l->tr", chances, documents)[places]

    word, span = np.nonzero(np.arange(len(starts)) <= last[:, None])
    is_open = span == last[word]

    def within(reaching: Floats) -> Floats:
        beyond = np.where(is_open, 0, reaching[word, np.minimum(span + 1, len(starts) - 1)])
        return np.maximum(reaching[word, span] - beyond, 0)

    return pl.DataFrame(
        {
            "word": words[word],
            "count_from": starts[span],
            "count_to": pl.Series(_STARTS[span + 1] - 1).set(pl.Series(is_open), None),
            "observed": observed[word, span],
            "loglog": within(loglog),
            "binomial": within(binomial),
        }
    )


def _observed(tally: Tally, words: Ints, n_documents: int) -> tuple[Ints, Ints]:
    """Words × ranges of counts, in documents; and each word's whole count."""
    tables, totals = [], []
    for cells in map(tally.cells, tally.runs(words, _RUN_CELLS)):
        places = cells.owners() * len(_STARTS) + np.searchsorted(_STARTS, cells.counts, "right") - 1
        tables.append(np.bincount(places, cells.documents, len(cells.words) * len(_STARTS)))
        totals.append(cells.sums(cells.counts * cells.documents))
    observed = np.concatenate(tables).astype(np.int64).reshape(len(words), -1)
    observed[:, 0] = n_documents - observed.sum(axis=1)
    return observed, np.concatenate(totals)
