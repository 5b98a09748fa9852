"""Which of a topic model's tables `termwise topics` prints, and writes to --out."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal

from termwise.base.display import Grid
from termwise.base.errors import TermwiseError, check_share
from termwise.base.names import loosely
from termwise.base.progress import say
from termwise.cli.options import FrequencyWeight, Option
from termwise.cli.output import Output

if TYPE_CHECKING:
    import polars as pl

    from termwise.corpus.corpus import Corpus
    from termwise.topics.result import Topics

TableName = Literal[
    "labels",
    "quality",
    "shares",
    "effects",
    "predictions",
    "contrasts",
    "wording",
    "correlations",
    "unshrunk",
    "draws",
    "dispersion",
    "min-documents",
]


@dataclass(frozen=True)
class View:
    show: Annotated[
        TableName | None,
        Option(help="The table to print and write.  [default: one line a topic, and effects]"),
    ] = None
    check: Annotated[
        bool, Option(help="Do topics and effects survive other samples and other K?")
    ] = False
    documents: Annotated[
        int | None, Option(min=0, metavar="N", help="Representative documents for each topic.")
    ] = None
    frequency_weight: FrequencyWeight = 0.5
    formula: Annotated[
        str | None,
        Option(metavar="FORMULA", help="Estimate the effects of these, in place of --prevalence."),
    ] = None
    cluster: Annotated[
        str | None,
        Option(metavar="COLUMN", help="Cluster the effects' errors; or none.  [default: authors]"),
    ] = None
    weights: Annotated[
        str | None, Option(metavar="COLUMN", help="Survey weights, for the effects.")
    ] = None
    over: Annotated[
        str | None,
        Option(metavar="COLUMN", help="The covariate that predictions or contrasts vary."),
    ] = None
    by: Annotated[
        str | None, Option(metavar="COLUMN", help="With --over: one set for each level of this.")
    ] = None
    values: Annotated[
        list[str] | None, Option(metavar="VALUE", help="A value of --over to use; may be repeated.")
    ] = None

    def regression(self) -> dict[str, str]:
        given = {"formula": self.formula, "cluster": self.cluster, "weights": self.weights}
        return {name: value for name, value in given.items() if value is not None}

    def validate(self) -> None:
        check_share("frequency_weight", self.frequency_weight)
        if self.check and self.show:
            raise TermwiseError("--check has tables of its own. Leave out --show.")
        is_over = self.show in ("predictions", "contrasts")
        if is_over != bool(self.over) or ((self.by or self.values) and not is_over):
            raise TermwiseError(
                "Predictions take --show predictions --over COLUMN, and perhaps --by and --values. "
                "So do contrasts."
            )

    def check_model(self, prevalence: str | None, content: str | None) -> None:
        wants_effects = self.show == "effects" or self.over or self.regression()
        if wants_effects and not (prevalence or self.formula):
            raise TermwiseError(
                "Effects need covariates: add --prevalence, as in --prevalence party, or --formula."
            )
        if self.show == "wording" and not content:
            raise TermwiseError("Wording needs a model fitted with --content COLUMN.")

    def check_columns(self, corpus: "Corpus", prevalence: str | None, drop_missing: bool) -> None:
        """Refuse a column that is mistyped, or has gaps, before the fit and not after it."""
        import numpy as np

        from termwise.columns.formulas.formula import Formula, find_missing
        from termwise.io.frames import find_column

        table, rows = corpus.metadata, corpus.rows
        fitted = Formula.read(prevalence, table.columns, "prevalence") if prevalence else Formula()
        formula = Formula.read(self.formula, table.columns, "formula") if self.formula else fitted
        for option, name in ("--over", self.over), ("--by", self.by):
            if name is not None:
                find_column(name, formula.columns, f"{option} (from the formula)")
        needed = [] if formula is fitted else formula.covariates(table, rows).get_columns()
        cluster = None if loosely(self.cluster or "") == "none" else self.cluster
        for option, name in ("--cluster", cluster), ("--weights", self.weights):
            if name is not None:
                needed.append(table[find_column(name, table.columns, option)])
        kept = np.ones(len(rows), np.bool_)
        if drop_missing:
            for lacks in find_missing(fitted.covariates(table, rows), rows, None).values():
                kept &= ~lacks
        for column in needed:
            fix = f'Fill it in, or leave such rows out with --where "{column.name} is not missing".'
            find_missing(column.filter(kept).to_frame(), rows[kept], fix)


def show(fitted: "Topics", view: View, output: Output) -> None:
    from termwise.labels.result import TABLE_DEPTH

    if view.show not in (None, "labels"):
        table, grid = _table(fitted, view, output.top)
        return output.emit(lambda: [grid], table)
    labels, depth = fitted.label(view.frequency_weight), max(output.top, TABLE_DEPTH)
    output.emit(
        lambda: _overview(fitted, view, output.top),
        labels.top(output.top),
        lambda: labels.top(depth, fragments=True),
    )


def _overview(fitted: "Topics", view: View, top: int) -> list[Grid]:
    from termwise.labels.printing import document_grid, label_grids, topic_headings
    from termwise.topics import printing

    labels = fitted.label(view.frequency_weight).by_size()
    if view.show == "labels":
        return label_grids(labels, top, view.documents or 0)
    grids = [printing.overview_grid(fitted._model, labels, top)]
    headings = topic_headings(labels, 3)
    if view.documents:
        grids.append(document_grid(labels, view.documents))
    if fitted.content:
        grids.append(printing.wording_grid(fitted.wording(n=top), fitted.content, headings, top))
    if fitted.prevalence or view.formula:
        options: dict[str, Any] = view.regression()
        grids.append(printing.effects_grid(fitted.effects(**options), headings))
    return grids


def _table(fitted: "Topics", view: View, top: int) -> "tuple[pl.DataFrame, Grid]":
    import polars as pl

    from termwise.labels.printing import quality_grid, topic_headings
    from termwise.topics import printing

    labels = fitted.label(view.frequency_weight)
    headings = topic_headings(labels, 3)
    options: dict[str, Any] = view.regression()
    over, names = view.over or "", [name for name in (view.over, view.by) if name]
    match view.show:
        case "quality":
            return labels.quality, quality_grid(labels)
        case "effects":
            table = fitted.effects(**options)
            return table, printing.effects_grid(table, headings, whole=True)
        case "predictions":
            table = fitted.predict(over, view.by, values=view.values or None, **options)
            return table, printing.predictions_grid(table, names, headings)
        case "contrasts":
            table = fitted.contrasts(over, view.by, values=view.values or None, **options)
            return table, printing.contrasts_grid(table, names, headings)
        case "wording":
            table = fitted.wording(n=max(top, 20))
            return table, printing.wording_grid(table, fitted.content or "", headings, top)
        case "correlations":
            table = fitted.correlations()
            return table, printing.correlations_grid(table, headings)
        case "dispersion":
            table = pl.DataFrame([fitted.dispersion()._asdict()])
            return table, printing.dispersion_grid(table)
        case "draws":
            table = fitted.draws()
        case "unshrunk":
            table = fitted.unshrunk_shares
        case _:
            table = fitted.document_topic
    return table, printing.shares_grid(table, headings)


def show_new_texts(fitted: "Topics", corpus: "Corpus", no_prevalence: bool, output: Output) -> None:
    from termwise.labels.printing import topic_headings
    from termwise.topics.printing import shares_grid

    corpus = corpus.with_duplicates()
    for line in corpus.summary(), *corpus.notes:
        say(line)
    table = fitted.transform(corpus, False if no_prevalence else None)
    output.emit(lambda: [shares_grid(table, topic_headings(fitted.labels, 3))], table)


def show_pruning(corpus: "Corpus", keep_stop_words: bool, output: Output) -> None:
    from termwise.topics.diagnostics import preview_pruning
    from termwise.topics.printing import pruning_grid

    if output.report:
        raise TermwiseError("--show min-documents fits nothing, so there is no report.")
    say(corpus.summary())
    table = preview_pruning(corpus, keep_stop_words=keep_stop_words)
    output.emit(lambda: [pruning_grid(table)], table)
