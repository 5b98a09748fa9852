from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import termwise as tw
from termwise.corpus.search.near import ELSEWHERE, NEAR, Surroundings


def bags(corpus):
    rows = corpus.counts.toarray()
    return [+Counter(dict(zip(corpus.vocabulary, row, strict=True))) for row in rows]


@given(
    st.lists(st.lists(st.sampled_from(["tax", "aa", "bb", "cc"]), max_size=12), max_size=6),
    st.integers(1, 3),
    st.booleans(),
)
def test_counts_match_a_plain_search(texts, window, and_rest):
    texts = [*texts, ["tax", "aa"]]
    expected = []
    for row, words in enumerate(texts, 1):
        sides = {NEAR: Counter(), ELSEWHERE: Counter()}
        for place, word in enumerate(words):
            is_near = "tax" in words[max(place - window, 0) : place + window + 1]
            sides[NEAR if is_near else ELSEWHERE].update([word] * (word != "tax"))
        expected += [
            (row, side, bag.total(), bag)
            for side, bag in sides.items()
            if bag and (and_rest or side == NEAR)
        ]
    whole = tw.Corpus.from_texts(map(" ".join, texts), min_documents=1, keep_duplicates=True)
    near = Surroundings(whole, "tax", window, and_rest)
    assert list(zip(near.rows, near.sides, near.lengths, bags(near), strict=True)) == expected
    assert sorted({*near.rows, *near.dropped["row"]}) == list(range(1, len(texts) + 1))


def test_a_phrase_counts_only_if_all_of_it_is_near():
    whole = tw.Corpus.from_texts(["one two three tax four"], min_documents=1, ngrams=2)
    assert set(bags(Surroundings(whole, "tax", 2, False))[0]) == {
        "two",
        "three",
        "two three",
        "four",
    }


def test_excerpts_mark_only_the_uses_on_their_own_side():
    whole = tw.Corpus.from_texts(["no", "Cut a b c tax CUT"], {"n": [1, 2]}, min_documents=1)
    near = Surroundings(whole, "tax", 1, True)
    found = near.excerpts([1, 2], [near.find_term("cut")] * 2)
    assert [[one.text[a:b] for a, b in one.spans] for one in found] == [["CUT"], ["Cut"]]
    assert near.metadata["n"].to_list() == [1, 2, 2]


def test_the_lists_of_a_dictionary_can_be_near_each_other():
    lists = {"Money": ["tax*"], "Bad": ["awful", "too high"]}
    whole = tw.Corpus.from_texts(["awful day but my taxes are too high"], dictionary=lists)
    assert bags(Surroundings(whole, "money", 3, True)) == [{"Bad": 1}, {"Bad": 1}]


def test_a_word_that_stands_alone_is_refused():
    with pytest.raises(tw.TermwiseError, match="another word beside it"):
        Surroundings(tw.Corpus.from_texts(["tax", "tax", "b c"]), "tax", 5, True)


def test_any_window_stops_at_the_ends_of_its_text():
    whole = tw.Corpus.from_texts(["one", "two tax three", "four"], min_documents=1)
    assert bags(Surroundings(whole, "tax", 10**30, False)) == [{"two": 1, "three": 1}]
    assert whole.concordance("tax", 10**30).table.rows() == [(2, "two", "tax", "three")]
