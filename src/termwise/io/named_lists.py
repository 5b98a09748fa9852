"""Named lists of words, such as a dictionary or the seeds of topics."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from termwise.base.display import counted
from termwise.base.errors import TermwiseError
from termwise.base.files import PathLike
from termwise.base.names import listed, loosely
from termwise.base.notes import note
from termwise.io.header import HEADER_SEARCH_ROWS
from termwise.io.streams import read_json, read_text
from termwise.io.tables import read_table

NamedLists: TypeAlias = PathLike | Mapping[str, Any]
Pairs: TypeAlias = Iterator[tuple[str, str]]  # a list's name, and one of its entries

_WORD_HEADING = re.compile(r"(key|seed[ _]?)?(word|term|phrase|pattern|token|seed)s?|entry|entries")
_NAME_HEADING = re.compile(r"name|list|category|topic|theme|label|key|group|class|sentiment")
_BETWEEN_ENTRIES = re.compile(r"[;|\n]|(?<!\d),|,(?!\d)")
_NAME_AND_COLON = re.compile(r"\s*(#.*\s+)*[^,;\t\r\n]+:\s")
_NUMBER = re.compile(r"(?i)[-+]?[\d.,]+|true|false")
_LAYOUT = (
    "Give two columns, headed list and word, with a row for each word; or a .txt file of lines "
    "such as 'Health: nurse, hospital'."
)


def read_named_lists(source: NamedLists, argument: str) -> dict[str, list[str]]:
    """Each list's entries as typed, in the order given.

    `source` is a mapping, or a file: JSON, YAML, LIWC's .dic, or a table of two columns.
    `argument` is its name in messages.
    """
    if isinstance(source, Mapping):
        pairs = _from_mapping(source)
    elif not isinstance(source, str | os.PathLike):
        raise TermwiseError(
            f"`{argument}=` takes a file, or a dict from each name to a list of words; "
            f"got a {type(source).__name__}."
        )
    else:
        pairs = _reader(source)(source)
    spellings: dict[str, str] = {}
    lists: dict[str, dict[str, None]] = {}
    for name, entry in pairs:
        name, entry = " ".join(name.split()), " ".join(entry.split())
        if entry and not name:
            raise TermwiseError(f"In `{argument}=`, {entry!r} is in a list that has no name.")
        if entry:
            lists.setdefault(spellings.setdefault(loosely(name), name), {})[entry] = None
    if not lists:
        raise TermwiseError(f"`{argument}=` holds no words.")
    return {name: list(entries) for name, entries in lists.items()}


def _reader(path: PathLike) -> Callable[[PathLike], Pairs]:
    ending = Path(path).suffix.lower()
    if ending == ".txt" and _NAME_AND_COLON.match(read_text(path)):
        ending = ".yaml"
    readers = {".json": _from_json, ".dic": _from_liwc, ".yaml": _from_yaml, ".yml": _from_yaml}
    return readers.get(ending, _from_table)


def _from_mapping(lists: Mapping[Any, Any], parent: str = "") -> Pairs:
    for key, entries in lists.items():
        name = f"{parent}{key}"
        if isinstance(entries, Mapping):
            yield from _from_mapping(entries, f"{name}/")
            continue
        if isinstance(entries, str):
            entries = _BETWEEN_ENTRIES.split(entries)
        words = list(entries) if isinstance(entries, Iterable) else []
        if not words or not all(isinstance(word, str | int) for word in words):
            raise TermwiseError(f"The list {name!r} must hold words; got {entries!r:.60}.")
        yield from ((name, str(word)) for word in words)


def _from_json(path: PathLike) -> Pairs:
    lists = read_json(path)
    return _from_mapping(lists) if isinstance(lists, dict) else _from_table(path)


def _from_yaml(path: PathLike) -> Pairs:
    """Lines such as `Health: nurse, hospital`; or a name, and its words on lines below."""
    import yaml

    # Nodes keep every word as text, even "no" and "null".
    def pairs(node: yaml.Node, names: list[str]) -> Pairs:
        if isinstance(node, yaml.MappingNode):
            for key, value in node.value:
                yield from pairs(value, [*names, str(key.value)])
        elif isinstance(node, yaml.SequenceNode):
            for item in node.value:
                yield from pairs(item, names)
        else:
            yield from (("/".join(names), entry) for entry in _entries([node.value]))

    try:
        text = read_text(path)
        if any(isinstance(token, yaml.AliasToken) for token in yaml.scan(text)):
            raise yaml.YAMLError("a * can only end a word")
        root = yaml.compose(text)
        return iter([*pairs(root, [])] if root else [])
    except (yaml.YAMLError, RecursionError) as error:
        cause = " ".join(str(error).replace('in "<unicode string>"', "").split())
        raise TermwiseError(f"Cannot read {path} as lines of `name: words`: {cause}") from error


def _from_liwc(path: PathLike) -> Pairs:
    """Numbered names between two lines of %, and then each entry with its lists' numbers."""
    parts = re.split(r"(?m)^\s*%\s*$", "\n".join(read_text(path).splitlines()))
    if len(parts) != 3:
        raise TermwiseError(f"{path} is not a LIWC dictionary, whose names stand between two %.")
    names = dict(re.findall(r"(?m)^\s*0*(\d+)[ \t]+(.+?)(?:\s+\(.*\))?\s*$", parts[1]))
    by_name: dict[str, list[str]] = {name: [] for name in names.values()}
    skipped = []
    for line in filter(None, map(str.strip, parts[2].split("\n"))):
        found = re.fullmatch(r"([^\t]+?)(\s[\d\s]+)" if "\t" not in line else r"(.+?)(\t.*)", line)
        numbers = [number.lstrip("0") or "0" for number in found[2].split()] if found else []
        if not found or not set(numbers) <= set(names) or re.search(r"\(\w+\)", found[1]):
            skipped.append(line.split("\t")[0])
            continue
        for number in numbers:
            by_name[names[number]].append(found[1])
    if skipped:
        note(
            f"Skipped {counted(len(skipped), 'line')} of the dictionary, with a condition or with "
            f"no known list: {listed(skipped, 5)}."
        )
    return ((name, entry) for name, entries in by_name.items() for entry in entries)


