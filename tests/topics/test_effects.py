import numpy as np
import polars as pl
import pytest
from scipy import stats
from scipy.linalg import fractional_matrix_power
from scipy.special import softmax
from topics.planted import plant, true_effects

import termwise as tw
from termwise.topics.effects.draws import posterior_moments
from termwise.topics.effects.least_squares import Outcome, estimate_contrasts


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
    outcome = Outcome(means, variances, kind != "classical", clusters)
    found = estimate_contrasts(design, np.eye(3), outcome)
    np.testing.assert_allclose(found.values, solver @ means)
    expected = np.sqrt(within + (solver @ draws).var(axis=1))
    np.testing.assert_allclose(found.errors[:, 0], expected, rtol=0.02)


def test_moments_are_those_of_the_posterior(fitted):
    eta = np.log(fitted.theta / fitted.theta[:, -1:])
    noise = np.random.default_rng(0).multivariate_normal(
        np.zeros(3), fitted._model.mean_covariance, 2000
    )
    draws = softmax(eta + np.pad(np.vstack([noise, -noise]), [(0, 0), (0, 1)])[:, None], axis=2)
    means, variances = posterior_moments(fitted._model, "global")
    gaps = means - draws.mean(axis=0)
    assert (gaps**2).mean() < draws.var(axis=0).mean() / 64  # better than 64 plain draws
    assert np.abs(gaps.mean(axis=0)).max() < 0.001
    assert variances.mean() == pytest.approx(draws.var(axis=0).mean(), rel=0.05)


def test_local_variances_match_the_real_errors(planted, fitted):
    means, variances = posterior_moments(fitted._model, "local")
    errors = (means[:, planted.match(fitted)] - planted.theta) ** 2
    assert variances.mean() == pytest.approx(errors.mean(), rel=0.25)


def test_q_values_correct_across_topics_whichever_are_shown(fitted):
    effects = fitted.effects()
    for name in ("arm[treated]", "x"):
        one = effects.filter(covariate=name)
        np.testing.assert_allclose(one["q_value"], stats.false_discovery_control(one["p_value"]))
    assert fitted.effects(topics=2).equals(effects.filter(topic=2))
    assert fitted.predict("x", topics=[1]).equals(fitted.predict("x").filter(topic=1))


def test_q_values_correct_across_a_factors_levels(fitted):
    effects = fitted.effects("C(site) + x").filter(pl.col("covariate").str.starts_with("site"))
    np.testing.assert_allclose(
        effects["q_value"], stats.false_discovery_control(effects["p_value"])
    )


@pytest.mark.parametrize("length", [5, 80])
def test_effects_keep_their_size_when_the_fit_lacked_the_covariate(length):
    planted, truth = plant(documents=6000 if length < 10 else 2000, length=length), true_effects()
    topics = tw.fit_topics(planted.corpus, 4, refits=0)
    metadata = planted.corpus.metadata
    design = np.column_stack([np.ones(len(metadata)), metadata["arm"] == "treated", metadata["x"]])
    in_sample = np.linalg.lstsq(design, planted.theta)[0][1:]
    found = slopes(topics.effects("arm + x"), "estimate", planted.match(topics))
    assert (found * truth).sum() / (in_sample * truth).sum() == pytest.approx(1, abs=0.08)


@pytest.mark.parametrize("weighted", [False, True])
def test_effects_are_a_regression_of_the_unshrunk_shares(fitted, weighted):
    formulas = pytest.importorskip("statsmodels.formula.api")
    table = fitted.unshrunk_shares.with_columns(w=1 + weighted * pl.col("site")).to_pandas()
    theirs = formulas.wls("topic_1 ~ arm + x", table, weights=table["w"]).fit(cov_type="HC2")
    ours = fitted.effects(topics=1, weights=table["w"].to_numpy())
    np.testing.assert_allclose(ours["estimate"], theirs.params)
    ratios = ours["std_error"].to_numpy() / theirs.bse
    assert ratios.min() > 1 - 1e-9 and ratios.max() < 1.15


