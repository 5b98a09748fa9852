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
        """Write one self-contained HTML page, which opens with no network.

        Parameters
        ----------
        path : str or path
            The file to write, ending in .html.
        **options
            `title`, `excerpts` and the others that the manual's page on reports lists.

        Examples
        --------
        >>> tw.keywords(corpus, by="party").report("keywords.html")
        """
        from termwise.report.page import write_report

        write_report(self, path, **options)

    def plot(self, chart: str | None = None, **options: Any) -> "Figure":
        """Draw one of the report's charts.

        Parameters
        ----------
        chart : str, optional
            Which chart; the first by default. The manual's page on reports lists them.
        **options
            `title`, `width`, and the chart's own options.

        Returns
        -------
        Figure
            It shows itself in a notebook, and its `save` writes SVG, PNG or PDF.

        Examples
        --------
        >>> tw.keywords(corpus, by="party").plot().save("keywords.svg")
        """
        from termwise.report.plots import plot

        return plot(self, chart, **options)
