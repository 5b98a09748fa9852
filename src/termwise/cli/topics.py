"""`termwise topics`: find topics, and label them."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from termwise.base.errors import TermwiseError, check_share
from termwise.base.progress import say
from termwise.cli.options import FrequencyWeight
from termwise.cli.output import Output
from termwise.cli.source import Source

if TYPE_CHECKING:
    from termwise.corpus.corpus import Corpus
    from termwise.topics.result import Topics


@dataclass(frozen=True)
class Fitting:
    """The arguments that `fit_topics` and `choose_k` share, by the same names."""

    prevalence: Annotated[
        str | None,
        Option(metavar="FORMULA", help='What topics vary with, as in "party + bs(year, df=10)".'),
    ] = None
    drop_missing: Annotated[
        bool, Option("--drop-missing", help="Leave out rows that lack a covariate.")
    ] = False
    keep_stop_words: Annotated[
        bool, Option("--keep-stop-words", help="Apply no stop list by default.")
    ] = False
    tolerance: Annotated[
        float, Option(metavar="T", help="Stop at this relative change in the bound.")
    ] = 1e-5
    max_iterations: Annotated[int, Option(min=1, metavar="N", help="The most EM steps.")] = 500


@dataclass(frozen=True)
class View:
    """Which of a model's tables is printed, and written to --out."""

    show: Annotated[
        Literal["labels", "quality", "shares", "effects", "predictions", "correlations"],
        Option(help="The table to print, and to write to --out."),
    ] = "labels"
    documents: Annotated[
        int | None, Option(min=0, metavar="N", help="Representative documents for each topic.")
    ] = None
    frequency_weight: FrequencyWeight = 0.5
    cluster: Annotated[
        str | None, Option(metavar="COLUMN", help="Cluster the effects' errors, as by author.")
    ] = None
    over: Annotated[
        str | None, Option(metavar="COLUMN", help="The covariate that predictions run over.")
    ] = None
    by: Annotated[
        str | None, Option(metavar="COLUMN", help="Predict for each level of this covariate.")
    ] = None


def topics(
    source: Source,
    fitting: Fitting,
    view: View,
    output: Output,
    k: Annotated[
        str | None,
        Option("-k", "--k", metavar="K", help="The number of topics; 10,20,40 compares several."),
    ] = None,
    save: Annotated[Path | None, Option(metavar="FILE", help="Save the fitted model.")] = None,
    model: Annotated[
        Path | None, Option(metavar="FILE", help="Give these texts' shares under a saved model.")
    ] = None,
    no_prevalence: Annotated[
        bool, Option("--no-prevalence", help="With --model: the texts have no covariates.")
    ] = False,
) -> None:
    """Find topics, and label them."""
    if model is not None:
        if (
            k
            or save
            or output.report
            or fitting != Fitting()
            or view not in (View(), View("shares"))
        ):
            raise TermwiseError(
                "--model fits nothing, and gives only shares. Leave out the options for fitting "
                "and showing, or leave out --model."
            )
        return _apply(model.expanduser(), source, no_prevalence, output)
    if no_prevalence:
        raise TermwiseError("--no-prevalence goes with --model.")
    sizes = _parse_sizes(k)
    if len(sizes) > 1 and (save or view != View()):
        raise TermwiseError("Several values of -k are only compared. To save or show, give one.")
    _check_view(view, fitting)

    import termwise

    output.check(save=save)
    corpus = source.read()
    output.check(corpus.origin.files, save)
    _check_columns(corpus, view)
    options: dict[str, Any] = asdict(fitting) | {"min_documents": source.min_documents}
    if len(sizes) > 1:
        choice = termwise.choose_k(corpus, sizes, **options)
        output.announce(choice)
        output.write_report(choice)
        return output.emit(lambda: [choice.grid()], choice.table, lambda: choice.table)
    fitted = termwise.fit_topics(corpus, sizes[0], **options)
    output.announce(fitted)
    if view.documents != 0 and not _can_quote(fitted, view):
        view, output = replace(view, documents=0), replace(output, excerpts=0)
    output.write(fitted.save, save)
    output.write_report(
        fitted, shown=view.documents, cluster=view.cluster, frequency_weight=view.frequency_weight
    )
    _show(fitted, view, output)


