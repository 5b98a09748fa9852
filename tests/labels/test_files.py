"""Tables and files. data/mallet holds MALLET 2.0.8's output for four made-up documents."""

import gzip
import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import termwise as tw

DATA = Path(__file__).parent / "data"
WORDS = ["topic", "null", "NA", "007", "forêt", "Oak", "oak"]
COUNTS = np.array([[9, 5, 3, 1, 0, 1, 1], [2, 1, 8, 7, 1, 0, 1], [4, 0, 1, 1, 6, 5, 3]])
BETA = COUNTS / 20
WIDE = pd.DataFrame(BETA, columns=WORDS)
LONG = pd.DataFrame(
    [(k + 1, word, BETA[k, w]) for w, word in enumerate(WORDS) for k in range(3) if BETA[k, w]],
    columns=["topic", "term", "beta"],
)


def assert_same(labels, numbers=(0, 1, 2), **options):
    truth = tw.label(BETA, vocabulary=WORDS, **options).table
    assert labels.topics == list(numbers)
    assert labels.table["measure", "rank", "term"].equals(truth["measure", "rank", "term"])
    np.testing.assert_allclose(labels.table["value"], truth["value"], atol=1e-9)


@pytest.mark.parametrize(
    ("frame", "numbers"),
    [
        (WIDE, [0, 1, 2]),
        (pd.DataFrame(COUNTS, columns=WORDS), [0, 1, 2]),
        (WIDE.set_axis([4, 7, 9]), [4, 7, 9]),
        (WIDE.set_axis(["Topic 1", "Topic 2", "Topic 3"]).rename_axis("name"), [1, 2, 3]),
        (WIDE.T.rename_axis("term"), [0, 1, 2]),
        (WIDE.T.set_axis(["V1", "V2", "V3"], axis=1).reset_index(names="Word"), [1, 2, 3]),
        (pd.DataFrame(BETA.T, columns=list("012")).assign(term=WORDS), [0, 1, 2]),
        (WIDE.assign(name=["Topic 5", "Topic 6", "Topic 7"]), [5, 6, 7]),
        (pd.DataFrame([*BETA, BETA.sum(axis=0)], [1, 2, 3, "Total"], WORDS), [1, 2, 3]),
        (LONG, [1, 2, 3]),
        (LONG[["beta", "term", "topic"]], [1, 2, 3]),
    ],
)
def test_every_layout_as_a_frame_and_as_a_file(frame, numbers, tmp_path):
    assert_same(tw.label(frame), numbers)
    frame.to_csv(tmp_path / "model.csv")
    assert_same(tw.label(tmp_path / "model.csv"), numbers)
    if isinstance(frame.index, pd.RangeIndex):
        frame.to_csv(tmp_path / "model.tsv", sep="\t", index=False)
        for model in (tmp_path / "model.tsv", pl.from_pandas(frame), pa.table(frame)):
            assert_same(tw.label(model), numbers)


def test_row_labels_become_names(tmp_path):
    frame = WIDE.set_axis(["Trees", "Fish", "Metal"])
    frame.to_csv(tmp_path / "model.csv", sep=";", decimal=",", encoding="utf-16")
    for model in (frame, frame.reset_index(), tmp_path / "model.csv"):
        assert_same(labels := tw.label(model))
        assert labels.names == {0: "Trees", 1: "Fish", 2: "Metal"}


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_thousands_of_columns(tmp_path, separator):
    beta = np.random.default_rng(0).dirichlet(np.ones(5000), 3)
    frame = pd.DataFrame(beta, columns=[f"word{number}" for number in range(5000)])
    frame.to_csv(tmp_path / "model.csv", sep=separator)
    truth = tw.label(beta, vocabulary=frame.columns).table
    assert tw.label(tmp_path / "model.csv").table.equals(truth)
    (tmp_path / "model.csv").write_bytes((tmp_path / "model.csv").read_bytes()[:-500])
    with pytest.raises(tw.TermwiseError, match=r"Row 3 of column 'word\d+' is empty"):
        tw.label(tmp_path / "model.csv")


def test_numbers_that_can_be_read_two_ways(tmp_path):
    (tmp_path / "model.csv").write_text("term;a;b\noak;1.200;3\n  \nelm;340;12\n")
    with pytest.raises(tw.TermwiseError, match="decimals or thousands"):
        tw.label(tmp_path / "model.csv")


def test_excel_and_parquet(tmp_path):
    WIDE.to_excel(tmp_path / "model.xlsx")
    WIDE.to_parquet(tmp_path / "model.parquet")
    for name in ("model.xlsx", "model.parquet"):
        assert_same(tw.label(tmp_path / name))


