"""Which column of a table holds the texts."""

import polars as pl

from termwise.base.errors import TermwiseError
from termwise.base.names import listed, loosely
from termwise.io.frames import find_column

TEXT_NAMES = ("text", "texts", "body", "content", "tokens")


def prose_sizes(frame: pl.DataFrame) -> dict[str, int]:
    """For each column of text, about 100 times its bytes of prose, and 1 more if it has a letter.

    Prose has a word with a space after it, or is in a script without spaces; links and ids are not.
    """
    step = frame.height // 5000 + 1
    sample = frame.gather_every(step).select(
        pl.col(pl.List(pl.String)).list.join(" "),
        pl.selectors.string(include_categorical=True).cast(pl.String),
        pl.selectors.enum().cast(pl.String),
    )
    cells = pl.all().str.head(2000)
    prose = cells.str.contains(r"\p{L}\S*\s+\S|[^\x00-\u0dff]{2}") * cells.str.len_bytes()
    size = prose.cast(pl.Int64).sum() * 100 * step + cells.str.contains(r"\p{L}").any()
    return sample.select(size).row(0, named=True) if sample.width else {}


def find_text_column(frame: pl.DataFrame, name: str | None) -> str:
    """The column named, or else the one that is plainly the text."""
    if name is not None:
        return find_column(name, frame.columns, "`text=`")
    called_text = [name for name in frame.columns if loosely(name) == "text"]
    if len(called_text) == 1 and (
        frame[called_text[0]].dtype == pl.Binary or prose_sizes(frame[:1, called_text])
    ):
        return called_text[0]
    sizes = prose_sizes(frame)
    ranked = sorted((name for name in sizes if sizes[name]), key=lambda name: -sizes[name])
    close = [name for name in ranked if 3 * sizes[name] > sizes[ranked[0]]]
    named = [name for name in sizes if loosely(name) in TEXT_NAMES]
    for candidates in (close, [name for name in named if name in close]):
        if len(candidates) == 1:
            return candidates[0]
    if not close:
        raise TermwiseError(
            f"There is no text in any column ({listed(frame.columns)}). Name one with `text=`."
        )
    raise TermwiseError(
        f"The text could be in any of {listed(close)}. Choose one with `text=`, or several."
    )
