import pickle
import tracemalloc
from functools import partial

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse
from topics.planted import cosines, plant

import termwise as tw

ENGLISH = [
    "the cat and the dog are in a garden with their owner",
    "a bank is to lend money for the house of its owner",
    "the dog was at the garden but not with that cat",
    "this bank has no money and it will sell a house",
]
GERMAN = [
    "der Hund und die Katze sind mit dem Kind in einem Garten",
    "die Bank hat das Geld für ein Haus nicht auf dem Konto",
    "ein Kind ist mit der Katze und dem Hund auf den Garten zu",
    "das Geld von der Bank ist für ein Haus aber nicht im Konto",
]

from_copies = partial(tw.Corpus.from_texts, keep_duplicates=True)


def test_planted_topics_and_shares_are_recovered(planted, fitted):
    order = planted.match(fitted)
    assert cosines(planted.topics, fitted.topic_word[order]).diagonal().min() > 0.99
    assert np.abs(fitted.theta[:, order] - planted.theta).mean() < 0.05
    np.testing.assert_allclose(fitted.topic_word.sum(axis=1), 1)
    np.testing.assert_allclose(fitted.theta.sum(axis=1), 1)
    assert fitted.converged


def test_without_covariates_it_is_a_correlated_topic_model():
    random = np.random.default_rng(0)
    topics = random.dirichlet(np.full(300, 0.05), 4)
    eta = random.normal(size=(1000, 4))
    eta[:, :2] = 0.5 * eta[:, :2] + random.normal(size=(1000, 1))
    theta = np.exp(eta) / np.exp(eta).sum(axis=1, keepdims=True)
    corpus = tw.Corpus.from_counts(random.multinomial(200, theta @ topics), map(str, range(300)))
    # Correlated topics are the last to come apart, long after the bound has levelled off.
    fitted = tw.fit_topics(corpus, 4, tolerance=1e-7)
    order = cosines(topics, fitted.topic_word).argmax(axis=1)
    centred = eta - eta.mean(axis=1, keepdims=True)
    for method, truth in (("shares", theta), ("model", centred)):
        found = fitted.correlations(method)["correlation"].to_numpy().reshape(4, 4)
        np.testing.assert_allclose(found[np.ix_(order, order)], np.corrcoef(truth.T), atol=0.1)


