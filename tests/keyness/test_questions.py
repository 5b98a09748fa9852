"""Clusters, `adjust`, `along` and `against`."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from simulated import as_corpus, bursty_counts, themed_texts, vocabulary

import termwise as tw
from termwise.keyness.trends import trend


def holding(result, group=None):
    rows = result.table.filter(pl.col("q_value") <= 0.05, pl.col("log_ratio") > 0)
    return set((rows if group is None else rows.filter(group=group))["term"])


def boosted(boost, seed=0, **metadata):
    """A corpus in which word 0, and so on, has the rates of `boost`'s columns."""
    boost = np.column_stack(boost)
    padded = np.hstack([boost, np.ones((len(boost), 200 - boost.shape[1]))])
    return as_corpus(
        *bursty_counts(np.random.default_rng(seed), len(boost), 200, padded), **metadata
    )


def authored(column="author"):
    """Word 0 is the habit of four of side 0's authors; word 1 is used by all of them."""
    authors = np.arange(600) // 10
    boost = [np.where(np.isin(authors, [0, 2, 4, 6]), 30, 0), np.where(authors % 2, 1, 8)]
    return boosted(boost, side=authors % 2, **{column: authors})


@pytest.mark.parametrize("column", ["author", "Speaker", "user.screen_name", "user_id"])
def test_authors_are_the_cluster_unless_that_is_turned_off(column):
    result = tw.keywords(authored(column), "side")
    assert holding(result, "0") == {"w0001"}
    assert repr(column) in result.summary()
    assert_frame_equal(result.table, tw.keywords(authored(column), "side", cluster=column).table)
    independent = tw.keywords(authored(column), "side", cluster="none")
    assert holding(independent, "0") >= {"w0000", "w0001"}
    assert column not in independent.summary()


def test_other_columns_and_the_grouping_itself_are_no_cluster():
    for corpus, by in (authored("reply_to_user"), "side"), (authored(), "author"):
        groups = tw.keywords(corpus, by).groups
        assert groups["units"].equals(groups["documents"])


