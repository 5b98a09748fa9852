import pickle

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import stats
from simulated import as_corpus, bursty_counts, themed_texts

import termwise as tw
from termwise.corpus.reading import matrices
from termwise.loglog.bands import Bands, fit_banded
from termwise.loglog.fit import tally_matrix
from termwise.profiles.terms import in_vocabulary_order, word_histograms


@pytest.fixture(scope="module")
def data():
    return bursty_counts(np.random.default_rng(0))


@pytest.fixture(scope="module")
def result(data):
    return tw.terms(as_corpus(*data))


def test_the_table_holds_the_plain_counts(data, result):
    counts, lengths = data
    rows = result.table.sort("term")
    assert np.array_equal(rows["count"], counts.sum(axis=0))
    assert np.array_equal(rows["documents"], (counts > 0).sum(axis=0))
    np.testing.assert_allclose(rows["rate"], counts.sum(axis=0) / lengths.sum())
    np.testing.assert_allclose(rows["top_document_share"], counts.max(axis=0) / counts.sum(axis=0))
    assert result.table["count"].is_sorted(descending=True)
    assert result.top(3, by="burstiness")["burstiness"][0] == rows["burstiness"].max()


def test_bands_hardly_change_the_fit(data, result):
    exact, model = tw.fit_loglog(*data), result.model
    assert model.length_exponent == pytest.approx(exact.length_exponent, abs=0.005)
    assert np.abs((model.beta - exact.beta) / exact.beta_error).max() < 0.25
    means = tw.loglog.mean(data[1][:, None], model.alpha, model.beta, model.length_exponent)
    np.testing.assert_allclose(
        in_vocabulary_order(result)["typical_rate"], means.sum(0) / data[1].sum(), 3e-3
    )


def test_standard_errors_cover_the_truth_also_when_the_shape_comes_from_a_sample(monkeypatch):
    truth = tw.loglog.LogLogModel(0.7, np.linspace(-3, 0, 1200), 0.5, np.ones(1200), True, 1)
    lengths = np.random.default_rng(0).integers(20, 600, 1500)
    counts = matrices.check_counts(truth.simulate(lengths, seed=1))[0]
    bands = Bands.of(lengths)
    tally = tally_matrix(counts, bands.of_document)
    whole = fit_banded(tally, bands)
    monkeypatch.setattr("termwise.loglog.bands._SHAPE_CELLS", 30_000)
    sampled = fit_banded(tally, bands)
    assert sampled.alpha != whole.alpha
    for model in whole, sampled:
        assert (model.alpha, model.length_exponent) == pytest.approx((0.7, 0.5), abs=0.03)
        assert np.std((model.beta - truth.beta) / model.beta_error) == pytest.approx(1, abs=0.1)


def test_burstiness_is_1_for_scattered_words_and_high_for_a_burst():
    random = np.random.default_rng(1)
    lengths = random.integers(50, 2000, 2000)
    counts = random.poisson(lengths[:, None] * np.geomspace(1e-4, 1e-2, 30))
    counts = np.column_stack([counts, counts[:, 0]])
    counts[lengths.argmax(), -1] += 1500
    rows = in_vocabulary_order(tw.terms(as_corpus(counts, lengths)))
    np.testing.assert_allclose(rows["burstiness"][:-1], 1, atol=0.05)
    assert rows["burstiness"][-1] > 4


def test_a_burst_moves_the_pooled_rate_and_not_the_typical_one(data, result):
    counts, lengths = (array.copy() for array in data)
    counts[0, 300] += 500
    lengths[0] += 500
    before, after = (
        in_vocabulary_order(one).row(300, named=True)
        for one in (result, tw.terms(as_corpus(counts, lengths)))
    )
    assert after["rate"] > 10 * before["rate"]
    assert after["typical_rate"] < 1.3 * before["typical_rate"]


