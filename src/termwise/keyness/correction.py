"""One correction for false discoveries over all comparisons, which spends little on rare words."""

from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from termwise.base.arrays import Floats, Ints
from termwise.base.discoveries import benjamini_hochberg
from termwise.base.executor import blocks, run_each
from termwise.keyness.comparison import Comparison

_BLOCK = 250_000  # pairs at a time, since this step is the peak of a large run's memory


def corrected(comparisons: list[Comparison]) -> list[Comparison]:
    """Add `q_value` to the pairs, by weighted Benjamini-Hochberg (Genovese, Roeder and Wasserman
    2006). It is null where a group is not tested.

    Weights depend on how many units hold a word, and never on which side those are.
    """
    cuts = np.cumsum([one.pairs.height for one in comparisons])
    scaled, all_weights = np.empty(cuts[-1]), 0.0
    for one, own in zip(comparisons, np.split(scaled, cuts[:-1]), strict=True):
        shares = np.where(one.tested, one.words / one.words.sum(), np.nan)
        holders, kinds, words = np.unique(one.terms["holders"], False, True, True)
        weights = _weights(holders[:, None], np.minimum(shares, 1 - shares))
        all_weights += np.nansum(words @ weights)
        run_each(partial(_scale, one.pairs, weights, kinds, own), blocks(len(own), _BLOCK))
    parts = np.split(benjamini_hochberg(scaled, all_weights), cuts[:-1])
    results = []
    for one, q in zip(comparisons, parts, strict=True):
        # A heavy weight could put q below p, and so make a word hold whose interval includes 0.
        np.maximum(q, one.pairs["p_value"].to_numpy(), out=q)
        q_values = pl.Series("q_value", q, nan_to_null=not one.tested.all())
        results.append(replace(one, pairs=one.pairs.with_columns(q_values)))
    return results


def _scale(pairs: pl.DataFrame, weights: Floats, kinds: Ints, scaled: Floats, block: slice) -> None:
    """Divide some p-values by their weights, which are kinds of word × groups."""
    places, groups, p_values = (
        pairs[name][block].to_numpy() for name in ("place", "group", "p_value")
    )
    scaled[block] = p_values / weights.take(kinds.take(places) * weights.shape[1] + groups)


def _weights(holders: Ints, shares: Floats) -> Floats:
    """For words that so many units hold, where the smaller side has these shares of all words."""
    # The least possible p-value is exp(-reach). At 4 it could hardly hold, and at 8 it can.
    reach = holders * -np.log(shares)
    # With under three holders expected on the smaller side, only a huge difference could show.
    expected = holders * shares
    weights: Floats = np.clip(reach - 4.0, 0.05, 4) * np.clip(expected / 3, 0.1, 1)
    return weights
