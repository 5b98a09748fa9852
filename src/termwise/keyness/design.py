"""From labels to comparisons: which documents count, and which groups face each other."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl

from termwise.base.arrays import Bools, Ints
from termwise.base.display import counted
from termwise.base.errors import TermwiseError
from termwise.base.names import listed, matching
from termwise.base.notes import note
from termwise.columns.groups import Groups, as_labels, check_group_count, column_labels
from termwise.corpus.corpus import LONG_TEXT, Corpus

PATH_SEPARATOR = " / "
_DEEPEST = 10  # levels of a hierarchy


@dataclass(frozen=True)
class Grouping:
    """Groups are numbered through all levels of a hierarchy, with siblings next to each other."""

    names: list[str]
    parents: list[str | None]
    levels: list[int]
    membership: Ints  # (levels, documents): each document's group, or -1
    families: list[range]  # each is compared within itself
    shown: list[int]  # the groups that the result lists
    clusters: Ints | None
    dropped: pl.DataFrame

    def codes(self, family: range) -> Ints:
        """Each document's place in `family`, or -1."""
        places = self.membership[self.levels[family.start]] - family.start
        return np.where((places >= 0) & (places < len(family)), places, -1)

    def rest_in_words(self, family: range, group: int) -> str:
        if len(family) > 4:
            return f"the {len(family) - 1:,} other groups together"
        others = [self.names[other] for other in family if other != group]
        return f"{', '.join(others[:-1])} and {others[-1]} together" if others[1:] else others[0]

    def find(self, name: Any) -> int:
        """A group as the user typed it; in a hierarchy, its last part will do if unique."""
        ends = [one.rpartition(PATH_SEPARATOR)[2] for one in self.names]
        found = matching(str(name), ends)
        if found and ends.count(found[0]) == 1 and not matching(str(name), self.names):
            return ends.index(found[0])
        return Groups(self.names, np.empty(0, np.int64)).find(name)


def plan(
    corpus: Corpus,
    by: str | Sequence[str] | None,
    groups: Any,
    target: Any,
    reference: Any,
    cluster: Any,
    keep_duplicates: bool,
) -> Grouping:
    levels = _group_labels(corpus, by, groups)
    left_out = {"no label": levels[0].codes < 0}
    clusters = None
    if cluster is not None:
        clusters = _labels(corpus, cluster, "`cluster=`").codes
        left_out["no cluster"] = (clusters < 0) & ~left_out["no label"]
    kept = ~np.logical_or.reduce(list(left_out.values()))
    if not keep_duplicates:
        left_out["duplicate text"] = copies = _copies(corpus, levels, clusters, kept)
        kept &= ~copies
        if copies.any():
            note(
                f"Identical texts of {LONG_TEXT} words or more count once in a group, which sets "
                f"aside {counted(copies.sum(), 'duplicate')}; `keep_duplicates=True` keeps them."
            )
    reasons = [
        pl.DataFrame({"row": np.unique(corpus.rows[mask])}).with_columns(reason=pl.lit(reason))
        for reason, mask in left_out.items()
    ]
    dropped = pl.concat([corpus.dropped.select("row", "reason"), *reasons], how="vertical_relaxed")

    names, parents, depths, membership, families = _number_groups(levels, kept)
    if not (compared := [family for family in families if len(family) > 1]):
        held = f"Every document is in the group {names[0]!r}" if names else "No row has a label"
        raise TermwiseError(f"{held}. Keywords compare groups, so a second group is needed.")
    if partial := int(np.sum(kept & (membership[-1] < 0))):
        note(f"For want of a lower label, only upper levels count {counted(partial, 'document')}.")
    if alone := [names[family.start] for family in families if len(family) == 1]:
        note(f"Not listed, for want of a sibling to compare with: {listed(alone, 5)}.")
    design = Grouping(
        names,
        parents,
        depths,
        membership,
        compared,
        [group for family in compared for group in family],
        clusters,
        dropped.sort("row", "reason"),
    )
    return _narrowed(design, target, reference)


