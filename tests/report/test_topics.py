import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import termwise as tw
from termwise.report.methods import methods, references
from termwise.topics.stability import STABLE

expect = pytest.importorskip("playwright.sync_api").expect


def frex_list(page):
    return [word.strip("(*)") for word in page.locator("#list-frex li").all_text_contents()]


def test_choose_a_topic_and_move_the_slider(visit, download, topics, posts, screen):
    page = visit(topics.named({2: "<b>Named</b>"}))
    page.click(".overview >> text=Topic 2: <b>Named</b>")
    for weight in 0, 0.5, 1, 0.85:
        page.fill("#weight", str(weight))
        assert frex_list(page) == topics.label(weight).words(n=15)[2]
    saved = pl.read_csv(download(page, "#download-topic")).filter(measure="frex").head(15)
    expected = topics.label(0.85).top(15, "frex", 2)
    assert_frame_equal(saved["term", "value"], expected["term", "value"], rel_tol=1e-4)
    row = topics.documents(1, 2)["row"][0]
    assert page.text_content("#documents p") == posts["text"][row - 1]
    assert page.locator("#documents mark").count()
    expect(page.locator("#predictions0")).to_contain_text("port")
    expect(page.locator("#correlations")).to_contain_text("2: <b>Named</b>")
    expect(page.locator("#convergence")).to_contain_text("Iteration")


def test_lists_skip_the_fragments_that_the_terminal_skips(visit, posts):
    longer = posts.with_columns(pl.col("text").str.replace_all("barley", "winter barley seed"))
    model = tw.fit_topics(tw.Corpus.from_frame(longer, "text", ngrams=3), 3, refits=0)
    farm = model.topic_word[:, model.vocabulary.index("tractor")].argmax()
    page = visit(model, f"#topic={farm}")
    for weight in 0.8, 0.5:
        page.fill("#weight", str(weight))
        assert frex_list(page)[:10] == model.label(weight).words(n=10)[farm]
        assert "winter barley" not in frex_list(page)


def test_the_table_of_effects(visit, download, topics, screen):
    page = visit(topics)
    assert page.locator("#covariate option").all_text_contents() == ["place[port]", "place[town]"]
    page.select_option("#covariate", label="place[town]")
    town = topics.effects().filter(covariate="place[town]").sort("estimate", descending=True)
    expect(page.locator("#effects .names text").first).to_contain_text(f"{town['topic'][0]}:")
    first = page.locator("#effect-table tbody tr").first
    assert f"Larger share{100 * town['estimate'][0]:.0f} (" in first.text_content()
    saved = download(page, "#effect-table .download")
    assert saved.name == "effect-of-place-town.csv"
    table = pl.read_csv(saved)
    assert table["estimate"].to_list() == pytest.approx(town["estimate"].to_list(), rel=1e-4)
    assert table["verdict"][0] == "Larger share"
    assert pl.read_csv(download(page, "#download-effects")).height == topics.effects().height


def test_the_methods_name_the_cluster_and_the_stop_list(posts):
    common = " the and of to in is that it for was on with as be at by this had not are but from"
    corpus = tw.Corpus.from_frame(
        posts.with_columns(pl.col("text") + common), "text", keep_duplicates=True
    )
    model = tw.fit_topics(corpus, 3, "place", refits=0)
    assert "Stop list: English" in methods(model) and "errors were robust" in methods(model)
    assert "clustered by private" in methods(model, cluster="private")
    assert [work[:4] for work in references(methods(model))][:3] == ["Bell", "Benj", "Bisc"]


def test_what_does_not_come_back_is_marked(visit, corpus):
    model = tw.fit_topics(corpus, 7, "place", tolerance=1e-2)
    page = visit(model, check=model.check(samples=2, shuffles=2))
    unstable = model.quality.filter(pl.col("stability") < STABLE)["topic"]
    marked = page.locator(".overview tr", has_text="Unstable").locator("th").all_text_contents()
    assert len(unstable) and sorted(marked) == [f"Topic {topic}" for topic in unstable]
    assert page.locator(".overview a.kind-2").count()
    assert page.locator("#check table").count() >= 2


