"""Every command on the manual's page of questions runs."""

import json
import re
import shlex
from pathlib import Path

import numpy as np
import polars as pl
import pytest

PAGE = Path(__file__).parents[2] / "docs" / "questions.md"
THEMES = {
    "Green": ["climate", "forest", "river", "energy", "wind", "solar"],
    "Labour": ["nurse", "hospital", "wage", "union", "worker", "pension"],
    "Tory": ["tax", "business", "market", "trade", "growth", "budget"],
}
FILLER = [f"word{letter}" for letter in "abcdefghijklmnopqrst"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("questions"), np.random.default_rng(0)
    parties = list(THEMES) * 60

    def text(theme):
        return " ".join(random.choice(theme * 3 + FILLER, 30))

    posts = {
        "text": [text(THEMES[party]) for party in parties],
        "party": parties,
        "author": [f"a{number % 30}" for number in range(180)],
        "year": random.integers(2010, 2021, 180),
        "region": random.choice(["north", "south"], 180),
        "tags": random.choice(["work", "work;land", "land;money", "money"], 180),
    }
    pl.DataFrame(posts).write_csv(folder / "posts.csv")
    pl.DataFrame({"text": [text([]) for _ in range(60)]}).write_csv(folder / "reference.csv")
    (folder / "lists.json").write_text(json.dumps(THEMES))
    return folder


@pytest.mark.parametrize("command", re.findall(r"`termwise (.*?)`", PAGE.read_text("utf-8")))
def test_a_command_runs(command, cli, folder, monkeypatch):
    monkeypatch.chdir(folder)
    done = cli(*shlex.split(command))
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("\n") > 3
