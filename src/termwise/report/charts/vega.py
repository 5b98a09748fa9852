"""The parts that Vega specifications share: the theme, scales, axes and the legend.

Users' text enters a specification only as data or as a title, never inside an expression.
Rows have a `kind`, a `tip` whose lines give their name and figures, and an `id` if a click
chooses them. A page lists the tips below the chart, but for rows whose `listed` is false.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

Spec: TypeAlias = dict[str, Any]

# A row's `kind`. Blue and vermilion are Okabe and Ito's, and each kind has its own shape too.
PLAIN, CONTRARY, DOUBTFUL, MUTED = range(4)
BLUE, VERMILION, GREY = "#0072b2", "#d55e00", "#7b8591"
INK, SOFT_INK, LINE, WASH = "#1b232c", "#55606c", "#e4e8ec", "#e3f0f8"
_PALE, _BLUE_INK, _VERMILION_INK = "#aab2bb", "#005a8e", "#a84800"
SERIES_COLOURS = (BLUE, VERMILION, "#009e73", "#cc79a7", "#e69f00", GREY)
# What a page in dark mode shows in place of each colour.
DARK_COLOURS = {
    "white": "var(--card)",
    "black": "white",
    BLUE: "#56b4e9",
    VERMILION: "#f08a3c",
    INK: "var(--ink)",
    SOFT_INK: "var(--soft)",
    LINE: "var(--line)",
    WASH: "var(--blue-wash)",
    _PALE: "#6f7a86",
    _BLUE_INK: "var(--blue)",
    _VERMILION_INK: "var(--orange)",
}
KIND_SCALES = [
    {"name": name, "type": "ordinal", "domain": [PLAIN, CONTRARY, DOUBTFUL, MUTED], "range": values}
    for name, values in {
        "fill": [BLUE, VERMILION, "white", _PALE],
        "stroke": [BLUE, VERMILION, GREY, _PALE],
        "shape": ["circle", "diamond", "circle", "square"],
        "ink": [_BLUE_INK, _VERMILION_INK, SOFT_INK, SOFT_INK],
    }.items()
]
BY_KIND = {name: {"scale": name, "field": "kind"} for name in ("fill", "stroke", "shape")}
PLOT_HEIGHT = "clamp(width * 0.6, 320, 400)"
IS_CHOSEN = "(isValid(chosen) && datum.id === chosen)"

_FONT = "Helvetica Neue, Arial, sans-serif"
_THEME = {
    "background": "white",
    "aria": False,
    "text": {"font": _FONT, "fontSize": 12, "fill": INK, "baseline": "middle"},
    "title": {"font": _FONT, "fontSize": 14, "color": INK, "anchor": "start", "offset": 12},
    "axis": {
        "labelFont": _FONT,
        "titleFont": _FONT,
        "labelFontSize": 11,
        "titleFontSize": 12,
        "titleFontWeight": "normal",
        "titlePadding": 8,
        "labelPadding": 6,
        "labelColor": SOFT_INK,
        "titleColor": INK,
        "gridColor": LINE,
        "grid": True,
        "domain": False,
        "ticks": False,
        "labelOverlap": True,
        "labelSeparation": 6,
    },
    "legend": {
        "labelFont": _FONT,
        "titleFont": _FONT,
        "labelFontSize": 11,
        "labelColor": SOFT_INK,
        "titleColor": INK,
        "orient": "top",
        "direction": "horizontal",
        "offset": 8,
        "columns": {"signal": "max(1, floor(width / 100))"},
    },
}


@dataclass(frozen=True)
class Axis:
    title: str
    format: str | None = None  # d3's notation
    type: str = "linear"  # or "log", "symlog", or "utc" for milliseconds
    zero: bool = False
    ticks: Sequence[float] | None = None

    def scale(self, name: str, *fields: str, padding: int = 14) -> Spec:
        return {
            "name": name,
            "type": self.type,
            "domain": {"data": "rows", "fields": list(fields)},
            "range": "width" if name == "x" else "height",
            "zero": self.zero,
            "padding": padding,
        }

    def axis(self, name: str) -> Spec:
        count = "max(4, width / 90)" if name == "x" else "height / 60"
        axis: Spec = {
            "scale": name,
            "orient": "bottom" if name == "x" else "left",
            "title": self.title,
            "tickCount": {"signal": count},
        }
        if self.format:
            axis["format"] = self.format
        if self.ticks is not None:
            axis["values"] = list(self.ticks)
        elif self.type == "log":
            # Vega would rule every digit of every decade.
            span = f"extent(domain('{name}'))[1] / extent(domain('{name}'))[0]"
            decades = [10.0**power for power in range(-12, 10)]
            finer, finest = (
                [float(f"{digit * decade:.1e}") for decade in decades for digit in digits]
                for digits in ((1, 2, 5), (1, 1.5, 2, 3, 4, 5, 7))
            )
            axis["values"] = signal(f"{span} > 300 ? {decades} : {span} > 8 ? {finer} : {finest}")
            axis["tickCount"] = len(finest)
        return axis


def chart(height: int | str, **parts: Any) -> Spec:
    """A specification whose first data set, `rows`, is for a figure or the page to fill."""
    return {
        "width": 640,
        "padding": 6,
        "config": _THEME,
        "signals": [
            {"name": "height", "value": 0, "update": str(height)},
            {"name": "chosen", "value": None},
            *parts.pop("signals", []),
        ],
        "data": [
            {"name": "rows", "values": [], "transform": parts.pop("transform", [])},
            {"name": "kinds", "source": "rows", "transform": _DISTINCT_KINDS},
            *parts.pop("data", []),
        ],
        "scales": [*KIND_SCALES, *parts.pop("scales")],
        **parts,
    }


_DISTINCT_KINDS = [
    {"type": "aggregate", "groupby": ["kind"]},
    {"type": "collect", "sort": {"field": "kind"}},
]


def mark(kind: str, source: str, **encoding: Any) -> Spec:
    """A bare value is a constant. A mark that one can `pick` shows its row's `tip`."""
    pick = encoding.pop("pick", False)
    update = {
        name: value if isinstance(value, dict) else {"value": value}
        for name, value in encoding.items()
    }
    if pick:
        update["tooltip"] = {"field": "tip"}
        update["cursor"] = {"signal": "isValid(datum.id) ? 'pointer' : 'default'"}
    return {
        "type": kind,
        "from": {"data": source},
        "interactive": pick,
        "encode": {"update": update},
    }


