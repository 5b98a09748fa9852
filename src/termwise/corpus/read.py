"""Read a corpus from a file, a glob, a folder or standard input."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from termwise.base.errors import TermwiseError
from termwise.base.files import PathLike
from termwise.base.notes import collect_notes
from termwise.corpus.batches import Origin
from termwise.corpus.corpus import Corpus
from termwise.corpus.count_files import (
    from_long,
    from_matrix_market,
    is_matrix_market,
    long_columns,
)
from termwise.corpus.parts import with_file_columns
from termwise.corpus.request import Options, Request, first_rows
from termwise.io.folders import choose_files, open_documents
from termwise.io.frames import as_frame, stacked
from termwise.io.layout import Layout
from termwise.io.paths import find_files
from termwise.io.tables import open_table, read_table, whole_frame


def read(
    path: PathLike,
    text: str | None = None,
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
    """Count the words in a file, a glob, a folder, or standard input ("-").

    `text` is the column of texts, which may be left out where it is plain; `id` names each row;
    `where` keeps some rows, as in "year >= 1990"; `columns` keeps only that metadata.

    `language` selects a stop list and a stemmer. `min_documents` and `max_terms` prune the
    vocabulary. `stop_words`, `stem`, `ngrams`, `numbers`, `segment` and `tokenizer` say how
    words are cut; see docs/words.md.

    `encoding`, `separator`, `quotes`, `sheet`, `header_row`, `decimal` and `date_order` override
    what is found in the file. `metadata` describes a folder's files, or ready-made counts, which
    `counts` and `terms` locate; see docs/input.md.

    `client` is a Dask client, or its scheduler's address; see docs/large.md.
    """
    with collect_notes() as notes:
        request = Request(notes, **options)
        layout = Layout(text, encoding, separator, quotes, sheet, header_row)
        found, are_documents = choose_files(find_files(path))
        files = found.files
        beside = (metadata, terms, options.get("stop_words"))
        inputs = [Path(one).expanduser() for one in beside if isinstance(one, str | os.PathLike)]
        if path == "-":  # which may be redirected from a file
            inputs.append(Path("/dev/stdin"))
        # The name goes into reports and saved models, which are sent to others: so no folders.
        name = Path(found.name).name or "a folder"
        origin = Origin(name=name, files=(*(file.path for file in files), *inputs))
        if isinstance(metadata, str | os.PathLike):
            metadata = read_table(metadata)
        metadata = None if metadata is None else as_frame(metadata)

        if not are_documents and is_matrix_market(files[0]):
            return request.from_counts(from_matrix_market(files[0], terms, metadata), origin)
        if terms is not None:
            raise TermwiseError(f"`terms=` is for Matrix Market files, and {name} is none.")
        if are_documents:
            tables = [open_documents(files, encoding, metadata, request.id)]
            request.id = request.id or "file"
            return request.from_tables(tables, text or "text", origin, files)
        tables = [
            replace(open_table(file, layout), name=file.name if found.is_collection else None)
            for file in files
            if file.size or not found.is_collection  # programs that write parts leave some empty
        ]
        sample = first_rows(tables, name)
        if (counts or text is None) and (long := long_columns(sample.columns, counts)):
            frame = stacked([with_file_columns(whole_frame(one), one.name) for one in tables])
            ready = from_long(frame, long, metadata, request.id, request.notation.decimal)
            return request.from_counts(ready, origin)
        if metadata is not None:
            raise TermwiseError(
                f"`metadata=` is for a folder of documents or for ready-made counts, but {name} "
                "is a table of texts. Join the two tables first."
            )
        return request.from_tables(tables, text, origin, files, sample)
