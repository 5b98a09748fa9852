import shutil

import numpy as np
import polars as pl
import pytest

import termwise as tw

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
SCREENS = {
    "desktop": {"viewport": {"width": 1280, "height": 800}},
    "phone": {"viewport": {"width": 360, "height": 740}, "has_touch": True},
}
IS_DRAWN = """() => document.body.dataset.ready && [...document.querySelectorAll(".chart")]
    .every((chart) => !chart.clientWidth || chart.firstChild)"""
PLANTED = {
    "farm": ["barley", "tractor", "harvest", "größe"],
    "port": ["anchor", "cargo", "ferry", "سفينة"],
    "town": ["subway", "mayor", "rent", "plaza"],
}


@pytest.fixture(scope="session")
def posts():
    """Three groups of 60 posts, each group with four words of its own among 400 shared ones."""
    random = np.random.default_rng(8)
    shared_words = [f"w{number}" for number in range(400)]
    chances = 1 / np.arange(5, 405)
    rows = []
    for group, own in PLANTED.items():
        for number in range(60):
            words = [*random.choice(shared_words, 60, p=chances / chances.sum())]
            text = " ".join(random.permutation([*words, *random.choice(own, 8)]))
            half = "early" if number % 2 else "late"
            rows.append((f"🙂 {text}", group, half, 1990 + number % 30, f"secret-{number}"))
    return pl.DataFrame(rows, ["text", "place", "half", "year", "private"], orient="row")


@pytest.fixture(scope="session")
def corpus(posts):
    return tw.Corpus.from_frame(posts, "text")


@pytest.fixture(scope="session")
def keywords(corpus):
    return tw.keywords(corpus, "place")


@pytest.fixture(scope="session")
def topics(corpus):
    return tw.fit_topics(corpus, 3, "place + bs(year, df=4)", tolerance=1e-3)


@pytest.fixture(scope="session")
def page_of(tmp_path_factory):
    """The file of a result's page. Each page is written once."""
    written = {}

    def path_of(result, **options):
        key = id(result), repr(options)
        if key not in written:
            result.report(path := tmp_path_factory.mktemp("page") / "page.html", **options)
            written[key] = path, result  # the result is kept, so that no other gets its id
        return written[key][0]

    return path_of


@pytest.fixture(scope="session")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture(params=SCREENS)
def screen(request):
    """A test that asks for this runs on a desktop and on a phone."""
    return request.param


@pytest.fixture
def visit(browser, page_of, request):
    """Open a result's page, or a file. Any console error, request or sideways scroll fails."""
    pages, faults = [], []
    usual = request.getfixturevalue("screen") if "screen" in request.fixturenames else "desktop"

    def open_page(shown, address="", on=usual, scheme="light", **options):
        path = shown if hasattr(shown, "as_uri") else page_of(shown, **options)
        page = browser.new_page(**SCREENS[on], color_scheme=scheme)
        page.set_default_timeout(15_000)
        pages.append(page)
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("dialog", lambda dialog: faults.append(dialog.message))
        page.on("request", lambda one: one.url.startswith(path.as_uri()) or faults.append(one.url))
        page.goto(path.as_uri() + address)
        page.wait_for_function(IS_DRAWN)
        return page

    yield open_page
    for page in pages:
        if page.evaluate("document.documentElement.scrollWidth") > page.viewport_size["width"]:
            faults.append("The page scrolls sideways.")
        page.close()
    assert faults == []


@pytest.fixture
def download(tmp_path):
    """Press a button, and give the file that it saves, under its own name."""

    def fetch(page, button):
        with page.expect_download() as waiting:
            page.click(button)
        waiting.value.save_as(path := tmp_path / waiting.value.suggested_filename)
        return path

    return fetch


@pytest.fixture
def look_up():
    """Type a word and press Enter. Gives what the page then says of it."""

    def enter(page, word, box="#search"):
        page.keyboard.press("Escape")
        page.fill(box, word)
        page.press(box, "Enter")
        return page.inner_text("#word-heading")

    return enter
