"""Files as R, survey tools, statistics programs and web services write them."""

import json
import re
import sys
from datetime import date, datetime
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
from xopen import zstd

import termwise as tw
from termwise.base.notes import collect_notes
from termwise.columns.groups import as_labels, column_labels
from termwise.corpus.reading.reference import read_reference

SIDES = ["north", "south"] * 6
TEXTS = [f"the {'orchard apples' if side == 'north' else 'harbour tide'}" for side in SIDES]
ROWS = list(zip(SIDES, TEXTS, strict=True))


@pytest.fixture
def save(tmp_path):
    def write(name, content):
        content = content if isinstance(content, str | bytes) else "\n".join(content) + "\n"
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


def groups(corpus, by):
    return column_labels(corpus.metadata, by, "`by=`").names


def test_r_s_bare_na_is_missing_and_a_quoted_one_is_namibia(save):
    lines = ['"","side","wave","text"', '"a",NA,NA,"the tide"', '"b","NA",1,NA', '"c","NA",2,"the"']
    corpus = tw.read(file := save("a.csv", lines))
    assert corpus.metadata["side", "wave"].rows() == [(None, None), ("NA", 2)]
    assert corpus.dropped.rows() == [(2, "no text")]
    assert tw.read(file, where="side is not missing", min_documents=1).rows.tolist() == [3]


def test_na_among_bare_words_is_a_label_until_declared_missing(save):
    file = save("a.csv", ['"country","text"', "NA,the tide", "ZA,the tide"])
    assert tw.read(file).metadata["country"].to_list() == ["NA", "ZA"]
    assert tw.read(file, missing="NA").metadata["country"].to_list() == [None, "ZA"]


@pytest.mark.parametrize("gap", "\t ,")
def test_r_s_row_names_have_no_heading(save, gap):
    rows = [[f'"{n}"', f'"{side}"', f'"{text} \\"so\\""'] for n, (side, text) in enumerate(ROWS, 1)]
    corpus = tw.read(save("a.txt", map(gap.join, [['"side"', '"answer"'], *rows])))
    assert corpus.metadata["side"].to_list() == SIDES
    assert corpus.texts([0]) == ['the orchard apples "so"']


HEADERS = {
    "qualtrics": ["StartDate,Q1,Q2", "Start Date,Which side?,Why?"],
    "legacy": ["V1,Q1,Q2", "StartDate,Which side?,Why do you say that?"],
    "monkey": ["Date,Q1,Q2", ",Response,Open-Ended Response"],
    "import ids": ["V1,Q1,Q2", "a,b,c", '"{""ImportId"":""startDate""}",b,c'],
}


@pytest.mark.parametrize("tool", HEADERS)
def test_a_row_of_questions_is_no_respondent(save, tool):
    rows = [f"2021-03-01 10:00:00,{side},{text}" for side, text in [*ROWS, ("north", "-99")]]
    corpus = tw.read(save("a.csv", HEADERS[tool] + rows))
    assert corpus.metadata["Q1"].to_list() == SIDES
    assert corpus.dropped.rows() == [(13, "no text")]
    assert "skipped" in corpus.notes[0]


def test_survey_monkey_s_questions_span_their_choices(save):
    header = ["Id,Side?,Which do you use?,,,,", ",Response,Bus,Car,Boat,Bike,Other"]
    corpus = tw.read(
        save("a.csv", header + [f"1,{side},Bus,Car,Boat,Bike,{text}" for side, text in ROWS])
    )
    assert (corpus.origin.text, corpus.metadata["Side?"].to_list()) == ("Other", SIDES)


def test_a_question_over_a_column_of_labels(save):
    lines = ["side,text", "Where do you live?,Please tell us why", *map(",".join, ROWS)]
    assert tw.read(save("a.csv", lines)).metadata["side"].to_list() == SIDES


def test_the_nulls_of_databases_and_spreadsheets_are_no_groups(save):
    corpus = tw.read(save("a.csv", ["side,text", "\\N,the", "#N/A,the", "north,the"]))
    assert corpus.metadata["side"].to_list() == [None, None, "north"]


def test_an_odd_first_respondent_is_kept(save):
    rows = [f"{30 + n},{side},{text} {n}" for n, (side, text) in enumerate(ROWS)]
    assert len(tw.read(save("a.csv", ["age,side,text", "unknown,east,Why the tide?", *rows]))) == 13


