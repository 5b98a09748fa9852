"""The options for reading, through the command line."""

import gzip
import io
import json
import sys
from dataclasses import fields
from pathlib import Path

import pytest

from termwise.cli.source import Source

CSV = "text,group,year\n" + "".join(
    f"the {words} 7,{group},{year}\n"
    for group, words in (("a", "Oak trees tree"), ("b", "tax cuts cut"))
    for year in (1989, 1990, 1991)
)


@pytest.fixture
def terms(cli, tmp_path):
    (tmp_path / "a.csv").write_text(CSV)

    def run(*options, path=tmp_path / "a.csv"):
        done = cli("keywords", path, "--by", "group", "--format", "json", *options)
        assert done.returncode == 0, done.stderr
        return {row["term"] for row in json.loads(done.stdout)}

    return run


def test_word_options(terms, tmp_path):
    (tmp_path / "stop.txt").write_text("oak\n")
    cleaned = ("--language", "en", "--no-numbers", "--stop-words", tmp_path / "stop.txt")
    assert terms(*cleaned) == {"tree", "tax", "cut"}
    assert terms(*cleaned, "--no-stem") == {"tree", "trees", "tax", "cut", "cuts"}
    assert "Oak" in terms("--tokens")
    assert "tax cuts" in terms("--ngrams", 2)
    assert terms("--max-terms", 3) <= {"the", "7", "cut"}


def test_standard_input(terms, monkeypatch):
    piped = io.BytesIO(gzip.compress(CSV.encode("utf-16")))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(piped))
    assert terms("--examples", 1, path="-") == terms()


def test_the_summary_counts_rows_that_where_leaves_out(cli, tmp_path):
    (tmp_path / "a.csv").write_text(CSV)
    done = cli("keywords", tmp_path / "a.csv", "--by", "group", "--where", "year >= 1990")
    assert "2 rows (excluded by --where)" in done.stderr


def test_bad_input_ends_with_one_message(cli, tmp_path):
    done = cli("keywords", tmp_path / "absent.csv", "--by", "group")
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)


def test_every_option_is_in_the_manual():
    docs = Path(__file__).parents[2] / "docs"
    manual = "".join(page.read_text() for page in docs.glob("*.md"))
    for option in (one for one in fields(Source) if one.name != "path"):
        assert f"`--{option.name.replace('_', '-')}" in manual


def test_several_texts_missing_values_and_extracted_columns(cli, tmp_path):
    rows = (
        f"{words},tree,{name}\n" for words, name in [("oak", "a1"), ("tax", "b1"), ("x", "b2")] * 3
    )
    (tmp_path / "a.csv").write_text("title,body,name\n" + "".join(rows))
    options = ["--text", "title", "--text", "body", "--missing", "x", "--format", "json"]
    done = cli(
        "keywords", tmp_path / "a.csv", "--extract", "name=(?P<side>.)", "--by", "side", *options
    )
    assert {row["term"] for row in json.loads(done.stdout)} == {"oak", "tax", "tree"}
