"""The question in words, for the terminal and the report."""

from typing import Any

import polars as pl

from termwise.keyness.along import SIDES
from termwise.keyness.design import Question


def comparison(question: Question, groups: pl.DataFrame, verb: str = "is") -> str:
    """A sentence on what the rows of `Keywords.groups` are compared with."""
    column, near = f" of “{question.by}”" if question.by else "", _near(question)
    name, other = groups.select("group", "compared_with").row(0)
    if question.along:
        each = f", in each group{column}" if groups.height > 2 else ""
        sentence = f"Each word’s rate {verb} followed along “{question.along}”{each}"
    elif question.tags:
        sentence = (
            f"Each tag {verb} compared with documents that lack it but have the same other tags"
        )
    elif question.against:
        sentence = f"The corpus {verb} compared with {question.against}"
    elif _is_near_alone(question, name):
        sentence, near = f"The text{near} {verb} compared with the rest", ""
    elif groups.height <= 2:
        sentence = f"Among the groups{column}, {name} {verb} compared with {other}"
    else:
        rest = "its siblings" if groups["parent"].is_not_null().any() else "all the others"
        sentence = f"Each group{column} {verb} compared with {rest} together"
    return f"{sentence}{near and ','}{near}{_held_equal(question)}."


def heading(question: Question, group: dict[str, Any], underused: bool) -> str:
    """The title of the list of one row of `Keywords.groups`."""
    name, near, held = group["group"], _near(question), _held_equal(question)
    if question.along:
        verb = "fall" if falls(question, name) != underused else "rise"
        among = f" in {_named(question, group['parent'])}" if group["parent"] else ""
        return f"Words that {verb} with {question.along}{among}{near}{held}"
    subject = f"{_named(question, name)} {'avoids' if underused else 'favours'}"
    if _is_near_alone(question, name):
        subject = f"are {'rare' if underused else 'common'}"
    rest = group["compared_with"]
    rest = _named(question, rest) if question.by and not rest.endswith("together") else rest
    return f"Words that {subject}{near}, compared with {rest}{held}"


def falls(question: Question, group: str) -> bool:
    """Whether this group's log ratios are of a fall, and not a rise."""
    return bool(question.along) and group.endswith(SIDES[1])


def per_unit(question: Question) -> str:
    """What a trend's change is for, as in "for each year"."""
    unit = question.per or ""
    return f"step of {unit} in {question.along}" if unit[:1].isdigit() else unit


def _is_near_alone(question: Question, group: str) -> bool:
    return group == f"near {question.near}"


def _named(question: Question, name: str) -> str:
    if question.tags:
        return f"the tag {name}"
    return f"{question.by} = {name}" if question.by else name


def _near(question: Question) -> str:
    return f" near “{question.near}”" if question.near else ""


def _held_equal(question: Question) -> str:
    return f", with {question.adjust} held equal" if question.adjust else ""
