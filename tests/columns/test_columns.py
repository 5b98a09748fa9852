"""Labels, bins, typed values and --where."""

from datetime import date, datetime

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from termwise import TermwiseError
from termwise.base.notes import collect_notes
from termwise.columns.groups import as_labels, check_group_count, column_labels
from termwise.columns.values import Notation, as_quantity, typed
from termwise.columns.where import Condition
from termwise.io.frames import find_column


def holds(text, frame=None):
    condition = Condition(text, Notation())
    return condition.holds(condition.cells(FRAME if frame is None else frame))


def names_of(labels):
    return [labels.names[code] if code >= 0 else None for code in labels.codes]


def test_labels_from_any_library():
    pd, pa = pytest.importorskip("pandas"), pytest.importorskip("pyarrow")
    for values in ([10, 2, None], [10, 2, np.nan], ["10", "2", " "]):
        for wrap in (
            list,
            iter,
            pd.Series,
            pa.array,
            lambda v: np.array(v, object),
        ):
            labels = as_labels(wrap(values))
            assert (labels.names, labels.codes.tolist()) == (["2", "10"], [1, 0, -1])


def test_labels_stay_as_typed_in_natural_order():
    assert as_labels(["w10", "NA", "7", "w2", "007"]).names == ["007", "7", "NA", "w2", "w10"]


@given(st.permutations(["labour", "Labour ", "Labour", "green", "GREEN"]))
def test_spellings_merge_whatever_the_order(values):
    with collect_notes() as notes:
        labels = as_labels(values)
    assert labels.names == ["GREEN", "Labour"]
    assert "merged" in notes[0]
    assert labels.find(" labour") == 1


def test_wrong_names_get_the_nearest():
    assert find_column("party ", ["Party", "text"], "`by=`") == "Party"
    with pytest.raises(TermwiseError, match="Did you mean 'Party'"):
        find_column("prty", ["Party", "text"], "`by=`")
    with pytest.raises(TermwiseError, match="Did you mean 'Green'"):
        as_labels(["Green", "Red"]).find("grene")
    assert as_labels([1.0, 2.0]).find(2) == 1


FRAME = pl.DataFrame(
    {
        "Year": ["1989", "1990", "2004", "NA"],
        "date": ["31.12.1999", "01.01.2000", "15.06.2000", ""],
        "unclear": ["01/02/2020", "03/04/2021", None, None],
        "score": ["1,5", "2", "10,25", None],
        "party": ["Labour", "sinn féin", "O'Neill", None],
        "code": ["007", "7", "NA", "7.0"],
        "stamp": [datetime(2020, 1, 1, 12), datetime(2020, 1, 2), None, datetime(2021, 1, 1)],
        "birth year": [1, 2, 3, None],
    }
)


@pytest.mark.parametrize(
    ("by", "expected"),
    [
        ("year:decade", ["1980s", "1990s", "2000s", None]),
        ("date:year", ["1999", "2000", "2000", None]),
        ("date:Quarter", ["1999-Q4", "2000-Q1", "2000-Q2", None]),
        ("stamp:month", ["2020-01", "2020-01", None, "2021-01"]),
        ("unclear:year", ["2020", "2021", None, None]),
        ("score:halves", ["1.5 to 2", "1.5 to 2", "10.25", None]),
        ("year:20", ["1980 to 1999", "1980 to 1999", "2000 to 2019", None]),
    ],
)
def test_bins(by, expected):
    assert names_of(column_labels(FRAME, by, "`by=`")) == expected


def test_quartiles_are_equal_and_in_order():
    labels = column_labels(pl.DataFrame({"age": range(100, 0, -1)}), "age:quartiles", "`by=`")
    assert labels.names == ["1 to 25", "26 to 50", "51 to 75", "76 to 100"]


@pytest.mark.parametrize(
    ("by", "message"),
    [("unclear:month", "date_order="), ("party:year", "'Labour'"), ("year:x", "quartiles")],
)
def test_bad_bins(by, message):
    with pytest.raises(TermwiseError, match=message):
        column_labels(FRAME, by, "`by=`")


