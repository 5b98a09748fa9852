"""Values that a user gives for each row reach the right documents."""

import numpy as np
import pytest

from termwise import Corpus, TermwiseError

TEXTS = ["", "a b c d e f g h", "a b c e", "b d f h"]


def matched(corpus, values):
    return np.asarray(values)[corpus.match_rows(values, len(values), "groups")].tolist()


def test_passages_share_their_rows_value_even_where_they_are_as_many_as_the_rows():
    assert matched(Corpus.from_texts(TEXTS, segment=4), list("WXYZ")) == list("XXYZ")


def test_values_are_for_each_row_or_for_each_document_kept():
    corpus = Corpus.from_texts([*TEXTS, None])
    assert matched(corpus, list("VWXYZ")) == matched(corpus, list("WXY")) == list("WXY")
    with pytest.raises(TermwiseError, match=r"groups has 2 rows for 5 .* the 3 documents kept"):
        matched(corpus, list("WX"))


def test_pandas_values_in_another_order_are_refused():
    pd = pytest.importorskip("pandas")
    frame = pd.DataFrame({"text": TEXTS, "group": list("WXYZ")}, index=[7, 3, 5, 1])
    corpus = Corpus.from_frame(frame, "text")
    assert matched(corpus, frame["group"]) == matched(corpus, frame["group"].iloc[1:])
    for values in (frame["group"].sort_index(), frame["group"].iloc[:0:-1]):
        with pytest.raises(TermwiseError, match="order"):
            matched(corpus, values)


def test_documents_are_identified_by_row_and_id():
    corpus = Corpus.from_texts(TEXTS, {"name": list("WXYZ")}, id="name", segment=4)
    assert corpus.identify([3, 1, 0]).rows() == [(4, "Z"), (2, "X"), (2, "X")]
    assert Corpus.from_texts(TEXTS).identify([0]).to_dicts() == [{"row": 2}]
    with pytest.raises(TermwiseError, match="no document 4"):
        corpus.identify([4])
