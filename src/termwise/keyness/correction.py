"""One correction for false discoveries over all comparisons, which spends little on rare words."""

import numpy as np
import polars as pl

from termwise.base.arrays import Floats, Ints
from termwise.base.discoveries import benjamini_hochberg
from termwise.keyness.comparison import Comparison

# A word's weight rises from the least to the most as its least possible p-value falls from
# exp(-4), which could hardly hold, to exp(-8), which can among thousands of words.
_HOPELESS, _LEAST_WEIGHT, _MOST_WEIGHT = 4.0, 0.05, 4.0


def q_values(comparisons: list[Comparison]) -> list[pl.Series]:
    """Weighted Benjamini-Hochberg (Genovese, Roeder and Wasserman 2006); null where untested.

    Weights depend on how many units hold a word, and never on which side those are.
    """
    scaled, all_weights = [], 0.0
    for one in comparisons:
        shares = one.words / one.words.sum()
        surprises = -np.log(np.minimum(shares, 1 - shares))
        holders, words = np.unique(one.holders, return_counts=True)
        all_weights += (words @ _weights(holders[:, None], surprises[one.tested])).sum()
        groups = one.rows["group"].to_numpy()
        weights = _weights(one.rows["holders"].to_numpy(), surprises[groups])
        scaled.append(np.where(one.tested[groups], one.rows["p_value"] / weights, np.nan))
    corrected = benjamini_hochberg(np.concatenate(scaled), all_weights)
    parts = np.split(corrected, np.cumsum([len(one) for one in scaled])[:-1])
    # A heavy weight could put q below p, and so make a word hold whose interval includes 0.
    return [
        pl.Series("q_value", np.maximum(part, one.rows["p_value"].to_numpy()), nan_to_null=True)
        for one, part in zip(comparisons, parts, strict=True)
    ]


def _weights(holders: Ints, surprises: Floats) -> Floats:
    """`holders × surprises` is -log of the chance that all holders fall on the smaller side."""
    return np.clip(holders * surprises - _HOPELESS, _LEAST_WEIGHT, _MOST_WEIGHT)
