"""Points with labels, as Vega specifications for both the page and the figures."""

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

LEADING_WORDS = 10
_ANCHORS = [
    "right",
    "left",
    "top",
    "bottom",
    "top-right",
    "bottom-right",
    "top-left",
    "bottom-left",
]
_OFFSETS = [7, 17, 30]
_PARTS = ("frequency", "exclusivity")


def scatter(
    x: Axis,
    y: Axis,
    kinds: Sequence[str] = (),
    labels: int = 80,
    strongest: int = 0,
    zoom: bool = False,
) -> Spec:
    """Points `x, y`. The first by `rank` get their `label`, wherever it covers no other.

    About `labels` fit at full width, the `strongest` in bold.
    With `zoom`, the axes span only the points that have labels.
    """
    point = {"x": at("x", "x"), "y": at("y", "y")}
    most = f"max({LEADING_WORDS + 4}, {labels} * width / 640)"
    words = mark(
        "text",
        "labelled",
        pick=True,
        **point,
        text={"field": "label"},
        limit=signal("min(190, width / 2)"),
        fill=signal(f"{IS_CHOSEN} ? 'black' : scale('ink', datum.kind)"),
        fontSize=signal("datum.strong ? 13 : 11"),
        fontWeight=signal("datum.strong ? 'bold' : 'normal'"),
    )
    placing = {
        "type": "label",
        "size": signal("[width, height]"),
        "anchor": _ANCHORS * len(_OFFSETS),
        "offset": [offset for offset in _OFFSETS for _ in _ANCHORS],
        "sort": {"field": "datum.priority"},
    }
    # These two marks read where the labels were put.
    placed = {"x": {"field": "x"}, "y": {"field": "y"}, "opacity": {"field": "opacity"}}
    copied = ("text", "limit", "fontSize", "fontWeight", "align", "baseline")
    halos = mark(
        "text",
        "words",
        **placed,
        **{name: {"field": name} for name in copied},
        fill="white",
        stroke="white",
        strokeWidth=3,
        strokeJoin="round",
        strokeOpacity=0.8,
    )
    leaders = mark(
        "rule",
        "words",
        **placed,
        x2=at("x", "datum.x"),
        y2=at("y", "datum.y"),
        stroke=vega.GREY,
        strokeWidth=0.6,
    )
    is_labelled = f"(isValid(datum.rank) && datum.rank <= {most})"
    dots = mark(
        "symbol",
        "rows",
        pick=True,
        **point,
        **BY_KIND,
        strokeWidth=1,
        size=signal(f"{is_labelled} ? 42 : 18"),
        opacity=signal(f"{is_labelled} ? 1 : 0.35"),
    )
    scales = [x.scale("x", "x", padding=44), y.scale("y", "y", padding=22)]
    for scale in scales if zoom else ():
        scale["domain"]["data"] = "labelled"
    ring = mark("symbol", "ringed", **point, size=120, fill=None, stroke="black", strokeWidth=1.5)
    return chart(
        PLOT_HEIGHT,
        transform=[
            formula("priority", f"{IS_CHOSEN} ? 0 : datum.rank"),
            formula("strong", f"isValid(datum.priority) && datum.priority <= {strongest}"),
        ],
        data=[subset("labelled", f"{is_labelled} || {IS_CHOSEN}"), subset("ringed", IS_CHOSEN)],
        scales=scales,
        axes=[x.axis("x"), y.axis("y")],
        marks=[
            dots | {"clip": True, "zindex": 2},
            {**words, "name": "words", "transform": [placing], "zindex": 4},
            {**leaders, "zindex": 1},
            {**halos, "zindex": 3},
            {**ring, "zindex": 5},
        ],
        **vega.legend(kinds),
    )


