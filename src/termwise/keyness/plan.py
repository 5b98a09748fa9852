"""From the arguments of `termwise.keywords` to a design."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from termwise.base.arrays import Bools, Floats, Ints
from termwise.base.errors import TermwiseError
from termwise.base.names import loosely, matching
from termwise.columns.formulas import design as formula_design
from termwise.columns.formulas import formula as formulas
from termwise.columns.groups import Groups, as_labels, check_group_count, column_labels
from termwise.columns.tags import as_tags, note_tags
from termwise.corpus.corpus import Corpus
from termwise.corpus.near import WINDOW, Surroundings
from termwise.io.frames import as_series, find_column
from termwise.keyness.along import read_numbers, scale_of, sides
from termwise.keyness.clusters import AUTHOR_COLUMN, find_authors, is_the_grouping
from termwise.keyness.design import Design, Question
from termwise.keyness.grouping import hierarchy, narrowed, of_tags, one_against_another
from termwise.keyness.reference import with_reference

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


@dataclass(frozen=True)
class Arguments:
    """Those of `termwise.keywords` that say what to compare."""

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


def plan(corpus: Corpus, asked: Arguments) -> tuple[Corpus, Design]:
    """Also gives the corpus to analyse, which may have other copies of texts, or more terms."""
    by, cluster = _level_names(corpus, asked.by), asked.given_cluster
    formula = None if asked.adjust is None else _read_formula(corpus, asked.adjust)
    # Of several copies of a text, the one that counts is drawn by every column that is used.
    columns = corpus.metadata.columns
    names = [name if matching(name, columns) else name.rpartition(":")[0] for name in by]
    names += sorted(filter(AUTHOR_COLUMN.search, columns)) if asked.cluster is None else []
    names += formula.columns if formula else []
    corpus = corpus.for_labels(*names, asked.groups, asked.along, asked.tags, cluster)
    reference = None
    if asked.against is not None:
        corpus, reference = with_reference(corpus, asked.against)
    elif asked.near is not None:
        alone = all(one is None for one in (asked.by, asked.groups, asked.along, asked.tags))
        corpus = Surroundings(
            corpus, asked.near, WINDOW if asked.window is None else asked.window, alone
        )

    # 1. Read each column, and find the rows that lack a value.
    levels = _levels(corpus, by, asked.groups)
    lacking = {"no label": levels[0].codes < 0} if levels else {}
    tags = numbers = clusters = None
    if asked.tags is not None:
        tags = as_tags(_column(corpus, asked.tags, "tags"))
        lacking["no label"] = tags.members.sum(axis=1) == 0
    if asked.along is not None:
        numbers = read_numbers(_column(corpus, asked.along, "along"))
        lacking[f"no {numbers.name}"] = numbers.is_null().to_numpy()
    question = Question(
        by=", ".join(by) or None,
        along=None if numbers is None else numbers.name,
        tags=None if tags is None else _name(asked.tags, "tag"),
        against=reference.name if reference else None,
        near=asked.near,
        adjust=formula.text if formula else None,
        ordered=len(by) == 1 and _is_ordered(corpus, by[0]),
    )
    if cluster is not None:
        clusters = _labels(corpus, cluster, "cluster").codes
        lacking["no cluster"] = clusters < 0
        question = replace(question, cluster=_name(cluster, "cluster"))
    elif asked.cluster is None and (authors := find_authors(corpus)):
        question, clusters = replace(question, cluster=authors[0], assumed=True), authors[1]
    if formula:
        covariates = formula.covariates(corpus.metadata, corpus.rows)
        missing = formulas.find_missing(covariates, corpus.rows, fix=None)
        lacking |= {f"no {name}": lacks for name, lacks in missing.items()}
    kept, dropped = _leave_out(corpus, lacking)

    # 2. Form the groups.
    scale = None
    if numbers is not None:
        scale = scale_of(numbers, kept)
        question = replace(question, per=scale.per, ordered=False)
        grouping = hierarchy([*levels, sides(scale.values, levels, clusters)], kept, len(levels))
    elif tags is not None:
        grouping = of_tags(tags, kept)
    elif reference is not None:
        own = corpus.origin.name or "the corpus"
        grouping = one_against_another([own, reference.name], np.where(kept, 0, -1))
    elif isinstance(corpus, Surroundings) and not levels:
        codes = np.where(kept, corpus.sides, -1)
        if len(np.unique(codes[kept])) < 2:
            raise TermwiseError(f"Every word is near {asked.near!r}. Give a smaller `window=`.")
        grouping = one_against_another([f"near {asked.near}", "the rest of the texts"], codes)
    else:
        grouping = hierarchy(levels, kept)
    grouping = narrowed(grouping, asked.target, asked.reference)

    # 3. Fit the clusters and covariates to the documents that are compared.
    top = grouping.membership[0]
    if clusters is not None:
        if question.assumed and is_the_grouping(clusters, top):
            question, clusters = replace(question, cluster=None, assumed=False), None
        else:
            question = replace(question, crossing=_cross(clusters, grouping.membership))
    matrix = _matrix(formula, covariates, corpus.rows, top >= 0) if formula else None
    return corpus, Design(
        **vars(grouping),
        question=question,
        dropped=dropped,
        clusters=clusters,
        covariates=matrix,
        scale=scale,
        tags=tags,
        reference=reference,
    )


def _level_names(corpus: Corpus, by: str | Sequence[str] | None) -> list[str]:
    if isinstance(by, str):
        by = [by] if matching(by, corpus.metadata.columns) else by.split(",")
    is_names = isinstance(by, list | tuple) and all(isinstance(name, str) for name in by)
    if by is not None and not (is_names and 0 < len(by) <= _DEEPEST):
        raise TermwiseError(
            f"`by=` names 1 to {_DEEPEST} columns. For a label a document, use `groups=`."
        )
    return list(by or ())


def _levels(corpus: Corpus, by: list[str], groups: Any) -> list[Groups]:
    given = {name: _labels(corpus, name, "by") for name in by}
    if groups is not None:
        given["groups"] = _labels(corpus, groups, "groups")
    for name, labels in given.items():
        for column in matching(name, corpus.metadata.columns):
            note_tags(corpus.metadata[column])
        check_group_count(labels, name)
    return list(given.values())


def _name(source: Any, otherwise: str) -> str:
    return source if isinstance(source, str) else otherwise


def _column(corpus: Corpus, source: Any, argument: str) -> pl.Series:
    """A column by name, or values for each row of the input or for each document kept."""
    what = f"`{argument}=`"
    if isinstance(source, str):
        return corpus.metadata[find_column(source, corpus.metadata.columns, what)]
    values = as_series(source, what)
    return values.gather(corpus.match_rows(source, len(values), what)).alias(values.name or "value")


def _labels(corpus: Corpus, source: Any, argument: str) -> Groups:
    if isinstance(source, str):
        return column_labels(corpus.metadata, source, f"`{argument}=`")
    return as_labels(_column(corpus, source, argument))


def _is_ordered(corpus: Corpus, name: str) -> bool:
    if not (found := matching(name, corpus.metadata.columns)):
        return True  # bins
    kind = corpus.metadata[found[0]].dtype
    return kind.is_numeric() or kind.is_temporal() or kind == pl.Enum


def _leave_out(corpus: Corpus, lacking: dict[str, Bools]) -> tuple[Bools, pl.DataFrame]:
    """The documents that are kept, and each row that is left out with its first reason."""
    kept, dropped = np.ones(len(corpus), np.bool_), [corpus.dropped.select("row", "reason")]
    for reason, lacks in lacking.items():
        rows = pl.DataFrame({"row": np.unique(corpus.rows[lacks & kept])})
        dropped.append(rows.with_columns(reason=pl.lit(reason)))
        kept &= ~lacks
        if not kept.any():
            raise TermwiseError(f"No row has a {reason.removeprefix('no ')}.")
    return kept, pl.concat(dropped, how="vertical_relaxed").sort("row", "reason")


def _cross(clusters: Ints, membership: Ints) -> bool:
    groups = membership.max(axis=0)
    parts = pl.DataFrame({"cluster": clusters, "group": groups}).filter(groups >= 0).unique()
    return parts["cluster"].is_duplicated().any()


def _read_formula(corpus: Corpus, given: Any) -> formulas.Formula:
    columns = corpus.metadata.columns
    if isinstance(given, str):
        formula = formulas.Formula.read(given, columns, "adjust")
    elif isinstance(given, list | tuple) and all(isinstance(name, str) for name in given):
        formula = formulas.Formula.of_columns(
            [find_column(one, columns, "`adjust=`") for one in given]
        )
    else:
        raise TermwiseError(
            '`adjust=` takes a formula such as "party + s(year)", or a list of columns; '
            f"got a {type(given).__name__}."
        )
    if not formula.terms:
        raise TermwiseError('`adjust=` names no column. Write them as in "party + s(year)".')
    return formula


def _matrix(formula: formulas.Formula, covariates: pl.DataFrame, rows: Ints, used: Bools) -> Floats:
    """The formula's columns but the intercept, learned from the documents that are used."""
    _, learned = formula_design.Design.learn(formula, covariates.filter(used), rows[used])
    matrix = np.zeros((len(used), learned.shape[1] - 1))
    matrix[used] = learned[:, 1:]
    return matrix
