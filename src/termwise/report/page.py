"""`.report()`: one HTML file that holds its own data, styles and scripts."""

import base64
import json
import zlib
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
import polars as pl
import polars.selectors as cs
import vl_convert
from platformdirs import user_cache_path

from termwise import __version__
from termwise.base.display import counted
from termwise.base.errors import TermwiseError, check_choice, check_whole
from termwise.base.files import PathLike, atomic_write, check_destination
from termwise.base.progress import say
from termwise.base.wording import worded
from termwise.report.charts.vega import DARK_COLOURS
from termwise.report.pages import about, lookup
from termwise.report.views import Page, call, origin_of, view_of


def write_report(
    result: Any,
    path: PathLike,
    *,
    title: str | None = None,
    settings: Mapping[str, Any] | None = None,
    **options: Any,
) -> None:
    """`title` replaces the page's heading, and `settings` adds to its list, less any that is None.

    docs/report.md lists each result's other options.
    """
    view = view_of(result)
    check_choice("The report's ending", Path(path).suffix.lower(), (".html", ".htm"))
    check_destination(path, origin_of(result)[1])
    check_whole("excerpts", options.get("excerpts", 1), 0)
    page = call(view.page, "This report", result, options)
    if "terms" in page.tables:
        page = lookup.with_word_index(page, origin_of(result)[0], about.is_private(options))
    context = page.context | about.shared_context(result, page, title, settings or {}, options)
    html = _templates().get_template(f"{page.name}.html").render(context, payload=_payload(page))
    with atomic_write(path) as draft:
        # A file name that is not valid Unicode holds lone surrogates.
        draft.write_text(html, "utf-8", "replace")
    if context["quoted"]:
        say(f"The report quotes {context['quoted']}; `excerpts=0` quotes none.")


def _payload(page: Page) -> str:
    """Compressed JSON in base 64, in which no text can close a tag. Tables go by columns."""
    tables = ",".join(
        f'"{name}":{_columns(table, page.digits)}' for name, table in page.tables.items()
    )
    text = f'{{"data":{json.dumps(page.data, allow_nan=False)},"tables":{{{tables}}}}}'
    return base64.b64encode(zlib.compress(text.encode(), 4)).decode()


def _columns(table: pl.DataFrame, digits: int) -> str:
    ranks = cs.matches("^score$|_gap$")  # the best words' differ only in their later digits
    figures = cs.float() - ranks - cs.matches("^x$")  # a place along an axis may be a date
    table = table.with_columns(
        figures.cast(pl.Float64).round_sig_figs(digits), ranks.cast(pl.Float64).round_sig_figs(5)
    )
    if {"row", "id"} <= set(table.columns):  # a browser would round a long number
        table = table.cast({"id": pl.String})
    return table.select(pl.all().implode()).write_ndjson()


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("termwise.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.globals |= {
        "version": __version__,
        "static": _static,
        "vega": _vega,
        "dark_colours": DARK_COLOURS,
    }
    environment.filters |= {"counted": counted, "number": "{:,}".format, "worded": worded}
    return environment


def _static(name: str) -> str:
    return (files("termwise.report") / "static" / name).read_text("utf-8")


def _vega() -> str:
    """Bundling takes a second, so it is kept in the user's cache where that is allowed."""
    kept = user_cache_path("termwise") / f"vega-{version('vl-convert-python')}.js"
    try:
        bundle = kept.read_text("utf-8")
    except OSError:
        bundle = vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;")
        with suppress(OSError, TermwiseError):
            kept.parent.mkdir(parents=True, exist_ok=True)
            with atomic_write(kept) as draft:
                draft.write_text(bundle, "utf-8")
    # The bundler drops the licence notices, so they are put back.
    return f"/*!\n{_static('vega-licences.txt')}*/\n{bundle}"
