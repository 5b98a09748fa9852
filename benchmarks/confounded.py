"""`python -m benchmarks.confounded [DRAWS]`: labels and numbers that depend on a corpus's true
category, and on nothing else. With the category held equal, no word should hold."""

import sys

import numpy as np

import termwise as tw
from benchmarks.corpora import labelled_texts
from benchmarks.tables import print_table

CORPORA = ["newsgroups", "de_10kgnad", "banking77"]
MAX_DOCUMENTS = 2000


def designs(categories):
    """Each design takes a generator, and gives arguments for `keywords`."""
    n, k = len(categories), categories.max() + 1
    # Runs of up to five documents of one category
    places = np.argsort(np.argsort(categories, kind="stable"))
    _, first, clusters = np.unique(places // 5 * k + categories, True, True)

    def groups(random, shares, among=categories):
        return {"groups": random.random(len(among)) < shares[among], "target": True}

    def by_cluster(arguments, name):
        return arguments | {name: arguments[name][clusters], "cluster": clusters}

    def number(random, among=categories, spreads=1.0):
        return random.normal(size=k)[among] + spreads * random.normal(size=len(among))

    return {
        "even groups": lambda r: groups(r, r.uniform(0.1, 0.9, k)),
        "5% group": lambda r: groups(r, 0.05 * r.exponential(size=k)),
        "by cluster": lambda r: by_cluster(
            groups(r, r.uniform(0.1, 0.9, k), categories[first]), "groups"
        ),
        "crossing": lambda r: groups(r, r.uniform(0.1, 0.9, k)) | {"cluster": clusters},
        "number": lambda r: {"along": number(r)},
        "skewed": lambda r: {"along": np.exp(number(r) * r.uniform(0.5, 1.2))},
        "unequal variances": lambda r: {
            "along": number(r, spreads=r.lognormal(0, 0.7, k)[categories])
        },
        "number, by cluster": lambda r: by_cluster(
            {"along": number(r, categories[first])}, "along"
        ),
        "number, crossing": lambda r: {"along": r.normal(size=n) + number(r), "cluster": clusters},
    }


def any_found(corpus, arguments):
    """With the category held equal, and without."""
    results = (tw.keywords(corpus, **arguments, adjust=one) for one in ("label", None))
    return [
        (result.groups["overused"] + result.groups["underused"]).sum() > 0 for result in results
    ]


def main(draws):
    everything, frames = [], labelled_texts()

    def row(name):
        frame = frames[name].sample(min(frames[name].height, MAX_DOCUMENTS), seed=0)
        corpus, cells = tw.Corpus.from_frame(frame, "text"), {"Corpus": name}
        categories = corpus.metadata["label"].rank("dense").to_numpy().astype(int) - 1
        for title, design in designs(categories).items():
            found = [any_found(corpus, design(np.random.default_rng(s))) for s in range(draws)]
            everything.append(np.mean(found, axis=0))
            cells[title] = "{:.0%} / {:.0%}".format(*everything[-1])
        return cells

    print_table(map(row, CORPORA))
    print("\nPooled: adjusted {:.1%}, unadjusted {:.1%}".format(*np.mean(everything, axis=0)))


if __name__ == "__main__":
    with tw.quiet():
        main(int(sys.argv[1]) if len(sys.argv) > 1 else 100)
