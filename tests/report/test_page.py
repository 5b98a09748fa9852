import base64
import json
import re
import zlib

import numpy as np
import polars as pl
import pytest

import termwise as tw
from termwise.report.pages import keyword_rows, lookup


def everything_in(path):
    html = path.read_text("utf-8")
    packed = re.search(r'id="payload">([^<]*)', html)[1]
    return html.replace(packed, zlib.decompress(base64.b64decode(packed)).decode())


COMMANDS = [
    "keywords posts.csv --by place",
    "terms posts.csv",
    "terms posts.csv --compare",
    "label model.csv",
    "label model.csv --corpus posts.csv",
    "topics posts.csv -k 3 --prevalence place --tolerance 0.01",
    "topics posts.csv -k 2,3 --tolerance 0.01",
]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_writes_a_page_that_keeps_the_rest_private(
    cli, visit, posts, topics, tmp_path, command
):
    posts.write_csv(tmp_path / "posts.csv")
    lines = [topics.vocabulary, *topics.topic_word.tolist()]
    model = "\n".join(",".join(map(str, line)) for line in lines)
    (tmp_path / "model.csv").write_text(model, "utf-8")
    arguments = [tmp_path / one if one.endswith(".csv") else one for one in command.split()]
    done = cli(*arguments, "--report", tmp_path / "page.html")
    assert done.returncode == 0, done.stderr
    whole = everything_in(tmp_path / "page.html")
    assert "secret-" not in whole and tmp_path.name not in whole
    assert "University of Washington Interactive Data Lab" in whole
    page = visit(tmp_path / "page.html", on="phone")
    assert f"termwise {tw.__version__}" in page.inner_text("#methods")


@pytest.mark.parametrize("ending", ["", "*.csv"])
def test_a_folder_or_a_glob_is_named_without_its_path(posts, tmp_path, ending):
    (folder := tmp_path / "<u>{{ posts }}").mkdir()
    posts[:90].write_csv(folder / "one.csv")
    posts[90:].write_csv(folder / "two.csv")
    tw.keywords(tw.read(folder / ending), "place").report(tmp_path / "page.html")
    whole = everything_in(tmp_path / "page.html")
    assert tmp_path.name not in whole
    assert f"180 documents from {ending or '&lt;u&gt;{{ posts }}'} (column" in whole


@pytest.mark.parametrize(
    ("command", "private"),
    [
        ("keywords --by place", "--examples 0"),
        ("keywords --by place --examples 2", "--excerpts 0"),
        ("terms", "--excerpts 0"),
        ("terms --compare", "--excerpts 0"),
        ("topics -k 3 --tolerance 0.01", "--documents 0"),
        ("label model.termwise --corpus", "--documents 0"),
    ],
)
def test_a_private_page_holds_no_text_id_or_condition(
    cli, posts, topics, tmp_path, monkeypatch, command, private
):
    posts.write_csv(tmp_path / "posts.csv")
    topics.save(tmp_path / "model.termwise")
    monkeypatch.chdir(tmp_path)
    reading = "posts.csv", "--id", "private", "--where", "private != secret-7"
    arguments = *command.split(), *reading, "--report", "page.html"
    said, whole = cli(*arguments).stderr, everything_in(tmp_path / "page.html")
    assert re.search(r"w\d+ w\d+ w\d+", whole) and "secret-" in whole
    quoted = set(json.loads(re.search(r'"quotes":{.*?"row":(\[.*?])', whole)[1]))
    assert f"The report quotes {len(quoted)} documents; --excerpts 0" in said

    said, whole = cli(*arguments, *private.split()).stderr, everything_in(tmp_path / "page.html")
    assert not re.search(r"w\d+ w\d+ w\d+", whole) and "secret-" not in whole
    assert "quotes" not in said


def test_what_was_removed_is_listed_but_not_quoted_in_private(visit, posts, screen):
    footer = " Share this story with all your friends on the web: https://example.org/share"
    corpus = tw.Corpus.from_frame(posts.with_columns(pl.col("text") + footer), "text")
    result = tw.keywords(corpus, "place")
    for excerpts in 3, 0:
        listed = visit(result, excerpts=excerpts).inner_text("#removed")
        assert "Links\t180\t180" in listed and "Repeated passages" in listed
        assert ("all your friends" in listed) == bool(excerpts)


def test_the_size_does_not_follow_the_documents(tmp_path, monkeypatch):
    monkeypatch.setattr(keyword_rows, "ROW_BUDGET", 2000)
    monkeypatch.setattr(keyword_rows, "EXCERPT_BUDGET", 600)
    monkeypatch.setattr(keyword_rows, "SMALL_CORPUS", 0)
    monkeypatch.setattr(lookup, "FORM_BUDGET", 1000)
    random, sizes = np.random.default_rng(0), []
    for documents in 1000, 16_000:
        texts = [" ".join(map("w{}".format, row)) for row in random.zipf(1.3, (documents, 40))]
        result = tw.keywords(tw.Corpus.from_texts(texts), groups=np.arange(documents) % 2)
        result.report(tmp_path / "page.html")
        sizes.append((tmp_path / "page.html").stat().st_size)
        assert f"Read {documents:,} documents" in everything_in(tmp_path / "page.html")
    assert sizes[1] < 1.1 * sizes[0]  # only the figures have more digits


def test_the_newsgroups_page_is_small(shared, tmp_path):
    corpus = tw.read(shared / "data" / "newsgroups.parquet")
    tw.keywords(corpus, "group").report(tmp_path / "page.html")
    assert (tmp_path / "page.html").stat().st_size < 5e6


def test_bad_requests_are_refused_and_the_input_is_safe(posts, tmp_path):
    posts.write_csv(tmp_path / "posts.csv")
    before = (tmp_path / "posts.csv").read_bytes()
    result = tw.keywords(tw.read(tmp_path / "posts.csv"), "place")
    for name, write in ("a.html", result.report), ("a.svg", result.plot().save):
        (tmp_path / name).symlink_to(tmp_path / "posts.csv")
        with pytest.raises(tw.TermwiseError, match="is the input"):
            write(tmp_path / name)
    assert (tmp_path / "posts.csv").read_bytes() == before
    with pytest.raises(tw.TermwiseError, match=r"must be one of \.html"):
        result.report(tmp_path / "page.pdf")
    with pytest.raises(tw.TermwiseError, match=r"no option 'top'\. It takes underused"):
        result.report(tmp_path / "page.html", top=3)
