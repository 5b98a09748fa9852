"""The logarithm and the exponential as plain arithmetic, for kernels.

A loop that calls `math.log` takes one number at a time. One that calls these can take several.
"""

import math
from typing import Any

import numpy as np

from termwise.base.compiled import helper

ROOT_HALF_BITS = int(np.float64(math.sqrt(0.5)).view(np.int64))
FRACTION_BITS = 52


@helper
def log(value: float) -> float:
    """For positive numbers. 0 gives -709, and infinity 709."""
    bits: Any = np.float64(value).view(np.int64)
    exponent = (bits - ROOT_HALF_BITS) >> FRACTION_BITS
    mantissa = np.int64(bits - (exponent << FRACTION_BITS)).view(np.float64)
    return log_of_parts(mantissa, float(np.int32(exponent)))  # type: ignore[no-any-return]


@helper
def log_of_parts(mantissa: Any, exponent: Any) -> Any:
    """log(m · 2^e) for m in [√½, √2), by the series of 2 atanh((m - 1) / (m + 1))."""
    ratio = (mantissa - 1.0) / (mantissa + 1.0)
    s = ratio * ratio
    series = 2 / 9 + s * (2 / 11 + s * (2 / 13 + s * (2 / 15 + s * (2 / 17))))
    series = 2.0 + s * (2 / 3 + s * (2 / 5 + s * (2 / 7 + s * series)))
    return series * ratio + exponent * math.log(2)


@helper
def bounded_exp(value: Any) -> Any:
    """For values from -64 to 64, as exp(x / 256)^256 by Taylor's series."""
    x = value * (1 / 256)
    series = 1 / 120 + x * (1 / 720 + x * (1 / 5040 + x * (1 / 40320 + x * (1 / 362880))))
    series = 1.0 + x * (1.0 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * series))))
    for _ in range(8):
        series *= series
    return series
