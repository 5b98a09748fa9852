"""Cut each cell of a column into its tags, however they are written."""

from collections import defaultdict
from itertools import pairwise

import polars as pl

from termwise.base.errors import TermwiseError
from termwise.io.frames import as_text, is_plain_list

# A list as Python, JSON and R print one.
_QUOTED_LIST = r"""^(c\(|[\[{(])\s*(["'].*["']|)\s*,?\s*[\]})]$"""
_QUOTED = r""""[^"]*"|'[^']*'"""


def split_tags(column: pl.Series) -> pl.Series:
    """A list for each cell, from a list, `a; b`, `a, b`, `#a #b`, `<a><b>` or `['a', 'b']`."""
    if is_plain_list(column):
        return column.cast(pl.List(pl.String))
    if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Object):
        raise TermwiseError(f"Tags must be text or lists of text, not of type {column.dtype}.")
    text = as_text(column).str.strip_chars()
    filled = text.filter(text != "")
    for cell, tag in (r"^(#\w+[\s,;]*)+$", r"#\w+"), (r"^(<[^<>]+>)+$", "[^<>]+"):
        if filled.str.contains(cell).all():
            return text.str.extract_all(tag)
    quoted = text.str.extract_all(_QUOTED).list.eval(pl.element().str.slice(1).str.head(-1))
    bare = text.str.replace(r"^[\[{](.*)[\]}]$", "${1}")
    # A comma may be part of a tag, so it separates tags only where nothing else does.
    commas, others = (int(filled.str.contains(marks).sum()) for marks in (",", "[;|\n]"))
    if 10 * others <= commas:
        bare = bare.str.replace_all(",", ";")
        if whole := {tag.replace(",", ";"): tag for tag in _tags_with_commas(text)}:
            bare = bare.str.replace_many(whole)
    separated = bare.str.extract_all("[^;|\n]+")
    return quoted.zip_with(text.str.contains(_QUOTED_LIST), separated)


def _tags_with_commas(cells: pl.Series) -> list[str]:
    """Answers that hold a comma, such as "Yes, often".

    Their first part has a capital and is never alone. Their second has none, and follows no other.
    """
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
