"""Settings for a process that runs one command. The library leaves these to its caller."""

import atexit
import gc
import os
import sys


def tune_process() -> None:
    """Call this before NumPy is imported."""
    # termwise runs its own threads; idle BLAS threads would only spin beside them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Most large arrays are only partly written, and a huge page is cleared whole.
    os.environ.setdefault("NUMPY_MADVISE_HUGEPAGE", "0")
    # Arrow's own pool would keep what it frees from the rest of the work.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # Loading Numba makes many objects and little garbage: searching them costs a fifth of a short
    # run, half of that on the way out.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)


def load_numba() -> None:
    """If Numba finds SciPy it loads BLAS, which takes a tenth of a short run. No kernel uses it."""
    if "scipy" in sys.modules:
        return
    sys.modules["scipy"] = None  # type: ignore[assignment]  # which makes its import fail
    try:
        from termwise.base.compiled import warm_up

        warm_up()
    finally:
        del sys.modules["scipy"]
