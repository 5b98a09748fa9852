"""One small corpus, saved in every way, gives one table; and bad files get a message."""

import bz2
import csv
import gzip
import io
import json
import lzma
import os
import zipfile
from contextlib import suppress
from datetime import date
from pathlib import Path

import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy.io import mmwrite
from xopen import zstd

import termwise as tw
from termwise.base import limits
from termwise.columns.values import Notation, typed_frame
from termwise.io.quoting import Dialect
from termwise.io.tables import read_table

TEXTS = {
    "007": ["Die Größe der Straße, schön", 'Straße; "Größe"\nüber Äpfel', "schön über die Straße"],
    "NA": ["Öl und Müll – für Bären", "Müll für die Bären, und Öl", "Bären mögen Äpfel und Öl"],
}
ROWS = [(text, group) for group, texts in TEXTS.items() for text in texts]
FRAME = pl.DataFrame(ROWS, ["text", "group"], orient="row")
CSV = FRAME.write_csv()
SEMICOLONS = FRAME.write_csv(separator=";")
LINES = FRAME.write_ndjson()


def written(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def workbook(**sheets):
    import xlsxwriter

    def write(file):
        with xlsxwriter.Workbook(file) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for number, row in enumerate(rows):
                    sheet.write_row(number, 0, row)

    return written(write)


SHEET = [("text", "group"), *ROWS]
FILES = {
    "plain.csv": CSV,
    "no ending": CSV,
    "[1].CSV": CSV,
    "tabs.tsv": FRAME.write_csv(separator="\t"),
    "bars.txt": FRAME.write_csv(separator="|"),
    "semicolons.csv": SEMICOLONS,
    "sep.csv": "sep=;\n" + SEMICOLONS,
    "title.csv": "Survey of 2020\n\n" + CSV,
    "padded title.csv": "Survey;\n;\n" + SEMICOLONS + ";\n;\n",
    "details.csv": "Exported,today\nBy,a program\n\n" + CSV,
    "qualtrics.csv": CSV.replace("\n", '\nWhy?,Who?\n"{""ImportId"":""Q1""}",x\n', 1),
    "gaps.csv": CSV.replace("007\n", "007\n\n  \n").rstrip(),
    "header.csv": CSV.replace("text,group", " Text , GROUP "),
    "index.csv": FRAME.with_row_index("").write_csv(),
    "windows.csv": CSV.replace("\n", "\r\n").encode("cp1252"),
    "mac.csv": CSV.replace("\n", "\r").encode("mac-roman"),
    "mark.csv": FRAME.write_csv(quote_style="always").encode("utf-8-sig"),
    "unicode.txt": FRAME.write_csv(separator="\t").encode("utf-16"),
    "unmarked.csv": CSV.encode("utf-16-le"),
    "spaces.csv": FRAME.select("group", "text").write_csv().replace("007,", "007, "),
    "stray quote.csv": CSV.replace("schön über", 'schön" über'),
    "leading quote.csv": CSV.replace("schön über", '"schön" über'),
    "spark.csv": CSV.replace('""Größe""', '\\"Größe\\"'),
    "a.csv.gz": gzip.compress(CSV.encode("cp1252")),
    "a.csv.zst": zstd.compress(CSV.encode()),
    "a.csv.bz2": bz2.compress(CSV.encode()),
    "a.jsonl.xz": lzma.compress(LINES.encode()),
    "padded.csv.xz": b"".join(
        lzma.compress(part) + bytes(16) for part in (CSV[:60].encode(), CSV[60:].encode())
    ),
    "a.zip": zipped({"export/a.csv": CSV, "__MACOSX/._a.csv": ""}),
    "tweets.js": "window.YTD.tweets.part0 = " + json.dumps(FRAME.to_dicts(), indent=2),
    "binary.parquet": written(FRAME.cast({"text": pl.Binary}).write_parquet),
    "questions.csv": CSV.replace("\n", "\nText,Group\n", 1),
    "a.jsonl": "\ufeff" + LINES.replace("\n", "\r\n\r\n"),
    "lines.json": LINES,
    "python.jsonl": LINES.replace("}", ', "n": NaN, "half": "\\ud83d"}'),
    "array.json": json.dumps(FRAME.to_dicts(), indent=2),
    "wrapped.json": json.dumps({"n": 6, "data": FRAME.to_dicts()}),
    "lists.json": json.dumps(FRAME.to_dict(as_series=False)),
    "columns.json": json.dumps({column.name: dict(enumerate(column)) for column in FRAME}),
    "split.json": json.dumps({"columns": FRAME.columns, "data": ROWS}),
    "a.parquet": written(FRAME.write_parquet),
    "a.xlsx": workbook(Data=[["Survey"], [], *SHEET[:3], [], *SHEET[3:]], Empty=[]),
}


def save(folder, name, content):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def assert_same_keywords(corpus):
    clean = tw.Corpus.from_frame(FRAME)
    assert corpus.rows.tolist() == clean.rows.tolist()
    assert tw.keywords(corpus, "group").table.equals(tw.keywords(clean, "group").table)


@pytest.mark.parametrize("name", FILES)
def test_every_way_of_saving_gives_the_same_keywords(tmp_path, name):
    assert_same_keywords(tw.read(save(tmp_path, name, FILES[name])))


@pytest.mark.parametrize("name", FILES)
def test_files_can_be_cut_anywhere(tmp_path, monkeypatch, name):
    monkeypatch.setattr(limits, "BATCH_BYTES", 50)
    corpus = tw.read(save(tmp_path, name, FILES[name]), where="group = NA")
    assert corpus.rows.tolist() == [4, 5, 6]
    assert corpus.texts([2, 0]) == [TEXTS["NA"][2], TEXTS["NA"][0]]


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("title", ["", "Survey, 2020\n\n"])
@pytest.mark.parametrize(
    "text",
    ["oak, elm, yew; ash", "a,b,c", "Yes, well; so,\n\tit is.\n" * 9000],
    ids=["even", "tight", "long"],
)
def test_prose_does_not_outweigh_the_separator(tmp_path, separator, title, text):
    frame = pl.DataFrame({"answer": [text] * 8, "who": list("abcdefgh")})
    content = title + frame.write_csv(separator=separator)
    # Here the title is as even with commas as the rows are, so only an option can settle it.
    settle = {"separator": separator} if title and text == "a,b,c" else {}
    assert read_table(save(tmp_path, "a.csv", content), text="answer", **settle).equals(frame)


def test_globs_and_folders_of_tables(tmp_path):
    save(tmp_path, "mixed/1.csv", FRAME[:2].write_csv())
    save(tmp_path, "mixed/2.csv", "text,group\n")
    save(tmp_path, "mixed/3.jsonl", FRAME[2:].select(GROUP="group", Text="text").write_ndjson())
    assert_same_keywords(corpus := tw.read(tmp_path / "mixed/*"))
    assert corpus.metadata["file"].to_list() == ["1.csv"] * 2 + ["3.jsonl"] * 4
    for group, texts in TEXTS.items():
        part = written(pl.DataFrame({"text": texts}).write_parquet)
        save(tmp_path, f"hive/group={group}/part.parquet", part)
    save(tmp_path, "hive/_SUCCESS", "")
    assert_same_keywords(tw.read(tmp_path / "hive"))
    save(tmp_path, "mixed/4.csv", "body,group\nx,y\n")
    with pytest.raises(tw.TermwiseError, match=r"4\.csv has no column 'text'"):
        tw.read(tmp_path / "mixed")


def test_a_folder_of_texts_with_metadata(tmp_path):
    for number, (text, group) in enumerate(ROWS):
        encoding = ["utf-8", "cp1252", "utf-16"][number % 3]
        save(tmp_path, f"texts/{group}/doc{number}.txt", text.encode(encoding))
    save(tmp_path, "texts/.DS_Store", b"\0\1")
    save(tmp_path, "texts/NA/photo.png", b"PNG")
    assert_same_keywords(tw.read(tmp_path / "texts/*/*.txt"))
    table = save(tmp_path, "about.csv", "age;name\n1,5;DOC1\n30;doc0\n")
    assert_same_keywords(corpus := tw.read(tmp_path / "texts", metadata=table))
    assert corpus.metadata["age"].to_list() == [30, 1.5, None, None, None, None]
    assert table in corpus.origin.files
    assert all(said in " ".join(corpus.notes) for said in ("'.png'", "No metadata for 4 files"))
    with pytest.raises(tw.TermwiseError, match="twice"):
        tw.read(tmp_path / "texts", metadata={"name": ["doc0.txt"] * 2})
    with pytest.raises(tw.TermwiseError, match="holds the file names"):
        tw.read(tmp_path / "texts", metadata={"name": ["other"]})


def test_ready_made_counts(tmp_path):
    every = tw.Corpus.from_frame(FRAME, min_documents=1)
    cells = every.counts.tocoo()
    long = pl.DataFrame(
        {
            "doc_id": cells.row,
            "Term": every.terms[cells.col],
            "n": cells.data,
            "group": FRAME["group"][cells.row],
        }
    )
    assert_same_keywords(tw.read(save(tmp_path, "long.csv", long.write_csv())))
    bare = save(tmp_path, "bare.csv", long.select(a="doc_id", b="Term", c="n").write_csv())
    about = FRAME.drop("text").with_row_index().reverse()
    assert_same_keywords(tw.read(bare, counts="a,b,c", metadata=about))
    terms = save(tmp_path, "terms.txt", "\r\n".join(every.vocabulary))
    for matrix in (every.counts, every.counts.T):
        mmwrite(tmp_path / "counts.mtx", matrix)
        assert_same_keywords(tw.read(tmp_path / "counts.mtx", terms=terms, metadata=FRAME))


def test_sheets_and_their_values(tmp_path):
    file = save(tmp_path, "b.xlsx", workbook(Notes=[["about"]], Data=SHEET))
    assert_same_keywords(tw.read(file, sheet="data"))
    assert_same_keywords(tw.read(file, sheet=2))
    assert "'Data' was read" in tw.read(file).notes[0]
    with pytest.raises(tw.TermwiseError, match=r"'A', 'B'\. Choose one with `sheet=`"):
        tw.read(save(tmp_path, "c.xlsx", workbook(A=SHEET, B=SHEET[:4])))
    frame = pl.DataFrame({"year": [1990, None], "x": [0.125, 2], "day": [date(2020, 1, 2)] * 2})
    frame.write_excel(tmp_path / "typed.xlsx")
    assert typed_frame(read_table(tmp_path / "typed.xlsx"), Notation()).equals(frame)


@pytest.mark.parametrize("left", [0, 2])
def test_a_merged_cell_belongs_to_each_of_its_rows(tmp_path, left):
    import xlsxwriter

    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet("Empty")
        sheet = book.add_worksheet("Q&A")
        sheet.write_column(left, left, ["text", *FRAME["text"]])
        sheet.write(left, left + 1, "group")
        for first, group in zip((1, 4), TEXTS, strict=True):
            sheet.merge_range(left + first, left + 1, left + first + 2, left + 1, group)
    assert_same_keywords(tw.read(tmp_path / "a.xlsx"))


def test_overrides(tmp_path):
    file = save(tmp_path, "a.csv", 'oak "a:1,234\n"oak:2,000\n'.encode("cp500"))
    options = {"encoding": "cp500", "separator": ":", "quotes": "none", "header_row": 0}
    corpus = tw.read(file, "column 1", decimal="comma", **options)
    assert corpus.texts([0, 1]) == ['oak "a', '"oak']
    assert corpus.metadata["column 2"].to_list() == [1.234, 2]
    escaped = save(tmp_path, "b.csv", 'text,n\n"say \\"a\\", \\\\",1\n')
    assert read_table(escaped, quotes="backslash").rows() == [('say "a", \\', "1")]


def test_a_plain_text_file_is_a_document_a_line(tmp_path):
    lines = ['"Oak, elm and yew', "oak and elm", "the last; an oak"]
    assert tw.read(save(tmp_path, "a.txt", "\n".join(lines))).texts(range(3)) == lines


def test_nested_fields_tokens_and_chosen_columns(tmp_path):
    record = {"tokens": ["New York", "x"], "user": {"name": "a", "born": "1990-01-02"}, "n": 1}
    file = save(tmp_path, "a.jsonl", f"{json.dumps(record)}\n" * 2)
    corpus = tw.read(file, columns=["user.name,USER.BORN:year"])
    assert corpus.vocabulary == ["New York", "x"]
    assert corpus.metadata.row(0, named=True) == {"user.name": "a", "user.born": date(1990, 1, 2)}


def test_a_changed_file_is_not_quoted(tmp_path):
    corpus = tw.read(file := save(tmp_path, "a.csv", CSV))
    file.write_text("text,group\nother,x\n")
    with pytest.raises(tw.TermwiseError, match="has changed"):
        corpus.texts([0])


BAD = {
    "empty.csv": ("", "is empty"),
    "blank.csv": ("\n,\n", "is empty"),
    "header.csv": ("text,group\n", "has no rows"),
    "ragged.csv": ('text,group\n"a\nb",x\noak, elm,y\nyew,z\n', "3 cells on line 4"),
    "one column.csv": ("answer\noak, elm\nyew, ash, fir\nbox, bay\nfig\n", "none for one column"),
    "quotes.tsv": ('text\tgroup\n"oak\ta\n5" elm\tb\n"a\tb\nyew"\tc\n', 'quotes="none"'),
    "mixed.csv": (CSV.encode() + b"caf\xe9,x\n", "utf-8-lossy"),
    "late.csv": ((CSV * 2000).encode() + b"caf\xe9,x\n", "line 16,001 of late.csv are not utf-8"),
    "binary.csv": (bytes(range(256)) * 9, "is not text"),
    "cut.csv.gz": (gzip.compress(CSV.encode())[:-20], "cut short"),
    "cut.csv.zst": (zstd.compress(CSV.encode())[:-20], "cut short"),
    "cut.csv.xz": (lzma.compress(CSV.encode())[:-20], "cut short"),
    "two.zip": (zipped({"a.csv": CSV, "b.csv": CSV}), "holds 2 files"),
    "a.tex": ("\\begin{document}", "does not read .tex"),
    "cut.parquet": (FILES["a.parquet"][:-20], "damaged"),
    "cut.xlsx": (FILES["a.xlsx"][:-200], "damaged"),
    "cut.json": (FILES["array.json"][:-2], "cut short"),
    "cut.jsonl": (LINES[:-9], "line 6 of cut.jsonl is not valid JSON"),
    "numbers.json": ("[1, 2]", "must hold records"),
    "a.pptx": (FILES["a.xlsx"], "does not read .pptx"),
    "a.mtx": ("%%MatrixMarket matrix coordinate integer general\n1 1 1\n1 1 1\n", "`terms=`"),
    "long.csv": ("doc,term,count\n1,oak,-2\n1,oak,3\n", "negative"),
}


@pytest.mark.parametrize("name", BAD)
def test_bad_files_get_a_message(tmp_path, name):
    content, message = BAD[name]
    with pytest.raises(tw.TermwiseError, match=message):
        tw.read(save(tmp_path, name, content))


def test_lossy_decoding_on_request(tmp_path):
    corpus = tw.read(save(tmp_path, "a.csv", BAD["mixed.csv"][0]), encoding="utf-8-lossy")
    assert (len(corpus), corpus.find_term("größe") >= 0) == (7, True)


def test_a_missing_file_gets_the_nearest(tmp_path):
    save(tmp_path, "posts.csv", CSV)
    with pytest.raises(tw.TermwiseError, match=r"no such file.*Did you mean 'posts\.csv'"):
        tw.read(tmp_path / "post.csv")


cell = st.text('ab ,"\n\ré', max_size=20)


@given(st.text('ab,,""\n\n', max_size=40))
def test_rows_end_where_python_s_csv_ends_them(text):
    reader = csv.reader(lines := (text + '"\n"a"\n').splitlines(keepends=True))
    ends = [len("".join(lines[: reader.line_num])) for _ in reader]
    assert Dialect(",", None).row_ends("".join(lines).encode()).tolist() == ends


@given(st.lists(st.tuples(cell, cell), min_size=1), st.sampled_from([0, 1]), st.integers(1, 80))
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_what_python_s_csv_writes_is_read_back(tmp_path, monkeypatch, rows, quoting, batch):
    monkeypatch.setattr(limits, "BATCH_BYTES", batch)
    file, rows = io.StringIO(), [("x", *row) for row in rows]
    csv.writer(file, quoting=quoting).writerows([("id", "text", "more"), *rows])
    path = save(tmp_path, "a.csv", file.getvalue())
    assert read_table(path, quotes="double").rows() == rows


@given(st.sampled_from(list(FILES)), st.integers(0, 9999), st.integers(0, 9), st.binary(max_size=4))
@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_no_damage_ends_in_a_traceback(tmp_path, name, at, lost, added):
    content = FILES[name].encode() if isinstance(FILES[name], str) else FILES[name]
    at %= len(content)
    with suppress(tw.TermwiseError):
        corpus = tw.read(save(tmp_path, name, content[:at] + added + content[at + lost :]))
        assert len(corpus.texts(range(len(corpus)))) == corpus.counts.shape[0]


@pytest.mark.parametrize("separator", [",", ", ", "\t"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n\r\n"])
@pytest.mark.parametrize("closing", ['yew"', '5" yew', "yew"])
@pytest.mark.parametrize("text_place", [0, 1, 2])
def test_stray_quotes_never_swallow_rows(tmp_path, separator, line_end, closing, text_place):
    rows = [["id", "group"], *([str(n), "ab"[n % 2]] for n in range(5))]
    for row, text in zip(rows, ["text", "ash", '"oak', "elm", closing, "fir"], strict=True):
        row.insert(text_place, text)
    file = save(tmp_path, "a.csv", line_end.join(map(separator.join, rows)))
    with pytest.raises(tw.TermwiseError, match=r'quote on line [35] .* `quotes="none"`'):
        tw.read(file)
    assert len(read_table(file, quotes="none")) == 5


def test_cells_of_several_lines_are_not_taken_for_rows(tmp_path):
    texts = ["the oak\n", "Dear Sir,\nthe oak", "the oak\n\nwell, an elm", "1,000 oaks\nand\nmore"]
    for frame in (pl.DataFrame({"n": "1", "text": texts}), pl.DataFrame({"text": texts, "n": "1"})):
        assert read_table(save(tmp_path, "a.csv", frame.write_csv())).equals(frame)


def test_short_rows_keep_their_places(tmp_path):
    corpus = tw.read(save(tmp_path, "a.csv", 'text,a,b\noak,1,2\n"oak\nelm"\n\nelm,3,4,\nash,5\n'))
    assert corpus.metadata.rows() == [(1, 2), (None, None), (3, 4), (5, None)]
    assert "fewer cells" in corpus.notes[0]


def test_a_folder_that_spark_wrote(tmp_path):
    save(tmp_path, "out/part-00000", FRAME[:4].write_ndjson())
    save(tmp_path, "out/part-00001", FRAME[4:].write_ndjson())
    for leftover in ("_SUCCESS", "_temporary/0/part-00002", ".part-00000.crc", "_committed_17"):
        save(tmp_path, f"out/{leftover}", LINES)
    assert_same_keywords(tw.read(tmp_path / "out"))


@pytest.mark.skipif(not Path("/dev/fd").is_dir(), reason="needs pipes that have a path")
def test_stop_words_from_a_pipe():
    output, given = os.pipe()
    os.write(given, b"die\n")
    os.close(given)
    assert "die" not in tw.Corpus.from_frame(FRAME, stop_words=f"/dev/fd/{output}").vocabulary
    os.close(output)


def test_a_frame_is_no_path():
    with pytest.raises(tw.TermwiseError, match="from_frame"):
        tw.read(FRAME.to_pandas())
