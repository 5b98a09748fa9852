"""`python -m benchmarks.calibration [SHUFFLES]`: keywords found where there are none to find."""

import math
import re
import sys

import numpy as np
from scipy import sparse

import termwise as tw
from benchmarks.corpora import labelled_texts, poliblog
from benchmarks.tables import print_table
from termwise.keyness.check import discoveries
from termwise.keyness.comparison import compare
from termwise.keyness.units import Labelling

CUTS = (3, 30)


def clusters_of(corpus):
    """Authors where there are enough; otherwise runs of documents that share a real label."""
    metadata = corpus.metadata
    if "author" in metadata.columns and metadata["author"].n_unique() > 20:
        return metadata["author"].rank("dense").to_numpy().astype(int) - 1
    place = metadata["label"].rank("ordinal").to_numpy().astype(int) - 1
    return place // max(5, len(corpus) // 200)


def designs(corpus):
    """Each design takes a generator, and gives a corpus, groups and clusters."""
    n, clusters = len(corpus), clusters_of(corpus)
    n_clusters = clusters.max() + 1

    def dealt(*bounds):
        return lambda random: (
            corpus,
            np.searchsorted(bounds, random.permutation(n), "right"),
            None,
        )

    def one_side_cut(share):
        both = whole_and_cut(corpus, share)

        def design(random):
            side = random.permutation(len(both) // 2) % 2
            return both, np.append(np.where(side, -1, 0), np.where(side, 1, -1)), None

        return design

    def crossing(n_groups):
        def design(random):
            # Each cluster writes in two of the groups, mostly in one.
            homes = random.permutation(n_clusters) % n_groups
            away = (homes + random.integers(1, n_groups, size=n_clusters)) % n_groups
            return (
                corpus,
                np.where(random.random(n) < 0.7, homes[clusters], away[clusters]),
                clusters,
            )

        return design

    shares = [0.3, 0.25, 0.2, 0.12, 0.08, 0.05]
    return {
        "halves": dealt(n // 2),
        "5% group": dealt(n // 20),
        "20 groups": dealt(*np.arange(1, 20) * n // 20),
        "uneven": dealt(6, 12, 24, 54, 54 + n // 4),
        **{f"cut to 1/{share}": one_side_cut(share) for share in CUTS},
        "by cluster": lambda random: (
            corpus,
            random.permutation(n_clusters)[clusters] % 2,
            clusters,
        ),
        "crossing 2": crossing(2),
        "crossing 3": crossing(3),
        "crossing, 10%": lambda random: (corpus, (random.random(n) < 0.1).astype(int), clusters),
        "crossing 6": lambda random: (corpus, random.choice(6, n, p=shares), clusters),
    }


def whole_and_cut(corpus, share):
    """A corpus of every document whole, and then of every one cut to 1/`share`."""
    random = np.random.default_rng(0)
    if not corpus.has_texts:  # counts have no order, so keep a random share of the words
        cut = corpus.counts.copy()
        cut.data = random.binomial(cut.data, 1 / share)
        kept = cut.sum(axis=1).A1 > 0
        counts = sparse.vstack([corpus.counts[kept], cut[kept]])
        return tw.Corpus.from_counts(counts, corpus.vocabulary)
    whole, cut = [], []
    for text in corpus.texts(np.arange(len(corpus))):
        if words := re.findall(r"[^\W_]+", text):
            # A window at a random place, wrapping round: openings have words of their own.
            start = random.integers(len(words))
            whole.append(" ".join(words))
            cut.append(" ".join((words * 2)[start : start + math.ceil(len(words) / share)]))
    both = tw.Corpus.from_texts(whole + cut, clean=False, keep_duplicates=True)
    assert len(both) == 2 * len(whole)
    return both


def any_found(design, seed):
    corpus, groups, clusters = design(np.random.default_rng(seed))
    labelling = Labelling(groups, np.arange(groups.max() + 1), clusters)
    return np.array(discoveries([compare([corpus], labelling)])) > 0


def main(shuffles):
    corpora = {
        name: tw.Corpus.from_frame(frame, "text") for name, frame in labelled_texts().items()
    }
    everything = []

    def cell(design):
        everything.append(np.mean([any_found(design, seed) for seed in range(shuffles)], axis=0))
        return "{:.0%} / {:.0%}".format(*everything[-1])

    print_table(
        {"Corpus": name} | {title: cell(design) for title, design in designs(corpus).items()}
        for name, corpus in {**corpora, "poliblog5k": poliblog()}.items()
    )
    print("\nPooled: termwise {:.1%}, G2 {:.1%}".format(*np.mean(everything, axis=0)))


if __name__ == "__main__":
    with tw.quiet():
        main(int(sys.argv[1]) if len(sys.argv) > 1 else 100)