def test_a_document_with_no_author_is_kept_as_its_own_unit():
    authors = [[f"a{n // 8}", None, "[deleted]", f"a{n // 8}"][n % 4] for n in range(160)]
    result = tw.keywords(boosted([np.ones(160)], author=authors), groups=np.arange(160) // 80)
    assert result.dropped.is_empty()
    assert result.groups["units"].to_list() == [50, 50]


def test_crossing_clusters_are_compared_within_and_keep_their_power():
    random = np.random.default_rng(0)
    speakers, episodes = random.integers(6, size=6000), random.integers(200, size=6000)
    habits = np.where(np.arange(200) % 30 == np.arange(6)[:, None], 3, 1)
    boost = habits[speakers] * random.gamma(1, 1, (200, 200))[episodes]
    corpus = as_corpus(*bursty_counts(random, 6000, 200, boost, typical_length=20))
    plain, within = (tw.keywords(corpus, groups=speakers, cluster=one) for one in (None, episodes))
    assert within.groups["overused"].sum() >= 0.7 * plain.groups["overused"].sum() > 20


def test_a_few_stray_documents_do_not_cost_the_comparison_between_clusters():
    authors = np.arange(1200) // 40
    sides = (authors + (np.arange(1200) % 40 == 0)) % 2
    corpus = boosted([1 + 1.5 * sides], author=authors)
    assert holding(tw.keywords(corpus, groups=sides), "1") == {"w0000"}


def confounded():
    """Word 0 belongs to those in government, who are mostly of party 1; word 1 to the party."""
    random = np.random.default_rng(1)
    governs = random.integers(2, size=1000)
    party = (random.random(1000) < 0.2 + 0.6 * governs).astype(int)
    return boosted([1 + 7 * governs, 1 + 3 * party], party=party, governs=governs, copy=party)


def test_adjusting_removes_a_confounders_words_and_keeps_the_groups():
    assert holding(tw.keywords(confounded(), "party"), "1") >= {"w0000", "w0001"}
    result = tw.keywords(confounded(), "party", adjust="governs")
    assert holding(result, "1") == {"w0001"}
    effects = result.table.filter(group="1").sort("term")["log_ratio"]
    assert effects[:2].to_list() == pytest.approx([0, 2], abs=0.4)
    assert "party = 1 favours, compared with party = 0, with governs held equal" in repr(result)
    assert_frame_equal(result.table, tw.keywords(confounded(), "party", adjust=["governs"]).table)


def test_groups_that_the_covariates_separate_get_a_message():
    with pytest.raises(tw.TermwiseError, match="With copy held equal there is nothing to compare"):
        tw.keywords(confounded(), "party", adjust="copy")
    with pytest.raises(tw.TermwiseError, match="it settles day"):
        tw.keywords(dated(), along="day", adjust="day")
    kinds = np.arange(300) // 100
    groups = np.where(kinds == 2, "c", np.array(["a", "b"])[np.arange(300) % 2])
    result = tw.keywords(boosted([np.ones(300)], kind=kinds), groups=groups, adjust="C(kind)")
    assert result.groups["tested"].to_list() == [True, True, False]
    assert "'c'" in " ".join(result.notes)


def test_the_words_of_a_kind_that_lies_wholly_in_one_group_are_no_evidence():
    kinds = np.minimum(np.arange(60_000) // 500, 20)
    groups = (kinds == 20) | (np.arange(60_000) % 2 == 0)
    corpus = as_corpus(
        np.column_stack([kinds == 20, kinds >= 0]) * 1, np.full(60_000, 9), kind=kinds
    )
    result = tw.keywords(corpus, groups=groups, adjust="C(kind)", keep_duplicates=True)
    assert result.table["p_value"].min() > 0.9


def test_rows_that_lack_a_covariate_or_a_number_are_reported():
    values = [None, *range(1, 100)]
    corpus = boosted([np.ones(100)], age=values, side=np.arange(100) % 2)
    assert tw.keywords(corpus, "side", adjust="age").dropped.rows() == [(1, "no age")]
    assert tw.keywords(corpus, along="age").dropped.rows() == [(1, "no age")]


def dated(**more):
    """Word 0 doubles in a year, and word 1 halves."""
    years = np.linspace(0, 4, 1200)
    days = [date(2016, 1, 1) + timedelta(int(365.25 * one)) for one in years]
    return boosted([2 ** (years - 2), 2 ** (2 - years)], day=days, **more)


def test_trends_come_in_plain_units():
    result = tw.keywords(dated(), along="day")
    assert (holding(result, "rises"), holding(result, "falls")) == ({"w0000"}, {"w0001"})
    assert result.top(1)["log_ratio"].to_list() == pytest.approx([1, 1], abs=0.15)
    assert "Change per year" in repr(result)
    assert result.table.schema == tw.keywords(dated(), by="day:year").table.schema


def test_a_count_with_a_long_tail_is_followed_by_doublings():
    retweets = np.random.default_rng(0).lognormal(3, 1.5, 1000).astype(int)
    result = tw.keywords(boosted([(retweets + 1) ** 0.5 / 5]), along=retweets)
    assert "per doubling" in repr(result)
    assert result.top(1)["log_ratio"][0] == pytest.approx(0.5, abs=0.1)


def test_a_mistyped_year_does_not_hide_a_trend():
    years = np.append(20_010, np.repeat(np.arange(2000, 2010), 100))
    corpus = boosted([1.3 ** (years.clip(max=2010) - 2005)])
    assert holding(tw.keywords(corpus, along=years), "rises") == {"w0000"}


def test_each_group_has_its_own_trends():
    sides, x = np.arange(1200) % 2, np.arange(1200) // 240
    corpus = boosted([2.0 ** ((x - 2) * (2 * sides - 1))], side=sides, x=x)
    result = tw.keywords(corpus, "side", along="x")
    assert result.groups["group"].to_list() == ["0 / rises", "0 / falls", "1 / rises", "1 / falls"]
    assert holding(result, "0 / falls") == holding(result, "1 / rises") == {"w0000"}
    assert tw.keywords(corpus, "side", along="x", target=1).groups.height == 2


@pytest.mark.parametrize("authors", [np.arange(1200) // 30, np.arange(1200) % 40])
def test_trends_are_found_between_and_within_clusters(authors):
    top = tw.keywords(dated(author=authors), along="day").top(1)
    assert top["term"].to_list() == ["w0000", "w0001"]
    assert top["log_ratio"].to_list() == pytest.approx([1, 1], abs=0.2)
    assert (top["q_value"] < 0.001).all()


def test_a_trends_bins_hold_the_raw_rates():
    x = np.arange(600) // 150
    corpus = boosted([2.0**x], x=x)
    bins = trend(
        tw.keywords(corpus, along="x")._findings, pl.DataFrame({"group": [0], "word": [0]})
    )
    rates = np.bincount(x, corpus.counts[:, 0].toarray()[:, 0]) / np.bincount(x, corpus.lengths)
    assert bins["x"].to_list() == [0, 1, 2, 3]
    assert bins["rate"].to_numpy() == pytest.approx(rates)
    assert ((bins["low"] < bins["rate"]) & (bins["rate"] < bins["high"])).all()


@pytest.fixture(scope="module")
def two():
    texts, _ = themed_texts(np.random.default_rng(0), {"a": ["oak", "elm"], "b": ["cod", "eel"]})
    texts[0] += " cod"
    return texts[:60], texts[60:]


def test_against_a_corpus_is_like_two_groups_of_one(two):
    own, other = map(tw.Corpus.from_texts, two)
    table = tw.keywords(own, against=other).table
    joined = tw.Corpus.from_texts([*two[0], *two[1]])
    expected = tw.keywords(joined, groups=[0] * 60 + [1] * 60, target=0).table
    assert_frame_equal(*(one.drop("group").head(30) for one in (table, expected)), rel_tol=0.01)
    assert table.filter(term="cod")["count"].item() == 1


def test_against_a_frequency_list(two, tmp_path):
    counts = pl.Series("word", " ".join(two[1]).split()).value_counts()
    counts = counts.with_columns(pl.col("count") * 1000).vstack(
        pl.DataFrame([("rare", 1)], counts.schema, orient="row")
    )
    counts.write_csv(tmp_path / "list.csv")
    own = tw.Corpus.from_texts(two[0])
    result = tw.keywords(own, against=tmp_path / "list.csv")
    assert set(result.top(2)["term"]) == {"oak", "elm"}
    assert set(result.underused(2)["term"]) == {"cod", "eel"}
    assert result.table["documents_elsewhere"].is_null().all()
    assert_frame_equal(result.table, tw.keywords(own, against=dict(counts.rows())).table)


def test_a_list_that_is_cut_short_favours_no_word_for_being_absent():
    counts, _ = bursty_counts(np.random.default_rng(0), 300, 400)
    commonest = {word: 10**7 // (rank + 10) for rank, word in enumerate(vocabulary(100))}
    result = tw.keywords(as_corpus(counts), against=commonest)
    assert not holding(result)
    assert "rarest word" in " ".join(result.notes)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"along": "side"}, "needs numbers or dates"),
        ({"along": [1, 1, 1, 1]}, "one value"),
        ({"along": [None] * 4}, "No row has|needs numbers"),
        ({"by": "side", "against": {"oak": 1}}, "not both"),
        ({"against": {"oak": 0.5}}, "whole counts"),
        ({"against": {"zzz": 5}}, "No word of the corpus"),
        ({"by": "side", "adjust": "sde"}, "Did you mean 'side'"),
        ({"by": "side", "adjust": 3}, "takes a formula"),
        ({"by": "side", "window": 3}, "goes with"),
    ],
)
def test_bad_questions_are_named(options, message):
    corpus = tw.Corpus.from_texts(["oak elm"] * 4, {"side": ["a", "a", "b", "b"]})
    with pytest.raises(tw.TermwiseError, match=message):
        tw.keywords(corpus, **options)


def test_a_word_list_cannot_stand_for_a_dictionary(two):
    corpus = tw.Corpus.from_texts(two[0], dictionary={"trees": ["oak", "elm"], "cod": ["cod"]})
    with pytest.raises(tw.TermwiseError, match="dictionary"):
        tw.keywords(corpus, against={"oak": 1, "cod": 9})


def test_a_reference_must_be_cut_by_the_same_rules(two):
    with pytest.raises(tw.TermwiseError, match="different rules"):
        tw.keywords(tw.Corpus.from_texts(two[0]), against=tw.Corpus.from_texts(two[1], ngrams=2))
