import io
import sys

import numpy as np
import polars as pl
import pytest

import termwise as tw
from termwise.base.display import Grid
from termwise.cli.output import Output

TABLE = pl.DataFrame({"term": ["яблоко", "=1+1"]})


def emit(output):
    output.emit(lambda: [Grid(TABLE.columns, TABLE.rows())], TABLE, lambda: TABLE)


@pytest.mark.parametrize("flag, name", [("report", "x.html"), ("out", "x.csv")])
def test_two_outputs_cannot_name_one_file(tmp_path, flag, name):
    (tmp_path / "link").symlink_to(tmp_path)
    with pytest.raises(tw.TermwiseError, match=f"--save and --{flag} name the same file"):
        Output(**{flag: tmp_path / name}).check(save=tmp_path / "link" / name)


def test_the_result_and_other_files_survive_a_failed_write(tmp_path, capsys):
    def full(path):
        raise OSError("No space left")

    output = Output(out=tmp_path / "x.csv")
    output.write(full, tmp_path / "model")
    with pytest.raises(tw.TermwiseError, match="No space left"):
        emit(output)
    assert "яблоко" in capsys.readouterr().out
    assert (tmp_path / "x.csv").read_text("utf-8") == "term\nяблоко\n'=1+1\n"


@pytest.mark.parametrize("form", ["table", "csv", "json"])
def test_redirected_output_loses_nothing_under_cp1252(monkeypatch, form):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "cp1252"))
    emit(Output(format=form))
    printed = sys.stdout.buffer.getvalue().decode()
    assert "яблоко" in printed
    assert ("'=1+1" in printed) == (form == "csv")


@pytest.mark.parametrize(
    "command, shown, method",
    [
        (["keywords", "--by", "side"], "orchard", "Benjamini"),
        (["terms", "--top", 40], "orchard", "Rennie"),
        (["concordance", "orchard"], "orchard", "Every use"),
        (["topics", "-k", 2], "orchard", "Structural Topic Model"),
    ],
)
def test_every_command_writes_a_table_for_a_paper(cli, tmp_path, command, shown, method):
    random = np.random.default_rng(0)
    themes = {"north": "orchard apples cider blossom", "south": "harbour ferry tide anchor"}
    sides = list(themes) * 30
    words = [f"{themes[side]} town week plan".split() for side in sides]
    texts = [" ".join(random.choice(own, 7)) for own in words]
    pl.DataFrame({"side": sides, "text": texts}).write_csv(tmp_path / "a.csv")
    done = cli(command[0], tmp_path / "a.csv", *command[1:], "--out", tmp_path / "a.md")
    assert done.returncode == 0, done.stderr
    lines = (tmp_path / "a.md").read_text("utf-8").splitlines()
    assert any(shown in line for line in lines if line.startswith("|"))
    assert any(method in line for line in lines if not line.startswith("|"))
