"""The figures of docs/concordance.md and docs/tags.md: python -m benchmarks.collocates_and_tags"""

import numpy as np
import polars as pl

import termwise as tw
from benchmarks.corpora import NEWSGROUPS
from benchmarks.harness import DATA

DRAWS = 20
PAIRS = [
    ("sci.space", "rec.sport.hockey"),
    ("rec.autos", "sci.crypt"),
    ("comp.graphics", "soc.religion.christian"),
    ("sci.med", "talk.politics.mideast"),
    ("comp.sys.mac.hardware", "comp.sys.ibm.pc.hardware"),
    ("rec.sport.baseball", "rec.sport.hockey"),
]


def holding(result):
    return int(result.groups.select(pl.col("overused") + pl.col("underused")).to_series().sum())


def with_node(texts, uses, random):
    """Put an invented word at random places, so that no word is truly near it."""
    words = [text.split(" ") for text in texts]
    sizes = np.array([len(one) for one in words])
    for text in random.choice(len(words), uses, p=sizes / sizes.sum()):
        words[text].insert(random.integers(len(words[text]) + 1), "zzznode")
    return pl.Series("text", [" ".join(one) for one in words])


def collocates_in_noise():
    speeches = tw.read(DATA / "commons.csv.xz")
    frames = {
        "Speeches, by speaker": speeches.metadata.select(
            "speaker", text=pl.Series(speeches.texts(range(len(speeches))))
        ),
        "Posts": pl.read_parquet(NEWSGROUPS).select("text").sample(1500, seed=0),
        "Tweets": pl.read_parquet(DATA / "health_tweets.parquet").select("text").head(10_000),
    }
    print(f"| Texts | Uses | Draws of {DRAWS} with any collocate |\n| --- | --- | --- |")
    for name, frame in frames.items():
        for uses in 50, 1000:
            random, found = np.random.default_rng(0), 0
            for _ in range(DRAWS):
                planted = frame.with_columns(with_node(frame["text"], uses, random))
                # The new word would break up repeats, whose words would then count only near it.
                corpus = tw.Corpus.from_frame(planted, keep_duplicates=True)
                found += holding(tw.keywords(corpus, near="zzznode")) > 0
            print(f"| {name} | {uses} | {found} |", flush=True)


def joined(posts, a, b, others):
    """Three in four of a's posts are joined to one of b's, and have both tags."""
    own, theirs = (posts.filter(group=name)["text"].to_list() for name in (a, b))
    rows = [(f"{x}\n\n{y}", f"{a};{b}") for x, y in zip(own[:600], theirs, strict=False)]
    rows += [(text, a) for text in own[600:800]] + [(text, b) for text in theirs[600:700]]
    rows += posts.filter(pl.col("group").is_in(others)).select("text", "group").rows()
    return tw.Corpus.from_frame(pl.DataFrame(rows, ["text", "tags"], orient="row"), "text")


def top(result, group, n):
    return set(result.top(n).filter(group=group)["term"])


def borrowed_words():
    posts = pl.read_parquet(NEWSGROUPS).sample(fraction=1, shuffle=True, seed=0)
    others = ["misc.forsale", "talk.politics.guns", "rec.motorcycles", "sci.electronics"]
    print("| A | B | B's top ten in A's top fifteen | Without tags | A's own ten kept |")
    print("| --- | --- | --- | --- | --- |")
    for a, b in PAIRS:
        apart = posts.filter(pl.col("group").is_in([a, b, *others]))
        truth = tw.keywords(tw.Corpus.from_frame(apart, "text"), "group")
        corpus = joined(posts, a, b, others)
        tagged = top(tw.keywords(corpus, tags="tags"), a, 15)
        has_a = corpus.metadata["tags"].str.starts_with(a).replace_strict({True: a, False: "rest"})
        plain = top(tw.keywords(corpus, groups=has_a), a, 15)
        of_a, of_b = top(truth, a, 10), top(truth, b, 10)
        print(f"| {a} | {b} | {len(tagged & of_b)} | {len(plain & of_b)} | {len(tagged & of_a)} |")


def tags_in_noise():
    """A tag is given at random, far more often within one newsgroup. It has no words of its own."""
    groups = [name for pair in PAIRS[:2] for name in pair]
    posts = pl.read_parquet(NEWSGROUPS).filter(pl.col("group").is_in(groups)).sample(1500, seed=0)
    corpus, random = tw.Corpus.from_frame(posts, "text"), np.random.default_rng(0)
    labels, found, plain = corpus.metadata["group"].to_numpy(), 0, 0
    for _ in range(DRAWS):
        has = random.random(len(labels)) < np.where(labels == groups[0], 0.6, 0.07)
        tags = np.where(has, labels + ";extra", labels).tolist()
        found += holding(tw.keywords(corpus, tags=tags, target="extra")) > 0
        plain += holding(tw.keywords(corpus, groups=has)) > 0
    print(f"Draws of {DRAWS} with a keyword for an empty tag: {found}; without tags, {plain}.")


if __name__ == "__main__":
    with tw.quiet():
        borrowed_words()
        tags_in_noise()
        collocates_in_noise()
