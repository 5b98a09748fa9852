import numpy as np
import pytest

import termwise as tw

THEMES = [
    "nurse hospital doctor patient ward surgery clinic medicine",
    "tax budget deficit pension wage inflation market export",
    "school teacher pupil lesson exam college homework tutor",
]


@pytest.fixture(scope="module")
def posts():
    """Mostly on the last theme, and least on the first."""
    random = np.random.default_rng(0)
    themes = random.choice(3, 400, p=[0.1, 0.3, 0.6])
    words = [[*theme.split(), "the", "people", "today"] for theme in THEMES]
    texts = [" ".join(random.choice(words[theme], 7)) for theme in themes]
    return [*texts, "yew people"], np.append(themes, 2)


@pytest.fixture(scope="module")
def corpus(posts):
    return tw.Corpus.from_texts(posts[0], {"half": np.arange(401) % 2}, language="en")


@pytest.mark.parametrize("options", [{}, {"refits": 0}, {"content": "half"}])
def test_seeded_topics_come_first_in_order_and_gain_their_themes(corpus, posts, options):
    seeds = {"Money": ["Taxes", "budg*"], "Health": ["nurses"]}
    topics = tw.fit_topics(corpus, 3, seeds=seeds, **options)
    assert topics.names == {0: "Money", 1: "Health"}
    assert (topics.theta.argmax(axis=1) == np.array([1, 0, 2])[posts[1]]).mean() > 0.98
    assert not any("seed" in note.lower() for note in topics.notes)


def test_seeds_that_cannot_be_used_are_reported(corpus):
    seeds = {"Health": ["nurse", "hospitl", "the", "yew", "zeb*"]}
    (note,) = [one for one in tw.fit_topics(corpus, 3, seeds=seeds).notes if "'Health'" in one]
    for reason in ("no term 'hospitl'", "'the' was removed", "'yew' is too rare", "'zeb*'"):
        assert reason in note


def test_a_topic_whose_seeds_belong_elsewhere_is_reported(corpus):
    seeds = {"Odd": ["nurse", "tax", "school"], "A": ["ward"], "B": ["wage"], "C": ["exam"]}
    (note,) = [one for one in tw.fit_topics(corpus, 4, seeds=seeds).notes if "rifted" in one]
    assert "'Odd'" in note and "'A'" not in note


@pytest.mark.parametrize(
    ("seeds", "message"),
    [
        ({"Zoo": ["zebra"]}, "No seed of 'Zoo'"),
        ({"A": ["tax"], "B": ["ward"], "C": ["exam"]}, "3 seeded topics"),
    ],
)
def test_seeds_that_cannot_work_are_refused(corpus, seeds, message):
    with pytest.raises(tw.TermwiseError, match=message):
        tw.fit_topics(corpus, 2, seeds=seeds)
