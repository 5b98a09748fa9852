import pickle
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy import optimize, sparse
from scipy.special import softmax
from simulated import bursty_counts, themed_texts

import termwise as tw

pytest.importorskip("sklearn")
from sklearn import config_context
from sklearn.ensemble import AdaBoostClassifier
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import ComplementNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.estimator_checks import parametrize_with_checks

from termwise.sklearn import LogLogClassifier, LogLogTransformer, StructuralTopicModel


@pytest.fixture(scope="module")
def data():
    random = np.random.default_rng(0)
    boosts = random.lognormal(0, 0.5, (3, 150))
    parts = [
        bursty_counts(random, n, 150, b)[0] for n, b in zip((40, 80, 120), boosts, strict=True)
    ]
    counts = np.column_stack([np.vstack(parts), np.zeros(240, int)])  # the last word is never seen
    return counts, np.repeat(["a", "b", "c"], [40, 80, 120])


@parametrize_with_checks([LogLogClassifier(), LogLogTransformer()])
@pytest.mark.filterwarnings("ignore:The counts hold fractions")
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_fractional_counts_are_rounded_unless_rows_are_normalised(data):
    counts, labels = data
    model = LogLogClassifier().fit(counts, labels)
    with pytest.warns(UserWarning, match="rounded"):
        assert np.array_equal(
            model.predict_proba(counts + 0.2 * (counts > 0)), model.predict_proba(counts)
        )
    for norm in "l1", "l2":
        with pytest.raises(tw.TermwiseError, match="TF-IDF"):
            model.predict(TfidfTransformer(norm=norm).fit_transform(counts))


def test_balanced_weights_and_boosting(data):
    counts, labels = data
    weights = compute_sample_weight("balanced", labels)
    model = LogLogClassifier().fit(counts, labels, sample_weight=weights)
    np.testing.assert_allclose(model.class_count_, 80)
    boosted = AdaBoostClassifier(LogLogClassifier(), n_estimators=5).fit(counts[::2], labels[::2])
    assert boosted.score(counts[1::2], labels[1::2]) > 0.8


def test_pandas_rows_in_another_order_are_refused(data):
    pd = pytest.importorskip("pandas")
    counts, labels = pd.DataFrame(data[0]), pd.Series(data[1])
    with pytest.raises(tw.TermwiseError, match="another order"):
        LogLogClassifier().fit(counts, labels[::-1])
    with pytest.raises(tw.TermwiseError, match="another order"):
        StructuralTopicModel(2).fit(counts, covariates=labels[::-1].to_frame("label"))


def test_weights_stand_for_repeated_documents(data):
    counts, labels = data
    weights = np.random.default_rng(0).integers(0, 4, len(labels))
    weighted = LogLogClassifier().fit(counts, labels, sample_weight=weights)
    repeated = LogLogClassifier().fit(counts.repeat(weights, axis=0), labels.repeat(weights))
    np.testing.assert_allclose(weighted.predict_proba(counts), repeated.predict_proba(counts), 1e-5)
    halved = LogLogClassifier().fit(counts, labels, sample_weight=np.where(labels == "c", 0.5, 1))
    assert halved.class_count_.tolist() == [40, 80, 60]
    with pytest.raises(tw.TermwiseError, match="zero or more"):
        LogLogClassifier().fit(counts, labels, sample_weight=-weights)


def calibration_error(model, counts, labels):
    """The gap between confidence and accuracy, averaged over 15 ranges of confidence."""
    chances = model.predict_proba(counts)
    gaps = chances.max(axis=1) - (model.classes_[chances.argmax(axis=1)] == labels)
    return np.abs(np.bincount((15 * chances.max(axis=1)).astype(int), gaps)).sum() / len(labels)


def test_probabilities_are_honest_where_words_repeat_each_others_evidence():
    random = np.random.default_rng(0)
    labels = random.choice(4, 4000, p=[0.6, 0.3, 0.08, 0.02])
    rates = 0.3 * random.lognormal(0, 0.5, (4, 20))
    counts = np.tile(random.poisson(rates[labels]), 10)  # every word comes with nine twins
    model = LogLogClassifier().fit(counts[:2000], labels[:2000])
    new, joint = counts[2000:], model.predict_joint_log_proba(counts[2000:])
    assert softmax(joint, axis=1).max(axis=1).mean() > model.score(new, labels[2000:]) + 0.2
    assert calibration_error(model, new, labels[2000:]) < 0.06
    assert np.array_equal(model.predict_proba(new).argmax(axis=1), joint.argmax(axis=1))
    backwards = LogLogClassifier().fit(counts[1999::-1], labels[1999::-1])
    np.testing.assert_allclose(backwards.predict_proba(new), model.predict_proba(new), 1e-5)


