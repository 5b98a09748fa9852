"""The flags for words reach the corpus."""

import polars as pl
import pytest


@pytest.fixture
def terms(cli, tmp_path):
    texts = [f"RT @ann: Mice (laughs) ran to http://example.org/{n} &amp; back" for n in range(6)]
    pl.DataFrame({"text": [*texts, "mouse runs back"]}).write_csv(tmp_path / "posts.csv")

    def run(*flags):
        line = (
            "terms",
            tmp_path / "posts.csv",
            "--min-documents",
            1,
            "--out",
            tmp_path / "t.parquet",
        )
        done = cli(*line, *flags)
        assert done.returncode == 0, done.stderr
        return dict(
            pl.read_parquet(tmp_path / "t.parquet").select("term", "count").rows()
        ), done.stderr

    return run


def test_the_summary_says_what_went(terms):
    counts, summary = terms()
    assert counts["mice"] == 1 and not {"rt", "ann", "amp", "example.org"} & counts.keys()
    summary = " ".join(summary.split())
    assert "5 rows (duplicate text). Mended: HTML in 6 texts." in summary
    assert "Not counted: 6 links, 6 mentions, 6 RT marks." in summary


def test_flags_undo_and_extend_the_cleaning(terms):
    counts, _ = terms("--keep", "links,rt", "--keep", "mentions", "--keep-duplicates")
    assert counts["example.org"] == counts["rt"] == counts["@ann"] == 6
    assert {"amp", "ann"} <= terms("--no-clean")[0].keys()
    counts, summary = terms("--drop", r"\(.*?\)", "--drop", "back")
    assert not {"laughs", "back"} & counts.keys()
    assert "13 words matching --drop" in " ".join(summary.split())


def test_lemmas(terms):
    pytest.importorskip("simplemma")
    counts, _ = terms("--language", "en", "--lemmas")
    assert counts["mouse"] == counts["run"] == 2
