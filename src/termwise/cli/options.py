"""Commands from functions whose parameters are annotated. Imports no numerics until used."""

import dataclasses
import inspect
import os
from collections import Counter
from collections.abc import Callable
from types import UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin

import click

from termwise.base.errors import TermwiseError
from termwise.base.executor import threads
from termwise.base.progress import quiet
from termwise.cli.startup import load_numba


class Option(NamedTuple):
    """Its flag is its parameter's name, unless `flags` are given."""

    help: str
    metavar: str | None = None
    min: int | None = None
    max: int | None = None
    flags: tuple[str, ...] = ()


class Argument(NamedTuple):
    help: str
    metavar: str


FrequencyWeight = Annotated[
    float, Option(metavar="W", help="FREX's weight on frequency; the rest is on exclusivity.")
]


class Command(click.Command):
    """A parameter that is a dataclass stands for its fields, which several commands can share.

    Every command has an `output: Output`, whose --threads and --quiet hold while it runs.
    """

    def __init__(self, function: Callable[..., None], sections: dict[str, type]) -> None:
        """--help lists the fields of each of `sections` under its title."""
        self._function, self._sections = function, sections
        given = inspect.signature(function).parameters.values()
        self._groups: dict[str, Any] = {
            one.name: one.annotation for one in given if dataclasses.is_dataclass(one.annotation)
        }
        parameters = [one for one in given if one.name not in self._groups]
        for group in self._groups.values():
            parameters += inspect.signature(group).parameters.values()
        parameters.sort(key=lambda one: one.name != "path")  # the input comes first
        options = list(map(_for_click, parameters))
        super().__init__(function.__name__, None, self._run, options, function.__doc__)

    def _run(self, **values: Any) -> None:
        values = {k: list(v) or None if isinstance(v, tuple) else v for k, v in values.items()}
        for name, group in self._groups.items():
            values[name] = group(**{f.name: values.pop(f.name) for f in dataclasses.fields(group)})
        output = values["output"]
        if output.threads is not None:
            os.environ["POLARS_MAX_THREADS"] = str(output.threads)  # read when Polars loads
        with threads(output.threads), quiet(output.quiet):
            load_numba()
            self._function(**values)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Refuse a repeated option, of which only the last would count."""
        for option, times in Counter(self.make_parser(ctx).parse_args(list(args))[2]).items():
            if times > 1 and not (option.multiple or getattr(option, "is_flag", False)):
                raise TermwiseError(
                    f"{option.opts[0]} is given {times} times. Give it once; join conditions with "
                    "'and', and columns with commas."
                )
        return super().parse_args(ctx, args)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """List the command's own options first, and then those that commands share."""
        titles = {
            name: title for title, one in self._sections.items() for name in one.__annotations__
        }
        del titles["path"]
        rows: dict[str, list[Any]] = {title: [] for title in ("Options", *self._sections)}
        for option in self.get_params(ctx):
            if isinstance(option, click.Option):
                rows[titles.get(option.name or "", "Options")].append(option.get_help_record(ctx))
        for title, own in rows.items():
            with formatter.section(title):
                formatter.write_dl(own)


def _for_click(parameter: inspect.Parameter) -> click.Parameter:
    (kind, about), name = get_args(parameter.annotation), parameter.name
    if get_origin(kind) in (Union, UnionType):  # with None
        kind = get_args(kind)[0]
    if multiple := get_origin(kind) is list:
        [kind] = get_args(kind)
    settings = {"help": about.help, "metavar": about.metavar}
    if parameter.default is not parameter.empty:
        settings["default"] = parameter.default
    if isinstance(about, Argument):
        return click.Argument([name], type=kind, **settings)
    if kind is bool:
        settings["is_flag"] = True
    elif get_origin(kind) is Literal:
        kind = click.Choice(get_args(kind))
    elif about.min is not None:
        kind = click.IntRange(about.min, about.max)
        kind.name = "whole number"  # for messages
    flags, shown = about.flags or [f"--{name.replace('_', '-')}"], bool(parameter.default)
    return click.Option([*flags, name], shown, type=kind, multiple=multiple, **settings)
