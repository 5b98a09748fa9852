"""Fit every model of word counts to some documents, and score it on others."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from termwise.base.arrays import Floats, Ints, Sparse
from termwise.base.executor import blocks, run_each, stream
from termwise.loglog import raw
from termwise.loglog.bands import Bands, fit_banded
from termwise.loglog.fit import tally_matrix
from termwise.loglog.model import LogLogModel
from termwise.loglog.probability import log_step, log_zero
from termwise.loglog.tables import Nodes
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
_BLOCK_CELLS = 32_768
_RUN_CELLS = 100_000


class Law(Protocol):
    def log_zero(self, words: Ints, lengths: Floats) -> Floats:
        """log P(0), which is smooth in the length. Broadcasts."""

    def log_change(self, words: Ints, lengths: Floats, counts: Ints) -> Floats:
        """log P(count) - log P(0), for cells given one by one."""


@dataclass(frozen=True)
class _Poisson:
    rates: Floats

    def log_zero(self, words: Ints, lengths: Floats) -> Floats:
        return -self.rates[words] * lengths

    def log_change(self, words: Ints, lengths: Floats, counts: Ints) -> Floats:
        from scipy.special import gammaln

        change: Floats = counts * np.log(self.rates[words] * lengths) - gammaln(counts + 1.0)
        return change


@dataclass(frozen=True)
class _Binomial:
    rates: Floats

    def log_zero(self, words: Ints, lengths: Floats) -> Floats:
        return np.log1p(-self.rates[words]) * lengths

    def log_change(self, words: Ints, lengths: Floats, counts: Ints) -> Floats:
        from scipy.special import gammaln

        ways = gammaln(lengths + 1) - gammaln(lengths - counts + 1) - gammaln(counts + 1.0)
        change: Floats = ways + counts * np.log(self.rates[words] / (1 - self.rates[words]))
        return change


@dataclass(frozen=True)
class _Raw:
    model: raw.RawModel

    def log_zero(self, words: Ints, lengths: Floats) -> Floats:
        zero: Floats = raw.logpmf(0, self.model.alpha, self.model.beta[words]) + 0 * lengths
        return zero

    def log_change(self, words: Ints, lengths: Floats, counts: Ints) -> Floats:
        return raw.log_fall(counts, np.exp(self.model.beta[words]), np.exp(self.model.alpha) + 1)


@dataclass(frozen=True)
class _Rate:
    model: LogLogModel

    def log_zero(self, words: Ints, lengths: Floats) -> Floats:
        return log_zero(lengths, *self._shape(words, lengths))

    def log_change(self, words: Ints, lengths: Floats, counts: Ints) -> Floats:
        shape = self._shape(words, lengths)
        return log_step(counts, *shape) - log_step(0, *shape)

    def _shape(self, words: Ints, lengths: Floats) -> tuple[Floats, float]:
        model = self.model
        return model.beta[words] + model.length_exponent * np.log(lengths), model.tail


def fit_laws(counts: Sparse, lengths: Ints) -> Iterator[tuple[str, Law]]:
    """Each of MODELS, in order. Every word must occur."""
    # Half a word more keeps a rate below 1 where one word is the whole text.
    rates = np.bincount(counts.indices, counts.data) / (lengths.sum() + 0.5)
    yield "poisson", _Poisson(rates)
    yield "binomial", _Binomial(rates)
    bands = Bands.of(lengths)
    tally = tally_matrix(counts, bands.of_document)
    runs = run_each(tally.cells, tally.runs(np.arange(len(rates)), _RUN_CELLS))
    nodes, weights = _length_nodes(lengths, 0.4)
    for name, proportional in (
        ("negative_binomial", False),
        ("negative_binomial_proportional", True),
    ):
        shared, per_word = fit_negative_binomials(
            runs, bands.lengths, (np.exp(nodes.values), weights), rates, proportional
        )
        yield name, shared
        yield f"{name}_per_word", per_word
    yield "loglog_raw", _Raw(raw.fit(counts, prior=False))
    yield "loglog_paper", _Rate(fit_banded(tally, bands, length_exponent=1.0, prior=False))
    yield OURS, _Rate(fit_banded(tally, bands))


def log_likelihoods(law: Law, counts: Sparse, lengths: Ints) -> tuple[Floats, Floats]:
    """The log-likelihood of every cell, zero or not, summed by document and by word."""
    nodes, weights = _length_nodes(lengths, 0.3)
    words = np.arange(counts.shape[1])

    def zeros(block: slice) -> tuple[Floats, Floats]:
        each = law.log_zero(words[block, None], np.exp(nodes.values))
        return each.sum(axis=0), np.sum(each * weights, axis=1)

    by_node, by_word = zip(
        *stream(zeros, blocks(len(words), _BLOCK_CELLS // len(weights))), strict=True
    )
    by_document = nodes.look_up(np.sum(by_node, axis=0)[:, None], np.log(lengths))[:, 0]
    owners, changes = (
        np.repeat(np.arange(len(lengths)), np.diff(counts.indptr)),
        np.empty(counts.nnz),
    )

    def fill(block: slice) -> None:
        cell_lengths = lengths[owners[block]].astype(float)
        changes[block] = law.log_change(counts.indices[block], cell_lengths, counts.data[block])

    run_each(fill, blocks(counts.nnz, _BLOCK_CELLS))
    return (
        by_document + np.bincount(owners, changes, len(lengths)),
        np.concatenate(by_word) + np.bincount(counts.indices, changes, len(words)),
    )


def _length_nodes(lengths: Ints, step: float) -> tuple[Nodes, Floats]:
    """Nodes in log length, and weights with which they stand for all the documents."""
    distinct, documents = np.unique(lengths, return_counts=True)
    nodes = Nodes.covering(np.log(distinct[0]), np.log(distinct[-1]), step)
    each = nodes.look_up(np.eye(len(nodes.values)), np.log(distinct))
    return nodes, np.sum(each * documents[:, None], axis=0)
