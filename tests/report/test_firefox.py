"""The core of a page, in Firefox. Playwright cannot drive Debian's, so Marionette does."""

import shutil
import socket

import pytest

marionette = pytest.importorskip("marionette_driver.marionette")
from marionette_driver import Wait  # noqa: E402
from marionette_driver.keys import Keys  # noqa: E402


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    if not (binary := shutil.which("firefox-esr")):
        pytest.skip("needs firefox-esr on PATH")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    folder = str(tmp_path_factory.mktemp("firefox"))
    driver = marionette.Marionette(
        port=port, bin=binary, headless=True, workspace=folder, gecko_log=f"{folder}/log"
    )
    driver.start_session()
    yield driver
    driver.quit()
    driver.cleanup()


def shows(driver, selector, text):
    """Wait until an element holds `text`."""
    script = "return document.querySelector(arguments[0])?.textContent ?? ''"
    Wait(driver, 30).until(lambda _: text in driver.execute_script(script, [selector]))
    return True


@pytest.mark.parametrize("width", [1280, 500])  # its window gets no narrower
def test_a_link_a_look_up_and_back(firefox, page_of, keywords, width):
    firefox.set_window_rect(width=width, height=900)
    firefox.navigate("about:blank")
    firefox.navigate(page_of(keywords).as_uri() + "#group=port&word=cargo&weight=0.9")
    assert shows(firefox, "#word h3", "cargo Used more") and shows(firefox, "#frex svg", "ferry")
    firefox.find_element("id", "word").send_keys(Keys.ESCAPE)
    firefox.find_element("id", "search").send_keys("#Mayor,", Keys.ENTER)
    assert shows(firefox, "#word h3", "mayor Used less") and shows(
        firefox, "#excerpts", "town, row"
    )
    firefox.go_back()
    assert shows(firefox, "#word h3", "cargo") and shows(firefox, "#rates svg", "port")
    assert firefox.execute_script("return document.documentElement.scrollWidth <= innerWidth")


def test_a_topic_model(firefox, page_of, topics):
    firefox.navigate(page_of(topics).as_uri() + "#topic=1&covariate=place%5Btown%5D")
    assert shows(firefox, "#effect-heading", "place[town]") and shows(
        firefox, "#effects svg", "1: "
    )
    assert shows(firefox, "#documents", "this topic") and shows(firefox, "#correlations svg", "2: ")