def test_lists_of_codes_keep_their_spelling_and_decimal_commas_are_noted(save):
    lines = ["uses;score;text", "1;1,5;the", "1,2;2;the", "2,3;3,25;the", "3;4;the"]
    corpus = tw.read(save("a.csv", lines))
    assert corpus.metadata["uses"].to_list() == ["1", "1,2", "2,3", "3"]
    assert corpus.metadata["score"].to_list() == [1.5, 2, 3.25, 4]
    assert corpus.notes == ["Commas in column 'score' were read as decimal marks."]


@pytest.mark.parametrize("kind", ["sav", "dta"])
def test_value_labels_and_declared_missing_values(tmp_path, kind):
    readstat = pytest.importorskip("pyreadstat")
    frame = pd.DataFrame({"answer": TEXTS[:4], "side": [2.0, 1, 9, 2], "scale": [1.0, 4, 5, 7]})
    frame["day"] = date(2020, 1, 31)
    labels = {"side": {1: "south", 2: "north"}, "scale": {1: "left", 7: "right"}}
    declared = {"missing_ranges": {"side": [9]}}
    if kind == "dta":
        frame["side"], declared = [2, 1, "a", 2], {"missing_user_values": {"side": ["a"]}}
    write = getattr(readstat, f"write_{kind}")
    write(frame, tmp_path / f"a.{kind}", variable_value_labels=labels, **declared)
    metadata = tw.read(tmp_path / f"a.{kind}").metadata
    assert metadata["side"].to_list() == ["north", "south", None, "north"]
    assert as_labels(metadata["side"]).names == ["south", "north"]
    assert metadata.row(1)[1:] == (4, date(2020, 1, 31))


def test_r_s_data_frames(tmp_path):
    rdata = pytest.importorskip("rdata")
    sides = pd.Categorical(SIDES, pd.Index(["south", "north"], object))
    frame = pd.DataFrame({"side": sides, "answer": TEXTS})
    frame = frame.astype({"answer": object})
    rdata.write_rds(tmp_path / "a.rds", frame)
    rdata.write_rda(tmp_path / "a.RData", {"codes": frame[["side"]], "survey": frame})
    for name in ("a.rds", "a.RData"):
        side = tw.read(tmp_path / name).metadata["side"]
        assert (side.to_list(), as_labels(side).names) == (SIDES, ["south", "north"])
    rdata.write_rds(tmp_path / "b.rds", 3)
    with pytest.raises(tw.TermwiseError, match="holds no data frame"):
        tw.read(tmp_path / "b.rds")


def test_what_r_itself_saved():
    """See samples/make.R."""
    pytest.importorskip("rdata")
    samples = Path(__file__).parent / "samples"
    assert tw.read(samples / "tibble.rds").metadata.rows() == [
        ("north", date(2020, 1, 31), datetime(2020, 1, 31, 23, 30), "Tory"),
        (None, None, None, None),
        ("south", date(1960, 1, 1), datetime(2021, 2, 1, 1), None),
    ]
    corpus = tw.read(samples / "corpus.rds")
    assert (corpus.texts([0]), corpus.metadata.row(0)) == (["the café oak"], ("a", 2020))


@pytest.mark.parametrize(
    ("name", "module"),
    [("a.sav", "pyreadstat"), ("a.rds", "rdata"), ("a.pdf", "pypdfium2"), ("a.docx", "docx")],
)
def test_a_missing_reader_says_what_to_install(save, monkeypatch, name, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(tw.TermwiseError, match="pip install"):
        tw.read(save(name, "anything"))


def test_zstd_with_a_long_window_and_a_wrong_ending(save):
    content = "\n".join(["side,text", *map(",".join, ROWS)]).encode()
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 31})
    assert len(tw.read(save("a.zst", packer.compress(content) + packer.flush()))) == 12
    assert len(tw.read(save("unpacked.csv.gz", content))) == 12


