import math

import openpyxl
import polars as pl
import pytest

import termwise as tw
from termwise.base.display import Grid
from termwise.base.files import atomic_write
from termwise.io import export


def test_a_failed_write_leaves_the_earlier_file_whole(tmp_path):
    path = tmp_path / "out.csv"
    path.write_text("earlier")
    with pytest.raises(tw.TermwiseError, match="No space left"), atomic_write(path) as draft:
        draft.write_text("half")
        raise OSError(28, "No space left on device")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [
        ("out.csv", "earlier")
    ]


def test_a_link_to_the_input_is_refused(tmp_path):
    (tmp_path / "in.csv").write_text("text")
    (tmp_path / "out.csv").symlink_to(tmp_path / "in.csv")
    with pytest.raises(tw.TermwiseError, match="is the input"):
        export.write_table(pl.DataFrame({"a": [1]}), tmp_path / "out.csv", [tmp_path / "in.csv"])


def test_text_stays_text_in_a_spreadsheet(tmp_path):
    texts = ["=1+1", "{=1+1}", "+1", "-1", "@a", "007", "https://example.org"]
    table = pl.DataFrame({"=term": texts, "end": [math.inf, *[0.5] * 6]})
    export.write_table(table, tmp_path / "out.xlsx")
    terms, ends = openpyxl.load_workbook(tmp_path / "out.xlsx").active.columns
    assert [(cell.value, cell.data_type) for cell in terms] == [(t, "s") for t in ["=term", *texts]]
    assert [cell.value for cell in ends[1:3]] == [None, 0.5]


@pytest.mark.parametrize(
    "column", [range(export.XLSX_ROWS + 1), ["x" * 40_000]], ids=["rows", "cell"]
)
def test_a_table_too_large_for_a_spreadsheet_is_refused(tmp_path, column):
    with pytest.raises(tw.TermwiseError, match="does not fit"):
        export.write_table(pl.DataFrame({"a": column}), tmp_path / "out.xlsx")
    assert not list(tmp_path.iterdir())


def test_grids_show_text_as_typed():
    grid = Grid(["<i>"], [["<script>[bold]x:smile:"]], title="<b>")
    assert "<script>[bold]x:smile:" in grid.text()
    assert "<script>" not in grid.html()
