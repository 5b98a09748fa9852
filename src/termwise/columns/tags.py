"""Turn a column of several labels a row into tags, and paths like economy/trade into a tree."""

from dataclasses import dataclass
from itertools import accumulate

import numpy as np
import polars as pl

from termwise.base.arrays import Bools, Ints
from termwise.base.display import counted
from termwise.base.errors import TermwiseError
from termwise.base.names import listed
from termwise.base.notes import note
from termwise.columns.groups import as_labels
from termwise.columns.tag_lists import split_tags

MAX_TAGS = 100
_MAX_DEPTH = 10  # levels of a path


@dataclass(frozen=True)
class Tags:
    """Parents come before their children, and siblings stand next to each other."""

    names: list[str]
    parents: list[str | None]
    members: Bools  # documents × tags; a child's documents are in its parent too

    def parent_places(self) -> Ints:
        """Each tag's parent as a place in `names`, or -1."""
        return np.array([-1 if one is None else self.names.index(one) for one in self.parents])

    def held_equal(self, tag: int) -> Ints:
        """The other tags that often come with this one, whose words could be taken for its own.

        Tags that seldom do are left out. If most documents have one tag, holding all others equal
        would leave nothing to compare. Its descendants are left out too, as part of it.
        """
        own = self.members[:, tag]
        together = self.members[own].sum(axis=0)
        apart = self.members.sum(axis=0) - together
        comes_with = 2 * together * np.sum(~own) > apart * np.sum(own)
        inside = [f"{name}/".startswith(f"{self.names[tag]}/") for name in self.names]
        return np.flatnonzero(comes_with & ~np.array(inside))


def as_tags(column: pl.Series) -> Tags:
    """Tags from lists, or from text with a separator. Case and stray spaces make no other tag."""
    pairs = pl.DataFrame({"tag": split_tags(column)}).with_row_index("row").explode("tag")
    path = pl.col("tag").str.replace_all(r"\s*/[\s/]*", "/").str.strip_chars().str.strip_chars("/")
    pairs = pairs.with_columns(path).filter(pl.col("tag") != "")
    paths = pairs["tag"].unique()
    steps = [list(accumulate(one.split("/", _MAX_DEPTH), "{}/{}".format)) for one in paths]
    lineage = pl.DataFrame({"tag": paths, "step": pl.Series(steps, dtype=pl.List(pl.String))})
    pairs = pairs.join(lineage.explode("step"), "tag")
    labels = as_labels(pairs["step"])
    pairs = pairs.with_columns(code=labels.codes, given=pl.col("tag") == pl.col("step"))

    keys = [name.lower() for name in labels.names]
    places = {key: place for place, key in enumerate(keys)}
    parent_of = np.array([places.get(key.rpartition("/")[0], -1) for key in keys], np.int64)
    sizes = np.bincount(pairs.unique(["row", "code"])["code"], minlength=len(keys))
    # The start of a path is a tag only if it is also given alone, or has two children. So TCP/IP
    # stays one tag.
    is_tag = np.bincount(parent_of + 1, minlength=len(keys) + 1)[1:] > 1
    is_tag[pairs.filter("given")["code"].to_numpy()] = True
    kept = sorted(
        np.flatnonzero(is_tag).tolist(), key=lambda tag: (-sizes[tag], keys[tag].count("/"))
    )
    if len(kept) < 2:
        raise TermwiseError(
            f"Column {column.name!r} has {counted(len(kept), 'tag')}. Keywords compare tags, so "
            "two are needed. Separate a row's tags with a comma, a semicolon or |."
        )
    if rare := [labels.names[tag] for tag in kept[MAX_TAGS:]]:
        note(f"Only the {MAX_TAGS} commonest tags are compared, and not {listed(rare, 3)}.")
    return _tree(kept[:MAX_TAGS], labels.names, parent_of, pairs, len(column))


def _tree(
    kept: list[int], names: list[str], parent_of: Ints, pairs: pl.DataFrame, size: int
) -> Tags:
    children: dict[int, list[int]] = {tag: [] for tag in (-1, *kept)}
    for tag in sorted(kept):
        parent = parent_of[tag]
        while parent not in children:
            parent = parent_of[parent]
        children[parent].append(tag)
    order, parents = [-1], list[str | None]()
    for parent in order:
        order += children[parent]
        parents += [names[parent] if parent >= 0 else None] * len(children[parent])
    columns = np.full(len(names), -1)
    columns[order[1:]] = np.arange(len(kept))
    members = np.zeros((size, len(kept) + 1), np.bool_)  # the last column takes the other tags
    members[pairs["row"].to_numpy(), columns[pairs["code"].to_numpy()]] = True
    return Tags([names[tag] for tag in order[1:]], parents, members[:, :-1])


def note_tags(column: pl.Series) -> None:
    """Say so if a column of groups looks like tags: its values combine a few shorter ones."""
    if column.dtype not in (pl.String, pl.Categorical, pl.Enum):
        return
    lists = split_tags(column.unique()).drop_nulls()
    combined = lists.filter(lists.list.len() > 1)
    if len(combined) < 2:
        return
    parts = combined.explode().str.strip_chars()
    alone = lists.filter(lists.list.len() == 1).explode().str.strip_chars()
    # In "Smith, John" or "Austin, Texas", a part is seldom a whole value, or comes first and last.
    both_ends = set(combined.list.first().str.strip_chars()) & set(
        combined.list.last().str.strip_chars()
    )
    if 2 * parts.is_in([*alone, *both_ends]).sum() > len(parts):
        note(
            f"Column {column.name!r} seems to hold several tags a row, and each combination is a "
            f"group here. To compare the tags themselves, give `tags={column.name!r}`."
        )