def test_the_transformers_quick_fit_is_near_the_likeliest_model():
    counts = bursty_counts(np.random.default_rng(0), 1500, 1200)[0]
    quick, best = LogLogTransformer().fit(counts).model_, tw.fit_loglog(counts)
    assert quick.length_exponent == pytest.approx(best.length_exponent, abs=0.05)
    assert np.median(quick.beta_error / best.beta_error) == pytest.approx(1, abs=0.15)
    np.testing.assert_allclose(quick.weights(counts).data, best.weights(counts).data, rtol=0.15)
    assert quick.log_likelihood(counts).sum() == pytest.approx(
        best.log_likelihood(counts).sum(), 1e-3
    )


def test_cells_may_come_in_any_order_or_twice(data):
    tidy = sparse.csr_matrix(data[0])
    twice = sparse.hstack([tidy, tidy], "csr")
    twice = sparse.csr_matrix((twice.data, twice.indices % 151, twice.indptr), tidy.shape)
    ours, expected = (LogLogTransformer().fit_transform(one) for one in (twice, 2 * tidy))
    np.testing.assert_allclose(ours.toarray(), expected.toarray())


def test_weights_stay_sparse_when_other_steps_give_pandas(data):
    with config_context(transform_output="pandas"):
        assert sparse.issparse(LogLogTransformer().fit_transform(data[0]))
        assert make_pipeline(LogLogTransformer(), LinearSVC()).fit(*data).score(*data) > 0.9


def test_plain_scores_are_the_joint_log_probability(data):
    counts, labels = data
    model = LogLogClassifier(complement=0).fit(counts, labels)
    given = counts[:, None, :-1], counts.sum(axis=1)[:, None, None]
    each = tw.loglog.logpmf(*given, model.alpha_, model.beta_[:, :-1], model.length_exponent_)
    exact = each.sum(axis=2) + np.log([1 / 6, 2 / 6, 3 / 6])
    usual = counts.sum(axis=1) / (counts > 0).sum(axis=1) <= model.repetition_[1]
    assert usual.mean() > 0.98
    np.testing.assert_allclose(
        model.predict_joint_log_proba(counts)[usual], exact[usual], atol=0.03
    )


def test_a_text_pasted_many_times_keeps_its_class(data):
    model = LogLogClassifier().fit(*data)
    counts = sparse.csr_matrix(1000 * data[0], dtype=np.int32)
    assert np.mean(model.predict(counts) == model.predict(data[0])) > 0.95
    assert np.array_equal(counts.toarray(), 1000 * data[0])


def test_each_beta_is_the_mode_under_its_prior(data):
    counts, labels = data
    model, lengths = LogLogClassifier().fit(counts, labels), counts.sum(axis=1)

    def mode(rows, word, centre=0.0, spread=np.inf):
        def loss(beta):
            given = counts[rows, word], lengths[rows], model.alpha_, beta, model.length_exponent_
            return ((beta - centre) / spread) ** 2 / 2 - tw.loglog.logpmf(*given).sum()

        return optimize.minimize_scalar(loss, bounds=(-12, 5)).x

    absent = np.flatnonzero(counts[labels == "a"].sum(axis=0) == 0)[0]
    for word in 0, 30, 149, absent:
        pooled = mode(slice(None), word)
        exact = [mode(labels == label, word, pooled, 0.7) for label in "abc"]
        np.testing.assert_allclose(model.beta_[:, word], exact, atol=0.01)


def test_with_two_classes_the_complement_changes_nothing(data):
    counts, labels = data[0], data[1] == "a"
    plain, usual = (LogLogClassifier(complement=c).fit(counts, labels) for c in (0, 3))
    np.testing.assert_allclose(usual.predict_proba(counts), plain.predict_proba(counts), atol=1e-4)


