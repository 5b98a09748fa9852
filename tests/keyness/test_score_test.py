"""The test against exact laws, classic estimators and planted truth."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import stats
from simulated import as_corpus, bursty_counts
from sklearn.linear_model import LogisticRegression

import termwise as tw
from termwise.base.discoveries import benjamini_hochberg
from termwise.keyness import comparison
from termwise.keyness.raw_counts import poisson_test
from termwise.keyness.regression import BlockRegression


@pytest.mark.parametrize("share", [0.001, 0.05, 0.5])
@pytest.mark.parametrize(("own", "other"), [(3, 0), (12, 0), (10, 2), (60, 25), (900, 700)])
def test_the_tail_is_near_the_exact_binomial_one(own, other, share):
    sizes = np.array([[share], [1 - share]])
    p_value = poisson_test(np.array([[own], [other]]), sizes, np.ones(1))[3, 0]
    law = stats.binom(own + other, share)
    mid_p = 2 * law.sf(own) + law.pmf(own)
    assert 0.4 * mid_p <= p_value <= 1.05 * mid_p + 1e-300


def test_intervals_are_near_the_exact_binomial_ones():
    own, other = np.array([(5.0, 5), (20, 3), (100, 300), (4, 40)]).T
    _, low, high, _ = poisson_test(np.array([own, other]), np.ones((2, 1)), np.ones(4))
    for end, level in (low, 0.025), (high, 0.975):
        jeffreys = stats.beta.ppf(level, own + 0.5, other + 0.5)
        assert end == pytest.approx(np.log(jeffreys / (1 - jeffreys)), abs=0.08)


@pytest.mark.parametrize("signals", [0, 5, 60, 500])
@pytest.mark.parametrize("tests", [500, 800, 5000])
def test_q_values_are_scipys(signals, tests):
    p_values = np.random.default_rng(1).random(500)
    p_values[:signals] **= 4
    expected = stats.false_discovery_control(np.append(p_values, np.ones(tests - 500)))[:500]
    assert benjamini_hochberg(p_values, tests) == pytest.approx(expected)


def test_logistic_shares_are_scikit_learns():
    random = np.random.default_rng(0)
    blocks, covariates = random.integers(4, size=500), random.normal(size=(500, 3))
    labels = random.logistic(size=500) < 2 * covariates[:, 0] + blocks - 3
    weights, full = random.lognormal(size=500), np.hstack([covariates, np.eye(4)[blocks]])
    theirs = LogisticRegression(C=1e12, tol=1e-10, max_iter=1000).fit(full, labels, weights)
    ours = BlockRegression(blocks, covariates, weights).fit_shares(
        1.0 * labels[:, None], np.arange(500)
    )
    assert ours[:, 0] == pytest.approx(theirs.predict_proba(full)[:, 1], abs=1e-3)


def test_single_uses_give_the_mantel_haenszel_ratio():
    random = np.random.default_rng(0)
    kinds = random.integers(4, size=2000)
    inside = random.random(2000) < (kinds + 1) / 6
    holds = random.random((2000, 20)) < (0.02 * (kinds + 1) * (1 + inside))[:, None]
    corpus = as_corpus(holds.astype(int), np.full(2000, 50), kind=kinds)
    options = {"adjust": "C(kind)", "target": True, "keep_duplicates": True}
    table = tw.keywords(corpus, groups=inside, **options).table.sort("term")
    shares = (np.bincount(kinds, inside) / np.bincount(kinds))[kinds]
    ratios = (inside * (1 - shares)) @ holds / ((~inside * shares) @ holds)
    assert table["log_ratio"].to_numpy() == pytest.approx(np.log2(ratios), abs=1e-3)


def test_a_covariate_that_says_nothing_changes_little():
    """The sums by group and the general ones must give one test."""
    counts, lengths = bursty_counts(np.random.default_rng(0), 1200, 200)
    corpus, groups = as_corpus(counts, lengths, half=np.arange(1200) % 2), np.arange(1200) // 400
    plain, general = (
        tw.keywords(corpus, groups=groups, adjust=one).table.sort("group", "term")
        for one in (None, "half")
    )
    deviates = [stats.norm.isf(one["p_value"] / 2) for one in (plain, general)]
    assert np.abs(deviates[0] - deviates[1]).mean() < 0.05
    assert (plain["log_ratio"] - general["log_ratio"]).abs().mean() < 0.02


def test_several_passes_give_the_same_table(monkeypatch):
    random = np.random.default_rng(0)
    corpus = as_corpus(*bursty_counts(random, 300, 200), age=random.random(300))
    whole = tw.keywords(corpus, groups=np.arange(300) % 3, adjust="age").table
    monkeypatch.setattr(comparison, "_PASS_WORDS", 10_000)
    in_parts = tw.keywords(corpus, groups=np.arange(300) % 3, adjust="age").table
    assert_frame_equal(in_parts, whole, abs_tol=1e-4)


def planted(seed, question, adjust):
    """With `adjust`, both the label and the words depend on each document's kind."""
    random, steps = np.random.default_rng(seed), 4 if question == "along" else 1
    truth = np.where(random.random(400) < 0.15, random.choice([-2, -1, 1, 2], 400), 0) / steps**0.5
    kinds = random.integers(5 if adjust else 1, size=1200)
    values = random.binomial(steps, np.array([0.5, 0.2, 0.3, 0.7, 0.8])[kinds])
    boost = 2.0 ** (truth * values[:, None]) * random.gamma(3, 1 / 3, (5, 400))[kinds]
    corpus = as_corpus(*bursty_counts(random, 1200, 400, boost), kind=kinds)
    target = "rises" if question == "along" else 1
    table = tw.keywords(corpus, **{question: values}, adjust=adjust, target=target).table
    return table.with_columns(truth=truth[table["term"].str.slice(1).cast(int)])


