"""Debris on one side of a comparison is no finding. On real corpora, little else goes."""

import numpy as np
import polars as pl
import pytest

import termwise as tw

DEBRIS = {
    "entities": lambda text, n: text.replace("'", "&#39;") + " &amp;#x200B; &quot;",
    "html": lambda text, n: f'<p class="lead">{text}</p><br /><span>&nbsp;</span>',
    "mojibake": lambda text, n: text.replace("'", "’").encode().decode("cp1252"),
    "escapes": lambda text, n: text.replace("é", "<U+00E9>") + " <ed><U+00A0><U+00BD>",
    "addresses": lambda text, n: f"RT @club_{n % 3}: {text} https://t.co/{n} ann@example.org",
    "notice": lambda text, n: f"{text}. © {2015 + n % 5} Examplia Press Ltd. All rights reserved.",
    "vowel marks": lambda text, n: text.replace("كتاب", "كِتَـاب"),
    "broken words": lambda text, n: text.replace("orchard", "or-\nchard"),
}


@pytest.mark.parametrize("kind", DEBRIS)
def test_a_messy_side_has_the_counts_of_a_clean_one(kind):
    words = ["isn't", "café", "كتاب", "orchard", *(f"w{n}" for n in range(30))]
    texts = [" ".join(row) for row in np.random.default_rng(0).choice(words, (60, 25))]
    messy = [DEBRIS[kind](text, n) if n % 2 else text for n, text in enumerate(texts)]
    found, clean = tw.Corpus.from_texts(messy), tw.Corpus.from_texts(texts)
    assert found.vocabulary == clean.vocabulary
    assert (found.counts != clean.counts).nnz == 0
    assert found.lengths.tolist() == clean.lengths.tolist()


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("commons.csv.xz", "text"),
        ("banking77.parquet", "text"),
        ("gadarian.csv", "open.ended.response"),
    ],
)
def test_clean_corpora_lose_under_one_word_in_a_hundred(shared, file, text):
    path = shared / "data" / file
    whole = tw.read(path, text, clean=False, keep_duplicates=True)
    assert tw.read(path, text).lengths.sum() > 0.99 * whole.lengths.sum()


def test_no_debris_leads_the_lists_of_tweets(shared):
    corpus = tw.read(shared / "data" / "health_tweets.parquet")
    top = tw.keywords(corpus, "account").top(10)
    debris = r"^(?:rt|amp|https?|com|ly|goodhealth|cynthiasass)$|@|\w\w\.\w\w"
    assert top.height == 160
    assert top.filter(pl.col("term").str.contains(debris)).is_empty()


def test_no_share_button_leads_the_lists_of_outlets(shared):
    outlets = {"link": r"//(?P<outlet>[^/]+)"}
    corpus = tw.read(shared / "data" / "news_articles.parquet", "text", extract=outlets)
    top = set(tw.keywords(corpus, "outlet").top(10)["term"])
    assert {"dw", "dpa"} <= top
    assert not top & {"stumble", "digg", "newsvine", "permalink", "whatsapp", "source", "slide"}
