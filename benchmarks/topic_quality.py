"""`python -m benchmarks.topic_quality [recurrence] [coherence] [peers] [seeds]`

The tables of docs/topic-model.md.
"""

import json
import sys
import time
from itertools import permutations
from pathlib import Path

import numpy as np
import polars as pl
import topica
from sklearn.metrics import f1_score

import termwise as tw
from benchmarks.corpora import poliblog
from benchmarks.harness import DATA
from benchmarks.suite_topics import Contest, read
from termwise.topics.choose import hold_out, log_likelihoods
from termwise.topics.stability import RECURS, STABLE, match

# Chosen by a language model from the classes' names, before any result was seen.
SEEDS = json.loads(Path(__file__).with_name("seeds.json").read_text(encoding="utf-8"))
LONG = ("poliblog5k", "news_articles.parquet", "de_10kgnad.parquet", "commons.csv.xz")
SHORT = ("health_tweets.parquet", "banking77.parquet")


def contest_for(name):
    return Contest(poliblog() if name == "poliblog5k" else read(name))


def row(*cells):
    print(
        "|", " | ".join(f"{c:.3f}" if isinstance(c, float) else c for c in cells), "|", flush=True
    )


def npmi(topics, corpus):
    return float(tw.label(topics, corpus).quality["npmi"].mean())


def recurrence(samples=5):
    row("Corpus", "One fit", "Default", "Marked stable", "Those recur", "The others recur")
    for name in (*LONG[:2], SHORT[0]):
        corpus, cells = contest_for(name).corpus, []
        draws = np.random.default_rng(100).random((samples, len(corpus))) < 0.9
        parts = [tw.Corpus.from_counts(corpus.counts[one], corpus.vocabulary) for one in draws]
        for options in ({"refits": 0}, {}):
            pairs = list(permutations([tw.fit_topics(one, 20, **options) for one in parts], 2))
            recurs = np.array([match(a.topic_word, b.topic_word)[1] > RECURS for a, b in pairs])
            cells.append(recurs.mean())
        stable = np.array([a.quality["stability"] >= STABLE for a, _ in pairs])
        row(name, *cells, stable.mean(), recurs[stable].mean(), recurs[~stable].mean())


def coherence():
    row("Corpus", "NPMI, one fit", "Default", "Held-out, one fit", "Default")
    for name in (*LONG, *SHORT):
        corpus = contest_for(name).corpus
        seen, unseen = hold_out(corpus.counts, 0.2, 0)
        part, ways = tw.Corpus.from_counts(seen, corpus.vocabulary), ({"refits": 0}, {})
        cells = [npmi(tw.fit_topics(corpus, 20, **way).topic_word, corpus) for way in ways]
        for fit in (tw.fit_topics(part, 20, **way) for way in ways):
            cells.append(log_likelihoods(unseen, fit.theta, fit.topic_word.T).sum() / unseen.sum())
        row(name, *cells)


def peers(seeds=(13, 1)):
    """13 is topica's default seed."""
    row("Corpus", "Model", *(f"NPMI, seed {seed}" for seed in seeds))
    for name in SHORT:
        contest = contest_for(name)
        for kind in (topica.LDA, topica.GSDMM):
            fits = (contest.topics_of(contest.theirs(kind(20, seed=seed))) for seed in seeds)
            row(name, kind.__name__, *(npmi(topics, contest.corpus) for topics in fits))


def seeds(free=3):
    row("Corpus", "Counting", "keyATM", "termwise", "keyATM's seconds", "termwise's")
    for name, column, step in (
        ("newsgroups", "group", 8),
        ("de_10kgnad", "category", 1),
        ("banking77", "intent", 1),
    ):
        lists = {label: words.split() for label, words in SEEDS[name].items()}
        table = pl.read_parquet(DATA / f"{name}.parquet").gather_every(step)
        table = table.filter(pl.col(column).is_in(list(lists)))
        contest, k = Contest(tw.Corpus.from_frame(table, "text")), len(lists) + free
        lists = {label: sorted({*words} & {*contest.words}) for label, words in lists.items()}
        truth = contest.metadata[column].cast(pl.Enum(list(lists))).to_physical()

        is_seed = np.column_stack([np.isin(contest.words, words) for words in lists.values()])
        counted = contest.corpus.counts @ is_seed
        counted = counted + np.random.default_rng(0).random(counted.shape) / 2  # breaks ties
        start = time.process_time()
        theirs = np.asarray(contest.theirs(topica.KeyATM(lists, num_topics=k)).doc_topic)
        middle = time.process_time()
        ours = contest.ours(k, seeds=lists).theta
        seconds = middle - start, time.process_time() - middle
        guesses = (shares[:, : len(lists)].argmax(axis=1) for shares in (counted, theirs, ours))
        row(name, *(f1_score(truth, one, average="macro") for one in guesses), *seconds)


if __name__ == "__main__":
    with tw.quiet():
        for table in (recurrence, coherence, peers, seeds):
            if table.__name__ in sys.argv[1:] or len(sys.argv) == 1:
                table()
