"""`termwise keywords`."""

import sys
from typing import Annotated, Literal

from typer import Option

from termwise.base.display import Grid, as_text
from termwise.base.errors import check_share
from termwise.cli.options import FrequencyWeight
from termwise.cli.output import Output
from termwise.cli.source import Source


def keywords(
    source: Source,
    output: Output,
    by: Annotated[str, Option(metavar="COLUMN", help="The column of groups; A,B for a hierarchy.")],
    method: Annotated[
        Literal["loglog", "counts", "g2", "chi2", "log-odds", "tfidf"],
        Option(help="The score: FREX over log-log rates or over counts, or a classic measure."),
    ] = "loglog",
    frequency_weight: FrequencyWeight = 0.5,
    target: Annotated[str | None, Option(metavar="GROUP", help="List this group only.")] = None,
    reference: Annotated[
        str | None, Option(metavar="GROUP", help="Compare --target with this group alone.")
    ] = None,
    underused: Annotated[bool, Option("--underused", help="List what each group avoids.")] = False,
    cluster: Annotated[
        str | None, Option(metavar="COLUMN", help="The unit of evidence: author, speaker, thread.")
    ] = None,
    keep_duplicates: Annotated[
        bool, Option("--keep-duplicates", help="Count every copy of a long text.")
    ] = False,
    examples: Annotated[
        int | None, Option(min=0, metavar="N", help="Show each word in context, in N documents.")
    ] = None,
    check: Annotated[
        bool, Option("--check", help="Shuffle the labels, and count keywords found in noise.")
    ] = False,
) -> None:
    """The words that define each group, and whether to trust them."""
    import polars as pl

    import termwise as tw
    from termwise.keyness.printing import example_grids, keyword_grids

    check_share("--frequency-weight", frequency_weight)
    output.check()
    corpus = source.read(columns=[by, cluster])
    output.check(corpus.origin.files)
    result = tw.keywords(
        corpus,
        by,
        method=method,
        frequency_weight=frequency_weight,
        target=target,
        reference=reference,
        cluster=cluster,
        keep_duplicates=keep_duplicates,
    )
    output.announce(result)

    rows = result._findings.top_rows(output.top, underused)
    shown = result._findings.as_table(rows)
    more: list[Grid] = []
    if examples:
        found = result._findings.examples_of(rows, examples)
        more += example_grids(found)
        texts = found.group_by("group", "term").agg(examples="text")
        if output.format == "csv":
            texts = texts.with_columns(pl.col("examples").list.join("\n"))
        shown = shown.join(texts, ["group", "term"], "left", maintain_order="left")
    if check:
        noise = result.check().grids()
        more += noise
        if output.format != "table":  # standard output holds one table, for a program to read
            print(as_text(noise), file=sys.stderr)
    settings = {"Grouped by": by, "Clustered by": cluster, "Rows kept": source.where}
    output.write_report(result, shown=examples, underused=underused, settings=settings)
    output.emit(
        lambda: keyword_grids(shown, result.groups, underused) + more, shown, lambda: result.table
    )
