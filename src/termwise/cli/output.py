"""What a command prints and writes. Imports no numerics until used."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from termwise.base.display import Grid, as_text
from termwise.base.errors import check_choice
from termwise.base.files import check_destination
from termwise.base.progress import say
from termwise.base.result import Result

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class Output:
    """What a command prints and writes."""

    top: Annotated[int, Option(min=1, metavar="N", help="How many words to show.")] = 10
    format: Annotated[
        Literal["table", "csv", "json"], Option(help="The form of standard output.")
    ] = "table"
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write the whole table: .csv, .xlsx, .parquet or .json."),
    ] = None
    report: Annotated[
        Path | None, Option(metavar="FILE.html", help="Write a page to read, explore and send.")
    ] = None
    threads: Annotated[
        int | None, Option(min=1, metavar="N", help="Threads to use.  [default: every core]")
    ] = None
    quiet: Annotated[bool, Option("--quiet", help="No notes or progress.")] = False

    def check(self, inputs: Sequence[Path]) -> None:
        """Refuse a bad destination before the work, not after it."""
        from termwise.io.export import check_table_destination

        if self.out is not None:
            check_table_destination(self.out, inputs)
        if self.report is not None:
            check_choice("The report's ending", self.report.suffix.lower(), (".html", ".htm"))
            check_destination(self.report, inputs)

    def announce(self, result: Result) -> None:
        """Say what was read, and the result's notes."""
        for line in result.summary(), *result.notes:
            say(line)

    def write_report(self, result: Result, **options: Any) -> None:
        if self.report is not None:
            result.report(self.report, **options)

    def emit(
        self,
        grids: Callable[[], Sequence[Grid]],
        shown: "pl.DataFrame",
        whole: "Callable[[], pl.DataFrame]",
    ) -> None:
        """Print `grids()`, or `shown` for programs to read; write `whole()` to --out."""
        from termwise.io.export import write_table

        if self.out is not None:
            write_table(whole(), self.out)
        if self.format == "table":
            text = (as_text(grids()) + "\n").encode(sys.stdout.encoding, "replace")
        else:
            text = (
                shown.write_csv() if self.format == "csv" else shown.write_json() + "\n"
            ).encode()
        sys.stdout.buffer.write(text)
        sys.stdout.flush()