def frequency_exclusivity(kinds: Sequence[str] = (), are_ranks: bool = True) -> Spec:
    """Words by FREX's parts, `frequency` and `exclusivity`, with the leading words' corner shaded.

    Each axis is the distance from 1. The ranks that matter all lie within a per cent of the top,
    so for ranks its scale is logarithmic.
    """
    if are_ranks:
        x = Axis("Frequency rank: more common here →", type="log")
        y = Axis("Exclusivity rank: rarer elsewhere →", type="log")
        text = (
            "datum.value > 1 ? '' : datum.value == 1 ? 'last' : 'top ' + format(datum.value, '~%')"
        )
    else:
        x, y = Axis("Frequency: more widely used here →"), Axis("Exclusivity: rarer elsewhere →")
        text = "inrange(datum.value, [0, 1]) ? format(1 - datum.value, '.3~f') : ''"
    spec = scatter(x, y, kinds, labels=40, strongest=LEADING_WORDS, zoom=True)
    for scale in spec["scales"][-2:]:
        scale["reverse"] = True
    for axis in spec["axes"]:
        axis |= vega.labelled(text)
    # A logarithm has no place for the best rank, so ranks move by the least distance that any has.
    # The best rank itself can miss 1 by rounding.
    distances = (f"datum.{part} < 1 - 1e-12 ? 1 - datum.{part} : 1" for part in _PARTS)
    gap = f"min({', '.join(distances)})" if are_ranks else "0"
    spec["data"][0]["transform"] += [
        formula("gap", gap),
        {"type": "extent", "field": "gap", "signal": "gaps"},
        formula("x", "1 - datum.frequency + gaps[0]"),
        formula("y", "1 - datum.exclusivity + gaps[0]"),
    ]
    # The edge is where w/F + (1 - w)/E equals that of the last leading word.
    last = "data('last')[0]"
    spec["signals"] += [
        {"name": "weight", "value": None},
        {"name": "w", "update": "clamp(weight, 1e-6, 1 - 1e-6)"},
        {
            "name": "cost",
            "update": f"{last} ? w / {last}.frequency + (1 - w) / {last}.exclusivity : 1",
        },
        {"name": "widest", "update": "1 - w / (cost - 1 + w) + gaps[0]"},
    ]
    edge = [
        {"type": "sequence", "start": 0, "stop": 101, "as": "step"},
        {"type": "filter", "expr": "length(data('last')) > 0"},
        formula("x", "invert('x', lerp([scale('x', widest), width], pow(datum.step / 100, 3)))"),
        formula("y", "1 - (1 - w) / max(cost - w / (1 - datum.x + gaps[0]), 1e-12) + gaps[0]"),
        formula("y", "max(datum.y, 1e-12)"),
    ]
    spec["data"] += [
        subset("last", f"isValid(weight) && datum.rank === {LEADING_WORDS}"),
        {"name": "edge", "transform": edge},
    ]
    corner = mark("area", "edge", x=at("x", "x"), y=at("y", "y"), y2=0, fill=vega.WASH, opacity=0.7)
    spec["marks"].insert(0, corner | {"clip": True})
    return spec


def between_levels() -> Spec:
    """Words by their probabilities in two levels, `left` and `right`, which those signals name."""
    x, y = Axis("", type="log"), Axis("Probability in the topic", "~%", "log")
    spec = vega.with_two_sides(scatter(x, y, labels=60))
    spec["data"][0]["transform"][:0] = [
        formula("x", "datum.right / datum.left"),
        formula("y", "max(datum.right, datum.left)"),
        formula("weight", f"datum.y * (datum.kind == {vega.DOUBTFUL} ? 1 : 10)"),
        {
            "type": "window",
            "sort": {"field": "weight", "order": "descending"},
            "ops": ["row_number"],
            "as": ["rank"],
        },
    ]
    even = {"x": {"scale": "x", "value": 1}, "y": 0, "y2": signal("height")}
    spec["marks"].insert(0, mark("rule", "kinds", **even, stroke=vega.SOFT_INK))
    return spec


def against_equality(x: Axis, y: Axis) -> Spec:
    """A `scatter` with the line on which x equals y."""
    spec = scatter(x, y, labels=24)
    ends = {"": "max(domain('x')[0], domain('y')[0])", "2": "min(domain('x')[1], domain('y')[1])"}
    line = {
        name + end: signal(f"scale('{name}', {value})")
        for name in "xy"
        for end, value in ends.items()
    }
    spec["marks"].insert(0, mark("rule", "kinds", **line, stroke=vega.GREY, strokeDash=[5, 4]))
    return spec
