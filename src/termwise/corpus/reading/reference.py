"""What a corpus is compared against: another corpus, or a list of word frequencies."""

import re
from contextlib import suppress

import polars as pl

from termwise.base.errors import TermwiseError
from termwise.base.files import PathLike
from termwise.base.names import listed, loosely, matching
from termwise.base.notes import collect_notes
from termwise.columns.values import Notation, as_quantity
from termwise.corpus.corpus import Corpus
from termwise.corpus.reading.count_files import long_columns
from termwise.corpus.reading.read import read_files
from termwise.corpus.reading.request import Request, first_rows
from termwise.io.folders import choose_files
from termwise.io.frames import as_text
from termwise.io.layout import Layout
from termwise.io.paths import File, FoundFiles, find_files
from termwise.io.tables import open_table, whole_frame
from termwise.io.text_column import find_text_column

_COUNT_NAME = re.compile(r"n|.*(count|freq|occurrences).*")
_LINES = (r"^\s*(?P<term>\S+)\s+(?P<count>\d+)\s*$", r"^\s*(?P<count>\d+)\s+(?P<term>\S+)\s*$")


def read_reference(path: PathLike, like: Corpus) -> Corpus | pl.DataFrame:
    """A frequency list as `term` and `count`; or else texts, cut as those of `like` were."""
    with collect_notes() as notes:
        found, are_documents = choose_files(find_files(path))
        if not (found.is_collection or are_documents):
            with collect_notes():
                if (frequencies := _frequency_list(found.files[0])) is not None:
                    return frequencies
        request = Request(notes, columns=[], min_documents=1)
        request.rules = like.rules
        text = None if are_documents else _same_text_columns(found, like)
        return read_files(request, found, are_documents, Layout(text))


def _same_text_columns(found: FoundFiles, like: Corpus) -> list[str] | None:
    """The columns that the texts of `like` came from, if these files have them too."""
    file, names = max(found.files, key=lambda one: one.size), (like.origin.text or "").split(" + ")
    with collect_notes():  # reading makes them again
        sample = first_rows([open_table(file, Layout())], file.name)
    if not all(matching(name, sample.columns) for name in names):
        return None
    with suppress(TermwiseError):
        if names == [find_text_column(sample, None)]:
            return None  # unless it is named, texts that were cut short are completed
    return names


def _frequency_list(file: File) -> pl.DataFrame | None:
    """A table with a column of single words, numbers, and no prose; with or without a header."""
    table = open_table(file, Layout())
    sample = first_rows([table], file.name)
    if sample.width == 1:  # as `uniq -c` writes them, or the other way round
        for line in _LINES:
            if sample.dtypes == [pl.String] and _share(sample.to_series(), line) > 0.9:
                lines = whole_frame(
                    open_table(file, Layout(separator="none", quotes="none", header_row=0))
                )
                cells = lines.to_series().str.extract_groups(line).struct.unnest().drop_nulls()
                return _totals(cells["term"], cells["count"], file)
        return None
    texts = [as_text(column) for column in sample if not column.dtype.is_nested()]
    numbers = [one.name for one in texts if _share(one, r"^\s*\d[\d,. ]*$") > 0.9]
    words = [one for one in texts if one.name not in numbers]
    has_prose = any(_share(one, r"\S\s+\S|\S{30}") > 0.5 for one in words)
    if not (numbers and words) or has_prose or long_columns(sample.columns, None):
        return None
    term = max(words, key=pl.Series.n_unique).name
    counts = [name for name in numbers if _COUNT_NAME.fullmatch(loosely(name))]
    counts = counts or [name for name in numbers if not _is_rank(sample[name])] or numbers
    whole = [name for name in counts if _share(as_text(sample[name]), r"\.(\d\d?|\d{4,})$") == 0]
    if len(whole) > 1 and not _COUNT_NAME.fullmatch(loosely(whole[0])):
        raise TermwiseError(
            f"The counts of {file.name} could be in {listed(whole)}. Call one 'count'."
        )
    count = (whole or counts)[0]
    if re.fullmatch(r"\d[\d,. ]*", count):  # the first row is no header
        table = open_table(file, Layout(header_row=0))
    frame = whole_frame(table)
    terms, numbered = (frame[:, sample.columns.index(name)] for name in (term, count))
    return _totals(terms, numbered, file)


def _share(cells: pl.Series, pattern: str) -> float:
    return int(cells.str.contains(pattern).sum()) / max(len(cells), 1)


def _is_rank(column: pl.Series) -> bool:
    return bool((column.cast(pl.Int64, strict=False).diff() == 1).sum() > 0.9 * (len(column) - 1))


def _totals(terms: pl.Series, cells: pl.Series, file: File) -> pl.DataFrame:
    """A word that is listed twice, as under two parts of speech, is added up."""
    if cells.dtype == pl.String:
        cells = cells.str.replace_all(r"[,. ](\d{3})\b", "$1")
    counts = as_quantity(cells.alias("count"), Notation("point"), dates=False)
    if not counts.dtype.is_numeric() or ((counts % 1 != 0) | (counts < 0)).any():
        raise TermwiseError(
            f"Column {cells.name!r} of {file.name} must hold whole counts, and not rates."
        )
    frame = pl.DataFrame({"term": as_text(terms).str.strip_chars(), "count": counts.cast(pl.Int64)})
    return frame.drop_nulls().group_by("term", maintain_order=True).sum()
