import os

import pytest

import termwise as tw
from termwise.base.display import Grid
from termwise.base.files import atomic_write, check_destination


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
        check_destination(tmp_path / "out.csv", [tmp_path / "in.csv"])


@pytest.mark.parametrize("name", [".", "absent/out.csv", "x" * 300, "locked/out.csv"])
def test_a_destination_that_cannot_be_written_is_refused(tmp_path, name):
    (tmp_path / "locked").mkdir(0o500)
    if name.startswith("locked") and os.access(tmp_path / "locked", os.W_OK):
        pytest.skip("this user may write anywhere")
    with pytest.raises(tw.TermwiseError, match="Cannot write"):
        check_destination(tmp_path / name)


def test_grids_show_text_as_typed():
    grid = Grid(["<i>"], [["<script>[bold]x:smile:"]], title="<b>")
    assert "<script>[bold]x:smile:" in grid.text()
    assert "<script>" not in grid.html()
