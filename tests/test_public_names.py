"""What users meet: every public name is documented, and library messages name no flag."""

import ast
import inspect
import re
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

import termwise

PACKAGES = ["termwise", "termwise.loglog", "termwise.labels", "termwise.sklearn"]
PUBLIC = [
    f"{package}.{name}"
    for package in PACKAGES
    for name in import_module(package).__all__
    if callable(getattr(import_module(package), name))
]


@pytest.mark.parametrize("path", PUBLIC)
def test_a_public_name_has_an_example_and_explains_its_parameters(path):
    package, _, name = path.rpartition(".")
    thing = getattr(import_module(package), name)
    assert ">>>" in thing.__doc__
    if inspect.isfunction(thing):
        assert "Returns\n" in thing.__doc__
        for parameter in inspect.signature(thing).parameters:
            assert re.search(rf"\b{parameter}\b", thing.__doc__), parameter


@pytest.mark.parametrize("name", ["Keywords", "Labels", "Terms", "Topics"])
def test_results_share_one_shape(name):
    random = np.random.default_rng(0)
    words = [f"word{number}" for number in range(30)]
    texts = [" ".join(random.choice(words, 20)) for _ in range(40)]
    corpus = termwise.Corpus.from_texts(["", *texts], {"side": ["a", *"ab" * 20]})
    result = {
        "Keywords": lambda: termwise.keywords(corpus, "side"),
        "Labels": lambda: termwise.label(random.dirichlet([1] * 30, 2), corpus, vocabulary=words),
        "Terms": lambda: termwise.terms(corpus),
        "Topics": lambda: termwise.fit_topics(corpus, 2),
    }[name]()
    assert isinstance(result, getattr(termwise, name))
    assert "40 documents" in result.summary()
    assert isinstance(result.notes, list)
    assert result.dropped.rows() == [(1, "no text")]
    assert 0 < result.top(2).height < result.table.height
    assert callable(result.plot) and callable(result.report)


def test_the_library_names_arguments_and_not_flags():
    source = Path(termwise.__file__).parent
    exempt = {"wording.py", "mallet.py"}  # the second quotes MALLET's own flags
    flagged = []
    for file in source.rglob("*.py"):
        if file.parent.name != "cli" and file.name not in exempt:
            nodes = list(ast.walk(ast.parse(file.read_text("utf-8"))))
            docstrings = {id(node.value) for node in nodes if isinstance(node, ast.Expr)}
            flagged += [
                f"{file.relative_to(source)}:{node.lineno}"
                for node in nodes
                if isinstance(node, ast.Constant) and id(node) not in docstrings
                if re.search(r"(^|\s)--[a-z]", str(node.value))
            ]
    assert not flagged
