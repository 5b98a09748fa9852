"""A column is typed once, by all its rows, and a type that was declared is kept."""

from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import termwise as tw
from termwise.base import limits
from termwise.columns.groups import as_labels
from termwise.columns.values import as_quantity

TEXTS = ["oak elm", "elm oak ash", "ash oak", "elm ash"]
POSTS = {
    "text": TEXTS,
    "party": ["Green", "Labour", "Tory", "Tory"],
    "wave": ["w1", "w2", "w1", "w2"],
    "date": ["2019-12-31", "2020-01-01", "2020-06-30 23:00", "2021-01-01"],
}


def rows(frame, where):
    return tw.Corpus.from_frame(frame, where=where, min_documents=1).rows.tolist()


@pytest.mark.parametrize("batch", [20, limits.BATCH_BYTES])
@pytest.mark.parametrize("path", ["parts", "joined.csv"])
def test_the_cut_of_the_input_does_not_change_a_type(tmp_path, monkeypatch, path, batch):
    monkeypatch.setattr(limits, "BATCH_BYTES", batch)
    header = "income;day;text\n"
    first, second = "2.172;01/02/2020;oak\n1.100;02/02/2020;oak\n", "4.282,50;13/01/2020;oak\n"
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/a.csv").write_text(header + first)
    (tmp_path / "parts/b.csv").write_text(header + second)
    (tmp_path / "joined.csv").write_text(header + first + second)
    assert tw.read(tmp_path / path, where="income > 1500").rows.tolist() == [1, 3]
    kept = tw.read(tmp_path / path, where="day = 2020-02").metadata
    assert kept["income", "day"].rows() == [(2172, date(2020, 2, 1)), (1100, date(2020, 2, 2))]


@pytest.mark.parametrize("where", ["party != Torry", "party in (Green, Labour, Torry)"])
def test_a_mistyped_value_is_refused(where):
    with pytest.raises(tw.TermwiseError, match="Did you mean 'Tory'"):
        rows(POSTS, where)


@pytest.mark.parametrize("where", ["party != Liberal", "wave != w3", "date != 1999"])
def test_a_value_that_no_row_has_gets_a_note(where):
    corpus = tw.Corpus.from_frame(POSTS, where=where)
    assert len(corpus) == 4
    assert f"No row has {where.split()[-1]!r}" in corpus.notes[0]


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ("date != 2020", [1, 4]),
        ("date in (2019, 2020-06)", [1, 3]),
        ("date <= 2020-06", [1, 2, 3]),
        ("date > 2020Q1", [3, 4]),
        ("date = 2020-06-30", [3]),
    ],
)
def test_a_period_stands_for_the_whole_of_it(where, expected):
    assert rows(POSTS, where) == expected


@pytest.mark.parametrize(
    "days",
    [
        [20191231, 20200101, 20200630, 20210101],
        [43830, 43831, 44012, 44197],
        [1577750400, 1577836800, 1593475200, 1609459200],
        [1577750400000, 1577836800000, 1593475200000, 1609459200000],
    ],
    ids=["ymd", "spreadsheet", "unix", "milliseconds"],
)
def test_numbers_that_are_dates(tmp_path, days):
    frame = pl.DataFrame({"text": TEXTS, "StartDate": days})
    frame.write_excel(tmp_path / "a.xlsx")
    assert tw.read(tmp_path / "a.xlsx", where="StartDate >= 2020").rows.tolist() == [2, 3, 4]
    assert rows(frame, f"StartDate > {days[1]}") == [3, 4]
    assert as_quantity(frame["StartDate"])[2] == date(2020, 6, 30)


@pytest.mark.parametrize("name", ["income", "candidate", "date_id"])
def test_numbers_that_only_look_like_dates(name):
    assert as_quantity(pl.Series(name, [43830, 44197])).to_list() == [43830, 44197]


def test_excel_s_numbers_are_never_ambiguous(tmp_path):
    pl.DataFrame({"text": TEXTS[:3], "x": [1.234, 2.345, 100]}).write_excel(tmp_path / "a.xlsx")
    assert tw.read(tmp_path / "a.xlsx", where="x > 2").metadata["x"].to_list() == [2.345, 100]


