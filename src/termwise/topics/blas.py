"""BLAS on several threads would add in another order, and fight with our own threads."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any


@cache
def _controller() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextmanager
def serial_blas() -> Iterator[None]:
    with _controller().limit(limits=1, user_api="blas"):
        yield
