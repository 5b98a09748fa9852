"""The examples of docs/words.md give the values in their comments."""

import ast
import re
from pathlib import Path

import pytest

import termwise as tw

PAGE = (Path(__file__).parents[2] / "docs" / "words.md").read_text("utf-8")
BLOCKS = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)


@pytest.mark.parametrize("block", BLOCKS, ids=range(len(BLOCKS)))
def test_example(block):
    for package in ("spacy", "en_core_web_sm", "kiwipiepy"):
        if package in block:
            pytest.importorskip(package)
    names = {"tw": tw}
    exec(block, names)
    claims = re.findall(r"(?m)^(\S.*)  # (.*)$", block)
    assert claims
    for expression, value in claims:
        assert eval(expression, names) == ast.literal_eval(value)
