import io
import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from simulated import themed_texts

import termwise as tw
from termwise.cli.main import app


@pytest.fixture
def posts(tmp_path):
    themes = {"A": ["oak"], "[b]B": ["cod"], "C\x1b[2J": ["tin"], "D": ["fig"]}
    texts, labels = themed_texts(np.random.default_rng(0), themes)
    pl.DataFrame({"side": labels, "body": texts}).write_csv(tmp_path / "posts.csv")
    return tmp_path / "posts.csv"


def test_the_table_marks_words_that_do_not_hold(cli, posts):
    done = cli("keywords", posts, "--by", "side", "--top", 3)
    assert done.returncode == 0
    assert re.search(r"\[b\]B +60 +\d +cod.* \(w\d+\)", done.stdout)
    assert "\x1b" not in done.stdout
    assert "240 documents" in done.stderr
    assert "'body'" in done.stderr


def test_formats_and_files_hold_the_librarys_numbers(cli, posts, tmp_path):
    result, out = tw.keywords(tw.read(posts), "side"), tmp_path / "out.parquet"
    done = cli("keywords", posts, "--by", "side", "--format", "csv", "--out", out, "--quiet")
    assert done.stderr == ""
    printed = pl.read_csv(io.StringIO(done.stdout))  # in which the escape in a name is blanked
    assert_frame_equal(printed.drop("group"), result.top(10).drop("group"))
    assert_frame_equal(pl.read_parquet(out), result.table)


def test_examples_and_check_leave_json_readable(cli, posts):
    done = cli("keywords", posts, "--by", "side", "--format", "json", "--examples", 2, "--check")
    first = json.loads(done.stdout)[0]
    assert [first["term"] in text for text in first["examples"]] == [True, True]
    assert "pure noise" in done.stderr


def test_target_underused_and_examples(cli, posts):
    options = ["keywords", posts, "--by", "side", "--target", "a", "--reference", "d", "--top", 1]
    assert "«oak»" in cli(*options, "--examples", 1).stdout
    assert re.search(
        r"A avoids, compared with side = D.*fig", cli(*options, "--underused").stdout, re.S
    )


@pytest.mark.parametrize(
    "options",
    [
        ["--by", "nothing"],
        ["--by", "side", "--out", "x.txt"],
        ["--by", "side", "--frequency-weight", "nan"],
    ],
)
def test_bad_input_gets_one_line_and_status_2(cli, posts, options):
    done = cli("keywords", posts, *options)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)


def test_the_other_questions_have_flags(cli, posts, tmp_path):
    frame = pl.read_csv(posts).with_row_index("age").with_columns(author=pl.col("age") // 4)
    frame.with_columns(odd=pl.col("age") % 2).write_csv(posts)
    frame.filter(side="D").select("body").write_csv(other := tmp_path / "other.csv")
    adjusted = cli("keywords", posts, "--by", "side", "--adjust", "odd")
    assert "with odd held equal" in adjusted.stdout
    assert "'author'" in adjusted.stderr and "--cluster none" in adjusted.stderr
    along = cli("keywords", posts, "--along", "age", "--cluster", "none", "--check")
    assert re.search(r"rise with age.*fig.*fall with age.*oak.*pure noise", along.stdout, re.S)
    assert "author" not in along.stderr
    against = ["keywords", posts, "--where", "side == A", "--against", other]
    assert re.search(r"compared with other.csv.*1 +oak", cli(*against).stdout, re.S)
    assert cli(*against, "--out", other).returncode == 2


def test_the_input_is_never_overwritten(cli, posts):
    before = posts.read_bytes()
    assert cli("keywords", posts, "--by", "side", "--out", posts).returncode == 2
    assert posts.read_bytes() == before


@pytest.mark.parametrize(
    ("by", "unwanted"),
    [
        ("--help", {"numpy", "polars"}),
        ("--by=side", {"sklearn", "scipy.stats", "scipy.sparse", "scipy.linalg._misc", "pandas"}),
    ],
)
def test_slow_imports_stay_off_the_path(posts, by, unwanted):
    line = [sys.executable, "-X", "importtime", "-m", "termwise", "keywords", posts, by]
    done = subprocess.run(line, capture_output=True, text=True, check=True)
    assert not unwanted & {row.rpartition("|")[2].strip() for row in done.stderr.splitlines()}


def test_every_command_and_option_is_in_the_manual():
    manual = "".join(
        page.read_text("utf-8") for page in (Path(__file__).parents[2] / "docs").glob("*.md")
    )
    for name, command in app.commands.items():
        assert f"termwise {name}" in manual
        flags = {flag for parameter in command.params for flag in parameter.opts if flag[0] == "-"}
        assert {flag for flag in flags if flag not in manual} == set()
