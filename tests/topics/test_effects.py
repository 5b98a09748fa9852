import numpy as np
import polars as pl
import pytest
from scipy import stats
from scipy.linalg import fractional_matrix_power
from scipy.special import softmax
from topics.planted import plant, true_effects

import termwise as tw
from termwise.topics.effects.contrasts import estimate_contrasts


def slopes(effects, column, order):
    """2 × topics, in the planted order."""
    return effects[column].to_numpy().reshape(4, 3)[order, 1:].T


def test_intervals_cover_the_planted_effects():
    truth = true_effects()
    settings = [{}, {"uncertainty": "local"}, {"errors": "classical"}, {"cluster": "site"}]
    covered, estimates, widths = [], [], []
    for seed in range(60):
        planted = plant(seed)
        topics = tw.fit_topics(planted.corpus, 4, "arm + x")
        order, tables = planted.match(topics), [topics.effects(**one) for one in settings]
        low, high = (
            np.array([slopes(one, end, order) for one in tables]) for end in ("low", "high")
        )
        covered.append((low < truth) & (truth < high))
        estimates.append(slopes(tables[0], "estimate", order))
        widths.append(slopes(tables[0], "std_error", order))
    assert np.mean(covered, axis=(0, 2, 3)).min() > 0.92
    np.testing.assert_allclose(np.mean(estimates, axis=0), truth, atol=0.012)
    assert np.mean(widths) < 1.25 * np.std(estimates, axis=0).mean()


