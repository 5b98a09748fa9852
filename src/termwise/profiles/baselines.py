"""Fit every model of word counts to some documents, and score it on others."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from termwise.base.arrays import Floats, Ints, Sparse
from termwise.base.executor import run_each
from termwise.loglog import raw
from termwise.loglog.bands import Bands, fit_banded
from termwise.loglog.fit import tally_matrix
from termwise.loglog.laws import Law, length_nodes
from termwise.loglog.model import RateLaw
from termwise.loglog.raw.model import RawLaw
from termwise.profiles.negative_binomial import fit_negative_binomials

OURS = "loglog"
# Each model's parameters per word, and its description.
MODELS = {
    "poisson": (1, "Poisson"),
    "binomial": (1, "Binomial"),
    "negative_binomial": (1, "Negative binomial, shared shape"),
    "negative_binomial_proportional": (1, "Negative binomial, proportional shape"),
    "negative_binomial_per_word": (2, "Negative binomial, shape per word"),
    "negative_binomial_proportional_per_word": (2, "Negative binomial, proportional, per word"),
    "loglog_raw": (1, "Log-log, raw counts"),
    "loglog_paper": (1, "Log-log, the paper's rates"),
    OURS: (1, "Log-log, learned length exponent"),
}
_RUN_CELLS = 100_000


@dataclass(frozen=True)
class _Poisson:
    rates: Floats

    def log_zeros(self, lengths: Floats) -> Floats:
        return np.outer(-self.rates, lengths)

    def log_change(self, words: Ints, lengths: Floats, counts: Ints) -> Floats:
        change: Floats = counts * np.log(self.rates[words] * lengths) - gammaln(counts + 1.0)
        return change


@dataclass(frozen=True)
class _Binomial:
    rates: Floats

    def log_zeros(self, lengths: Floats) -> Floats:
        return np.outer(np.log1p(-self.rates), lengths)

    def log_change(self, words: Ints, lengths: Floats, counts: Ints) -> Floats:
        ways = gammaln(lengths + 1) - gammaln(lengths - counts + 1) - gammaln(counts + 1.0)
        change: Floats = ways + counts * np.log(self.rates[words] / (1 - self.rates[words]))
        return change


def fit_laws(counts: Sparse, lengths: Ints) -> Iterator[tuple[str, Law]]:
    """Each of MODELS, in order. Every word must occur."""
    # Half a word more keeps a rate below 1 where one word is the whole text.
    rates = np.bincount(counts.indices, counts.data) / (lengths.sum() + 0.5)
    yield "poisson", _Poisson(rates)
    yield "binomial", _Binomial(rates)
    bands = Bands.of(lengths)
    tally = tally_matrix(counts, bands.of_document)
    runs = run_each(tally.cells, tally.runs(np.arange(len(rates)), _RUN_CELLS))
    nodes, weights = length_nodes(lengths, 0.4)
    for name, proportional in (
        ("negative_binomial", False),
        ("negative_binomial_proportional", True),
    ):
        shared, per_word = fit_negative_binomials(
            runs, bands.lengths, (np.exp(nodes.values), weights), rates, proportional
        )
        yield name, shared
        yield f"{name}_per_word", per_word
    yield "loglog_raw", RawLaw(raw.fit(counts, prior=False))
    yield "loglog_paper", RateLaw(fit_banded(tally, bands, length_exponent=1.0, prior=False))
    yield OURS, RateLaw(fit_banded(tally, bands))
