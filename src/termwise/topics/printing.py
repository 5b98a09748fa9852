"""A topic model's effects, predictions and correlations, as grids for people to read."""

import polars as pl

from termwise.base.discoveries import FALSE_DISCOVERY_RATE, q_text
from termwise.base.display import Grid
from termwise.topics.result import Topics


def effects_grid(topics: Topics, effects: pl.DataFrame, words: dict[int, list[str]]) -> Grid:
    """Every effect if there is one covariate to show; otherwise those with a small q-value."""
    curves = topics.design.curves
    effects = effects.filter(pl.col("covariate").is_in(topics.design.plain_names))
    caption = "Percentage points of a topic's share, per unit or against a factor's first level."
    if effects["covariate"].n_unique() > 1:
        tested, effects = effects.height, effects.filter(pl.col("q_value") < FALSE_DISCOVERY_RATE)
        caption += f" Shown: the {effects.height:,} of {tested:,} with q < {FALSE_DISCOVERY_RATE}."
    if curves:
        caption += f" For a curve's shape, use --show predictions --over {curves[0].column}."
    place = pl.col("covariate").cast(pl.Enum(topics.design.names))
    effects = effects.sort(place, "estimate", descending=[False, True])
    rows = [
        [
            row["covariate"],
            _heading(row["topic"], words),
            f"{100 * row['estimate']:+.3g}",
            "" if row["low"] is None else f"{100 * row['low']:+.3g} to {100 * row['high']:+.3g}",
            "" if row["q_value"] is None else q_text(row["q_value"]),
        ]
        for row in effects.iter_rows(named=True)
    ]
    header = ["Covariate", "Topic", "Effect", "95% interval", "q"]
    return Grid(header if rows else [], rows, "Effects of covariates", caption, header[2:])


def predictions_grid(table: pl.DataFrame, names: list[str], words: dict[int, list[str]]) -> Grid:
    settings = ["value", "by"][: len(names)]
    rows = [
        [
            _heading(row["topic"], words),
            *(
                f"{row[key]:.6g}" if isinstance(row[key], float) else str(row[key])
                for key in settings
            ),
            f"{row['share']:.1%}",
            "" if row["low"] is None else f"{row['low']:.1%} to {row['high']:.1%}",
        ]
        for row in table.iter_rows(named=True)
    ]
    header = ["Topic", *names, "Share", "95% interval"]
    return Grid(header, rows, "Predicted shares", numeric=header[-2:])


def correlations_grid(table: pl.DataFrame, words: dict[int, list[str]]) -> Grid:
    """As many of the most positive pairs as there are topics."""
    pairs = table.filter(pl.col("topic") < pl.col("other"))
    pairs = pairs.sort("correlation", descending=True, maintain_order=True).head(len(words))
    rows = [
        [_heading(topic, words), _heading(other, words), f"{correlation:+.2f}"]
        for topic, other, correlation in pairs.iter_rows()
    ]
    header = ["Topic", "Other topic", "Correlation"]
    return Grid(header, rows, "Topics that most occur together", numeric=header[2:])


def shares_grid(table: pl.DataFrame, words: dict[int, list[str]]) -> Grid:
    """Each document's largest topic, from a table like `document_topic`."""
    theta = table.select(table.columns[-len(words) :]).to_numpy()
    rows = [
        [str(row), _heading(int(shares.argmax()), words), f"{shares.max():.0%}"]
        for row, shares in zip(table["row"].head(20), theta, strict=False)
    ]
    caption = (
        f"The first {len(rows)} of {table.height:,} documents; --out writes every share of all."
    )
    return Grid(["Row", "Largest topic", "Share"], rows, "", caption, ["Row", "Share"])


def _heading(topic: int, words: dict[int, list[str]]) -> str:
    return f"{topic} {', '.join(words[topic])}"
