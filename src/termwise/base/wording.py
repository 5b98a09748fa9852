"""Messages name arguments as Python does. The command line rewords them as its flags.

A message writes an argument in backticks: `by=`, `min_documents=1`, `stem=False`.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_ARGUMENT = re.compile(r"`([a-z_]+)=([^`]*)`")
_OTHER_FLAGS = {"client": "--scheduler", "tokenizer": "--tokens", "k": "-k"}
_on_command_line = ContextVar("on_command_line", default=False)


@contextmanager
def command_line() -> Iterator[None]:
    token = _on_command_line.set(True)
    try:
        yield
    finally:
        _on_command_line.reset(token)


def worded(message: str) -> str:
    """`message` as its reader would type the arguments in it."""
    return _ARGUMENT.sub(_as_flag, message) if _on_command_line.get() else message


def _as_flag(argument: re.Match[str]) -> str:
    name, value = argument.groups()
    flag = _OTHER_FLAGS.get(name, f"--{name.replace('_', '-')}")
    if value == "False":
        return f"--no-{flag[2:]}"
    if value in ("", "True"):
        return flag
    value = "none" if value == "None" else value
    return flag + " " + re.sub(r"""^(["'])([\w.,:/-]+)\1$""", r"\2", value)
