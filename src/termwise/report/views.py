"""Which module shows each kind of result, and what such a module gives.

A view has `page(result, **options)` and `CHARTS`: for each name, a function from the result and
options to a filled specification. The first chart is the default.
"""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

import polars as pl

from termwise.base.errors import TermwiseError
from termwise.corpus.corpus import Corpus

Made = TypeVar("Made")

# By name, so that one kind of result never imports the models of the others.
_VIEWS = {
    "Keywords": "keywords",
    "Labels": "labels",
    "Topics": "topics",
    "ChoiceOfK": "choice",
    "Terms": "terms",
    "ModelComparison": "models",
    "Concordance": "concordance",
}


@dataclass(frozen=True)
class Page:
    """`context` is for the template `name`.html; `data` and `tables` are for the scripts.

    The table `quotes` holds all that the page has of single documents, each known by its `row`.
    With a table of `terms`, it can look words up, and `data["omitted"]` says why it lacks any.
    """

    name: str
    context: dict[str, Any]
    tables: dict[str, pl.DataFrame]
    data: dict[str, Any] = field(default_factory=dict)
    digits: int = 5  # that the tables' figures keep

    def __add__(self, part: "Page") -> "Page":
        """This page, with all that `part` holds."""
        contents = self.context | part.context, self.tables | part.tables, self.data | part.data
        return Page(self.name, *contents, self.digits)


def kind_of(result: Any) -> str:
    for kind in type(result).__mro__:
        if kind.__name__ in _VIEWS:
            return _VIEWS[kind.__name__]
    raise TermwiseError(f"A {type(result).__name__} has no report and no charts.")


def view_of(result: Any) -> Any:
    return import_module(f"termwise.report.pages.{kind_of(result)}")


def origin_of(result: Any) -> tuple[Corpus | None, tuple[Path, ...]]:
    """A result's corpus, and the files that no page or figure may overwrite."""
    source = getattr(result, "_findings", getattr(result, "labels", result))
    corpus = source._corpus if kind_of(result) == "concordance" else source.corpus
    return corpus, getattr(source, "files", () if corpus is None else corpus.origin.files)


def call(function: Callable[..., Made], what: str, result: Any, options: dict[str, Any]) -> Made:
    """`function(result, **options)`, or a message that lists the options which it takes."""
    known = list(inspect.signature(function).parameters)[1:]
    if unknown := [name for name in options if name not in known]:
        takes = f"It takes {', '.join(known)}." if known else "It takes none."
        raise TermwiseError(f"{what} has no option {unknown[0]!r}. {takes}")
    return function(result, **options)
