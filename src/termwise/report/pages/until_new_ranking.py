# type: ignore
"""Gives the present ranking the interface of the next. Delete this file when that is in."""

import inspect
from functools import cached_property
from types import SimpleNamespace

import polars as pl

from termwise.keyness import design, findings

Findings = findings.Findings

if "frequency_weight" not in inspect.signature(Findings.top_rows).parameters:
    _own_weight = Findings.top_rows

    def _rows(self):
        used = pl.col("count") > 0
        return findings.as_rows(self.ranked).with_columns(favoured=used, candidate=used)

    def _top_rows(self, n, underused=False, weight=None):
        if weight in (None, self.frequency_weight):
            return _own_weight(self, n, underused)
        cost = weight / pl.col("frequency") + (1 - weight) / pl.col("exclusivity")
        rows = self.rows.filter("favoured").sort("group", cost.round(12), "word")
        rows = rows.group_by("group", maintain_order=True).head(n * findings.PHRASE_DEPTH)
        if self.corpus.rules.ngrams > 1:
            return findings.top_phrases(rows, ["group"], self.corpus.terms, n, self.corpus.rules)
        return rows.group_by("group", maintain_order=True).head(n)

    Findings.rows, Findings.top_rows = cached_property(_rows), _top_rows
    Findings.rows.__set_name__(Findings, "rows")
    design.Grouping.question = SimpleNamespace(ordered=False)
