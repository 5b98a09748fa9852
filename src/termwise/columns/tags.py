"""Turn a column of several labels a row into tags, and paths like economy/trade into a tree."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np
import polars as pl

from termwise.base.arrays import Bools, Ints
from termwise.base.display import counted
from termwise.base.errors import TermwiseError
from termwise.base.names import listed
from termwise.base.notes import note
from termwise.columns.groups import as_labels
from termwise.io.frames import is_plain_list

MAX_TAGS = 100
_DEEPEST = 10  # levels of a path
_QUOTED_LIST = (
    r"""^(c\(|[\[{(])\s*(["'].*["']|)\s*,?\s*[\]})]$"""  # as Python, JSON and R print one
)
_QUOTED = r""""[^"]*"|'[^']*'"""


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
        """The other tags that could lend their words to this one: those that come with it.

        A tag that it shuns lends it nothing, and holding all of those equal would leave nothing to
        compare where most documents have one tag. Its descendants are part of it.
        """
        own = self.members[:, tag]
        together = self.members[own].sum(axis=0)
        apart = self.members.sum(axis=0) - together
        comes_with = 2 * together * np.sum(~own) > apart * np.sum(own)
        inside = [f"{name}/".startswith(f"{self.names[tag]}/") for name in self.names]
        return np.flatnonzero(comes_with & ~np.array(inside))


def as_tags(column: pl.Series) -> Tags:
    """Tags from lists, or from text with a separator. Case and stray spaces make no other tag."""
    pairs = pl.DataFrame({"tag": _as_lists(column)}).with_row_index("row").explode("tag")
    path = pl.col("tag").str.replace_all(r"\s*/[\s/]*", "/").str.strip_chars().str.strip_chars("/")
    pairs = pairs.with_columns(path).filter(pl.col("tag") != "")
    paths = pairs["tag"].unique()
    steps = [list(accumulate(one.split("/", _DEEPEST), "{}/{}".format)) for one in paths]
    lineage = pl.DataFrame({"tag": paths, "step": pl.Series(steps, dtype=pl.List(pl.String))})
    pairs = pairs.join(lineage.explode("step"), "tag")
    labels = as_labels(pairs["step"])
    pairs = pairs.with_columns(code=labels.codes, given=pl.col("tag") == pl.col("step"))

    # Name each tag after its parent, so that one spelling runs through a branch.
    keys = [name.lower() for name in labels.names]
    places = {key: place for place, key in enumerate(keys)}
    above = np.array([places.get(key.rpartition("/")[0], -1) for key in keys], np.int64)
    sizes = np.bincount(pairs.unique(["row", "code"])["code"], minlength=len(keys))
    # TCP/IP makes no tag TCP, unless that is given alone or has a second child.
    real = np.bincount(above + 1, minlength=len(keys) + 1)[1:] > 1
    real[pairs.filter("given")["code"].to_numpy()] = True
    kept = sorted(
        np.flatnonzero(real).tolist(), key=lambda tag: (-sizes[tag], keys[tag].count("/"))
    )
    if len(kept) < 2:
        raise TermwiseError(
            f"Column {column.name!r} has {counted(len(kept), 'tag')}. Keywords compare tags, so "
            "two are needed. Part a row's tags with a comma, a semicolon or |."
        )
    if rare := [labels.names[tag] for tag in kept[MAX_TAGS:]]:
        note(f"Only the {MAX_TAGS} commonest tags are compared, and not {listed(rare, 3)}.")
    return _tree(kept[:MAX_TAGS], labels.names, above, pairs, len(column))


def _tree(kept: list[int], names: list[str], above: Ints, pairs: pl.DataFrame, size: int) -> Tags:
    children: dict[int, list[int]] = {tag: [] for tag in (-1, *kept)}
    for tag in sorted(kept):
        parent = above[tag]
        while parent not in children:
            parent = above[parent]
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
    lists = _as_lists(column.unique()).drop_nulls()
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


def _as_lists(column: pl.Series) -> pl.Series:
    if is_plain_list(column):
        return column.cast(pl.List(pl.String))
    if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Object):
        raise TermwiseError(f"Tags must be text or lists of text, not of type {column.dtype}.")
    text = column.cast(pl.String).str.strip_chars()
    filled = text.filter(text != "")
    for cell, tag in (r"^(#\w+[\s,;]*)+$", r"#\w+"), (r"^(<[^<>]+>)+$", "[^<>]+"):
        if filled.str.contains(cell).all():
            return text.str.extract_all(tag)
    quoted = text.str.extract_all(_QUOTED).list.eval(pl.element().str.slice(1).str.head(-1))
    bare = text.str.replace(r"^[\[{](.*)[\]}]$", "${1}")
    # A comma may be part of a tag, so it parts them only where nothing else does.
    commas, others = (int(filled.str.contains(marks).sum()) for marks in (",", "[;|\n]"))
    if 10 * others <= commas:
        bare = bare.str.replace_all(",", ";")
        if whole := {tag.replace(",", ";"): tag for tag in _tags_with_commas(text)}:
            bare = bare.str.replace_many(whole)
    parted = bare.str.extract_all("[^;|\n]+")
    return quoted.zip_with(text.str.contains(_QUOTED_LIST), parted)


def _tags_with_commas(cells: pl.Series) -> list[str]:
    """Such as "Yes, often", if "often" only follows "Yes", which always has such an end."""
    before, after = defaultdict(set), defaultdict(set)
    for cell in cells.drop_nulls().unique():
        for first, second in pairwise(["", *cell.split(", "), ""]):
            before[second.lower()].add(first)
            after[first].add(second)
    return [
        f"{start}, {end}"
        for start, ends in after.items()
        if start[:1].isupper()
        and all(end[:1].islower() and len(before[end.lower()]) == 1 for end in ends)
        for end in ends
    ]