def test_bare_matrices_with_words_and_counts_beside_them(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    totals = COUNTS.sum(axis=0)
    np.save("model.npy", BETA)
    np.savetxt("bare.csv", BETA, delimiter=",")
    np.savetxt("whole.csv", COUNTS, "%d", delimiter=",")
    pd.DataFrame(BETA).to_csv("numbered.csv")
    Path("words.txt").write_bytes("\r\n".join([*WORDS, ""]).encode("utf-8-sig"))
    Path("words.json").write_text(json.dumps({word: WORDS.index(word) for word in sorted(WORDS)}))
    np.save("words.npy", WORDS)
    np.savetxt("counts.txt", totals)
    np.savetxt("counts.csv", totals, "%d")
    both = pd.DataFrame({"term": WORDS, "count": totals})
    both.to_csv("both.csv")
    both[::-1].to_csv("reversed.csv", index=False)
    for files in [
        ("model.npy", "words.txt", "counts.txt"),
        ("bare.csv", "words.json", "reversed.csv"),
        ("whole.csv", "words.npy", "counts.csv"),
        ("numbered.csv", "both.csv", "both.csv"),
    ]:
        labels = tw.label(files[0], None, *files[1:])
        assert_same(labels, word_counts=totals)
        assert labels.files == tuple(map(Path, files))


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (WIDE.T, "transposed"),
        (WIDE.replace(0.35, np.nan), "NaN"),
        (WIDE.astype(object).replace(0.35, "lots"), "Row 2 of column '007' holds 'lots'"),
        (WIDE[:1], "single topic"),
        (WIDE[:0], "no rows"),
        (WIDE.set_axis([1, 1, 2]), "same number"),
        (WIDE.rename(columns={"Oak": "oak"}), "'oak' twice"),
        (pd.concat([LONG, LONG[:1]]), "lists 'topic' twice"),
        (LONG[LONG.beta > 0.1], "only some of each topic's words"),
        (np.log(WIDE + 0.01), "logs where probabilities belong"),
    ],
)
def test_bad_tables(frame, message, tmp_path):
    frame.to_csv(tmp_path / "model.csv")
    for model in (frame, tmp_path / "model.csv"):
        with pytest.raises(tw.TermwiseError, match=message):
            tw.label(model)


@pytest.mark.parametrize("name", ["weights.txt", "counts.txt", "state.gz"])
def test_mallet(name, tmp_path):
    labels = tw.label(DATA / "mallet" / name)
    assert labels.vocabulary == ["oak", "elm", "forêt", "null", "cod", "eel", '"q"', "2008"]
    assert labels.word_counts.tolist() == [4, 2, 2, 2, 4, 2, 1, 1]
    assert labels.top(1, "prob")["term", "value"].rows() == [
        ("oak", pytest.approx(4.01 / 8.08)),
        ("cod", pytest.approx(4.01 / 10.08)),
    ]
    raw = (DATA / "mallet" / name).read_bytes()
    raw = gzip.decompress(raw) if name.endswith(".gz") else raw
    (tmp_path / "windows").write_bytes(b"\xef\xbb\xbf" + raw.replace(b"\n", b"\r\n") + b"\r\n")
    assert tw.label(tmp_path / "windows").table.equals(labels.table)


def test_mallets_state_gives_its_document_shares():
    shares = np.loadtxt(DATA / "mallet/shares.txt", usecols=[2, 3])
    quality = tw.label(DATA / "mallet/state.gz").quality
    assert quality["share"].to_list() == pytest.approx(shares.mean(axis=0))


def test_gadarian_matches_r(shared):
    answer = json.loads((shared / "reference/stm_gadarian_labels.json").read_text())
    labels = tw.label(shared / "data/gadarian_stm.rds")
    for measure in labels.measures:
        assert labels.words(measure) == dict(enumerate(answer[measure], 1))


def test_a_stemmed_model_needs_a_stemmed_corpus(shared):
    model, answers = shared / "data/gadarian_stm.rds", shared / "data/gadarian.csv"
    with pytest.raises(tw.TermwiseError, match=r"overlap poorly.*'immigr'"):
        tw.label(model, answers)
    labels = tw.label(model, tw.read(answers, language="english"))
    assert labels.top(1, "prob", 1).filter(term="immigr")["documents"][0] > 100
    assert not any("estimated" in note for note in labels.notes)