def test_a_words_histogram_matches_sums_over_documents(data, result):
    (counts, lengths), model = data, result.model
    found = result.word("w0002")
    own, rate = counts[:, 2], counts[:, 2].sum() / lengths.sum()
    for _, low, high, observed, ours, binomial in found.iter_rows():
        span = np.arange(low, (lengths.max() if high is None else high) + 1)[:, None]
        each = tw.loglog.pmf(span, lengths, model.alpha, model.beta[2], model.length_exponent)
        assert observed == np.isin(own, span).sum()
        assert ours == pytest.approx(each.sum())
        assert binomial == pytest.approx(stats.binom.pmf(span, lengths, rate).sum())
    assert found["observed"].sum() == len(counts)
    with pytest.raises(tw.TermwiseError, match="zebra"):
        result.word("zebra")


def test_all_words_histograms_at_once_are_those_of_each(result):
    every = word_histograms(result, np.arange(len(result.table)))
    for word in 0, 2, 300:
        own = result.word(result.corpus.vocabulary[word]).drop("term")
        assert_frame_equal(every.filter(word=word).drop("word"), own, rel_tol=1e-3, abs_tol=1e-3)


@pytest.mark.parametrize("n", [1, 40, 10**6])
def test_surprising_pairs_are_the_least_likely_of_all(data, result, n):
    (counts, lengths), model = data, result.model
    tails = tw.loglog.sf(
        counts - 1, lengths[:, None], model.alpha, model.beta, model.length_exponent
    )
    found = result.surprising(n)
    np.testing.assert_allclose(found["tail_probability"], np.sort(tails[counts > 0])[:n])
    words = found["term"].str.slice(1).cast(int)
    assert np.array_equal(found["count"], counts[found["row"] - 1, words])


def test_pasted_junk_comes_first_with_its_row_and_text():
    texts, _ = themed_texts(np.random.default_rng(0), {"a": ["oak", "elm"]}, each=120)
    texts[0] = ""
    texts[41] += " Zzyzx" * 60
    ids = {"name": [f"post{n}" for n in range(120)]}
    corpus = tw.Corpus.from_texts(texts, pl.DataFrame(ids), id="name")
    assert "zzyzx" not in corpus.vocabulary
    first = tw.terms(corpus).surprising(3).row(0, named=True)
    assert (first["row"], first["id"], first["term"], first["count"]) == (42, "post41", "zzyzx", 60)
    assert first["text"][slice(*first["spans"][0])] == "Zzyzx"


def test_order_chunks_and_threads_change_nothing(data, result, monkeypatch):
    monkeypatch.setattr(matrices, "_CHUNK_CELLS", 700)
    order = np.random.default_rng(0).permutation(len(data[0]))
    corpus = as_corpus(data[0][order], data[1][order])
    passes = corpus.map_chunks
    corpus.map_chunks = lambda function, *more: passes(pickle.loads(pickle.dumps(function)), *more)
    with tw.threads(1):
        other = tw.terms(corpus)
    assert_frame_equal(other.table, result.table, check_exact=True)
    assert_frame_equal(other.word("w0001"), result.word("w0001"), check_exact=True)
    pairs = [one.surprising(30).drop("row") for one in (other, result)]
    assert_frame_equal(*pairs, check_exact=True)
    assert "counts" not in vars(corpus)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "counts",
    [[[1]], [[5, 0, 2]], [[1, 0], [0, 1]], [[3], [3], [3]], [[10**7, 1, 0], [1, 2, 0], [0, 1, 0]]],
)
def test_tiny_and_lopsided_corpora_give_finite_numbers(counts):
    result = tw.terms(as_corpus(np.array(counts)))
    for table in result.table, result.word("w0000"), result.surprising():
        assert all(column.is_finite().all() for column in table.select(pl.col(pl.Float64)))
    assert result.table["typical_rate"].is_between(0, 1).all()
    assert "w0000" in repr(result)


def test_bad_arguments_are_named(result):
    with pytest.raises(tw.TermwiseError, match="must be a termwise Corpus"):
        tw.terms(["some text"])
    with pytest.raises(tw.TermwiseError, match="burstiness"):
        result.top(by="size")
    with pytest.raises(tw.TermwiseError, match="every count is 0"):
        tw.terms(as_corpus(np.zeros((2, 2)), [3, 4]))


def test_counts_that_the_model_itself_drew_hold_no_surprise(data, result):
    counts = result.model.simulate(data[1], seed=0)
    found = tw.terms(as_corpus(counts, data[1])).surprising()
    assert found["tail_probability"][0] < 1e-4 and not found["holds"].any()
