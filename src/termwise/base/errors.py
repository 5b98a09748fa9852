"""The library's exception and warning, and the checks that many entry points share."""

from collections.abc import Collection
from importlib import import_module
from numbers import Integral, Real
from typing import Any


class TermwiseError(ValueError):
    """Bad input. The message names the cause and the fix.

    Examples
    --------
    >>> tw.keywords(corpus, by="partyy")
    Traceback (most recent call last):
    termwise.base.errors.TermwiseError: There is no column 'partyy' ... Did you mean 'party'? ...
    """


class ConvergenceWarning(UserWarning):
    """A fit stopped before it reached its optimum.

    Examples
    --------
    >>> import warnings
    >>> warnings.simplefilter("error", tw.ConvergenceWarning)  # stop, rather than warn
    """


def _refusal(name: str, wanted: str, value: object) -> TermwiseError:
    """`name` is an argument's, which the command line then words as its flag, or any phrase."""
    subject = f"`{name}=`" if name.isidentifier() else name
    return TermwiseError(f"{subject} must be {wanted}; got {value!r}.")


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise _refusal(name, f"one of {', '.join(choices)}", value)


def check_share(name: str, value: object) -> None:
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise _refusal(name, "a number from 0 to 1", value)


def check_whole(name: str, value: object, minimum: int = 1) -> None:
    if not isinstance(value, Integral) or int(value) < minimum:
        raise _refusal(name, f"a whole number, {minimum} or more", value)


def import_extra(module: str, extra: str, purpose: str, package: str | None = None) -> Any:
    """Import an optional dependency, or say what to install."""
    try:
        return import_module(module)
    except ImportError as error:
        package = package or module.partition(".")[0]
        raise TermwiseError(
            f"{purpose} needs the package {package}, which termwise's '{extra}' extra holds. "
            f"Install it with: pip install {package}"
        ) from error


def unfitted(model: object, verb: str = "fit") -> TermwiseError:
    return TermwiseError(f"This {type(model).__name__} is not fitted yet. Call its {verb}() first.")
