"""A folder or a glob: tables to stack, or documents that make a table with a row for each."""

import re
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from termwise.base import limits
from termwise.base.arrays import Ints
from termwise.base.display import counted
from termwise.base.errors import TermwiseError
from termwise.base.names import listed
from termwise.base.notes import note
from termwise.base.ragged import blocks_by_size
from termwise.io.documents import UNREAD_ENDINGS, document_text, is_document, is_formatted
from termwise.io.frames import as_series, find_column, tidy_text
from termwise.io.paths import File, FoundFiles
from termwise.io.pieces import Needed, Table
from termwise.io.tables import TABLE_ENDINGS

_ABOUT_THE_DATA = re.compile(r"(?i)(read_?me|licen[cs]e|code_?book|changelog)[^/]*")
_SPARK_PART = re.compile(r"(^|/)part-(\w-)?\d{5}[^/]*$")


def choose_files(found: FoundFiles) -> tuple[FoundFiles, bool]:
    """The documents or the tables, whichever are more; and whether they are documents."""
    if not found.is_collection:
        return found, is_formatted(found.files[0].ending) and found.files[0].ending != ".xml"
    tables, documents, others = [], [], []
    for file in found.files:
        if file.ending in TABLE_ENDINGS or _SPARK_PART.search(file.name):
            tables.append(file)
        elif is_document(file.ending) or (found.were_named and file.ending not in UNREAD_ENDINGS):
            documents.append(file)
        else:
            others.append(file)
    are_documents = not tables or sum(
        not _ABOUT_THE_DATA.fullmatch(file.name) for file in documents
    ) > len(tables)
    files, skipped = (documents, tables + others) if are_documents else (tables, documents + others)
    kinds = list(Counter(file.ending or file.name for file in skipped))
    if not files:
        raise TermwiseError(
            f"There is no text: {found.name} holds no documents or tables that termwise reads"
            + (f", only {listed(kinds)}. Save documents as .txt, .docx or .pdf." if kinds else ".")
        )
    if skipped:
        note(f"Skipped {counted(len(skipped), 'other file')}: {listed(kinds, 5)}.")
    return replace(found, files=files), are_documents


@dataclass(frozen=True)
class _DocumentFiles:
    files: list[File]
    metadata: pl.DataFrame
    encoding: str | None

    def frame(self, needed: Needed = None) -> pl.DataFrame:
        is_needed = needed is None or "text" in needed
        texts = [document_text(file, self.encoding) if is_needed else "" for file in self.files]
        return self.metadata.with_columns(text=as_series(texts, "texts"))


def report_scans(files: list[File], empty_rows: Ints) -> None:
    """Say which PDF files gave no words, and why that may be."""
    scans = [files[row - 1].name for row in empty_rows if files[row - 1].ending == ".pdf"]
    message = (
        f"There is no text in {counted(len(scans), 'PDF file')}: {listed(scans, 5)}. A scan holds "
        "only pictures, until a program such as OCRmyPDF adds the text."
    )
    if len(scans) == len(files):
        raise TermwiseError(message)
    if scans:
        note(message)


def open_documents(
    files: list[File], encoding: str | None, metadata: pl.DataFrame | None, id: str | None
) -> Table:
    """The columns are `text`, `file`, `group` and `folder`, and those of `metadata`."""
    largest = max(files, key=lambda file: file.size)
    if largest.size > limits.MAX_DOCUMENT_BYTES:
        raise limits.too_large(largest.name)
    path = pl.col("file")
    frame = pl.DataFrame({"file": [file.name for file in files]}).with_columns(
        group=path.str.extract("^([^/]*)/"), folder=path.str.extract("^(.*)/")
    )
    if metadata is not None:
        name = path.str.replace("^.*/", "")
        bare = [one.str.replace(r"\.[^./]*(\.gz|\.zst)?$", "") for one in (path, name)]
        spellings = [frame.select(one).to_series() for one in (path, bare[0], name, bare[1])]
        rows = join_metadata(metadata, spellings, id, "file")
        frame = frame.with_columns(rows.drop("file", "text", strict=False))
    batches = blocks_by_size(np.array([file.size + 1000 for file in files]), limits.BATCH_BYTES)
    return Table([[_DocumentFiles(files[rows], frame[rows], encoding)] for rows in batches])


def join_metadata(
    metadata: pl.DataFrame, spellings: list[pl.Series], id: str | None, noun: str
) -> pl.DataFrame:
    """The row of `metadata` for each document, by whichever column names most of them.

    `spellings` are the ways to write the documents' names, the fullest first.
    """

    def loose(names: pl.Series) -> pl.Series:
        tidy = tidy_text(names).str.to_lowercase()
        return tidy.str.replace_all("\\", "/", literal=True).str.strip_prefix("./")

    columns = metadata.columns if id is None else [find_column(id, metadata.columns, "`id=`")]
    keys = [loose(metadata[name]) for name in columns if not metadata[name].dtype.is_nested()]
    pairs = [(key, loose(names)) for names in spellings for key in keys]
    matches = [int(names.is_in(key.implode()).sum()) for key, names in pairs]
    if not any(matches):
        raise TermwiseError(
            f"No column of the `metadata=` table ({listed(columns)}) holds the {noun} names, "
            f"such as {spellings[0][0]!r}."
        )
    best = [pair for pair, found in zip(pairs, matches, strict=True) if found == max(matches)]
    key, names = best[0]
    # Two columns of serial numbers may both match, and join different rows.
    if others := [
        other.name for other, same in best if same.equals(names) and not other.equals(key)
    ]:
        raise TermwiseError(
            f"The {noun} names could be in {listed([key.name, *others])} of the `metadata=` table. "
            "Choose one with `id=`."
        )
    if len(twice := key.filter(key.is_duplicated() & key.is_in(names.implode()))):
        raise TermwiseError(
            f"Column {key.name!r} of the `metadata=` table lists {twice[0]!r} twice. "
            f"Give each {noun} one row, under a name that is its own."
        )
    if len(twice := names.filter(names.is_duplicated() & names.is_in(key.implode()))):
        raise TermwiseError(
            f"Several {noun}s are called {twice[0]!r}. Tell them apart in column {key.name!r} "
            "of the `metadata=` table, as by their folders."
        )
    listing = key.to_frame("key").with_row_index("row")
    rows = names.to_frame("key").join(listing, "key", "left", maintain_order="left")["row"]
    if rows.null_count():
        missing = spellings[0].filter(rows.is_null()).to_list()
        note(f"No metadata for {counted(len(missing), noun)}: {listed(missing, 3)}.")
    return metadata.select(pl.all().gather(rows))
