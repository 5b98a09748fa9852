"""Sizes, set well above real use. docs/large.md lists them."""

from termwise.base.errors import TermwiseError

BATCH_BYTES = 4_000_000  # of text, counted at a time by each thread
MEMORY_BYTES = 64_000_000  # of counts, before the rest go to disk
MAX_DOCUMENT_BYTES = 200_000_000
MAX_FORMS = 50_000_000  # different words and phrases, before pruning
MAX_GROUPS = 10_000
MAX_BRACKETS = 100  # one inside another, in a condition


def too_large(what: str, size: int) -> TermwiseError:
    return TermwiseError(
        f"{what} holds {size / 1e6:,.0f} MB or more, above the limit of "
        f"{MAX_DOCUMENT_BYTES / 1e6:,.0f} MB for a document. Split it into several."
    )
