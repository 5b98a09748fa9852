"""`python -m benchmarks.replication`: do a group's top ten words hold up in unseen documents?"""

import numpy as np
import polars as pl
from sklearn.metrics import average_precision_score

import termwise as tw
from benchmarks.harness import DATA
from benchmarks.tables import print_table

SPLITS = 3
METHODS = ["loglog", "g2", "log-odds", "counts"]
MIN_DOCUMENTS = 60  # in a group that is judged


def corpora():
    """Frames of `text` and `label`, with the `speaker` where there is one."""

    def labelled(name, label):
        return pl.read_parquet(DATA / f"{name}.parquet").select("text", label=label)

    week = pl.col("date").str.extract(r"(\d+/\d+/\d+)").str.to_date("%Y/%m/%d").dt.strftime("%G-%V")
    commons = tw.read(DATA / "commons.csv.xz", keep_duplicates=True)
    return {
        "newsgroups": labelled("newsgroups", "group"),
        "de_10kgnad": labelled("de_10kgnad", "category"),
        "banking77": labelled("banking77", "intent"),
        "health_tweets by account": labelled("health_tweets", "account"),
        "news_articles by outlet": labelled(
            "news_articles", pl.col("link").str.extract("//([^/]+)")
        ),
        "news_articles by week": labelled("news_articles", week),
        "commons": commons.metadata.select(
            "speaker", text=pl.Series(commons.texts(np.arange(len(commons)))), label="party"
        ),
    }


def halves(frame, seed):
    """Two corpora; the second, which judges, keeps every word."""
    frame = frame.drop_nulls(["text", "label"])
    first = np.random.default_rng(seed).permutation(frame.height) < frame.height // 2
    return (
        tw.Corpus.from_frame(frame.filter(first), "text"),
        tw.Corpus.from_frame(frame.filter(~first), "text", min_documents=1),
    )


def judge(top, unseen, groups):
    """The share of listed words that replicate, and the mean average precision of the lists."""
    present, labels = (unseen.counts > 0).tocsc(), unseen.metadata["label"].to_numpy()
    places = {word: place for place, word in enumerate(unseen.vocabulary)}
    lengths, figures = unseen.lengths, []
    for group in groups:
        inside, words = labels == group, top.filter(group=group)["term"]
        holds = present[:, [places[word] for word in words if word in places]].toarray()
        own, other = holds[inside].sum(axis=0), holds[~inside].sum(axis=0)
        twice = own / lengths[inside].sum() >= 2 * other / lengths[~inside].sum()
        found = average_precision_score(inside, holds.sum(axis=1) / np.sqrt(lengths))
        figures.append((np.sum((own >= 2) & twice) / 10, found))
    return np.mean(figures, axis=0)


def measure(frame):
    sizes = frame["label"].drop_nulls().value_counts()
    groups = sizes.filter(pl.col("count") >= MIN_DOCUMENTS)["label"]
    figures = []
    for seed in range(SPLITS):
        seen, unseen = halves(frame, seed)
        tops = (tw.keywords(seen, "label", method=method).top(10) for method in METHODS)
        figures.append([judge(top, unseen, groups) for top in tops])
    return np.mean(figures, axis=0)


def main():
    rows = {name: measure(frame) for name, frame in corpora().items()}
    rows["Mean"] = np.mean(list(rows.values()), axis=0)
    cells = {name: [f"{a:.1%} / {b:.3f}" for a, b in row] for name, row in rows.items()}
    print_table(
        [{"Corpus": name, **dict(zip(METHODS, row, strict=True))} for name, row in cells.items()]
    )


if __name__ == "__main__":
    with tw.quiet():
        main()
