"""The `termwise` program: its commands, and how it ends."""

import signal
import sys
import warnings
from collections import Counter
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from termwise import __version__
from termwise.base.errors import TermwiseError
from termwise.base.wording import command_line, worded
from termwise.cli.concordance import concordance
from termwise.cli.keywords import keywords
from termwise.cli.label import label
from termwise.cli.options import command
from termwise.cli.output import Output
from termwise.cli.source import Source
from termwise.cli.startup import tune_process
from termwise.cli.terms import terms
from termwise.cli.topics import topics
from termwise.cli.words import WordFlags

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

_SHARED = {
    "Output": Output.__annotations__,
    "Words": WordFlags.__annotations__,
    "Reading the input": Source.__annotations__,
}


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Refuse a repeated option, of which only the last would count."""
        for option, times in Counter(self.make_parser(ctx).parse_args(list(args))[2]).items():
            if times > 1 and not (option.multiple or getattr(option, "is_flag", False)):
                raise TermwiseError(
                    f"{option.opts[0]} is given {times} times. Give it once; join conditions with "
                    "'and', and columns with commas."
                )
        return super().parse_args(ctx, args)

    def format_options(self, ctx: Any, formatter: Any) -> None:
        """List the command's own options first, and then those that all commands share."""
        sections: dict[str, list[Any]] = {"Options": []} | {title: [] for title in _SHARED}
        for option in self.get_params(ctx):
            titles = (title for title, names in _SHARED.items() if option.name in names)
            title = "Options" if option.name == "path" else next(titles, "Options")
            sections[title].append(option.get_help_record(ctx))
        for title, rows in sections.items():
            with formatter.section(title):
                formatter.write_dl(rows)


for function in (keywords, concordance, terms, topics, label):
    app.command(cls=_Command)(command(function))


@app.callback(invoke_without_command=True)
def overview(
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Which words define your groups or topics of documents, and whether to trust them."""
    if version:
        print(f"termwise {__version__}")
        raise typer.Exit


def main() -> None:
    tune_process()
    # Leave through the normal exit, which removes temporary files.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {worded(str(message))}\n"
    with command_line():
        _run()


def _run() -> None:
    try:
        # termwise expands a glob itself, into one corpus.
        app(prog_name="termwise", windows_expand_args=False)
    except (TermwiseError, OSError, MemoryError) as error:  # OSError: as when output fills a disk
        cause = "Out of memory. " if isinstance(error, MemoryError) else ""
        print(f"Error: {cause}{worded(str(error))}", file=sys.stderr)
        sys.exit(2)
