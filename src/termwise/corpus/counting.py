"""Count the words of a table of texts, a batch at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import polars as pl

from termwise.base import limits
from termwise.base.arrays import Ints, Keys
from termwise.base.errors import TermwiseError
from termwise.base.notes import collect_notes, note
from termwise.base.progress import progress
from termwise.corpus.batches import Batch, Part, Runs
from termwise.corpus.chunks import Chunk, tally
from termwise.corpus.store.local import ChunkStore, SpillList
from termwise.io.frames import stacked, text_sizes
from termwise.text.numbering import Numbering, Words, hash_runs
from termwise.text.segmenting import check_guessed
from termwise.text.tokens import tokenise
from termwise.text.words import WordRules

NO_TEXT, EXCLUDED = "no text", "excluded by `where=`"


@dataclass(frozen=True)
class Documents:
    """What is known of each document apart from its counts."""

    rows: Ints  # from 1
    lengths: Ints
    hashes: Keys  # equal for documents with the same words in the same order
    metadata: pl.DataFrame


@dataclass(frozen=True)
class Counted:
    """Counts on a store. Each chunk numbers its own words; `numbers` turns those into `forms`."""

    store: ChunkStore
    numbers: SpillList
    sizes: list[int]  # documents in each chunk
    forms: pl.Series
    form_documents: Ints
    form_counts: Ints
    documents: Documents
    dropped: pl.DataFrame  # row, reason
    parts: Ints  # for each part of the input: its run, its place in that, and the rows before it
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Summary:
    """What a chunk adds to the whole. Rows count from 1 within its part."""

    forms: Words
    keys: Keys
    form_sums: Ints  # each form's documents and count
    documents: Documents
    empty_rows: Ints
    guessed: int
    excluded_rows: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    # A part's first chunk also gives the part's run, its place in that, and its number of rows.
    part: tuple[int, int, int] | None = None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Numbered:
    run: Iterable[Part]
    number: int

    def __iter__(self) -> Iterator[tuple[int, int, Part]]:
        return ((self.number, place, part) for place, part in enumerate(self.run))


class _Forms:
    """The distinct forms met so far, with their documents and counts."""

    def __init__(self) -> None:
        self._numbering = Numbering()
        self._spellings: list[str] = []
        self._sums = np.zeros((2, 0), np.int64)

    def add(self, summary: _Summary) -> Ints:
        numbers, new = self._numbering.add(summary.keys)
        size = self._numbering.size
        if size > limits.MAX_FORMS:
            raise TermwiseError(
                f"There are more than {limits.MAX_FORMS:,} different words and phrases, "
                "which is the limit. Lower `ngrams=`, give `language=`, or use `where=`."
            )
        if size > self._sums.shape[1]:
            self._sums = np.pad(self._sums, [(0, 0), (0, size)])
        for total, part in zip(self._sums, summary.form_sums.T, strict=True):
            np.add.at(total, numbers, part.astype(np.int64))
        self._spellings.append(summary.forms.take(new).lines())
        return numbers.copy()

    def totals(self) -> tuple[pl.Series, Ints, Ints]:
        documents, counts = self._sums[:, : self._numbering.size]
        lines = pl.Series([lines[:-1] for lines in self._spellings if lines], dtype=pl.String)
        return lines.str.split("\n").explode()[: len(counts)].rechunk(), documents, counts


def count(runs: Runs, rules: WordRules, store: ChunkStore | None = None) -> Counted:
    # Once it has freed a block this large, glibc reuses smaller ones instead of returning them to
    # the system, which saves faulting every batch's buffers in anew. The block is never touched.
    np.empty(32_000_000, np.uint8)
    store, forms, numbers = store or ChunkStore(), _Forms(), SpillList()
    documents, empty, excluded, parts = [], [], [], []
    numbered = (_Numbered(run, number) for number, run in enumerate(runs))
    start = rows = words = guessed = 0
    with progress("Counting words") as show, collect_notes() as notes:
        for summary in store.fill(partial(_count_part, rules=rules), numbered):
            numbers.append(forms.add(summary))
            if summary.part is not None:
                parts.append((*summary.part[:2], rows))
                start, rows = rows, rows + summary.part[2]
            part = summary.documents
            documents.append(replace(part, rows=part.rows + start))
            empty.append(summary.empty_rows + start)
            excluded.append(summary.excluded_rows + start)
            words += int(part.lengths.sum())
            guessed += summary.guessed
            for message in summary.notes:
                note(message)
            show(f"{words:,} so far")
        check_guessed(guessed, words)
    if not rows:
        raise TermwiseError("There is no text: the input has no rows.")
    joined = Documents(
        np.concatenate([part.rows for part in documents]),
        np.concatenate([part.lengths for part in documents]),
        np.concatenate([part.hashes for part in documents]),
        stacked([part.metadata for part in documents]),
    )
    sizes = [len(part.rows) for part in documents]
    return Counted(
        store,
        numbers,
        sizes,
        *forms.totals(),
        joined,
        dropped_rows(np.concatenate(empty), np.concatenate(excluded)),
        np.array(parts),
        tuple(notes),
    )


def dropped_rows(empty: Ints, excluded: Ints) -> pl.DataFrame:
    reasons = pl.Series([NO_TEXT, EXCLUDED])[np.repeat([0, 1], [len(empty), len(excluded)])]
    return pl.DataFrame({"row": np.append(empty, excluded), "reason": reasons}).sort("row")


def _count_part(job: tuple[int, int, Part], rules: WordRules) -> list[tuple[Chunk, _Summary]]:
    run, place, part = job
    with collect_notes() as notes:
        batch = part.load()
    if (largest := text_sizes(batch.texts).max(initial=0)) > limits.MAX_DOCUMENT_BYTES:
        raise limits.too_large("One text", int(largest))
    (chunk, first), *others = (_count_batch(piece, rules) for piece in batch.pieces())
    rows = len(batch.rows) + batch.excluded
    excluded = np.delete(np.arange(1, rows + 1), batch.rows - 1)
    notes += getattr(batch, "notes", ())
    first = replace(first, excluded_rows=excluded, part=(run, place, rows), notes=tuple(notes))
    return [(chunk, first), *others]


def _count_batch(batch: Batch, rules: WordRules) -> tuple[Chunk, _Summary]:
    tokens = tokenise(batch.texts, rules)
    keys, bounds = tokens.keys, tokens.bounds
    chunk, form_sums = tally(tokens.numbers.ravel(), bounds * rules.ngrams, len(keys))
    hashes = hash_runs(keys, np.ascontiguousarray(tokens.numbers[:, 0]), bounds[:-1], bounds[1:])
    metadata = batch.metadata[tokens.texts] if batch.metadata.width else batch.metadata
    documents = Documents(batch.rows[tokens.texts], np.diff(bounds), hashes, metadata)
    empty_rows = np.delete(batch.rows, tokens.texts)
    return chunk, _Summary(tokens.forms, keys, form_sums, documents, empty_rows, tokens.guessed)
