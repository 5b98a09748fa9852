"""Count the words of a table of texts, a batch at a time.

The first pass reads the texts, and stores each document's words as numbers. Later passes over
those find the repeats, and then count what is left.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from termwise.base import limits
from termwise.base.arrays import Bools, Ints, Keys
from termwise.base.errors import TermwiseError
from termwise.base.notes import collect_notes, note
from termwise.base.progress import progress
from termwise.base.ragged import Growing
from termwise.corpus.batches import Batch, Part, Runs
from termwise.corpus.chunks import Chunk, add_sums, tally
from termwise.corpus.forms import ChunkForms, Forms
from termwise.corpus.removed import Passages, Removed
from termwise.corpus.repeats.copies import find_copies, surplus_copies
from termwise.corpus.repeats.edits import Edits
from termwise.corpus.repeats.endings import Footers
from termwise.corpus.repeats.passages import find_repeats
from termwise.corpus.repeats.sequences import Sequences
from termwise.corpus.repeats.shingles import SHINGLE
from termwise.corpus.rows import EXCLUDED, NO_TEXT, dropped_table
from termwise.corpus.store.local import ChunkStore, SpillList
from termwise.io.frames import rows_at, stacked
from termwise.text.cleaning import Amounts
from termwise.text.segmenting import check_guessed
from termwise.text.tokens import tokenise
from termwise.text.words import WordRules


def _none() -> Ints:
    return np.empty(0, np.int64)


@dataclass(frozen=True)
class Documents:
    """What is known of each document apart from its counts."""

    rows: Ints  # from 1
    lengths: Ints
    hashes: Keys  # equal for documents with the same words in the same order
    metadata: pl.DataFrame

    def take(self, chosen: Ints | Bools) -> "Documents":
        metadata = rows_at(self.metadata, chosen)
        return Documents(self.rows[chosen], self.lengths[chosen], self.hashes[chosen], metadata)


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
    copies: Ints = field(default_factory=_none)  # the documents that have a copy
    kept: Bools | None = None  # the documents that passes see, where that is not all
    sequences: ChunkStore | None = None  # what the counts were made from, with these edits
    edits: Edits = field(default_factory=Edits)
    removed: Removed = field(default_factory=Removed)


@dataclass(frozen=True)
class _Summary:
    """What a chunk adds to the whole. Rows count from 1 within its part."""

    forms: ChunkForms
    documents: Documents
    can_be_copy: Bools  # for each document: whether an equal one would be no coincidence
    endings: Keys
    empty_rows: Ints
    guessed: int
    amounts: Amounts
    excluded_rows: Ints = field(default_factory=_none)
    # A part's first chunk also gives the part's run, its place in that, and its number of rows.
    part: tuple[int, int, int] | None = None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Numbered:
    run: Iterable[Part]
    number: int

    def __iter__(self) -> Iterator[tuple[int, int, Part]]:
        return ((self.number, place, part) for place, part in enumerate(self.run))


def count(runs: Runs, rules: WordRules, store: ChunkStore | None = None) -> Counted:
    # Once it has freed a block this large, glibc reuses smaller ones instead of returning them to
    # the system, which saves faulting every batch's buffers in anew. The block is never touched.
    np.empty(32_000_000, np.uint8)
    found, endings = _read(runs, rules, store or ChunkStore())
    if rules.keep_duplicates:
        return with_duplicates(found)
    is_counted = _one_of_each(found)

    def map_chunks(function: Callable[..., Any]) -> Iterator[Any]:
        return found.store.map(function, chunk_slices(found, is_counted))

    repeats = find_repeats(map_chunks, int(found.documents.lengths[is_counted].sum()))
    footers = Footers.find(endings[is_counted], found.documents.hashes[is_counted])
    del endings
    return _tallied(replace(found, edits=Edits(found.edits.known_words, repeats, footers)))


def with_duplicates(found: Counted) -> Counted:
    """The counts with every copy and repeated passage in them."""
    found = replace(found, copies=_none(), kept=None, edits=Edits(found.edits.known_words))
    return found if found.sequences is None else _tallied(found)


def chunk_slices(found: Counted, *per_document: Any, kept: Bools | None = None) -> Iterator[Any]:
    """For each chunk, its slice of each array. Those may be for the `kept` documents only."""
    first = start = 0
    for size in found.sizes:
        stop = start + (size if kept is None else int(kept[first : first + size].sum()))
        yield tuple(array[start:stop] for array in per_document)
        first, start = first + size, stop


def dropped_rows(empty: Ints, excluded: Ints) -> pl.DataFrame:
    return dropped_table({NO_TEXT: empty, EXCLUDED: excluded})


def _read(runs: Runs, rules: WordRules, store: ChunkStore) -> tuple[Counted, Keys]:
    """The first pass: a store of sequences, whose forms have no totals yet; and their endings."""
    forms, removed = Forms(), Removed()
    numbers = SpillList()
    own_rows, lengths, empty, excluded = (Growing(np.int64) for _ in range(4))
    hashes, endings, can_be_copy = Growing(np.uint64), Growing(np.uint64), Growing(np.bool_)
    metadata, sizes, parts = [], [], []
    numbered = (_Numbered(run, number) for number, run in enumerate(runs))
    start = rows = words = guessed = 0
    with progress("Reading words") as show:
        for summary in store.fill(partial(_read_part, rules=rules), numbered):
            numbers.append(forms.add(summary.forms))
            if summary.part is not None:
                parts.append((*summary.part[:2], rows))
                start, rows = rows, rows + summary.part[2]
            part = summary.documents
            own_rows.append(part.rows + start)
            lengths.append(part.lengths)
            hashes.append(part.hashes)
            metadata.append(part.metadata)
            sizes.append(len(part.rows))
            can_be_copy.append(summary.can_be_copy)
            endings.append(summary.endings)
            empty.append(summary.empty_rows + start)
            excluded.append(summary.excluded_rows + start)
            words += int(part.lengths.sum())
            guessed += summary.guessed
            removed = removed.plus(summary.amounts)
            for message in summary.notes:
                note(message)
            show(f"{words:,} so far")
    check_guessed(guessed, words)
    if not rows:
        raise TermwiseError("There is no text: the input has no rows.")
    joined = Documents(own_rows.whole(), lengths.whole(), hashes.whole(), stacked(metadata))
    found = Counted(
        store,
        numbers,
        sizes,
        forms.spellings(),
        _none(),
        _none(),
        joined,
        dropped_rows(empty.whole(), excluded.whole()),
        np.array(parts),
        copies=find_copies(joined.hashes, can_be_copy.whole()),
        sequences=store,
        edits=Edits(forms.known_joins()),
        removed=removed,
    )
    return found, endings.whole()


def _read_part(job: tuple[int, int, Part], rules: WordRules) -> list[tuple[Sequences, _Summary]]:
    run, place, part = job
    with collect_notes() as notes:
        batch = part.load()
    if batch.sizes.max(initial=0) > limits.MAX_DOCUMENT_BYTES:
        raise limits.too_large("One text")
    (chunk, first), *others = (_read_batch(piece, rules) for piece in batch.pieces())
    rows = len(batch.rows) + batch.excluded
    excluded = np.delete(np.arange(1, rows + 1), batch.rows - 1)
    first = replace(first, excluded_rows=excluded, part=(run, place, rows), notes=tuple(notes))
    return [(chunk, first), *others]


def _read_batch(batch: Batch, rules: WordRules) -> tuple[Sequences, _Summary]:
    tokens = tokenise(batch.texts, rules)
    chunk, lengths = Sequences.of(tokens), np.diff(tokens.bounds)
    metadata = rows_at(batch.metadata, tokens.texts)
    return chunk, _Summary(
        ChunkForms.of(tokens),
        Documents(batch.rows[tokens.texts], lengths, chunk.hashes, metadata),
        (lengths >= SHINGLE) | tokens.reposts[tokens.texts],
        chunk.endings,
        np.delete(batch.rows, tokens.texts),
        tokens.guessed,
        tokens.amounts,
    )


def _one_of_each(found: Counted) -> Bools:
    """All documents but the surplus copies. Copies have the same words, so any one will do."""
    is_counted = np.ones(len(found.documents.rows), np.bool_)
    is_counted[surplus_copies(found.copies, found.documents.hashes)] = False
    return is_counted


def _tallied(found: Counted) -> Counted:
    """The last pass: count each document's words, as `found.edits` leave them."""
    assert found.sequences is not None
    store, sums = found.sequences.another(), np.zeros((len(found.forms), 2), np.int64)
    function = partial(_tally_chunk, edits=found.edits)
    made = store.derive(found.sequences, function, chunk_slices(found, _one_of_each(found)))
    lengths, passages, joins = Growing(np.int64), [], 0
    with progress("Counting words") as show:
        for index, (own_sums, own_lengths, own_passages, own_joins) in enumerate(made):
            add_sums(found.numbers[index], own_sums, sums)
            lengths.append(own_lengths)
            passages.append(own_passages)
            joins += own_joins
            show(f"{index / len(found.sizes):.0%}")
    documents = replace(found.documents, lengths=lengths.whole())
    amounts = found.removed.amounts | {"broken words": (joins, 0)}
    removed = Removed(amounts, Passages.merged(passages))
    totals: dict[str, Any] = {"form_documents": sums[:, 0], "form_counts": sums[:, 1]}
    return replace(found, store=store, documents=documents, removed=removed, **totals)


def _tally_chunk(chunk: Sequences, is_counted: Bools, edits: Edits) -> tuple[Chunk, Any]:
    edited, size = edits.apply(chunk), len(is_counted)
    table, bounds = edited.numbers, chunk.bounds
    counts, sums = tally(table.ravel(), bounds * table.shape[1], len(chunk.keys), is_counted)
    gone = edited.passages
    joins = np.bincount(bounds.searchsorted(edited.joined, "right") - 1, minlength=size)
    repeated = np.bincount(gone.documents, gone.lengths, size).astype(np.int64)
    lengths = np.diff(bounds) - joins - repeated
    passages = Passages.of(chunk, gone.where(is_counted[gone.documents]))
    return counts, (sums, lengths, passages, int(np.count_nonzero(joins[is_counted])))
