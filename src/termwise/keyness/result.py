"""The result of `termwise.keywords`."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from termwise.base.display import Grid
from termwise.base.result import Result
from termwise.keyness.check import NoiseCheck, check_in_noise
from termwise.keyness.findings import Findings
from termwise.keyness.printing import keyword_grids
from termwise.keyness.ranking import as_rows


@dataclass(frozen=True, repr=False, eq=False)
class Keywords(Result):
    """Each group's words, ranked and tested.

    `groups` has a row for each group: its `parent`, what it was `compared_with`, its `documents`,
    `units` of evidence and `words`, whether it was `tested`, and how many words it significantly
    `overused` and `underused`.
    """

    _findings: Findings
    groups: pl.DataFrame
    notes: list[str]

    @cached_property
    def table(self) -> pl.DataFrame:
        """A row for each word that a group uses, and for each significant absence."""
        return self._findings.as_table(as_rows(self._findings.ranked))

    @property
    def dropped(self) -> pl.DataFrame:
        """Each row of the input that was left out, with the reason."""
        return self._findings.design.dropped

    def top(self, n: int = 10) -> pl.DataFrame:
        """Each group's `n` best words among those that it uses, less fragments of phrases."""
        return self._findings.as_table(self._findings.top_rows(n))

    def underused(self, n: int = 10) -> pl.DataFrame:
        """The `n` words that each group most surely avoids: by the upper end of the interval."""
        return self._findings.as_table(self._findings.top_rows(n, underused=True))

    def examples(self, term: str, group: Any, n: int = 3) -> pl.DataFrame:
        """The word in context, in up to `n` different documents of the group."""
        found = self._findings
        wanted = {"group": [found.design.find(group)], "word": [found.corpus.find_term(term)]}
        return found.examples_of(pl.DataFrame(wanted), n)

    def check(self, shuffles: int = 20, seed: int = 0) -> NoiseCheck:
        """Shuffle the labels, and count the keywords that termwise and G² find in pure noise."""
        return check_in_noise(self._findings.corpus, self._findings.design, shuffles, seed)

    def summary(self) -> str:
        """One line on what was read and left out."""
        return self._findings.corpus.summary(self.dropped)

    def grids(self) -> list[Grid]:
        return keyword_grids(self.top(), self.groups, underused=False)