def test_seeds_merges_and_a_saved_model(visit, corpus, tmp_path):
    seeds = {"Farm": ["barley", "tractor"]}
    model = tw.fit_topics(corpus, 4, "place", seeds=seeds, tolerance=1e-2).merged([[2, 3]])
    model.save(tmp_path / "model.termwise")
    page = visit(tw.load(tmp_path / "model.termwise"), "#topic=0")
    assert page.locator(".overview tbody tr").count() == 3
    assert "Seeded with: barley, tractor" in page.inner_text("#topic-facts")
    assert "without its documents" in page.inner_text("#documents")
    assert page.locator("#effect-table tbody tr").count() == 3


def test_the_wording_between_two_levels(visit, posts, screen):
    early = pl.col("text").str.replace_all("barley", "wheat")
    reworded = posts.with_columns(pl.when(half="early").then(early).otherwise("text").alias("text"))
    model = tw.fit_topics(tw.Corpus.from_frame(reworded, "text"), 3, content="half", refits=0)
    farm = model.topic_word[:, model.vocabulary.index("tractor")].argmax()
    page = visit(model, f"#topic={farm}")
    left, right = (
        page.locator("#wording .words text", has_text=word).bounding_box()["x"]
        for word in ("wheat", "barley")
    )
    assert left < right and "← early" in page.text_content("#wording")
    drawn = model.plot("wording", topic=farm, levels=["late", "early"]).spec["data"][0]["values"]
    assert {row["label"]: row["kind"] for row in drawn if row["kind"] < 2} == {
        "wheat": 0,
        "barley": 1,
    }


def test_an_interaction_and_a_factor_of_many_levels(visit, posts, screen):
    corpus = tw.Corpus.from_frame(posts, "text")
    page = visit(tw.fit_topics(corpus, 3, "half * year + private", tolerance=1e-2, refits=0))
    assert page.locator("#predictions2 .names text").count() == 40
    assert "20 highest and lowest of 60" in page.inner_text("#explore")
    assert page.locator("#predictions3 .mark-line path").count() == 2
    assert page.locator("#covariate option").first.text_content().endswith("(average)")


def test_sixty_topics_can_be_read(visit, corpus, screen):
    page = visit(tw.fit_topics(corpus, 60, tolerance=0.1, refits=0))
    tops = page.eval_on_selector_all(
        "#correlations .names text", "all => all.map(one => one.getBoundingClientRect().top)"
    )
    assert len(tops) == 60 and np.diff(sorted(tops)).min() >= 14


def test_the_choice_of_k_shows_topics_and_the_next_step(visit, topics, corpus, screen):
    choice = tw.choose_k(corpus, [2, 3], "place", tolerance=1e-2)
    for page in visit(choice), visit(topics, comparison=choice):
        assert "barley" in page.inner_text("#k-topics")
        assert f"the same command with -k {choice.best}" in page.inner_text("#next-step")


def test_dates_as_a_covariate(visit, posts):
    dated = posts.with_columns(day=pl.date("year", 3, 1))
    model = tw.fit_topics(tw.Corpus.from_frame(dated, "text"), 2, "day", tolerance=1e-2)
    expect(visit(model).locator("#predictions0")).to_contain_text("2000")


def test_a_bare_matrix_with_an_empty_topic(visit):
    matrix = np.array([[0.6, 0.3, 0.1], [0, 0, 0], [0.89, 0.10, 0.01]])
    page = visit(tw.label(matrix, vocabulary=["oak", "elm", "yew"], frequency_weight=0.7))
    assert frex_list(page) == ["elm", "oak", "yew"]
    page.select_option("#topic", "1")
    assert frex_list(page) == []
    assert "Dead" in page.inner_text("#topic-facts")
