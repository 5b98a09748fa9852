import json

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import termwise as tw

TEXTS = [
    "Taxes rose, and the tax cut failed.\nA\tTAX?",
    "",
    "No café tax. Cut it; taxi drivers cut taxes",
    "covid-19 and Covid 19, but not covid",
]


@pytest.fixture(scope="module")
def corpus():
    metadata = {"name": list("abcd"), "word": [4, 3, 2, 1]}
    return tw.Corpus.from_texts(TEXTS, metadata, id="name", min_documents=1)


def test_each_use_comes_with_its_context_and_metadata(corpus):
    table = corpus.concordance("Tax", window=2).table
    assert table.columns == ["row", "id", "left", "word", "right", "word (metadata)"]
    assert table.rows() == [
        (1, "a", "and the", "tax", "cut failed", 4),
        (1, "a", "failed. A", "TAX", "?", 4),
        (3, "c", "No café", "tax", ". Cut it", 2),
    ]


@pytest.mark.parametrize(
    "word, found",
    [
        ("tax*", ["Taxes", "tax", "TAX", "tax", "taxi", "taxes"]),
        ("tax cut", ["tax cut"]),
        ("tax* dr*", ["taxi drivers"]),
        ("CAFÉ", ["café"]),
        ("covid-19", ["covid-19", "Covid 19"]),
    ],
)
def test_phrases_and_prefixes(corpus, word, found):
    assert corpus.concordance(word).table["word"].to_list() == found


def test_contexts_sort_by_their_nearest_words(corpus):
    assert corpus.concordance("tax", 1, "left").table["left"].to_list() == ["A", "café", "the"]
    by_two = corpus.concordance("cut", 1, "name,right").table
    assert by_two["right"].to_list() == ["failed", "it", "taxes"]


def test_stop_words_and_rare_words_can_be_looked_up():
    corpus = tw.Corpus.from_texts(TEXTS, language="en")
    assert [len(corpus.concordance(word)) for word in ("and", "taxi", "taxing")] == [2, 1, 5]


@pytest.mark.parametrize(
    "word, message",
    [("taxx", "Did you mean 'tax'"), ("cut tax cut", "No text has"), (["tax"], "one word")]
    + [(word, "Cannot search") for word in ("", "*", "*es", "t*x", ":D", "100%")],
)
def test_a_search_that_finds_nothing_says_why(corpus, word, message):
    with pytest.raises(tw.TermwiseError, match=message):
        corpus.concordance(word)


PIECES = ["tax", "Taxes", "the", "cut", "é", "港", ",", "-\n", "\n\n", "@a", "cut the tax " * 3]


@given(
    st.lists(st.lists(st.sampled_from(PIECES)).map(" ".join), max_size=12),
    st.sampled_from([{}, {"language": "en"}, {"segment": 3}, {"tokenizer": str.split}]),
    st.integers(1, 2),
)
def test_rows_equal_the_count_in_each_document(texts, options, ngrams):
    corpus = tw.Corpus.from_texts(["tax", *texts], min_documents=1, ngrams=ngrams, **options)
    counts = corpus.counts.toarray()
    for place, term in list(enumerate(corpus.vocabulary))[-4:]:
        rows = corpus.concordance(term).table["row"].to_list()
        assert rows == corpus.rows.repeat(counts[:, place]).tolist()


def test_repeats_are_listed_once_as_they_are_counted():
    footer = "sent from my phone so please excuse any typing mistakes"
    texts = [f"message number {n} says {n * 7}. {footer}" for n in range(9)] + ["a phone " * 5] * 3
    assert len(tw.Corpus.from_texts(texts).concordance("phone")) == 1 + 5
    assert len(tw.Corpus.from_texts(texts, keep_duplicates=True).concordance("phone")) == 9 + 15


def test_the_command_aligns_every_line_and_exports_them(cli, tmp_path):
    texts = [f"{'長い' * (n % 4)} {n} the \x1b[2J port {n}" for n in range(30)]
    pl.DataFrame({"text": texts, "side": "north"}).write_csv(tmp_path / "a.csv")
    done = cli("concordance", tmp_path / "a.csv", "port", "--out", tmp_path / "uses.parquet")
    lines = done.stdout.splitlines()[2:]
    assert len(lines) == pl.read_parquet(tmp_path / "uses.parquet").height == 30
    assert len({line.index("port") + 2 * line.count("長") for line in lines}) == 1
    assert "north" in lines[0] and "\x1b" not in done.stdout
    done = cli("concordance", tmp_path / "a.csv", "port", "--format", "json", "--top", 3)
    assert [line["right"] for line in json.loads(done.stdout)] == ["0", "1", "2"]
