"""A chart with its data, for a notebook or a paper."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl
import vl_convert

from termwise.base.discoveries import FALSE_DISCOVERY_RATE
from termwise.base.display import printable
from termwise.base.errors import check_choice
from termwise.base.files import PathLike, atomic_write
from termwise.report.charts.vega import CONTRARY, DOUBTFUL, MUTED, PLAIN, Spec

_PNG_SCALE = 3  # about 300 dots an inch at a page's width


@dataclass(frozen=True, repr=False)
class Figure:
    """What `.plot()` returns. `spec` is a Vega specification, to change at will before saving."""

    spec: Spec
    inputs: tuple[Path, ...] = ()

    def svg(self) -> str:
        return vl_convert.vega_to_svg(self.spec, allowed_base_urls=[])

    def save(self, path: PathLike) -> None:
        """Write the figure as .svg, .png or .pdf."""
        ending = Path(path).suffix.lower()
        check_choice("The figure's ending", ending, (".svg", ".png", ".pdf"))
        with atomic_write(path, self.inputs) as draft:
            if ending == ".svg":
                draft.write_text(self.svg(), "utf-8")
            elif ending == ".png":
                draft.write_bytes(vl_convert.svg_to_png(self.svg(), scale=_PNG_SCALE))
            else:
                draft.write_bytes(vl_convert.svg_to_pdf(self.svg()))

    def _repr_svg_(self) -> str:
        return self.svg()

    def __repr__(self) -> str:
        return f"<Figure: {self.spec['title']['text']}>"


def filled(spec: Spec, rows: pl.DataFrame, title: str, **signals: Any) -> Spec:
    """`spec` with its rows and title, and with values for some of its signals."""
    floats = pl.col(pl.Float32, pl.Float64)
    values = rows.with_columns(pl.when(floats.is_finite()).then(floats)).to_dicts()
    if "label" in rows.columns:  # XML has no room for control characters
        values = [row | {"label": printable(row["label"] or "")} for row in values]
    return spec | {
        "title": {"text": printable(title), "limit": 800},
        "data": [spec["data"][0] | {"values": values}, *spec["data"][1:]],
        "signals": [
            one | {"value": signals[one["name"]]} if one["name"] in signals else one
            for one in spec["signals"]
        ],
    }


def verdict(effect: str) -> pl.Expr:
    """A row's `kind`, from its `q_value` and the sign of the column `effect`."""
    return (
        pl.when(pl.col("q_value").is_null())
        .then(MUTED)
        .when(pl.col("q_value") > FALSE_DISCOVERY_RATE)
        .then(DOUBTFUL)
        .when(pl.col(effect) > 0)
        .then(PLAIN)
        .otherwise(CONTRARY)
        .alias("kind")
    )
