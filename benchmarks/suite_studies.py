"""Concordances, collocates, dictionaries and tags as whole processes; and writing .xlsx."""

from pathlib import Path

import numpy as np
import polars as pl

import termwise as tw
from benchmarks.corpora import NEWSGROUPS
from benchmarks.harness import SCRATCH, call, process, race, termwise
from termwise.io.export import write_table

PEER = Path(__file__).with_name("peer_studies.py")


def dictionary_file(corpus, lists=70, entries=6000):
    """Common words, a third of them as prefixes, each in two lists: about the size of LIWC's."""
    common = corpus.terms[np.argsort(-corpus.counts.getnnz(axis=0), kind="stable")]
    words = common.filter(common.str.contains("^[a-z]{2,}$"))[:entries]
    names = [f"{n}\tlist{n}" for n in range(1, lists + 1)]
    lines = [
        f"{word}{'*' * (n % 3 == 0 and len(word) > 4)}\t{n % lists + 1}\t{n // 7 % lists + 1}"
        for n, word in enumerate(words)
    ]
    path = SCRATCH / "lists.dic"
    path.write_text("\n".join(["%", *names, "%", *lines]))
    return path


def tagged_file():
    """Each post is joined to one of another newsgroup, and has both as its tags."""
    posts = pl.read_parquet(NEWSGROUPS).sample(fraction=1, shuffle=True, seed=0)
    pairs = posts.group_by(pl.int_range(pl.len()) // 2, maintain_order=True).agg(
        pl.col("text").str.join("\n\n"), tags=pl.col("group").unique().sort().str.join(";")
    )
    path = SCRATCH / "tagged.parquet"
    pairs.select("text", "tags").write_parquet(path)
    return path


def run():
    SCRATCH.mkdir(exist_ok=True)
    corpus = tw.read(NEWSGROUPS)
    lists, tagged = dictionary_file(corpus), tagged_file()
    for task, arguments, job, peer in [
        ("Concordance", ["concordance", NEWSGROUPS, "god"], "concordance", "NLTK"),
        ("Collocates", ["keywords", NEWSGROUPS, "--near", "god"], "near", "Counter and NLTK"),
        (
            "70 lists",
            ["keywords", NEWSGROUPS, "--by", "group", "--dictionary", lists],
            "dictionary",
            "liwc, counts only",
        ),
        ("20 tags", ["keywords", tagged, "--tags", "tags"], "tags", "tomotopy, 20 sweeps"),
    ]:
        theirs = process(PEER, job, arguments[1], arguments[-1])
        race(f"{task}, 31 MB", termwise(*arguments), theirs, peer, repeats=1)

    table = tw.keywords(corpus, "group").table
    finite = table.with_columns(pl.col(pl.Float64).replace([np.inf, -np.inf], None))
    ours = call(lambda: write_table(table, SCRATCH / "ours.xlsx"))
    theirs = call(lambda: finite.write_excel(SCRATCH / "theirs.xlsx"))
    race(f".xlsx of {table.height:,} rows", ours, theirs, "Polars with XlsxWriter", repeats=1)
