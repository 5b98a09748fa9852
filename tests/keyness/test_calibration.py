"""Where no word differs, hardly any draw of the labels may give a discovery."""

from functools import cache

import numpy as np
import pytest
from simulated import as_corpus, bursty_counts

import termwise as tw

N, WORDS = 400, 300
AUTHORS, KINDS = np.arange(N) // 10, np.arange(N) // 50
# A true rate of 15% passes this one time in twenty, and one of 5% fails it one time in thirty.
DRAWS, MOST = 100, 9


@cache
def corpus(habits=None):
    """Bursty documents, in which each author or kind may have habits of its own."""
    random, boost = np.random.default_rng(0), 1.0
    if habits:
        boost = random.gamma(0.5, 2, (N, WORDS))[AUTHORS if habits == "author" else KINDS]
    return as_corpus(*bursty_counts(random, N, WORDS, boost), kind=KINDS.astype(str))


@cache
def whole_and_cut(share):
    random = np.random.default_rng(0)
    boost = np.ones((N, WORDS))  # some words come only in great bursts, which cutting leaves
    boost[:, -20:] = 200 * (random.random((N, 20)) < 0.2)
    counts, lengths = bursty_counts(random, N, WORDS, boost / 4, typical_length=1500)
    cut = random.binomial(counts, 1 / share)
    cut_lengths = np.maximum(lengths // share, cut.sum(axis=1))
    return as_corpus(np.vstack([counts, cut]), np.append(lengths, cut_lengths))


def dealt(*bounds):
    return lambda r: tw.keywords(
        corpus(), groups=np.searchsorted(bounds, r.permutation(N), "right")
    )


def one_side_cut(share):
    def design(random):
        is_cut = random.random(N) < 0.5
        labels = [*np.where(is_cut, None, "whole"), *np.where(is_cut, "cut", None)]
        return tw.keywords(whole_and_cut(share), groups=labels, keep_duplicates=True)

    return design


def by_authors(draw):
    return lambda random: tw.keywords(corpus("author"), **draw(random), cluster=AUTHORS)


def adjusted(draw):
    return lambda random: tw.keywords(corpus("kind"), **draw(random), adjust="C(kind)")


DESIGNS = {
    "halves": dealt(N // 2),
    "5% group": dealt(N // 20),
    "20 groups": dealt(*range(20, N, 20)),
    "uneven groups": dealt(6, 12, 30, 120),
    "cut to a third": one_side_cut(3),
    "cut to a thirtieth": one_side_cut(30),
    "by cluster": by_authors(lambda r: {"groups": r.permutation(N // 10)[AUTHORS] % 2}),
    "crossing two groups": by_authors(
        lambda r: {"groups": r.random(N) < r.choice([0.3, 0.7], N)[AUTHORS]}
    ),
    "one document of each cluster": by_authors(
        lambda r: {"groups": np.arange(N) % 10 == r.integers(10, size=N)[AUTHORS]}
    ),
    "crossing six groups": by_authors(lambda r: {"groups": r.integers(6, size=N)}),
    "number by cluster": by_authors(lambda r: {"along": r.normal(size=N)[AUTHORS]}),
    "adjusted groups": adjusted(lambda r: {"groups": r.random(N) < r.random(N)[KINDS]}),
    "adjusted 10% group": adjusted(lambda r: {"groups": r.random(N) < r.random(N)[KINDS] / 5}),
    "adjusted skewed number": adjusted(
        lambda r: {"along": r.exponential(size=N) * r.lognormal(0, 0.7, N)[KINDS]}
    ),
}


def finds_any(result):
    return (result.groups["overused"] + result.groups["underused"]).sum() > 0


@pytest.mark.parametrize("name", DESIGNS)
def test_noise_gives_no_keywords(name):
    results = (DESIGNS[name](np.random.default_rng(seed)) for seed in range(DRAWS))
    assert sum(map(finds_any, results)) <= MOST


def test_undeclared_authors_and_confounders_do_give_false_keywords():
    draws = [np.random.default_rng(seed).integers(2, size=N) for seed in range(10)]
    assert sum(finds_any(tw.keywords(corpus("author"), groups=one[AUTHORS])) for one in draws) >= 7
    numbers = [np.random.default_rng(seed).normal(size=N)[KINDS] for seed in range(10)]
    assert sum(finds_any(tw.keywords(corpus("kind"), along=one)) for one in numbers) >= 7


def test_check_shows_that_g2_is_fooled_by_bursts():
    check = tw.keywords(corpus(), groups=np.arange(N) % 2).check(shuffles=10)
    assert (check.table["termwise"] > 0).sum() <= 2
    assert (check.table["g2"] > 0).sum() >= 8
    assert f"{(check.table['g2'] > 0).sum()} of 10" in repr(check)


@pytest.mark.parametrize("question", ["groups", "along"])
def test_check_keeps_the_tie_to_what_is_held_equal(question):
    values = np.random.default_rng(0).binomial(1 if question == "groups" else 9, KINDS / 9 + 0.1)
    check = tw.keywords(corpus("kind"), **{question: values}, adjust="C(kind)").check(10)
    assert (check.table["termwise"] > 0).sum() <= 2
    assert check.table["g2"].min() > 100


@pytest.mark.parametrize(
    ("name", "by", "least"), [("newsgroups", "group", 40_000), ("banking77", "intent", 4200)]
)
def test_real_differences_are_found(shared, name, by, least):
    table = tw.keywords(tw.read(shared / f"data/{name}.parquet"), by).table
    assert (table["q_value"] <= 0.05).sum() >= least
