"""R's stm 1.3.7 on a small invented corpus. r_parity/fit.R made the corpus and R's numbers."""

import json
from pathlib import Path

import numpy as np
import pytest
from topics.planted import cosines

import termwise as tw

FOLDER = Path(__file__).parent / "r_parity"
GIVEN, R, CONTENT = (
    json.loads((FOLDER / f"{name}.json").read_text()) for name in ("corpus", "plain", "content")
)
FORMULA = "~ arm + s(day, df = 4)"


@pytest.fixture(scope="module")
def corpus():
    return tw.Corpus.from_counts(np.array(GIVEN["counts"]), GIVEN["vocabulary"], GIVEN["metadata"])


@pytest.fixture(scope="module")
def topics(corpus):
    start = np.array(R["initial_logbeta"])
    return tw.fit_topics(corpus, 4, FORMULA, initial_logbeta=start)


def test_from_rs_start_the_fit_is_rs(topics):
    assert topics.bound == pytest.approx(R["bounds"][-1], rel=1e-5)
    assert cosines(topics.topic_word, np.exp(R["logbeta"])).diagonal().min() > 0.999
    assert np.abs(topics.theta - R["theta"]).mean() < 1e-3
    np.testing.assert_allclose(topics.sigma, R["sigma"], atol=0.01)


def test_from_rs_start_a_content_fit_is_rs(corpus):
    start = np.array(R["initial_logbeta"])
    topics = tw.fit_topics(corpus, 4, FORMULA, content="arm", initial_logbeta=start, refits=0)
    assert topics.bound == pytest.approx(CONTENT["bounds"][-1], rel=5e-4)
    levels = zip(topics._model.parameters.level_topics, CONTENT["logbeta"].values(), strict=True)
    for ours, logbeta in levels:
        assert cosines(ours, np.exp(logbeta)).diagonal().min() > 0.99


def test_the_effects_are_rs(topics):
    effects = topics.effects(errors="classical").filter(covariate="arm[treated]")
    gaps = (effects["estimate"].to_numpy() - R["effect"]) / R["effect_error"]
    assert np.abs(gaps).max() < 0.5
    np.testing.assert_allclose(effects["std_error"], R["effect_error"], rtol=0.25)


def test_labels_and_quality_are_rs(corpus):
    labels = tw.label(np.array(R["logbeta"]), corpus, logs=True)
    for measure in "prob", "frex", "lift", "score":
        assert list(labels.words(measure).values()) == R["labels"][measure]
    for column in "exclusivity", "semantic_coherence":
        np.testing.assert_allclose(labels.quality[column], R[column], rtol=1e-5)


def test_rs_content_model_has_rs_three_lists():
    pytest.importorskip("rdata")
    labels = tw.label(FOLDER / "content.RData")
    table = labels.content_words()
    for kind, name in ("topic", "topics"), ("level", "covariate"), ("interaction", "interaction"):
        topics = [None] if kind == "level" else [1, 2, 3, 4]
        levels = [None] if kind == "topic" else ["control", "treated"]
        ours = table.filter(kind=kind).rows_by_key(["level", "topic"])
        found = [[row[2] for row in ours[level, topic]] for level in levels for topic in topics]
        assert found == [[word for word in words if word] for words in CONTENT["labels"][name]]
    assert set(labels.content_words(topics=2)["topic"]) == {2, None}
    assert "Words of a topic at one level" in repr(labels)


def test_a_workspace_with_several_models_names_them():
    pytest.importorskip("rdata")
    with pytest.raises(tw.TermwiseError, match="several stm models: 'small', 'other'"):
        tw.label(FOLDER / "two.RData")
