"""BLAS on several threads would add in another order, and fight with our own threads."""

from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)


def serial_blas() -> Any:
    return _controller().limit(limits=1, user_api="blas")
