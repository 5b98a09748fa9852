import numpy as np
import polars as pl
import pytest

import termwise as tw
from termwise.report.pages import keyword_rows

expect = pytest.importorskip("playwright.sync_api").expect


def listed(page):
    return page.locator("#words tbody th").all_text_contents()


def rates(page):
    page.click("#rates-figures summary")
    page.wait_for_selector("#rates-figures td")
    cells = page.locator("#rates-figures :is(th, td)").all_text_contents()
    return list(zip(cells[::2], cells[1::2], strict=True))


def best(result, group, n=10):
    return result.top(n).filter(group=group)["term"].to_list()


def test_choose_a_group_search_sort_and_open_a_word(visit, keywords, posts):
    page = visit(keywords)
    assert listed(page) == best(keywords, "farm", 20)
    page.select_option("#group", label="port")
    assert listed(page) == best(keywords, "port", 20)
    expect(page.locator("#frex")).to_contain_text("anchor")

    page.click("#words thead >> text=Count")
    counts = [int(cell) for cell in page.locator("#words td:nth-child(5)").all_text_contents()]
    port = keywords.table.filter(group="port")
    assert counts == port["count"].sort(descending=True)[:20].to_list()
    page.click("#words thead >> text=Count")
    assert page.text_content("#words td:nth-child(5)") == str(port["count"].min())

    page.fill("#search", " CARG")
    assert listed(page) == ["cargo"]
    page.click("#words tbody button")
    assert page.inner_text("#word h3") == "cargo Used more"
    texts = posts.filter(place="port")["text"].str.split(" ").explode()
    rate = 1e4 * (texts == "cargo").sum() / len(texts)
    assert rates(page) == [("port", f"{rate:.3g}"), ("farm", "0"), ("town", "0")]
    assert set(page.locator("#excerpts mark").all_text_contents()) == {"cargo"}
    rows = [int(cell.split()[-1]) for cell in page.locator("#excerpts footer").all_text_contents()]
    assert len(set(rows)) == 3
    for row, excerpt in zip(rows, page.locator("#excerpts p").all_text_contents(), strict=True):
        assert excerpt.strip("…") in posts["text"][row - 1]


def test_the_overview_and_the_charts_lead_to_words(visit, keywords):
    page = visit(keywords)
    page.click(".overview >> text=mayor")
    assert page.inner_text("#word h3") == "mayor Used more"
    page.locator("#frex .words text", has_text="subway").click()
    assert page.inner_text("#word h3") == "subway Used more"
    page.locator("#rates text", has_text="farm").click()
    assert page.inner_text("#word h3") == "subway Used less"
    page.fill("#search", "große")
    assert listed(page) == ["größe"]


def test_the_slider_is_true_at_every_stop_of_a_page_that_is_cut_short(visit, corpus, monkeypatch):
    monkeypatch.setattr(keyword_rows, "ROW_BUDGET", 90)
    monkeypatch.setattr(keyword_rows, "LEADER_BUDGET", 30)
    result = tw.keywords(corpus, "place", frequency_weight=0.33)
    page = visit(result)
    assert f"of the table’s {result.table.height:,} rows" in page.inner_text("#about")
    assert "This page has" in page.inner_text("#left-out")
    for weight in np.arange(21) / 20:
        page.fill("#weight", f"{weight:g}")
        expected = best(tw.keywords(corpus, "place", frequency_weight=weight), "farm")
        assert listed(page)[:10] == expected
    page.click("#weight-reset")
    assert listed(page)[:10] == best(result, "farm")


def test_markup_and_formulas_stay_text(visit, download):
    groups = ["</script><img src=x onerror=alert(1)>", "=1+1 {{ 7 * 7 }}", "__proto__"]
    words = [
        ["<b>bold</b>", "{%raw%}"],
        ["@SUM(A1)", "-2+3", "-5 to 0", '+a,"b"'],
        ["constructor", "<!--"],
    ]
    texts = [[*own, "plain", f"n{n % 3}"] for own in words for n in range(12)]
    result = tw.keywords(tw.Corpus.from_texts(texts), groups=np.repeat(groups, 12))
    page = visit(result, title="<i>{{ title }}</i>")
    assert page.title() == page.inner_text("h1") == "<i>{{ title }}</i>"
    for group, own in zip(groups, words, strict=True):
        page.select_option("#group", label=group)
        for word in own:
            page.fill("#search", word)
            page.press("#search", "Enter")
            assert page.text_content("#word h3 bdi") == page.text_content("#excerpts mark") == word
            expect(page.locator("#frex")).to_contain_text(word)
    assert page.locator("body img, body b, body i").count() == 0
    table = pl.read_csv(download(page, "#download"), infer_schema=False)
    assert {"'@SUM(A1)", "'-2+3", '\'+a,"b"', "-5 to 0", "<b>bold</b>"} <= set(table["term"])
    assert set(table["group"]) == {groups[0], "'" + groups[1], groups[2]}


def test_a_hierarchy_shows_rates_among_siblings(visit, corpus):
    page = visit(tw.keywords(corpus, ["half", "place"]))
    page.select_option("#group", label="late / town")
    assert rates(page)[1:] == [("late / farm", "0"), ("late / port", "0")]
    assert "siblings" in page.inner_text("#methods")


def test_a_target_is_set_against_the_rest(visit, corpus):
    result = tw.keywords(corpus, "place", target="town", method="g2")
    page = visit(result)
    assert listed(page) == best(result, "town", 20)
    assert rates(page)[1] == (result.groups["compared_with"][0], "0")
    assert page.locator("#weight").count() == 0
    assert "Dunning" in page.inner_text("#methods")


