"""The shape that every result shares."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from termwise.base.display import Grid, as_text
from termwise.base.files import PathLike

if TYPE_CHECKING:
    from termwise.report.charts.figure import Figure


class Displayed:
    """Prints itself as grids, in a terminal or a notebook."""

    def grids(self) -> list[Grid]:
        raise NotImplementedError

    def __repr__(self) -> str:
        return as_text(self.grids())

    def _repr_html_(self) -> str:
        return "".join(grid.html() for grid in self.grids())


class Result(Displayed):
    """What an analysis returns. Each kind also has `table`, `top()` and `dropped`."""

    if TYPE_CHECKING:  # a field in some results, and a property in others

        @property
        def notes(self) -> Sequence[str]: ...

    def summary(self) -> str:
        """One line on what was read, and what was left out."""
        raise NotImplementedError

    def report(self, path: PathLike, **options: Any) -> None:
        """Write one self-contained HTML page, which opens with no network."""
        from termwise.report.page import write_report

        write_report(self, path, **options)

    def plot(self, chart: str | None = None, **options: Any) -> "Figure":
        """One of the page's charts, to show in a notebook or to `.save` as SVG, PNG or PDF."""
        from termwise.report.plots import plot

        return plot(self, chart, **options)
