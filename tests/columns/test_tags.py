import numpy as np
import polars as pl
import pytest

import termwise as tw
from termwise.base.notes import collect_notes
from termwise.columns.tags import MAX_TAGS, as_tags, note_tags


def held(tags):
    return [
        [name for name, has in zip(tags.names, row, strict=True) if has] for row in tags.members
    ]


@pytest.mark.parametrize(
    "cells",
    [
        [["a", "b"], ["b"], [], None, ["c", "a", "a"]],
        ["a,b", "b", "", None, "c, A,a"],
        ["a; b;", " b", ";", None, "c;a"],
        ["a|b", "b", " ", None, "c|a"],
        ["a\r\nb", "b", "", None, "c\na"],
        ["['a', 'b']", "['b']", "[]", None, '["c","a"]'],
        ['c("a", "b")', "b", "", None, 'c("c", "a")'],
        ["{a,b}", "{b}", "{}", None, "{c,a}"],
        ["<a><b>", "<b>", "", None, "<c><a>"],
    ],
)
def test_every_way_of_writing_tags(cells):
    assert held(as_tags(pl.Series(cells))) == [["a", "b"], ["b"], [], [], ["a", "c"]]


def test_hashtags_and_commas_within_a_tag():
    assert as_tags(pl.Series(["#a #b", "#b"])).names == ["#a", "#b"]
    assert as_tags(pl.Series(["No; Yes, often", "Yes, often"])).names == ["No", "Yes, often"]
    answers = pl.Series(["Radio, Yes, often", "Yes, rarely, Radio", "Yes, often"])
    assert as_tags(answers).names == ["Radio", "Yes, often", "Yes, rarely"]
    assert as_tags(pl.Series(["Tax, health", "Health, tax"])).members.shape == (2, 2)


def test_paths_form_a_tree():
    tags = as_tags(pl.Series(["economy/trade; TCP/IP", "economy / tax/vat", "sport", "sport/golf"]))
    assert dict(zip(tags.names, tags.parents, strict=True)) == {
        "economy": None,
        "sport": None,
        "TCP/IP": None,
        "economy/tax/vat": "economy",
        "economy/trade": "economy",
        "sport/golf": "sport",
    }
    assert held(tags)[1:] == [["economy", "economy/tax/vat"], ["sport"], ["sport", "sport/golf"]]


def test_a_tag_is_tested_beside_its_companions_and_ancestors():
    tags = as_tags(pl.Series(["a;b", "a;b", "a", "b", "c/x", "c/y", "c/y", "d"]))
    companions = {
        name: [tags.names[other] for other in tags.held_equal(tag)]
        for tag, name in enumerate(tags.names)
    }
    assert companions == {"a": ["b"], "b": ["a"], "c": [], "d": [], "c/x": ["c"], "c/y": ["c"]}


def test_only_the_commonest_tags_are_kept():
    with collect_notes() as notes:
        tags = as_tags(pl.Series([f"t{n};t{n % 7 + 500}" for n in range(400)]))
    assert len(tags.names) == MAX_TAGS and "commonest" in notes[0]
    assert np.sum(tags.members.sum(axis=0) > 1) == 7


@pytest.mark.parametrize("cells", [["a", "a"], [None, None], ["", ""], [{"a": 1}]])
def test_fewer_than_two_tags_are_refused(cells):
    with pytest.raises(tw.TermwiseError, match=r"[Tt]ags"):
        as_tags(pl.Series(cells))


@pytest.mark.parametrize(
    "cells, looks_like_tags",
    [
        (["1", "2", "1,2", "2,3"], True),
        (["tax;health", "health;sport", "sport;tax", "tax;sport"], True),
        (["Smith, John", "Smith, Ann", "Jones, Ann"], False),
        (["Yes, often", "Yes, sometimes", "No"], False),
    ],
)
def test_groups_that_look_like_tags_get_a_note(cells, looks_like_tags):
    with collect_notes() as notes:
        note_tags(pl.Series("uses", cells))
    assert bool(notes) == looks_like_tags
