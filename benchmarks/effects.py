"""`python -m benchmarks.effects [planted] [shuffled] [wording]`: are topics' effects honest?"""

import sys
from itertools import product

import numpy as np
import polars as pl
from scipy.optimize import linear_sum_assignment
from scipy.special import softmax

import termwise as tw
from benchmarks.harness import DATA
from tests.topics.planted import GROUP_SHIFT, NOISE, SLOPE, cosines
from tests.topics.planted_wording import plant_wording, true_log_ratios

SETTINGS = [*product((4, 12), (5, 10, 20, 80), [2000]), (12, 5, 20_000), (12, 10, 10_000)]


def draw_shares(random, documents, k):
    """The design (an intercept, a group and a number), and shares that depend on it."""
    design = np.column_stack(
        [np.ones(documents), random.integers(0, 2, documents), random.random(documents)]
    )
    means = design[:, 1:] @ np.tile([GROUP_SHIFT, SLOPE], k // 4)
    return design, softmax(means + NOISE * random.standard_normal(means.shape), axis=1)


def planted(corpora=20, settings=SETTINGS):
    """Half of the fits have the covariates, and half lack them."""
    print("| Topics | Words each | Documents | Topics found | Stability | Coverage | Size |")
    for k, length, documents in settings:
        truth = np.linalg.lstsq(*draw_shares(np.random.default_rng(0), 500_000, k))[0][1:]
        topics = np.random.default_rng(1).dirichlet(np.full(50 * k, 0.1), k)
        figures = []
        for seed in range(corpora):
            random = np.random.default_rng([k, length, seed])
            design, theta = draw_shares(random, documents, k)
            counts = random.multinomial(random.poisson(length - 1, documents) + 1, theta @ topics)
            metadata = {"group": design[:, 1], "x": design[:, 2]}
            corpus = tw.Corpus.from_counts(counts, map(str, range(50 * k)), metadata)
            fitted = tw.fit_topics(corpus, k, "group + x" if seed % 2 else None)
            likeness = cosines(topics, fitted.topic_word)
            order = linear_sum_assignment(-likeness)[1]
            table = fitted.effects("group + x")["estimate", "low", "high"].to_numpy()
            found, low, high = table.reshape(k, 3, 3)[order, 1:].T
            figures.append(
                [
                    (likeness[range(k), order] > 0.8).mean(),
                    fitted.quality["stability"].mean(),
                    ((low < truth) & (truth < high)).mean(),
                    (found * truth).sum() / (truth**2).sum(),
                ]
            )
        means = " | ".join(f"{one:.0%}" for one in np.mean(figures, axis=0))
        print(f"| {k} | {length} | {documents:,} | {means} |", flush=True)


def shuffled():
    print("| Corpus | Covariate | K | Fits with any discovery |")
    tweets = pl.read_parquet(DATA / "health_tweets.parquet").sample(3000, seed=0)
    for name, corpus, column, k, fits in (
        ("gadarian", tw.read(DATA / "gadarian.csv"), "treatment", 3, 300),
        (
            "commons",
            tw.read(DATA / "commons.csv.xz", where="party is not missing"),
            "party",
            10,
            50,
        ),
        ("3,000 of health_tweets", tw.Corpus.from_frame(tweets, "text"), "account", 10, 50),
    ):
        found = 0
        for seed in range(fits):
            labels = {column: corpus.metadata[column].shuffle(seed)}
            found += tw.fit_topics(corpus, k, labels).effects()["q_value"].min() < 0.05
        print(f"| {name} | {column} | {k} | {found} of {fits} |", flush=True)


def wording(fits=40):
    found, false_shares, by_chance = [], [], 0
    for seed in range(fits):
        corpus, truth = plant_wording(seed)
        is_planted = true_log_ratios(tw.fit_topics(corpus, 4, "side", content="side"), truth) > 1
        found.append(is_planted.sum() / 40)
        false_shares.append((~is_planted).sum() / max(len(is_planted), 1))
        metadata = {"side": corpus.metadata["side"].shuffle(seed)}
        corpus = tw.Corpus.from_counts(corpus.counts, corpus.vocabulary, metadata)
        by_chance += tw.fit_topics(corpus, 4, "side", content="side").wording()["holds"].any()
    print(
        f"Planted differences in wording: {np.mean(found):.0%} found, at a false discovery rate of "
        f"{np.mean(false_shares):.1%}. Shuffled levels: any in {by_chance} of {fits} fits."
    )


if __name__ == "__main__":
    with tw.quiet():
        for name in sys.argv[1:] or ["planted", "shuffled", "wording"]:
            {"planted": planted, "shuffled": shuffled, "wording": wording}[name]()
