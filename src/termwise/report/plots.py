"""`.plot()`: one of a page's charts, as a figure."""

from copy import deepcopy
from typing import Any

from termwise.base.errors import TermwiseError, check_choice, check_whole
from termwise.report.charts.figure import Figure
from termwise.report.views import call, origin_of, view_of


def plot(
    result: Any,
    chart: str | None = None,
    *,
    title: str | None = None,
    width: int | None = None,
    **options: Any,
) -> Figure:
    """`title` replaces the chart's own, and "" removes it. `width` is the plot's, in pixels."""
    view = view_of(result)
    if not view.CHARTS:
        raise TermwiseError(f"A {type(result).__name__} has no charts.")
    chart = next(iter(view.CHARTS)) if chart is None else chart
    check_choice("chart", chart, view.CHARTS)
    # A copy, since charts share their theme and the user may change this one.
    spec = deepcopy(call(view.CHARTS[chart], f"The chart {chart!r}", result, options))
    if not spec["data"][0]["values"]:
        raise TermwiseError(f"There is nothing to draw for “{spec['title']['text']}”.")
    if title is not None:
        spec["title"]["text"] = str(title)
    if width is not None:
        check_whole("width", width, 100)
        spec["width"] = int(width)
    return Figure(spec, origin_of(result)[1])
