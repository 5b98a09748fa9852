"""Match the names that users type, and list names in messages."""

import difflib
import unicodedata
from collections.abc import Iterable, Sequence


def loosely(name: str) -> str:
    """A name without its case and stray spaces."""
    return " ".join(unicodedata.normalize("NFKC", name).strip("\ufeff\u200b").lower().split())


def listed(names: Sequence[str], most: int = 12) -> str:
    shown = ", ".join(repr(name[:60]) for name in names[:most])
    return shown + (f" and {len(names) - most:,} more" if len(names) > most else "")


def suggestion(name: str, names: Iterable[str]) -> str:
    """A sentence that offers the names nearest to a wrong one, if any is near."""
    loose = {loosely(one): one for one in names}
    near = [loose[one] for one in difflib.get_close_matches(loosely(name), loose, 3, 0.6)]
    return f" Did you mean {' or '.join(map(repr, near))}?" if near else ""


def matching(name: str, names: Sequence[str]) -> list[str]:
    """`name` itself if it is there; otherwise those that differ from it by case or spaces."""
    return [name] if name in names else [one for one in names if loosely(one) == loosely(name)]
