"""How words are cut: known cases, and agreement with a plain tokeniser on any Unicode."""

import sys
import unicodedata
from collections import Counter

import polars as pl
import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from termwise import Corpus, TermwiseError
from termwise.text.tokens import tokenise
from termwise.text.words import WordRules

UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ーｰ〆]"
HIDDEN = "\u00ad\u0640\u200e\u200f\u2060\ufeff\ufe00-\ufe0f\U0001f3fb-\U0001f3ff"
MARK = rf"[\p{{M}}{HIDDEN}\u200c\u200d\uff9e\uff9f\U000e0020-\U000e007f]"
DENSE = rf"[[{UNSPACED}&&[\p{{L}}\p{{Nl}}]]--{MARK}]"
FLAG = r"\p{Regional_Indicator}"
EMOJI = rf"[[\p{{Emoji_Presentation}}[\p{{Emoji}}&&[\u2600-\U0010ffff]]]--{MARK}--{FLAG}]"
LETTER = rf"[[\p{{L}}\p{{Nd}}\p{{Nl}}]--{DENSE}--{MARK}--{EMOJI}]"
PATH = r"[!#-;=-~]*[A-Za-z0-9/]"
REFERENCE = regex.compile(
    rf"""(?:[wW]{{3}}\.(?={LETTER})(?:{PATH})?|{LETTER})
        (?:{LETTER}|{MARK}|['’‘´`＇·״](?={LETTER})|(?<=[0-9])[.,](?=[0-9])|:(?=//){PATH})*
      | {DENSE}(?:{DENSE}|{MARK})*
      | (?:{FLAG}{FLAG}?|{EMOJI})(?:\u200d{EMOJI}|{MARK})*""",
    regex.V1 | regex.X,
)


def reference_words(text):
    from icu4py.breakers import WordBreaker

    for word in REFERENCE.findall(regex.sub(r"\x1b\[[0-9;]*m", " ", text)):
        yield from WordBreaker(word, "zh") if regex.match(DENSE, word, regex.V1) else [word]


def reference_fold(word):
    word = regex.sub("[’‘´`＇ʼ]", "'", regex.sub(f"[{HIDDEN}]", "", word))
    word = unicodedata.normalize("NFKC", word).replace("İ", "i").lower()
    link = regex.match(r"(?:[^:]+://(?:www\.)?|www\.)(?:[^/@]*@)?([\pL\pN_.-]*[\pL\pN_])", word)
    return unicodedata.normalize("NFC", link[1] if link else word)


TRICKY = [*" \n\r\t.,:'’`-_#/@<\"09aIİwΣςßé猫鱼ก่ア👍🏽🇩🇪❤\u0301\u200d\u00ad\ufe0f\0", "www.", "://"]
TRICKY += ["\x1b[", "\x1b[1;33m", "m"]
characters = st.characters(exclude_categories=["Cs"])
texts = st.lists(
    st.lists(st.sampled_from(TRICKY) | characters, max_size=30).map("".join), min_size=1
)


def terms(*texts, **options):
    corpus = Corpus.from_texts(texts, min_documents=1, **options)
    return dict(zip(corpus.vocabulary, corpus.counts.sum(axis=0).A1.tolist(), strict=True))


@given(texts)
@settings(max_examples=300)
def test_agrees_with_the_reference_on_any_unicode(texts):
    pytest.importorskip("icu4py")
    tokens = tokenise(pl.Series(texts), WordRules(clean=False))
    expected = [list(reference_words(text)) for text in texts]
    flat = [word for words in expected for word in words]
    assert tokens.written.series().to_list() == flat
    assert tokens.forms.take(tokens.numbers[:, 0]).series().to_list() == list(
        map(reference_fold, flat)
    )
    assert (tokens.bounds[1:] - tokens.bounds[:-1]).tolist() == [len(w) for w in expected if w]


@pytest.mark.parametrize("language", [None, "tr", "ro", "fa"])
def test_the_short_cuts_in_folding_agree_with_the_full_rules(language):
    letters = [chr(point) for point in range(0xD800) if regex.match(LETTER, chr(point), regex.V1)]
    rules = WordRules.choose(language)
    tokens = tokenise(pl.Series([" ".join(f"A{letter}" for letter in letters)]), rules)
    assert tokens.forms.take(tokens.numbers[:, 0]).lines() == rules.fold(tokens.written.lines())