@pytest.mark.parametrize(("length", "content"), [(20, None), (200, None), (200, "arm")])
def test_results_are_identical_at_any_thread_count(length, content):
    corpus = plant(documents=80_000 // length + 1000, length=length).corpus
    results = []
    for count in (1, 5):
        with tw.threads(count):
            topics = tw.fit_topics(
                corpus, 4, "arm + bs(x, df=5)", content=content, refits=4, tolerance=1e-3
            )
            effects = [topics.effects(uncertainty=kind).rows() for kind in ("global", "local")]
        results.append(
            (topics.bounds, topics.topic_word.tobytes(), topics.theta.tobytes(), effects)
        )
    assert results[0] == results[1]


def test_row_order_and_units_change_nothing(planted, fitted):
    corpus, order = planted.corpus, np.random.default_rng(0).permutation(len(planted.corpus))
    metadata = corpus.metadata[order].with_columns(x=pl.col("x") * 1e6 + 2e9)
    other = tw.fit_topics(
        tw.Corpus.from_counts(corpus.counts[order], corpus.vocabulary, metadata), 4, "arm + x"
    )
    np.testing.assert_allclose(other.theta, fitted.theta[order], atol=1e-7)
    p_values = [one.effects()["p_value"].drop_nulls() for one in (other, fitted)]
    np.testing.assert_allclose(*p_values, atol=1e-6)


def test_a_given_start_keeps_its_topic_order(planted):
    topics = tw.fit_topics(planted.corpus, 4, initial_logbeta=np.log(planted.topics[::-1] + 1e-9))
    assert planted.match(topics).tolist() == [3, 2, 1, 0]
    with pytest.raises(tw.TermwiseError, match="probabilities"):
        tw.fit_topics(planted.corpus, 4, initial_logbeta=planted.topics)
    with pytest.raises(tw.TermwiseError, match=r"shape \(4, 200\)"):
        tw.fit_topics(planted.corpus, 3, initial_logbeta=np.log(planted.topics + 1e-9))


def test_rows_without_words_are_listed_and_the_rest_keep_their_metadata():
    metadata = {"name": list("abcd"), "row": [7, 8, 9, 10]}
    corpus = from_copies(["oak elm", "the", "yew", "oak elm"], metadata, "en")
    topics = tw.fit_topics(corpus, 2)
    table = topics.document_topic
    assert table.columns == ["row", "name", "row_", "topic_0", "topic_1"]
    assert table.select("row", "name").rows() == [(1, "a"), (4, "d")]
    assert topics.dropped["row"].to_list() == [2, 3]
    assert "2 rows (only stop words or rare words)" in topics.summary()
    assert set(topics.documents()["row"]) <= {1, 4}


def test_the_stop_list_follows_the_language_of_the_text():
    english = tw.fit_topics(from_copies([f"{text} war hat" for text in ENGLISH] * 2), 2)
    assert {"war", "hat"} <= set(english.vocabulary) and "the" not in english.vocabulary
    assert "Stop list: English," in english.notes[0]
    german = tw.fit_topics(from_copies(GERMAN * 2), 2)
    assert german.vocabulary == ["bank", "garten", "geld", "haus", "hund", "katze", "kind", "konto"]
    assert "Stop list: German," in german.notes[0]
    both = tw.fit_topics(from_copies((GERMAN + ENGLISH) * 2), 2)
    assert not {"the", "der"} & set(both.vocabulary)
    kept = tw.fit_topics(from_copies(ENGLISH), 2, keep_stop_words=True)
    assert "the" in kept.vocabulary


def test_phrases_lose_their_stop_words_too():
    topics = tw.fit_topics(from_copies(ENGLISH * 2, ngrams=2), 2)
    assert "lend money" in topics.vocabulary and "the cat" not in topics.vocabulary


def test_rare_words_go_by_default_but_a_users_minimum_stands():
    texts = ENGLISH * 200 + ["yew cat", "yew dog", "ash cat"]
    assert "yew" not in (topics := tw.fit_topics(from_copies(texts), 2)).vocabulary
    assert "at least 3 documents (1 rarer term left out)" in topics.notes[-1]
    assert "ash" in tw.fit_topics(from_copies(texts, min_documents=1), 2).vocabulary
    assert "yew" in tw.fit_topics(from_copies(texts), 2, min_documents=2).vocabulary


def test_counts_are_used_as_given():
    words = ["the", "and", "once", "never"]
    topics = tw.fit_topics(tw.Corpus.from_counts([[5, 1, 1, 0], [1, 5, 0, 0]], words), 2)
    assert topics.vocabulary == words
    assert topics.word_counts.tolist() == [6, 6, 1, 0]


def test_a_large_vocabulary_makes_no_square_matrix(fitted):
    random = np.random.default_rng(0)
    cells = (np.repeat(np.arange(500), 200), random.integers(0, 50_000, 100_000))
    counts = sparse.csr_matrix((np.ones(100_000), cells), (500, 50_000))
    corpus = tw.Corpus.from_counts(counts, map(str, range(50_000)))
    tracemalloc.start()
    topics = tw.fit_topics(corpus, 5, tolerance=1e-3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6 and np.isfinite(topics.bound)


@pytest.mark.filterwarnings("ignore::termwise.ConvergenceWarning")
@pytest.mark.filterwarnings("error::RuntimeWarning")
@given(
    arrays(
        np.int64,
        st.tuples(st.integers(2, 9), st.integers(2, 9)),
        elements=st.sampled_from([0, 0, 1, 3, 10**6]),
    ),
    st.integers(2, 4),
)
def test_any_counts_give_finite_results_or_a_message(counts, k):
    try:
        corpus = tw.Corpus.from_counts(counts, map(str, range(counts.shape[1])))
        topics = tw.fit_topics(corpus, k, max_iterations=60)
    except tw.TermwiseError:
        assert k > min(counts.any(axis=0).sum(), counts.any(axis=1).sum())
        return
    assert (
        np.isfinite(topics.bounds).all() and np.isfinite(topics._model.local_moments.values).all()
    )
    np.testing.assert_allclose(topics.topic_word.sum(axis=1), 1)
    np.testing.assert_allclose(topics._model.unshrunk.sum(axis=1), 1)


def test_stopping_early_warns(planted):
    with pytest.warns(tw.ConvergenceWarning, match="max_iterations"):
        topics = tw.fit_topics(planted.corpus, 4, max_iterations=2)
    assert not topics.converged and "unconverged" in topics.summary()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 1}, "2 or more"),
        ({"k": 2.5}, "whole number"),
        ({"k": 900}, "800 documents"),
        ({"k": 300}, "Lower `k=`"),
        ({"k": 4, "tolerance": -1}, "tolerance"),
        ({"k": 4, "prevalence": np.ones((3, 2))}, "3 rows for 800 documents"),
        ({"k": 4, "prevalence": object()}, "must be a formula"),
    ],
)
def test_bad_settings_are_named(planted, options, message):
    with pytest.raises(tw.TermwiseError, match=message):
        tw.fit_topics(planted.corpus, **options)


