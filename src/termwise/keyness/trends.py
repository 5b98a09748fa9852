"""Words' rates along a number or a date, for charts."""

import numpy as np
import polars as pl
from scipy.special import gammaincinv

from termwise.keyness.comparison import tallies
from termwise.keyness.findings import Findings
from termwise.keyness.raw_counts import raw_rates
from termwise.keyness.units import Labelling, Units

_MAX_BINS = 16
_BIN_DOCUMENTS = 15
_RUN_PAIRS = 1_000_000


def trend(findings: Findings, wanted: pl.DataFrame) -> pl.DataFrame:
    """For each `group` and `word` of `wanted`: its raw `rate` in bins of about equally many
    documents, with a 95% band from `low` to `high`. `x` is each bin's middle value."""
    corpus, design = findings.corpus, findings.design
    assert design.scale is not None
    families = np.zeros(len(design.names) + 1, np.int64) - 1  # the last serves a group of -1
    for family in design.families:
        families[family.start : family.stop] = family.start
    documents = pl.DataFrame({"family": families[design.membership[-1]], "x": design.scale.column})
    n_bins = (pl.len() // _BIN_DOCUMENTS).clip(3, _MAX_BINS).cast(pl.Int64)
    x = pl.col("x").to_physical()
    each_value = pl.when(x.n_unique() <= n_bins).then(x.rank("dense"))
    place = each_value.otherwise((x.rank() - 1) * n_bins // pl.len()).over("family")
    key = pl.when(pl.col("family") >= 0).then(pl.col("family") * (_MAX_BINS + 1) + place)
    documents = documents.with_columns(bin=key.rank("dense").cast(pl.Int64).fill_null(0) - 1)
    middle = pl.col("x").sort().get(pl.len() // 2)
    bins = documents.filter(pl.col("bin") >= 0).group_by("bin").agg(pl.first("family"), middle)

    wanted = wanted.select(pl.col("group", "word").cast(pl.Int64)).unique(maintain_order=True)
    wanted = wanted.with_columns(family=families[wanted["group"].to_numpy()])
    rows = wanted.join(bins.sort("bin"), "family", maintain_order="left_right")
    labelling = Labelling(documents["bin"].to_numpy(), np.empty(0, np.int64), design.clusters)
    units = Units.of(labelling, corpus.lengths)
    words, places = rows["word"].to_numpy(), rows["bin"].to_numpy()
    counts, dispersions = np.zeros(len(words)), np.ones(len(words))
    for tally in tallies([corpus], units):
        present = np.unique(words[tally.sizes[words] > 0])
        for run in tally.runs(present, _RUN_PAIRS // bins.height + 1) if len(present) else ():
            found, own = raw_rates(units.merge(tally.cells(run)), units), np.isin(words, run)
            at = np.searchsorted(run, words[own]), places[own]
            counts[own], dispersions[own] = found[0][at], found[1][at]
    sizes, jumps = units.group_words[places], counts / dispersions
    low, high = (gammaincinv(jumps + 0.5, end) * dispersions / sizes for end in (0.025, 0.975))
    rates = {"rate": counts / sizes, "low": low * (counts > 0), "high": high}
    return rows.select("group", "word", "x", **rates)
