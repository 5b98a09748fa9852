import json
import pickle
import random

import numpy as np
import polars as pl
import pytest
from scipy import sparse

from termwise import Corpus, TermwiseError
from termwise.base import limits
from termwise.text.languages import NAMES, stemmer_name, stop_list
from termwise.text.phrases import without_fragments
from termwise.text.words import WordRules


def test_metadata_stays_aligned_and_dropped_rows_have_reasons():
    texts = ["oak elm", None, "...", "yew oak", float("nan"), "elm oak oak"]
    corpus = Corpus.from_texts(texts, {"n": range(6)}, where="n != 3")
    assert corpus.rows.tolist() == [1, 6]
    assert corpus.metadata["n"].to_list() == [0, 5]
    assert corpus.counts.toarray().tolist() == [[1, 1], [1, 2]]
    assert dict(corpus.dropped.rows()) == {
        2: "no text",
        3: "no text",
        4: "excluded by `where=`",
        5: "no text",
    }
    assert corpus.texts([1, 0, 1]) == ["elm oak oak", "oak elm", "elm oak oak"]


def test_lengths_count_pruned_words_and_stop_words():
    corpus = Corpus.from_texts(["the oak and the yew", "oak"], language="en", min_documents=2)
    assert corpus.vocabulary == ["oak"]
    assert corpus.lengths.tolist() == [5, 1]


@pytest.mark.parametrize("library", ["pandas", "pyarrow"])
def test_frames_of_other_libraries(library):
    module = pytest.importorskip(library)
    columns = {"who": ["a", "b", None], "said": ["oak and elm", None, "elm or oak"]}
    corpus = Corpus.from_frame(
        getattr(module, "DataFrame", None)(columns)
        if library == "pandas"
        else module.table(columns)
    )
    assert (corpus.origin.text, corpus.vocabulary) == ("said", ["elm", "oak"])
    assert corpus.metadata["who"].to_list() == ["a", None]


def test_a_stem_shows_its_commonest_form_and_counts_each_document_once():
    texts = ["immigrants immigration immigration", "oak", "oak running runs"]
    corpus = Corpus.from_texts(texts, language="English", min_documents=1)
    assert corpus.vocabulary == ["immigration", "oak", "running"]
    assert corpus.keys == ["immigr", "oak", "run"]
    assert corpus.counts.toarray().tolist() == [[3, 0, 0], [0, 1, 0], [0, 1, 2]]
    assert Corpus.from_texts(texts, language="en", min_documents=2).vocabulary == ["oak"]


def test_own_stop_words(tmp_path):
    file = tmp_path / "stop.txt"
    file.write_text("# my elm list\r\nIsn't, forêt\r\nrunning\r\n", "utf-16")
    texts = ["isn’t isn't elm fore\u0302t runs 1990"]
    kept = Corpus.from_texts(texts, min_documents=1, stop_words=file).vocabulary
    assert kept == ["1990", "elm", "runs"]
    stemmed = Corpus.from_texts(texts, None, "en", 1, stop_words=file, numbers=False)
    assert stemmed.vocabulary == ["elm"]


def test_stop_lists_hold_function_words_only():
    assert {"the", "isn't"} <= stop_list("en")
    assert not {"system", "fire", "computer", "bill", "good", "new", "one"} & stop_list("en")
    for code in NAMES:
        assert stop_list(code) or stemmer_name(code)
        assert len(stop_list(code)) < 400


def test_a_cap_inside_a_tie_ignores_row_order():
    texts = ["oak elm", "yew ash", "fir oak", "elm box"]
    for seed in range(5):
        random.Random(seed).shuffle(texts)
        kept = Corpus.from_texts(texts, min_documents=1, max_terms=3).vocabulary
        assert kept == ["ash", "elm", "oak"]


def test_results_do_not_depend_on_how_chunks_are_cut(monkeypatch):
    rng = np.random.default_rng(0)
    words = ["run", "runs", "the", "Oak", "oak", "é", ".", *(f"w{n}" for n in range(200))]
    texts = [" ".join(rng.choice(words, rng.integers(0, 40))) for _ in range(200)]
    options = {"language": "en", "ngrams": 2, "segment": 15}
    whole = Corpus.from_texts(texts, **options)
    passages = whole.texts(range(len(whole)))
    monkeypatch.setattr(limits, "BATCH_BYTES", 2000)
    cut = Corpus.from_texts(texts, **options)
    assert len(list(cut.map_chunks(lambda chunk: 0))) > 5
    assert cut.vocabulary == whole.vocabulary
    assert (cut.counts != whole.counts).nnz == 0
    assert (cut.hashes == whole.hashes).all()
    assert cut.texts(range(len(cut))) == passages
    assert pickle.loads(pickle.dumps(cut)).texts([7]) == [passages[7]]


def test_passages():
    corpus = Corpus.from_texts(['"a b, c d. e f!', "g"], {"n": [1, 2]}, None, 1, segment=2)
    assert corpus.texts(range(4)) == ['"a b,', "c d.", "e f!", "g"]
    assert corpus.metadata["n"].to_list() == corpus.rows.tolist() == [1, 1, 1, 2]


def test_excerpts_mark_every_occurrence_and_cut_between_words():
    texts = ["#Kiwi, (kiwi)", "née début " * 50 + "kiwis ici" + " fin" * 50]
    corpus = Corpus.from_texts(texts, language="en")
    short, long = corpus.excerpts([0, 1], [corpus.find_term("KIWIS")] * 2, width=40)
    assert (short.text, short.spans, short.cut_before) == (texts[0], ((1, 5), (8, 12)), False)
    assert [long.text[start:end] for start, end in long.spans] == ["kiwis"]
    assert 30 < len(long.text) <= 40
    assert f" {long.text} " in texts[1]
    assert long.cut_before and long.cut_after
    assert corpus.excerpts([], []) == []


