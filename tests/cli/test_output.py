import io
import sys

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
