import base64
import io
import json
import re
import zlib
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import termwise as tw

FARM, BANK = ["cow", "barn", "hay", "tractor", "field"], ["loan", "money", "rate", "debt", "coin"]


@pytest.fixture
def posts(tmp_path):
    random = np.random.default_rng(0)
    rural = np.arange(120) % 2 == 0
    texts = [
        "the and "
        + " ".join(random.choice(FARM + BANK, 30, p=np.repeat([share, 1 - share], 5) / 5))
        for share in random.beta(0.5 + rural, 1.5 - rural)
    ]
    texts[2] = ""
    table = {
        "text": texts,
        "party": np.where(rural, "Rural", "Urban"),
        "year": 1990 + np.arange(120) // 4,
    }
    pl.DataFrame(table).write_csv(tmp_path / "posts.csv")
    return tmp_path / "posts.csv"


def table(done):
    assert done.returncode == 0, done.stderr
    return pl.read_csv(io.StringIO(done.stdout))


def test_topics_are_printed_with_documents_and_effects(cli, posts):
    formula = "party + bs(year, df=10)"
    done = cli("topics", posts, "-k", 2, "--prevalence", formula, "--documents", 1, "--top", 5)
    assert done.returncode == 0
    lists = [
        set(line.split(", ")) for line in re.findall(r"(?m)^\d +\S+% +100% +(.*)$", done.stdout)
    ]
    assert sorted(lists, key=sorted) == [set(FARM), set(BANK)]
    for part in ("Representative documents", "party[Urban]", "against Rural", "--over"):
        assert part in done.stdout
    for part in ("Stop list: English", "at least 2 documents", "1 row (no text)", "with bound"):
        assert part in done.stderr


def test_every_table_is_the_librarys(cli, posts, tmp_path):
    topics = tw.fit_topics(tw.read(posts), 2, "party * year")
    tables = {
        ("labels", "--top", 3): topics.top(3),
        ("quality",): topics.labels.quality,
        ("shares",): topics.document_topic,
        ("effects", "--cluster", "year"): topics.effects(cluster="year"),
        ("predictions", "--over", "year", "--by", "party"): topics.predict("year", "party"),
        ("contrasts", "--over", "year", "--values", 1995, "--values", 2000): topics.contrasts(
            "year", values=[1995, 2000]
        ),
        ("effects", "--formula", "party", "--weights", "year"): topics.effects(
            "party", weights="year"
        ),
        ("unshrunk",): topics.unshrunk_shares,
        ("draws",): topics.draws(),
        ("correlations",): topics.correlations(),
    }
    topics.save(tmp_path / "m.termwise")
    for show, expected in tables.items():
        if show[0] != "shares":  # which would be found afresh, as for new texts
            line = ("topics", posts, "--model", tmp_path / "m.termwise", "--show", *show)
            assert cli(*line, "--format", "csv").stdout == expected.write_csv()
        line = ("topics", posts, "-k", 2, "--prevalence", "party * year", "--show", *show)
        assert cli(*line, "--format", "csv").stdout == expected.write_csv()
        done = cli(*line, "--out", tmp_path / "out.parquet", "--quiet")
        assert done.returncode == 0 and "opic" in done.stdout and not done.stderr
        whole = topics.table if show[0] == "labels" else expected
        assert pl.read_parquet(tmp_path / "out.parquet").equals(whole)


def test_several_k_are_compared(cli, posts):
    rows = json.loads(cli("topics", posts, "-k", "2, 5", "--format", "json").stdout)
    assert [row["k"] for row in rows] == [2, 5]
    assert "predicts held-out words best" in cli("topics", posts, "-k", "2,5").stdout


def test_a_saved_model_is_applied_to_new_texts(cli, posts, tmp_path):
    model, new = tmp_path / "m.termwise", tmp_path / "new.csv"
    cli("topics", posts, "-k", 2, "--prevalence", "party", "--save", model)
    new.write_text("text\ncow barn hay field\nloan money debt rate\n")
    assert "needs the covariate 'party'" in cli("topics", new, "--model", model).stderr
    shares = table(cli("topics", new, "--model", model, "--no-prevalence", "--format", "csv"))
    assert abs(shares["topic_0"][0] - shares["topic_0"][1]) > 0.6
    assert "Largest topic" in cli("topics", posts, "--model", model).stdout
    assert "tractor" in cli("label", model).stdout


def test_a_saved_model_is_named_merged_and_reported_without_its_texts(cli, posts, tmp_path):
    model, page = tmp_path / "m.termwise", tmp_path / "page.html"
    cli("topics", posts, "-k", 3, "--prevalence", "party", "--save", model)
    cli("topics", "--model", model, "--name", "2=Last", "--merge", "0,1", "--save", model)
    done = cli("topics", "--model", model, "--report", page)
    assert done.returncode == 0 and "1 Last" in done.stdout and "party[Urban]" in done.stdout
    assert tw.load(model).k == 2 and page.exists()
    assert "needs the documents" in cli("topics", "--model", model, "--check").stderr
    assert "shuffled covariate" in cli("topics", posts, "--model", model, "--check").stdout
    assert "Dispersion" in cli("topics", posts, "--model", model, "--show", "dispersion").stdout


