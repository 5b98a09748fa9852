import pytest

from termwise.columns.groups import as_labels


@pytest.mark.parametrize(
    "names",
    [
        ["January", "April", "September", "December"],
        ["Feb", "May", "Aug"],
        ["Monday", "Wednesday", "Friday"],
        ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"],
        ["April", "Ben", "June", "May"],  # people, so by the alphabet
    ],
)
def test_groups_are_in_their_usual_order(names):
    assert as_labels([*reversed(names), None]).names == names