def test_labels_are_those_of_tw_label(planted, fitted):
    assert tw.label(fitted).top(5, "frex")["term"].equals(fitted.top(5, "frex")["term"])
    np.testing.assert_allclose(tw.label(fitted).quality["share"], fitted.shares)
    assert tw.label(fitted, planted.corpus).top(5).equals(fitted.top(5))
    assert fitted.documents(1)["row"].to_list() == (fitted.theta.argmax(axis=0) + 1).tolist()
    assert "Fitted 4 topics" in repr(fitted) and "FREX" in fitted._repr_html_()


def shares_of(table):
    return table.select("^topic_.*$").to_numpy()


def test_a_model_can_be_pickled(fitted):
    assert pickle.loads(pickle.dumps(fitted)).effects().equals(fitted.effects())


def test_transform_gives_the_fitted_shares_back_and_generalises(planted, fitted):
    np.testing.assert_allclose(shares_of(fitted.transform(planted.corpus)), fitted.theta, atol=1e-4)
    new = plant(seed=9, documents=50)
    backwards = tw.Corpus.from_counts(
        new.corpus.counts[:, ::-1], new.corpus.vocabulary[::-1], new.corpus.metadata
    )
    for prevalence in (None, False, new.corpus.metadata):
        theta = shares_of(fitted.transform(backwards, prevalence))
        assert np.abs(theta[:, planted.match(fitted)] - new.theta).mean() < 0.05


def test_transform_cuts_words_as_the_model_did():
    topics = tw.fit_topics(from_copies(ENGLISH * 3, language="en"), 2)
    pets = topics.topic_word[:, topics.vocabulary.index("cat")].argmax()
    new = from_copies(["Cats, dogs, gardens", "", "banking houses", "zebra"], min_documents=1)
    table = topics.transform(new)
    assert table["row"].to_list() == [1, 3, 4]
    first, second, unknown = table[f"topic_{pets}"]
    assert first > 0.8 > unknown > 0.2 > second


@pytest.mark.parametrize(
    ("metadata", "message"),
    [
        ({"arm": ["control", "placebo"], "x": [0, 1]}, "'placebo' in row 2"),
        ({"arm": ["control", "treated"], "x": [None, 1]}, "'x' has no value in row 1"),
        ({"arm": ["control", "treated"], "x": ["low", "high"]}, "needs numbers"),
        ({"x": [0, 1]}, "needs the covariate 'arm'"),
    ],
)
def test_transform_refuses_covariates_that_do_not_fit(fitted, metadata, message):
    with pytest.raises(tw.TermwiseError, match=message):
        fitted.transform(tw.Corpus.from_counts(np.eye(2), ["w001", "w002"], metadata))
