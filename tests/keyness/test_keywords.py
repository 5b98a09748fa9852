import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal
from simulated import as_corpus, bursty_counts, themed_texts

import termwise as tw

THEMES = {"A": ["oak", "elm", "yew"], "B": ["cod", "eel", "ray"], "C": ["tin", "zinc", "lead"]}


def themed(themes=THEMES, **options):
    return themed_texts(np.random.default_rng(0), themes, **options)


def run(texts, labels, **options):
    return tw.keywords(tw.Corpus.from_texts(texts), groups=labels, **options)


def words(table, group):
    return set(table.filter(group=group)["term"])


def test_planted_words_come_first_and_hold():
    result = run(*themed())
    for group, own in THEMES.items():
        assert words(result.top(3), group) == set(own)
    assert (result.top(3)["q_value"] < 1e-6).all()
    assert "B favours, compared with A and C together" in repr(result)


def test_the_table_has_the_documented_shape_and_raw_counts():
    texts, labels = themed()
    table = run(texts, labels).table
    assert " ".join(table.columns) == (
        "group rank term score rate rate_elsewhere log_ratio log_ratio_low log_ratio_high "
        "p_value q_value count documents top_document_share count_elsewhere documents_elsewhere"
    )
    counts = np.array([text.split().count("w0003") for text in texts])
    lengths = np.array([len(text.split()) for text in texts])
    row = table.filter(group="A", term="w0003").row(0, named=True)
    assert (row["count"], row["documents"]) == (counts[:60].sum(), (counts[:60] > 0).sum())
    assert row["rate"] == pytest.approx(counts[:60].sum() / lengths[:60].sum())
    assert row["rate_elsewhere"] == pytest.approx(counts[60:].sum() / lengths[60:].sum())
    assert row["top_document_share"] == pytest.approx(counts[:60].max() / counts[:60].sum())
    assert words(table.filter(count=0), "A") == {*THEMES["B"], *THEMES["C"]}
    ranks = table.filter(group="B")["rank"].to_list()
    assert ranks == list(range(1, len(ranks) + 1))


@pytest.mark.parametrize("method", ["loglog", "counts", "g2", "chi2", "log-odds", "tfidf"])
def test_a_word_that_a_group_avoids_is_never_listed_as_favoured(method):
    """Beside many tiny groups, a large one has a high share of the rates of any word."""
    themes = {"big": ["orchard"] * 3 + ["w0001"] * 7, "fond": ["orchard"]}
    texts, labels = themed(themes, each=300, length=20)
    more, tiny = themed({str(year): ["w0002"] for year in range(6)}, each=6, length=20)
    top = run(texts + more, labels + tiny, method=method).top(300)
    assert "orchard" in words(top, "fond") - words(top, "big")
    assert (top["log_ratio"] > 0).all()


@pytest.mark.parametrize("weight", [0, 0.5, 1])
def test_words_that_hold_come_first_at_any_weight(weight):
    result = run(*themed(), frequency_weight=weight)
    first = result.top(40)
    for _, rows in first.group_by("group"):
        assert (rows["q_value"] <= 0.05).is_sorted(descending=True)
        assert rows["score"].is_sorted(descending=True)
    favoured = result.table.filter(pl.col("log_ratio") > 0, pl.col("rank") <= 40)
    assert_frame_equal(first, favoured)
    other = run(*themed())._findings.top_rows(40, frequency_weight=weight)
    assert_frame_equal(result._findings.as_table(other), first)


def test_scraps_of_a_few_documents_do_not_crowd_out_a_common_word():
    texts, labels = themed({"A": ["oak"], "B": ["w0001"] * 19 + ["oak"]}, each=300)
    random = np.random.default_rng(0)
    for place in range(15):
        texts[place] = " ".join(f"x{number}" for number in random.permutation(150))
    assert run(texts, labels).top(1)["term"][0] == "oak"


def test_it_says_so_where_nothing_holds():
    texts, labels = themed({name: ["oak"] for name in "ABCD"}, each=20)
    assert "No word holds" in repr(run(texts, labels)).splitlines()[0]
    assert "None holds" in repr(run(texts[:40], labels[:40])).splitlines()[0]


def test_a_long_tail_of_tiny_groups_stays_off_the_screen():
    texts, labels = themed({"Ross": ["oak"], "Rachel": ["cod"]})
    lines = repr(run(texts, labels[:80] + [f"Customer {n}" for n in range(40)])).splitlines()
    assert [line.split()[0] for line in lines[3:5]] == ["Ross", "Rachel"]
    assert "Not shown: 40 more groups" in " ".join(lines)


def test_raw_rates_that_point_the_other_way_are_explained():
    texts, labels = themed({"A": ["oak"], "B": ["cod"]})
    texts[:30] = [f"{text} fig" for text in texts[:30]]
    texts[-1] += " fig" * 40
    assert "'fig' is in 50.0% of documents here and 1.7% elsewhere" in " ".join(
        repr(run(texts, labels)).split()
    )


