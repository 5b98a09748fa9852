"""Term profiles as whole processes, and the classifier and weighting on ready counts."""

import polars as pl
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from benchmarks.corpora import NEWSGROUPS, grown_newsgroups
from benchmarks.harness import call, process, race, termwise
from termwise.sklearn import LogLogClassifier, LogLogTransformer

# No peer fits a distribution to each word, so this one only counts.
PEER = """
import sys, polars
from sklearn.feature_extraction.text import CountVectorizer
counts = CountVectorizer(min_df=2).fit_transform(polars.read_parquet(sys.argv[1])["text"])
print(counts.sum(axis=0), counts.getnnz(axis=0))
"""


def race_terms(task, path, *options, repeats=3):
    peer = process("-c", PEER, path)
    race(task, termwise("terms", path, *options), peer, "CountVectorizer's totals", repeats)


def race_estimators():
    posts = pl.read_parquet(NEWSGROUPS)
    train, test = (posts.filter(split=side) for side in ("train", "test"))
    vectoriser = CountVectorizer(stop_words="english", min_df=2)
    counts, new = vectoriser.fit_transform(train["text"]), vectoriser.transform(test["text"])
    labels = train["group"].to_numpy()

    def classify(model):
        return call(lambda: model.fit(counts, labels).predict(new))

    def weigh(model):
        return call(lambda: (model.fit_transform(counts), model.transform(new)))

    race(
        "`LogLogClassifier`, fit and predict, newsgroups",
        classify(LogLogClassifier()),
        classify(make_pipeline(TfidfTransformer(), LinearSVC())),
        "TF-IDF + LinearSVC",
        repeats=5,
    )
    race(
        "The same, beside the quickest classifier",
        classify(LogLogClassifier()),
        classify(MultinomialNB()),
        "MultinomialNB",
        repeats=5,
    )
    race(
        "`LogLogTransformer`, fit and transform, newsgroups",
        weigh(LogLogTransformer()),
        weigh(TfidfTransformer()),
        "TfidfTransformer",
        repeats=5,
    )


def run():
    race_estimators()
    race_terms("`terms`, newsgroups (31 MB)", NEWSGROUPS)
    race("`terms --surprising`, newsgroups", termwise("terms", NEWSGROUPS, "--surprising"))
    race("`terms --compare`, newsgroups", termwise("terms", NEWSGROUPS, "--compare"))
    race_terms("`terms`, newsgroups × 10 (300 MB)", grown_newsgroups(10), repeats=1)
