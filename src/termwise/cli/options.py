"""How commands share options. Imports no numerics until used."""

import dataclasses
import inspect
import os
from collections.abc import Callable
from typing import Annotated, Any

from typer import Option

from termwise.base.executor import threads
from termwise.base.progress import quiet
from termwise.cli.startup import load_numba

FrequencyWeight = Annotated[
    float, Option(metavar="W", help="FREX's weight on frequency; the rest is on exclusivity.")
]


def command(function: Callable[..., None]) -> Callable[..., None]:
    """Expand each dataclass parameter of `function` into its fields, for Typer to see.

    Every command has an `output: Output`, whose --threads and --quiet hold while it runs.
    """
    groups: dict[str, Any] = {}
    parameters: list[inspect.Parameter] = []
    for name, parameter in inspect.signature(function).parameters.items():
        if dataclasses.is_dataclass(parameter.annotation):
            groups[name] = parameter.annotation
        else:
            parameters.append(parameter)
    for group in groups.values():
        parameters.extend(inspect.signature(group).parameters.values())

    def run(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{f.name: values.pop(f.name) for f in dataclasses.fields(group)})
        output = values["output"]
        if output.threads is not None:
            os.environ["POLARS_MAX_THREADS"] = str(output.threads)  # read when Polars loads
        with threads(output.threads), quiet(output.quiet):
            load_numba()
            function(**values)

    run.__name__, run.__doc__ = function.__name__, function.__doc__
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    run.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
        [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters]
    )
    return run
