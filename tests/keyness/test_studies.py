"""Tags, collocates and dictionaries, from texts to keywords."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import termwise as tw
from termwise.base import limits

THEMES = {name: [f"{name}{n}" for n in range(10)] for name in ("trade", "china", "sport")}
COMMON = [f"word{n}" for n in range(150)]
LISTS = {"Trade": ["trade*"], "Cuts": ["tax cut"], "Filler": ["word1*"]}


@pytest.fixture(scope="module")
def posts():
    """Trade mostly comes with China. Left says "tax rise" and right "tax cut", and each uses the
    other's word away from "tax"."""
    random, rows = np.random.default_rng(0), []
    for n, tags in enumerate(["trade;china"] * 3 + ["trade", "china"] + ["sport"] * 3):
        for side, near, far in [("left", "rise", "cut"), ("right", "cut", "rise")] * 40:
            own = [random.choice(THEMES[tag], 4) for tag in tags.split(";")]
            words = random.permutation([*np.concatenate(own), *random.choice(COMMON, 30)])
            rows.append((f"{far} {' '.join(words)} tax {near}", tags, side, n))
    return pl.DataFrame(rows, ["text", "tags", "side", "n"], orient="row")


@pytest.fixture(scope="module")
def corpus(posts):
    return tw.Corpus.from_frame(posts)


def holding(result, group):
    rows = result.table.filter(pl.col("q_value") <= 0.05, pl.col("log_ratio") > 0, group=group)
    return set(rows["term"])


def test_a_tag_gets_its_own_words_and_not_its_companion_s(corpus):
    result = tw.keywords(corpus, tags="tags")
    for tag, words in THEMES.items():
        assert set(result.top(5).filter(group=tag)["term"]) <= set(words) <= holding(result, tag)
    assert not holding(result, "trade") & set(THEMES["china"])
    plain = tw.keywords(corpus, groups=corpus.metadata["tags"].str.contains("trade"))
    assert holding(plain, "true") >= set(THEMES["china"])


def test_groups_differ_near_a_word_that_do_not_differ_overall(corpus):
    assert holding(tw.keywords(corpus, near="tax", window=1), "near tax") >= {"rise", "cut"}
    result = tw.keywords(corpus, "side", near="tax")
    assert (holding(result, "left"), holding(result, "right")) == ({"rise"}, {"cut"})
    assert not holding(tw.keywords(corpus, "side"), "left")


def test_one_text_cannot_make_a_collocate(posts):
    texts = [*posts["text"], " ".join(f"tax haven {n}" for n in range(50))]
    result = tw.keywords(tw.Corpus.from_texts(texts, min_documents=1), near="tax")
    assert result.table.filter(term="haven")["count"][0] == 50
    assert "haven" not in holding(result, "near tax")


def test_a_list_s_rate_is_a_share_of_all_words(posts, corpus):
    result = tw.keywords(tw.Corpus.from_frame(posts, dictionary=LISTS), "side")
    assert (holding(result, "left"), holding(result, "right")) == (set(), {"Cuts"})
    words = corpus.lengths[corpus.metadata["side"] == "right"].sum()
    assert result.table.filter(group="right", term="Cuts")["rate"][0] == pytest.approx(320 / words)
    lines = [line.split() for line in repr(result).splitlines()[3:9]]
    assert [line[-1] for line in lines] == ["less", "more", "no", "no", "no", "no"]
    assert lines[1][:4] == ["right", "320", "320", f"{320_000 / words:.2f}"]


def tables(read):
    corpus = read()
    yield corpus.concordance("tax cut").table
    yield tw.keywords(corpus, tags="tags").table
    yield tw.keywords(corpus, near="tax").table
    yield (result := tw.keywords(corpus, "side", near="tax")).table
    yield result.examples("cut", "right")
    yield tw.keywords(read(dictionary=LISTS), "side").table


@pytest.mark.parametrize("on_dask", [False, True])
def test_streams_and_clusters_give_the_same_tables(posts, tmp_path, monkeypatch, request, on_dask):
    expected = list(tables(lambda **options: tw.Corpus.from_frame(posts, **options)))
    monkeypatch.setattr(limits, "BATCH_BYTES", 30_000)
    monkeypatch.setattr(limits, "MEMORY_BYTES", 5000)
    posts.write_parquet(path := tmp_path / "posts.parquet", row_group_size=100)
    client = request.getfixturevalue("client") if on_dask else None
    found = tables(lambda **options: tw.read(path, client=client, **options))
    for one, other in zip(found, expected, strict=True):
        assert_frame_equal(one, other)


@pytest.fixture
def client():
    distributed = pytest.importorskip("distributed")
    with distributed.Client(n_workers=1, host="127.0.0.1", dashboard_address=None) as client:
        yield client


@pytest.mark.parametrize(
    "options",
    ["--tags tags", "--near tax", "--near tax --by side", "--by side --dictionary a.json"],
)
def test_each_can_be_checked_exported_and_reported(cli, posts, tmp_path, monkeypatch, options):
    monkeypatch.chdir(tmp_path)
    posts.write_csv("a.csv")
    (tmp_path / "a.json").write_text('{"Cuts": ["tax cut"], "Trade": ["trade*"]}')
    outputs = "--check --examples 1 --out a.docx --report a.html"
    done = cli("keywords", "a.csv", *options.split(), *outputs.split())
    assert done.returncode == 0, done.stderr
    assert "pure noise" in done.stdout and "«" in done.stdout
    assert (tmp_path / "a.docx").exists() and (tmp_path / "a.html").exists()