def test_tweets_are_read_in_full(save):
    when = "Sat Jan 05 13:00:00 +0000 2019"
    cut = {"text": "the apples of our orch… https://t.co/x", "created_at": when}
    cut["extended_tweet"] = {"full_text": "the apples of our orchard are ripe"}
    file = save("a.jsonl", map(json.dumps, [cut, {"text": "the tide", "created_at": when}]))
    corpus = tw.read(file, columns=["created_at:month"])
    assert corpus.texts([0, 1]) == ["the apples of our orchard are ripe", "the tide"]
    assert corpus.metadata["created_at"][0] == datetime(2019, 1, 5, 13)
    for read in (corpus, tw.read(file, "text")):
        assert "'extended_tweet.full_text'" in read.notes[0]


def test_unix_times_can_be_binned(save):
    records = [{"body": "the", "created_utc": 1500000000, "edited": one} for one in (False, 15)]
    assert groups(tw.read(save("a.jsonl", map(json.dumps, records))), "created_utc:month") == [
        "2017-07"
    ]


def test_the_list_with_the_prose_is_taken_from_json(save):
    messages = [{"sender": side, "content": text} for side, text in ROWS]
    messages[0]["content"] = ["the", {"type": "bold", "text": "orchard"}]
    whole = {"participants": [{"name": "north"}, {"name": "south"}], "chat": {"list": messages}}
    corpus = tw.read(save("a.json", json.dumps(whole)))
    assert (corpus.metadata["sender"].to_list(), corpus.texts([0])) == (SIDES, ["the orchard"])
    file = save("b.json", json.dumps({"posts": messages, "comments": messages[:6]}))
    with pytest.raises(tw.TermwiseError, match=r"'posts', 'comments'\. Choose one with `sheet=`"):
        tw.read(file)
    assert len(tw.read(file, sheet="comments")) == 6


def test_feather(tmp_path):
    pl.DataFrame({"side": SIDES, "text": TEXTS}).write_ipc(tmp_path / "a.feather")
    assert tw.read(tmp_path / "a.feather").metadata["side"].to_list() == SIDES


SURVEY = {
    "title": ["Oak", None, "-99", "skipped"],
    "why": ["the oak", "the elm", None, "the ash"],
    "age": [30, -99, 50, 60],
    "link": ["http://a.org/2019/x", "http://b.org/2020/y", "", "http://a.org/2020/z"],
}


@pytest.mark.parametrize("way", ["csv", "jsonl", "parquet", "frame", "texts"])
def test_files_frames_and_texts_take_the_same_options(tmp_path, way):
    frame = pl.DataFrame(SURVEY)
    options = {
        "missing": [-99, "Skipped"],
        "extract": r"link=//(?P<site>[^/]+)/(?P<year>\d+)",
        "where": "year >= 2020 or age is not missing",
        "columns": ["site,year", "age:halves"],
    }
    if way == "texts":
        corpus = tw.Corpus.from_texts(["Oak\n\nthe oak", *SURVEY["why"][1:]], frame, **options)
    elif way == "frame":
        corpus = tw.Corpus.from_frame(frame, ["title", "why"], **options)
    else:
        getattr(frame, f"write_{way.replace('jsonl', 'ndjson')}")(tmp_path / f"a.{way}")
        corpus = tw.read(tmp_path / f"a.{way}", ["title", "why"], **options)
    assert corpus.texts(range(3)) == ["Oak\n\nthe oak", "the elm", "the ash"]
    expected = [("a.org", 2019, 30), ("b.org", 2020, None), ("a.org", 2020, 60)]
    assert corpus.metadata.rows() == expected


@pytest.mark.parametrize(
    ("extract", "message"),
    [
        ("link", "named groups"),
        (r"link=\d+", "named groups"),
        ("link=(?P<a>", "unclosed group"),
        ("lnk=(?P<a>.)", "Did you mean 'link'"),
        ({"link": "(?P<a>ftp)"}, "No 'link' fits"),
    ],
)
def test_bad_patterns(extract, message):
    with pytest.raises(tw.TermwiseError, match=message):
        tw.Corpus.from_frame(SURVEY, "why", extract=extract)


def test_columns_may_be_named_by_a_formula_or_a_pattern():
    def kept(*columns):
        return tw.Corpus.from_frame(SURVEY, "why", columns=columns).metadata.columns

    assert kept("s(age, df=4) + C(title)") == ["age", "title"]
    assert kept(re.compile("^li|why|author")) == ["link"]


