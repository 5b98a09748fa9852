"""A paragraph on how a result was made, for a paper. Pages and exported tables both give it."""

from collections.abc import Callable, Iterator
from typing import Any

from termwise import __version__
from termwise.report.methods import analyses, reading, topics
from termwise.report.methods.analyses import ReportOptions
from termwise.report.methods.references import references as references
from termwise.report.views import kind_of, origin_of

_ANALYSES: dict[str, Callable[[Any, ReportOptions], Iterator[str]]] = {
    "keywords": analyses.keywords,
    "terms": analyses.terms,
    "models": analyses.models,
    "concordance": analyses.concordance,
    "labels": topics.labelling,
    "topics": topics.fitting,
    "choice": topics.choice,
}


def methods(result: Any, **options: Any) -> str:
    """One paragraph of plain text. `options` are those of the result's report."""
    corpus, _ = origin_of(result)
    sentences = [
        f"The analysis used termwise {__version__}.",
        *(() if corpus is None else reading.sentences(corpus)),
        *_ANALYSES[kind_of(result)](result, options),
    ]
    return " ".join(sentences)