def test_a_content_model_is_averaged_over_its_levels():
    labels = tw.label(DATA / "content_model.rds")
    assert labels.words("prob", 2)[1] == ["forêt", "NA"]
    assert set(labels.words("prob", 2)[2]) == {"猫", "oak"}
    assert labels.top(2, "prob")["value"].to_list() == pytest.approx([0.5, 0.3, 0.4, 0.4])
    assert labels.quality["share"].to_list() == pytest.approx([0.7, 0.3])
    assert "2 levels" in repr(labels)


class Marker:
    """Unpickling this makes a file."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_no_file_is_unpickled(tmp_path):
    marker = Marker(tmp_path / "ran")
    np.save(tmp_path / "objects.npy", np.array([marker]))
    for name in ("model.pkl", "model.npy", "model.rds", "model"):
        (tmp_path / name).write_bytes(pickle.dumps(marker))
    for path in list(tmp_path.iterdir()):
        with pytest.raises(tw.TermwiseError, match="pickle"):
            tw.label(path)
    with pytest.raises(tw.TermwiseError, match="pickle"):
        tw.label(BETA, vocabulary=tmp_path / "objects.npy")
    assert not marker.path.exists()


def test_wrong_and_damaged_files(tmp_path):
    import rdata

    rdata.write_rds(tmp_path / "list.rds", {"a": 1.0})
    np.save(tmp_path / "whole.npy", BETA)
    for source in (DATA / "content_model.rds", DATA / "mallet/state.gz", tmp_path / "whole.npy"):
        (tmp_path / f"cut{source.suffix}").write_bytes(source.read_bytes()[:-30])
    lines = (DATA / "mallet/weights.txt").read_bytes().splitlines(keepends=True)
    (tmp_path / "cut.txt").write_bytes(b"".join(lines[:-2]))
    (tmp_path / "empty.csv").touch()
    (tmp_path / "model.bin").write_bytes(b"\xac\xed\x00\x05")
    (tmp_path / "notes.md").write_text("# My model")
    for path, message in {
        **{tmp_path / f"cut.{ending}": "damaged" for ending in ("rds", "gz", "npy", "txt")},
        tmp_path / "list.rds": "no model fitted by stm",
        tmp_path / "empty.csv": "is empty",
        tmp_path / "model.bin": "Java object",
        tmp_path / "notes.md": "Cannot tell",
        tmp_path / "absent.csv": "Cannot read",
        tmp_path: "Cannot read",
        DATA / "mallet/keys.txt": "topic keys",
        DATA / "mallet/shares.txt": "document topics",
    }.items():
        with pytest.raises(tw.TermwiseError, match=message):
            tw.label(path)


@pytest.mark.parametrize("name", ["weights.txt", "counts.txt", "state.gz"])
def test_mallets_files_from_windows(name, tmp_path):
    raw = (DATA / "mallet" / name).read_bytes()
    pack, unpack = (gzip.compress, gzip.decompress) if name.endswith(".gz") else (bytes, bytes)
    text = unpack(raw).decode()
    for english, french in (
        ("oak", "chêne"),
        ("cod", "rivière"),
        ("eel", "français"),
        ("elm", "été"),
    ):
        text = text.replace(english, french)
    (tmp_path / name).write_bytes(pack(text.encode("cp1252")))
    assert tw.label(tmp_path / name).vocabulary[:5] == ["chêne", "été", "forêt", "null", "rivière"]


def test_a_saved_model_is_opened_by_its_path(planted, tmp_path):
    corpus = tw.Corpus.from_texts(planted.texts)
    topics = tw.fit_topics(corpus, 3)
    topics.save(tmp_path / "m.termwise")
    assert tw.label(tmp_path / "m.termwise").words() == topics.labels.words()
    tw.terms(corpus).save(tmp_path / "words.termwise")
    with pytest.raises(tw.TermwiseError, match="no topic model"):
        tw.label(tmp_path / "words.termwise")


def test_topic_numbers_may_be_the_last_column(tmp_path):
    (tmp_path / "wide.csv").write_text("oak,elm,cod,topic\n0.5,0.3,0.2,4\n0.1,0.2,0.7,7\n")
    assert tw.label(tmp_path / "wide.csv").words("prob", 1) == {4: ["oak"], 7: ["cod"]}
    (tmp_path / "words.csv").write_text("oak,elm,cod,topic\n5,3,2,4\n1,2,7,9\n")
    assert tw.label(tmp_path / "words.csv").words("prob", 1) == {0: ["oak"], 1: ["topic"]}
