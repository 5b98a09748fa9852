import numpy as np
import pytest
from topics.planted import plant

import termwise as tw
from termwise.topics import stability
from termwise.topics.data import shuffled_ranks


def test_planted_topics_come_back_and_topics_of_noise_do_not(fitted):
    assert fitted.quality["stability"].min() == 1
    counts = np.random.default_rng(0).multinomial(60, np.full(2000, 1 / 2000), 300)
    noise = tw.fit_topics(tw.Corpus.from_counts(counts, map(str, range(2000))), 6, tolerance=1e-3)
    assert noise.quality["stability"].max() < stability.STABLE


def test_refits_of_a_large_corpus_see_a_sample_and_its_commonest_words(monkeypatch):
    monkeypatch.setattr(stability, "_MAX_CELLS", 15_000)
    monkeypatch.setattr(stability, "_MAX_WORDS", 80)
    planted = plant(documents=1000)
    topics = tw.fit_topics(planted.corpus, 4, "arm")
    assert stability.match(planted.topics, topics.topic_word)[1].min() > 0.99
    assert topics.quality["stability"].min() == 1


def test_matching_is_one_to_one_and_leaves_over_what_it_must():
    topics = np.array([[1, 0, 0], [0.9, 0.1, 0], [0, 0, 1.0]])
    order, cosines = stability.match(topics, np.array([[0, 0, 2.0], [1, 0, 0]]))
    assert order.tolist() == [1, 1, 0]
    np.testing.assert_allclose(cosines, [1, 0, 1])


def test_equal_documents_fall_in_both_halves():
    ranks = shuffled_ranks(np.repeat(np.array([7, 9], np.uint64), 200), 0)
    assert sorted(ranks) == list(range(400))
    assert (ranks[:200] < 200).mean() == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("refits", [-1, 2.5, 10_000])
def test_bad_refits_are_named(planted, refits):
    with pytest.raises(tw.TermwiseError, match="refits"):
        tw.fit_topics(planted.corpus, 4, refits=refits)
