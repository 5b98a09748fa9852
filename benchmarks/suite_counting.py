"""Reading and counting, beside CountVectorizer: other scripts, phrases, and each file format.

The Russian and Chinese texts are Debian's fortunes-ru and fortunes-zh.
"""

import pandas as pd
import polars as pl
from icu4py.breakers import WordBreaker
from sklearn.feature_extraction.text import CountVectorizer

import termwise as tw
from benchmarks.corpora import NEWSGROUPS, fortunes, grown_newsgroups, simulated
from benchmarks.harness import DATA, SCRATCH, call, race, termwise


def icu_words(text):
    return [word for word in WordBreaker(text, "zh") if word.isalnum()]


def race_texts(task, texts, ngrams=1, peer_name="CountVectorizer", **peer_options):
    if not texts:
        print(f"| {task} | not installed | | |")
        return
    peer = CountVectorizer(min_df=2, ngram_range=(1, ngrams), **peer_options)
    race(
        f"{task} ({sum(len(text.encode()) for text in texts) / 1e6:.0f} MB)",
        call(lambda: tw.Corpus.from_texts(texts, ngrams=ngrams).counts),
        call(lambda: peer.fit_transform(texts)),
        peer_name,
        repeats=1 if len(texts) * ngrams > 30_000 else 3,
    )


def run():
    posts = pl.read_parquet(NEWSGROUPS)
    english = posts["text"].to_list()
    german = pl.read_parquet(DATA / "de_10kgnad.parquet")["text"].to_list()
    race_texts("Counting, English", english)
    race_texts("Counting, English bigrams", english, ngrams=2)
    race_texts("Counting, German", german)
    race_texts("Counting, German bigrams", german, ngrams=2)
    race_texts("Counting, Russian", fortunes("ru/*")["text"].to_list())
    # On its own CountVectorizer takes each Chinese clause for a word.
    segmented = {"tokenizer": icu_words, "token_pattern": None}
    race_texts(
        "Counting, Chinese",
        fortunes("chinese")["text"].to_list(),
        1,
        "CountVectorizer + ICU",
        **segmented,
    )

    tweets = DATA / "health_tweets.parquet"
    race(
        "`read`, health_tweets, cleaned",
        call(lambda: tw.read(tweets).counts),
        call(lambda: CountVectorizer(min_df=2).fit_transform(pd.read_parquet(tweets)["text"])),
        "pandas + CountVectorizer, not cleaned",
    )
    line = ("keywords", simulated(300), "--by", "group")
    race(
        "`keywords`, 300 MB of clean text",
        termwise(*line),
        termwise(*line, "--no-clean", "--keep-duplicates"),
        "termwise without cleaning or the search for repeats",
        repeats=2,
    )

    SCRATCH.mkdir(exist_ok=True)
    posts.write_csv(csv := SCRATCH / "newsgroups.csv")
    race(
        "`read`, newsgroups as CSV",
        call(lambda: tw.read(csv)),
        call(lambda: CountVectorizer(min_df=2).fit_transform(pd.read_csv(csv)["text"].fillna(""))),
        "pandas + CountVectorizer",
        repeats=1,
    )
    grown = grown_newsgroups(10)
    for ending, write in (("csv", "sink_csv"), ("jsonl", "sink_ndjson")):
        if not (copy := grown.with_suffix(f".{ending}")).exists():
            getattr(pl.scan_parquet(grown), write)(copy)
    for ending in ("parquet", "csv", "jsonl"):
        path = grown.with_suffix(f".{ending}")
        race(f"`read`, newsgroups × 10 as .{ending}", call(lambda path=path: tw.read(path)))
