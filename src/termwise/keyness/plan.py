"""From the arguments of `termwise.keywords` to a design."""

from typing import Any

import numpy as np
import polars as pl

from termwise.base.arrays import Bools, Floats, Ints
from termwise.base.errors import TermwiseError
from termwise.base.names import matching
from termwise.columns.formulas.design import Design
from termwise.columns.formulas.formula import Formula, find_missing
from termwise.columns.groups import Groups, check_group_count, label_keys
from termwise.columns.scales import known_scale
from termwise.columns.tags import as_tags, note_tags
from termwise.corpus.corpus import Corpus
from termwise.corpus.rows import dropped_table
from termwise.corpus.search.near import WINDOW, Surroundings
from termwise.keyness.along import read_numbers, scale_of, sides
from termwise.keyness.arguments import Arguments, column_of, labels_of
from termwise.keyness.clusters import AUTHOR_COLUMN, any_crosses, find_authors, is_the_grouping
from termwise.keyness.design import Question, Study
from termwise.keyness.grouping import Grouping, hierarchy, narrowed, of_tags, one_against_another
from termwise.keyness.reference import Reference, with_reference


def plan(corpus: Corpus, asked: Arguments) -> tuple[Corpus, Study]:
    """Also gives the corpus to analyse, which may have other copies of texts, or other counts."""
    by, formula = asked.levels(corpus.metadata.columns), asked.formula(corpus.metadata.columns)
    corpus, reference = _corpus_for(corpus, asked, by, formula)

    # 1. Read each column, and leave out the documents that lack a value.
    levels = _levels(corpus, by, asked.groups)
    tags = None if asked.tags is None else as_tags(column_of(corpus, asked.tags, "tags"))
    numbers = None if asked.along is None else read_numbers(column_of(corpus, asked.along, "along"))
    cluster, clusters = _clusters(corpus, asked)
    covariates = formula.covariates(corpus.metadata, corpus.rows)
    lacking = {"label": levels[0].codes < 0} if levels else {}
    lacking |= {} if tags is None else {"label": tags.members.sum(axis=1) == 0}
    lacking |= {} if numbers is None else {numbers.name: numbers.is_null().to_numpy()}
    lacking |= {} if clusters is None else {"cluster": clusters < 0}
    kept, dropped = _leave_out(corpus, find_missing(covariates, corpus.rows, None), lacking)

    # 2. Form the groups.
    scale = None if numbers is None else scale_of(numbers, kept)
    if scale is not None:
        grouping = hierarchy([*levels, sides(scale.values, levels, clusters)], kept, len(levels))
    elif tags is not None:
        grouping = of_tags(tags, kept)
    elif levels:
        grouping = hierarchy(levels, kept)
    else:
        grouping = _two_sides(corpus, reference, kept)
    grouping = narrowed(grouping, asked.target, asked.reference)

    # 3. Fit the clusters and covariates to the documents that are compared.
    top, assumed = grouping.membership[0], asked.cluster is None and clusters is not None
    if assumed and clusters is not None and is_the_grouping(clusters, top):
        cluster, clusters, assumed = None, None, False
    if clusters is not None and asked.is_near_alone:
        clusters = 2 * clusters + top  # an author's few windows say little beside their own rest
    question = Question(
        by=", ".join(by) or None,
        along=None if numbers is None else numbers.name,
        tags=None if tags is None else _name(asked.tags, "tag"),
        against=reference.name if reference else None,
        near=asked.near,
        adjust=formula.text or None,
        cluster=cluster,
        assumed=assumed,
        crossing=clusters is not None and any_crosses(clusters, grouping.membership.max(axis=0)),
        ordered=scale is None and len(by) == 1 and _is_ordered(corpus, by[0]),
        per=scale.per if scale else None,
    )
    matrix = _matrix(formula, covariates, corpus.rows, top >= 0) if formula.terms else None
    return corpus, Study(
        **vars(grouping),
        question=question,
        dropped=dropped,
        clusters=clusters,
        covariates=matrix,
        scale=scale,
        tags=tags,
        reference=reference,
    )


