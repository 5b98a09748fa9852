"""Debris goes, and honest prose stays."""

from base64 import encodebytes
from binascii import b2a_uu
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from termwise import Corpus, TermwiseError

BASE64 = encodebytes(bytes(range(200))).decode()


def uuencoded(data):
    return b"".join(b2a_uu(data[at : at + 45]) for at in range(0, len(data), 45)).decode()


def read(*texts, **options):
    return Corpus.from_texts(texts, min_documents=1, **options)


def terms(*texts, **options):
    corpus = read(*texts, **options)
    return dict(zip(corpus.vocabulary, corpus.counts.sum(axis=0).A1.tolist(), strict=True))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            "isn&#39;t &quot;so&quot; &amp;#x200B; &gt; caf&eacute; &amp;amp; x &amp",
            "isn't so café x",
        ),
        ('<p class="a">oak</p><br /><span style="b:c">e<b>l</b>m</span>&nbsp;yew', "oak elm yew"),
        ("<html><head><title>no</title><style>p {a: b}</style></head><td>a<td>b</html>", "a b"),
        (
            "oak<br>elm<!-- no --><script>no()</script> if x<y and a <b or c> d",
            "oak elm if x y and a b or c d",
        ),
        ("oak <img src=a.png> elm" + "<div>" * 50, "oak elm"),
        ("&lt;p&gt;oak&lt;/p&gt;", "oak"),
        ("cafÃ© isnâ€™t café ÐºÐ¾Ñ‚ ðŸ˜€", "café isn't café кот 😀"),
        ("oak <ed><U+00A0><U+00BD> <U+043A>от <U+0001F34E>", "oak кот 🍎"),
        (r"isn\xe2\x80\x99t caf\u00e9 \ud83d\ude00 oak\n\nelm\nYew", "isn't café 😀 oak elm yew"),
        ("caf<c3><a9> caf<e9> it<U+0092>s <ed><U+00A0><U+00BD><ed><b8><80>", "café café it's 😀"),
        (r"b'RT @a: one\ntwo isn\'t'", "one two isn't"),
        ("caf=C3=A9 agri=\nculture=20\n", "café agriculture"),
        ("РїСЂРёРІРµС‚ РјРёСЂ", "привет мир"),
        ("caf=E9 agri=\nculture", "café agriculture"),
        ("--=_Part_1\nContent-Type: text/plain;\n\tcharset=a\n\noak\n--=_Part_1--", "oak"),
        ("S√£o isn‚Äôt", "são isn't"),
        ("isn #39;t  quot;so quot; now", "isn't so now"),
        ("[quote=bob]oak[/quote] [url=a.b]elm[/url] ![img](emote|t5_2)", "oak elm"),
        ("@jay.bsky.social oak <@123456789012345678> r/trees @ann.Elm", "oak elm"),
        ("E.U.'s oak", "e.u.'s oak"),
        ("oak_x000D_\nelm", "oak elm"),
        ('don"t it?s we\x92re I\ufffdm here', "don't it's we're i'm here"),
        ("RT @kiwi_club: oak https://t.co/a?b=c. Elm .@_yew RT @a1 u/some_one", "oak elm"),
        ("oak www.a.org/b pic.twitter.com/Ab1 bit.ly/x my-site.co.uk a.com, elm htt…", "oak elm"),
        ("oak (https://de.wikipedia.org/wiki/Köln_Dom) elm http:/…", "oak elm"),
        ("oak //@张三: elm", "oak elm"),
        ("write to first.last+x@mail.example.de, or @ann@social.example.", "write to or"),
        ("oak. © 2017 Examplia Press Ltd. All rights reserved. Elm", "oak elm"),
        ("oak. Copyright © 2018 John Doe & Sons, Ltd.", "oak"),
        ("oak\nSent from my iPhone", "oak"),
        ("oak\nAdvertisement\nelm\nShare | Tweet | Email", "oak elm"),
        ("oak (Reporting by Ann Ash; Editing by Bo Yew)", "oak"),
        ("OAK.  2016, EXAMPLIA PRESS. ALL RIGHT RESERVED.", "oak"),
        ("oak\n-----Original Message-----\nFrom: Ann\nSubject: RE: x\n\nelm", "oak elm"),
        ("oak\nOn Tue, 3 May 2016 at 9:41, Ann <a@example.org> wrote:\n> elm", "oak elm"),
        ("oak\n## b'one\\nTwo'\n## b\"isn't\"", "oak one two isn't"),
        ("isn‰Ûªt ‰ÛÏso‰Û\x9d oak‰ÛÓelm it äóìisäó\x9d‰Û_ _ÙÒö", "isn't so oak elm it is"),
        (f"oak\nbegin 644 a.gif\n{uuencoded(bytes(range(200)))}`\nend\nElm", "oak elm"),
        (f"oak\n-----BEGIN PGP SIGNATURE-----\nVersion: 2\n\n{BASE64}-----END PGP X-----", "oak"),
        ("oak data:image/png;base64,iVBO/Rw0+KGgo= elm", "oak elm"),
    ],
)
def test_debris_goes(text, words):
    assert terms(text) == Counter(words.split())