def _group_labels(corpus: Corpus, by: str | Sequence[str] | None, groups: Any) -> list[Groups]:
    if (by is None) == (groups is None):
        raise TermwiseError("Give either by= (a column's name) or groups= (a label a document).")
    if by is None:
        given = {"groups": _labels(corpus, groups, "`groups=`")}
    else:
        if isinstance(by, str):
            by = [by] if matching(by, corpus.metadata.columns) else by.split(",")
        if not isinstance(by, list | tuple) or not by or len(by) > _DEEPEST:
            raise TermwiseError(
                f"by= names 1 to {_DEEPEST} columns. For a label a document, use groups=."
            )
        given = {name: column_labels(corpus.metadata, name, "`by=`") for name in by}
    for name, labels in given.items():
        check_group_count(labels, name)
    return list(given.values())


def _labels(corpus: Corpus, source: Any, option: str) -> Groups:
    """A column by name, or labels for each row of the input or for each document kept."""
    if isinstance(source, str):
        return column_labels(corpus.metadata, source, option)
    labels = as_labels(source)
    return replace(labels, codes=labels.codes[corpus.match_rows(source, len(labels.codes), option)])


def _copies(corpus: Corpus, levels: list[Groups], clusters: Ints | None, kept: Bools) -> Bools:
    """Every long text of a group but one of each; that one is from its first cluster."""
    long = np.flatnonzero(kept & (corpus.lengths >= LONG_TEXT))
    hashes = np.sort(corpus.hashes[long])
    repeated = pl.Series(hashes[1:][hashes[1:] == hashes[:-1]]).implode()
    long = long[pl.Series(corpus.hashes[long]).is_in(repeated).to_numpy()]
    if clusters is not None:
        long = long[np.argsort(clusters[long], kind="stable")]
    texts = pl.DataFrame([corpus.hashes[long], *(labels.codes[long] for labels in levels)])
    copies = np.zeros(len(kept), np.bool_)
    copies[long] = ~texts.select(pl.struct(pl.all()).is_first_distinct()).to_series().to_numpy()
    return copies


def _number_groups(
    levels: list[Groups], kept: Bools
) -> tuple[list[str], list[str | None], list[int], Ints, list[range]]:
    names: list[str] = []
    parents: list[str | None] = []
    depths: list[int] = []
    families: list[range] = []
    membership = np.full((len(levels), len(kept)), -1, np.int32)
    holders = np.where(kept, 0, -1)
    for depth, labels in enumerate(levels):
        inside = (holders >= 0) & (labels.codes >= 0)
        paths = holders[inside] * len(labels.names) + labels.codes[inside]
        present = np.sort(pl.Series(paths).unique().to_numpy())
        first = len(names)
        membership[depth, inside] = first + np.searchsorted(present, paths)
        above, own = np.divmod(present, max(len(labels.names), 1))
        for parent, code in zip(above, own, strict=True):
            names.append((names[parent] + PATH_SEPARATOR if depth else "") + labels.names[code])
            parents.append(names[parent] if depth else None)
            depths.append(depth)
        starts = first + np.unique(above, return_index=True)[1]
        families += [range(*ends) for ends in pairwise([*starts, len(names)])]
        holders = membership[depth].astype(np.int64)
    return names, parents, depths, membership, families


def _narrowed(design: Grouping, target: Any, reference: Any) -> Grouping:
    if target is None:
        if reference is not None:
            raise TermwiseError("`reference=` needs `target=`, the group to compare with it.")
        return design
    chosen = design.find(target)
    if reference is None:
        if not (families := [family for family in design.families if chosen in family]):
            raise TermwiseError(f"{design.names[chosen]!r} has no sibling. Name a `reference=`.")
        return replace(design, families=families, shown=[chosen])
    pair = [chosen, design.find(reference)]
    own, other = (design.membership[design.levels[group]] == group for group in pair)
    if (own & other).any():
        raise TermwiseError("`target=` and `reference=` share documents. Name two separate groups.")
    return replace(
        design,
        names=[design.names[group] for group in pair],
        parents=[None, None],
        levels=[0, 0],
        membership=np.select([own, other], [0, 1], -1)[None].astype(np.int32),
        families=[range(2)],
        shown=[0],
    )
