import numpy as np
import pytest

import termwise as tw


@pytest.fixture(scope="module")
def edited(fitted):
    return fitted.named({1: "Farms", 2: "Banks"}).merged([["Farms", 3]])


def test_merged_shares_and_effects_are_sums(planted, fitted, edited):
    def summed(values):
        return np.stack([values[0], values[1] + values[3], values[2]])

    np.testing.assert_allclose(edited.theta.T, summed(fitted.theta.T))
    estimates = [one.effects()["estimate"].to_numpy().reshape(-1, 3) for one in (edited, fitted)]
    np.testing.assert_allclose(estimates[0], summed(estimates[1]))
    new = [one.transform(planted.corpus).select("^topic_.*$") for one in (edited, fitted)]
    np.testing.assert_allclose(new[0].to_numpy().T, summed(new[1].to_numpy().T))
    np.testing.assert_allclose(edited.shares @ edited.topic_word, fitted.shares @ fitted.topic_word)
    assert "Merged topics 1 and 3 into 1." in edited.notes[-1] and fitted.k == 4


def test_names_and_merges_last(planted, edited, tmp_path):
    edited.save(tmp_path / "model.termwise")
    opened = tw.load(tmp_path / "model.termwise")
    assert opened.effects().equals(edited.effects())
    for topics in (edited, opened):
        assert topics.names == tw.label(topics).names == {1: "Farms", 2: "Banks"}
        for table in (topics.effects(), topics.predict("x"), topics.quality, topics.top(2)):
            assert set(table.filter(topic=2)["name"]) == {"Banks"}
        for table in (topics.document_topic, topics.transform(planted.corpus), topics.draws(1)):
            assert table.columns[-3:] == ["topic_0", "topic_1_Farms", "topic_2_Banks"]
        assert topics.effects(topics="Banks").equals(topics.effects(topics=2))
        assert "2 Banks" in repr(topics)
        assert topics.merged([[1, 2]]).names == {1: "Farms + Banks"}


@pytest.mark.parametrize("uncertainty", [None, "global", "local"])
def test_two_topics_have_the_same_errors(fitted, uncertainty):
    halves = fitted.merged([[0, 1, 3]]).effects(uncertainty=uncertainty).filter(covariate="x")
    assert halves["std_error"][0] == pytest.approx(halves["std_error"][1], rel=1e-4)


def test_merges_that_overlap_are_one(fitted):
    np.testing.assert_allclose(fitted.merged([[2, 3], [0, 3]]).theta[:, 1], fitted.theta[:, 1])


@pytest.mark.parametrize(
    ("sets", "message"),
    [
        ([0, 1], "list of topics for each merge"),
        ([[1, 1]], "two or more"),
        ([[0, 9]], "no topic 9"),
        ([[0, 1, 2, 3]], "at least two"),
    ],
)
def test_bad_merges_are_named(fitted, sets, message):
    with pytest.raises(tw.TermwiseError, match=message):
        fitted.merged(sets)
