"""Tables for papers: the grids that a command shows, as Markdown, LaTeX or Word."""

import html
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from termwise.base.display import Grid, printable
from termwise.base.files import PathLike, atomic_write
from termwise.base.wording import worded
from termwise.io.office import SCHEMAS, write_package

_LINE = 76  # characters across a page, in small type
_NEVER_WRAPPED = 16  # characters
_FLOAT_LINES = 42  # a longer table may need more than one page


def write_paper(grids: Sequence[Grid], method: str, works: Sequence[str], path: PathLike) -> None:
    """Write `grids`, a note on the method and the works it cites, as the file's ending says."""
    writer = PAPER_WRITERS[Path(path).suffix.lower()]
    with atomic_write(path) as draft:
        writer(list(map(_tidy, grids)), list(map(_line, [method, *works])), draft)


def _line(text: str) -> str:
    return " ".join(re.sub("[\ufffe\uffff]", " ", printable(text)).split())


def _tidy(grid: Grid) -> Grid:
    """Each cell on one line, and negative numbers with a true minus sign."""
    rows = [
        [
            re.sub(r"(?<![\w.])-(?=[\d.]|inf)", "−", cell) if name in grid.numeric else cell
            for name, cell in zip(grid.header, map(_line, row), strict=True)
        ]
        for row in grid.rows
    ]
    header, numeric = (list(map(_line, names)) for names in (grid.header, grid.numeric))
    return Grid(header, rows, _line(grid.title), _line(worded(grid.caption)), numeric)


def _full_widths(grid: Grid) -> list[int]:
    """In characters, with two for the gap."""
    return [max(map(len, column)) + 2 for column in zip(grid.header, *grid.rows, strict=True)]


def _widths(grid: Grid) -> list[int]:
    """To fit a page, long headings wrap first, and then the longest cells."""
    if sum(widths := _full_widths(grid)) <= _LINE:
        return widths
    widths = [
        max(map(len, [*name.split(), *cells]), default=0) + 2
        for name, *cells in zip(grid.header, *grid.rows, strict=True)
    ]
    for most in range(_LINE, _NEVER_WRAPPED - 1, -1):
        if sum(widths := [min(width, most) for width in widths]) <= _LINE:
            break
    return widths


def _write_markdown(grids: Sequence[Grid], notes: Sequence[str], path: Path) -> None:
    def escaped(text: str) -> str:
        return re.sub(r"[\\`*_\[\]<>|&~$#@^]", r"\\\g<0>", text)

    blocks = []
    for grid in grids:
        rule = ["---:" if name in grid.numeric else ":---" for name in grid.header]
        rows = [map(escaped, grid.header), rule, *(map(escaped, row) for row in grid.rows)]
        table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
        blocks += [grid.title and f"**{escaped(grid.title)}**", table, escaped(grid.caption)]
    path.write_text("\n\n".join(filter(None, [*blocks, *map(escaped, notes)])) + "\n", "utf-8")


_LATEX_ESCAPES = str.maketrans(
    {mark: f"\\{mark}" for mark in "&%$#_{}"}
    | {mark: f"{{{mark}}}" for mark in "[]*"}  # which LaTeX would read as options of a line's end
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "`": r"\textasciigrave{}"}
    | {"−": "$-$", "≤": r"$\le$", "≥": r"$\ge$", "χ": r"$\chi$", "₂": "$_2$", "∞": r"$\infty$"}
)


def _latex(text: str) -> str:
    text = re.sub(r'(?<![^\s(])"', "“", text).replace('"', "”")
    return re.sub(r"-(?=-)", "-{}", text.translate(_LATEX_ESCAPES))


def _write_latex(grids: Sequence[Grid], notes: Sequence[str], path: Path) -> None:
    preamble = (
        "% For \\input. Needs \\usepackage[T1]{fontenc} \\usepackage{array,booktabs,longtable}\n"
        "% Scripts other than Latin need XeLaTeX or LuaLaTeX, with a font that has them."
    )
    # The note on the method goes under the last table, and its references after that.
    tables = [_latex_table(grid, notes[0] if grid is grids[-1] else "") for grid in grids]
    blocks = [preamble, *tables, *map(_latex_note, notes[1:])]
    path.write_text("\n\n".join(blocks) + "\n", "utf-8")


def _latex_note(text: str) -> str:
    return rf"{{\footnotesize\noindent {_latex(text)}\par}}"


