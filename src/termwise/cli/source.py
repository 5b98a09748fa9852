"""The options that say which texts to read."""

import logging
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal

from termwise.cli.options import Argument, Option
from termwise.cli.words import WordFlags

if TYPE_CHECKING:
    from termwise.corpus.corpus import Corpus


@dataclass(frozen=True, kw_only=True)
class Source(WordFlags):
    """The arguments of `termwise.read`, by the same names."""

    path: Annotated[
        str, Argument(metavar="FILE", help="A file, a glob in quotes, a folder, or - for a pipe.")
    ]
    text: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="The column of texts. Give it again to join several."),
    ] = None
    id: Annotated[
        str | None, Option(metavar="COLUMN", help="The column that names each row in results.")
    ] = None
    where: Annotated[
        str | None, Option(metavar="CONDITION", help='Keep some rows, as in "year >= 1990".')
    ] = None
    missing: Annotated[
        list[str] | None,
        Option(metavar="VALUE", help='A cell that means "no value", such as -99. May be repeated.'),
    ] = None
    extract: Annotated[
        list[str] | None,
        Option(
            metavar="COLUMN=PATTERN",
            help=r"Make columns of a pattern's named groups, as in 'file=(?P<year>\d{4})'.",
        ),
    ] = None
    encoding: Annotated[
        str | None, Option(metavar="NAME", help="The file's encoding, such as cp1252.")
    ] = None
    separator: Annotated[
        str | None,
        Option(metavar="CHARACTER", help="The character between cells, or tab, or none."),
    ] = None
    quotes: Annotated[
        Literal["double", "backslash", "none"] | None,
        Option(help="How a quote inside a cell is written; none if cells are never quoted."),
    ] = None
    sheet: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="The sheet, or the table in a JSON or R file: a name, or a number from 1.",
        ),
    ] = None
    header_row: Annotated[
        int | None, Option(min=0, metavar="N", help="The row of column names; 0 for none.")
    ] = None
    decimal: Annotated[
        Literal["point", "comma"] | None, Option(help="The decimal mark, where 1,234 is unclear.")
    ] = None
    date_order: Annotated[
        Literal["dmy", "mdy"] | None, Option(help="The order of dates such as 01/02/2020.")
    ] = None
    metadata: Annotated[
        str | None, Option(metavar="FILE", help="A table with a row for each file or document.")
    ] = None
    counts: Annotated[
        str | None,
        Option(metavar="DOCUMENT,TERM,COUNT", help="The columns of a long table of counts."),
    ] = None
    terms: Annotated[
        str | None, Option(metavar="FILE", help="The words of a Matrix Market file, one a line.")
    ] = None
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Count on this Dask scheduler's workers.")
    ] = None

    def read(self, **more: Any) -> "Corpus":
        from termwise.corpus.reading.read import read

        if self.scheduler:  # Dask logs a traceback for faults that get a message of their own
            logging.disable(logging.ERROR)
        options = self.arguments()
        options["client"] = options.pop("scheduler")
        return read(**(options | more))
