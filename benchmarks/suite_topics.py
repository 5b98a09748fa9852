"""The time to fit topics, against topica 0.62. Both get the same counts, design and cores."""

from functools import cache, partial

import numpy as np
import polars as pl
import topica

import termwise as tw
from benchmarks.corpora import NEWSGROUPS, poliblog
from benchmarks.harness import DATA, call, race
from termwise.topics.inputs import prepare_inputs


class Contest:
    """A corpus after termwise's default pruning, in the form that each library takes."""

    def __init__(self, corpus, formula=None):
        with tw.quiet():
            inputs = prepare_inputs(corpus, formula, None, False, False)
        self.design, self.words = inputs.data.design, corpus.terms[inputs.words].to_numpy()
        self.metadata = inputs.corpus.metadata[inputs.documents]
        self.corpus = tw.Corpus.from_counts(inputs.data.matrix(), self.words, self.metadata)
        tokens = [
            np.repeat(self.words[one.indices], one.data).tolist() for one in self.corpus.counts
        ]
        self.tokens = topica.Corpus.from_documents(tokens)

    def ours(self, k, **options):
        with tw.quiet():
            return tw.fit_topics(self.corpus, k, self.design, **options)

    def theirs(self, model, **options):
        model.fit(self.tokens, **options)
        return model

    def their_stm(self, k, **options):
        if self.design.shape[1] == 1:
            return self.theirs(topica.CTM(k))
        return self.theirs(topica.STM(k), prevalence=self.design[:, 1:], **options)

    def topics_of(self, model):
        places = {word: place for place, word in enumerate(model.vocabulary)}
        return np.asarray(model.topic_word)[:, [places[word] for word in self.words]]


def read(name):
    return tw.read(DATA / name, text="text")


def race_both(task, ours, theirs, peer="topica"):
    """One fit, and the default with its refits, against one run of the peer."""
    theirs = cache(call(theirs))
    race(f"{task}: one fit", call(partial(ours, refits=0)), theirs, peer, repeats=1)
    race(f"{task}: the default", call(ours), theirs, peer, repeats=1)


def run():
    blogs = Contest(poliblog(), "label + s(day)")
    posts = tw.Corpus.from_frame(pl.read_parquet(NEWSGROUPS).gather_every(4), "text")
    for name, contest, k in (
        ("poliblog5k", blogs, 20),
        ("poliblog5k", blogs, 50),
        ("de_10kgnad", Contest(read("de_10kgnad.parquet"), "category"), 10),
        ("a quarter of newsgroups", Contest(posts, "group"), 20),
        ("banking77", Contest(read("banking77.parquet")), 20),
    ):
        race_both(f"{k} topics, {name}", partial(contest.ours, k), partial(contest.their_stm, k))
    race_both(
        "20 topics with content, poliblog5k",
        partial(blogs.ours, 20, content="label"),
        partial(blogs.their_stm, 20, content=blogs.metadata["label"].to_list()),
    )
    tweets = Contest(read("health_tweets.parquet"))
    lda = partial(tweets.theirs, topica.LDA(20))
    race_both("20 topics, health_tweets", partial(tweets.ours, 20), lda, "topica's LDA")
