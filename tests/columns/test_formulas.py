import datetime

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.interpolate import CubicSpline

import termwise as tw
from termwise.columns.formulas.design import Design
from termwise.columns.formulas.formula import Formula
from termwise.columns.formulas.splines import b_spline, natural_spline

RANDOM = np.random.default_rng(0)
N = 120
ROWS = np.arange(1, N + 1)
TABLE = pl.DataFrame(
    {
        "a": RANDOM.choice(["p", "q", "r"], N),
        "b": RANDOM.choice(["u", "v"], N),
        "x": RANDOM.random(N) + 1,
        "n": RANDOM.integers(1, 4, N),
        "day": [datetime.date(2019, 1, 1) + datetime.timedelta(9 * day) for day in range(N)],
        "age (years)": RANDOM.integers(18, 80, N),
    }
)


def build(formula, table=TABLE):
    formula = Formula.read(formula, table.columns, "prevalence")
    return Design.learn(formula, formula.covariates(table, ROWS), ROWS)


def spans(matrix, values):
    return np.allclose(matrix @ np.linalg.lstsq(matrix, values)[0], values, atol=1e-8)


def fit(column, formula="v", **options):
    counts = np.random.default_rng(0).integers(1, 5, (len(column), 3))
    corpus = tw.Corpus.from_counts(counts, ["e", "f", "g"], {"v": column})
    return tw.fit_topics(corpus, 2, formula, tolerance=1e-2, **options)


@pytest.mark.parametrize(
    ("formula", "names"),
    [
        ("~ a + x", "a[q] a[r] x"),
        ("b * x", "b[v] x b[v]:x"),
        ("b:x", "b[u]:x b[v]:x"),
        ("b/x", "b[v] b[u]:x b[v]:x"),
        ("a*b - a:b + 1", "a[q] a[r] b[v]"),
        ("(b + x + n)^2 - n - x:n - b:n", "b[v] x b[v]:x"),
        ("factor(n) + relevel(a, ref='r')", "n[2] n[3] a[p] a[q]"),
        ("C(year(day))", "C(year(day))[2020] C(year(day))[2021]"),
        ("X + I(x^2) + log(x)", "X I(x^2) log(x)"),
        ("1", ""),
    ],
)
def test_formulas_follow_r(formula, names):
    assert build(formula)[0].names[1:] == tuple(names.split())


@pytest.mark.parametrize(
    "formula", ["a*b*x", "a:b", "a:x + b", "a*bs(x, df=6)", "poly(x, 3) + C(n)", "scale(x):a/b"]
)
def test_columns_span_what_formulaics_do(formula):
    formulaic = pytest.importorskip("formulaic")
    theirs = np.asarray(formulaic.model_matrix(formula, TABLE.to_pandas()))
    ours = build(formula)[1]
    assert spans(ours, theirs) and spans(theirs, ours)
    assert np.linalg.matrix_rank(ours) == ours.shape[1]


def test_splines_span_the_curves_that_they_should():
    knots, x = [0.0, 0.2, 0.5, 0.6, 1.0], np.linspace(0, 1, 41)
    for degree in (1, 2, 3, 5):
        basis = np.column_stack([np.ones(41), b_spline(x, knots, degree)])
        assert spans(basis, x**degree + np.maximum(x - 0.5, 0) ** degree)
        np.testing.assert_array_equal(b_spline(x[-1:] + 9, knots, degree), basis[-1:, 1:])
    curve = CubicSpline(knots, [1, -2, 0, 3, 1], bc_type="natural")(x)
    assert spans(np.column_stack([np.ones(41), natural_spline(x, knots)]), curve)


def test_a_design_replays_what_it_learned():
    design, matrix = build("a * s(x) + ns(day, 4) + scale(n) + poly(`age (years)`, 2)")
    again = Design.from_settings(design.to_settings())
    np.testing.assert_allclose(again.matrix(TABLE[5:7], ROWS[:2]), matrix[5:7])


def test_dates_count_in_years_whether_typed_or_text():
    slope = np.diff(build("day")[1][:, 1])
    np.testing.assert_allclose(slope, 9 / 365.2425)
    as_text = TABLE.with_columns(pl.col("day").dt.strftime("%d.%m.%Y"))
    np.testing.assert_array_equal(build("s(day)", as_text)[1], build("s(day)")[1])


