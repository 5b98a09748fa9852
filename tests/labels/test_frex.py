import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import rankdata

import termwise as tw
from termwise.scoring.frex import Frex
from termwise.scoring.ranks import rank_into

BETA = np.array([[0.6, 0.3, 0.1], [0.89, 0.10, 0.01]])


def assert_in_order(values, orders, used):
    for row, order, kept in zip(values, orders, used, strict=True):
        assert np.all(np.diff(row[[word for word in order if kept[word]]]) <= 1e-12)


def test_frex_matches_r(case):
    logbeta = np.array(case["logbeta"])
    used = logbeta > -1000
    for answer in case["frex"]:
        counts = case["word_counts"] if answer["shrink"] else None
        scores = tw.frex(logbeta, answer["frequency_weight"], counts)
        np.testing.assert_allclose(scores[used], np.array(answer["scores"])[used], atol=1e-12)
        assert_in_order(scores, answer["order"], used)


def test_james_stein_lift_and_score_match_r(case):
    logbeta, counts = np.array(case["logbeta"]), case["word_counts"]
    shares = tw.labels.james_stein(logbeta, counts)
    np.testing.assert_allclose(shares, case["james_stein"], atol=1e-12)
    assert_in_order(tw.labels.lift(logbeta, counts), case["lift_order"], logbeta > -1000)
    assert_in_order(tw.labels.score(logbeta), case["score_order"], logbeta > -1000)


def test_worked_example():
    logbeta = np.log(BETA)
    assert tw.frex(logbeta, 0.7)[0] == pytest.approx([0.625, 0.667, 0.417], abs=1e-3)
    assert tw.labels.lift(logbeta, [5, 4, 1])[0] == pytest.approx(np.log([1.2, 0.75, 1]))
    assert tw.labels.score(logbeta)[0, 1] == pytest.approx(0.3 * np.log(3) / 2)
    assert np.array_equal(logbeta, np.log(BETA))


def test_shares_equal_on_paper_tie():
    counts = np.array([[1, 2, 3, 7, 11, 9], [2, 4, 6, 14, 22, 1]])
    exclusivity = tw.frex(np.log(counts / counts.sum(axis=1, keepdims=True)), 0)
    assert exclusivity[0] == pytest.approx([0.5] * 5 + [1])


def test_zeros_and_unused_words_give_finite_scores():
    with np.errstate(divide="ignore"):
        logbeta = np.log([[0.5, 0.5, 0, 0], [0.5, 0, 0.5, 0]])
    for counts in (None, [9, 3, 3, 0]):
        assert tw.frex(logbeta, 0.5, counts)[0].argmax() == 1
        assert np.isfinite(tw.frex(logbeta, 0.5, counts)).all()
    assert np.isfinite(tw.labels.score(logbeta)).all()
    assert tw.labels.lift(logbeta, [9, 3, 3, 0])[0, 3] == -np.inf


@given(st.integers(0, 10**6), st.integers(1, 400), st.sampled_from([1, 1e-9, 1e-12, 1e-14, 1e-16]))
def test_ranks_match_scipy_however_close_the_values(seed, size, spread):
    rng = np.random.default_rng(seed)
    values = rng.choice([0, 1e-310, 0.1, 0.5], size) + rng.integers(0, 50, size) / 100 * spread
    truth = rankdata(values) / size
    np.testing.assert_allclose(rank_into(values, values), truth, rtol=1e-15)


def test_neither_threads_nor_layout_change_a_score():
    rng = np.random.default_rng(0)
    beta, counts = rng.dirichlet(np.ones(9000), 40), rng.integers(1, 50, 9000)
    with tw.threads(1):
        scores = tw.frex(np.log(beta), 0.5, counts)
    with tw.threads(3):
        assert np.array_equal(tw.frex(np.asfortranarray(np.log(beta)), 0.5, counts), scores)
    core, words = Frex(beta.__getitem__, 40, counts), np.array([7, 3, 8000])
    assert np.array_equal(np.array(core.ranks(5))[:, words], core.ranks(5, words))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((BETA,), "must hold logs"),
        ((np.log(BETA).T,), "transposed"),
        ((np.log2(BETA),), "natural logs"),
        ((np.log(BETA[:1]),), "single topic"),
        ((np.log(BETA[0]),), "single topic"),
        ((np.log(BETA) * [1, np.nan, 1],), "NaN"),
        ((np.log(BETA) * [1, -np.inf, 1],), "infinity"),
        ((np.zeros((2, 0)),), "shape"),
        (([[0.0], [0.0, 1.0]],), "one length"),
        (([["a", "b"], ["c", "d"]],), "numbers"),
        ((np.log(BETA), 1.5), "frequency_weight"),
        ((np.log(BETA), 0.5, [1, 2]), "each of the matrix's 3 words"),
        ((np.log(BETA), 0.5, [1, 2, -3]), "negative"),
        ((np.log(BETA), 0.5, [1, 2, np.nan]), "NaN"),
        ((np.log(BETA), 0.5, [0.5, 0.3, 0.2]), "not its share"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(tw.TermwiseError, match=message):
        tw.frex(*arguments)


def test_frex_loads_no_tables_or_sparse_matrices():
    code = "import sys, termwise.scoring.frex\n"
    code += "sys.exit(bool({'polars', 'scipy.sparse'} & {*sys.modules}))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
