"""What to take from a table: its texts, its metadata, and the columns that are made from others."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from termwise.base.errors import TermwiseError
from termwise.base.names import listed, loosely, matching
from termwise.base.notes import note
from termwise.columns.derived import Extraction, without_values
from termwise.columns.formulas.grammar import parse, variables_of
from termwise.corpus.batches import as_texts
from termwise.io.frames import as_list, evaluate, find_column
from termwise.io.text_column import find_text_column

_CODE = r"^\s*(-\d{1,4}|9{1,3}[789])(\.0+)?\s*$"  # what surveys write where there was no answer
_CUT_SHORT = r"(…|\.\.\.)\s*\S*$"


@dataclass(frozen=True)
class Selection:
    missing: list[str]
    extractions: list[Extraction]
    columns: Sequence[str] = ()  # those of the first piece, whose spelling the others take
    texts: Sequence[str] = ()
    full_text: str | None = None  # the column that has in full the texts that were cut short
    text_lists: Sequence[str] = ()  # the columns of texts whose cells list passages, not tokens
    codes_are_texts: bool = False  # even a cell that is only -99
    keep: list[str] | None = None  # the metadata that is wanted; None for all of it

    def choose_texts(self, sample: pl.DataFrame, text: str | Sequence[str] | None) -> "Selection":
        """Settle the columns of texts, given the first rows."""
        names = as_list(text or None) or [None]
        texts = list(dict.fromkeys(find_text_column(sample, name) for name in names))
        full_text = _full_text_column(sample, texts[0]) if len(texts) == 1 else None
        if full_text and text:
            note(
                f"Column {texts[0]!r} has texts that are cut short; {full_text!r} has them in full."
            )
        elif full_text:
            note(f"Texts that are cut short in {texts[0]!r} were taken from {full_text!r}.")
        if text_lists := [name for name in texts if _lists_passages(sample[name])]:
            note(f"Each row's list of passages in {listed(text_lists)} was joined into one text.")
        return replace(
            self,
            columns=sample.columns,
            texts=texts,
            full_text=None if text else full_text,
            text_lists=text_lists,
        )

    def choose_metadata(self, wanted: Iterable[Any], present: list[str]) -> "Selection":
        """Keep the columns that `wanted` names, as an analysis would take them."""
        keep = [
            column
            for name in wanted
            if name
            for column in _named_columns(name, present, self.texts)
        ]
        if both := [name for name in self.texts if name in keep]:
            raise TermwiseError(
                f"Column {both[0]!r} is taken as the texts, so it cannot also group them. "
                "Name the column of texts with `text=`, or group by another."
            )
        return replace(self, keep=list(dict.fromkeys(keep)))

    def needed(self, used: Iterable[str | None]) -> frozenset[str] | None:
        """The loose names of the columns to read for the metadata and `used`. None for all."""
        if self.keep is None:
            return None
        names = [*self.keep, *used, *(one.column for one in self.extractions)]
        return frozenset(loosely(name) for name in names if name)

    def prepared(self, frame: pl.DataFrame) -> pl.DataFrame:
        """The frame with at least the first piece's columns, and with the extracted ones."""
        known = set(self.columns)
        new, lacking = [n for n in frame.columns if n not in known], known - set(frame.columns)
        renamed = {found[0]: name for name in lacking if (found := matching(name, new))}
        lacking -= set(renamed.values())
        blanks = [
            pl.Series(n, dtype=pl.Null).clear(frame.height) for n in self.columns if n in lacking
        ]
        frame = frame.rename(renamed).hstack(blanks)
        for extraction in self.extractions:
            frame = frame.with_columns(extraction.columns(frame))
        return without_values(frame, self.missing)

    def metadata(self, frame: pl.DataFrame) -> pl.DataFrame:
        return frame.drop(self.texts) if self.keep is None else frame[:, self.keep]

    def joined_texts(self, frame: pl.DataFrame) -> pl.Series:
        columns = [self._texts_in(frame[name]) for name in self.texts]
        if self.full_text:
            text, full_text = columns[0], as_texts(frame[self.full_text])
            return full_text.zip_with(_completes(full_text, text).fill_null(False), text)
        if len(columns) == 1:
            return columns[0]
        if len({column.dtype for column in columns}) > 1:
            raise TermwiseError(f"Of {listed(self.texts)}, some hold texts and some hold tokens.")
        if columns[0].dtype != pl.String:
            return pl.select(pl.concat_list(column.fill_null([]) for column in columns)).to_series()
        columns = [column.replace("", None) for column in columns]
        return pl.select(pl.concat_str(columns, separator="\n\n", ignore_nulls=True)).to_series()

    def _texts_in(self, column: pl.Series) -> pl.Series:
        texts = as_texts(column)
        if texts.dtype != pl.String:
            return texts.list.join("\n\n") if column.name in self.text_lists else texts
        if self.codes_are_texts:
            return texts
        is_code = evaluate(texts, pl.first().str.contains(_CODE))
        return texts.set(is_code.fill_null(False), None) if is_code.any() else texts


def _lists_passages(column: pl.Series) -> bool:
    """Whether cells list sentences or paragraphs. A ready-made token is a few words at most."""
    if column.dtype != pl.List(pl.String):
        return False
    items = column.head(1000).explode().drop_nulls()
    return int(items.str.count_matches(" ", literal=True).sum()) > 3 * len(items)


def _full_text_column(sample: pl.DataFrame, name: str) -> str | None:
    """Twitter, among others, cuts long texts short and gives the whole in another field."""
    if sample[name].dtype != pl.String or sample.dtypes.count(pl.String()) < 2:
        return None
    cut = sample.filter(sample[name].str.tail(60).str.contains(_CUT_SHORT))
    if not cut.height:
        return None
    completed = {
        column.name: count
        for column in cut
        if column.dtype == pl.String
        and 2 * (count := _completes(column, cut[name]).sum()) > column.count()
    }
    return max(completed, key=completed.__getitem__, default=None)


def _completes(full_text: pl.Series, texts: pl.Series) -> pl.Series:
    """Where `full_text` begins as `texts` does, and goes on."""
    whole, kept = pl.lit(full_text), pl.lit(texts).str.replace(_CUT_SHORT, "")
    goes_on = whole.str.len_bytes() > kept.str.len_bytes()
    begins = whole.str.starts_with(kept.str.head(40)) & (kept != "")
    return pl.select(begins & goes_on & (whole != pl.lit(texts))).to_series()


def _named_columns(name: Any, columns: list[str], texts: Sequence[str]) -> list[str]:
    """The columns in "a", "a,b", "date:year" or a formula; or all that a compiled pattern fits."""
    if isinstance(name, re.Pattern):
        return [one for one in columns if name.search(one) and one not in texts]
    if not isinstance(name, str) or matching(name, columns):
        return [find_column(name, columns, "`columns=`")]
    parts = [column for part in name.split(",") for column in _around_colon(part, columns)]
    if not all(matching(part, columns) for part in parts) and re.search(r"[+*(~`]", name):
        parts = [variable.column for variable in variables_of(parse(name))]
    return [find_column(part, columns, "grouping") for part in parts]


def _around_colon(name: str, columns: list[str]) -> list[str]:
    """In "date:year", year may be a bin, or a column that interacts with date."""
    column, _, bins = name.rpartition(":")
    return [column, *matching(bins, columns)] if column and not matching(name, columns) else [name]