@pytest.mark.parametrize(
    "column", [pl.col("day").dt.strftime("%Y%m%d").cast(int), pl.col("day").cast(int) + 25_569]
)
def test_dates_written_as_numbers_count_in_years_too(column):
    table = TABLE.with_columns(date=column)
    np.testing.assert_array_equal(build("date", table)[1], build("day")[1])


def test_a_lone_column_needs_no_backticks():
    assert build("~ age (years)")[0].names[1] == "age (years)"


def test_columns_that_follow_from_others_are_left_out_and_named():
    design, _ = build("x + scale(x) + b")
    assert design.names == ("(Intercept)", "x", "b[v]") and design.aliased == ("scale(x)",)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("__import__('os').getcwd()", "no function __import__"),
        ("x.sum()", "no function"),
        ("I(x if x else n)", "out of place"),
        ("y ~ x", "before the ~"),
        ("x - 1", "intercept"),
        ("x +", "ends too soon"),
        ("x^2", "poly"),
        ("dai", "Did you mean 'day'"),
        ("bs(a)", "needs numbers"),
        ("bs(n, df=10)", "3 different values"),
        ("bs(x, df=2)", "degree"),
        ("bs(x, knots=2)", "takes a column and df and degree"),
        ("log(center(x))", "nan in row"),
        ("log(C(n))", "outer function"),
        ("year(x)", "needs dates"),
        ("C(a, reference='z')", "no group 'z'"),
        ("a*b*C(n)*s(x)", "198 coefficients"),
        ("(" * 200 + "x" + ")" * 200, "too many brackets"),
    ],
)
def test_bad_formulas_get_a_message(formula, message):
    with pytest.raises(tw.TermwiseError, match=message):
        build(formula)


PIECES = [
    *"abxn+-*/:^(),=~01'`",
    "day",
    "bs(",
    "s(",
    "ns(",
    "C(",
    "I(",
    "poly(",
    "log(",
    "df",
    "2.5",
]


@given(st.lists(st.sampled_from(PIECES), max_size=9).map(" ".join))
def test_any_formula_gives_a_design_or_a_message(formula):
    try:
        matrix = build(formula)[1]
    except tw.TermwiseError as error:
        assert str(error).endswith(".")
    else:
        assert np.isfinite(matrix).all()


@pytest.mark.parametrize(
    "column",
    [
        [31, None, 45, 50],
        [31.0, np.nan, 45, 50],
        ["31", "", "45", "50"],
        ["31", "NA", "45", "50"],
        ["p", " ", "q", "q"],
    ],
)
def test_a_missing_covariate_is_an_error_unless_dropping_is_asked_for(column):
    with pytest.raises(tw.TermwiseError, match=r"'v' has no value in row 2\b.*drop_missing"):
        fit(column)
    topics = fit(column, drop_missing=True)
    assert topics.rows.tolist() == [1, 3, 4]
    assert topics.dropped.rows() == [(2, "no value of 'v'")]


def test_a_code_for_missing_among_numbers_is_noted():
    assert any("-99" in note for note in fit([-99, -99, *range(20, 60)]).notes)


def test_a_level_for_every_row_is_refused():
    with pytest.raises(tw.TermwiseError, match="'v' has 200 levels in 200 documents"):
        fit([f"person {number}" for number in range(200)])


def test_a_constant_covariate_is_refused():
    with pytest.raises(tw.TermwiseError, match="'v' is 'p' in every document"):
        fit(["p", "P ", "p", "p"])


def test_a_slip_among_numbers_is_not_read_as_a_factor():
    ages = [str(20 + row % 20) for row in range(100)]
    ages[6] = "2o"
    with pytest.raises(tw.TermwiseError, match="'2o' in row 7"):
        fit(ages)
    assert len(fit(ages, "C(v)").design.names) == 21


def test_text_covariates_keep_their_meaning():
    assert fit(["1,5", "2,25", "3,0", "1,75"]).covariates["v"].to_list() == [1.5, 2.25, 3, 1.75]
    assert fit(["007", "012", "007", "012"]).design.names[1] == "v[012]"
    assert fit(["NA", "BW", "NA", "BW"]).design.names[1] == "v[NA]"
