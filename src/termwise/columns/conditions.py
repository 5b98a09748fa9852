"""The grammar of conditions. `or` binds loosest, then `and`, then `not`."""

import re
from collections import deque
from typing import NamedTuple

from termwise.base.errors import TermwiseError
from termwise.base.limits import MAX_BRACKETS

_OPERATORS = ("=", "==", "!=", "<>", "<", "<=", ">", ">=", "in", "not", "is", "contains", "between")
_ENDS = ("and", "or")
_SYMBOL = r"[<>=!]=|<>|&&|\|\||[<>=()\[\],&|]"
_TOKEN = re.compile(
    rf"""\s*("[^"]*"|'(?:[^']|'')*'|`[^`]*`|[“‘][^”’]*[”’]|{_SYMBOL}|(?:(?!{_SYMBOL})\S)+)"""
)
_QUOTES = "\"'`“‘"


class Operand(NamedTuple):
    text: str
    quoted: bool


class Clause(NamedTuple):
    column: str
    operator: str  # "in", "missing", "contains", or an order such as "<="
    values: tuple[Operand, ...] = ()


def parse(text: str) -> list[Clause | str]:
    """The clauses in postfix order: "and", "or" and "not" follow what they apply to."""
    if not isinstance(text, str):
        raise TermwiseError('`where=` must be a condition in a string, such as "year >= 1990".')
    parser = _Parser(text)
    parser.either(0)
    parser.expect("")
    return parser.steps


class _Parser:
    def __init__(self, text: str) -> None:
        self.text, self.tokens = text, deque([*_TOKEN.findall(text), ""])
        self.steps: list[Clause | str] = []

    def either(self, depth: int) -> None:
        self.both(depth)
        while self.take("or", "|", "||"):
            self.both(depth)
            self.steps.append("or")

    def both(self, depth: int) -> None:
        self.single(depth)
        while self.take("and", "&", "&&"):
            self.single(depth)
            self.steps.append("and")

    def single(self, depth: int) -> None:
        if depth > MAX_BRACKETS:
            raise TermwiseError(
                f"`where=` nests more than {MAX_BRACKETS} deep, which is the limit."
            )
        if self.take("not"):
            self.single(depth + 1)
            self.steps.append("not")
        elif self.take("("):
            self.either(depth + 1)
            self.expect(")")
        else:
            self.comparison(self.phrase(_OPERATORS).text)

    def comparison(self, column: str) -> None:
        is_about_missing, negated = self.take("is"), self.take("not")
        operators = [operator for operator in _OPERATORS if operator not in ("is", "not")]
        operator = self.expect(*(["missing", "null", "empty"] if is_about_missing else operators))
        if is_about_missing:
            self.steps.append(Clause(column, "missing"))
        elif operator == "in":
            self.expect("(", "[")
            values = [self.phrase()]
            while self.take(","):
                values.append(self.phrase())
            self.expect(")", "]")
            self.steps.append(Clause(column, "in", tuple(values)))
        elif operator == "between":
            self.steps.append(Clause(column, ">=", (self.phrase(),)))
            self.expect("and")
            self.steps += [Clause(column, "<=", (self.phrase(),)), "and"]
        else:
            is_equality = operator in ("=", "==", "!=", "<>")
            self.steps.append(Clause(column, "in" if is_equality else operator, (self.phrase(),)))
        if negated != (operator in ("!=", "<>")):
            self.steps.append("not")

    def phrase(self, ends: tuple[str, ...] = _ENDS) -> Operand:
        """A name or value. Without quotes it may be several words."""
        token = self.tokens[0]
        if token and token[0] in _QUOTES:
            if len(token) < 2 or token[-1] not in _QUOTES + "”’":
                raise self.unreadable(token)
            return Operand(self.tokens.popleft()[1:-1].replace("''", "'"), True)
        words: list[str] = []
        while (token := self.tokens[0]) and not re.fullmatch(_SYMBOL, token):
            if words and token.lower() in ends:
                break
            words.append(self.tokens.popleft())
        if not words:
            raise self.unreadable(token)
        return Operand(" ".join(words), False)

    def take(self, *choices: str) -> bool:
        found = self.tokens[0].lower() in choices
        if found:
            self.tokens.popleft()
        return found

    def expect(self, *choices: str) -> str:
        token: str = self.tokens[0]
        if not self.take(*choices):
            raise self.unreadable(token)
        return token.lower()

    def unreadable(self, token: str) -> TermwiseError:
        place = repr(token) if token else "its end"
        return TermwiseError(
            f"Cannot read the condition {self.text[:200]!r} of `where=` at {place}. "
            """Write it as in: "year >= 1990 and party in (Labour, 'Sinn Féin')"."""
        )
