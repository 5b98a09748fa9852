"""What the docstrings' examples may use: `tw`, `np`, `pl`, `corpus`, and the file posts.csv."""

import numpy as np
import polars as pl
import pytest

import termwise as tw

THEMES = {
    "Green": "climate forest river energy wind solar carbon wildlife",
    "Labour": "nurse hospital wage union worker pension doctor housing",
    "Tory": "tax business market trade growth budget bank enterprise",
}
COMMON = "the people of our country and we will plan for a future with government today"


@pytest.fixture(scope="session")
def posts():
    """180 invented posts: `text`, `party` and `year`. Each party favours its own theme."""
    random = np.random.default_rng(0)
    parties, texts = list(THEMES) * 60, []
    for party in parties:
        own, other = THEMES[party], THEMES[random.choice(list(THEMES))]
        sizes = {COMMON: 20, f"{own} ": 12, other: 4}
        words = [word for pool in sizes for word in random.choice(pool.split(), sizes[pool])]
        texts.append(" ".join(random.permutation(words)))
    years = random.integers(2010, 2021, len(texts))
    return pl.DataFrame({"text": texts, "party": parties, "year": years})


@pytest.fixture(autouse=True)
def _example_names(doctest_namespace, posts, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    posts.write_csv("posts.csv")
    doctest_namespace.update(tw=tw, np=np, pl=pl, corpus=tw.Corpus.from_frame(posts))
