import io
import json

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from simulated import themed_texts

import termwise as tw


@pytest.fixture
def posts(tmp_path):
    texts, _ = themed_texts(np.random.default_rng(0), {"a": ["oak"], "b": ["cod", "eel"]})
    texts[6] += " zzyzx" * 60
    pl.DataFrame({"text": texts}).write_csv(tmp_path / "posts.csv")
    return tmp_path / "posts.csv"


def test_the_list_is_the_librarys(cli, posts, tmp_path):
    files = "--out", tmp_path / "all.parquet", "--save", tmp_path / "model"
    done = cli("terms", posts, "--top", 4, "--sort", "burstiness", "--format", "csv", *files)
    result = tw.terms(tw.read(posts))
    assert_frame_equal(pl.read_csv(io.StringIO(done.stdout)), result.top(4, "burstiness"))
    assert_frame_equal(pl.read_parquet(tmp_path / "all.parquet"), result.top(10_000, "burstiness"))
    assert tw.load(tmp_path / "model").vocabulary == result.corpus.vocabulary
    assert "length exponent" in done.stderr
    assert "Typical rate" in cli("terms", posts).stdout


def test_words_are_shown_beside_their_predictions(cli, posts):
    words = "--word", "OAK", "--word", "cod", "--word", "oak"
    assert cli("terms", posts, *words).stdout.count("Binomial") == 2
    rows = pl.DataFrame(json.loads(cli("terms", posts, *words, "--format", "json").stdout))
    assert dict(rows.group_by("term").agg(pl.sum("observed")).rows()) == {"oak": 120, "cod": 120}


def test_junk_in_a_single_document_is_found(cli, posts):
    done = cli("terms", posts, "--surprising", "--format", "csv")
    assert pl.read_csv(io.StringIO(done.stdout))["row", "term", "count"].row(0) == (7, "zzyzx", 60)
    assert "zzyzx zzyzx" in cli("terms", posts, "--surprising").stdout


def test_compare_lists_nine_models(cli, posts):
    rows = json.loads(cli("terms", posts, "--compare", "--format", "json").stdout)
    assert [row["model"] for row in rows] == tw.compare_models(tw.read(posts)).table[
        "model"
    ].to_list()
    assert len(rows) == 9
    assert "Poisson" in cli("terms", posts, "--compare").stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--word", "zebra"], "zebra"),
        (["--compare", "--surprising"], "Give one"),
        (["--compare", "--save", "model"], "without it"),
        (["--save", "posts.csv"], "is the input"),
        (["--save", "all.csv", "--out", "all.csv"], "same file"),
    ],
)
def test_bad_requests_get_one_message(cli, posts, monkeypatch, options, message):
    monkeypatch.chdir(posts.parent)
    before = posts.read_bytes()
    done = cli("terms", posts, *options)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert posts.read_bytes() == before
