"""What the user has said about how a file is written."""

from collections.abc import Sequence
from dataclasses import dataclass

from termwise.base.errors import TermwiseError, check_choice, check_whole

_SEPARATORS = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "space": " ", "none": "\n"}


@dataclass(frozen=True)
class Layout:
    """The arguments of `termwise.read` by the same names. None means: find it from the file."""

    text: str | Sequence[str] | None = None
    encoding: str | None = None
    separator: str | None = None
    quotes: str | None = None
    sheet: str | int | None = None
    header_row: int | None = None

    def __post_init__(self) -> None:
        if self.separator is not None:
            separator = _SEPARATORS.get(str(self.separator).lower(), str(self.separator))
            if len(separator) != 1 or not "\0" < separator <= "\x7f" or separator in '"\r':
                raise TermwiseError(
                    f"`separator=` must be one ASCII character, tab or none; got {separator!r}."
                )
            object.__setattr__(self, "separator", separator)
        if self.quotes is not None:
            check_choice("quotes", self.quotes, ["double", "backslash", "none"])
        if self.header_row is not None:
            check_whole("header_row", self.header_row, 0)
