"""Every use of a word, in context."""

import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
import polars.selectors as cs

from termwise.base.arrays import Ints
from termwise.base.display import Grid, counted, printable
from termwise.base.errors import TermwiseError, check_whole
from termwise.base.result import Result
from termwise.corpus.search.patterns import Patterns
from termwise.io.frames import column_list, find_column
from termwise.text.spans import Words
from termwise.text.tokens import Tokens

if TYPE_CHECKING:
    from termwise.corpus.corpus import Corpus

CONTEXT = ("left", "word", "right")
_OWN_COLUMNS = ("row", "id", *CONTEXT)
_LABEL_WIDTH = 32  # characters of metadata beside a line, unless the user chooses the columns
_PAGE_WIDTH = 140


@dataclass(frozen=True, repr=False, eq=False)
class Concordance(Result):
    """Every use of a word. Make one with `Corpus.concordance`.

    Attributes
    ----------
    table : polars.DataFrame
        A row for each use: its document's `row` and `id`, the text to the `left`, the `word` as
        written, the text to the `right`, and then the document's metadata.
    word : str
        What was looked for.
    notes : list of str
        What else a reader should know.
    dropped : polars.DataFrame
        Each `row` of the input that was not searched, with the `reason`.

    Examples
    --------
    >>> corpus.concordance("nurse").table.columns
    ['row', 'left', 'word', 'right', 'party', 'year']
    """

    table: pl.DataFrame
    word: str
    notes: list[str] = field()
    dropped: pl.DataFrame
    _corpus: "Corpus"
    _sorted_by: list[str]

    def __len__(self) -> int:
        return self.table.height

    def summary(self) -> str:
        """One line on what was read and left out.

        Returns
        -------
        str

        Examples
        --------
        >>> corpus.concordance("nurse").summary()[:18]
        'Read 180 documents'
        """
        return self._corpus.summary()

    def top(self, n: int = 10) -> pl.DataFrame:
        """The first rows of `table`.

        Parameters
        ----------
        n : int
            How many.

        Returns
        -------
        polars.DataFrame

        Examples
        --------
        >>> corpus.concordance("nurse").top(2)["word"].str.to_lowercase().to_list()
        ['nurse', 'nurse']
        """
        check_whole("n", n)
        return self.table.head(n)

    def grids(self, n: int | None = 20, show: Sequence[str] = ()) -> list[Grid]:
        rows = self.table if n is None else self.top(n)
        cells = rows.select("row", *label_columns(self, show), *CONTEXT)
        texts = cells.select(pl.all().cast(pl.String).fill_null("")).rows()
        title = (
            f"{counted(len(self), 'use')} of {self.word!r} in "
            f"{counted(self.table['row'].n_unique(), 'document')}"
        )
        caption = f"These are the first {rows.height:,}." if rows.height < len(self) else ""
        return [_ConcordanceGrid(cells.columns, texts, title, caption, numeric=["row", "left"])]


def label_columns(uses: Concordance, show: Sequence[str] = ()) -> list[str]:
    """The columns beside each line: `show`; or else those sorted by, and as many others as fit."""
    table = uses.table.drop("row", *CONTEXT, cs.nested(), cs.binary(), cs.duration(), cs.object())
    if show:
        return _find_columns(show, table.columns, uses._corpus, "`show=`")
    # Names and dates say more than numbers do.
    wordy = table.select(cs.by_name("id", require_all=False) | ~cs.numeric() - cs.boolean()).columns
    names, room = [], _LABEL_WIDTH
    order = [name for name in uses._sorted_by if name in table.columns]
    for name in dict.fromkeys([*order, *wordy, *table.columns]):
        longest = table.select(pl.col(name).cast(pl.String).str.len_chars().max()).item()
        width = max(longest or 0, len(name)) + 2
        if name in uses._sorted_by or (longest and width <= room):
            names.append(name)
            room -= width
    return names


