"""Read a formula in R's notation (Wilkinson and Rogers 1973).

A formula is data, never code: it can name columns and the functions in `SIGNATURES`, and no more.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NoReturn

from termwise.base.errors import TermwiseError
from termwise.base.limits import MAX_BRACKETS

# Each function's arguments after the column, with their defaults.
SIGNATURES: dict[str, dict[str, Any]] = {
    "C": {"reference": None},
    "bs": {"df": None, "degree": 3},
    "s": {"df": None},
    "ns": {"df": 3},
    "poly": {"degree": 2},
    **{name: {} for name in ("log", "log1p", "sqrt", "center", "scale", "I")},
    **{name: {} for name in ("year", "month", "weekday")},
}
_R_NAMES = {"factor": "C", "as.factor": "C", "relevel": "C", "as.numeric": "I", "ref": "reference"}
_NUMBER = r"\d+(?:\.\d+)?"
_SYMBOLS = r"\s~+\-*/:^(),=`'\""
_TOKEN = re.compile(rf"""`[^`]+`|"[^"]*"|'[^']*'|\*\*|[^{_SYMBOLS}]+|\S""")
_MAX_TERMS = 500


@dataclass(frozen=True)
class Variable:
    """A column, and the functions applied to it from the inside out, each with its arguments."""

    label: str
    column: str = field(compare=False)
    steps: tuple[tuple[str, dict[str, Any]], ...] = field(default=(), compare=False)

    @property
    def innermost(self) -> str:
        """The function that is applied to the column itself, if any."""
        return self.steps[0][0] if self.steps else ""

    @property
    def outermost(self) -> str:
        return self.steps[-1][0] if self.steps else ""

    @property
    def levels(self) -> list[str]:
        """A factor's levels, once they are learned, with the reference first. A number has none."""
        return self.steps[-1][1].get("levels", []) if self.steps else []

    @property
    def factor_name(self) -> str:
        return self.label if len(self.steps) > 1 else self.column

    @property
    def level_names(self) -> list[str]:
        return [f"{self.factor_name}[{level}]" for level in self.levels]

    def then(self, label: str, function: str, arguments: dict[str, Any]) -> "Variable":
        return Variable(label, self.column, (*self.steps, (function, arguments)))


Term = tuple[Variable, ...]  # a product of variables


def variables_of(terms: Iterable[Term]) -> list[Variable]:
    return list(dict.fromkeys(variable for term in terms for variable in term))


def parse(formula: str) -> list[Term]:
    """The terms besides the intercept, main effects first."""
    reader = _Reader(formula)
    if formula.count("(") > MAX_BRACKETS:
        reader.fail("it has too many brackets")
    if "~" in reader.tokens[1:]:
        reader.fail("nothing goes before the ~, since the texts are the outcome")
    reader.take("~")
    terms = reader.sum()
    if reader.peek():
        reader.unexpected()
    return sorted(filter(None, terms), key=len)


class _Reader:
    """Recursive descent, with a method for each level of precedence, loosest first."""

    def __init__(self, formula: str) -> None:
        self.formula, self.tokens, self.place = formula, _TOKEN.findall(formula), 0

    def sum(self) -> list[Term]:
        terms = [] if self.peek() == "-" else self.product()
        while sign := self.take("+", "-"):
            more = self.product()
            if sign == "-" and () in more:
                self.fail("the model always has an intercept, so leave out the - 1")
            removed = {frozenset(term) for term in more}
            kept = [term for term in terms if frozenset(term) not in removed]
            terms = self.distinct(terms + more) if sign == "+" else kept
        return terms

    def product(self) -> list[Term]:
        terms = self.interaction()
        while sign := self.take("*", "/"):
            more = self.interaction()
            nested = self.cross([sum(terms, ())], more)
            terms = self.distinct(
                terms + (more + self.cross(terms, more) if sign == "*" else nested)
            )
        return terms

    def interaction(self) -> list[Term]:
        terms = self.power()
        while self.take(":"):
            terms = self.cross(terms, self.power())
        return terms

    def power(self) -> list[Term]:
        terms = base = self.atom()
        if self.take("^", "**"):
            if len(base) == 1:
                self.fail("write a power of a column as poly(x, 2) or I(x^2)")
            order = self.value()
            if not isinstance(order, int) or order < 1:
                self.fail("^ takes a whole number, as in (a + b + c)^2")
            for _ in range(min(order, len(base)) - 1):
                terms = self.cross(terms, base)
        return terms

    def atom(self) -> list[Term]:
        if self.take("("):
            terms = self.sum()
            self.expect(")")
            return terms
        if self.take("0"):
            self.fail("the model always has an intercept, so leave out the 0")
        return [()] if self.take("1") else [(self.variable(),)]

    def variable(self) -> Variable:
        first, name = self.place, self.peek()
        if not re.fullmatch(rf"`.+`|[^{_SYMBOLS}]+", name, re.DOTALL):
            self.unexpected()
        self.place += 1
        if not self.take("("):
            return Variable(name.strip("`"), name.strip("`"))
        function = _R_NAMES.get(name, name.removeprefix("np."))
        if function not in SIGNATURES:
            self.fail(
                f"there is no function {name}(). Use {', '.join(SIGNATURES)}; "
                "a column's name that holds brackets goes in `backticks`"
            )
        inner = self.variable()
        arguments = dict(SIGNATURES[function])
        if function == "I" and self.take("^", "**"):
            arguments["power"] = self.value()
            if isinstance(arguments["power"], str):
                self.fail("a power must be a number, as in I(x^2)")
        self.read_arguments(name, SIGNATURES[function], arguments)
        self.expect(")")
        label = "".join(self.tokens[first : self.place]).replace(",", ", ").replace("`", "")
        return inner.then(label, function, arguments)

    def read_arguments(self, name: str, known: dict[str, Any], arguments: dict[str, Any]) -> None:
        by_position = iter(known)
        while self.take(","):
            key = next(by_position, None)
            if self.peek(1) == "=":
                key = _R_NAMES.get(self.peek(), self.peek())
                self.place += 2
            if key not in known:
                self.fail(f"{name}() takes {' and '.join(['a column', *known])}, and no more")
            arguments[key] = self.value()

    def value(self) -> Any:
        sign, token = self.take("-"), self.peek()
        if not re.fullmatch(rf"([\"']).*\1|[^{_SYMBOLS}]+", token):
            self.unexpected()
        self.place += 1
        if re.fullmatch(_NUMBER, token):
            return float(sign + token) if "." in token else int(sign + token)
        return token[1:-1] if token[0] in "\"'" else token

    def cross(self, left: list[Term], right: list[Term]) -> list[Term]:
        return self.distinct([one + other for one in left for other in right])

    def distinct(self, terms: list[Term]) -> list[Term]:
        found: dict[frozenset[Variable], Term] = {}
        for term in terms:
            found.setdefault(frozenset(term), tuple(dict.fromkeys(term)))
        if len(found) > _MAX_TERMS:
            self.fail(f"it has more than {_MAX_TERMS} terms")
        return list(found.values())

    def peek(self, ahead: int = 0) -> str:
        return "".join(self.tokens[self.place + ahead : self.place + ahead + 1])

    def take(self, *tokens: str) -> str:
        """The next token, if it is one of these."""
        token = self.peek() if self.peek() in tokens else ""
        self.place += bool(token)
        return token

    def expect(self, token: str) -> None:
        if not self.take(token):
            self.unexpected()

    def unexpected(self) -> NoReturn:
        problem = f"{self.peek()!r} is out of place" if self.peek() else "it ends too soon"
        self.fail(
            f"{problem}. Join columns with + : or *, as in party + bs(year, df=10), "
            "and put a name that holds spaces or symbols in `backticks`"
        )

    def fail(self, problem: str) -> NoReturn:
        raise TermwiseError(f"Cannot read the formula {self.formula[:200]!r}: {problem}.")
