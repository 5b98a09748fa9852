"""The fit for short texts: its kernel against plain CVB0, and its results against planted truth."""

import numpy as np
import pytest
from scipy import sparse
from scipy.special import softmax
from topics.planted import plant

import termwise as tw
from termwise.topics.em import WordParameters, run_em
from termwise.topics.kernels.leave_one_out import sweep
from termwise.topics.kernels.padded import Dense, Rows


def plain_cvb0(document, topics, prior):
    """Each word's share in each topic, and Σ log Z."""
    words = np.flatnonzero(document)
    parts, normalisers = np.full((len(words), len(topics)), 1 / len(topics)), np.ones(len(words))
    for _ in range(500):
        for cell, word in enumerate(words):
            weights = topics[:, word] * (document[words] @ parts - parts[cell] + prior)
            parts[cell], normalisers[cell] = weights / weights.sum(), weights.sum()
    return document[words] @ parts, document[words] @ np.log(normalisers)


@pytest.mark.parametrize("k", [2, 8, 11])
def test_sweeps_reach_the_fixed_point_of_plain_cvb0(k):
    random = np.random.default_rng(k)
    topics, prior = random.dirichlet(np.full(60, 0.5), k), random.uniform(0.5, 1, k)
    documents = random.multinomial([0, 1, 2, 5, 12, 70], topics[:2].mean(axis=0))
    rows = Rows.of(sparse.csr_matrix(documents))
    counts = Dense.of(np.outer(rows.lengths, np.full(k, 1 / k)))
    for _ in range(500):
        expected = Dense.zeros(60, k)
        logs = sweep(rows, Dense.of(topics.T), Dense.of(prior[None]), counts, expected)
    true_counts, true_logs = zip(
        *(plain_cvb0(one, topics, prior) for one in documents), strict=True
    )
    np.testing.assert_allclose(counts.values, true_counts, atol=0.02)
    assert logs == pytest.approx(sum(true_logs), abs=0.05)
    np.testing.assert_allclose(expected.values.sum(axis=1), documents.sum(axis=0))


@pytest.fixture(scope="module")
def short():
    planted = plant(documents=4000, length=8)
    return planted, tw.fit_topics(planted.corpus, 4, "arm + x")


def test_topics_are_neither_mixed_nor_too_sharp(short):
    planted, topics = short
    mixing = np.linalg.lstsq(planted.topics.T, topics.topic_word[planted.match(topics)].T)[0]
    assert mixing.diagonal().mean() == pytest.approx(1, abs=0.04)
    assert topics.converged


def test_each_groups_mean_share_is_the_planted_one(short):
    planted, topics = short
    for arm in ("control", "treated"):
        own = (planted.corpus.metadata["arm"] == arm).to_numpy()
        found = topics.theta[own].mean(axis=0)[planted.match(topics)]
        np.testing.assert_allclose(found, planted.theta[own].mean(axis=0), atol=0.02)


def test_topics_of_very_different_sizes_are_found():
    random = np.random.default_rng(0)
    topics = random.dirichlet(np.full(300, 0.05), 4)
    theta = random.dirichlet([1.6, 0.6, 0.3, 0.2], 5000)
    corpus = tw.Corpus.from_counts(random.multinomial(8, theta @ topics), map(str, range(300)))
    shares = np.sort(tw.fit_topics(corpus, 4).shares)[::-1]
    np.testing.assert_allclose(shares, theta.mean(axis=0), atol=0.04)


def test_covariates_do_not_shape_the_topics(short):
    planted, topics = short
    np.testing.assert_array_equal(tw.fit_topics(planted.corpus, 4).topic_word, topics.topic_word)


def test_transform_gives_the_fitted_shares_back(short):
    planted, topics = short
    again = topics.transform(planted.corpus).select("^topic_.*$").to_numpy()
    np.testing.assert_allclose(again, topics.theta, atol=1e-9)


@pytest.mark.parametrize("concentration", [1, 4])
def test_the_concentration_is_learned(concentration):
    random = np.random.default_rng(0)
    topics = random.dirichlet(np.full(200, 0.05), 4)
    theta = random.dirichlet(np.full(4, concentration / 4), 5000)
    corpus = tw.Corpus.from_counts(random.multinomial(12, theta @ topics), map(str, range(200)))
    found = tw.fit_topics(corpus, 4, refits=0)._model.parameters.concentration
    assert found == pytest.approx(concentration, rel=0.25)


class Scripted:
    """A document model whose bounds are given. Its prior is the number of M-steps taken."""

    maximises_bound, warm_up, prior = True, 1, 0

    def __init__(self, bounds):
        self.bounds = bounds

    def expect(self, topics, iteration, is_last):
        return self.bounds[iteration], topics

    def maximise(self, iteration, is_last):
        self.prior += 1


@pytest.mark.parametrize(("last", "collapsed"), [(-1e6 - 50, False), (-1e6 - 5000, True)])
def test_a_fit_goes_back_to_the_peak_of_its_bound(last, collapsed):
    rising = [-2e6, -1.1e6, -1.01e6]
    documents = Scripted([*rising, -1e6, *np.linspace(-1e6 - 25, last, 12), *[last] * 5])
    run = run_em(documents, WordParameters, WordParameters(Dense.zeros(1, 1)), 1e-6, 20, print)
    assert (run.bounds, documents.prior, run.collapsed) == (rising, 3, collapsed)


def test_texts_too_short_for_their_topics_are_fitted_as_short_texts():
    random = np.random.default_rng(0)
    topics = random.dirichlet(np.full(600, 0.1), 12)
    theta = softmax(random.normal(0, 1.2, (2000, 12)), axis=1)
    corpus = tw.Corpus.from_counts(random.multinomial(70, theta @ topics), map(str, range(600)))
    assert tw.fit_topics(corpus, 12, refits=0)._model.parameters.concentration is not None
