"""Copies and repeated passages count once, fairly, and however the work is cut."""

from collections import Counter, defaultdict

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import termwise as tw
from termwise.base import limits
from termwise.corpus.repeats import passages as repeats

FOOTER = "share this on facebook twitter digg stumble newsvine or permalink"
JOKE = "zeppelin marmalade festival tickets vanish quickly so the council must plan"


def filler(count, words=20, seed=0):
    rng = np.random.default_rng(seed)
    return [" ".join(f"w{word}" for word in rng.integers(0, 500, words)) for _ in range(count)]


def totals(corpus):
    return Counter(dict(zip(corpus.vocabulary, corpus.counts.sum(axis=0).A1.tolist(), strict=True)))


def read(texts, metadata=None, **options):
    return tw.Corpus.from_texts(texts, metadata, min_documents=1, **options)


def test_a_passage_in_five_documents_counts_in_one():
    texts = [f"{text} {FOOTER}" for text in filler(5)]
    assert totals(read(texts[:4]))["digg"] == 4
    corpus = read(texts, ngrams=2)
    assert totals(corpus)["digg"] == totals(corpus)["digg stumble"] == 1
    assert sum(count for term, count in totals(corpus).items() if term.endswith(" share")) == 1
    assert sorted(corpus.lengths) == [20, 20, 20, 20, 30]
    assert corpus.removed.rows() == [
        ("repeated passages", None, 4, 40),
        ("repeated passages", FOOTER, 4, 40),
    ]
    assert corpus.summary().endswith("Not counted: 40 words in repeated passages.")
    for kept in (read(texts, keep_duplicates=True), corpus.with_duplicates()):
        assert (totals(kept)["digg"], kept.removed.height) == (5, 0)


def test_copies_and_reposts_count_once_but_short_answers_all_count():
    reposts = [f"RT @club{n}: big if true https://t.co/{n}" for n in range(3)]
    corpus = read([JOKE, "too expensive", JOKE.upper() + "!", *reposts, *["too expensive"] * 9])
    assert [totals(corpus)[word] for word in ("zeppelin", "true", "expensive")] == [1, 1, 10]
    assert corpus.dropped["reason"].to_list() == ["duplicate text"] * 3
    assert len(corpus) == len(corpus.texts(range(len(corpus)))) == 12
    assert len(corpus.with_duplicates()) == 15


def test_near_copies_keep_only_their_own_words():
    corpus = read([f"{JOKE} own{n}" for n in range(30)] + [JOKE])
    assert totals(corpus) == Counter([*JOKE.split(), *(f"own{n}" for n in range(30))])


def test_a_note_names_the_way_out_where_most_words_are_repeats():
    assert not read([JOKE] * 2 + filler(2)).notes
    corpus = read([JOKE] * 4)
    assert corpus.notes[0].startswith("Repeats make up 75% of the words")
    assert not corpus.with_duplicates().notes


def test_a_word_changed_in_each_copy_leaves_few_scraps_and_comments_stay():
    words = filler(1)[0].split()
    texts = [" ".join([*words[: n % 20], f"own{n}", *words[n % 20 + 1 :]]) for n in range(60)]
    found = totals(read([*texts, *(f"too expensive {n} {FOOTER}" for n in range(20))]))
    assert max(found[word] for word in words) <= 4  # a first or last word that the change cut off
    assert [found[word] for word in ("own7", "expensive", "digg")] == [1, 20, 1]


@pytest.mark.parametrize("template", [f"{FOOTER} {{}}", f"{{}} {FOOTER}", f"{JOKE} {{}} {FOOTER}"])
def test_a_passage_takes_none_of_the_writers_own_words_along(template):
    """Or the group that has the footer would seem to avoid the words that often stand beside it."""
    rng, ends = np.random.default_rng(0), ["thank you", "i think", "too slow", "well done"]
    own = [f"{rng.choice(ends)} {text} this on {rng.choice(ends)}" for text in filler(300, 3)]
    found = totals(read([template.format(text) for text in own]))
    assert found == totals(read(own)) + Counter(template.format("").split())


def test_a_short_footer_needs_its_own_sentence_and_many_long_texts():
    def count(texts):
        return totals(read(texts))["agencies"]

    long, short = filler(10, 40), filler(10, 10)
    assert count([f"{text}. Source: news agencies" for text in long]) == 1
    assert count([f"{text}. Source: news agencies" for text in long[:9]]) == 9
    assert count([f"{text} said news agencies" for text in long]) == 10
    assert count([f"{text}. Source: news agencies" for text in short]) == 10


def test_a_run_of_few_different_words_is_no_passage():
    assert totals(read([f"{text} {'no ' * 9}" for text in filler(9)]))["no"] == 81


