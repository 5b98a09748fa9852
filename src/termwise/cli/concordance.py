"""`termwise concordance`."""

from dataclasses import dataclass
from typing import Annotated

from termwise.cli.options import Argument, Option
from termwise.cli.output import Output
from termwise.cli.source import Source


@dataclass(frozen=True)
class EveryLine(Output):
    """As `Output`, but --top shows every line by default."""

    top: Annotated[
        int | None, Option(min=1, metavar="N", help="How many lines to show.  [default: all]")
    ] = None  # type: ignore[assignment]


@dataclass(frozen=True)
class Query:
    """What to look for, and how to lay it out."""

    word: Annotated[
        str, Argument(metavar="WORD", help='A word, a phrase or a prefix: tax, "tax cut", "tax*".')
    ]
    window: Annotated[int, Option(min=1, metavar="N", help="Words of context on each side.")] = 10
    sort: Annotated[
        str | None,
        Option(metavar="COLUMNS", help="left, word, right or your own columns, as in party,right."),
    ] = None
    show: Annotated[
        str | None, Option(metavar="COLUMNS", help="The columns to print beside each line.")
    ] = None


def concordance(source: Source, query: Query, output: EveryLine) -> None:
    """Every use of a word, in context."""
    output.check()
    corpus = source.read(min_documents=source.min_documents or 1)
    output.check(corpus.origin.files)
    result = corpus.concordance(query.word, query.window, query.sort)
    show = query.show or ()
    output.announce(result)
    output.write_report(result, show=show)
    output.emit(
        lambda: result.grids(output.top, show),
        result.table if output.top is None else result.top(output.top),
        lambda: result.table,
    )
