import shutil
import subprocess

import docx
import pypdfium2
import pytest
from markdown_it import MarkdownIt

from termwise.base.display import Grid
from termwise.io.papers import write_paper

ODD = [r"\input{x}", "[a] 5% & #1 $_^~", "*b* `c` <i>|</i>", "a--b", "naïve «é»", "&amp;"]
GRID = Grid(["Word", "Ratio"], [[text, "-1.5"] for text in ODD], "R&D", "q ≤ 0.05", ["Ratio"])
CELLS = [["Word", "Ratio"], *([text, "−1.5"] for text in ODD)]


def test_markdown_renders_each_cell_as_typed(tmp_path):
    write_paper([GRID], "A_note_.", [], tmp_path / "a.md")
    tokens = MarkdownIt().enable("table").parse((tmp_path / "a.md").read_text("utf-8"))
    shown = ["".join(one.content for one in token.children) for token in tokens if token.children]
    assert shown == ["R&D", *(cell for row in CELLS for cell in row), "q ≤ 0.05", "A_note_."]
    assert not {one.type for token in tokens[3:] for one in token.children or ()} - {"text"}


def test_word_holds_each_cell_as_typed(tmp_path):
    write_paper([GRID, Grid(["\x1b[2J"], [["a\n\uffffb"]])], "A note.", [], tmp_path / "a.docx")
    document = docx.Document(tmp_path / "a.docx")
    tables = [[[cell.text for cell in row.cells] for row in one.rows] for one in document.tables]
    assert tables == [CELLS, [["[2J"], ["a b"]]]
    assert [one.text for one in document.paragraphs if one.text] == ["R&D", "q ≤ 0.05", "A note."]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_latex_compiles_and_fits_the_page(tmp_path):
    long = Grid(["N", "Words"], [[str(n), "some more words " * 12] for n in range(40)], "Long")
    write_paper([GRID, long], "The note.", [], tmp_path / "table.tex")
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage[T1]{fontenc}\usepackage{lmodern}"
        r"\usepackage{array,booktabs,longtable}\begin{document}\input{table}\end{document}"
    )
    command = ["pdflatex", "-interaction=nonstopmode", "paper"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout
    assert b"Overfull" not in log
    pages = pypdfium2.PdfDocument(tmp_path / "paper.pdf")
    text = " ".join(page.get_textpage().get_text_range() for page in pages)
    assert all(cell in text for cell in [*ODD, "R&D", "The note."])
    assert text.count("words") == 40 * 12
