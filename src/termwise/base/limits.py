"""Sizes, set well above real use. docs/large.md lists them."""

from termwise.base.errors import TermwiseError

BATCH_BYTES = 4_000_000  # of text, counted at a time by each thread
MEMORY_BYTES = 64_000_000  # of counts, before the rest go to disk
MAX_DOCUMENT_BYTES = 200_000_000
MAX_WHOLE_FILE_BYTES = 1_000_000_000  # unpacked, of a format that cannot be read in parts
MAX_SHEET_CELLS = 50_000_000  # from a sheet's first cell to its last, empty ones too
MAX_JSON_DEPTH = 20  # of objects inside objects; deeper fields are left out
MAX_JSON_FIELDS = 200  # beyond which the rare ones are left out
MAX_FORMS = 50_000_000  # different words and phrases, before pruning
MAX_GROUPS = 10_000
MAX_BRACKETS = 100  # one inside another, in a condition or a formula


def too_large(what: str, limit: int = 0) -> TermwiseError:
    """The error for passing MAX_DOCUMENT_BYTES; or MAX_WHOLE_FILE_BYTES, if that is the `limit`."""
    if limit == MAX_WHOLE_FILE_BYTES:
        return TermwiseError(
            f"{what} holds over {limit / 1e6:,.0f} MB, the limit for a format that is read whole. "
            "Save it as CSV, JSON Lines or Parquet, which have no limit."
        )
    return TermwiseError(
        f"{what} is above the limit of {MAX_DOCUMENT_BYTES / 1e6:,.0f} MB for a document. "
        "Split it into several."
    )