@pytest.mark.filterwarnings("error")
def test_empty_unseen_and_enormous_documents(data):
    counts, labels = data
    odd = np.zeros((3, 151), int)
    odd[1, -1], odd[2] = 3, counts[labels == "a"].sum(axis=0) * 10**4
    found = LogLogClassifier().fit(counts, labels).predict_proba(odd)
    np.testing.assert_allclose(found[0], [1 / 6, 2 / 6, 3 / 6])
    np.testing.assert_allclose(found[1], found[0], atol=0.1)
    assert found[2].argmax() == 0
    weights = LogLogTransformer().fit(counts).transform(odd)
    np.testing.assert_allclose(sparse.linalg.norm(weights, axis=1), [0, 1, 1])


@pytest.mark.filterwarnings("error")
def test_a_class_of_empty_documents_and_a_single_class():
    counts = np.array([[0, 0], [0, 0], [2, 1], [1, 0]])
    model = LogLogClassifier().fit(counts, [0, 0, 1, 1])
    assert np.isfinite(model.predict_log_proba(counts)).all()
    assert LogLogClassifier().fit(counts, [7] * 4).predict(counts).tolist() == [7] * 4


def test_weights_are_the_scaled_slope_of_the_log_probability(data):
    counts = data[0]
    fitted = LogLogTransformer(norm=None, use_idf=False).fit(counts)
    model, lengths = fitted.model_, counts.sum(axis=1, keepdims=True)

    def slope(count):
        up, down = (
            tw.loglog.logpmf(count, lengths, model.alpha, model.beta + step, model.length_exponent)
            for step in (1e-4, -1e-4)
        )
        return up - down

    exact = (slope(counts) - slope(0)) / (slope(1) - slope(0))
    np.testing.assert_allclose(fitted.transform(counts).toarray(), exact, atol=1e-6)


def test_on_counts_of_0_and_1_the_transformer_is_tf_idf(data):
    present = np.minimum(data[0], 1)
    ours, theirs = (kind().fit_transform(present) for kind in (LogLogTransformer, TfidfTransformer))
    np.testing.assert_allclose(ours.toarray(), theirs.toarray())


@pytest.mark.parametrize(
    ("steps", "grid"),
    [
        ([LogLogClassifier()], {"loglogclassifier__spread": [0.3, 1]}),
        ([LogLogTransformer(), LinearSVC()], {"loglogtransformer__use_idf": [True, False]}),
    ],
)
def test_pipelines_search_and_pickle(steps, grid):
    themes = {"tree": ["oak", "elm"], "fish": ["cod", "eel"], "bird": ["owl", "jay"]}
    texts, labels = themed_texts(np.random.default_rng(0), themes, each=30)
    search = GridSearchCV(make_pipeline(CountVectorizer(), *steps), grid, cv=3).fit(texts, labels)
    assert search.best_score_ > 0.9
    assert pickle.loads(pickle.dumps(search)).predict(["oak elm", "cod eel"]).tolist() == [
        "tree",
        "fish",
    ]


def test_weights_in_place_of_counts_and_bad_settings_are_refused(data):
    with pytest.raises(tw.TermwiseError, match="raw counts"):
        LogLogTransformer().fit(data[0] / 7)
    with pytest.raises(tw.TermwiseError, match="spread"):
        LogLogClassifier(spread=0).fit(*data)
    with pytest.raises(tw.TermwiseError, match="norm"):
        LogLogTransformer(norm="l3").fit(data[0])


def test_it_beats_complement_naive_bayes_on_newsgroups(shared):
    posts = pl.read_parquet(shared / "data" / "newsgroups.parquet")
    train, test = (posts.filter(split=side) for side in ("train", "test"))
    vectoriser = CountVectorizer(stop_words="english", min_df=2)
    counts, new = vectoriser.fit_transform(train["text"]), vectoriser.transform(test["text"])
    ours, theirs = (
        kind().fit(counts, train["group"]).score(new, test["group"])
        for kind in (LogLogClassifier, ComplementNB)
    )
    assert ours >= theirs + 0.015
    model = LogLogClassifier().fit(counts, train["group"])
    assert calibration_error(model, new, test["group"].to_numpy()) < 0.05


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_estimators_pickled_by_the_first_release_give_their_old_answers():
    first = pickle.loads((Path(__file__).parent / "data/estimators-0.1.0.pickle").read_bytes())
    for old in first, pickle.loads(pickle.dumps(first)):
        probabilities = old["classifier"].predict_proba(old["counts"])
        np.testing.assert_allclose(probabilities, old["probabilities"], atol=1e-6)
        weights = old["transformer"].transform(old["counts"]).toarray()
        np.testing.assert_allclose(weights, old["weights"], atol=1e-6)
