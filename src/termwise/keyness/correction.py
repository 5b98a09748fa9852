"""One correction for false discoveries over all comparisons, which spends little on rare words."""

from dataclasses import replace

import numpy as np
import polars as pl

from termwise.base.discoveries import FALSE_DISCOVERY_RATE, benjamini_hochberg
from termwise.keyness.comparison import Comparison

HOLDS = (pl.col("q_value") <= FALSE_DISCOVERY_RATE).fill_null(False)
# A word's weight rises from the least to the most as its least possible p-value falls from
# exp(-4), which could hardly hold, to exp(-8), which can among thousands of words.
_HOPELESS, _LEAST_WEIGHT, _MOST_WEIGHT = 4.0, 0.05, 4.0


def corrected(comparisons: list[Comparison]) -> list[Comparison]:
    """Add `q_value` to the pairs, by weighted Benjamini-Hochberg (Genovese, Roeder and Wasserman
    2006). It is null where a group is not tested.

    Weights depend on how many units hold a word, and never on which side those are.
    """
    scaled, all_weights = [], 0.0
    for one in comparisons:
        shares = one.words / one.words.sum()
        per_holder = np.where(one.tested, -np.log(np.minimum(shares, 1 - shares)), np.nan)
        holders, kinds, words = np.unique(one.terms["holders"], False, True, True)
        # -log of the chance that all of a word's holders fall on the smaller side
        weights = np.clip(np.outer(holders, per_holder) - _HOPELESS, _LEAST_WEIGHT, _MOST_WEIGHT)
        all_weights += np.nansum(words @ weights)
        places, groups, p_values = (
            one.pairs[name].to_numpy() for name in ("place", "group", "p_value")
        )
        scaled.append(p_values / weights[kinds[places], groups])
    ends = np.cumsum([len(one) for one in scaled])
    parts = np.split(benjamini_hochberg(np.concatenate(scaled), all_weights), ends[:-1])
    # A heavy weight could put q below p, and so make a word hold whose interval includes 0.
    return [
        replace(
            one,
            pairs=one.pairs.with_columns(
                pl.Series(
                    "q_value", np.maximum(q, one.pairs["p_value"].to_numpy()), nan_to_null=True
                )
            ),
        )
        for one, q in zip(comparisons, parts, strict=True)
    ]
