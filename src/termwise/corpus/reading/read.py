"""Read a corpus from a file, a glob, a folder or standard input."""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Unpack

import polars as pl

from termwise.base.errors import TermwiseError
from termwise.base.files import PathLike
from termwise.base.notes import collect_notes
from termwise.corpus.batches import Origin
from termwise.corpus.corpus import Corpus
from termwise.corpus.reading.count_files import (
    from_long,
    from_matrix_market,
    is_matrix_market,
    long_columns,
)
from termwise.corpus.reading.parts import with_file_columns
from termwise.corpus.reading.request import Options, Request, first_rows
from termwise.io.folders import choose_files, open_documents, report_scans
from termwise.io.frames import as_frame, stacked
from termwise.io.layout import Layout
from termwise.io.paths import FoundFiles, find_files
from termwise.io.tables import open_table, read_table, whole_frame


def read(
    path: PathLike,
    text: str | Sequence[str] | None = None,
    *,
    encoding: str | None = None,
    separator: str | None = None,
    quotes: str | None = None,
    sheet: str | int | None = None,
    header_row: int | None = None,
    metadata: Any = None,
    counts: str | Sequence[str] | None = None,
    terms: PathLike | Sequence[str] | None = None,
    **options: Unpack[Options],
) -> Corpus:
    """Count the words in a file, a glob, a folder or standard input.

    docs/input.md lists the formats, and docs/words.md the options for cutting words.

    Parameters
    ----------
    path : str or path
        A table (CSV, Excel, JSON, Parquet, SPSS, Stata or R), a folder or glob of tables or of
        documents (text, Word, PDF or HTML), or "-" for standard input.
    text : str or list of str, optional
        The column of texts. Several are joined. By default, the column that is plainly the text.
    encoding, separator, quotes : str, optional
        How a text file is written. By default they are found from the file.
    sheet : str or int, optional
        Which sheet of a workbook, or table of a JSON or R file: its name, or its number from 1.
    header_row : int, optional
        The row of column names, from 1; 0 if there is none.
    metadata : path or table, optional
        Columns that describe a folder's files, or the documents of ready-made counts.
    counts : str or list of str, optional
        The document, term and count columns of a long table of counts.
    terms : path or list of str, optional
        The words of a Matrix Market file.
    id : str, optional
        The column that names each row in results.
    where : str, optional
        A condition that rows must meet, such as "year >= 1990 and party != Green".
    columns : list of str, optional
        The only metadata to keep, which saves time and memory. By default, all of it.
    missing : str, number or list, optional
        Cells that mean "no value", such as -99 or "NA".
    extract : dict, str or list of str, optional
        A pattern for a column, as ``{"file": r"(?P<year>\\d{4})"}`` or "COLUMN=PATTERN".
        Its named groups become columns.
    decimal : {"point", "comma"}, optional
        The decimal mark, for columns that have only numbers such as 1,234.
    date_order : {"dmy", "mdy"}, optional
        The order of day and month, for columns that have only dates such as 01/02/2020.
    language : str, optional
        Selects a stop list and a stemmer, as "en" does.
    min_documents, max_terms : int, optional
        Keep the terms that are in so many documents, and at most so many terms.
    client : dask.distributed.Client or str, optional
        Count on this cluster; see docs/large.md.
    **options
        How words are cut, such as `stop_words`, `ngrams` and `segment`; see docs/words.md.
        With `dictionary`, named lists of words become the terms; see docs/dictionaries.md.

    Returns
    -------
    Corpus
        The counts and the metadata. Its `notes` say what was assumed in reading.

    Examples
    --------
    >>> greens = tw.read("posts.csv", where="party = Green", columns=["year"])
    >>> len(greens), greens.metadata.columns
    (60, ['year'])
    """
    with collect_notes() as notes:
        request = Request(notes, **options)
        layout = Layout(text, encoding, separator, quotes, sheet, header_row)
        found, are_documents = choose_files(find_files(path))
        other_files: list[Any] = [
            one for one in (metadata, terms, *options.values()) if _is_file(one)
        ]
        if path == "-":  # which may be redirected from a file
            other_files.append("/dev/stdin")
        if isinstance(metadata, str | os.PathLike):
            metadata = read_table(metadata)
        metadata = None if metadata is None else as_frame(metadata)
        return read_files(
            request, found, are_documents, layout, metadata, counts, terms, other_files
        )


def _is_file(value: Any) -> bool:
    return isinstance(value, str | os.PathLike) and os.path.isfile(os.path.expanduser(value))  # noqa: PTH111, PTH113 (these never raise)


def read_files(
    request: Request,
    found: FoundFiles,
    are_documents: bool,
    layout: Layout,
    metadata: pl.DataFrame | None = None,
    counts: str | Sequence[str] | None = None,
    terms: PathLike | Sequence[str] | None = None,
    other_files: Sequence[PathLike] = (),
) -> Corpus:
    """`other_files` were read too, so no output may overwrite them either."""
    files, text = found.files, layout.text
    # The name goes into reports and saved models, which are sent to others: so no folders.
    name = Path(found.name).name if Path(found.name).name.strip("*.") else "a folder"
    inputs = (*(file.path for file in files), *(Path(one).expanduser() for one in other_files))
    origin = Origin(name=name, files=inputs)
    if not are_documents and is_matrix_market(files[0]):
        return request.from_counts(from_matrix_market(files[0], terms, metadata), origin)
    if terms is not None:
        raise TermwiseError(f"`terms=` is for Matrix Market files, and {name} is none.")
    if are_documents:
        table = open_documents(files, layout.encoding, metadata, request.id)
        request.id, sample = request.id or "file", next(table.pieces()).frame(frozenset())
        check = partial(report_scans, files)
        return request.from_tables([table], text or "text", origin, files, sample, check)
    tables = [
        replace(open_table(file, layout), name=file.name if found.is_collection else None)
        for file in files
        if file.size or not found.is_collection  # programs that write parts leave some empty
    ]
    sample = first_rows(tables, name)
    if (counts or not text) and (long := long_columns(sample.columns, counts)):
        frame = stacked([with_file_columns(whole_frame(one), one.name) for one in tables])
        ready = from_long(frame, long, metadata, request.id, request.notation.decimal)
        return request.from_counts(ready, origin)
    if metadata is not None:
        raise TermwiseError(
            f"`metadata=` is for a folder of documents or for ready-made counts, but {name} "
            "is a table of texts. Join the two tables first."
        )
    return request.from_tables(tables, text, origin, files, sample)
