import numpy as np
import pytest

import termwise as tw

PETS, BANKS = ["cat", "dog", "garden", "leash", "kitten"], ["loan", "money", "rate", "debt", "coin"]


@pytest.fixture(scope="module", params=[None, "en"])
def topics(request):
    random = np.random.default_rng(0)
    texts = ["the " + " and ".join(random.choice(words, 12)) for words in [PETS, BANKS] * 20]
    income = 20200100 + 50 * np.arange(40)
    corpus = tw.Corpus.from_texts(texts, {"income": income}, request.param)
    return tw.fit_topics(corpus, 2, "income")


def test_one_plain_text_is_enough(topics):
    pets = topics.topic_word[:, topics.vocabulary.index("cat")].argmax()
    table = topics.transform("The cat and the dog were in the garden with a kitten.")
    assert table[f"topic_{pets}"].item() > 0.7
    assert table["unknown_share", "mostly_unknown"].row(0) == (0, False)


def test_documents_of_mostly_unknown_words_are_flagged(topics, capsys):
    texts = ["Is it the zebra or the cat, or a dog?", "A cat, zebras, okapis and gnus", "Grüß Gott"]
    table = topics.transform(texts)
    np.testing.assert_allclose(table["unknown_share"], [1 / 3, 3 / 4, 1])
    assert table["mostly_unknown"].to_list() == [False, True, True]
    assert "2 documents are unknown" in capsys.readouterr().err


def test_copies_each_get_their_row(topics):
    assert topics.transform([" ".join(PETS * 3)] * 6)["row"].to_list() == [1, 2, 3, 4, 5, 6]


def test_a_number_that_looks_like_a_date_stays_the_number_that_it_was(topics):
    near = [topics.transform("cat loan", {"income": [one]}) for one in (20200100, 20200101)]
    assert near[0]["topic_0"].item() == pytest.approx(near[1]["topic_0"].item(), abs=1e-3)


def test_words_outside_a_dictionary_are_not_unknown():
    lists = {"trees": ["oak", "elm"], "fish": ["cod", "eel"], "tax": ["vat"]}
    texts = [
        f"{word} and {other} here" for word in ("oak", "cod", "vat") for other in ("elm", "eel")
    ]
    topics = tw.fit_topics(tw.Corpus.from_texts(texts * 3, dictionary=lists), 2, refits=0)
    found = topics.transform(["An oak grew beside our little house", "Zebras graze"])
    assert found["mostly_unknown"].to_list() == [False, True]
