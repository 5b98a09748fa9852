"""Bars, intervals, curves and matrices, as Vega specifications for the page and the figures."""

from collections.abc import Sequence

from termwise.report.charts import vega
from termwise.report.charts.vega import (
    BY_KIND,
    IS_CHOSEN,
    Axis,
    Spec,
    at,
    chart,
    formula,
    mark,
    signal,
    subset,
)

_ROW_HEIGHT = 22
_DASHES = [1, 0], [7, 3], [2, 2], [8, 3, 2, 3], [12, 3], [4, 4]
_CELL_WIDTHS = 15, 34  # of a matrix: the least that can be read, and the most
_LONGEST_NAME = {"name": "longest", "value": 900}  # in pixels; a page has less room


def bars(x: Axis) -> Spec:
    """A bar of length `value` for each `label`, with its `text` at the end."""
    middle = signal("scale('y', datum.place)")
    spec = _rows(x, ["value"])
    spec["scales"][-1] |= {"padding": 0, "zero": True, "range": [0, signal("max(width - 46, 1)")]}
    spec["marks"] += [
        mark(
            "rect",
            "rows",
            pick=True,
            x=0,
            x2=at("x", "value"),
            yc=middle,
            height=14,
            fill=BY_KIND["stroke"],
        ),
        mark(
            "text",
            "rows",
            x=at("x", "value"),
            dx=5,
            y=middle,
            text={"field": "text"},
            fontSize=11,
            fill=vega.SOFT_INK,
        ),
    ]
    return spec


def intervals(x: Axis, kinds: Sequence[str] = (), origin: float | None = None) -> Spec:
    """A `value` from `low` to `high` for each `label`. An end that is missing is open."""
    middle = signal("scale('y', datum.place)")
    spec = _rows(x, ["least", "most", *([] if origin is None else ["origin"])])
    spec["data"][0]["transform"] += _reach("value")
    spec["data"].append(subset("bounded", "isValid(datum.low) || isValid(datum.high)"))
    if origin is not None:
        spec["data"][0]["transform"].append(formula("origin", str(origin)))
        line = {"x": {"scale": "x", "value": origin}, "y": 0, "y2": signal("height")}
        spec["marks"].append(mark("rule", "kinds", **line, stroke=vega.SOFT_INK))
    spec["marks"] += [
        mark(
            "rule",
            "bounded",
            x=signal("isValid(datum.low) ? scale('x', datum.low) : 0"),
            x2=signal("isValid(datum.high) ? scale('x', datum.high) : width"),
            y=middle,
            stroke=BY_KIND["stroke"],
            strokeWidth=1.6,
            strokeDash=signal("isValid(datum.low) && isValid(datum.high) ? [1, 0] : [4, 2]"),
        ),
        mark("symbol", "rows", pick=True, x=at("x", "value"), y=middle, size=64, **BY_KIND),
    ]
    return spec | vega.legend(kinds)


def _reach(middle: str) -> list[Spec]:
    """`least` and `most`: an interval's ends, or its `middle` where they are missing."""
    return [
        formula(name, f"isValid(datum.{end}) ? datum.{end} : datum.{middle}")
        for name, end in (("least", "low"), ("most", "high"))
    ]


def _rows(x: Axis, fields: list[str]) -> Spec:
    """Rows are placed by number, so that labels may repeat or be anything."""
    names = mark(
        "text",
        "rows",
        pick=True,
        x=-8,
        y=signal("scale('y', datum.place)"),
        align="right",
        text={"field": "label"},
        limit=signal("longest"),
        fontWeight=signal(f"{IS_CHOSEN} ? 'bold' : 'normal'"),
    )
    places = signal("[0.5, length(data('rows')) + 0.5]")
    return chart(
        f"{_ROW_HEIGHT} * length(data('rows'))",
        signals=[_LONGEST_NAME],
        transform=[{"type": "window", "ops": ["row_number"], "as": ["place"]}],
        scales=[
            {"name": "y", "domain": places, "range": [0, signal("height")], "zero": False},
            x.scale("x", *fields),
        ],
        axes=[x.axis("x")],
        marks=[names | {"name": "names"}],
    )


def curve(x: Axis, y: Axis, dotted: bool = False, series: str | None = None) -> Spec:
    """A line through `x, y`, in a band from `low` to `high`.

    With a title for them, there is a line for each `series`, in its own colour and dashes.
    """
    colour = at("colour", "series") if series else vega.BLUE
    point, ends = (
        {"x": at("x", "x"), "y": at("y", "y")},
        {"y": at("y", "low"), "y2": at("y", "high")},
    )
    is_banded = signal("isValid(datum.low)")
    line = {
        "type": "group",
        "from": {"facet": {"name": "line", "data": "rows", "groupby": "series"}},
        "marks": [
            mark("area", "line", **point | ends, defined=is_banded, fill=colour, opacity=0.18),
            mark(
                "line",
                "line",
                **point,
                stroke=colour,
                strokeWidth=2,
                strokeDash=at("dash", "series"),
            ),
        ],
    }
    styles = [
        {
            "name": name,
            "type": "ordinal",
            "domain": {"data": "rows", "field": "series"},
            "range": own,
        }
        for name, own in (("colour", vega.SERIES_COLOURS), ("dash", _DASHES))
    ]
    legend = {"title": series, "stroke": "colour", "strokeDash": "dash", "symbolType": "stroke"}
    return chart(
        230,
        transform=_reach("y"),
        scales=[x.scale("x", "x"), y.scale("y", "least", "most", padding=10 * dotted), *styles],
        axes=[x.axis("x"), y.axis("y")],
        marks=[
            line,
            mark("symbol", "rows", pick=True, **point, size=60, **BY_KIND, opacity=int(dotted)),
        ],
        legends=[legend | {"symbolSize": 500}] if series else [],
    )