@pytest.mark.parametrize(
    "text",
    [
        "if a < b and c > d, or x<y, then <grin> I <3 it",
        "#include <stdio.h> and vector<int>",
        "fish & chips; salt&pepper &region; this",
        "meet @ noon or @5pm, 2@3.50 each",
        "and/or, node.js/react, the end.Then report.pdf",
        "RT-PCR works",
        "#blessed!",
        "Advertisement",
        "Facebook, Twitter, Email. Share prices fell",
        r"$\nu$ and \tau, issue #39; b's",
        "while x <y z=1 holds",
        "São Tomé, l'âme « déjà » été, „Größe“",
        r"C:\new\notes and \nu",
        "[sic] he said, the copyright law of 1976",
        'the "s" in it? so',
        r"the second\team is\new",
        "All rights reserved to the states are many",
        "On 3 May 1862, Lincoln wrote: the b's are 'fine'",
        "MEN AND WOMEN OF THE JURY, THIS LINE HAS SIXTY-ONE CHARACTERS\nMORE FOLLOWS\n",
    ],
)
def test_prose_is_left_alone(text):
    assert terms(text) == terms(text, clean=False)
    assert read(text).removed.is_empty()


def test_a_cell_that_is_only_a_placeholder_has_no_text():
    corpus = read(
        "[deleted]", " [No abstract available]", "N/A", "<Media omitted>", "none", "null set"
    )
    assert corpus.rows.tolist() == [5, 6]
    assert set(corpus.dropped["reason"]) == {"no text"}
    assert "Not counted: 4 placeholders." in corpus.summary()


def test_keep_names_what_counts_after_all():
    text = "RT @Kiwi_Club: (https://www.Example.org/a?b=c), bit.ly/x a.b@example.org oak"
    assert terms(text, keep="links") == {"example.org": 1, "bit.ly": 1, "oak": 1}
    assert terms(text, keep="mentions, RT").keys() == {"rt", "@kiwi_club", "oak"}
    assert terms("ann_ink@a.org @bo_ink", keep="emails,mentions").keys() == {
        "ann_ink@a.org",
        "@bo_ink",
    }
    assert terms(text, keep=["emails"]).keys() == {"a.b@example.org", "oak"}
    with pytest.raises(TermwiseError, match="links, mentions, emails, rt; got 'url'"):
        read(text, keep="url")


def test_no_phrase_bridges_what_was_left_out():
    assert terms("old @ann oak", ngrams=2).keys() == {"old", "oak"}


def test_drop_removes_a_pattern_from_counts_and_excerpts():
    corpus = read("ANN: oak (laughs loudly) elm", drop=[r"\(.*?\)", "(?m)^[A-Z]+:"])
    assert corpus.vocabulary == ["elm", "oak"]
    assert corpus.texts([0])[0].split() == ["oak", "elm"]
    assert corpus.removed.rows() == [("drop pattern", None, 1, 3)]


