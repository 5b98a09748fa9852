"""The conditions of --where, such as `year >= 1990 and party in (Labour, Green)`.

Nothing is evaluated as code. Text is compared as labels are, regardless of case and stray spaces,
and numbers and dates by value, whether or not the file stores them as such.
"""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
import polars as pl

from termwise.base.arrays import Bools
from termwise.base.errors import TermwiseError
from termwise.base.names import loosely
from termwise.columns.groups import as_labels
from termwise.columns.values import Notation, as_quantity, odd_cell
from termwise.io.frames import find_column

_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_VERBS = ("=", "==", "!=", "<>", *_ORDERS, "in", "not", "is", "contains", "between")
_ENDS = ("and", "or", "&", "&&", "|", "||", ")", "]", ",", "")
_SYMBOL = r"[<>=!]=|<>|&&|\|\||[<>=()\[\],&|]"
_TOKEN = re.compile(
    rf"""\s*("[^"]*"|'(?:[^']|'')*'|`[^`]*`|[“‘][^”’]*[”’]|{_SYMBOL}|(?:(?!{_SYMBOL})\S)+)"""
)
_QUOTES = "\"'`“‘"
_NUMBER = re.compile(r"[-+]?(0|[1-9]\d*)?(\.\d+)?")


@dataclass(frozen=True)
class Condition:
    text: str
    notation: Notation

    def holds(self, frame: pl.DataFrame) -> Bools:
        return _Parser(self, frame).parse().fill_null(False).to_numpy()


class _Parser:
    """Evaluates as it reads. `or` binds loosest, then `and`, then `not`.

    A test of a missing value is null: neither it nor its opposite holds.
    """

    def __init__(self, condition: Condition, frame: pl.DataFrame) -> None:
        if not isinstance(condition.text, str):
            raise TermwiseError('where must be a condition in a string, such as "year >= 1990".')
        self.condition, self.frame = condition, frame
        self.tokens: list[str] = [*_TOKEN.findall(condition.text), ""]

    def parse(self) -> pl.Series:
        result = self._either()
        self._expect("")
        return result

    def _either(self) -> pl.Series:
        result = self._both()
        while self._take("or", "|", "||"):
            result |= self._both()
        return result

    def _both(self) -> pl.Series:
        result = self._single()
        while self._take("and", "&", "&&"):
            result &= self._single()
        return result

    def _single(self) -> pl.Series:
        if self._take("not"):
            return ~self._single()
        if self._take("("):
            result = self._either()
            self._expect(")")
            return result
        column = self.frame[find_column(self._phrase(_VERBS)[0], self.frame.columns, "--where")]
        if self._take("is"):
            negated = self._take("not")
            self._expect("missing", "null", "empty")
            result = pl.Series(as_labels(column).codes < 0)
        else:
            negated = self._take("not")
            result = self._comparison(column)
        return ~result if negated else result

    def _comparison(self, column: pl.Series) -> pl.Series:
        verb = self._expect(*_VERBS)
        if verb == "in":
            self._expect("(", "[")
            tests = [self._equals(column)]
            while self._take(","):
                tests.append(self._equals(column))
            self._expect(")", "]")
            return reduce(operator.or_, tests)
        if verb == "contains":
            cells = column.list.join(" ") if column.dtype == pl.List(pl.String) else column
            part = loosely(self._phrase()[0])
            return _per_label(cells, lambda names: names.str.contains(part, literal=True))
        if verb == "between":
            above = self._ordered(column, operator.ge)
            self._expect("and")
            return above & self._ordered(column, operator.le)
        if verb in _ORDERS:
            return self._ordered(column, _ORDERS[verb])
        if verb in ("is", "not"):
            raise self._unreadable(verb)
        return self._equals(column) if verb in ("=", "==") else ~self._equals(column)

    def _equals(self, column: pl.Series) -> pl.Series:
        value, quoted = self._phrase()
        wanted = loosely(value)
        if _NUMBER.fullmatch(value) and value.strip("+-") and not quoted:
            if column.dtype.is_numeric():
                return column.fill_nan(None) == (float(value) if "." in value else int(value))
            # 2 equals 2.0 and 2,0, but not the code 002.
            whole, _, fraction = value.partition(".")
            fraction = fraction.rstrip("0")
            ending = f"[.,]{fraction}0*" if fraction else "([.,]0+)?"
            pattern = f"^{re.escape(whole or '0')}{ending}$"
            return _per_label(column, lambda names: names.str.contains(pattern))
        if re.fullmatch(r"\d{4}-\d\d-\d\d", value):
            dates = as_quantity(column, self.condition.notation)
            column = dates.cast(pl.Date) if dates.dtype in (pl.Date, pl.Datetime) else column
        return _per_label(column, lambda names: names == wanted)

    def _ordered(self, column: pl.Series, compare: Callable[[Any, Any], pl.Series]) -> pl.Series:
        value = self._phrase()[0]
        limit = as_quantity(pl.Series("--where", [value]), Notation("point"))
        values = as_quantity(column, self.condition.notation)
        if odd_cell(column) is None:  # nothing here but blanks and NA
            return pl.Series(dtype=pl.Boolean).clear(len(values))
        if values.dtype.is_numeric() and limit.dtype.is_numeric():
            return compare(values.cast(pl.Float64).fill_nan(None), float(limit[0]))
        if values.dtype in (pl.Date, pl.Datetime):
            if limit.dtype.is_integer():
                return compare(values.dt.year(), limit[0])
            if limit.dtype.is_temporal():  # a day stands for the whole of that day
                local = values if values.dtype == pl.Date else values.dt.replace_time_zone(None)
                return compare(local.cast(limit.dtype), limit[0])
        raise TermwiseError(
            f"--where cannot compare column {column.name!r}, which holds {odd_cell(column)!r}, "
            f"with {value!r}. < and > need numbers, or dates such as 2020-12-31, on both sides."
        )

    def _phrase(self, ends: tuple[str, ...] = _ENDS) -> tuple[str, bool]:
        """A name or value, and whether it was in quotes. Without them it may be several words."""
        token = self.tokens[0]
        if token and token[0] in _QUOTES:
            if len(token) < 2 or token[-1] not in _QUOTES + "”’":
                raise self._unreadable(token)
            return self.tokens.pop(0)[1:-1].replace("''", "'"), True
        words: list[str] = []
        while (token := self.tokens[0]) and not re.fullmatch(_SYMBOL, token):
            if words and token.lower() in ends:
                break
            words.append(self.tokens.pop(0))
        if not words:
            raise self._unreadable(token)
        return " ".join(words), False

    def _take(self, *choices: str) -> bool:
        found = self.tokens[0].lower() in choices
        if found:
            self.tokens.pop(0)
        return found

    def _expect(self, *choices: str) -> str:
        token = self.tokens[0]
        if not self._take(*choices):
            raise self._unreadable(token)
        return token.lower()

    def _unreadable(self, token: str) -> TermwiseError:
        place = repr(token) if token else "its end"
        return TermwiseError(
            f"Cannot read --where {self.condition.text!r} at {place}. "
            """Write it as in: "year >= 1990 and party in (Labour, 'Sinn Féin')"."""
        )


def _per_label(column: pl.Series, test: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """Apply a test of lower-case names to each row's label."""
    labels = as_labels(column)
    passed = test(pl.Series(labels.names, dtype=pl.String).str.normalize("NFKC").str.to_lowercase())
    return passed.extend_constant(None, 1)[np.where(labels.codes < 0, len(passed), labels.codes)]