def test_seeds_and_content_reach_the_fit(cli, posts, tmp_path):
    (seeds := tmp_path / "seeds.csv").write_text("topic,word\nBanks,loan\nBanks,debt\n")
    assert re.search(r"0 Banks .*money", cli("topics", posts, "-k", 2, "--seeds", seeds).stdout)
    assert cli("topics", posts, "-k", 2, "--seeds", seeds, "--out", seeds).returncode == 2
    done = cli("topics", posts, "-k", 2, "--content", "party", "--refits", 0)
    assert "Wording by party" in done.stdout and "Stability" not in done.stdout


def test_pruning_is_shown_without_a_fit(cli, posts):
    removed = table(cli("topics", posts, "--show", "min-documents", "--format", "csv"))
    assert removed.row(0) == (1, 10, 0, 0, 0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "-k takes the number"),
        (["-k", "many"], "got 'many'"),
        (["-k", 1], "2 or more"),
        (["-k", 2, "--prevalence", "parti"], "Did you mean 'party'"),
        (["-k", 2, "--show", "effects"], "add --prevalence"),
        (["-k", 2, "--prevalence", "party", "--show", "predictions"], "--over"),
        (["-k", 2, "--prevalence", "party", "--cluster", "author"], "no column 'author'"),
        (["-k", "2,3", "--save", "m.termwise"], "give one"),
        (["-k", 2, "--name", "2=Farms"], "no topic 2"),
        (["-k", 3, "--merge", "1"], "two or more"),
        (["-k", 2, "--show", "wording"], "--content"),
        (["-k", 2, "--prevalence", "party", "--show", "contrasts", "--over", "year"], "no column"),
        (["-k", 2, "--model", "m.termwise"], "fits nothing"),
    ],
)
def test_bad_input_gets_one_message(cli, posts, arguments, message):
    done = cli("topics", posts, *arguments)
    assert done.returncode == 2 and message in done.stderr and not done.stdout


def test_gaps_in_a_cluster_are_refused_before_the_fit(cli, posts):
    has_gap = pl.int_range(120) == 5
    pl.read_csv(posts).with_columns(team=pl.when(~has_gap).then("year")).write_csv(posts)
    line = ("topics", posts, "-k", 2, "--cluster", "team", "--drop-missing", "--prevalence")
    done = cli(*line, "party")
    assert '--where "team is not missing"' in done.stderr and "Fitted" not in done.stderr
    assert cli(*line, "party + team").returncode == 0


def test_the_input_is_never_overwritten(cli, posts):
    before = posts.read_bytes()
    for option in ("--save", "--out"):
        assert cli("topics", posts, "-k", 2, option, posts).returncode == 2
    assert posts.read_bytes() == before


def test_a_fit_outlives_a_change_to_its_input(cli, posts, tmp_path, monkeypatch):
    def fit_and_touch(*arguments, fit=tw.fit_topics, **options):
        posts.write_text("text\nsomething else\n")
        return fit(*arguments, **options)

    monkeypatch.setattr(tw, "fit_topics", fit_and_touch)
    model, page = tmp_path / "m.termwise", tmp_path / "page.html"
    done = cli("topics", posts, "-k", 2, "--save", model, "--report", page)
    assert done.returncode == 0 and "tractor" in done.stdout and "has changed" in done.stderr
    assert tw.load(model).k == 2 and page.exists()


def test_a_report_without_documents_quotes_none(cli, posts, tmp_path):
    page, first = tmp_path / "page.html", pl.read_csv(posts)["text"].drop_nulls()
    for documents, quotes in ((1, True), (0, False)):
        cli("topics", posts, "-k", 2, "--documents", documents, "--report", page)
        packed = re.search(r"eF[\w+/=]{500,}|eJ[\w+/=]{500,}", page.read_text("utf-8"))[0]
        data = zlib.decompress(base64.b64decode(packed)).decode()
        assert any(text[:60] in data for text in first if text) == quotes


def test_the_manuals_python_runs(tmp_path, monkeypatch, posts):
    page = (Path(__file__).parents[2] / "docs" / "topics.md").read_text("utf-8")
    pl.read_csv(posts).with_columns(author=pl.int_range(120) % 15).write_csv(posts)
    posts.with_name("new.csv").write_bytes(posts.read_bytes())
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        if "sklearn" in block:
            pytest.importorskip("sklearn")
        exec(block, names)
    assert names["topics"].k == 8