@pytest.mark.parametrize("adjust", [None, "C(kind)"])
@pytest.mark.parametrize("question", ["groups", "along"])
def test_planted_effects_are_found_and_covered(question, adjust):
    rows = pl.concat(planted(seed, question, adjust) for seed in range(10))
    found, real = rows.filter(pl.col("q_value") <= 0.05), rows.filter(pl.col("truth") != 0)
    assert (found["truth"] == 0).mean() <= 0.05
    assert (found["truth"] != 0).sum() > 0.4 * real.height
    covered = pl.col("truth").is_between("log_ratio_low", "log_ratio_high").mean().alias("share")
    assert rows.group_by(pl.col("truth") != 0).agg(covered)["share"].min() >= 0.93
    assert (real["log_ratio"] / real["truth"]).median() == pytest.approx(1, abs=0.15)


def test_intervals_agree_with_the_test_and_hold_a_finite_estimate():
    corpus = as_corpus(*bursty_counts(np.random.default_rng(2), 300, 2000))
    table = tw.keywords(corpus, groups=np.minimum(np.arange(300) // 8, 5)).table
    low, ratio, high = table["log_ratio_low"], table["log_ratio"], table["log_ratio_high"]
    assert (((low > 0) | (high < 0)) == (table["p_value"] < 0.05)).all()
    assert (ratio.is_finite() & (low <= ratio) & (ratio <= high)).all()
    assert high.filter(table["rate_elsewhere"] == 0).is_infinite().all()
    assert (table["q_value"] >= table["p_value"]).all()


def test_sides_of_unlike_length_keep_their_power():
    random, is_short = np.random.default_rng(0), np.arange(600) < 500
    boost = np.where(is_short[:, None] & (np.arange(200) % 10 == 0), 5, 1)
    counts, lengths = bursty_counts(random, 600, 200, boost, typical_length=3000)
    counts[:500], lengths[:500] = random.binomial(counts[:500], 1 / 30), lengths[:500] // 30
    corpus = as_corpus(counts, np.maximum(lengths, counts.sum(axis=1)))
    top = tw.keywords(corpus, groups=is_short, target=True).top(20)
    assert top.filter(pl.col("term").str.ends_with("0"), pl.col("q_value") <= 0.05).height >= 18
