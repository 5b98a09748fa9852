"""The address, the keyboard, touch, dark mode and downloads: what all pages share."""

from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import termwise as tw

expect = pytest.importorskip("playwright.sync_api").expect


def listed(page):
    return page.locator("#words tbody th").all_text_contents()


def focused(page):
    return page.evaluate("document.activeElement.textContent")


def svg_texts(path):
    return [one.text for one in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")]


def test_a_link_reload_and_back_keep_the_place(visit, keywords, screen):
    page = visit(keywords)
    page.click(".overview >> text=mayor")
    page.keyboard.press("Escape")
    page.select_option("#group", label="port")
    page.fill("#weight", "0.9")
    page.click("nav >> text=Data and methods")
    address = "#" + page.url.split("#")[1]
    assert address == "#group=port&word=mayor&weight=0.9"
    before = listed(page)
    page.reload()
    for same in page, visit(keywords, address):
        expect(same.locator("#word h3")).to_have_text("mayor Used less")
        assert listed(same) == before and same.inner_text("#weight-shown") == "0.9"
    page.go_back()
    expect(page.locator("#word h3")).to_have_text("mayor Used more")
    page.go_back()
    expect(page.locator("#group option:checked")).to_have_text("farm")


def test_a_topic_and_a_covariate_are_in_the_address(visit, topics, screen):
    page = visit(topics, "#topic=2&covariate=place%5Btown%5D")
    expect(page.locator("#topic option:checked")).to_contain_text("2: ")
    assert page.inner_text("#effect-heading") == "Effect of place[town], against farm"
    page.select_option("#covariate", label="place[port]")
    assert page.url.endswith("#topic=2&covariate=place%5Bport%5D")


def test_an_address_that_fits_nothing_opens_the_start(visit, keywords):
    page = visit(keywords, "#group=moon&weight=7&%zz")
    assert page.input_value("#group") == "0" and page.inner_text("#weight-shown") == "0.5"


def test_the_keyboard_reaches_every_word(visit, keywords, screen):
    page = visit(keywords)
    page.focus("#download")
    for key in "Tab", "Tab", "ArrowDown", "ArrowRight", "ArrowRight":
        page.keyboard.press(key)
    third = keywords.top().filter(group="port")["term"][2]
    assert focused(page) == third
    page.keyboard.press("Enter")
    expect(page.locator("#word h3")).to_contain_text(third)
    page.keyboard.press("Escape")

    page.focus("#show")
    while not page.evaluate("!!document.activeElement.closest('#words tbody')"):
        page.keyboard.press("Tab")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("#word h3")).to_contain_text(listed(page)[3])
    expect(page.locator("#rates svg")).to_be_visible()
    page.keyboard.press("Escape")
    assert focused(page) == listed(page)[3]
    assert page.is_visible("#word") == (screen == "desktop")


def test_a_tap_near_a_point_and_a_table_give_its_figures(visit, topics):
    page = visit(topics, "#topic=0", on="phone")
    point = page.locator("#predictions0 .mark-symbol path").first
    point.scroll_into_view_if_needed()
    box = point.bounding_box()
    page.touchscreen.tap(box["x"] + 4, box["y"] - 9)
    share = topics.predict("place", topics=0)["share"][0]
    expect(page.locator("#tip")).to_contain_text(f"farm\n{100 * share:.3g}")
    page.press("#predictions0-figures summary", "Enter")
    expect(page.locator("#predictions0-figures th")).to_have_text(["farm", "port", "town"])


def test_no_figure_is_cut_on_a_phone(visit):
    texts = [
        f"{'antidisestablishmentarianism' * (n < 300 or n == 599)} w{n % 9}" for n in range(600)
    ]
    page = visit(tw.keywords(tw.Corpus.from_texts(texts), groups=np.arange(600) // 300), on="phone")
    assert "×" in page.inner_text("#words td.effect")
    assert page.eval_on_selector("#words .wide", "box => box.scrollWidth <= box.clientWidth")


def test_dark_mode_is_followed_but_not_saved(visit, download, keywords, screen):
    page = visit(keywords, scheme="dark")

    def brightness(selector, paint):
        colour = page.eval_on_selector(selector, f"one => getComputedStyle(one).{paint}")
        return np.mean([int(part) for part in colour[4:-1].split(",")])

    assert brightness("body", "backgroundColor") < 50
    assert brightness("#frex .role-axis-title text", "fill") > 200
    assert 'fill="white"' in download(page, "#frex-save").read_text("utf-8")


def test_the_csv_is_what_the_table_lists(visit, download, keywords, corpus, screen):
    page = visit(keywords, "#group=port&weight=0.9")
    saved = download(page, "#words .download")
    assert saved.name == "keywords-port-at-weight-0-9.csv"
    expected = tw.keywords(corpus, "place", frequency_weight=0.9).top(20).filter(group="port")
    table = pl.read_csv(saved, infer_schema_length=None).head(20)
    assert table["score"].to_numpy() == pytest.approx(expected["score"], abs=1e-4)  # as shown
    table, expected = table.drop("score"), expected.drop("score")
    assert_frame_equal(table.drop("verdict"), expected, check_dtypes=False, rel_tol=1e-4)
    assert table["verdict"][0] == "Used more"

    page.select_option("#show", "less")
    page.click("#words thead >> text=Word")
    table = pl.read_csv(download(page, "#words .download"))
    assert table["term"][:20].to_list() == listed(page) and set(table["verdict"]) == {"Used less"}


def test_one_csv_has_all_groups(visit, download, keywords):
    table = pl.read_csv(download(visit(keywords), "#download"), infer_schema_length=None)
    ours, theirs = (one.sort("group", "term") for one in (table, keywords.table))
    figures = [name for name in theirs.columns if name != "rank"]
    assert_frame_equal(ours[figures], theirs[figures], check_dtypes=False, rel_tol=1e-4)


def test_a_saved_chart_is_titled_named_whole_and_valid(visit, download, posts, screen):
    names = (
        "Standing Committee\x07 on the Affairs of the Nation and its Regions, for the "
        + pl.col("place")
    )
    result = tw.keywords(tw.Corpus.from_frame(posts.with_columns(place=names), "text"), "place")
    page = visit(result, "#word=cargo")
    shown = page.locator("#rates .names text").all_text_contents()
    assert [label[-4:] for label in shown] == ["port", "farm", "town"]
    saved = download(page, "#rates-save")
    assert saved.name == "cargo-in-each-group.svg"
    groups = {name.replace("\x07", " ") for name in result.groups["group"]}
    assert {"“cargo” in each group", *groups} <= set(svg_texts(saved))
