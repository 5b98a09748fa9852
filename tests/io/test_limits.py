"""Files that are wide, deep, huge or odd are read or refused, under a cap on memory and time."""

import gzip
import io
import json
import subprocess
import sys
import zipfile
from datetime import UTC, datetime
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xlsxwriter
from pyarrow import parquet

import termwise as tw
from termwise.io import paths

CAPPED = """
import json, resource, sys
resource.setrlimit(resource.RLIMIT_CPU, (90, 90))  # enough to compile on a first run
import termwise as tw
from termwise.base import limits
limits.MAX_DOCUMENT_BYTES, limits.MAX_WHOLE_FILE_BYTES = 20_000_000, 40_000_000
tw.Corpus.from_texts(["oak", "oak"])
peak = lambda: int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) // 1000
before = peak()
try:
    said = repr(tw.read(sys.argv[1], **json.loads(sys.argv[2])))
except tw.TermwiseError as error:
    said = str(error)
print(peak() - before, said)
"""


def capped(path, **options):
    """What reading says. It may take 250 MB more than two tiny texts do."""
    if sys.platform != "linux":
        pytest.skip("measures memory as Linux does")
    line = [sys.executable, "-c", CAPPED, path, json.dumps(options)]
    done = subprocess.run(line, capture_output=True, text=True, check=True)
    megabytes, said = done.stdout.split(maxsplit=1)
    assert int(megabytes) < 250
    return said


def workbook(path, cells):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for cell, value in ({"A1": "text", "A2": "oak", "A3": "oak"} | cells).items():
            sheet.write(cell, value)
    return path


@pytest.mark.parametrize("kind", ["csv", "parquet", "ndjson", "excel"])
def test_wide_tables(tmp_path, kind):
    frame = pl.DataFrame({f"q{n}": [n, 1, 2] for n in range(2000)} | {"text": ["oak elm"] * 3})
    getattr(frame, f"write_{kind}")(path := tmp_path / f"a.{kind.replace('excel', 'xlsx')}")
    assert tw.read(path).metadata.equals(frame.drop("text"))


def test_types_that_polars_lacks(tmp_path):
    late = pa.array([datetime(2019, 12, 31, 20, tzinfo=UTC)] * 2, pa.timestamp("us", "+05:30"))
    wide = pa.array([Decimal("1.5")] * 2, pa.decimal256(50, 2))
    inner = pa.StructArray.from_arrays([late, wide], ["when", "x"])
    table = pa.table({"text": ["oak", "oak"], "when": late, "x": wide, "in": inner})
    parquet.write_table(table, tmp_path / "a.parquet")
    expected = (datetime(2020, 1, 1, 1, 30), 1.5)
    for corpus in (tw.read(tmp_path / "a.parquet"), tw.Corpus.from_frame(table)):
        assert corpus.metadata.row(0) == expected * 2
    frame = pd.DataFrame({"text": ["oak", "oak"], "when": late.to_pandas()})
    assert tw.Corpus.from_frame(frame).metadata.row(0) == expected[:1]


@pytest.mark.parametrize("error", ["#SPILL!", "#CALC!", "#DIV/0!", "#GETTING_DATA"])
def test_an_error_in_a_cell_is_a_missing_value(tmp_path, error):
    plain = workbook(tmp_path / "plain.xlsx", {"B1": "n", "B2": 123456, "B3": 7})
    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(tmp_path / "a.xlsx", "w") as target:
        for part in source.namelist():
            broken = f' t="e"><v>{error}</v>'.encode()
            target.writestr(part, source.read(part).replace(b"><v>123456</v>", broken))
    assert tw.read(tmp_path / "a.xlsx").metadata["n"].to_list() == [None, 7]


def test_a_stray_cell_in_the_far_corner(tmp_path):
    assert "column XFD and row 1,048,576" in capped(
        workbook(tmp_path / "a.xlsx", {"XFD1048576": 1})
    )


def test_deep_json_and_fields_of_their_own(tmp_path):
    deep = '{"a":' * 200 + "1" + "}" * 200
    lines = (
        f'{{"text": "oak", "k{n}": 1, "x": {deep if n < 50 else "{}"}}}' for n in range(20_000)
    )
    (tmp_path / "a.jsonl").write_text("\n".join(lines))
    assert "20,000 documents" in capped(tmp_path / "a.jsonl")
    (tmp_path / "b.jsonl").write_text('{"text": "oak", "x": ' + "[" * 100_000)
    with pytest.raises(tw.TermwiseError, match="nested too deeply"):
        tw.read(tmp_path / "b.jsonl")


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("a.csv.gz", b'id,text\n1,"'),
        ("a.txt.gz", b""),
        ("a.jsonl.gz", b'{"text": "'),
        ("a.json.gz", b'[{"text": "'),
        ("whole.json.gz", b'{"text": "'),
        ("folder/a.txt.gz", b""),
    ],
)
def test_a_small_file_that_unpacks_to_one_huge_document(tmp_path, name, start):
    (tmp_path / "folder").mkdir()
    (tmp_path / name).write_bytes(gzip.compress(start) + gzip.compress(b"oak " * 250_000) * 1000)
    assert "limit" in capped(tmp_path / name.partition("/")[0])


def test_conditions_with_many_values_or_brackets(tmp_path):
    frame = pl.DataFrame(
        {"id": [f"n{n}" for n in range(50_000)], "n": range(50_000), "text": "oak"}
    )
    frame.write_csv(tmp_path / "a.csv")
    names, numbers = (",".join(f"{prefix}{n}" for n in range(5000)) for prefix in ("n", ""))
    assert "5,000 documents" in capped(
        tmp_path / "a.csv", where=f"id in ({names}) and n in ({numbers})"
    )
    assert len(tw.Corpus.from_frame(frame[:9], where=" or ".join(["n = 1", "n = 2"] * 600))) == 2
    assert len(tw.Corpus.from_frame(frame[:9], where="(" * 100 + "n < 2" + ")" * 100)) == 2
    with pytest.raises(tw.TermwiseError, match="more than 100 deep"):
        tw.Corpus.from_frame(frame, where="(" * 400 + "n < 2" + ")" * 400)


def test_standard_input_where_open_files_have_no_path(tmp_path, monkeypatch):
    """As on Windows, which cannot open a file a second time, so the copy must be closed."""
    monkeypatch.setattr(paths, "_OPEN_FILES", tmp_path / "absent")
    monkeypatch.setattr(paths.tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"text\r\noak\r\noak elm\r\n")))
    corpus = tw.read("-")
    assert corpus.texts([1]) == ["oak elm"]
    assert len(list(tmp_path.iterdir())) == 1
    del corpus
    assert not list(tmp_path.iterdir())
