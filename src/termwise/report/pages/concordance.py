"""The page of `Corpus.concordance`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars.selectors as cs

from termwise.base.errors import TermwiseError
from termwise.corpus.search.concordance import CONTEXT, Concordance, label_columns
from termwise.report.views import Page

LINE_BUDGET = 20_000


def page(
    concordance: Concordance, show: str | Sequence[str] = (), excerpts: int = LINE_BUDGET
) -> Page:
    """`show` names the metadata beside each line, and `excerpts` is the most lines."""
    if not excerpts:
        raise TermwiseError("A concordance is all quotation. Leave out `excerpts=0`.")
    table = concordance.table
    kept = np.unique(np.linspace(0, table.height - 1, min(table.height, excerpts)).astype(int))
    lines = table.select("row", *label_columns(concordance, show), *CONTEXT)[kept]
    context = {
        "subject": f"“{concordance.word}”",
        "uses": table.height,
        "kept": lines.height,
        "documents": table["row"].n_unique(),
    }
    quotes = lines.cast({~cs.numeric(): str})
    return Page("concordance", context, {"quotes": quotes}, {"word": concordance.word})


CHARTS: dict[str, Any] = {}
