"""Which module shows each kind of result, and what such a module gives.

A view has `page(result, **options)`, `inputs(result)`, and `CHARTS`: for each name, a function
from the result and options to a filled specification. The first chart is the default.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, TypeVar

import polars as pl

from termwise.base.errors import TermwiseError

Made = TypeVar("Made")

# By name, so that one kind of result never imports the models of the others.
_VIEWS = {
    "Keywords": "keywords",
    "Labels": "labels",
    "Topics": "topics",
    "ChoiceOfK": "choice",
    "Terms": "terms",
    "ModelComparison": "models",
}


@dataclass(frozen=True)
class Page:
    """`context` is for the template `name`.html; `data` and `tables` are for the scripts."""

    name: str
    context: dict[str, Any]
    tables: dict[str, pl.DataFrame]
    data: dict[str, Any] = field(default_factory=dict)


def view_of(result: Any) -> Any:
    for kind in type(result).__mro__:
        if kind.__name__ in _VIEWS:
            return import_module(f"termwise.report.pages.{_VIEWS[kind.__name__]}")
    raise TermwiseError(f"A {type(result).__name__} has no report and no charts.")


def call(function: Callable[..., Made], what: str, result: Any, options: dict[str, Any]) -> Made:
    """`function(result, **options)`, or a message that lists the options which it takes."""
    known = list(inspect.signature(function).parameters)[1:]
    if unknown := [name for name in options if name not in known]:
        takes = f"It takes {', '.join(known)}." if known else "It takes none."
        raise TermwiseError(f"{what} has no option {unknown[0]!r}. {takes}")
    return function(result, **options)
