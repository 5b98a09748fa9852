"""Control of the false discovery rate."""

import numpy as np
import polars as pl

from termwise.base.arrays import Floats

FALSE_DISCOVERY_RATE = 0.05
HOLDS = (pl.col("q_value") <= FALSE_DISCOVERY_RATE).fill_null(False)


def q_text(q_value: float) -> str:
    return "<0.001" if q_value < 0.001 else f"{q_value:.3f}"


def benjamini_hochberg(p_values: Floats, tests: float) -> Floats:
    """q-values, where the p-values not given, up to `tests` in all, count as 1. NaN stays NaN.

    With weights, give each p-value over its weight, and the sum of all weights as `tests`.
    """
    # A q-value below 1 needs p × tests below the rank of some p at least as large. Each round
    # finds that fewer can have such a rank.
    most = len(p_values)
    while True:
        is_small = p_values < most / max(tests, 1e-300)
        most, before = int(np.count_nonzero(is_small)), most
        if 2 * most >= before:
            break
    small = np.flatnonzero(is_small)
    small = small[np.argsort(p_values[small])]
    raw = p_values[small] * tests / np.arange(1, len(small) + 1)
    q_values = np.where(np.isnan(p_values), np.nan, 1.0)
    q_values[small] = np.minimum(np.minimum.accumulate(raw[::-1])[::-1], 1)
    return q_values
