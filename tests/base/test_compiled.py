"""The compile cache, tried on a copy of base/ with a small kernel of its own."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import termwise

KERNEL = """
from termwise.base.compiled import kernel
from termwise.steps import step

@kernel
def after(number):
    return step(number)
"""
STEPS = """
from termwise.base.compiled import helper
from termwise.sizes import SIZE

@helper
def step(number):
    return number + SIZE
"""


@pytest.fixture
def package(tmp_path):
    source, copy = Path(termwise.__file__).parent, tmp_path / "termwise"
    shutil.copytree(source / "base", copy / "base")
    (copy / "__init__.py").write_text("__version__ = '1'")
    (copy / "counting.py").write_text(KERNEL)
    (copy / "steps.py").write_text(STEPS)
    (copy / "sizes.py").write_text("SIZE = 1")
    return copy


def run(package):
    """The kernel's answer, and whether Numba had to compile it."""
    code = (
        "from numba.core import event\n"
        "from termwise.counting import after\n"
        "with event.install_recorder('numba:compile') as compiles:\n"
        "    print(after(10), bool(compiles.buffer))"
    )
    done = subprocess.run(
        [sys.executable, "-B", "-c", code],
        cwd=package.parent,
        env=os.environ | {"NUMBA_CACHE_DIR": str(package.parent / "cache")},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_code_is_reused_until_an_import_or_the_version_changes(package):
    assert [run(package), run(package)] == ["11 True", "11 False"]
    (package / "sizes.py").write_text("SIZE = 2")
    assert run(package) == "12 True"
    (package / "__init__.py").write_text("__version__ = '2'")
    assert run(package) == "12 True"


def test_a_damaged_cache_is_a_miss(package):
    run(package)
    (index,) = package.parent.glob("cache/*/*.nbi")
    index.write_bytes(b"")
    assert run(package) == "11 True"
    (code,) = package.parent.glob("cache/*/*.nbc")
    content = code.read_bytes()
    code.write_bytes(content[:200] + bytes(500) + content[700:])
    assert [run(package), run(package)] == ["11 True", "11 False"]


def test_a_cache_that_cannot_be_written_is_a_miss(package):
    (package.parent / "cache").write_text("a file, where the folder should be")
    assert run(package) == "11 True"
