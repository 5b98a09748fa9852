"""A topic model's tables, as grids for people to read. `headings` give each topic a few words."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import polars as pl

from termwise.base.discoveries import FALSE_DISCOVERY_RATE, HOLDS, q_text
from termwise.base.display import Grid, counted
from termwise.columns.formulas.design import INTERCEPT
from termwise.labels.result import Labels
from termwise.topics.effects.terms import AVERAGE
from termwise.topics.fitted import FittedModel
from termwise.topics.stability import STABLE

Headings = dict[int, str]

_SMALL_TABLE = 40  # effects; a larger table is cut to those that hold


def overview_grid(model: FittedModel, labels: Labels, top: int) -> Grid:
    """One line a topic, the largest first."""
    words, quality = labels.words(n=top), labels.by_size().quality
    places = {term: place for place, term in enumerate(model.vocabulary)}
    recurs = model.recurring_words
    rows, has_marks = [], False
    for one in quality.iter_rows(named=True):
        topic, stability = one["topic"], one["stability"]
        is_unstable = stability is not None and stability < STABLE
        terms = words[topic]
        if recurs is not None and not is_unstable:
            terms = [_marked(term, not recurs[topic, places[term]]) for term in terms]
        has_marks |= is_unstable or terms != words[topic]
        rows.append(
            [
                _marked(f"{topic} {one['name'] or ''}".rstrip(), is_unstable),
                f"{one['share']:.1%}",
                *([] if stability is None else [f"{stability:.0%}"]),
                ", ".join(terms),
            ]
        )
    caption = "Words are by FREX: frequent in the topic, and rare outside it."
    if recurs is not None:
        caption += " Stability is how often a topic came back in fits to samples."
    if has_marks:
        caption += " A topic or word in (brackets) often did not."
    figures = ["Share", *([] if model.stability is None else ["Stability"])]
    return Grid(["Topic", *figures, "Words"], rows, caption=caption, numeric=figures)


def effects_grid(effects: pl.DataFrame, headings: Headings, whole: bool = False) -> Grid:
    """All the effects that mean something alone, if they are few or `whole` is set."""
    pieces = effects.filter(pl.col("unit").is_null(), pl.col("covariate") != INTERCEPT)
    effects = effects.drop_nulls("unit")
    names = effects["covariate"].unique(maintain_order=True)
    caption = "Percentage points of a topic's share."
    if not whole:  # average effects stand in for those that apply only where others are zero
        effects = effects.filter(~(pl.col("covariate") + AVERAGE).is_in(names.to_list()))
    if not whole and effects.height > _SMALL_TABLE:
        tested, held = effects.height, effects.filter(HOLDS)
        size, is_rise = pl.col("estimate").abs(), pl.col("estimate") > 0
        rank = size.rank("ordinal", descending=True).over("covariate", is_rise)
        effects = held.sort(rank, -size).head(_SMALL_TABLE)
        caption += (
            f" {held.height:,} of {tested:,} effects hold{'s' * (held.height == 1)} at a 5% false "
            f"discovery rate{'; these are the largest' * (held.height > _SMALL_TABLE)}. "
            '`show="effects"` lists all.'
        )
    if pieces.height:
        caption += ' For a curve, give `show="predictions"` and its column as `over=`.'
    effects = effects.sort(pl.col("covariate").cast(pl.Enum(names)), -pl.col("estimate"))
    first: list[str] = []
    for (name, unit), rows in effects.group_by("covariate", "unit", maintain_order=True):
        lines = [name, f"  {unit}"] if rows.height > 1 else [f"{name}, {unit}"]
        first += lines + [""] * (rows.height - len(lines))
    return _tests_grid("Effects of covariates", "Covariate", first, effects, headings, caption)


def contrasts_grid(table: pl.DataFrame, names: list[str], headings: Headings) -> Grid:
    pairs = [
        f"{_value(row['value'])} against {_value(row['against'])}"
        + (f", where {names[1]} is {_value(row['by'])}" if "by" in row else "")
        for row in table.iter_rows(named=True)
    ]
    order = pl.Series("pair", pairs, pl.Enum(list(dict.fromkeys(pairs))))
    table = table.with_columns(order).sort("pair", "estimate", descending=[False, True])
    first = table.select(pl.when(pl.col("pair").is_first_distinct()).then("pair")).to_series()
    caption = "Percentage points of a topic's share."
    return _tests_grid("Contrasts", names[0], first, table, headings, caption)


def _tests_grid(
    title: str,
    what: str,
    first: Iterable[str | None],
    table: pl.DataFrame,
    headings: Headings,
    caption: str,
) -> Grid:
    rows = []
    block = "covariate" if "covariate" in table.columns else "pair"  # each has its own decimals
    scales = table.select((pl.col("high") - pl.col("low")).median().over(block)).to_series()
    for label, scale, row in zip(first, scales, table.iter_rows(named=True), strict=True):
        holds = row["q_value"] is not None and row["q_value"] <= FALSE_DISCOVERY_RATE
        interval = [_points(row[end], scale) for end in ("low", "high") if row[end] is not None]
        rows.append(
            [
                label or "",
                headings[row["topic"]],
                _marked(_points(row["estimate"], scale), not holds),
                " to ".join(interval),
                "" if row["q_value"] is None else q_text(row["q_value"]),
                "unstable" if holds and row["stable"] is False else "",
            ]
        )
    if any(row[2].startswith("(") for row in rows):
        caption += " An effect in (brackets) could be chance."
    header = [what, "Topic", "Effect", "95% interval", "q", ""]
    if any(row[-1] for row in rows):
        caption += " An unstable one, or its topic, often did not come back in fits to samples."
    else:
        header, rows = header[:-1], [row[:-1] for row in rows]
    return Grid(header if rows else [], rows, title, caption, header[2:5])


def predictions_grid(table: pl.DataFrame, names: list[str], headings: Headings) -> Grid:
    rows = [
        [
            headings[row["topic"]],
            *(_value(row[key]) for key in ("value", "by")[: len(names)]),
            f"{row['share']:.1%}",
            "" if row["low"] is None else f"{row['low']:.1%} to {row['high']:.1%}",
        ]
        for row in table.iter_rows(named=True)
    ]
    header = ["Topic", *names, "Share", "95% interval"]
    return Grid(header, rows, "Predicted shares", numeric=header[-2:])


def correlations_grid(table: pl.DataFrame, headings: Headings) -> Grid:
    """As many of the most positive pairs as there are topics."""
    pairs = table.filter(pl.col("topic") < pl.col("other"))
    pairs = pairs.sort("correlation", descending=True, maintain_order=True).head(len(headings))
    rows = [
        [headings[topic], headings[other], f"{correlation:+.2f}"]
        for topic, other, correlation in pairs["topic", "other", "correlation"].iter_rows()
    ]
    header = ["Topic", "Other topic", "Correlation"]
    return Grid(header, rows, "Topics that most occur together", numeric=header[2:])


def shares_grid(table: pl.DataFrame, headings: Headings) -> Grid:
    """Each row's largest topic, from a table whose last columns are the topics' shares."""
    shown = table.head(20)
    theta = shown.select(table.columns[-len(headings) :]).to_numpy()
    unknown = shown.get_column("mostly_unknown", default=np.zeros(shown.height, np.bool_))
    rows = [
        [str(row), headings[int(shares.argmax())], _marked(f"{shares.max():.0%}", is_unknown)]
        for row, shares, is_unknown in zip(shown["row"], theta, unknown, strict=True)
    ]
    caption = f"The first {len(rows)} of {counted(table.height, 'row')}; `out=` writes every share."
    if unknown.any():
        caption += " In (brackets): the model does not know most of the document's words."
    return Grid(["Row", "Largest topic", "Share"], rows, "", caption, ["Row", "Share"])


def wording_grid(table: pl.DataFrame, column: str, headings: Headings, top: int) -> Grid:
    rows, headings = [], dict(headings)
    for (topic, level), words in table.group_by("topic", "level", maintain_order=True):
        shown = [
            _marked(term, not holds) for term, holds in words["term", "holds"].head(top).rows()
        ]
        rows.append([headings.pop(topic, ""), level, f"{words['holds'].sum():,}", ", ".join(shown)])
    caption = (
        'A word in (brackets) could be chance; "Hold" counts all the words that pass a 5% false '
        "discovery rate."
    )
    header = ["Topic", column, "Hold", "Words that it uses more"]
    return Grid(header, rows, f"Wording by {column}", caption, ["Hold"])


def check_grids(
    topics: pl.DataFrame,
    effects: pl.DataFrame,
    shuffles: pl.DataFrame,
    ks: tuple[int | None, int | None],
    headings: Headings,
) -> list[Grid]:
    tried = {kind: f"K = {k}" for kind, k in zip(("fewer", "more"), ks, strict=True) if k}
    header = ["90% samples", *tried.values()]

    def survival(row: dict[str, Any]) -> list[str]:
        return [f"{row['samples']:.0%}", *("yes" if row[kind] else "no" for kind in tried)]

    rows = [[headings[row["topic"]], *survival(row)] for row in topics.iter_rows(named=True)]
    grids = [Grid(["Topic", *header], rows, "Does each topic come back?", numeric=header)]
    if effects.height:
        doubtful = effects.filter((pl.col("samples") < STABLE) | ~pl.all_horizontal(True, *tried))
        shown = (
            effects
            if effects.height <= _SMALL_TABLE
            else doubtful.sort("samples").head(_SMALL_TABLE)
        )
        rows = [
            [row["covariate"], headings[row["topic"]], _points(row["estimate"]), *survival(row)]
            for row in shown.iter_rows(named=True)
        ]
        caption = (
            "Of the effects that hold, those that come back in most samples and at each K: "
            f"{effects.height - doubtful.height:,} of {effects.height:,}."
        ) + ("" if shown is effects else " The weakest are shown.")
        title, figures = "Does each effect come back?", ["Effect", *header]
        grids.append(Grid(["Covariate", "Topic", *figures], rows, title, caption, figures))
    if shuffles.height:
        rows = [[name, f"{finds:.0%}"] for name, finds in shuffles.iter_rows()]
        title = "How often does a shuffled covariate find an effect?"
        caption = "It should be about 5% or less. The topics are held as they are."
        grids.append(Grid(["Covariate", "Shuffles"], rows, title, caption, ["Shuffles"]))
    return grids


def dispersion_grid(table: pl.DataFrame) -> Grid:
    if table["dispersion"][0] is None:
        return Grid([], [], "These documents are too short for the test of residual dispersion.")
    columns = {
        "Dispersion": ("dispersion", ".2f"),
        "p": ("p_value", ".3g"),
        "Degrees of freedom": ("degrees_of_freedom", ",.0f"),
    }
    caption = (
        "Above 1, words vary more than the topics explain. The figure runs high where most words "
        "are rare, so compare it between values of K."
    )
    return figures_grid(table, columns, caption=caption)


def pruning_grid(table: pl.DataFrame) -> Grid:
    columns = {name.replace("_", " ").capitalize(): (name, ",") for name in table.columns}
    caption = "What each `min_documents=` would remove, besides stop words."
    return figures_grid(table, columns, caption=caption)


def figures_grid(table: pl.DataFrame, columns: dict[str, tuple[str, str]], **more: Any) -> Grid:
    """`columns` give each heading its column and format. One with no values is left out."""
    kept = {title: one for title, one in columns.items() if table[one[0]].count()}
    rows = [
        ["" if row[name] is None else format(row[name], style) for name, style in kept.values()]
        for row in table.iter_rows(named=True)
    ]
    return Grid(list(kept), rows, numeric=list(kept), **more)


def _marked(text: str, is_doubtful: bool) -> str:
    return f"({text})" if is_doubtful else text


def _points(share: float, scale: float | None = None) -> str:
    """Percentage points, with enough decimals to show a difference of `scale`."""
    size = 100 * abs(scale or share)
    return f"{100 * share:+.{np.clip(np.ceil(-np.log10(size + 1e-12)) + 1, 1, 9):.0f}f}"


def _value(value: object) -> str:
    return f"{value:.6g}" if isinstance(value, float) else str(value)
