"""From labels to groups, and to the families within which groups are compared."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np

from termwise.base.arrays import Bools, Ints
from termwise.base.display import counted
from termwise.base.errors import TermwiseError
from termwise.base.names import listed, matching
from termwise.base.notes import note
from termwise.base.ragged import dense_ranks
from termwise.columns.groups import Groups
from termwise.columns.tags import Tags

PATH_SEPARATOR = " / "
_NAMED_SIBLINGS = 3


@dataclass(frozen=True)
class Grouping:
    """Groups are numbered through all levels of a hierarchy, with siblings next to each other."""

    names: list[str]
    parents: list[str | None]
    membership: Ints  # (levels, documents): each document's groups, or -1
    families: list[range]  # each is compared within itself
    shown: list[int]  # the groups that the result lists

    def codes(self, family: range) -> Ints:
        """Each document's place in `family`, or -1."""
        places = self.membership - family.start
        return np.where(places < len(family), places, -1).max(axis=0, initial=-1)  # type: ignore[no-any-return]

    def shown_in(self, family: range) -> Ints:
        """The places in `family` of the groups that are listed."""
        return np.flatnonzero(np.isin(family, self.shown))

    def rest_in_words(self, family: range, group: int) -> str:
        if len(family) == 1:  # a tag
            among = f" of {self.parents[group]}" if self.parents[group] else ""
            return f"documents{among} that lack it but have the same other tags"
        if len(family) > _NAMED_SIBLINGS + 1:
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


def hierarchy(levels: list[Groups], kept: Bools, first_level: int = 0) -> Grouping:
    """Each level parts the groups of the one above. Those above `first_level` are not compared."""
    names: list[str] = []
    parents: list[str | None] = []
    families: list[range] = []
    membership = np.full((len(levels), len(kept)), -1, np.int32)
    holders = kept.astype(np.int32) - 1
    for depth, labels in enumerate(levels):
        inside = (holders >= 0) & (labels.codes >= 0)
        paths = labels.codes[inside]
        paths += holders[inside] * np.int64(len(labels.names))
        present, places = dense_ranks(paths)
        first = len(names)
        membership[depth, inside] = first + places
        above, own = np.divmod(present, max(len(labels.names), 1))
        for parent, code in zip(above, own, strict=True):
            names.append((names[parent] + PATH_SEPARATOR if depth else "") + labels.names[code])
            parents.append(names[parent] if depth else None)
        if depth >= first_level:
            starts = first + np.unique(above, return_index=True)[1]
            families += [range(*ends) for ends in pairwise([*starts, len(names)])]
        holders = membership[depth]

    if not (compared := [family for family in families if len(family) > 1]):
        held = f"Every document is in the group {names[0]!r}" if names else "No row has a label"
        raise TermwiseError(f"{held}. Keywords compare groups, so a second group is needed.")
    if partial := int(np.sum(kept & (membership[-1] < 0))):
        note(f"Only the upper levels count {counted(partial, 'document')} with no lower label.")
    _note_alone([names[family.start] for family in families if len(family) == 1])
    shown = [group for family in compared for group in family]
    return Grouping(names, parents, membership, compared, shown)


def of_tags(tags: Tags, kept: Bools) -> Grouping:
    """Each tag is a family of its own, to be compared with the rest of its parent's documents."""
    members = tags.members & kept[:, None]
    documents, groups = np.nonzero(members)
    slots = np.arange(len(documents)) - np.searchsorted(documents, documents)
    membership = np.full((slots.max(initial=0) + 1, len(kept)), -1, np.int32)
    membership[slots, documents] = groups
    sizes = np.append(members.sum(axis=0), kept.sum())
    has_rest = (sizes[:-1] > 0) & (sizes[:-1] < sizes[tags.parent_places()])
    if not (shown := np.flatnonzero(has_rest).tolist()):
        raise TermwiseError("Every document has the same tags, so there is nothing to compare.")
    _note_alone([tags.names[tag] for tag in np.flatnonzero(~has_rest)])
    families = [range(tag, tag + 1) for tag in shown]
    return Grouping(tags.names, tags.parents, membership, families, shown)


def _note_alone(names: list[str]) -> None:
    if names:
        note(f"Not listed, as there is nothing to compare them with: {listed(names, 5)}.")


def narrowed(grouping: Grouping, target: Any, reference: Any) -> Grouping:
    """List only `target`, and compare it with `reference` alone if that is given."""
    if target is None:
        if reference is not None:
            raise TermwiseError("`reference=` needs `target=`, the group to compare with it.")
        return grouping
    chosen = grouping.find(target)
    name = grouping.names[chosen]
    if reference is None:
        shown = [chosen]
        if chosen not in grouping.shown:  # as with the group whose trends are wanted
            shown = [group for group in grouping.shown if grouping.parents[group] == name]
        if not shown:
            raise TermwiseError(f"{name!r} has no sibling. Name a `reference=`.")
        families = [family for family in grouping.families if set(shown) & set(family)]
        return replace(grouping, families=families, shown=shown)
    pair = [chosen, grouping.find(reference)]
    own, other = ((grouping.membership == group).any(axis=0) for group in pair)
    if (own & other).any():
        raise TermwiseError("`target=` and `reference=` share documents. Name two separate groups.")
    return one_against_another([name, grouping.names[pair[1]]], np.select([own, other], [0, 1], -1))


def one_against_another(names: list[str], codes: Ints) -> Grouping:
    return Grouping(names, [None, None], codes[None].astype(np.int32), [range(2)], [0])