@pytest.mark.parametrize(
    "lines",
    [
        ["word,freq", "the,1200", "oak,30", "elm,2"],
        ["the\t1200", "oak\t30", "elm\t2"],
        ["rank,lemma,pos,count,per million", "1,the,a,1200,0.5", "2,oak,n,30,0.1", "3,elm,n,2,0.1"],
        ["the 1200", "oak 30", "elm 2"],
        ["   1200 the", "     30 oak", "      2 elm"],
        ["Wort;Anzahl", "the;1.200", "oak;20", "oak;10", "elm;2"],
    ],
)
def test_a_frequency_list_as_the_reference(save, lines):
    found = read_reference(save("list.txt", lines), tw.Corpus.from_texts(TEXTS))
    assert found.rows() == [("the", 1200), ("oak", 30), ("elm", 2)]


def test_texts_as_the_reference_are_cut_alike(save):
    like = tw.Corpus.from_texts(TEXTS, language="en")
    found = read_reference(save("a.csv", ["n,text", "1,the tides", "2,an oak"]), like)
    assert sorted(found.keys) == ["oak", "tide"]


@pytest.mark.parametrize("label", ["north", "1"])
def test_a_table_without_a_header_loses_no_row(save, label):
    lines = [f"{label if n % 2 else 2},story {n} of the harbour tide" for n in range(12)]
    corpus = tw.read(file := save("a.csv", lines))
    assert (len(corpus), corpus.metadata.columns) == (12, ["column 1"])
    assert "`header_row=1`" in corpus.notes[0]
    assert len(tw.read(file, header_row=1)) == 11


@pytest.mark.parametrize(
    "header", ["2019,side,text", "2019,Where do you live now,Tell us why that is"]
)
def test_a_header_that_has_a_number_or_a_question_is_still_one(save, header):
    lines = [f"{n},{side},{text} {n}" for n, (side, text) in enumerate(ROWS)]
    assert tw.read(save("a.csv", [header, *lines])).metadata.columns == header.split(",")[:2]


def test_a_list_of_passages_is_one_text_and_not_tokens(save):
    records = [
        {"side": side, "parts": [f"We saw {text}.", "It was a fine day."]} for side, text in ROWS
    ]
    corpus = tw.read(save("a.json", json.dumps(records)), keep_duplicates=True)
    assert corpus.texts([0]) == ["We saw the orchard apples.\n\nIt was a fine day."]
    assert corpus.metadata.columns == ["side"]


@pytest.mark.parametrize("kind", ["csv", "ndjson", "parquet", None])
@pytest.mark.parametrize(("side", "text"), [("^a$", "*"), ("*", "^.*$")])
def test_a_column_s_name_is_never_a_pattern(tmp_path, kind, side, text):
    frame, options = pd.DataFrame({side: SIDES, text: TEXTS}), {"where": f"`{side}` != west"}
    writers = {
        "csv": lambda path: frame.to_csv(path, index=False),
        "ndjson": lambda path: frame.to_json(path, orient="records", lines=True),
        "parquet": frame.to_parquet,
    }
    if kind:
        writers[kind](path := tmp_path / f"a.{kind}")
    corpus = tw.read(path, **options) if kind else tw.Corpus.from_frame(frame, text, **options)
    assert groups(corpus, side) == ["north", "south"]
    assert len(corpus.concordance("tide", sort=side)) == 6


def test_both_columns_of_an_interaction_are_read(save):
    file = save("a.csv", ["date,year,text", "2020-01-01,1,oak", "2021-01-01,2,oak"])
    assert tw.read(file, columns=["date:year"]).metadata.columns == ["date", "year"]


@pytest.mark.parametrize(("odd", "is_noted"), [(-99, True), (999, True), (99, False), (500, False)])
def test_a_code_among_numbers_is_pointed_out(odd, is_noted):
    with collect_notes() as notes:
        column_labels(pl.DataFrame({"age": [20, 35, 80, odd]}), "age:halves", "`by=`")
    assert any(f"`missing={odd}`" in note for note in notes) == is_noted


@pytest.mark.parametrize("text", ["title", ["title", "body"]])
def test_a_reference_is_read_from_the_same_columns(save, text):
    file = save("a.csv", ["title,body", *(f"{side} news,{body} and so on" for side, body in ROWS)])
    corpus = tw.read(file, text, min_documents=1)
    assert read_reference(file, corpus).vocabulary == corpus.vocabulary