def test_a_japanese_ending_is_no_passage():
    pytest.importorskip("icu4py")
    assert totals(read([f"{text} 船に乗らなければならない" for text in filler(9)]))["船"] == 9


def test_agrees_with_a_table_of_every_shingle(monkeypatch):
    monkeypatch.setattr(repeats, "COMMON_DOCUMENTS", 1000)
    rng, sentences = np.random.default_rng(1), filler(12, 5)
    texts = list({" ".join(rng.choice(sentences, rng.integers(1, 6))) for _ in range(300)})
    corpus = read(texts, keep_duplicates=True)
    documents, holders = [text.split() for text in texts], defaultdict(set)
    for words, key in zip(documents, corpus.hashes.tolist(), strict=True):
        for at in range(len(words) - 7):
            holders[tuple(words[at : at + 8])].add(key)
    expected = Counter()
    for words, key in zip(documents, corpus.hashes.tolist(), strict=True):
        gone, shingles = set(), [holders[tuple(words[n : n + 8])] for n in range(len(words) - 7)]
        for at, keys in enumerate(shingles):
            largest = max(map(len, shingles[max(at - 7, 0) : at + 8]))
            if len(keys) >= max(5, 2 / 3 * largest) and key != min(keys):
                gone |= set(range(at, at + 8))
        expected.update(word for at, word in enumerate(words) if at not in gone)
    assert totals(read(texts)) == expected != totals(corpus)


@pytest.fixture
def messy():
    texts = filler(300, 35)
    texts[:90] = [f"{text} {FOOTER}" for text in texts[:90]]
    texts[90:130] = [f"{text}.\nSource: news agencies" for text in texts[90:130]]
    texts[130:170] = texts[80:100] * 2
    texts[170:172] = "<p>agri-\nculture @ann</p>", "agriculture"
    return pl.DataFrame({"text": texts, "side": np.random.default_rng(0).choice(["a", "b"], 300)})


@pytest.mark.parametrize("sampled", [10**6, 2000])
def test_row_order_and_batches_change_nothing(messy, sampled, monkeypatch):
    def described(frame):
        corpus = tw.Corpus.from_frame(frame, "text")
        rows = zip(corpus.metadata["side"], map(bytes, corpus.counts.toarray()), strict=True)
        return corpus.vocabulary, sorted(rows), corpus.removed.rows(), totals(corpus)

    monkeypatch.setattr(repeats, "SAMPLED_SHINGLES", sampled)
    whole = described(messy)
    assert not {"digg", "agencies", "agri"} & set(whole[0])
    monkeypatch.setattr(limits, "BATCH_BYTES", 3000)
    assert described(messy.sample(fraction=1, shuffle=True, seed=1)) == whole


def test_neither_the_first_group_nor_a_small_one_gets_the_copies():
    sides = (["first"] + ["second"] * 3) * 400
    corpus = read([text for text in filler(400) for _ in range(4)], {"side": sides})
    assert (corpus.metadata["side"] == "first").mean() == pytest.approx(0.25, abs=0.06)
    passages = filler(100, 10)
    texts = [f"{own} {passages[n // 8]}" for n, own in enumerate(filler(800, seed=1))]
    assert (np.flatnonzero(read(texts).lengths == 30) % 8 < 4).mean() == pytest.approx(
        0.5, abs=0.15
    )


def test_only_the_labels_compared_choose_among_copies():
    texts, sides = filler(40) * 3, ["a"] * 40 + [None] * 40 + ["b"] * 40
    plain = read(texts, {"side": sides})
    assert set(plain.metadata["side"]) == {"a", "b"}
    wide = read(texts, {"n": range(120, 0, -1), "side": sides})
    for corpus in (wide.for_labels("side"), wide.for_labels(sides, None)):
        assert_frame_equal(corpus.metadata.select("side"), plain.metadata)
        assert (corpus.counts != plain.counts).nnz == 0


def test_ready_made_counts_keep_their_copies_until_labels_are_compared():
    corpus = tw.Corpus.from_counts(np.ones((3, 8)), list("abcdefgh"), {"side": list("xyz")})
    assert (len(corpus), len(corpus.for_labels("side"))) == (3, 1)


def test_tokens_come_as_they_were_counted(messy):
    def counted(tokens, positions):
        sizes = np.add.reduceat(tokens.numbers[:, 0] >= 0, tokens.bounds[:-1], dtype=int)
        return np.column_stack([positions, sizes])

    corpus = tw.Corpus.from_frame(messy, "text")
    found = np.concatenate(list(corpus.map_tokens(counted)))
    assert found.tolist() == [list(pair) for pair in enumerate(corpus.lengths)]
