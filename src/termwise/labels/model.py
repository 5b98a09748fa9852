"""What termwise needs to know of a topic model, whichever library fitted it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from termwise.base.errors import TermwiseError
from termwise.labels.content import ContentEffects


@dataclass(frozen=True)
class TopicModel:
    """A model's parts as its library gave them, not yet checked."""

    weights: Any  # topics × words, dense or sparse; rows need not sum to 1
    vocabulary: Any = None
    word_counts: Any = None
    numbers: Sequence[int] | None = None  # the model's own, where they do not run from 0
    names: Sequence[str | None] | None = None
    live: Any = None  # False for each empty slot among the topics, which is then left out
    dead: Any = None  # True for each topic that is still the model's, but has learned nothing
    sizes: Any = None  # in proportion to each topic's share of the corpus
    document_topic: Any = None  # of the documents that it was fitted to
    members: Any = None  # in place of that, the topic of each of the corpus's documents, as 0 or 1
    content: ContentEffects | None = None  # of a covariate that changes the topics' wording
    analyser: Callable[[str], list[str]] | None = None  # how it cut texts into words
    rules: Any = None  # or else its WordRules, and its words' keys under them
    keys: Sequence[str] = ()
    files: tuple[Path, ...] = ()


def class_names(model: Any) -> set[str]:
    return {kind.__name__ for kind in type(model).__mro__}


def analyser_of(vectoriser: Any) -> Callable[[str], list[str]] | None:
    """How a scikit-learn vectoriser cuts a text into words. Anything else gives None."""
    takes_texts = hasattr(type(vectoriser), "build_analyzer") and vectoriser.input == "content"
    return vectoriser.build_analyzer() if takes_texts else None


def no_topics(model: Any) -> TermwiseError:
    return TermwiseError(
        f"Cannot find topics in a {type(model).__name__}. Give a fitted topic model of termwise, "
        "scikit-learn, gensim, tomotopy, topica or BERTopic; a file; or a topics × words matrix "
        "with `vocabulary=`."
    )
