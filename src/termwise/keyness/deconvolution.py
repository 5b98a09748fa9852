"""Each tag's own word rates, by Hierarchical Poisson Deconvolution (Bischof and Airoldi 2012).

    count[d, w] ~ Poisson(length[d] · Σ mix[d, k] · rate[k, w]), over the tags k of document d
    rate[k, w] ~ Gamma(shape SHAPE, mean rate[parent of k, w])

The gamma prior stands in for the paper's log-normal one, and gives EM a closed-form M-step. A
word counts once in a document, so that bursts set no rate.
"""

from functools import partial, reduce

import numpy as np

from termwise.base.arrays import Bools, Floats, Ints, writable
from termwise.base.progress import progress
from termwise.columns.tags import Tags
from termwise.corpus.chunks import Chunk
from termwise.corpus.corpus import Corpus
from termwise.keyness.share_out import UNIT, share_out

SHAPE = 1.0
_TOLERANCE = 2e-3  # the share of any tag's words that may still move in the last step
_MAX_STEPS = 50


def tag_rates(corpus: Corpus, tags: Tags, kept: Bools) -> tuple[Floats, Floats]:
    """Each tag's rate of each term, and that rate's share among its siblings; both tags × terms."""
    parents = tags.parent_places()
    # A document's words go to its most specific tags, and from there to their ancestors.
    tagged = tags.members & kept[:, None]
    for tag in np.flatnonzero(parents >= 0):
        tagged[:, parents[tag]] &= ~tags.members[:, tag]
    rates: Floats = np.ones((len(corpus.terms), len(parents)))
    before: Ints = np.zeros(rates.shape, np.int64)
    with progress("Sharing words out among tags") as show:
        for step in range(1, _MAX_STEPS + 1):
            shares = corpus.sum_chunks(
                partial(_shares, rates=rates), partial(reduce, np.add), tagged
            )
            rates = _shrunk(shares / UNIT, parents)
            if np.all(np.abs(shares - before).sum(axis=0) <= 2 * _TOLERANCE * shares.sum(axis=0)):
                break
            before = shares
            show(f"step {step}")
    return rates.T, _exclusivity(rates.T, parents)


def _shares(chunk: Chunk, tagged: Bools, rates: Floats) -> Ints:
    shares = np.zeros(rates.shape, np.int64)
    tagged, rates = writable(tagged, rates)
    share_out(chunk.bounds, chunk.words, tagged, rates, shares)
    return shares


def _shrunk(shares: Floats, parents: Ints) -> Floats:
    """The M-step: each rate's posterior mean, from the words of the tag and its descendants."""
    overall = shares.sum(axis=1) + 1 / UNIT
    overall /= overall.sum()
    for tag in np.flatnonzero(parents >= 0)[::-1]:
        shares[:, parents[tag]] += shares[:, tag]
    rates = np.empty_like(shares)
    for tag, parent in enumerate(parents):
        prior = overall if parent < 0 else rates[:, parent]
        rates[:, tag] = (shares[:, tag] + SHAPE) / (shares[:, tag].sum() + SHAPE / prior)
        rates[:, tag] /= rates[:, tag].sum()
    return rates


def _exclusivity(rates: Floats, parents: Ints) -> Floats:
    exclusivity = np.empty_like(rates)
    for parent in np.unique(parents):
        siblings = np.flatnonzero(parents == parent)
        # An only child is set against its parent.
        compared = siblings if len(siblings) > 1 or parent < 0 else [*siblings, parent]
        exclusivity[siblings] = rates[siblings] / rates[compared].sum(axis=0)
    return exclusivity
