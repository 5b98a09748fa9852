"""A folder of text files as a table: `text`, `file`, `group` and `folder`."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
import polars as pl

from termwise.base import limits
from termwise.base.display import counted
from termwise.base.errors import TermwiseError
from termwise.base.names import listed
from termwise.io.frames import find_column
from termwise.io.layout import Table
from termwise.io.paths import Files
from termwise.io.streams import Stream


@dataclass(frozen=True)
class _Documents:
    paths: tuple[Path, ...]
    sizes: tuple[int, ...]
    metadata: pl.DataFrame
    encoding: str | None

    def runs(self) -> list[list["_Documents"]]:
        ends = np.cumsum(np.add(self.sizes, 1000)) // limits.BATCH_BYTES
        cuts = [0, *(np.flatnonzero(np.diff(ends)) + 1), len(ends)]
        return [
            [_Documents(self.paths[a:b], self.sizes[a:b], self.metadata[a:b], self.encoding)]
            for a, b in pairwise(cuts)
        ]

    def frame(self) -> tuple[pl.DataFrame, Sequence[str]]:
        files = zip(self.paths, self.metadata["file"], strict=True)
        streams = [Stream.open(path, name, self.encoding) for path, name in files]
        texts = pl.Series("text", [stream.text() for stream in streams])
        notes = [note for stream in streams for note in stream.notes()]
        return self.metadata.with_columns(texts), notes


def open_documents(
    files: Files, encoding: str | None, metadata: pl.DataFrame | None, id: str | None
) -> Table:
    sizes = tuple(size for size, _ in files.stamps)
    if max(sizes) > limits.MAX_DOCUMENT_BYTES:
        raise limits.too_large(files.names[sizes.index(max(sizes))], max(sizes))
    file = pl.col("file")
    frame = pl.DataFrame({"file": files.names}).with_columns(
        group=file.str.extract("^([^/]*)/"), folder=file.str.extract("^(.*)/")
    )
    notes: list[str] = []
    if metadata is not None:
        name = file.str.replace("^.*/", "")
        bare = [one.str.replace(r"\.[^./]*(\.gz|\.zst)?$", "") for one in (file, name)]
        spellings = [frame.select(one).to_series() for one in (file, bare[0], name, bare[1])]
        rows, notes = joined(metadata, spellings, id, "file")
        frame = frame.with_columns(column for column in rows if column.name not in ("file", "text"))
    return Table(_Documents(files.paths, sizes, frame, encoding).runs(), notes=notes)


def joined(
    metadata: pl.DataFrame, spellings: list[pl.Series], id: str | None, noun: str
) -> tuple[pl.DataFrame, list[str]]:
    """The row of `metadata` for each document, by whichever column names most of them.

    `spellings` are the ways to write the documents' names, the fullest first.
    """

    def loose(names: pl.Series) -> pl.Series:
        tidy = names.cast(pl.String).str.normalize("NFC").str.strip_chars().str.to_lowercase()
        return tidy.str.replace_all("\\", "/", literal=True).str.strip_prefix("./")

    columns = metadata.columns if id is None else [find_column(id, metadata.columns, "--id")]
    keys = [loose(metadata[name]) for name in columns if not metadata[name].dtype.is_nested()]
    pairs = [(key, loose(names)) for names in spellings for key in keys]
    matches = [int(names.is_in(key.implode()).sum()) for key, names in pairs]
    if not any(matches):
        raise TermwiseError(
            f"No column of the --metadata table ({listed(columns)}) holds the {noun} names, "
            f"such as {spellings[0][0]!r}."
        )
    best = [pair for pair, found in zip(pairs, matches, strict=True) if found == max(matches)]
    key, names = best[0]
    # Two columns of serial numbers may both match, and join different rows.
    if rivals := [
        other.name for other, same in best if same.equals(names) and not other.equals(key)
    ]:
        raise TermwiseError(
            f"The {noun} names could be in {listed([key.name, *rivals])} of the --metadata table. "
            "Choose one with --id."
        )
    if len(twice := key.filter(key.is_duplicated() & key.is_in(names.implode()))):
        raise TermwiseError(
            f"Column {key.name!r} of the --metadata table lists {twice[0]!r} twice. "
            f"Give each {noun} one row, under a name that is its own."
        )
    if len(twice := names.filter(names.is_duplicated() & names.is_in(key.implode()))):
        raise TermwiseError(
            f"Several {noun}s are called {twice[0]!r}. Tell them apart in column {key.name!r} "
            "of the --metadata table, as by their folders."
        )
    listing = key.to_frame("key").with_row_index("row")
    rows = names.to_frame("key").join(listing, "key", "left", maintain_order="left")["row"]
    notes = []
    if rows.null_count():
        missing = spellings[0].filter(rows.is_null()).to_list()
        notes.append(f"No metadata for {counted(len(missing), noun)}: {listed(missing, 3)}.")
    return metadata.select(pl.all().gather(rows)), notes
