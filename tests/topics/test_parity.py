"""R's stm 1.3.7 on poliblog5k, K = 20, ~ rating + s(day)."""

import json

import numpy as np
import polars as pl
import pytest
from scipy import sparse
from topics.planted import cosines

import termwise as tw


@pytest.fixture(scope="module")
def poliblog(shared):
    folder = shared / "data" / "poliblog5k"
    words = (folder / "vocabulary.txt").read_text().split()
    counts = sparse.load_npz(folder / "counts.npz")
    return tw.Corpus.from_counts(counts, words, pl.read_csv(folder / "metadata.csv"))


@pytest.fixture(scope="module")
def r(shared):
    stem = shared / "reference" / "stm_poliblog_k20"
    return json.loads(stem.with_suffix(".json").read_text()) | dict(
        np.load(stem.with_suffix(".npz"))
    )


def test_from_rs_start_the_fit_and_its_effects_are_rs(poliblog, r):
    topics = tw.fit_topics(
        poliblog, 20, r["design"], initial_logbeta=r["initial_logbeta"], refits=0
    )
    assert topics.bound == pytest.approx(r["bound_by_iteration"][-1], rel=1e-5)
    assert cosines(topics.topic_word, np.exp(r["logbeta"])).diagonal().min() > 0.999
    assert np.abs(topics.theta - r["theta"]).mean() < 1e-3
    effects = topics.effects(errors="classical").filter(covariate="x1")
    gaps = (effects["estimate"].to_numpy() - r["liberal_effect"]) / r["liberal_effect_se"]
    assert np.abs(gaps).max() < 0.5
    np.testing.assert_allclose(effects["std_error"], r["liberal_effect_se"], rtol=0.25)


def test_from_rs_start_a_content_fit_is_rs(shared, poliblog, r):
    stem = shared / "reference" / "stm_poliblog_content"
    theirs = json.loads(stem.with_suffix(".json").read_text())
    start = r["initial_logbeta"]
    topics = tw.fit_topics(
        poliblog, 20, r["design"], content="rating", initial_logbeta=start, refits=0
    )
    assert topics.bound == pytest.approx(theirs["bound_by_iteration"][-1], rel=5e-4)
    logbeta = np.load(stem.with_suffix(".npz"))["logbeta"]
    for ours, logs in zip(topics._model.parameters.level_topics, logbeta, strict=True):
        assert cosines(ours, np.exp(logs)).diagonal().mean() > 0.99
    words = topics.labels.content_words(10).filter(kind="topic").group_by("topic").agg("term")
    shared_words = [len({*own} & {*theirs["topic_words"][k]}) for k, own in words.iter_rows()]
    assert np.mean(shared_words) > 8


def test_from_our_start_the_bound_is_no_worse_than_rs(poliblog, r):
    topics = tw.fit_topics(poliblog, 20, "~ rating + s(day)")
    matrix = topics.design.matrix(topics.covariates, topics.rows)
    np.testing.assert_allclose(matrix, r["design"], atol=1e-12)
    assert topics.bound > r["bound_by_iteration"][-1]