def _find_columns(
    names: str | Sequence[str], columns: list[str], corpus: "Corpus", what: str
) -> list[str]:
    names = ["id" if name == corpus.origin.id else name for name in column_list(names, columns)]
    return list(dict.fromkeys(find_column(name, columns, what) for name in names))


class _ConcordanceGrid(Grid):
    """A grid whose last three columns are a concordance's. Lines are cut to fit, never wrapped."""

    def text(self) -> str:
        from rich.cells import cell_len, set_cell_size

        rows = [list(map(printable, row)) for row in (self.header, *self.rows)]
        *labels, left, word, right = (
            max(map(cell_len, column)) for column in zip(*rows, strict=True)
        )
        page = shutil.get_terminal_size().columns - 1 if sys.stdout.isatty() else _PAGE_WIDTH
        word = min(word, page // 5)  # one long word does not push every line apart
        side = max((page - sum(labels) - 2 * len(labels) - word - 4) // 2, 10)
        left, right = min(left, side), min(right, side)
        lines = []
        for *cells, before, own, after in rows:
            cells = list(map(set_cell_size, cells, labels))
            cells.append(set_cell_size(before[::-1], left)[::-1])
            cells.append(own + " " * (word - cell_len(own)))
            lines.append("  ".join([*cells, set_cell_size(after, right)]).rstrip())
        return "\n".join([printable(self.title), *lines, self.caption]).rstrip()


def concordance(
    corpus: "Corpus", word: str, window: int, sort: str | Sequence[str] | None
) -> Concordance:
    check_whole("window", window)
    metadata = corpus.metadata.drop(corpus.origin.id or [])
    metadata = metadata.rename(lambda name: f"{name} (metadata)" if name in _OWN_COLUMNS else name)
    columns = ["row", *(["id"] if corpus.origin.id else []), *CONTEXT, *metadata.columns]
    sort = _find_columns(sort or (), columns, corpus, "`sort=`")

    patterns, documents = corpus._search(word)
    lines = pl.concat(
        corpus.map_tokens(partial(_lines, patterns=patterns, window=window), documents)
    )
    if lines.is_empty():
        raise TermwiseError(f"No text has {word!r}.")
    places = lines["document"].to_numpy()
    table = corpus.identify(places).hstack(lines.drop("document"))
    if metadata.width:
        table = table.hstack(metadata[places])
    if sort:
        table = table.sort(map(_sort_key, sort), nulls_last=True, maintain_order=True)
    return Concordance(table, word, list(corpus.notes), corpus.dropped, corpus, sort)


def _lines(tokens: Tokens, positions: Ints, patterns: Patterns, window: int) -> pl.DataFrame:
    hits = patterns.find(tokens)
    hits = hits.take(positions[hits.documents] >= 0)
    data, spans = tokens.written.data, tokens.written.spans
    one_line = np.where(data < ord(" "), np.uint8(ord(" ")), data)
    opening, close = tokens.document_spans()[hits.documents].T
    window = min(window, len(spans))
    first, last = hits.first - window, hits.last + window
    cuts = [
        np.where(first > tokens.bounds[hits.documents], spans[first.clip(0), 0], opening),
        spans[hits.first, 0],
        spans[hits.last, 1],
        np.where(
            last + 1 < tokens.bounds[hits.documents + 1],
            spans[last.clip(max=len(spans) - 1), 1],
            close,
        ),
    ]
    columns = {
        name: Words(one_line, np.column_stack(cuts[place : place + 2]).astype(np.int32)).series()
        for place, name in enumerate(CONTEXT)
    }
    tidy = pl.all().str.replace_all(r"\s{2,}", " ").str.strip_chars()
    return pl.DataFrame(columns).select(tidy, document=pl.Series(positions[hits.documents]))


def _sort_key(name: str) -> pl.Expr:
    """Contexts sort by their words, the nearest first, whatever the case and punctuation."""
    if name not in CONTEXT:
        return pl.col(name)
    words = pl.col(name).str.to_lowercase().str.extract_all(r"\w[\w'’]*")
    return (words.list.reverse() if name == "left" else words).list.join(" ")
