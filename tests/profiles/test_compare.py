import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import optimize, sparse, stats
from simulated import as_corpus, bursty_counts

import termwise as tw
from termwise.corpus.reading import matrices
from termwise.loglog.laws import log_likelihoods
from termwise.profiles.baselines import MODELS, fit_laws

LENGTHS = np.random.default_rng(0).lognormal(5.5, 0.8, 1200).astype(int) + 20
MEANS = LENGTHS[:, None] * np.geomspace(3e-4, 5e-3, 120)


def negative_binomial(proportional, lengths, log_rates, log_shapes):
    mean = lengths[:, None] * np.exp(log_rates)
    shape = np.exp(log_shapes) * (mean if proportional else 1)
    return stats.nbinom(shape, shape / (shape + mean))


def test_every_models_likelihood_matches_a_dense_sum():
    counts, lengths = bursty_counts(np.random.default_rng(0), 200, 80)
    matrix, column = matrices.check_counts(counts)[0], lengths[:, None]
    laws = dict(fit_laws(matrix, lengths))
    assert set(laws) == set(MODELS)
    for name, law in laws.items():
        if name == "poisson":
            each = stats.poisson.logpmf(counts, column * law.rates)
        elif name == "binomial":
            each = stats.binom.logpmf(counts, column, law.rates)
        elif name.startswith("negative"):
            given = "proportional" in name, lengths, law.log_rates, law.log_shapes
            each = negative_binomial(*given).logpmf(counts)
        elif name == "loglog_raw":
            each = tw.loglog.raw.logpmf(counts, law.model.alpha, law.model.beta)
        else:
            model = law.model
            each = tw.loglog.logpmf(counts, column, model.alpha, model.beta, model.length_exponent)
        by_document, by_word = log_likelihoods(law, matrix, lengths)
        np.testing.assert_allclose(by_document, each.sum(axis=1), 1e-4, err_msg=name)
        np.testing.assert_allclose(by_word, each.sum(axis=0), 1e-4, err_msg=name)


@pytest.mark.parametrize("name", ["negative_binomial", "negative_binomial_proportional"])
def test_negative_binomials_are_fitted_to_their_maximum(name):
    counts, lengths = bursty_counts(np.random.default_rng(1), 300, 6)
    laws = dict(fit_laws(matrices.check_counts(counts)[0], lengths))
    shared, per_word = laws[name], laws[f"{name}_per_word"]

    def loss(point):
        law = negative_binomial(shared.proportional, lengths, point[:6], point[6:])
        prior = np.sum((point[6:] - shared.log_shapes[0]) ** 2) / 2 if len(point) > 7 else 0
        return prior - law.logpmf(counts).sum()

    for found in (
        np.append(shared.log_rates, shared.log_shapes[0]),
        np.append(per_word.log_rates, per_word.log_shapes),
    ):
        assert loss(found) - optimize.minimize(loss, found + 0.1).fun < 0.01


@pytest.mark.parametrize(
    "truth",
    ["loglog", "loglog_paper", "loglog_raw", "binomial", *(m for m in MODELS if "negative" in m)],
)
def test_the_model_that_made_the_counts_is_not_beaten(truth):
    random = np.random.default_rng(0)
    if truth.startswith("negative"):
        spread = random.normal(-0.5, 1.0 * ("per_word" in truth), MEANS.shape[1])
        law = negative_binomial(
            "proportional" in truth, LENGTHS, np.log(MEANS[0] / LENGTHS[0]), spread
        )
        counts = np.minimum(law.rvs(random_state=random), LENGTHS[:, None])
    elif truth == "binomial":
        counts = random.binomial(LENGTHS[:, None], MEANS / LENGTHS[:, None])
    elif truth == "loglog_raw":
        counts = tw.loglog.raw.rvs(1.5, np.linspace(0, 1.5, 120), MEANS.shape, random)
        counts = np.minimum(counts, LENGTHS[:, None])
    else:
        exponent = 0.5 if truth == "loglog" else 1.0
        beta = np.linspace(-1, 1, 120) - 5.5 * exponent
        counts = tw.loglog.rvs(LENGTHS[:, None], 0.7, beta, exponent, random_state=random)
    table = tw.compare_models(as_corpus(counts, LENGTHS)).table
    own = table.row(by_predicate=pl.col("model") == truth, named=True)
    assert own["nats_per_token"] < table["nats_per_token"][0] + 0.002
    if "loglog" not in truth:
        assert own["verdict"] == "better"


def test_the_figures_are_those_of_the_stated_split():
    counts, lengths = bursty_counts(np.random.default_rng(0))
    result = tw.compare_models(as_corpus(counts, lengths))
    train, test = (counts[rows][:, result.words] for rows in (result.training, result.held_out))
    assert (len(train), len(test), result.tokens) == (280, 120, test.sum())
    assert not set(result.training) & set(result.held_out)
    model = tw.fit_loglog(train, lengths[result.training])
    exact = model.log_likelihood(test, lengths[result.held_out]).sum()
    ours = result.table.filter(model="loglog")
    assert ours["log_likelihood"].item() == pytest.approx(exact, 1e-4)
    parts = result.by_frequency.filter(model="loglog")
    assert parts["nats_per_token"].dot(parts["tokens"]) == pytest.approx(-exact, 1e-4)


def test_a_sample_ignores_order_and_chunks_and_keeps_copies_together(monkeypatch):
    counts, lengths = bursty_counts(np.random.default_rng(0), 200, 100)
    counts, lengths = np.tile(counts, (2, 1)), np.tile(lengths, 2)
    first = tw.compare_models(as_corpus(counts, lengths), max_words=40_000)
    assert 35_000 < lengths[first.training].sum() + lengths[first.held_out].sum() <= 40_000
    assert not set(first.training % 200) & set(first.held_out % 200)
    assert any("sample" in note for note in first.notes)
    monkeypatch.setattr(matrices, "_CHUNK_CELLS", 500)
    with tw.threads(1):
        second = tw.compare_models(as_corpus(counts[::-1], lengths[::-1]), max_words=40_000)
    assert_frame_equal(first.table, second.table, check_exact=True)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("counts", [[[1]] * 9, [[9, 5], [20, 1], [7, 7]], [[1, 0], [0, 1]] * 9])
def test_few_documents_give_finite_figures_and_no_verdict(counts):
    result = tw.compare_models(as_corpus(np.array(counts)))
    assert result.table["nats_per_token"].is_finite().all()
    assert set(result.table["verdict"]) == {"ours", "unclear"}
    assert "Poisson" in repr(result)


def test_too_little_to_compare_is_explained():
    with pytest.raises(tw.TermwiseError, match="`segment=`"):
        tw.compare_models(as_corpus(np.array([[30, 2], [4, 20]])))
    with pytest.raises(tw.TermwiseError, match="too few words"):
        tw.compare_models(as_corpus(np.eye(8)))
    with pytest.raises(tw.TermwiseError, match="both sides"):
        tw.compare_models(as_corpus(np.eye(8)), held_out=1)


def test_ours_is_the_best_with_one_parameter_a_word_on_poliblog(shared):
    counts = sparse.load_npz(shared / "data" / "poliblog5k" / "counts.npz")
    table = tw.compare_models(as_corpus(counts)).table.filter(parameters_per_word=1)
    assert table["verdict"].to_list() == ["ours"] + ["worse"] * 6