def test_avoided_words_lead_when_asked_for(visit, keywords):
    page = visit(keywords, underused=True)
    assert listed(page)[:10] == keywords.underused().filter(group="farm")["term"].to_list()
    assert "never uses it" in page.inner_text("#word")


def test_the_table_skips_the_fragments_that_the_terminal_skips(visit, posts, screen):
    longer = posts.with_columns(pl.col("text").str.replace_all("barley", "winter barley seed"))
    corpus = tw.Corpus.from_frame(longer, "text", ngrams=3)
    result = tw.keywords(corpus, "place")
    page = visit(result)
    chips = page.locator(".overview tbody tr:first-child .chip").all_text_contents()
    assert chips == listed(page)[:10] == best(result, "farm")
    assert "winter barley seed" in chips and "winter barley" not in listed(page)
    page.fill("#weight", "0.8")
    assert listed(page)[:10] == best(tw.keywords(corpus, "place", frequency_weight=0.8), "farm")
    page.fill("#search", "Winter-barley")
    assert "winter barley" in listed(page)


def test_ordered_groups_keep_their_order(visit, corpus, screen):
    result = tw.keywords(corpus, "year:quartiles")
    page = visit(result, "#word=w7")
    names = result.groups["group"].to_list()
    assert [name for name, _ in rates(page)] == names
    assert [
        row["label"] for row in result.plot("rates", term="w7").spec["data"][0]["values"]
    ] == names


def test_a_reference_is_named_and_has_its_side(visit, corpus, screen):
    page = visit(tw.keywords(corpus, "place", target="town", reference="port"), "#word=mayor")
    said = page.inner_text("#word-heading")
    assert "never occurs in port" in said and "times as often" not in said
    assert "only here" in page.inner_text("#words tbody tr")
    assert "the rest" not in page.inner_text("main")
    assert "town was compared with port" in page.inner_text("#methods")
    words = page.locator("#sides .names text").all_text_contents()
    assert "Holds for port" in page.text_content("#sides")
    assert "mayor" in words[:4] and "cargo" in words[-4:]


@pytest.fixture(scope="module")
def trends(posts):
    years = pl.col("year") - 1990
    extra = pl.lit(" solar").repeat_by(years // 6), pl.lit(" coal").repeat_by(4 - years // 6)
    texts = pl.concat_str("text", *(words.list.join("") for words in extra))
    return tw.keywords(tw.Corpus.from_frame(posts.with_columns(text=texts), "text"), along="year")


def test_a_trend_has_its_change_and_its_line(visit, trends, screen):
    page = visit(trends, "#word=coal")
    row = trends.top(1).filter(group="falls").row(0, named=True)
    assert row["term"] == "coal" and page.inner_text("#word h3") == "coal Falls"
    assert f"changes by −{1 - 2 ** -row['log_ratio']:.0%} for each" in page.inner_text("#word")
    expect(page.locator("#trend .mark-area path")).to_be_visible()
    line = [point["y"] for point in trends.plot("trend", term="coal").spec["data"][0]["values"]]
    assert line[0] > 400 and line[-1] == 0
    sides = {one["label"]: one["value"] for one in trends.plot("sides").spec["data"][0]["values"]}
    assert sides["coal"] < 0 < sides["solar"]


def test_every_question_is_named_in_the_methods(visit, posts, corpus, screen):
    tagged = posts.with_columns(tags=pl.concat_list("place", "half"))
    port = tw.Corpus.from_frame(posts.filter(place="port"), "text", language="en")
    questions = {
        "with year held equal|clustered by “private”|were not stemmed|links, mentions": tw.keywords(
            corpus, "place", adjust="year", cluster="private"
        ),
        "Deconvolution": tw.keywords(tw.Corpus.from_frame(tagged, "text"), tags="tags"),
        "Snowball stemmer for English": tw.keywords(
            port, against={"cargo": 1, "w0": 900, "w1": 800}
        ),
        "within 5 words of “cargo”": tw.keywords(corpus, near="cargo"),
    }
    for phrases, result in questions.items():
        page = visit(result)
        assert all(phrase in page.inner_text("#methods") for phrase in phrases.split("|"))
        assert listed(page)[:3] == best(result, result.groups["group"][0], 3)
        assert page.locator("#excerpts mark").count()


def test_the_check_is_shown_when_given(visit, keywords):
    check = keywords.check(shuffles=2)
    cells = visit(keywords, check=check).locator("#check td").all_text_contents()
    assert cells == [cell for grid in check.grids() for row in grid.rows for cell in row]


def test_counts_in_a_group_too_small_to_test(visit, corpus):
    counted = tw.Corpus.from_counts(corpus.counts, corpus.vocabulary)
    page = visit(tw.keywords(counted, groups=["few"] * 2 + ["many"] * 178))
    assert "Not tested" in page.inner_text("#word h3")
    assert "given as counts" in page.inner_text("#excerpts")
    assert "Too few documents to test" in page.inner_text("#notes")


def test_a_thousand_groups(visit):
    texts = [f"own{n // 6} common w{n % 7} w{n % 11}" for n in range(6000)]
    groups = [f"g{n // 6:03}" for n in range(6000)]
    page = visit(tw.keywords(tw.Corpus.from_texts(texts), groups=groups))
    page.fill("#filter", "own987")
    page.click(".overview tbody tr:not([hidden]) >> text=own987")
    assert page.input_value("#group") == "987"
    assert page.text_content("#excerpts mark") == "own987"
