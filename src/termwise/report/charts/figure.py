"""A chart with its data, for a notebook or a paper."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl
import vl_convert

from termwise.base.discoveries import FALSE_DISCOVERY_RATE
from termwise.base.errors import check_choice
from termwise.base.files import PathLike, atomic_write
from termwise.report.charts.vega import CONTRARY, DOUBTFUL, MUTED, PLAIN, Axis, Spec

_PNG_SCALE = 3  # about 300 dots an inch at a page's width
_NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True, repr=False)
class Figure:
    """What `.plot()` returns. It shows in a notebook.

    Attributes
    ----------
    spec : dict
        The chart's Vega specification, to change at will before saving.

    Examples
    --------
    >>> tw.keywords(corpus, by="party").plot("rates", term="tax")
    <Figure: “tax” in each group>
    """

    spec: Spec
    _inputs: tuple[Path, ...] = ()  # which it must not overwrite

    def svg(self) -> str:
        """The figure as SVG.

        Returns
        -------
        str

        Examples
        --------
        >>> tw.keywords(corpus, by="party").plot().svg()[:4]
        '<svg'
        """
        return vl_convert.vega_to_svg(_fit_for_xml(self.spec), allowed_base_urls=[])

    def save(self, path: PathLike) -> None:
        """Write the figure to a file.

        Parameters
        ----------
        path : str or Path
            Its ending gives the format: .svg, .png or .pdf.

        Examples
        --------
        >>> tw.keywords(corpus, by="party").plot("intervals").save("words.pdf")
        """
        ending = Path(path).suffix.lower()
        check_choice("The figure's ending", ending, (".svg", ".png", ".pdf"))
        with atomic_write(path, self._inputs) as draft:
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


def _fit_for_xml(part: Any) -> Any:
    """With a space for each control character, on which the renderer would abort the process."""
    if isinstance(part, dict):
        return {name: _fit_for_xml(value) for name, value in part.items()}
    if isinstance(part, list | tuple):
        return [_fit_for_xml(value) for value in part]
    return _NOT_IN_XML.sub(" ", part) if isinstance(part, str) else part


def filled(spec: Spec, rows: pl.DataFrame, title: str, **signals: Any) -> Spec:
    """`spec` with its rows and title, and with values for some of its signals."""
    floats = pl.col(pl.Float32, pl.Float64)
    values = rows.with_columns(pl.when(floats.is_finite()).then(floats)).to_dicts()
    return spec | {
        "title": {"text": title},
        "data": [spec["data"][0] | {"values": values}, *spec["data"][1:]],
        "signals": [
            one | {"value": signals[one["name"]]} if one["name"] in signals else one
            for one in spec["signals"]
        ],
    }


def value_labels(values: pl.Series) -> pl.Series:
    """Values of a covariate, as a reader would write them."""
    if values.dtype.is_float():
        distinct = values.unique()
        return values.replace_strict(distinct, [f"{value:.6g}" for value in distinct])
    return (values.dt.date() if values.dtype == pl.Datetime else values).cast(pl.String)


def along_axis(values: pl.Series, title: str) -> tuple[Axis, pl.Series]:
    """An axis for numbers or dates, and their places on it."""
    if values.dtype in (pl.Date, pl.Datetime):
        return Axis(title, type="utc"), values.cast(pl.Datetime("ms")).dt.epoch("ms")
    return Axis(title, "~r"), values.cast(pl.Float64)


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
