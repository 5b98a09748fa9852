"""Names for array types, and the form in which kernels take them."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Bytes: TypeAlias = NDArray[np.uint8]
Keys: TypeAlias = NDArray[np.uint64]
Sparse: TypeAlias = Any  # a SciPy sparse matrix; SciPy ships no types


def writable(*arrays: Any) -> list[Any]:
    """Arrays from another process are read-only, and Numba would compile anew for those."""
    return [np.require(array, None, ["C", "W"]) for array in arrays]
