"""`termwise.keywords`: the words that define each group, and whether to trust them."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from termwise.base.display import counted
from termwise.base.errors import TermwiseError, check_choice, check_share
from termwise.base.names import listed
from termwise.base.notes import collect_notes, note
from termwise.corpus.corpus import Corpus, check_corpus
from termwise.keyness.arguments import Arguments
from termwise.keyness.contrasts import MIN_UNITS
from termwise.keyness.findings import Findings, find
from termwise.keyness.headings import per_unit
from termwise.keyness.plan import plan
from termwise.keyness.ranking import METHODS
from termwise.keyness.result import Keywords

_LITTLE_POWER = 10  # units


def keywords(
    corpus: Corpus,
    by: str | Sequence[str] | None = None,
    *,
    groups: Any = None,
    along: Any = None,
    tags: Any = None,
    against: Any = None,
    near: str | None = None,
    window: int | None = None,
    adjust: str | Sequence[str] | None = None,
    cluster: Any = None,
    target: Any = None,
    reference: Any = None,
    method: str = "loglog",
    frequency_weight: float = 0.5,
    keep_duplicates: bool = False,
) -> Keywords:
    """Rank each group's words, and test each against the other groups together.

    Parameters
    ----------
    corpus : Corpus
        The documents.
    by : str or list of str, optional
        The column of groups, as in "party" or "date:year"; or several, from the top of a
        hierarchy down.
    groups : sequence, optional
        A label for each row, in place of `by`.
    along : str or sequence, optional
        A column of numbers or dates, or a value for each row. The groups are then "rises" and
        "falls". With `by`, each group gets its own trends.
    tags : str or sequence, optional
        A column with several labels a row, or a list of them for each row, in place of `by`.
    against : Corpus, path, dict or table, optional
        A reference corpus, or words with their counts, in place of `by`.
    near : str, optional
        Count only the words around this one. Alone, it compares them with the rest of the texts.
    window : int, default 5
        How many words on each side are near.
    adjust : str or list of str, optional
        The columns to hold equal, as a list or as a formula such as "government + s(year)".
    cluster : str or sequence, optional
        A column, or a label for each row, that makes each author or thread one unit of evidence.
        By default it is a column that names authors, if there is one; "none" turns that off.
    target : str or label, optional
        List this group only.
    reference : str or label, optional
        Compare `target` with this group alone.
    method : {"loglog", "counts", "g2", "chi2", "log-odds", "tfidf"}, default "loglog"
        The score: FREX among the words that the test supports, FREX on raw counts, or a classic
        measure. The tests are the same for all.
    frequency_weight : float, default 0.5
        FREX's weight on frequency, from 0 to 1. The rest is on exclusivity.
    keep_duplicates : bool, default False
        Count every copy of a text or passage.

    Returns
    -------
    Keywords

    Examples
    --------
    >>> result = tw.keywords(corpus, by="party", adjust="year")
    >>> (result.top(3)["q_value"] <= 0.05).all()
    True
    >>> tw.keywords(corpus, along="year").groups["group"].to_list()
    ['rises', 'falls']
    """
    check_corpus(corpus)
    check_choice("method", method, METHODS)
    check_share("frequency_weight", frequency_weight)
    asked = Arguments(
        by=by,
        groups=groups,
        along=along,
        tags=tags,
        against=against,
        near=near,
        window=window,
        adjust=adjust,
        cluster=cluster,
        target=target,
        reference=reference,
    )
    corpus = corpus.with_duplicates() if keep_duplicates else corpus
    with collect_notes() as notes:
        findings = find(*plan(corpus, asked), method, frequency_weight)
        _explain_untested(findings)
        if (question := findings.design.question).along:
            note(f"A log_ratio is the log2 rise or fall of a rate for each {per_unit(question)}.")
    return Keywords(findings, list(dict.fromkeys([*findings.corpus.notes, *notes])))


def _explain_untested(findings: Findings) -> None:
    question, groups = findings.design.question, findings.groups
    unit = "cluster" if question.cluster else "document"
    untested = groups.filter(~pl.col("tested"))
    large = pl.min_horizontal("documents", "documents_elsewhere") >= MIN_UNITS
    if question.adjust and untested.height == groups.height and untested.filter(large).height:
        raise TermwiseError(
            f"With {question.adjust} held equal there is nothing to compare: it settles "
            f"{question.along or 'the group'} for nearly every {unit}, and a test needs "
            f"{MIN_UNITS} on each side that are alike in it. Hold fewer columns equal."
        )
    if untested.height:
        held = " that are alike in what is held equal" if question.adjust or question.tags else ""
        advice = ""
        if question.assumed:
            advice = ' `cluster="none"` tests the documents, which says nothing of other authors.'
        elif not question.cluster and not untested.filter(large).height:
            advice = " If they are long, `segment=N` cuts them into passages of N words."
        note(
            f"Too few {unit}s to test {listed(untested['group'].to_list(), 5)}: a test needs "
            f"{MIN_UNITS} on each side{held}, so these are only ranked, by raw counts.{advice}"
        )
    if small := groups.filter("tested", pl.col("units") <= _LITTLE_POWER).height:
        note(
            f"With {_LITTLE_POWER} {unit}s or fewer, as in {counted(small, 'group')} here, "
            "few words can be told from chance."
        )