@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("the", "stop word"),
        ("yew", "too rare"),
        ("oack", "Did you mean 'oak'"),
        ("a oak", "ngrams"),
        ("@oak", '`keep="mentions"`'),
    ],
)
def test_find_term_says_why_not(word, message):
    corpus = Corpus.from_texts(["the oak yew", "oak"], language="en")
    with pytest.raises(TermwiseError, match=message):
        corpus.find_term(word)


def test_counts_for_a_saved_model_ignore_this_corpus_s_rules_and_pruning():
    model = Corpus.from_texts(["tax cuts help"], language="en", min_documents=1, ngrams=2)
    rules = WordRules.from_settings(json.loads(json.dumps(model.rules.to_settings())))
    assert rules == model.rules
    keys = ["tax cut", "cut", "help"]
    texts = ["Taxes cut, cutting oak", "", "oak"]
    for options in ({}, {"language": "en", "ngrams": 2}):
        found = Corpus.from_texts(texts, **options).counts_for(rules, keys)
        assert found.toarray().tolist() == [[1, 2, 0], [0, 0, 0]]
    ready = Corpus.from_counts([[1, 2, 4]], ["Cuts", "cut", "oak"])
    assert ready.counts_for(rules, keys).toarray().tolist() == [[0, 3, 0]]


def test_fragments_leave_top_lists():
    ranked = ["york", "new york", "tax", "new york times", "new", "times square", "cut"]
    assert without_fragments(ranked) == ["tax", "new york times", "times square", "cut"]
    assert without_fragments(ranked, 2) == ["new york", "tax"]
    stemming = WordRules.choose("en", ngrams=2)
    assert without_fragments(["taxes", "tax cuts"], rules=stemming) == ["tax cuts"]


def test_counts_are_taken_as_they_are():
    matrix = sparse.csr_matrix([[1, 0, 2], [0, 0, 0], [0, 3, 0]])
    corpus = Corpus.from_counts(matrix, {"b": 0, "C": 2, "a": 1}, {"n": [1, 2, 3]}, [5, 0, 3])
    assert corpus.vocabulary == ["b", "a", "C"]
    assert corpus.counts.toarray().tolist() == [[1, 0, 2], [0, 3, 0]]
    assert (corpus.lengths.tolist(), corpus.dropped.rows()) == ([5, 3], [(2, "no text")])
    with pytest.raises(TermwiseError, match="no texts"):
        corpus.texts([0])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Corpus.from_counts([[1, -1]], ["a", ""]), "negative"),
        (lambda: Corpus.from_counts([[1, 0.5]], ["a", "b"]), "fractional"),
        (lambda: Corpus.from_counts([[1, np.nan]], ["a", "b"]), "NaN"),
        (lambda: Corpus.from_counts([[1, 5]], ["a", "b"], lengths=[4]), "above its length"),
        (lambda: Corpus.from_counts([[1, 5]], ["a"]), "1 words, but the matrix has 2"),
        (lambda: Corpus.from_counts([[1, 5]], ["a", "a"]), "twice"),
        (lambda: Corpus.from_counts([[1, 5]], ["a", None]), "holds None at place 1"),
        (lambda: Corpus.from_counts([[0, 0]], ["a", "b"]), "no text"),
        (lambda: Corpus.from_counts(np.zeros((0, 2)), ["a", "b"]), "no text"),
        (lambda: Corpus.from_texts("one string"), "must be a list"),
        (lambda: Corpus.from_texts([]), "no text"),
        (lambda: Corpus.from_texts([None, ""]), "no text"),
        (lambda: Corpus.from_texts(["a", "b"]), "`min_documents=1`"),
        (lambda: Corpus.from_texts(["the"], language="en"), "stop word"),
        (lambda: Corpus.from_texts(["a"], {"n": [1, 2]}), "2 rows for 1 document"),
        (lambda: Corpus.from_texts(["a"], language="germn"), "Did you mean 'german'"),
        (lambda: Corpus.from_texts(["a"], ngrams=4), "1, 2 or 3"),
        (lambda: Corpus.from_texts(["a"], min_documents=0.5), "whole number"),
        (lambda: Corpus.from_texts(["a"], stop_words="absent.txt"), "Cannot read absent.txt"),
        (lambda: Corpus.from_texts(["a"], {"n": [1]}, where="n > 1"), "meets `where=`"),
        (lambda: Corpus.from_frame({"body": ["a"]}, "bdy"), "Did you mean 'body'"),
        (lambda: Corpus.from_frame({"q1": ["a b"], "q2": ["c d"]}), "Choose one with"),
        (lambda: Corpus.from_frame(pl.DataFrame({"n": [1]})), "no text in any column"),
        (lambda: Corpus.from_frame(3), "Expected a pandas"),
    ],
)
def test_bad_input_names_the_cause(make, message):
    with pytest.raises(TermwiseError, match=message):
        make()


@pytest.mark.parametrize(
    ("limit", "message"), [("MAX_DOCUMENT_BYTES", "Split"), ("MAX_FORMS", "ngrams")]
)
def test_limits(monkeypatch, limit, message):
    monkeypatch.setattr(limits, limit, 3)
    with pytest.raises(TermwiseError, match=message):
        Corpus.from_texts(["a b c d"])
