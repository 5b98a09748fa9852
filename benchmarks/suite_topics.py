"""Fitting topics against topica 0.62: time, bound and held-out likelihood.

Both get the same counts and design matrix, all cores, and a tolerance of 1e-5.
"""

from functools import partial

import numpy as np
import polars as pl
import topica

import termwise as tw
from benchmarks.corpora import NEWSGROUPS, poliblog
from benchmarks.harness import DATA, call, process, race
from termwise.topics.choose import hold_out, log_likelihoods
from termwise.topics.inputs import prepare_inputs
from tests.topics.planted import plant, true_effects

WHOLE_VOCABULARY = f"""
import termwise as tw
tw.fit_topics(tw.read({str(NEWSGROUPS)!r}, text="text", min_documents=1), 100, keep_stop_words=True)
"""


def samples():
    """Each corpus after termwise's default pruning, with the values of K to run."""
    posts = pl.read_parquet(NEWSGROUPS).gather_every(4)
    corpora = [
        ("poliblog5k", poliblog(), "label + s(day)", (20, 50)),
        ("de_10kgnad", tw.read(DATA / "de_10kgnad.parquet", text="text"), "category", (10, 30)),
        ("banking77", tw.read(DATA / "banking77.parquet", text="text"), None, (10, 20)),
        ("newsgroups, a quarter", tw.Corpus.from_frame(posts, "text"), "group", (20,)),
    ]
    for name, corpus, formula, sizes in corpora:
        yield name, prepare_inputs(corpus, formula, None, False, False), sizes


class Contest:
    """The same counts, in the form that each library takes."""

    def __init__(self, counts, design):
        self.design = design
        self.words = np.array([f"w{word}" for word in range(counts.shape[1])])
        self.corpus = tw.Corpus.from_counts(counts, self.words)
        tokens = [np.repeat(self.words[row.indices], row.data).tolist() for row in counts]
        self.tokens = topica.Corpus.from_documents(tokens)

    def ours(self, k):
        with tw.quiet():
            topics = tw.fit_topics(self.corpus, k, self.design)
        return topics.bound, topics.theta, topics.topic_word

    def theirs(self, k):
        has_covariates = self.design.shape[1] > 1
        model = topica.STM(k) if has_covariates else topica.CTM(k)
        model.fit(self.tokens, **({"prevalence": self.design[:, 1:]} if has_covariates else {}))
        order = np.argsort([int(word[1:]) for word in model.vocabulary])
        return model.bound, np.asarray(model.doc_topic), np.asarray(model.topic_word)[:, order]


def run():
    for name, sample, sizes in samples():
        contest = Contest(sample.counts, sample.matrix)
        for k in sizes:
            ours, theirs = call(partial(contest.ours, k)), call(partial(contest.theirs, k))
            race(f"Fit {k} topics, {name}", ours, theirs, "topica", repeats=1)
    race("Fit 100 topics, newsgroups, every word", process("-c", WHOLE_VOCABULARY), repeats=1)


def quality():
    """`python -m benchmarks.suite_topics` prints the tables in docs/topics.md."""
    print("| Corpus | K | Bound | topica | Held-out | topica |\n" + "| --- " * 6 + "|")
    for name, sample, _ in samples():
        seen, unseen = hold_out(sample.counts, 0.2, 0)
        whole, part = Contest(sample.counts, sample.matrix), Contest(seen, sample.matrix)
        cells = [f"{fit(20)[0]:,.0f}" for fit in (whole.ours, whole.theirs)]
        for _, theta, topics in (part.ours(20), part.theirs(20)):
            cells.append(f"{log_likelihoods(unseen, theta, topics.T).sum() / unseen.sum():.4f}")
        print(f"| {name} | 20 | {' | '.join(cells)} |", flush=True)


def coverage():
    """How often 95% intervals hold planted effects, and what share of their size is found."""
    truth = true_effects()
    print("\n| Documents | Words each | Coverage | Size found |\n" + "| --- " * 4 + "|")
    for documents, length in ((400, 80), (3000, 100), (400, 20), (2000, 10)):
        found = []
        for seed in range(100):
            planted = plant(seed, documents, length)
            with tw.quiet():
                topics = tw.fit_topics(planted.corpus, 4, "arm + x")
                figures = topics.effects().select("low", "estimate", "high").to_numpy()
            found.append(figures.reshape(4, 3, 3)[planted.match(topics), 1:].T)
        low, estimate, high = np.swapaxes(found, 0, 1)
        covered = np.mean((low < truth) & (truth < high))
        size = (estimate.mean(axis=0) * truth).sum() / (truth**2).sum()
        print(f"| {documents:,} | {length} | {covered:.0%} | {size:.0%} |", flush=True)


if __name__ == "__main__":
    quality()
    coverage()
