"""The main job, as whole processes, and the log-log fit."""

from pathlib import Path

import numpy as np

import termwise as tw
from benchmarks.corpora import NEWSGROUPS, grown_newsgroups, poliblog, simulated
from benchmarks.harness import call, process, race, termwise

PEER = Path(__file__).with_name("peer_chi2.py")
SQL_PEER = Path(__file__).with_name("peer_duckdb.py")


def race_keywords(task, path, group="group", ngrams=1, repeats=3):
    ours = termwise("keywords", path, "--by", group, "--ngrams", ngrams)
    race(task, ours, process(PEER, path, group, ngrams), "scikit-learn", repeats)


def race_sql(task, path, **options):
    ours = termwise("keywords", path, "--by", "group")
    race(task, ours, process(SQL_PEER, path, "group"), "DuckDB", **options)


def dense_evaluation(counts, alpha, beta):
    """Equations 4, 7 and 8 of the paper, once, on a dense documents × words array."""
    lengths = counts.sum(axis=1, keepdims=True)
    scale, tail = np.exp(beta), np.exp(alpha) + 1

    def difference(low, high):
        bases = low / lengths + scale, high / lengths + scale
        f = [base**-tail for base in bases]
        by_alpha = -np.exp(alpha) * (f[0] * np.log(bases[0]) - f[1] * np.log(bases[1]))
        by_beta = -tail * scale * (f[0] / bases[0] - f[1] / bases[1])
        gap = f[0] - f[1]
        return np.log(gap).sum(), (by_alpha / gap).sum(), (by_beta / gap).sum(axis=0)

    whole, seen = difference(0, lengths + 1), difference(counts, counts + 1)
    return [one - other for one, other in zip(whole, seen, strict=True)]


def run():
    race("`termwise --help`", termwise("--help"), repeats=5)
    counts = poliblog().counts
    model, dense = tw.fit_loglog(counts, length_exponent=1), counts.toarray().astype(float)
    race(
        "`fit_loglog`, poliblog5k",
        call(lambda: tw.fit_loglog(counts)),
        call(lambda: dense_evaluation(dense, model.alpha, model.beta)),
        "one dense evaluation",
        repeats=5,
    )
    race_keywords("`keywords`, newsgroups (31 MB)", NEWSGROUPS)
    race_keywords("`keywords`, newsgroups × 10 (300 MB)", grown_newsgroups(10))
    race_sql("`keywords`, newsgroups (31 MB)", NEWSGROUPS, repeats=15)
    race_sql("`keywords`, newsgroups × 10 (300 MB)", grown_newsgroups(10), repeats=5)
    race_sql("`keywords`, simulated texts as CSV (300 MB)", simulated(300), repeats=5)
