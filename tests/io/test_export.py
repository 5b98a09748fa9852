import csv
import datetime
import io
import json
import math

import openpyxl
import polars as pl
import pytest

import termwise as tw
from termwise.io import export, xlsx
from termwise.io.tables import read_table


def cells(table):
    return list(csv.reader(io.StringIO(export.as_csv(table))))


@pytest.mark.parametrize("dtype", [pl.String, pl.Categorical])
def test_no_csv_cell_is_a_formula(dtype):
    texts = ["=1+1", " =A1", "+cmd", "-2+31", "-1 -1", "@SUM(1)", "＝1", "\tx", "-5 to A1+1"]
    table = pl.DataFrame({"=name": pl.Series(texts, dtype=dtype)})
    assert cells(table) == [[f"'{text}"] for text in ["=name", *texts]]


def test_numbers_and_their_labels_are_unchanged_in_csv():
    texts = ["-5 to 0", "-10 to -5.5", "-3", "+1.5e-3", "-1 or less", "a=b", "two\nlines"]
    table = pl.DataFrame({"label": texts, "number": -1.5, "end": -math.inf})
    assert cells(table)[1:] == [[text, "-1.5", "-inf"] for text in texts]


def test_no_terminal_escape_goes_out_raw():
    table = pl.DataFrame({"a\x1b": ["\x1b[2Jx\x07", "\x9b1m\ry", "\x00=1"], "a\x07": 1})
    assert cells(table) == [["a ", "a "], [" [2Jx ", "1"], [" 1m y", "1"], ["' =1", "1"]]
    assert export.as_json(table).strip().isprintable()
    assert json.loads(export.as_json(table)) == table.to_dicts()


@pytest.mark.parametrize("ending, read", [("json", pl.read_json), ("parquet", pl.read_parquet)])
def test_json_and_parquet_are_exact(tmp_path, ending, read):
    table = pl.DataFrame({"=a": ["=1+1", "\x1b[2J"], "id": [2**62 + 1, 1]})
    export.write_table(table, tmp_path / f"out.{ending}")
    assert read(tmp_path / f"out.{ending}").equals(table)


def test_long_ids_stay_whole_in_a_spreadsheet(tmp_path):
    ids = [1_234_567_890_123_456_789, 1_234_567_890_123_456_790, 7]
    export.write_table(pl.DataFrame({"id": ids, "count": 3}), tmp_path / "out.xlsx")
    rows = list(openpyxl.load_workbook(tmp_path / "out.xlsx").active.values)
    assert rows[1:] == [(str(one), 3) for one in ids]


def test_text_stays_text_in_a_spreadsheet(tmp_path):
    texts = ["=1+1", "{=1+1}", "+1", "-1", "@a", "007", "https://example.org"]
    table = pl.DataFrame({"=term": texts, "end": [math.inf, *[0.5] * 6]})
    export.write_table(table, tmp_path / "out.xlsx")
    terms, ends = openpyxl.load_workbook(tmp_path / "out.xlsx").active.columns
    assert [(cell.value, cell.data_type) for cell in terms] == [(t, "s") for t in ["=term", *texts]]
    assert [cell.value for cell in ends[1:3]] == [None, 0.5]


@pytest.mark.parametrize("column", [range(xlsx.MAX_ROWS + 1), ["x" * 40_000]], ids=["rows", "cell"])
def test_a_table_too_large_for_a_spreadsheet_is_refused(tmp_path, column):
    with pytest.raises(tw.TermwiseError, match="does not fit"):
        export.write_table(pl.DataFrame({"a": column}), tmp_path / "out.xlsx")
    assert not list(tmp_path.iterdir())


def test_every_kind_of_cell_comes_back_from_a_spreadsheet(tmp_path):
    moment = datetime.datetime(2020, 2, 29, 13, 30, 5)
    columns = {
        "a <&> b": ["<&> 😀\r\n", None, " x "],
        "whole": [-1, None, 3],
        "real": [1e-300, 0.1, None],
        "flag": [True, False, None],
        "moment": [moment, None, moment],
        **{f"more {n}": [n, n, n] for n in range(30)},
    }
    table = pl.DataFrame(columns).with_columns(
        day=moment.date(),
        zoned=pl.lit(moment).dt.replace_time_zone("Asia/Tokyo"),
        early=datetime.date(1790, 1, 8),
        level=pl.lit("x", pl.Categorical),
        price=pl.lit("1.25").cast(pl.Decimal(9, 2)),
        nothing=None,
    )
    export.write_table(table, tmp_path / "out.xlsx")
    header, *rows = openpyxl.load_workbook(tmp_path / "out.xlsx").active.values
    others = (datetime.datetime(2020, 2, 29), moment, "1790-01-08", "x", 1.25, None)
    assert list(header) == table.columns
    assert rows == [(*row, *others) for row in zip(*columns.values(), strict=True)]


@pytest.mark.parametrize("height", [0, 250_000])
def test_another_reader_gets_every_row_and_control_character(tmp_path, height):
    table = pl.DataFrame({"n": range(height)}).with_columns(text=pl.lit("\x1b[2J _x0041_"))
    export.write_table(table, tmp_path / "out.xlsx")
    assert pl.read_excel(tmp_path / "out.xlsx", raise_if_empty=False).rows() == table.rows()


@pytest.mark.parametrize("ending", ["csv", "xlsx", "json"])
def test_metadata_of_any_type_can_be_written(tmp_path, ending):
    columns = {
        "tags": [["a", "b"]],
        "links": [[{"to": "é"}]],
        "wait": [datetime.timedelta(days=1)],
        "hash": [b"\xff"],
    }
    export.write_table(pl.DataFrame(columns), path := tmp_path / f"a.{ending}")
    row = read_table(path).row(0, named=True)
    assert row["hash"] == "ff"
    assert ending == "json" or list(row.values())[:3] == ["a; b", '[{"to": "é"}]', "1d"]
