"""Profiles as tables for people to read."""

import polars as pl

from termwise.base.display import Grid

_EXCERPT = 44  # characters, which keeps a row on one line


def term_grid(rows: pl.DataFrame, title: str) -> Grid:
    header = ["Word", "Count", "Docs", "Rate", "Typical rate", "Beta", "Std. error", "Burstiness"]
    lines = [
        [
            row["term"],
            f"{row['count']:,}",
            f"{row['documents']:,}",
            _amount(1e6 * row["rate"]),
            _amount(1e6 * row["typical_rate"]),
            f"{row['beta']:.3f}",
            f"{row['beta_error']:.3f}",
            "" if row["burstiness"] is None else f"{row['burstiness']:.2f}",
        ]
        for row in rows.iter_rows(named=True)
    ]
    caption = (
        "Rates are per million words; the typical rate is the model's, which discounts bursts. "
        "Burstiness is 1 for a word scattered at random, and 2 for one in half as many documents."
    )
    return Grid(header, lines, title, caption, numeric=header[1:])


def histogram_grid(rows: pl.DataFrame) -> Grid:
    header = ["Times", "Observed", "Log-log", "Binomial"]
    lines = []
    for _, low, high, observed, *predicted in rows.iter_rows():
        span = f"{low}+" if high is None else str(low) if low == high else f"{low}-{high}"
        lines.append([span, f"{observed:,}", *map(_amount, predicted)])
    title = f"Documents by how often they hold {rows['term'][0]!r}, observed and predicted"
    return Grid(header, lines, title, numeric=header)


def surprise_grid(rows: pl.DataFrame) -> Grid:
    label = "id" if "id" in rows.columns else "row"
    header = [label.title(), "Word", "Count", "Length", "Expected", "Tail probability"]
    lines = []
    for row in rows.iter_rows(named=True):
        cells = [str(row[label]), row["term"], f"{row['count']:,}", f"{row['length']:,}"]
        chance = f"{row['tail_probability']:.2g}" if row["surprise"] < 300 else "<1e-300"
        lines.append([*cells, f"{row['expected']:.2g}", chance + ("" if row["holds"] else "?")])
        if "text" in row:
            start = row["spans"][0][0] if row["spans"] else 0
            lines[-1].append(" ".join(row["text"][start:].split())[:_EXCERPT])
    caption = "The tail probability is the chance of so many occurrences or more in one document."
    if not rows["holds"].all():
        caption += " ? marks a count that ordinary bursts could give somewhere in this corpus."
    return Grid(
        [*header, "In context"] if "text" in rows.columns else header,
        lines,
        "The counts that the model finds least likely",
        caption,
        numeric=header[2:],
    )


def comparison_grids(table: pl.DataFrame, by_frequency: pl.DataFrame) -> list[Grid]:
    header = ["Model", "Per word", "Nats per token", "Minus ours", "Std. error", "Verdict"]
    lines = []
    for row in table.iter_rows(named=True):
        error = "" if row["difference_error"] is None else f"{row['difference_error']:.4f}"
        gap = ["", ""] if row["verdict"] == "ours" else [f"{row['difference']:+.4f}", error]
        fit = [str(row["parameters_per_word"]), f"{row['nats_per_token']:.4f}"]
        lines.append([row["description"], *fit, *gap, row["verdict"]])
    overall = Grid(
        header,
        lines,
        "How well each model predicts held-out documents (lower is better)",
        '"Per word" counts parameters. A verdict needs a gap of two standard errors.',
        numeric=header[1:5],
    )
    wide = table.select("model", "description").join(
        by_frequency.pivot("in_documents", index="model", values="nats_per_token"),
        "model",
        maintain_order="left",
    )
    kinds = wide.columns[2:]
    lines = [[name, *(f"{v:.3f}" for v in values)] for _, name, *values in wide.iter_rows()]
    title = "Nats per token, by the share of documents that hold the word"
    return [overall, Grid(["Model", *kinds], lines, title, numeric=kinds)]


def _amount(value: float) -> str:
    if value >= 100:
        return f"{value:,.0f}"
    return f"{value:.1f}" if value >= 1 else f"{value:.2g}"