@pytest.mark.parametrize("way", ["pandas", "arrow", "parquet"])
def test_factors_and_periods_keep_their_meaning(tmp_path, way):
    arms = ["control", "arm A", "arm B"]
    frame = pd.DataFrame(
        {
            "text": TEXTS,
            "arm": pd.Categorical(["arm B", None, "control", "arm A"], arms),
            "code": pd.Categorical([10, 2, 9, 2]),
            "month": pd.period_range("2020-11", periods=4, freq="M"),
            "quarter": pd.period_range("2020Q3", periods=4, freq="Q"),
        }
    )
    if way == "parquet":
        frame.to_parquet(tmp_path / "a.parquet")
        metadata = tw.read(tmp_path / "a.parquet").metadata
    else:
        metadata = tw.Corpus.from_frame(frame if way == "pandas" else pa.table(frame)).metadata
    assert metadata["arm"].to_list() == ["arm B", None, "control", "arm A"]
    assert as_labels(metadata["arm"]).names == arms
    assert metadata["code"].dtype == pl.Enum(["2", "9", "10"])
    assert as_labels(metadata["month"]).names == ["2020-11", "2020-12", "2021-01", "2021-02"]
    assert as_quantity(metadata["quarter"])[2] == date(2021, 1, 1)


def test_pandas_objects_in_another_order_are_refused():
    frame = pd.DataFrame(POSTS)
    counts, lengths = pd.DataFrame(np.ones((4, 2), int)), pd.Series([5, 6, 7, 8])[::-1]
    for make in (
        lambda: tw.Corpus.from_frame({"text": frame["text"], "party": frame["party"][::-1]}),
        lambda: tw.Corpus.from_texts(frame["text"], frame[::-1]),
        lambda: tw.Corpus.from_texts(frame["text"], {"party": frame["party"][::-1]}),
        lambda: tw.Corpus.from_texts(TEXTS, {"a": frame["wave"], "b": frame["party"][::-1]}),
        lambda: tw.Corpus.from_counts(counts, ["a", "b"], lengths=lengths),
        lambda: tw.Corpus.from_counts(counts.to_numpy(), ["a", "b"], frame, lengths),
    ):
        with pytest.raises(tw.TermwiseError, match="another order"):
            make()


@pytest.mark.parametrize("batch", [20, limits.BATCH_BYTES])
def test_json_values_of_several_kinds_become_text(tmp_path, monkeypatch, batch):
    monkeypatch.setattr(limits, "BATCH_BYTES", batch)
    lines = (f'{{"text": "oak", "x": {value}}}' for value in ("false", "15", "null", '"a"'))
    (tmp_path / "a.jsonl").write_text("\n".join(lines))
    assert tw.read(tmp_path / "a.jsonl").metadata["x"].to_list() == ["false", "15", None, "a"]


def test_factors_of_several_files_are_joined(tmp_path):
    for name, levels in (("a", ["low", "high"]), ("b", ["low", "top"])):
        frame = pd.DataFrame({"text": "oak", "x": pd.Categorical(levels[::-1], levels)})
        frame.to_parquet(tmp_path / f"{name}.parquet")
    assert as_labels(tw.read(tmp_path).metadata["x"]).names == ["low", "high", "top"]


def test_polars_categories_do_not_take_the_order_of_the_rows(tmp_path):
    sides = pl.Series(["south", "north"], dtype=pl.Categorical)
    pl.DataFrame({"text": "oak", "side": sides}).write_parquet(tmp_path / "a.parquet")
    assert as_labels(tw.read(tmp_path / "a.parquet").metadata["side"]).names == ["north", "south"]


def test_long_identifiers_and_narrow_numbers_compare_exactly():
    frame = {
        "text": TEXTS,
        "id": [10**18 + n for n in range(4)],
        "x": np.float32([0.1, 0.2, 0.1, 1]),
        "n": np.uint8([0, 1, 2, 3]),
    }
    assert rows(frame, f"id in ({10**18 + 1}, 1.5)") == [2]
    assert rows(frame, "x = 0.1 and n > -1") == [1, 3]


@pytest.mark.parametrize(
    "cell",
    [
        "01Feb2019",
        "01FEB2019:00:00:00",
        "Feb-19",
        "February 2019",
        "2019年2月1日",
        "20190201000000",
    ],
)
def test_dates_as_programs_write_them(cell):
    assert as_quantity(pl.Series([cell, None])).to_list() == [date(2019, 2, 1), None]


def test_amounts_with_one_unit_are_numbers():
    assert as_quantity(pl.Series(["$1,050", "$3"])).to_list() == [1050, 3]
    assert as_quantity(pl.Series(["4,5 %", "30 %"])).to_list() == [4.5, 30]
    assert as_quantity(pl.Series(["$3", "£3"])).to_list() == ["$3", "£3"]


def test_a_condition_that_no_row_meets_lists_the_values():
    with pytest.raises(tw.TermwiseError, match="values are 'Green', 'Labour', 'Tory'"):
        rows(POSTS, "party = 1")