def _corpus_for(
    corpus: Corpus, asked: Arguments, by: list[str], formula: Formula
) -> tuple[Corpus, Reference | None]:
    # Of several copies of a text, the one that counts is drawn by every column that is used.
    columns = corpus.metadata.columns
    names = [name if matching(name, columns) else name.rpartition(":")[0] for name in by]
    names += sorted(filter(AUTHOR_COLUMN.search, columns)) if asked.cluster is None else []
    given = asked.groups, asked.along, asked.tags, asked.given_cluster
    corpus = corpus.for_labels(*names, *formula.columns, *given)
    if asked.against is not None:
        return with_reference(corpus, asked.against)
    if asked.near is not None:
        window = WINDOW if asked.window is None else asked.window
        return Surroundings(corpus, asked.near, window, and_rest=asked.is_near_alone), None
    return corpus, None


def _levels(corpus: Corpus, by: list[str], groups: Any) -> list[Groups]:
    given = {name: labels_of(corpus, name, "by") for name in by}
    if groups is not None:
        given["groups"] = labels_of(corpus, groups, "groups")
    for name, labels in given.items():
        for column in matching(name, corpus.metadata.columns):
            note_tags(corpus.metadata[column])
        check_group_count(labels, name)
    return list(given.values())


def _clusters(corpus: Corpus, asked: Arguments) -> tuple[str | None, Ints | None]:
    """Their name, and each document's."""
    if asked.cluster is None:
        return find_authors(corpus) or (None, None)
    if asked.given_cluster is None:
        return None, None
    return _name(asked.cluster, "cluster"), labels_of(corpus, asked.cluster, "cluster").codes


def _name(source: Any, otherwise: str) -> str:
    return source if isinstance(source, str) else otherwise


def _leave_out(
    corpus: Corpus, covariates: dict[str, Bools], others: dict[str, Bools]
) -> tuple[Bools, pl.DataFrame]:
    """The documents that lack nothing, and each row that is left out with its first reason."""
    kept = np.ones(len(corpus), np.bool_)
    left_out: dict[str, Ints] = {}
    for what, lacks in (*others.items(), *covariates.items()):
        left_out.setdefault(f"no {what}", corpus.rows[lacks & kept])
        kept &= ~lacks
        if not kept.any():
            raise TermwiseError(f"No row has a {what}.")
    return kept, dropped_table(left_out, earlier=corpus.dropped)


def _two_sides(corpus: Corpus, reference: Reference | None, kept: Bools) -> Grouping:
    """A corpus against its reference, or the words near a word against the others."""
    if reference is not None:
        names = [corpus.origin.name or "the corpus", reference.name]
        return one_against_another(names, np.where(kept, 0, -1))
    assert isinstance(corpus, Surroundings)
    if len(np.unique(corpus.sides[kept])) < 2:
        raise TermwiseError(f"Every word is near {corpus.word!r}. Give a smaller `window=`.")
    names = [f"near {corpus.word}", "the rest of the texts"]
    return one_against_another(names, np.where(kept, corpus.sides, -1))


def _is_ordered(corpus: Corpus, name: str) -> bool:
    if not (found := matching(name, corpus.metadata.columns)):
        return True  # bins
    column = corpus.metadata[found[0]]
    if column.dtype.is_numeric() or column.dtype.is_temporal() or column.dtype == pl.Enum:
        return True
    return known_scale(label_keys(column.unique())) is not None


def _matrix(formula: Formula, covariates: pl.DataFrame, rows: Ints, used: Bools) -> Floats:
    """The formula's columns but the intercept, learned from the documents that are used."""
    _, learned = Design.learn(formula, covariates.filter(used), rows[used])
    matrix = np.zeros((len(used), learned.shape[1] - 1))
    matrix[used] = learned[:, 1:]
    return matrix