def _from_table(path: PathLike) -> Pairs:
    table = read_table(path, header_row=0)
    rows = [["" if cell is None else str(cell) for cell in row] for row in table.rows()]
    if any(map(_WORD_HEADING.fullmatch, map(loosely, table.columns))):  # as in Parquet
        rows.insert(0, table.columns)
    if table.width > 2 and not rows[0][0] and all(row[0].isdigit() for row in rows[1:]):
        rows = [row[1:] for row in rows]  # pandas and R number the rows in a column with no name
    columns = _headed_columns(rows) or [one for one in zip(*rows, strict=True) if any(one)]
    if len(columns) != 2:
        raise TermwiseError(f"{path} has {counted(len(columns), 'column')}. {_LAYOUT}")
    names, cells = sorted(columns, key=_likeness_to_words)
    unheaded = _likeness_to_words(names)[0] == _likeness_to_words(cells)[0]
    if unheaded and 3 * len(set(names[1:])) > 2 * len(set(_entries(cells[1:]))):
        raise TermwiseError(f"It is unclear which column of {path} names the lists. {_LAYOUT}")
    # Under other headings, a first row is a header if it alone would make a list of one word.
    if unheaded and names[0] not in names[1:] and len(_entries(cells[:1])) == 1:
        note(f"The first row of the word lists, {listed([names[0], cells[0]])}, is their header.")
        unheaded = False
    for name, cell in list(zip(names, cells, strict=True))[0 if unheaded else 1 :]:
        yield from ((name, entry) for entry in _entries([cell]))


def _headed_columns(rows: list[list[str]]) -> list[tuple[str, ...]]:
    """The columns of names and words, from a row that heads both. Titles and comments go."""
    for place, row in enumerate(rows[:HEADER_SEARCH_ROWS]):
        names, words = (
            [at for at, cell in enumerate(row) if heading.fullmatch(loosely(cell))]
            for heading in (_NAME_HEADING, _WORD_HEADING)
        )
        if len(names) == len(words) == 1:
            columns = list(zip(*rows[place:], strict=True))
            if row[names[0]] in columns[names[0]][1:]:
                continue  # a list called "class" that holds the word "term"
            # Numbers may be weights, or say which rows apply, so they are never passed over.
            numbers = [one for one in columns if one[1:] and all(map(_NUMBER.fullmatch, one[1:]))]
            return list(dict.fromkeys([columns[names[0]], columns[words[0]], *numbers]))
    return []


def _likeness_to_words(column: tuple[str, ...]) -> tuple[int, int]:
    """By its heading, and failing that by its number of different entries."""
    first = loosely(column[0])
    # A first cell that comes again is a list's name, even if the list is called "class".
    is_name_heading = _NAME_HEADING.fullmatch(first) and column[0] not in column[1:]
    return bool(_WORD_HEADING.fullmatch(first)) - bool(is_name_heading), len(set(_entries(column)))


def _entries(cells: Iterable[str]) -> list[str]:
    return [entry for cell in cells for entry in _BETWEEN_ENTRIES.split(cell)]
