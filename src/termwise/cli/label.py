"""`termwise label`: label a topic model made elsewhere."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated

from termwise.base.errors import TermwiseError
from termwise.cli.options import Argument, FrequencyWeight, Option
from termwise.cli.output import Output
from termwise.cli.source import Source


@dataclass(frozen=True)
class OptionalSource(Source):
    """Here the texts are an option, not the argument."""

    path: Annotated[
        str,
        Option(
            flags=("--corpus",),
            metavar="FILE",
            help="The model's texts: adds robust FREX, coherence and documents.",
        ),
    ] = ""


def label(
    model: Annotated[
        Path,
        Argument(
            metavar="MODEL",
            help="A .csv or .npy matrix, a MALLET file, R stm's .rds or .RData, or a .termwise.",
        ),
    ],
    source: OptionalSource,
    output: Output,
    vocabulary: Annotated[
        Path | None, Option(metavar="FILE", help="The matrix's words, one a line.")
    ] = None,
    word_counts: Annotated[
        Path | None, Option(metavar="FILE", help="Each word's count, which FREX and lift need.")
    ] = None,
    logs: Annotated[bool, Option(help="The matrix holds logs of probabilities.")] = False,
    frequency_weight: FrequencyWeight = 0.5,
    topic: Annotated[
        list[int] | None, Option(metavar="N", help="Show only this topic; may be repeated.")
    ] = None,
    name: Annotated[
        list[str] | None, Option(metavar="N=NAME", help="Name a topic; may be repeated.")
    ] = None,
    by_size: Annotated[bool, Option(help="Show the largest topic first.")] = False,
    documents: Annotated[
        int | None, Option(min=0, metavar="N", help="Show N typical documents for each topic.")
    ] = None,
    quality: Annotated[
        bool, Option(help="Give the topics' quality in place of their words.")
    ] = False,
    content_words: Annotated[
        bool,
        Option(help="Give only the word lists of R's content covariate."),
    ] = False,
) -> None:
    """Label a topic model made elsewhere."""
    import termwise
    from termwise.labels.printing import content_grids, document_grid, label_grids, quality_grid
    from termwise.labels.result import TABLE_DEPTH

    names = parse_names(name or [])
    _check_needs_corpus(source, documents)
    output.check([path.expanduser() for path in (model, vocabulary, word_counts) if path])
    corpus = None
    if source.path:
        # A model has chosen its words already, so none is pruned here.
        corpus = source.read(min_documents=source.min_documents or 1)
        output.check(corpus.origin.files)
    labels = termwise.label(
        model,
        corpus,
        vocabulary,
        word_counts,
        frequency_weight=frequency_weight,
        names=names,
        logs=logs,
    )
    labels = labels.select(topic) if topic else labels
    labels = labels.by_size() if by_size else labels
    output.announce(labels)
    output.write_report(labels, shown=documents)
    if quality:
        output.emit(lambda: [quality_grid(labels)], labels.quality)
    elif content_words:
        lists = labels.content_words(output.top)
        output.emit(lambda: content_grids(labels, output.top), lists)
    elif documents and output.format != "table":
        shown = labels.documents(documents)
        output.emit(lambda: [document_grid(labels, documents)], shown)
    else:
        output.emit(
            lambda: label_grids(labels, output.top, documents or 0),
            labels.top(output.top),
            lambda: labels.top(max(output.top, TABLE_DEPTH), fragments=True),
        )


def parse_names(pairs: list[str]) -> dict[int, str]:
    names = {}
    for pair in pairs:
        number, _, name = (part.strip() for part in pair.partition("="))
        if not number.removeprefix("-").isdecimal() or not name:
            raise TermwiseError(f"--name takes a number and a name, as in 3=Economy; got {pair!r}.")
        names[int(number)] = name
    return names


def _check_needs_corpus(source: OptionalSource, documents: int | None) -> None:
    used = [
        one.name for one in fields(source) if getattr(source, one.name) != getattr(_UNSET, one.name)
    ]
    used += ["documents"] if documents else []
    if used and not source.path:
        raise TermwiseError(f"--{used[0].replace('_', '-')} needs the texts: add --corpus FILE.")


_UNSET = OptionalSource()
