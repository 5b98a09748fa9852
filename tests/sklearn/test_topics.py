import pickle

import numpy as np
import pytest
from scipy import sparse
from topics.planted import cosines, plant

import termwise as tw

pytest.importorskip("sklearn")

from sklearn import config_context
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from termwise.sklearn.topics import StructuralTopicModel

PLANTED = plant()
COUNTS, METADATA = PLANTED.corpus.counts, PLANTED.corpus.metadata


def test_it_gives_what_fit_topics_gives():
    model = StructuralTopicModel(4, "arm + x")
    shares = model.fit_transform(COUNTS, covariates=METADATA)
    topics = tw.fit_topics(PLANTED.corpus, 4, "arm + x")
    np.testing.assert_array_equal(model.components_, topics.topic_word)
    np.testing.assert_allclose(shares, topics.theta, atol=1e-4)
    assert model.topics_.effects().equals(topics.effects())
    again = pickle.loads(pickle.dumps(model))
    np.testing.assert_array_equal(again.transform(COUNTS.toarray(), METADATA), shares)


def test_empty_documents_keep_their_rows():
    counts = sparse.vstack([sparse.csr_matrix((1, 200)), COUNTS])
    shares = StructuralTopicModel(4).fit_transform(counts, covariates=np.arange(401.0))
    assert shares.shape == (401, 4)
    np.testing.assert_allclose(shares.sum(axis=1), 1)


def test_it_works_in_a_pipeline_and_a_grid_search():
    words = np.array(PLANTED.corpus.vocabulary)
    texts = [" ".join(np.repeat(words, row)) for row in COUNTS.toarray()]
    pipeline = make_pipeline(CountVectorizer(), StructuralTopicModel(), LogisticRegression())
    search = GridSearchCV(pipeline, {"structuraltopicmodel__n_components": [2, 4]}, cv=2)
    search.fit(texts, PLANTED.theta.argmax(axis=1))
    assert search.best_estimator_[1].n_components == 4 and search.best_score_ > 0.8
    assert len(search.best_estimator_[:2].get_feature_names_out()) == 4
    vectoriser, model = search.best_estimator_[0], search.best_estimator_[1]
    labels = tw.label(model.topics_, vocabulary=vectoriser)
    assert set(labels.top(1, "prob")["term"]) == set(words[PLANTED.topics.argmax(axis=1)])


def test_misuse_is_named():
    model = StructuralTopicModel(4)
    with pytest.raises(NotFittedError):
        model.transform(COUNTS)
    with pytest.raises(ValueError, match="raw counts"):
        model.fit(COUNTS / 7)
    with pytest.raises(ValueError, match="covariates="):
        clone(model).set_params(prevalence="arm").fit(COUNTS)
    assert cosines(PLANTED.topics, model.fit(COUNTS).components_).max(axis=1).min() > 0.99
    with pytest.raises(ValueError, match="features"):
        model.transform(COUNTS[:, :5])


def test_a_search_on_the_model_alone_finds_the_planted_number_of_topics():
    search = GridSearchCV(StructuralTopicModel(), {"n_components": [2, 4, 10]}, cv=2).fit(COUNTS)
    assert search.best_params_ == {"n_components": 4}
    assert 1 < search.best_estimator_.perplexity(COUNTS) < COUNTS.shape[1]


def test_shares_can_be_a_pandas_table():
    pytest.importorskip("pandas")
    with config_context(transform_output="pandas"):
        shares = StructuralTopicModel(4).fit_transform(COUNTS)
    assert list(shares.columns) == [f"structuraltopicmodel{k}" for k in range(4)]
