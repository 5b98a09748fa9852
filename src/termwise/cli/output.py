"""What a command prints and writes. Imports no numerics until used."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from termwise.base.display import Grid, as_text
from termwise.base.errors import TermwiseError, check_choice
from termwise.base.files import check_destination
from termwise.base.progress import say
from termwise.base.result import Result
from termwise.cli.options import Option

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
        Option(
            metavar="FILE",
            help="Write the whole table (.csv, .xlsx, .parquet, .json), or the rows shown, for a "
            "paper (.tex, .docx, .md).",
        ),
    ] = None
    report: Annotated[
        Path | None, Option(metavar="FILE.html", help="Write a page to read, explore and send.")
    ] = None
    excerpts: Annotated[
        int | None,
        Option(
            min=0,
            metavar="N",
            help="Documents that the report quotes for each word or topic; 0 for no text or id.",
        ),
    ] = None
    threads: Annotated[
        int | None, Option(min=1, metavar="N", help="Threads to use.  [default: every core]")
    ] = None
    quiet: Annotated[bool, Option(help="No notes or progress.")] = False

    def check(self, inputs: Sequence[Path] = (), save: Path | None = None) -> None:
        """Refuse a bad destination before the work, not after it."""
        from termwise.io.export import WRITERS
        from termwise.io.papers import PAPER_WRITERS

        if self.out is not None:
            endings = [*WRITERS, *PAPER_WRITERS]
            check_choice("The output file's ending", self.out.suffix.lower(), endings)
        if self.report is not None:
            check_choice("The report's ending", self.report.suffix.lower(), (".html", ".htm"))
        elif self.excerpts is not None:
            raise TermwiseError("--excerpts goes with --report.")
        flags: dict[Path, str] = {}
        for flag, path in ("--save", save), ("--out", self.out), ("--report", self.report):
            if path and (first := flags.setdefault(check_destination(path, inputs), flag)) != flag:
                raise TermwiseError(f"{first} and {flag} name the same file. Give each its own.")

    def announce(self, result: Result) -> None:
        """Say what was read, and the result's notes."""
        for line in result.summary(), *result.notes:
            say(line)

    def write(self, writer: Callable[[Path], object], path: Path | None) -> None:
        """Call `writer(path)`, if there is a path. A failure waits until `emit` has printed."""
        try:
            if path is not None:
                writer(path)
        except (TermwiseError, OSError) as error:
            self._failures.append(str(error))

    def write_report(self, result: Result, *, shown: int | None = None, **options: Any) -> None:
        """Write --report, if given. A table for a paper takes its note on the method from here.

        `shown` is how many documents the user asked to see. If 0, the page quotes none.
        """
        self._reported.append((result, dict(options)))
        if self.excerpts is not None or shown == 0:
            options["excerpts"] = self.excerpts or 0
        self.write(partial(result.report, **options), self.report)

    def emit(
        self,
        grids: Callable[[], Sequence[Grid]],
        shown: "pl.DataFrame",
        whole: "Callable[[], pl.DataFrame] | None" = None,
    ) -> None:
        """End a command: print `grids()`, or `shown` as CSV or JSON; and write --out.

        That gets `whole()`, where the whole table is more than is shown.
        """
        from termwise.io.export import as_csv, as_json

        grids = cache(grids)
        self.write(partial(self._write_out, grids, whole or (lambda: shown)), self.out)
        if self.format == "table":
            text = as_text(grids()) + "\n"
        else:
            text = as_csv(shown) if self.format == "csv" else as_json(shown)
        # A file or a pipe gets UTF-8, which holds every word, whatever the system's own encoding.
        encoding = sys.stdout.encoding if sys.stdout.isatty() else "utf-8"
        sys.stdout.buffer.write(text.encode(encoding, "backslashreplace"))
        sys.stdout.flush()
        if self._failures:
            raise TermwiseError(" ".join(self._failures))

    def _write_out(
        self, grids: Callable[[], Sequence[Grid]], whole: "Callable[[], pl.DataFrame]", path: Path
    ) -> None:
        from termwise.io.export import WRITERS, write_table
        from termwise.io.papers import write_paper

        if path.suffix.lower() in WRITERS:
            return write_table(whole(), path)
        from termwise.report.methods import methods, references

        paragraph = " ".join(methods(result, **options) for result, options in self._reported)
        write_paper(grids(), paragraph, references(paragraph), path)

    # These two are no fields, since each field is an option.

    @cached_property
    def _reported(self) -> list[tuple[Result, dict[str, Any]]]:
        return []

    @cached_property
    def _failures(self) -> list[str]:
        return []
