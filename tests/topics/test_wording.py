import numpy as np
import polars as pl
import pytest
from topics.planted_wording import plant_wording, true_log_ratios

import termwise as tw


@pytest.fixture(scope="module")
def worded():
    corpus, _ = plant_wording()
    return corpus, tw.fit_topics(corpus, 4, "side", content="side")


def test_planted_differences_are_found_and_few_others():
    is_planted = []
    for corpus, truth in map(plant_wording, range(6)):
        topics = tw.fit_topics(corpus, 4, "side", content="side", refits=0)
        is_planted += list(true_log_ratios(topics, truth) > 1)
    assert sum(is_planted) >= 0.8 * 6 * 40 and np.mean(is_planted) >= 0.95


def test_different_topics_alone_are_no_difference_in_wording():
    corpus, _ = plant_wording(boost=1.0)
    assert not tw.fit_topics(corpus, 4, "side", content="side").wording()["holds"].any()


def test_one_authors_pet_word_does_not_hold():
    corpus, _ = plant_wording(boost=1.0)
    counts, authors = corpus.counts.toarray(), np.arange(len(corpus)) % 20
    pet = counts.sum(axis=0).argmin()
    counts[authors == 0, pet] += 4
    for column, holds in ("team", True), ("author", False):
        metadata = corpus.metadata.with_columns(pl.Series(column, authors))
        with_pet = tw.Corpus.from_counts(counts, corpus.vocabulary, metadata)
        wording = tw.fit_topics(with_pet, 4, content="side", refits=0).wording()
        assert wording.filter(term=str(pet))["holds"].any() == holds


def test_wording_is_saved_and_follows_names_and_merges(worded, tmp_path):
    corpus, topics = worded
    topics.save(tmp_path / "model.termwise")
    opened = tw.load(tmp_path / "model.termwise")
    assert opened.wording().equals(topics.wording())
    assert opened.labels.content_words().equals(topics.labels.content_words())
    assert opened.transform(corpus).equals(topics.transform(corpus))
    edited = opened.named({3: "Last"}).merged([[0, 1]])
    assert edited.wording("Last")["term"].equals(topics.wording(3)["term"])
    held = set(edited.wording(0).filter("holds")["term"])
    assert len(held) > 10 and held <= set(topics.wording([0, 1]).filter(pl.col("holds"))["term"])


def test_a_model_without_content_has_no_wording(fitted):
    with pytest.raises(tw.TermwiseError, match="content="):
        fitted.wording(0)
