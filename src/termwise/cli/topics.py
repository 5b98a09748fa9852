"""`termwise topics`: find topics, and label them."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from termwise.base.errors import TermwiseError
from termwise.base.progress import say
from termwise.cli.label import parse_names
from termwise.cli.options import Argument, Option
from termwise.cli.output import Output
from termwise.cli.source import Source
from termwise.cli.topic_tables import View, show, show_new_texts, show_pruning

if TYPE_CHECKING:
    from termwise.corpus.corpus import Corpus
    from termwise.topics.result import Topics


@dataclass(frozen=True, kw_only=True)
class Texts(Source):
    """With --model, the texts may be left out."""

    path: Annotated[
        str,
        Argument(
            metavar="[FILE]",
            help="A file, a glob in quotes, a folder, or - for a pipe. Optional with --model.",
        ),
    ] = ""


@dataclass(frozen=True)
class Fitting:
    """The arguments of `fit_topics`, by the same names."""

    prevalence: Annotated[
        str | None,
        Option(metavar="FORMULA", help='What topics vary with, as in "party + bs(year, df=10)".'),
    ] = None
    content: Annotated[
        str | None, Option(metavar="COLUMN", help="Let each group word the topics in its own way.")
    ] = None
    seeds: Annotated[
        Path | None, Option(metavar="FILE", help="Topics named in advance, by a few words each.")
    ] = None
    refits: Annotated[
        int | None,
        Option(min=0, metavar="N", help="Fits to samples, for stable topics; 0 for one fit."),
    ] = None
    drop_missing: Annotated[bool, Option(help="Leave out rows that lack a covariate.")] = False
    keep_stop_words: Annotated[bool, Option(help="Apply no stop list by default.")] = False
    tolerance: Annotated[
        float, Option(metavar="T", help="Stop at this relative change in the bound.")
    ] = 1e-5
    max_iterations: Annotated[int, Option(min=1, metavar="N", help="The most EM steps.")] = 500

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}


@dataclass(frozen=True)
class Editing:
    """What is done to a model once it is fitted or opened."""

    name: Annotated[
        list[str] | None, Option(metavar="N=NAME", help="Name a topic; may be repeated.")
    ] = None
    merge: Annotated[
        list[str] | None,
        Option(metavar="A,B", help="Join topics; may be repeated. Names are given first."),
    ] = None
    save: Annotated[Path | None, Option(metavar="FILE", help="Save the model.")] = None

    def merges(self) -> list[list[int | str]]:
        sets = [[part.strip() for part in one.split(",")] for one in self.merge or ()]
        if lone := [one[0] for one in sets if len(one) < 2]:
            raise TermwiseError(f"--merge takes two or more topics, as in 3,7; got {lone[0]!r}.")
        return [[int(part) if part.isdecimal() else part for part in one] for one in sets]

    def check(self, k: int | None = None) -> None:
        """Refuse a mistyped topic before the fit, not after it."""
        for topic in [*parse_names(self.name or []), *(n for one in self.merges() for n in one)]:
            if k is not None and isinstance(topic, int) and not 0 <= topic < k:
                raise TermwiseError(f"There is no topic {topic}: they run from 0 to {k - 1}.")

    def apply(self, model: "Topics") -> "Topics":
        named = model.named(parse_names(self.name)) if self.name else model
        return named.merged(self.merges())


def topics(
    source: Texts,
    fitting: Fitting,
    editing: Editing,
    view: View,
    output: Output,
    k: Annotated[
        str | None,
        Option(
            flags=("-k", "--k"),
            metavar="K",
            help="The number of topics; 10,20,40 compares several.",
        ),
    ] = None,
    model: Annotated[
        Path | None, Option(metavar="FILE", help="Fit nothing, and use this saved model.")
    ] = None,
    no_prevalence: Annotated[
        bool, Option(help="With --model: the new texts have no covariates.")
    ] = False,
) -> None:
    """Find topics, and label them."""
    view.validate()
    output.check(save=editing.save)
    if model is not None:
        if k or fitting != Fitting():
            raise TermwiseError(
                "--model fits nothing. Leave out the options for fitting, or leave out --model."
            )
        return _use_saved(model.expanduser(), source, editing, view, output, no_prevalence)
    if no_prevalence:
        raise TermwiseError("--no-prevalence goes with --model.")
    if not source.path:
        raise TermwiseError("Give a FILE of texts to fit, or a saved model with --model.")
    if view.show == "min-documents":
        corpus = _read(source, output, editing, min_documents=1)
        return show_pruning(corpus, fitting.keep_stop_words, output)

    sizes = _parse_sizes(k)
    is_plain = editing == Editing() and view in (View(), View(documents=0)) and not fitting.content
    if len(sizes) > 1 and not is_plain:
        raise TermwiseError(
            "Several values of -k are only compared. For --content, or to save, name, merge, check "
            "or show anything, give one."
        )
    editing.check(sizes[0])
    view.check_model(fitting.prevalence, fitting.content)

    import termwise

    corpus = _read(source, output, editing, fitting.seeds)
    view.check_columns(corpus, fitting.prevalence, fitting.drop_missing)
    options: dict[str, Any] = fitting.given() | {"min_documents": source.min_documents}
    if len(sizes) == 1:
        fitted = editing.apply(termwise.fit_topics(corpus, sizes[0], **options))
        return _finish(fitted, editing, view, output)
    choice = termwise.choose_k(corpus, sizes, **options)
    output.announce(choice)
    output.write_report(choice, shown=view.documents)
    output.emit(lambda: [choice.grid()], choice.table)


def _parse_sizes(text: str | None) -> list[int]:
    parts = (text or "").replace(",", " ").split()
    if not parts or not all(part.isdecimal() and len(part) < 10 for part in parts):
        raise TermwiseError(
            "-k takes the number of topics, as in -k 20, or several to compare, as in -k 10,20,40"
            + (f"; got {text!r}." if text else ".")
        )
    return list(dict.fromkeys(map(int, parts)))


def _read(
    source: Source, output: Output, editing: Editing, other: Path | None = None, **options: Any
) -> "Corpus":
    corpus = source.read(**options)
    output.check([*corpus.origin.files, *([other.expanduser()] if other else [])], editing.save)
    return corpus


def _use_saved(
    path: Path, source: Source, editing: Editing, view: View, output: Output, no_prevalence: bool
) -> None:
    from termwise.loading import load
    from termwise.topics.result import Topics
    from termwise.topics.transform import cleaning_of

    # --save may replace the model, as when topics are named; no other output may.
    output.check([path])
    fitted = load(path)
    if not isinstance(fitted, Topics):
        raise TermwiseError(f"{path} holds no topic model. Save one with termwise topics --save.")
    view.check_model(fitted.prevalence, fitted.content)
    if view.show == "min-documents":
        raise TermwiseError("--show min-documents is for before a fit. Leave out --model.")
    fitted = editing.apply(fitted)
    cleaning = cleaning_of(fitted._model)
    if source.path and view in (View(), View("shares")) and not output.report:
        # The model has chosen its words already.
        corpus = _read(source, output, editing, min_documents=1, **cleaning)
        output.write(fitted.save, editing.save)
        return show_new_texts(fitted, corpus, no_prevalence, output)
    if source.path:
        segment = source.segment or fitted._model.rules.segment
        fitted = fitted.with_corpus(_read(source, output, editing, segment=segment, **cleaning))
    elif source != Texts():
        raise TermwiseError("The options for reading need a FILE of texts.")
    _finish(fitted, editing, view, output)


def _finish(fitted: "Topics", editing: Editing, view: View, output: Output) -> None:
    if (view.documents or output.report) and not _can_quote(fitted, view):
        view, output = replace(view, documents=0), replace(output, excerpts=0)
    output.announce(fitted)
    output.write(fitted.save, editing.save)
    regression: dict[str, Any] = view.regression()
    checked = fitted.check(**regression) if view.check else None
    output.write_report(
        fitted,
        shown=view.documents,
        frequency_weight=view.frequency_weight,
        check=checked,
        **regression,
    )
    if checked is None:
        return show(fitted, view, output)
    output.emit(checked.grids, checked.table)


def _can_quote(fitted: "Topics", view: View) -> bool:
    """An input that has changed since it was read costs the quotations, and not the fit."""
    if fitted._model.corpus is None and not view.documents:
        return False
    try:
        fitted.label(view.frequency_weight).documents(1)
    except TermwiseError as error:
        say(f"No documents are quoted. {error}")
        return False
    return True