def test_a_burst_is_no_keyword():
    texts, labels = themed(each=100)
    texts[0] += " zzyzx" * 60
    texts[150] += " zzyzx"
    result = run(texts, labels)
    assert "zzyzx" not in result.top(10)["term"]
    assert (result.table.filter(term="zzyzx")["q_value"] > 0.05).all()
    assert "zzyzx" in run(texts, labels, method="g2").top(10)["term"]


def test_long_duplicates_count_once_and_short_answers_each():
    texts, labels = themed()
    texts += [" ".join(["spam"] * 100 + ["eggs"] * 100)] * 21 + ["too expensive"] * 21
    labels += ["A"] * 42
    result = run(texts, labels)
    documents = dict(result.table.filter(group="A").select("term", "documents").iter_rows())
    assert (documents.get("spam", 1), documents["expensive"]) == (1, 21)
    assert "20 rows (duplicate text)" in result.summary()
    kept = run(texts, labels, keep_duplicates=True).table
    assert kept.filter(group="A", term="spam")["documents"].item() == 21


def test_rows_without_text_or_label_are_reported_and_labels_stay_aligned():
    texts, labels = themed()
    result = run([None, "oak oak", *texts], ["B", None, *labels])
    assert result.dropped.rows() == [(1, "no text"), (2, "no label")]
    assert_frame_equal(result.table, run(texts, labels).table)


@pytest.mark.parametrize("cluster", ["none", "author"])
@pytest.mark.parametrize(
    "asked", [{"by": "side"}, {"by": "side", "adjust": "age"}, {"along": "age"}]
)
def test_threads_and_row_order_change_nothing(asked, cluster):
    random = np.random.default_rng(1)
    counts, lengths = bursty_counts(random, 3000, 500)
    counts[:50], lengths[:50] = counts[50], lengths[50]
    sides, authors = random.integers(4, size=(3000)), random.integers(90, size=3000)
    ages, tables = random.random(3000), []
    for threads, order in (1, np.arange(3000)), (3, random.permutation(3000)):
        corpus = as_corpus(
            counts[order], lengths[order], side=sides[order], author=authors[order], age=ages[order]
        )
        with tw.threads(threads):
            tables.append(tw.keywords(corpus, **asked, cluster=cluster).table)
    assert_frame_equal(*tables, check_exact=True)


def test_the_check_does_not_depend_on_row_order():
    texts, labels = themed()
    forward, backward = (run(texts[::step], labels[::step]).check(30).table for step in (1, -1))
    assert_frame_equal(forward, backward)
    assert forward["g2"].sum() > 0


def test_ties_break_by_term():
    corpus = tw.Corpus.from_counts([[1, 1, 0]] * 6 + [[0, 0, 2]] * 6, ["yew", "elm", "cod"])
    assert tw.keywords(corpus, groups=["a"] * 6 + ["b"] * 6).top()["term"].to_list() == [
        "elm",
        "yew",
        "cod",
    ]


def test_target_and_reference():
    texts, labels = themed()
    assert_frame_equal(
        run(texts, labels, target="b").table.drop("q_value"),
        run(texts, labels).table.filter(group="B").drop("q_value"),
    )
    pair = run(texts, labels, target="B", reference="A")
    alone = run(texts[:120], labels[:120]).table.filter(group="B")
    assert words(pair.top(3), "B") == set(THEMES["B"])
    assert_frame_equal(*(table.drop("rank", "score").sort("term") for table in (pair.table, alone)))


def test_underused_lists_what_a_group_avoids():
    assert words(run(*themed()).underused(6), "A") == {*THEMES["B"], *THEMES["C"]}


def test_a_cluster_is_one_unit_on_each_side():
    """Testing by cluster is testing documents that were merged by hand."""
    random = np.random.default_rng(2)
    counts, lengths = bursty_counts(random, 600, 200)
    authors = random.integers(60, size=600)
    groups = authors % 3
    table = tw.keywords(as_corpus(counts, lengths), groups=groups, cluster=authors).table
    merge = authors == np.arange(60)[:, None]
    merged = tw.keywords(as_corpus(merge @ counts, merge @ lengths), groups=np.arange(60) % 3).table
    columns = ["term", "log_ratio", "log_ratio_low", "p_value"]
    both = [one.sort("group", "term").select(columns) for one in (table, merged)]
    assert_frame_equal(*both, abs_tol=0.15)  # documents' lengths are pooled in bands


def test_two_novels_are_ranked_but_not_tested_until_segmented():
    texts, labels = themed(
        {"Emma": ["emma", "harriet"], "Moby": ["ahab", "whale"]}, each=1, length=5000
    )
    result = run(texts, labels)
    assert words(result.top(2), "Moby") == {"ahab", "whale"}
    assert result.table.select("log_ratio", "p_value", "q_value").count().row(0) == (0, 0, 0)
    assert "`segment=N`" in " ".join(result.notes)
    passages = tw.keywords(tw.Corpus.from_texts(texts, segment=200), groups=labels)
    assert (passages.top(2)["q_value"] < 0.001).all()


