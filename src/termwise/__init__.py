"""Which words define your groups or topics of documents, and whether to trust them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

# Names load on first use, so that `termwise --help` imports no numerics.
_HOMES = {
    "ConvergenceWarning": "base.errors",
    "TermwiseError": "base.errors",
    "threads": "base.executor",
    "quiet": "base.progress",
    "Corpus": "corpus.corpus",
    "read": "corpus.reading.read",
    "fit_loglog": "loglog.fit",
    "keywords": "keyness.keywords",
    "frex": "scoring.frex",
    "label": "labels.label",
    "terms": "profiles.terms",
    "compare_models": "profiles.compare",
    "fit_topics": "topics.fit",
    "choose_k": "topics.choose",
    "preview_pruning": "topics.diagnostics",
    "load": "loading",
    "Concordance": "corpus.search.concordance",
    "Keywords": "keyness.result",
    "Labels": "labels.result",
    "Terms": "profiles.terms",
    "Topics": "topics.result",
    "TopicCheck": "topics.check",
    "ChoiceOfK": "topics.choose",
}
_SUBPACKAGES = ("labels", "loglog")
__all__ = list(_HOMES)

if TYPE_CHECKING:
    from termwise.base.errors import ConvergenceWarning as ConvergenceWarning
    from termwise.base.errors import TermwiseError as TermwiseError
    from termwise.base.executor import threads as threads
    from termwise.base.progress import quiet as quiet
    from termwise.corpus.corpus import Corpus as Corpus
    from termwise.corpus.reading.read import read as read
    from termwise.corpus.search.concordance import Concordance as Concordance
    from termwise.keyness.keywords import keywords as keywords
    from termwise.keyness.result import Keywords as Keywords
    from termwise.labels.label import label as label
    from termwise.labels.result import Labels as Labels
    from termwise.loading import load as load
    from termwise.loglog.fit import fit_loglog as fit_loglog
    from termwise.profiles.compare import compare_models as compare_models
    from termwise.profiles.terms import Terms as Terms
    from termwise.profiles.terms import terms as terms
    from termwise.scoring.frex import frex as frex
    from termwise.topics.check import TopicCheck as TopicCheck
    from termwise.topics.choose import ChoiceOfK as ChoiceOfK
    from termwise.topics.choose import choose_k as choose_k
    from termwise.topics.diagnostics import preview_pruning as preview_pruning
    from termwise.topics.fit import fit_topics as fit_topics
    from termwise.topics.result import Topics as Topics


def __getattr__(name: str) -> Any:
    if name in _SUBPACKAGES:
        return import_module(f"termwise.{name}")
    if name in _HOMES:
        globals()[name] = getattr(import_module(f"termwise.{_HOMES[name]}"), name)
        return globals()[name]
    raise AttributeError(f"module 'termwise' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *_SUBPACKAGES]