@pytest.mark.parametrize(
    ("drop", "message"), [("(", "unclosed group"), ("x*", "nothing at all"), (3, "a string")]
)
def test_a_bad_pattern_is_named(drop, message):
    with pytest.raises(TermwiseError, match=message):
        read("oak", drop=drop)


@pytest.mark.parametrize("hyphen", ["-\n", "-\r\n  ", "- ", "\u00ad\n", "\u2010\n", "¬\n"])
def test_a_broken_word_is_joined_where_the_corpus_has_it_whole(hyphen):
    texts = f"Modern agri{hyphen}culture is well{hyphen}known", "agriculture"
    assert terms(*texts) == {"modern": 1, "agriculture": 2, "is": 1, "well": 1, "known": 1}
    assert terms(texts[0]).keys() >= {"agri", "culture"}
    assert not [term for term in terms(*texts, ngrams=3) if "agri" in term.split()]
    corpus = read(*texts)
    assert corpus.lengths.tolist() == [5, 1]
    (excerpt,) = corpus.excerpts([0], [corpus.find_term("agriculture")])
    assert [excerpt.text[a:b] for a, b in excerpt.spans] == [f"agri{hyphen}culture"]


def test_excerpts_show_the_mended_text_with_its_links():
    corpus = read("<p>RT @café: cafÃ© &amp; http://café.org/é <b>Café</b></p>")
    (excerpt,) = corpus.excerpts([0], [corpus.find_term("café")])
    assert excerpt.text == "RT @café: café & http://café.org/é Café"
    assert excerpt.spans == ((10, 14), (35, 39))


def test_a_tokenizer_gets_clean_texts_but_ready_tokens_stay():
    text = "<b>oak</b> @ann elm"
    assert terms(text, tokenizer=lambda text: text.split()).keys() == {"oak", "elm"}
    assert terms(text, tokenizer=str.split).keys() == terms(text.split()).keys() == {*text.split()}


PIECES = "<b> </b> <br> < & amp; &# 39; @ . : / // www com _ - * + # RT htt … in u a B 1 é 猫 Ã ©"


@given(st.lists(st.lists(st.sampled_from([*PIECES.split(), " ", "\n"])).map("".join), min_size=1))
def test_on_any_debris_each_count_is_a_mark_and_no_text_sways_another(texts):
    pytest.importorskip("icu4py")
    texts = [*texts, "oak"]
    corpus = read(*texts, keep_duplicates=True)
    cells = corpus.counts.tocoo()
    marks = [len(one.spans) for one in corpus.excerpts(cells.row, cells.col, 9999)]
    assert marks == cells.data.tolist()
    assert terms(*texts[::-1], keep_duplicates=True) == terms(*texts, keep_duplicates=True)


def test_japanese_inflections_leave_no_scraps():
    pytest.importorskip("icu4py")
    text = (
        "りんごを食べました。船に乗らなければならない。とても楽しかったです。灯台が美しくなかった。"
    )
    found = terms(text, language="ja")
    assert {"りんご", "船", "灯台"} <= found.keys()
    assert [term for term in found if max(term) <= "ん"] == ["りんご"]


def test_lemmas_join_irregular_forms_and_are_shown_as_such():
    pytest.importorskip("simplemma")
    corpus = read("Mice ran, done, and mice run", language="en", lemmas=True)
    assert (corpus.vocabulary, corpus.counts.data.tolist()) == (["mouse", "run"], [2, 2])
    assert corpus.find_term("mice") == 0
    assert terms("Häuser, Haus", language="de", lemmas=True) == {"haus": 2}
    with pytest.raises(TermwiseError, match="Give `language=`"):
        read("oak", lemmas=True)
    with pytest.raises(TermwiseError, match="no dictionary of lemmas for Thai"):
        read("oak", language="th", lemmas=True)
