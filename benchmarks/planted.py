"""`python -m benchmarks.planted`: how well planted differences and trends are measured."""

import numpy as np
import polars as pl

import termwise as tw
from benchmarks.corpora import labelled_texts, poliblog
from benchmarks.tables import print_table

ROUNDS = 10
HOLDS = pl.col("q_value") <= 0.05


def thinned(corpus, doses, random, whole_uses):
    """Thin a tenth of the words to a half or a quarter for each unit of a document's dose.

    With `whole_uses`, a document loses all its uses of a word or none; otherwise single ones.
    """
    counts = corpus.counts.copy()
    truth = random.choice([0, -1, -2], counts.shape[1], p=[0.9, 0.05, 0.05])
    kept = 2.0 ** (truth[counts.indices] * np.repeat(doses, np.diff(counts.indptr)))
    if whole_uses:
        counts.data *= random.random(counts.nnz) < kept
    else:
        counts.data = random.binomial(counts.data, kept)
    made = tw.Corpus.from_counts(counts, corpus.vocabulary, corpus.metadata, corpus.lengths)
    return made, pl.DataFrame({"term": corpus.terms, "truth": truth})


def plant(corpus, seed, trend, confounded):
    """The table of one round, with each word's `truth`. Confounded labels follow the real ones."""
    random = np.random.default_rng(seed)
    categories = corpus.metadata["label"].rank("dense").to_numpy()
    shares = random.uniform(0.2, 0.8, categories.max() + 1)[categories] if confounded else 0.5
    steps = 4 if trend else 1
    values = random.binomial(steps, shares, len(corpus))
    made, truth = thinned(corpus, values / steps, random, whole_uses=seed % 2 == 0)
    asked = {"along": values, "target": "rises"} if trend else {"groups": values, "target": 1}
    adjust = "C(label)" if confounded else None
    table = tw.keywords(made, **asked, adjust=adjust, cluster="none", keep_duplicates=True).table
    return table.join(truth.with_columns(pl.col("truth") / steps), "term")


def judge(tables):
    found = [table.filter(HOLDS) for table in tables]
    false = np.mean([(one["truth"] == 0).sum() / max(one.height, 1) for one in found])
    rows = pl.concat(tables).with_columns(
        covered=pl.col("truth").is_between("log_ratio_low", "log_ratio_high")
    )
    planted, others = (rows.filter((pl.col("truth") == 0) == null) for null in (False, True))
    return f"{false:.1%}; {planted['covered'].mean():.1%}, {others['covered'].mean():.1%}"


def crossing_clusters(seed):
    """Six speakers' lines in 200 episodes: the words found, without and with the episodes."""
    random = np.random.default_rng(seed)
    n_lines, n_words = 12_000, 1000
    speakers = random.choice(6, n_lines, p=[0.3, 0.25, 0.2, 0.12, 0.08, 0.05])
    episodes = random.integers(200, size=n_lines)
    habits = np.where(random.random((6, n_words)) < 0.05, 3, 1)
    rates = habits[speakers] * random.gamma(1, 1, (200, n_words))[episodes] / np.arange(10, 1010)
    lengths = random.lognormal(2.2, 0.7, (n_lines, 1))
    counts = random.poisson(lengths * rates / rates.sum(axis=1, keepdims=True))
    corpus = tw.Corpus.from_counts(counts, map(str, range(n_words)))
    results = (tw.keywords(corpus, groups=speakers, cluster=one) for one in (None, episodes))
    return [result.groups["overused"].sum() for result in results]


def main():
    corpora = {
        name: tw.Corpus.from_frame(frame, "text") for name, frame in labelled_texts().items()
    }
    questions = {
        "Groups": (False, False),
        "Groups, adjusted": (False, True),
        "Trend": (True, False),
        "Trend, adjusted": (True, True),
    }
    print_table(
        [
            {"Corpus": name}
            | {
                title: judge([plant(corpus, seed, *kind) for seed in range(ROUNDS)])
                for title, kind in questions.items()
            }
            for name, corpus in {**corpora, "poliblog5k": poliblog()}.items()
        ]
    )
    plain, clustered = np.sum([crossing_clusters(seed) for seed in range(3)], axis=0)
    print(f"\nDeclaring crossing clusters keeps {clustered} of {plain} keywords.")


if __name__ == "__main__":
    with tw.quiet():
        main()
