import threading

import pytest

import termwise as tw
from termwise.base.notes import collect_notes, note
from termwise.base.progress import say
from termwise.base.wording import command_line, worded


def test_notes_are_kept_once_and_in_order(capsys):
    with collect_notes(["read"]) as notes:
        for message in ("merged", "read", "dropped", "merged"):
            note(message)
    assert notes == ["read", "merged", "dropped"]
    assert capsys.readouterr().err == ""


def test_a_note_with_no_result_is_shown_as_plain_text(capsys):
    note("Merged \x1b[31mred")
    assert capsys.readouterr().err == "Merged  [31mred\n"


def test_quiet_ends_with_its_block_when_blocks_overlap(capsys):
    entered, may_leave = threading.Event(), threading.Event()

    def other():
        with tw.quiet():
            entered.set()
            may_leave.wait()

    with tw.quiet():
        thread = threading.Thread(target=other)
        thread.start()
        entered.wait()
    may_leave.set()
    thread.join()
    say("heard")
    assert capsys.readouterr().err == "heard\n"


@pytest.mark.parametrize(
    ("argument", "flag"),
    [
        ("`by=`", "--by"),
        ("`min_documents=1`", "--min-documents 1"),
        ("`stem=False`", "--no-stem"),
        ("`drop_missing=True`", "--drop-missing"),
        ("`language='de'`", "--language de"),
        ("`cluster=None`", "--cluster none"),
        ('`where="year > 1990"`', '--where "year > 1990"'),
        ("`k=20`", "-k 20"),
    ],
)
def test_an_argument_becomes_a_flag_on_the_command_line_only(argument, flag):
    assert worded(f"Give {argument}.") == f"Give {argument}."
    with command_line():
        assert worded(f"Give {argument}.") == f"Give {flag}."
