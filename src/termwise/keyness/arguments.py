"""The arguments of `termwise.keywords` that say what to compare."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from termwise.base.errors import TermwiseError
from termwise.base.names import loosely, matching
from termwise.columns.formulas.formula import Formula
from termwise.columns.groups import Groups, as_labels, column_labels
from termwise.corpus.corpus import Corpus
from termwise.io.frames import as_series, column_list, find_column

_DEEPEST = 10  # levels of a hierarchy
# Each argument that asks a question, and those that cannot go with it.
_EXCLUDES = {
    "by": ["groups", "tags", "against"],
    "groups": ["tags", "against"],
    "along": ["tags", "against", "reference"],
    "tags": ["against", "reference"],
    "against": ["adjust", "target", "reference"],
    "near": ["against"],
}


@dataclass(frozen=True, kw_only=True)
class Arguments:
    by: str | Sequence[str] | None = None
    groups: Any = None
    along: Any = None
    tags: Any = None
    against: Any = None
    near: str | None = None
    window: int | None = None
    adjust: str | Sequence[str] | None = None
    cluster: Any = None
    target: Any = None
    reference: Any = None

    def __post_init__(self) -> None:
        given = {name for name, value in vars(self).items() if value is not None}
        if not given & set(_EXCLUDES):
            raise TermwiseError(
                "Say what to compare: groups with `by=`, a number or a date with `along=`, "
                "several labels a document with `tags=`, or another corpus with `against=`."
            )
        if "window" in given and "near" not in given:
            raise TermwiseError("`window=` goes with `near=`.")
        for first, others in _EXCLUDES.items():
            if first in given and (both := [name for name in others if name in given]):
                raise TermwiseError(f"Give either `{first}=` or `{both[0]}=`, and not both.")

    @property
    def given_cluster(self) -> Any:
        """The cluster, unless it is turned off."""
        is_none = isinstance(self.cluster, str) and loosely(self.cluster) == "none"
        return None if is_none or self.cluster is False else self.cluster

    @property
    def is_near_alone(self) -> bool:
        """Whether the words near a word are compared with the rest of the texts."""
        others = self.by, self.groups, self.along, self.tags
        return self.near is not None and all(one is None for one in others)

    def levels(self, columns: list[str]) -> list[str]:
        """The names in `by`, from the top of a hierarchy down."""
        by = self.by
        if isinstance(by, str):
            by = column_list(by, columns)
        are_names = isinstance(by, list | tuple) and all(isinstance(name, str) for name in by)
        if by is not None and not (are_names and 0 < len(by) <= _DEEPEST):
            raise TermwiseError(
                f"`by=` names 1 to {_DEEPEST} columns. For a label a document, use `groups=`."
            )
        return list(by or ())

    def formula(self, columns: list[str]) -> Formula:
        """That of `adjust`; it has no terms if nothing is held equal."""
        if self.adjust is None:
            return Formula()
        formula = Formula.read(self.adjust, columns, "adjust")
        if not formula.terms:
            raise TermwiseError('`adjust=` names no column. Write them as in "party + s(year)".')
        return formula


def column_of(corpus: Corpus, source: Any, argument: str) -> pl.Series:
    """A column by name, or values for each row of the input or for each document kept."""
    what = f"`{argument}=`"
    if isinstance(source, str):
        columns = corpus.metadata.columns
        if not matching(source, columns) and matching(source.rpartition(":")[0], columns):
            raise TermwiseError(f"{what} takes a column as it is. For bins, use `by=`.")
        return corpus.metadata[find_column(source, columns, what)]
    values = as_series(source, what)
    return values.gather(corpus.match_rows(source, len(values), what)).alias(values.name or "value")


def labels_of(corpus: Corpus, source: Any, argument: str) -> Groups:
    """`column_of` as groups. A name may ask for bins, as in "date:year"."""
    if isinstance(source, str):
        return column_labels(corpus.metadata, source, f"`{argument}=`")
    return as_labels(column_of(corpus, source, argument))
