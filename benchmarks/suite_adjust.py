"""`keywords` with 30 columns held equal: against a plain run, and against a GLM for each word."""

import numpy as np
import polars as pl
import statsmodels.api as sm

import termwise as tw
from benchmarks.corpora import NEWSGROUPS
from benchmarks.harness import SCRATCH, Cost, call, race, termwise

COLUMNS = [f"x{number}" for number in range(30)]
SAMPLED_WORDS = 10


def one_glm_a_word(corpus):
    """A Poisson regression on the groups and the columns, timed on a sample and scaled to all."""
    groups = corpus.metadata["group"].to_dummies().to_numpy()
    design = np.hstack([groups, corpus.metadata[COLUMNS].to_numpy()])
    words = np.random.default_rng(0).choice(len(corpus.terms), SAMPLED_WORDS, replace=False)
    counts = corpus.counts[:, words].toarray().T

    def fit():
        for word in counts:
            sm.GLM(word, design, sm.families.Poisson(), exposure=corpus.lengths).fit(maxiter=10)

    return lambda: Cost(call(fit)().seconds * len(corpus.terms) / SAMPLED_WORDS)


def run():
    posts, random = pl.read_parquet(NEWSGROUPS), np.random.default_rng(0)
    posts = posts.with_columns(**{name: random.normal(size=posts.height) for name in COLUMNS})
    corpus = tw.Corpus.from_frame(posts, "text")
    plain, adjusted = (
        call(lambda held=held: tw.keywords(corpus, "group", adjust=held).top())
        for held in (None, COLUMNS)
    )
    task = "`keywords` with 30 columns held equal, newsgroups, after counting"
    race(task, adjusted, plain, "none held equal")
    race(task, adjusted, one_glm_a_word(corpus), "statsmodels, one GLM a word", repeats=1)
    SCRATCH.mkdir(exist_ok=True)
    posts.write_parquet(path := SCRATCH / "with-columns.parquet")
    line = "keywords", path, "--by", "group"
    adjusted = termwise(*line, "--adjust", " + ".join(COLUMNS))
    race("The same, as a whole process", adjusted, termwise(*line), "none held equal")
