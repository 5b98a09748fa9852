"""The `termwise` program: its commands, and how it ends."""

import signal
import sys
import warnings

import click

from termwise import __version__
from termwise.base.errors import TermwiseError
from termwise.base.wording import command_line, worded
from termwise.cli.concordance import concordance
from termwise.cli.keywords import keywords
from termwise.cli.label import label
from termwise.cli.options import Command
from termwise.cli.output import Output
from termwise.cli.source import Source
from termwise.cli.startup import tune_process
from termwise.cli.terms import terms
from termwise.cli.topics import topics
from termwise.cli.words import WordFlags

_SECTIONS = {"Output": Output, "Words": WordFlags, "Reading the input": Source}


class _Program(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # the main job first


@click.group(
    cls=_Program,
    commands=[Command(one, _SECTIONS) for one in (keywords, concordance, terms, topics, label)],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, message="termwise %(version)s", help="Show the version.")
def app() -> None:
    """Which words define your groups or topics of documents, and whether to trust them."""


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