def test_too_many_groups():
    check_group_count(as_labels(range(50)), "novel")
    check_group_count(as_labels(np.arange(20_000) // 2), "author")
    with pytest.raises(TermwiseError, match="'id' has 500 different values"):
        check_group_count(as_labels(range(500)), "id")
    with pytest.raises(TermwiseError, match="limit of 10,000"):
        check_group_count(as_labels(np.arange(40_000) // 2), "thread")


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1", " -2 ", ""], [1, -2, None]),
        (["1,5", "1.000,25"], [1.5, 1000.25]),
        (["1,000,000", "2.5e-1"], [1e6, 0.25]),
        (["1.234", "2.345"], [1.234, 2.345]),
        (["2020-01-31", "2020/2/1"], [date(2020, 1, 31), date(2020, 2, 1)]),
        (["1/31/2020", "2/1/2020"], [date(2020, 1, 31), date(2020, 2, 1)]),
        (["31 Jan 2020 1:05 PM"], [datetime(2020, 1, 31, 13, 5)]),
        (["1,5", "NA", "#DIV/0!"], [1.5, None, None]),
        (["Jan 31st, 2020", "NA"], [date(2020, 1, 31), None]),
        (["Fri, 31 Jan 2020 13:05:00 GMT"], [datetime(2020, 1, 31, 13, 5)]),
        (["Fri Jan  3 13:05:00 CET 2020"], [datetime(2020, 1, 3, 13, 5)]),
        *(
            (cells, cells)
            for cells in (
                ["007", "8"],
                ["1", "NA"],
                ["1.1", "1.10"],
                ["1.2.10", "1.3.10"],
                ["2010-11", "2011-12"],
                ["12345678901234567890"],
                ["1,234"],
                ["01/02/2020"],
                ["2020-13-45"],
            )
        ),
    ],
)
def test_text_is_typed_only_where_nothing_is_lost(cells, expected):
    assert typed(pl.Series(cells), Notation()).to_list() == expected


def test_years_of_two_digits_run_from_1950():
    assert as_quantity(pl.Series(["1/31/20", "2/1/50"])).to_list() == [
        date(2020, 1, 31),
        date(1950, 2, 1),
    ]


def test_ambiguous_values_need_an_option():
    with pytest.raises(TermwiseError, match="decimal="):
        as_quantity(pl.Series(["1.234", "987"]))
    assert as_quantity(pl.Series(["1,234"]), Notation("comma"))[0] == 1.234
    assert as_quantity(pl.Series(["01/02/2020"]), Notation(None, "dmy"))[0] == date(2020, 2, 1)


@pytest.mark.parametrize(
    ("condition", "rows"),
    [
        ("year >= 1990", [1, 2]),
        ("not year>=1990", [0]),
        ('year between 1989 and 1990 or party = "O\'Neill"', [0, 1, 2]),
        ("score < 2", [0]),
        ("score = 1.5", [0]),
        ("party == 'LABOUR'", [0]),
        ("party != labour", [1, 2]),
        ("party in (Labour, Sinn Féin) and (year > 1989)", [1]),
        ("party not in ['O''Neill']", [0, 1]),
        ("party contains féin", [1]),
        ("party is missing", [3]),
        ("code = 007", [0]),
        ("code = 7", [1, 3]),
        ("code = NA", [2]),
        ("date >= 2000-01-01", [1, 2]),
        ("date = 2000-01-01", [1]),
        ("date < 2000", [0]),
        ("date = '2000'", [1, 2]),
        ("birth year in (1, 2.0, 2.5) and birth year > -1", [0, 1]),
        ("code in (7.5, '7')", [1]),
        ("stamp <= 2020-01-01", [0]),
        ("birth year <> 2 & `birth year` is not null", [0, 2]),
    ],
)
def test_where(condition, rows):
    assert np.flatnonzero(holds(condition)).tolist() == rows


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("yaer > 1", "Did you mean 'Year'"),
        ("year >", "its end"),
        ("party > 3", "'Labour'"),
        ("party = 'open", "Cannot read"),
        ("unclear > 2020-01-15", "date_order="),
    ],
)
def test_bad_conditions(condition, message):
    with pytest.raises(TermwiseError, match=message):
        holds(condition)


SYMBOLS = ["=", "!=", "<", ">=", "(", ")", ",", "'", '"']
PIECES = [*FRAME.columns, *SYMBOLS, "and", "or", "not", "in", "is", "between", "contains", "null"]


@given(st.lists(st.sampled_from([*PIECES, "1", "1e999", "9" * 30, "2020-01-01", "-", "."])))
def test_no_condition_ends_in_a_traceback(pieces):
    try:
        assert len(holds(" ".join(pieces))) == 4
    except TermwiseError as error:
        assert "where=" in str(error) or "date_order=" in str(error)