@given(texts, st.sampled_from([None, "en", "tr", "fr"]), st.integers(1, 3), st.none() | st.just(2))
def test_every_counted_term_is_marked_in_its_excerpt(texts, language, ngrams, segment):
    try:
        corpus = Corpus.from_texts(texts, None, language, 1, ngrams=ngrams, segment=segment)
    except TermwiseError:
        return
    cells = corpus.counts.tocoo()
    for excerpt, count in zip(corpus.excerpts(cells.row, cells.col, 999), cells.data, strict=True):
        assert all(0 <= start < end <= len(excerpt.text) for start, end in excerpt.spans)
        assert len(excerpt.spans) == count or (ngrams > 1 and 0 < len(excerpt.spans) < count)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("किताब पानी", ["किताब", "पानी"]),
        ("\x1b[33moak\x1b[m", ["oak"]),
        ("தமிழ் மொழி", ["தமிழ்", "மொழி"]),
        ("كَتَبَ كتـــب שָׁלוֹם за́мок", ["كتب", "كتب", "שלום", "замок"]),
        ("for\u00eat fore\u0302t", ["forêt"] * 2),
        ("isn’t isn't isn`t 'quoted'", ["isn't"] * 3 + ["quoted"]),
        ("don`t", ["don't"]),
        ("#Kiwi, (kiwi) @kiwi", ["kiwi"] * 2),
        ("well-known snake_case", ["well", "known", "snake", "case"]),
        ("3.14 and 1,000. B2B", ["3.14", "and", "1,000", "b2b"]),
        ("U.S. U.S, u.s. us. Ph.D. т.е. No.I", ["u.s."] * 3 + ["us", "ph.d.", "т.е.", "no", "i"]),
        ("R&D AT&T Q&amp;A salt&pepper A & B", ["r&d", "at&t", "q&a", "salt", "pepper", "a", "b"]),
        ("C++ C# c+d", ["c++", "c#", "c", "d"]),
        ("Leser*innen Leser:innen leser_innen Leser/-innen", ["leser*innen"] * 4),
        ("Kund_in log_in Note:inside", ["kund*in", "log", "in", "note", "inside"]),
        ("yes👍🏽👍 🇩🇪🇫🇷 👩\u200d💻 ©", ["yes", "👍", "👍", "🇩🇪", "🇫🇷", "👩\u200d💻"]),
        ("ΟΔΟΣ οδος ﬁne FINE Ｆｉｎｅ", ["οδος"] * 2 + ["fine"] * 3),
        ("Stra\u00adße", ["straße"]),
    ],
)
def test_known_words(text, expected):
    assert terms(text) == Counter(expected)


def test_unspaced_scripts_are_cut_by_dictionary():
    pytest.importorskip("icu4py")
    assert terms("猫喜欢鱼。狗喜欢肉") == {"喜欢": 2, "猫": 1, "鱼": 1, "狗": 1, "肉": 1}
    assert {"東京", "大学", "iphone"} <= terms("東京の大学でiPhoneを買った").keys()
    assert terms("ภาษาไทยง่าย").keys() == {"ภาษา", "ไทย", "ง่าย"}


def test_without_the_segmenter_only_strays_pass(monkeypatch):
    monkeypatch.setitem(sys.modules, "icu4py.breakers", None)
    with pytest.raises(TermwiseError, match="pip install icu4py"):
        terms("猫喜欢鱼。狗喜欢肉")
    assert terms("a 猫") == {"a": 1, "猫": 1}
    corpus = Corpus.from_texts(["plain words " * 50, "in 東京"], min_documents=1)
    assert "icu4py" in corpus.notes[0]
    assert {"東", "京"} <= set(corpus.vocabulary)


def test_casing_and_apostrophes_follow_the_language():
    assert terms("ISPARTA ısparta İZMİR izmir", language="tr", stem=False) == {
        "ısparta": 2,
        "izmir": 2,
    }
    assert terms("Ţara şi țara", language="ro", stem=False) == {"țara": 2}
    assert terms("L’eau d'eau eau", language="fr") == {"eau": 3}


def test_own_tokeniser_and_ready_made_tokens_are_taken_as_given():
    expected = {"New York": 1, "e-mail": 2}
    assert terms(["New York", "e-mail"], [], None, ["e-mail", " "]) == expected
    assert terms("New York|e-mail", "e-mail", tokenizer=lambda text: text.split("|")) == expected
    assert terms(["The", "oak"], language="en") == {"oak": 1}
    with pytest.raises(TermwiseError, match="must return a list"):
        terms("oak", tokenizer=str.lower)


def test_phrases_bridge_neither_punctuation_nor_removed_words():
    found = terms("The state of emergency. New\nYork, old  oak\n\nelm", language="en", ngrams=3)
    assert {term for term in found if " " in term} == {"state of emergency", "new york", "old oak"}
    assert "oak elm" not in terms("oak", "elm", ngrams=2)
    assert "b c" not in terms("a b c d", ngrams=2, segment=2)


@given(
    st.lists(st.lists(st.sampled_from(["oak", "elm", "yew", "of", "."]), min_size=1), min_size=1)
)
def test_phrases_agree_with_a_plain_count(documents):
    documents = [["oak", *words] for words in documents]
    expected = Counter(
        " ".join(run)
        for words in documents
        for size in (1, 2, 3)
        for run in zip(*(words[start:] for start in range(size)), strict=False)
        if "." not in run and "of" not in (run[0], run[-1])
    )
    assert (
        terms(*map(" ".join, documents), ngrams=3, stop_words=["of"], keep_duplicates=True)
        == expected
    )