def histogram() -> Spec:
    """The documents that hold a word `count_from` to `count_to` times: as `observed`, and as
    `loglog` and `binomial` predict. A range is drawn at its middle, divided among its counts."""
    kinds = {"loglog": vega.PLAIN, "binomial": vega.CONTRARY, "observed": vega.DOUBTFUL}
    points = [
        {"type": "fold", "fields": list(kinds)},
        {"type": "filter", "expr": "datum.value > 0 || datum.key != 'observed'"},
        formula("kind", f"{kinds}[datum.key]"),
        formula("x", "(datum.count_from + datum.count_to) / 2 + 1"),
        formula("y", "max(datum.value / (datum.count_to - datum.count_from + 1), 1e-9)"),
    ]
    point = {"x": at("x", "x"), "y": at("y", "y")}
    x = Axis("Times in one document", type="log", ticks=[1, *(2**n + 1 for n in range(30))])
    y = Axis("Documents", ",~r", "log")
    scales, axes = [x.scale("x", "x"), y.scale("y", "y")], [x.axis("x"), y.axis("y")]
    scales[1]["domain"]["data"] = "spanned"  # the binomial soon falls off the chart
    axes[0] |= vega.labelled("format(datum.value - 1, ',')") | {"tickCount": 31}
    lines = {"loglog": (vega.PLAIN, [1, 0]), "binomial": (vega.CONTRARY, [6, 4])}
    marks = [
        mark("line", name, **point, stroke=BY_KIND["stroke"], strokeWidth=2, strokeDash=dash)
        for name, (_, dash) in lines.items()
    ]
    size = signal(f"datum.kind == {vega.DOUBTFUL} ? 60 : 16")
    marks.append(mark("symbol", "rows", pick=True, **point, **BY_KIND, size=size, strokeWidth=1.5))
    return chart(
        "clamp(width * 0.7, 260, 380)",
        transform=points,
        data=[
            *(subset(name, f"datum.kind == {kind}") for name, (kind, _) in lines.items()),
            subset("spanned", f"datum.kind != {vega.CONTRARY} && datum.y > 1e-6"),
        ],
        scales=scales,
        axes=axes,
        marks=[one | {"clip": True} for one in marks],
        **vega.legend(["Log-log", "Binomial", "Observed"]),
    )


def matrix(size: int) -> Spec:
    """Cells `row, column` (from 0), coloured by `value` from -1 to 1. The diagonal has labels."""
    step = f"width / {size}"
    middle = signal(f"(datum.row + 0.5) * {step}")
    narrowest, widest = (size * width for width in _CELL_WIDTHS)
    colours = {
        "name": "colour",
        "domain": signal("[-strongest, -1e-9, 1e-9, strongest]"),
        "range": [vega.VERMILION, "rgba(213, 94, 0, 0.02)", "rgba(0, 114, 178, 0.02)", vega.BLUE],
    }
    return chart(
        "width",
        width=max(narrowest, min(widest, 560)),
        usermeta={"widths": [narrowest, max(narrowest, min(widest, 900))]},
        signals=[
            _LONGEST_NAME,
            {"name": "strongest", "update": "max(0.3, span[1], -span[0])"},
        ],
        transform=[{"type": "extent", "field": "value", "signal": "span"}],
        data=[subset("diagonal", "datum.row == datum.column")],
        scales=[colours],
        marks=[
            mark(
                "rect",
                "rows",
                pick=True,
                x=signal(f"datum.column * {step}"),
                y=signal(f"datum.row * {step}"),
                width=signal(step),
                height=signal(step),
                fill=signal(f"isValid(datum.value) ? scale('colour', datum.value) : '{vega.GREY}'"),
                stroke="white",
                strokeWidth=0.5,
            ),
            mark(
                "text",
                "diagonal",
                x=-6,
                y=middle,
                align="right",
                text={"field": "label"},
                limit=signal("longest"),
            )
            | {"name": "names"},
            mark(
                "text",
                "diagonal",
                x=middle,
                y=signal("height + 9"),
                align="center",
                text={"field": "id"},
                fontSize=10,
            ),
        ],
        legends=[{"fill": "colour", "gradientLength": 120, "gradientThickness": 10}],
    )
