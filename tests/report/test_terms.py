import polars as pl
import pytest
from polars.testing import assert_frame_equal

import termwise as tw

expect = pytest.importorskip("playwright.sync_api").expect


def test_sort_search_and_open_a_word(visit, download, corpus):
    terms = tw.terms(corpus)
    page = visit(terms, words=["w77"])
    assert page.text_content("#word h3") == "w77"
    page.click("#words thead >> text=Burstiness")
    burstiest = terms.top(1, "burstiness")["term"][0]
    assert page.text_content("#words tbody th") == burstiest
    page.locator("#bursty .names text").first.click()
    assert page.text_content("#word h3") == burstiest
    page.fill("#search", "w1")
    page.press("#search", "Enter")
    assert page.text_content("#word h3") == "w1"
    expect(page.locator("#histogram")).to_contain_text("Observed")
    page.fill("#search", "")
    assert page.text_content("#surprises mark") == terms.surprising(1)["term"][0]
    assert_frame_equal(
        pl.read_csv(download(page, "#words .download")).sort("term"),
        terms.table.sort("term"),
        check_dtypes=False,
        rel_tol=1e-4,
    )


def test_the_comparison_names_the_best_model(visit, download, corpus):
    comparison = tw.compare_models(corpus)
    page = visit(comparison)
    assert page.inner_text("#comparison b") == comparison.table["description"][0]
    assert (
        pl.read_csv(download(page, "#download-models"))["model"].to_list()
        == comparison.table["model"].to_list()
    )
    assert pl.read_csv(download(page, "#words .download")).height == len(corpus.terms)
