"""`termwise.keywords`: the words that define each group, and whether to trust them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from termwise.base.discoveries import FALSE_DISCOVERY_RATE
from termwise.base.display import counted
from termwise.base.errors import check_choice, check_share
from termwise.base.names import listed
from termwise.base.notes import collect_notes, note
from termwise.base.progress import progress
from termwise.corpus.corpus import Corpus, check_corpus
from termwise.keyness.comparison import compare, with_q_values
from termwise.keyness.design import Grouping, plan
from termwise.keyness.evidence import FEWEST_UNITS
from termwise.keyness.findings import Findings
from termwise.keyness.ranking import METHODS, Ranked, Scoring, rank_words
from termwise.keyness.result import Keywords

_LITTLE_POWER = 10  # units


def keywords(
    corpus: Corpus,
    by: str | Sequence[str] | None = None,
    *,
    groups: Any = None,
    method: str = "loglog",
    frequency_weight: float = 0.5,
    target: Any = None,
    reference: Any = None,
    cluster: Any = None,
    keep_duplicates: bool = False,
) -> Keywords:
    """Rank each group's words, and test each against the other groups together.

    `by` names a column, or several from the top of a hierarchy down; `groups` instead gives a
    label for each document. `method` sets the score: FREX over log-log rates ("loglog") or over
    raw counts ("counts"), or "g2", "chi2", "log-odds" or "tfidf". The tests are the same for all.

    `target` lists one group only, and `reference` compares it with one other. `cluster` (a column,
    or a label a document) makes each author, say, one unit of evidence. Long identical texts in a
    group count once unless `keep_duplicates`.
    """
    check_corpus(corpus)
    check_choice("method", method, METHODS)
    check_share("frequency_weight", frequency_weight)
    with collect_notes(corpus.notes) as notes:
        design = plan(corpus, by, groups, target, reference, cluster, keep_duplicates)
        ranked, overview = _compare_and_rank(corpus, design, method, frequency_weight)
        _note_small_groups(overview, "document" if design.clusters is None else "cluster")
    return Keywords(Findings(corpus, design, ranked, method, frequency_weight), overview, notes)


def _note_small_groups(groups: pl.DataFrame, unit: str) -> None:
    if untested := groups.filter(~pl.col("tested"))["group"].to_list():
        advice = " If they are long, `segment=N` cuts them into passages of N words."
        note(
            f"Too few {unit}s to test {listed(untested, 5)}: a test needs {FEWEST_UNITS} on "
            f"each side, so these are ranked only.{advice if unit == 'document' else ''}"
        )
    if small := groups.filter("tested", pl.col("units") <= _LITTLE_POWER).height:
        note(
            f"With {_LITTLE_POWER} {unit}s or fewer, as in {counted(small, 'group')} here, "
            "hardly any word can be told from chance."
        )


def _compare_and_rank(
    corpus: Corpus, design: Grouping, method: str, frequency_weight: float
) -> tuple[list[Ranked], pl.DataFrame]:
    comparisons = []
    with progress("Comparing groups") as show:
        for family in design.families:
            show(f"{family.start:,} of {len(design.names):,}")
            comparisons.append(compare(corpus, design.codes(family), design.clusters))

    alphabetical = corpus.terms.rank("ordinal").to_numpy()
    ranked: list[Ranked] = []
    overview = []
    for family, comparison, rows in zip(
        design.families, comparisons, with_q_values(comparisons), strict=True
    ):
        pairs, strata = comparison.pairs, comparison.pairs.strata
        word_counts = np.zeros(pairs.words[-1] + 1, np.int64)
        word_counts[pairs.words] = pairs.word_counts
        scoring = Scoring(
            rows.drop("model_rate"),
            word_counts,
            strata.group_words,
            family.start,
            method,
            frequency_weight,
        )
        shown = [place for place, group in enumerate(family) if group in design.shown]
        ranked += rank_words(pairs, scoring, shown, alphabetical)
        sure = rows.select("group", "log_ratio").filter(rows["q_value"] <= FALSE_DISCOVERY_RATE)
        overused = np.bincount(sure["group"], sure["log_ratio"] > 0, len(family)).astype(int)
        underused = np.bincount(sure["group"], minlength=len(family)) - overused
        columns = {
            "group": design.names[family.start : family.stop],
            "parent": pl.Series(design.parents[family.start : family.stop], dtype=pl.String),
            "compared_with": [design.rest_in_words(family, group) for group in family],
            "documents": strata.group_units,
            "units": comparison.units,
            "words": strata.group_words.astype(int),
            "tested": comparison.tested,
            "overused": overused,
            "underused": underused,
        }
        overview.append(pl.DataFrame(columns)[shown, :])
    return ranked, pl.concat(overview)
