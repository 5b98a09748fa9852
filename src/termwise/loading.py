"""Open a saved model of any kind."""

from importlib import import_module
from typing import Any

from termwise.base.errors import TermwiseError
from termwise.base.executor import check_not_forked
from termwise.base.files import PathLike
from termwise.base.saved import Saved, damaged

# Each of these modules has a `restore(saved)`.
_RESTORERS = {"loglog": "termwise.loglog.saving", "topics": "termwise.topics.result"}


def load(path: PathLike) -> Any:
    """Open a file that a model's `save` wrote. The file holds data only, and runs no code.

    Parameters
    ----------
    path : str or path
        The file, saved by this or any earlier release.

    Returns
    -------
    Topics, or a log-log model
        Whichever was saved.

    Examples
    --------
    >>> tw.fit_topics(corpus, 3).save("model.termwise")
    >>> tw.load("model.termwise").k
    3
    """
    check_not_forked()
    saved = Saved.read(path)
    try:
        return import_module(_RESTORERS[saved.kind]).restore(saved)
    except TermwiseError as error:
        raise TermwiseError(f"Cannot open {path}: {error}") from error
    except (LookupError, TypeError, ValueError) as error:
        raise damaged(path) from error
