"""What a report adds to the command, how large it is, and how soon it answers."""

import shutil
import statistics
import time

from benchmarks.corpora import NEWSGROUPS, grown_newsgroups
from benchmarks.harness import SCRATCH, termwise

PAGE = SCRATCH / "report.html"
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def row(task, figure):
    print(f"| {task} | {figure} | | |", flush=True)


def added_seconds(path, repeats):
    plain = termwise("keywords", path, "--by", "group")
    with_page = termwise("keywords", path, "--by", "group", "--report", PAGE)
    with_page()
    return statistics.median(with_page().seconds - plain().seconds for _ in range(repeats))


def seconds_to_answer(repeats=5):
    """From opening the file until the plot is drawn and a look-up has found its word."""
    from playwright.sync_api import sync_playwright

    times = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)
        for _ in range(repeats):
            page = browser.new_page()
            start = time.perf_counter()
            page.goto(PAGE.as_uri())
            page.wait_for_function("() => document.querySelector('#frex svg')")
            page.fill("#search", "Morality,")
            page.press("#search", "Enter")
            assert page.inner_text("#word h3 bdi") == "morality"
            times.append(time.perf_counter() - start)
            page.close()
    return statistics.median(times)


def run():
    SCRATCH.mkdir(exist_ok=True)
    row("`--report` adds, newsgroups", f"{added_seconds(NEWSGROUPS, 5):.2f} s")
    row("Its size", f"{PAGE.stat().st_size / 1e6:.1f} MB")
    if shutil.which("chromium"):
        row("From opening it to a first answer", f"{seconds_to_answer():.2f} s")
    row("`--report` adds, newsgroups × 10", f"{added_seconds(grown_newsgroups(10), 1):.2f} s")
    row("Its size", f"{PAGE.stat().st_size / 1e6:.1f} MB")