def test_a_hierarchy_compares_siblings():
    themes = {
        "mac": ["pc", "apple"],
        "ibm": ["pc", "dos"],
        "car": ["ride", "ford"],
        "bike": ["ride", "bmw"],
    }
    texts, leaves = themed({**themes, "sale": ["offer"]})
    parents = {"mac": "comp", "ibm": "comp", "car": "rec", "bike": "rec", "sale": "misc"}
    corpus = tw.Corpus.from_texts(
        texts, {"section": [parents[leaf] for leaf in leaves], "leaf": leaves}
    )
    result = tw.keywords(corpus, "section,leaf")
    assert words(result.top(1), "comp") == {"pc"}
    assert words(result.top(1), "comp / mac") == {"apple"}
    assert result.table.filter(group="comp / mac", term="pc")["q_value"].item() > 0.05
    assert "misc / sale" in " ".join(result.notes)
    assert result.examples("apple", "mac").height == 3


def test_examples_come_from_different_documents_of_the_group():
    texts, labels = themed()
    examples = run(texts, labels).examples("W0001", "B", n=5)
    assert examples["row"].n_unique() == 5
    for row, text, spans in examples.select("row", "text", "spans").iter_rows():
        assert labels[row - 1] == "B"
        assert text.strip("… ") in texts[row - 1]
        assert {text[start:end] for start, end in spans} == {"w0001"}


def test_top_lists_do_not_repeat_a_phrase_as_its_fragments():
    texts, labels = themed({"A": ["new york city"], "B": ["cod", "eel"]})
    result = tw.keywords(tw.Corpus.from_texts(texts, ngrams=3), groups=labels)
    top = result.top(5).filter(group="A")
    assert top.height == 5
    assert "new york city" in top["term"]
    assert not {"new", "york", "new york", "york city"} & set(top["term"])


def test_a_phrase_does_not_hide_a_word_that_is_mostly_used_alone():
    texts, labels = themed({"A": ["tax"] * 4 + ["tax cuts"], "B": ["cod", "eel"]})
    top = tw.keywords(tw.Corpus.from_texts(texts, ngrams=2), groups=labels).top(5)
    assert {"tax", "tax cuts", "cuts"} & words(top, "A") == {"tax", "tax cuts"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"groups": ["a"] * 4}, "second group"),
        ({"groups": [None] * 4}, "No row has a label"),
        ({"groups": ["a", "b"]}, "2 rows for 4 documents"),
        ({}, "Say what to compare"),
        ({"by": "sde"}, "side"),
        ({"by": "side", "method": "pmi"}, "loglog, counts"),
        ({"by": "side", "frequency_weight": 2}, "from 0 to 1"),
        ({"by": "side", "target": "c"}, "no group 'c'"),
        ({"by": "side", "reference": "a"}, "needs `target=`"),
        ({"by": "side", "target": "a", "reference": "a"}, "share documents"),
        ({"by": "side", "cluster": "author"}, "cluster="),
    ],
)
def test_bad_input_is_named(options, message):
    corpus = tw.Corpus.from_texts(["oak elm"] * 4, {"side": ["a", "a", "b", "b"]})
    with pytest.raises(tw.TermwiseError, match=message):
        tw.keywords(corpus, **options)


@pytest.mark.filterwarnings("error")
@given(
    st.integers(0, 10**6), st.sampled_from(["loglog", "counts", "g2", "chi2", "log-odds", "tfidf"])
)
def test_any_small_corpus_gives_finite_numbers(seed, method):
    random = np.random.default_rng(seed)
    documents, size = random.integers(2, 40), random.integers(1, 12)
    scales = 10 ** random.uniform(-1, random.uniform(0, 5), (documents, 1))
    counts = random.poisson(random.gamma(0.5, 1, (documents, size)) * scales)
    counts[:2, 0] += 1
    corpus = as_corpus(
        counts, counts.sum(axis=1) + random.integers(2), age=random.random(documents)
    )
    groups = np.arange(documents) % random.integers(2, 5)
    cluster = random.integers(15, size=documents) if seed % 3 == 0 else None
    asked = {"along" if seed % 5 == 0 else "groups": groups, "adjust": None if seed % 4 else "age"}
    try:
        result = tw.keywords(corpus, **asked, method=method, cluster=cluster, keep_duplicates=True)
    except tw.TermwiseError:
        assert asked["adjust"] or "along" in asked  # too few documents to tell them apart
        return
    for column in result.table.select("score", "rate", "log_ratio", "p_value", "q_value"):
        assert column.is_finite().all()
    assert not (result.table["log_ratio_high"] - result.table["log_ratio_low"]).is_nan().any()
    assert (result.top(50)["count"] > 0).all()
    assert result.underused()["log_ratio"].fill_null(-1).lt(0).all()


def test_newsgroups_read_sensibly(shared):
    corpus = tw.read(shared / "data/newsgroups.parquet")
    windows = "comp.os.ms-windows.misc"
    assert {"windows", "dos", "microsoft"} <= words(tw.keywords(corpus, "group").top(), windows)
    assert "dos" not in words(tw.keywords(corpus, "group", method="counts").top(), windows)