def at(scale: str, field: str) -> Spec:
    return {"scale": scale, "field": field}


def signal(expression: str) -> Spec:
    return {"signal": expression}


def subset(name: str, condition: str) -> Spec:
    return {"name": name, "source": "rows", "transform": [{"type": "filter", "expr": condition}]}


def formula(field: str, expression: str) -> Spec:
    return {"type": "formula", "as": field, "expr": expression}


def labelled(expression: str) -> Spec:
    """What an axis or a legend needs to word its own labels."""
    return {"encode": {"labels": {"update": {"text": signal(expression)}}}}


def with_two_sides(spec: Spec) -> Spec:
    """`spec`, whose x is a ratio between two sides that the signals `left` and `right` name."""
    spec["signals"] += [{"name": side, "value": ""} for side in ("left", "right")]
    # A ratio below 1 is shown as the other side's.
    spec["axes"][0] |= labelled("format(max(datum.value, 1 / datum.value), ',~r') + '×'")
    spec["axes"][0]["title"] = signal("'← ' + left + ' · times as often · ' + right + ' →'")
    names = "['Holds for ' + right, 'Holds for ' + left, 'Could be chance'][datum.value]"
    wide = {"labelLimit": signal("width"), "columns": signal("width > 600 ? 3 : 1")}
    return spec | {"legends": [_KINDS_LEGEND | wide | labelled(names)]}


def legend(names: Sequence[str]) -> Spec:
    """The `legends` of a chart, for the kinds that occur in it. `names` are ours, not a user's."""
    if not names:
        return {}
    return {"legends": [_KINDS_LEGEND | labelled(f"{list(names)}[datum.value]")]}


_KINDS_LEGEND = {
    "fill": "fill",
    "stroke": "stroke",
    "shape": "shape",
    "values": signal("pluck(data('kinds'), 'kind')"),
    "symbolSize": 60,
}
