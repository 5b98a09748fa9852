import numpy as np
import polars as pl

import termwise as tw
from termwise.columns.tags import as_tags
from termwise.keyness.deconvolution import tag_rates

WORDS = 400


def planted(cells, seed=0):
    """Each tag has 50 words of its own, at ten times the rate of the others."""
    random = np.random.default_rng(seed)
    names = sorted({tag for cell in cells for tag in cell.split(";")})
    truth = 1 + 9 * (np.arange(WORDS) // 50 == np.arange(len(names))[:, None])
    truth = dict(zip(names, truth / truth.sum(axis=1, keepdims=True), strict=True))
    mixes = [np.array([truth[tag] for tag in cell.split(";")]) for cell in cells]
    counts = [random.poisson(30 * random.dirichlet([4] * len(one)) @ one) for one in mixes]
    return np.array(counts), truth


def fitted(counts, cells):
    corpus = tw.Corpus.from_counts(counts, [f"w{n}" for n in range(WORDS)])
    tags = as_tags(pl.Series(cells))
    return tags.names, *tag_rates(corpus, tags, np.ones(len(corpus), bool))


def test_a_tag_is_not_credited_with_its_companion_s_words():
    cells = ["a;b"] * 1500 + ["a"] * 500 + ["b"] * 500 + ["c"] * 500
    counts, truth = planted(cells)
    _, rates, exclusivity = fitted(counts, cells)
    of_b = slice(50, 100)
    assert counts[:2000, of_b].sum() / counts[:2000].sum() > 4 * truth["a"][of_b].sum()
    present = -np.expm1(-30 * truth["a"])  # a word counts once in a document
    present /= present.sum()
    np.testing.assert_allclose(rates[0, of_b].sum(), present[of_b].sum(), rtol=0.25)
    np.testing.assert_allclose(rates[0, :50].sum(), present[:50].sum(), rtol=0.05)
    np.testing.assert_allclose(exclusivity.sum(axis=0), 1)


def test_a_small_tag_shrinks_towards_its_parent_and_is_exclusive_among_siblings():
    cells = ["p/large"] * 300 + ["p/small"] + ["q"] * 3000
    counts, _ = planted(cells)
    names, rates, exclusivity = fitted(counts, cells)
    assert names == ["p", "q", "p/large", "p/small"]
    assert np.abs(rates[3] - rates[0]).sum() < np.abs(rates[3] - rates[1]).sum() / 3
    np.testing.assert_allclose(exclusivity[2:].sum(axis=0), 1)


def test_the_order_of_rows_changes_nothing():
    cells = ["a;b", "a", "b;c", "a;b;c"] * 50
    counts, _ = planted(cells)
    np.testing.assert_array_equal(fitted(counts, cells)[1], fitted(counts[::-1], cells[::-1])[1])
