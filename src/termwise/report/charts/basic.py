"""Bars, intervals, curves and matrices, as Vega specifications for the page and the figures."""

from collections.abc import Sequence

from termwise.report.charts import vega
from termwise.report.charts.vega import (
    BY_KIND,
    IS_CHOSEN,
    PLOT_HEIGHT,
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
        signals=[{"name": "longest", "value": 300}],
        transform=[{"type": "window", "ops": ["row_number"], "as": ["place"]}],
        scales=[
            {"name": "y", "domain": places, "range": [0, signal("height")], "zero": False},
            x.scale("x", *fields),
        ],
        axes=[x.axis("x")],
        marks=[names | {"name": "names"}],
    )


def curve(x: Axis, y: Axis, dotted: bool = False) -> Spec:
    """A line through `x, y`, in a band from `low` to `high`."""
    along = {"x": at("x", "x"), "defined": signal("isValid(datum.low)")}
    band = mark("area", "rows", **along, y=at("y", "low"), y2=at("y", "high"), fill=vega.BLUE)
    band["encode"]["update"]["opacity"] = {"value": 0.18}
    point = {"x": at("x", "x"), "y": at("y", "y")}
    return chart(
        PLOT_HEIGHT if dotted else 200,
        transform=_reach("y"),
        scales=[x.scale("x", "x"), y.scale("y", "least", "most", padding=10 * dotted)],
        axes=[x.axis("x"), y.axis("y")],
        marks=[
            band,
            mark("line", "rows", **point, stroke=vega.BLUE, strokeWidth=2),
            mark("symbol", "rows", pick=True, **point, size=60, **BY_KIND, opacity=int(dotted)),
        ],
    )


def histogram() -> Spec:
    """Documents `y` that hold a word `x` - 1 times: as observed, and as two models predict."""
    point = {"x": at("x", "x"), "y": at("y", "y")}
    x = Axis("Times in one document", type="log", ticks=[1, *(2**n + 1 for n in range(30))])
    y = Axis("Documents", ",~r", "log")
    scales, axes = [x.scale("x", "x"), y.scale("y", "y")], [x.axis("x"), y.axis("y")]
    scales[1]["domain"]["data"] = "spanned"  # the binomial soon falls off the chart
    axes[0]["encode"] = {"labels": {"update": {"text": signal("format(datum.value - 1, ',')")}}}
    axes[0]["tickCount"] = 31
    lines = {"fitted": (vega.PLAIN, [1, 0]), "rival": (vega.CONTRARY, [6, 4])}
    marks = [
        mark("line", name, **point, stroke=BY_KIND["stroke"], strokeWidth=2, strokeDash=dash)
        for name, (_, dash) in lines.items()
    ]
    size = signal(f"datum.kind == {vega.DOUBTFUL} ? 60 : 16")
    marks.append(mark("symbol", "rows", pick=True, **point, **BY_KIND, size=size, strokeWidth=1.5))
    return chart(
        "clamp(width * 0.7, 260, 380)",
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
    small = signal(f"clamp({step} * 0.8, 6, 12)")
    colours = {
        "name": "colour",
        "domain": signal("[-strongest, 0, strongest]"),
        "range": [vega.VERMILION, "white", vega.BLUE],
    }
    return chart(
        "width",
        width=min(34 * size, 560),
        usermeta={"widest": 34 * size},
        signals=[
            {"name": "longest", "value": 300},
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
                fontSize=small,
            )
            | {"name": "names"},
            mark(
                "text",
                "diagonal",
                x=middle,
                y=signal("height + 9"),
                align="center",
                text={"field": "id"},
                fontSize=signal(f"clamp({step} * 0.7, 5, 11)"),
            ),
        ],
        legends=[{"fill": "colour", "gradientLength": 120, "gradientThickness": 10}],
    )
