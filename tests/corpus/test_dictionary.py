import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import termwise as tw
from termwise.text.words import WordRules

LISTS = {
    "Money": ["tax*", "income tax", "cost"],
    "We": ["we", "our own"],
    "Harm": ["cost", "self-harm", ":D"],
    "Absent": ["zebra"],
}
TEXTS = ["We pay income tax, and taxes cost. D", "Nothing here", "Our own self-harm costs our. Own"]


def counts(corpus):
    return dict(zip(corpus.vocabulary, corpus.counts.toarray().T.tolist(), strict=True))


def test_lists_become_the_terms_and_lengths_stay():
    corpus = tw.Corpus.from_texts(TEXTS, dictionary=LISTS)
    assert counts(corpus) == {"Harm": [1, 0, 1], "Money": [3, 0, 0], "We": [1, 0, 1]}
    assert corpus.lengths.tolist() == [8, 2, 7]
    assert "':D'" in corpus.notes[0] and "'Absent'" in corpus.notes[1]


def test_with_a_language_words_match_by_stem_and_stop_words_still_count():
    corpus = tw.Corpus.from_texts(TEXTS, language="en", dictionary=LISTS)
    assert counts(corpus) == {"Harm": [1, 0, 2], "Money": [3, 0, 1], "We": [1, 0, 1]}


def test_a_list_s_uses_can_be_read():
    corpus = tw.Corpus.from_texts(TEXTS, dictionary=LISTS)
    assert corpus.concordance("money").table["word"].to_list() == ["income tax", "taxes", "cost"]
    (excerpt,) = corpus.excerpts([2], [corpus.find_term("we")])
    assert [excerpt.text[start:end] for start, end in excerpt.spans] == ["Our own"]
    with pytest.raises(tw.TermwiseError, match="dictionary's lists"):
        corpus.find_term("taxes")


def test_saved_rules_count_new_texts_by_the_same_lists():
    corpus = tw.Corpus.from_texts(TEXTS, dictionary=LISTS)
    rules = WordRules.from_settings(corpus.rules.to_settings())
    new = tw.Corpus.from_texts(["we tax money", "we"])
    assert new.counts_for(rules, corpus.keys).toarray().tolist() == [[0, 1, 1], [0, 0, 1]]


def test_copies_count_once_unless_they_are_kept():
    corpus = tw.Corpus.from_texts([TEXTS[0]] * 3 + TEXTS[1:], dictionary=LISTS)
    assert sum(counts(corpus)["Money"]) == 3
    assert sum(counts(corpus.with_duplicates())["Money"]) == 9


def test_a_dictionary_that_matches_nothing_is_refused():
    with pytest.raises(tw.TermwiseError, match="No word of the dictionary"):
        tw.Corpus.from_texts(TEXTS, dictionary={"a": ["zebra*", "old horse"]})


WORDS = st.sampled_from(["aa", "aab", "bb", "cc"])
PATTERNS = st.lists(WORDS | st.sampled_from(["a*", "aab*"]), min_size=1, max_size=3)


@given(
    st.lists(st.lists(WORDS, min_size=1, max_size=7), min_size=1, max_size=4),
    st.lists(st.lists(PATTERNS, min_size=1, max_size=4), min_size=1, max_size=3),
)
def test_counts_match_a_plain_search(texts, lists):
    def fits(step, word):
        return word.startswith(step[:-1]) if step.endswith("*") else word == step

    def count(words, patterns):
        places = {
            (start, start + len(steps))
            for steps in patterns
            for start in range(len(words) - len(steps) + 1)
            if all(map(fits, steps, words[start:]))
        }
        return sum(sum(c <= a and b <= d for c, d in places) == 1 for a, b in places)

    lists = {str(n): patterns for n, patterns in enumerate([*lists, [texts[0][:1]]])}
    expected = {name: [count(text, one) for text in texts] for name, one in lists.items()}
    dictionary = {name: [" ".join(steps) for steps in one] for name, one in lists.items()}
    corpus = tw.Corpus.from_texts(map(" ".join, texts), dictionary=dictionary)
    assert counts(corpus) == {name: one for name, one in expected.items() if np.any(one)}
