"""`termwise keywords`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

from termwise.base.display import Grid
from termwise.base.errors import check_share
from termwise.cli.options import FrequencyWeight, Option
from termwise.cli.output import Output
from termwise.cli.source import Source


def keywords(
    source: Source,
    output: Output,
    by: Annotated[
        str | None, Option(metavar="COLUMN", help="The column of groups; A,B for a hierarchy.")
    ] = None,
    along: Annotated[
        str | None,
        Option(metavar="COLUMN", help="Follow a number or a date: what rises and falls."),
    ] = None,
    tags: Annotated[
        str | None, Option(metavar="COLUMN", help="The column with several labels a document.")
    ] = None,
    against: Annotated[
        str | None, Option(metavar="FILE", help="A reference corpus, or a list of word counts.")
    ] = None,
    near: Annotated[
        str | None, Option(metavar="WORD", help="Count only the words around this one.")
    ] = None,
    window: Annotated[
        int | None, Option(min=1, metavar="N", help="Words on each side of --near.  [default: 5]")
    ] = None,
    adjust: Annotated[
        str | None, Option(metavar="FORMULA", help='Hold columns equal, as in "sex + s(year)".')
    ] = None,
    method: Annotated[
        Literal["loglog", "counts", "g2", "chi2", "log-odds", "tfidf"],
        Option(help="The score: FREX over log-log rates or over counts, or a classic measure."),
    ] = "loglog",
    frequency_weight: FrequencyWeight = 0.5,
    target: Annotated[str | None, Option(metavar="GROUP", help="List this group only.")] = None,
    reference: Annotated[
        str | None, Option(metavar="GROUP", help="Compare --target with this group alone.")
    ] = None,
    underused: Annotated[bool, Option(help="List what each group avoids.")] = False,
    cluster: Annotated[
        str | None,
        Option(
            metavar="COLUMN",
            help="The unit of evidence, such as a thread; or none.  [default: any author column]",
        ),
    ] = None,
    examples: Annotated[
        int | None, Option(min=0, metavar="N", help="Show each word in context, in N documents.")
    ] = None,
    check: Annotated[
        bool, Option(help="Shuffle the labels, and count keywords found in noise.")
    ] = False,
) -> None:
    """The words that define each group, and whether to trust them."""
    import polars as pl

    import termwise as tw
    from termwise.keyness.arguments import Arguments
    from termwise.keyness.clusters import AUTHOR_COLUMN
    from termwise.keyness.printing import example_grids, keyword_grids

    check_share("frequency_weight", frequency_weight)
    output.check()
    asked = Arguments(
        by=by,
        along=along,
        tags=tags,
        against=against,
        near=near,
        window=window,
        adjust=adjust,
        cluster=cluster,
        target=target,
        reference=reference,
    )
    corpus = source.read(columns=[by, along, tags, adjust, asked.given_cluster or AUTHOR_COLUMN])
    output.check([*corpus.origin.files, *([Path(against)] if against else ())])
    result = tw.keywords(corpus, **vars(asked), method=method, frequency_weight=frequency_weight)
    if other := result._findings.design.reference:
        output.check(other.corpus.origin.files)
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
    noise = result.check() if check else None
    if noise:
        more += noise.grids()
        if output.format != "table":  # standard output holds one table, for a program to read
            print(noise, file=sys.stderr)
    output.write_report(result, shown=examples, underused=underused, check=noise)
    output.emit(
        lambda: keyword_grids(result._findings, shown, underused) + more,
        shown,
        lambda: result.table,
    )
