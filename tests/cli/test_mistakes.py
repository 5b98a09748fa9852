"""Slips that would otherwise give a wrong result without a word."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from simulated import themed_texts

import termwise as tw


@pytest.fixture
def frame():
    themes = {"A": ["tax cuts", "taxes"], "B": ["pitching", "pitch"]}
    texts, labels = themed_texts(np.random.default_rng(0), themes)
    return pd.DataFrame({"party": labels, "text": texts})


def save(tmp_path, name, content, encoding="utf-8"):
    (tmp_path / name).write_bytes(content.encode(encoding))
    return tmp_path / name


def test_a_repeated_option_is_refused(cli):
    done = cli("keywords", "p.csv", "--by", "party", "--where", "a > 1", "--where", "b < 2")
    assert (done.returncode, "--where is given 2 times" in done.stderr) == (2, True)


def test_grouping_by_the_texts_is_named(cli, frame, tmp_path):
    path = save(tmp_path, "p.csv", frame.to_csv(index=False))
    assert "taken as the texts" in cli("keywords", path, "--by", "text").stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs /dev/stdin")
def test_a_redirected_input_is_not_overwritten(frame, tmp_path):
    path = save(tmp_path, "p.csv", content := frame.to_csv(index=False))
    line = [sys.executable, "-m", "termwise", "keywords", "-", "--by", "party", "--out", path]
    with path.open() as stdin:
        assert subprocess.run(line, stdin=stdin, capture_output=True).returncode == 2
    assert path.read_text() == content


def test_two_stray_quotes_do_not_swallow_rows(tmp_path):
    rows = 'g\ttext\na\t"so good\nb\tbad food\nb\tslow food\na\tpizza of 12"\nb\tgood food\n'
    with pytest.raises(tw.TermwiseError, match='quotes="none"'):
        tw.read(save(tmp_path, "a.tsv", rows))
    assert len(tw.read(tmp_path / "a.tsv", quotes="none")) == 5
    assert len(tw.read(save(tmp_path, "b.csv", 'g,text\na,"Hello\nWell, food"\nb,food\n'))) == 2


def test_lines_of_prose_are_no_table(tmp_path):
    lines = ["Well, I love it.", "No, it broke.", "Honestly, it is dear.", "Good, but slow."]
    assert tw.read(save(tmp_path, "a.txt", "\n".join(lines))).texts(range(4)) == lines


def test_files_joined_end_to_end_make_no_group_of_the_header(frame, tmp_path):
    corpus = tw.read(save(tmp_path, "p.csv", frame.to_csv(index=False) * 2))
    assert set(corpus.metadata["party"]) == {"A", "B"}


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("café is £5", "cp1252"),
        ("people from méxico", "cp1252"),
        ("it’s “fine” – naïve", "cp1252"),
        ("Zażółć gęślą jaźń, bo już późno i będę się spieszył", "cp1250"),
        ("Příliš žluťoučký kůň úpěl ďábelské ódy", "cp1250"),
        ("Всё хорошо, спасибо", "cp1251"),
    ],
)
def test_a_few_accents_are_read_rightly(tmp_path, text, encoding):
    path = save(tmp_path, "a.csv", f'g,text\na,"{text}"\nb,plain words\n', encoding)
    assert tw.read(path, "text", min_documents=1).texts([0]) == [text]


def test_reordered_pandas_rows_are_not_matched_by_position(frame):
    shuffled = frame.sample(frac=1, random_state=0)
    with pytest.raises(tw.TermwiseError, match="another order"):
        tw.keywords(tw.Corpus.from_frame(shuffled), groups=frame["party"])
    with pytest.raises(tw.TermwiseError, match="another order"):
        tw.Corpus.from_texts(frame["text"], shuffled)
    with pytest.raises(tw.TermwiseError, match="another order"):
        tw.fit_topics(tw.Corpus.from_frame(shuffled), 2, frame[["party"]])
    with pytest.raises(tw.TermwiseError, match="another order"):
        tw.Corpus.from_counts(pd.DataFrame({"a": [1], "b": [5]}), ["b", "a"])
    labels = tw.label([[5, 3, 1], [1, 2, 6]], vocabulary=pd.Series({"c": 2, "b": 1, "a": 0}))
    assert labels.vocabulary == ["a", "b", "c"]


def test_a_saved_model_labels_a_corpus_by_its_own_rules(frame, tmp_path):
    topics = tw.fit_topics(tw.Corpus.from_frame(frame, language="en", ngrams=2), 2)
    topics.save(tmp_path / "m.termwise")
    table = tw.label(tw.load(tmp_path / "m.termwise"), frame["text"].tolist()).table
    counts = dict(table.select("term", "count").iter_rows())
    assert counts["tax cuts"] == frame["text"].str.count("tax cuts").sum()
    assert counts.get("pitch", counts.get("pitching")) == frame["text"].str.count("pitch").sum()
