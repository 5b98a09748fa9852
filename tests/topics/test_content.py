import numpy as np
import polars as pl
import pytest
from scipy import optimize

import termwise as tw
from termwise.topics.content import _with_margins
from termwise.topics.kernels.lasso import fit_lassos


def test_a_words_lasso_reaches_the_optimum_that_scipy_finds():
    random = np.random.default_rng(0)
    totals, penalty = random.uniform(500, 2000, (3, 4)), 4.0
    counts = random.poisson(totals * 0.02 * random.lognormal(0, 0.6, (3, 4))).astype(float)

    def loss(kappa):
        logs = kappa[:-1, :-1] + kappa[-1:, :-1] + kappa[:-1, -1:]
        return (0.02 * totals * np.exp(logs) - counts * logs).sum()

    # κ is the difference of two positive parts, which makes the penalty smooth.
    best = optimize.minimize(
        lambda x: loss((x[:20] - x[20:]).reshape(4, 5)) + penalty * x.sum(),
        np.zeros(40),
        bounds=[(0, None)] * 40,
        tol=1e-13,
    )
    factors, given = np.ones((1, 4, 5)), (_with_margins(counts[None]), totals, np.array([0.02]))
    for _ in range(200):
        fit_lassos(*given, False, np.array([penalty]), factors, np.empty((4, 5)))
    kappa = np.log(factors[0])
    assert loss(kappa) + penalty * np.abs(kappa).sum() == pytest.approx(best.fun, abs=1e-4)


@pytest.mark.parametrize(
    ("content", "message"),
    [("x", "2 to 30 different"), ("same", "has 1"), (["arm"], "one column"), ("gap", "row 1")],
)
def test_a_column_that_cannot_be_content_is_refused(planted, content, message):
    corpus = planted.corpus
    gap = pl.when(pl.int_range(pl.len()) > 0).then("arm")
    metadata = corpus.metadata.with_columns(same=1, gap=gap)
    corpus = tw.Corpus.from_counts(corpus.counts, corpus.vocabulary, metadata)
    with pytest.raises(tw.TermwiseError, match=message):
        tw.fit_topics(corpus, 4, content=content)
