"""Fit the model in memory that follows the vocabulary, however many documents there are.

Documents of nearly one length share a band, so that the tally of cells levels off. The two shared
parameters are fitted on a sample of the words, and then each word on its own.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from termwise.base.arrays import Floats, Ints
from termwise.base.executor import run_each
from termwise.base.ragged import blocks_by_size
from termwise.loglog.cells import Tally
from termwise.loglog.fit import maximise
from termwise.loglog.likelihood import Likelihood
from termwise.loglog.model import LogLogModel
from termwise.loglog.tables import Nodes

_EXACT_LENGTHS = 16
_SHAPE_CELLS = 1_000_000
_QUICK_SHAPE_CELLS = 100_000  # enough where the shared parameters are only a means
_RUN_CELLS = 500_000


@dataclass(frozen=True)
class Bands:
    """Documents pooled by length. A band's mean stands for its lengths."""

    of_document: Ints  # -1 for an empty document
    lengths: Floats
    documents: Ints

    @classmethod
    def of(cls, lengths: Ints, width: float = 0.125, weights: Floats | None = None) -> Self:
        """`width` is in log length. The error that it brings is of second order."""
        used = lengths > 0
        lengths, weights = lengths[used], None if weights is None else weights[used]
        wide = _EXACT_LENGTHS + (np.log(lengths / _EXACT_LENGTHS) / width).astype(np.int64)
        bands = np.where(lengths < _EXACT_LENGTHS, lengths, wide)
        sizes = np.bincount(bands, weights)
        words = np.bincount(bands, lengths if weights is None else lengths * weights)
        present = sizes > 0
        of_document = np.full(len(used), -1, np.int32)
        of_document[used] = np.cumsum(present)[bands] - 1
        return cls(of_document, words[present] / sizes[present], sizes[present])

    def beta_nodes(self, tail: float, length_exponent: float, step: float) -> Nodes:
        """From a word that these documents would hardly ever hold, to one that fills one."""
        longest = self.lengths.max()
        lowest = -np.log(np.expm1(np.log(1e6 * max(self.documents.sum(), 1)) / tail))
        shift = length_exponent * np.log(longest)
        return Nodes.covering(lowest - shift, np.log(tail * longest) + 1 - shift, step)


def even_sample(cells_by_word: Ints, words: Ints, cells: int) -> Ints:
    """An even sample of some words, from the commonest to the rarest, of about `cells` cells."""
    sizes = cells_by_word[words]
    stride = min(int(sizes.sum() // cells) + 1, len(words) // 200 + 1)
    return np.sort(words[np.argsort(-sizes, kind="stable")[stride // 2 :: stride]])


def fit_shape(
    tally: Tally,
    lengths: Floats,
    documents: Ints,
    words: Ints,
    length_exponent: float | None = None,
    cells: int = _QUICK_SHAPE_CELLS,
    prior: bool = True,
) -> LogLogModel:
    """Fit a sample of `words`, for the parameters that all words share."""
    runs = run_each(tally.cells, tally.runs(even_sample(tally.sizes, words, cells), _RUN_CELLS))
    return maximise(Likelihood(runs, lengths, documents), length_exponent, prior)


def fit_banded(
    tally: Tally,
    bands: Bands,
    length_exponent: float | None = None,
    prior: bool = True,
) -> LogLogModel:
    """Fit a tally whose strata are `bands`. A small one is fitted whole."""
    words = np.arange(len(tally.sizes))
    strata = bands.lengths, bands.documents
    shape = fit_shape(tally, *strata, words, length_exponent, _SHAPE_CELLS, prior)
    if len(shape.beta) == len(words):
        return shape

    def fit_words(some: Ints) -> LogLogModel:
        runs = [tally.cells(run) for run in tally.runs(some, _RUN_CELLS)]
        return maximise(Likelihood(runs, *strata), shape.length_exponent, prior, tail=shape.tail)

    # Each fit builds its own tables, so a few large ones are quicker than many small ones.
    parts = run_each(fit_words, (words[run] for run in blocks_by_size(tally.sizes, _RUN_CELLS)))
    return replace(
        shape,
        beta=np.concatenate([part.beta for part in parts]),
        beta_error=np.concatenate([part.beta_error for part in parts]),
        converged=all(part.converged for part in (shape, *parts)),
    )