def test_a_small_group_that_lacks_a_rare_topic_by_chance_has_no_effect():
    random, design = np.random.default_rng(0), np.column_stack([np.ones(500), np.arange(500) < 12])
    shares = random.dirichlet(np.full(20, 0.05), (500, 100)).reshape(500, -1)
    for clusters in (None, np.arange(500) // 2):
        found = estimate_contrasts(design, np.eye(2)[1:], Outcome(shares, clusters=clusters))
        assert (found.p_values() < 0.01).mean() < 0.01


def test_shares_predictions_and_exports_agree(fitted):
    np.testing.assert_allclose(fitted.quality["share"], fitted.shares, rtol=1e-5)
    for table in (fitted.document_topic, fitted.unshrunk_shares, fitted.draws(50)):
        shares = table.select("^topic_.*$").to_numpy()
        np.testing.assert_allclose(shares.mean(axis=0), fitted.shares, atol=1e-3)
        np.testing.assert_allclose(shares.sum(axis=1), 1)
    treated = (fitted.covariates["arm"] == "treated").mean()
    by_arm = fitted.predict("arm")["share"].to_numpy().reshape(4, 2)
    np.testing.assert_allclose(by_arm @ [1 - treated, treated], fitted.shares)


def test_draws_scatter_as_the_real_errors_do(planted, fitted):
    drawn = fitted.draws(30).select("^topic_.*$").to_numpy().reshape(30, -1, 4)
    errors = (fitted.theta[:, planted.match(fitted)] - planted.theta) ** 2
    assert drawn.var(axis=0).mean() == pytest.approx(errors.mean(), rel=0.3)


def test_average_effects_lead_under_an_interaction(fitted):
    effects = fitted.effects("arm * x", topics=0)
    assert effects["covariate", "unit"].rows() == [
        ("arm[treated] (average)", "against control"),
        ("x (average)", "per unit of x"),
        ("(Intercept)", None),
        ("arm[treated]", "against control, where x is 0"),
        ("x", "per unit of x, where arm is control"),
        ("arm[treated]:x", "against control, per unit of x"),
    ]
    arm, x, _, at_zero, in_control, both = effects["estimate"]
    assert arm == pytest.approx(at_zero + both * fitted.covariates["x"].mean())
    assert x == pytest.approx(in_control + both * (fitted.covariates["arm"] == "treated").mean())


def test_contrasts_are_effects_against_another_reference(fitted):
    pairs = fitted.contrasts("site", values=[3, 7], formula="C(site) + x")
    effects = fitted.effects("C(site, reference=3) + x").filter(covariate="site[7]")
    assert pairs["value", "against"].row(0) == (7, 3)
    for column in ("estimate", "low", "p_value"):
        np.testing.assert_allclose(pairs[column], effects[column])
    moderated = fitted.contrasts("arm", by="x", formula="arm * x", topics=2)
    predicted = fitted.predict("arm", by="x", formula="arm * x", topics=2)["share"].to_numpy()
    np.testing.assert_allclose(moderated["estimate"], predicted[3:] - predicted[:3])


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


def test_authors_are_the_cluster_unless_they_are_what_is_compared(planted, tmp_path):
    metadata = planted.corpus.metadata.rename({"site": "author"})
    corpus = tw.Corpus.from_counts(planted.corpus.counts, planted.corpus.vocabulary, metadata)
    topics = tw.fit_topics(corpus, 4, "arm", refits=0)
    assert "20 values of 'author'" in topics.notes[-1]
    topics.save(tmp_path / "model.termwise")
    errors = tw.load(tmp_path / "model.termwise").effects()["std_error"]
    np.testing.assert_allclose(errors, topics.effects(cluster="author")["std_error"])
    assert not np.allclose(errors, topics.effects(cluster="none")["std_error"])
    assert topics.effects("C(author)").equals(topics.effects("C(author)", cluster="none"))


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
    np.testing.assert_allclose(at_mean["share"], fitted.shares)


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
        ({"weights": "site"}, "holds 0 in row 1"),
        ({"weights": "arm"}, "A weight is a number"),
        ({"level": 95}, "level"),
        ({"formula": "1"}, "no covariates"),
    ],
)
def test_bad_arguments_are_named(fitted, options, message):
    with pytest.raises(tw.TermwiseError, match=message):
        fitted.effects(**options)
