import polars as pl
import pytest

import termwise as tw


def test_lines_sort_filter_and_download(visit, download, corpus, screen):
    uses = corpus.concordance("cargo")
    page = visit(uses, show=["half"])
    assert page.inner_text("#lines .pager p") == f"50 of {len(uses)} uses"
    page.click("#lines thead >> text=After")
    page.fill("#search", "early")
    page.reload()
    page.wait_for_selector("#lines mark")
    saved = pl.read_csv(download(page, "#lines .download"))
    assert (
        saved["right"].fill_null("").to_list() == uses.table.filter(half="early")["right"].to_list()
    )
    assert "private" not in saved.columns


def test_a_private_page_is_refused(corpus, tmp_path):
    with pytest.raises(tw.TermwiseError, match="all quotation"):
        corpus.concordance("cargo").report(tmp_path / "page.html", excerpts=0)