@pytest.mark.parametrize("kind", ["classical", "robust", "clustered"])
def test_errors_are_the_limit_of_drawing_and_regressing(kind):
    random = np.random.default_rng(0)
    design = np.column_stack([np.ones(60), random.random(60), random.random(60) < 0.3])
    means, variances = random.random((60, 1)) * design[:, 1:2], random.random((60, 1)) / 50
    units = np.minimum(np.arange(60) // 4, 11) if kind == "clustered" else np.arange(60)
    draws = means + np.sqrt(variances) * random.standard_normal((60, 20_000))
    solver = np.linalg.pinv(design)
    residuals = draws - design @ solver @ draws
    if kind == "classical":
        within = (solver**2).sum(axis=1) * (residuals**2).sum(axis=0).mean() / 57
    else:
        within = 0
        for unit in np.unique(units):
            own = units == unit
            growth = fractional_matrix_power(np.eye(own.sum()) - design[own] @ solver[:, own], -0.5)
            within += ((solver[:, own] @ growth.real @ residuals[own]) ** 2).mean(axis=1)

    clusters = units if kind == "clustered" else None
    found = estimate_contrasts(
        design, np.eye(3), np.array([means, variances]), kind != "classical", clusters
    )
    np.testing.assert_allclose(found.values, solver @ means)
    expected = np.sqrt(within + (solver @ draws).var(axis=1))
    np.testing.assert_allclose(found.errors[:, 0], expected, rtol=0.02)


def test_moments_are_those_of_the_posterior(fitted):
    eta = np.log(fitted.theta / fitted.theta[:, -1:])
    noise = np.random.default_rng(0).multivariate_normal(
        np.zeros(3), fitted._model.mean_covariance, 2000
    )
    draws = softmax(eta + np.pad(np.vstack([noise, -noise]), [(0, 0), (0, 1)])[:, None], axis=2)
    gaps = fitted._global_moments[0] - draws.mean(axis=0)
    assert (gaps**2).mean() < draws.var(axis=0).mean() / 64  # better than 64 plain draws
    assert np.abs(gaps.mean(axis=0)).max() < 0.001
    assert fitted._global_moments[1].mean() == pytest.approx(draws.var(axis=0).mean(), rel=0.05)


def test_local_variances_match_the_real_errors(planted, fitted):
    means, variances = fitted._model.draw_locally()
    errors = (means[:, planted.match(fitted)] - planted.theta) ** 2
    assert variances.mean() == pytest.approx(errors.mean(), rel=0.25)


def test_q_values_correct_across_topics_whichever_are_shown(fitted):
    effects = fitted.effects()
    for name in ("arm[treated]", "x"):
        one = effects.filter(covariate=name)
        np.testing.assert_allclose(one["q_value"], stats.false_discovery_control(one["p_value"]))
    assert fitted.effects(topics=2).equals(effects.filter(topic=2))
    assert fitted.predict("x", topics=[1]).equals(fitted.predict("x").filter(topic=1))


def test_clustering_undoes_the_false_precision_of_copies(planted, fitted):
    corpus, copies = planted.corpus, np.repeat(np.arange(200), 5)
    metadata = corpus.metadata[copies].with_columns(source=copies)
    topics = tw.fit_topics(
        tw.Corpus.from_counts(corpus.counts[copies], corpus.vocabulary, metadata), 4, "arm"
    )
    clustered = topics.effects(cluster="source")
    assert (clustered["std_error"] / topics.effects()["std_error"]).min() > 1.9
    assert clustered.equals(topics.effects(cluster=copies))


def test_passages_of_one_text_are_a_cluster():
    random = np.random.default_rng(0)
    words = np.array([f"w{number}" for number in range(20)])
    texts = [
        " ".join(random.choice(words, 200, p=random.dirichlet(np.ones(20)))) for _ in range(12)
    ]
    topics = tw.fit_topics(tw.Corpus.from_texts(texts, {"g": [0, 1] * 6}, segment=40), 2, "g")
    assert len(topics.rows) == 60
    assert topics.effects().equals(topics.effects(cluster=topics.rows))


def test_an_effect_that_one_cluster_decides_has_no_error(fitted):
    effects = fitted.effects("C(site) + x", cluster="site")
    assert effects.filter(covariate="site[3]")["p_value"].is_null().all()
    assert effects.filter(covariate="x")["p_value"].is_not_null().all()


def test_predictions_agree_with_coefficients(fitted):
    shares = fitted.predict("arm")
    assert shares["value"].to_list() == ["control", "treated"] * 4
    gaps = np.diff(shares["share"].to_numpy().reshape(4, 2)).ravel()
    np.testing.assert_allclose(gaps, fitted.effects().filter(covariate="arm[treated]")["estimate"])
    at_mean = fitted.predict("x", values=[fitted.covariates["x"].mean()])
    np.testing.assert_allclose(at_mean["share"], fitted._global_moments[0].mean(axis=0))


def test_a_curve_over_dates_is_recovered_for_each_group():
    random = np.random.default_rng(0)
    days, group = random.integers(0, 1000, 1500), random.integers(0, 2, 1500)

    def truth(days, group):
        return 0.5 + 0.3 * np.sin(days / 160) * (2 * group - 1)

    first = random.beta(8 * truth(days, group), 8 * (1 - truth(days, group)))
    start = np.kron(np.eye(2), np.full(10, 0.1))
    counts = random.multinomial(100, np.column_stack([first, 1 - first]) @ start)
    metadata = {"day": pl.Series(days + 18_000).cast(pl.Date), "group": group}
    corpus = tw.Corpus.from_counts(counts, map(str, range(20)), metadata)
    topics = tw.fit_topics(corpus, 2, "C(group) * s(day)", initial_logbeta=np.log(start + 1e-9))
    curve = topics.predict("day", by="group", topics=0)
    assert curve["value"].dtype == pl.Date and curve.height == 100
    expected = truth(curve["value"].to_physical().to_numpy() - 18_000, curve["by"].to_numpy())
    assert np.abs(curve["share"].to_numpy() - expected).mean() < 0.02
    assert (
        np.mean((curve["low"].to_numpy() < expected) & (expected < curve["high"].to_numpy())) > 0.85
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"errors": "hc9"}, "robust, classical"),
        ({"uncertainty": "none"}, "global, local"),
        ({"cluster": "sight"}, "Did you mean 'site'"),
        ({"cluster": [1, 2]}, "2 rows for 800"),
        ({"cluster": [1] * 800}, "at least two"),
        ({"topics": 4}, "no topic 4"),
        ({"level": 95}, "level"),
        ({"formula": "1"}, "no covariates"),
    ],
)
def test_bad_arguments_are_named(fitted, options, message):
    with pytest.raises(tw.TermwiseError, match=message):
        fitted.effects(**options)