def _latex_columns(grid: Grid, widths: list[int]) -> str:
    """Columns that wrap are half an em a character, and the long ones share the rest of a line."""
    wraps = [width < full for width, full in zip(widths, _full_widths(grid), strict=True)]
    shared = [
        width if wrap and width > _NEVER_WRAPPED else 0
        for width, wrap in zip(widths, wraps, strict=True)
    ]
    rest = rf"\dimexpr\linewidth-{(sum(widths) - sum(shared)) / 2}em\relax"
    columns = []
    for name, width, wrap, share in zip(grid.header, widths, wraps, shared, strict=True):
        size = f"{share / sum(shared):.3f}{rest}" if share else f"{width / 2}em"
        side = "left" if name in grid.numeric else "right"
        box = rf">{{\ragged{side}\arraybackslash}}p{{\dimexpr{size}-2\tabcolsep}}"
        columns.append(box if wrap else "r" if name in grid.numeric else "l")
    return "".join(columns)


def _latex_table(grid: Grid, method: str) -> str:
    widths = _widths(grid)
    header, *rows = (" & ".join(map(_latex, row)) + r" \\" for row in (grid.header, *grid.rows))
    head = rf"\toprule {header} \midrule"
    caption = grid.title and rf"\caption{{{_latex(grid.title)}}}"
    notes = [_latex_note(note) for note in (grid.caption, method) if note]
    height = sum(len(note) // _LINE + 1 for note in notes) + sum(
        max(len(cell) // width + 1 for cell, width in zip(row, widths, strict=True))
        for row in grid.rows
    )
    columns, small = _latex_columns(grid, widths), r"\small\setlength{\tabcolsep}{4pt}"
    if height <= _FLOAT_LINES:
        start = [r"\begin{table}[htbp]", caption, rf"\begin{{center}}{small}"]
        start += [rf"\begin{{tabular}}{{{columns}}}", head]
        end = [r"\end{tabular}", r"\end{center}", *notes, r"\end{table}"]
    else:
        start = [f"{{{small}", rf"\begin{{longtable}}{{{columns}}}", caption and rf"{caption} \\"]
        start += [rf"{head} \endfirsthead", rf"{head} \endhead"]
        end = [r"\end{longtable}}", *notes]
    return "\n".join(filter(None, [*start, *rows, r"\bottomrule", *end]))


_TWIPS = 110  # a character's width, in twentieths of a point


def _write_word(grids: Sequence[Grid], notes: Sequence[str], path: Path) -> None:
    body = []
    for grid in grids:
        title = _paragraph(
            grid.title, '<w:keepNext/><w:spacing w:before="240" w:after="80"/>', True
        )
        body += [title, _word_table(grid), _paragraph(grid.caption, '<w:spacing w:before="80"/>')]
    body += [_paragraph(note, '<w:spacing w:before="80"/>') for note in notes]
    opening = f'<w:document xmlns:w="{SCHEMAS}/wordprocessingml/2006/main"><w:body>'
    pieces = [opening, *body, "</w:body></w:document>"]
    write_package(path, {"word/document.xml": ("wordprocessingml.document.main", pieces)})


def _word_table(grid: Grid) -> str:
    widths = [width * _TWIPS + 60 for width in _widths(grid)]

    def rule(side: str) -> str:
        return f'<w:{side} w:val="single" w:sz="6" w:space="0" w:color="000000"/>'

    def row(texts: Sequence[str], heading: bool = False) -> str:
        borders = f"<w:tcBorders>{rule('bottom')}</w:tcBorders>" if heading else ""
        cells = "".join(
            f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/>{borders}</w:tcPr>'
            + _paragraph(text, '<w:jc w:val="right"/>' if name in grid.numeric else "")
            + "</w:tc>"
            for text, name, width in zip(texts, grid.header, widths, strict=True)
        )
        return f"<w:tr><w:trPr><w:cantSplit/>{'<w:tblHeader/>' * heading}</w:trPr>{cells}</w:tr>"

    margins = "".join(f'<w:{side} w:w="70" w:type="dxa"/>' for side in ("left", "right"))
    columns = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    return (
        f'<w:tbl><w:tblPr><w:tblW w:w="0" w:type="auto"/><w:tblBorders>{rule("top")}'
        f"{rule('bottom')}</w:tblBorders><w:tblCellMar>{margins}</w:tblCellMar></w:tblPr>"
        f"<w:tblGrid>{columns}</w:tblGrid>{row(grid.header, True)}"
        f"{''.join(map(row, grid.rows))}</w:tbl>"
    )


def _paragraph(text: str, layout: str, bold: bool = False) -> str:
    font = '<w:rFonts w:ascii="Times New Roman" w:hAnsi="Times New Roman"/>' + "<w:b/>" * bold
    run = f'<w:rPr>{font}<w:sz w:val="20"/></w:rPr><w:t>{html.escape(text)}</w:t>'
    return f"<w:p><w:pPr>{layout}</w:pPr><w:r>{run}</w:r></w:p>"


PAPER_WRITERS: dict[str, Callable[[Sequence[Grid], Sequence[str], Path], None]] = {
    ".md": _write_markdown,
    ".tex": _write_latex,
    ".docx": _write_word,
}