def _parse_sizes(text: str | None) -> list[int]:
    parts = (text or "").replace(",", " ").split()
    if not parts or not all(part.isdecimal() and len(part) < 10 for part in parts):
        raise TermwiseError(
            "-k takes the number of topics, as in -k 20, or several to compare, as in -k 10,20,40"
            + (f"; got {text!r}." if text else ".")
        )
    return list(dict.fromkeys(map(int, parts)))


def _check_view(view: View, fitting: Fitting) -> None:
    check_share("--frequency-weight", view.frequency_weight)
    if (view.show == "predictions") != bool(view.over) or (view.by and not view.over):
        raise TermwiseError("Predictions take --show predictions --over COLUMN, and perhaps --by.")
    if (view.show in ("effects", "predictions") or view.cluster) and not fitting.prevalence:
        raise TermwiseError("Effects need covariates: add --prevalence, as in --prevalence party.")


def _check_columns(corpus: "Corpus", view: View) -> None:
    from termwise.io.frames import find_column

    for option, name in (("--cluster", view.cluster), ("--over", view.over), ("--by", view.by)):
        if name is not None:
            find_column(name, corpus.metadata.columns, option)


def _can_quote(fitted: "Topics", view: View) -> bool:
    """An input that has changed since it was read costs the quotations, and not the fit."""
    try:
        return "text" in fitted.label(view.frequency_weight).documents(1).columns
    except TermwiseError as error:
        say(f"No documents are quoted. {error}")
        return False


def _show(fitted: "Topics", view: View, output: Output) -> None:
    from termwise.base.display import Grid
    from termwise.labels.printing import label_grids, quality_grid
    from termwise.labels.result import TABLE_DEPTH
    from termwise.topics import printing

    labels = fitted.label(view.frequency_weight)
    words = labels.words(n=3)

    def overview() -> list[Grid]:
        grids = label_grids(
            labels.by_size(), output.top, 1 if view.documents is None else view.documents
        )
        if fitted.prevalence:
            grids.append(printing.effects_grid(fitted, fitted.effects(cluster=view.cluster), words))
        return grids

    if view.show == "labels":
        depth = max(output.top, TABLE_DEPTH)
        return output.emit(
            overview, labels.top(output.top), lambda: labels.top(depth, fragments=True)
        )
    if view.show == "quality":
        table, grid = labels.quality, quality_grid(labels)
    elif view.show == "shares":
        table = fitted.document_topic
        grid = printing.shares_grid(table, words)
    elif view.show == "effects":
        table = fitted.effects(cluster=view.cluster)
        grid = printing.effects_grid(fitted, table, words)
    elif view.over is not None:
        table = fitted.predict(view.over, view.by, cluster=view.cluster)
        grid = printing.predictions_grid(table, [one for one in (view.over, view.by) if one], words)
    else:
        table = fitted.correlations()
        grid = printing.correlations_grid(table, words)
    output.emit(lambda: [grid], table, lambda: table)


def _apply(model: Path, source: Source, no_prevalence: bool, output: Output) -> None:
    from termwise.loading import load
    from termwise.topics.printing import shares_grid
    from termwise.topics.result import Topics

    fitted = load(model)
    if not isinstance(fitted, Topics):
        raise TermwiseError(f"{model} holds no topic model. Save one with termwise topics --save.")
    corpus = source.read(min_documents=1)  # the model has chosen its words already
    output.check([model, *corpus.origin.files])
    say(" ".join([corpus.summary(), *corpus.notes]))
    table = fitted.transform(corpus, False if no_prevalence else None)
    output.emit(lambda: [shares_grid(table, fitted.labels.words(n=3))], table, lambda: table)
