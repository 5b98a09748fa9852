"""The hash table against a dict."""

import numpy as np
import pytest

from termwise.text.numbering import Numbering, repeated_keys


@pytest.mark.parametrize("step", [1, 2**40], ids=["spread", "all in one slot"])
def test_keys_are_numbered_as_first_met_while_the_table_grows(step):
    random, numbering, known = np.random.default_rng(0), Numbering(1), {}
    for size in (0, 1, 3000, 700):
        keys = random.integers(1500, size=size).astype(np.uint64) * np.uint64(step)
        before = len(known)
        expected = [known.setdefault(key, len(known)) for key in keys.tolist()]
        numbers, new = numbering.add(keys)
        assert numbers.tolist() == expected
        assert new.tolist() == [expected.index(number) for number in range(before, len(known))]
    asked = np.arange(1600, dtype=np.uint64) * np.uint64(step)
    assert numbering.find(asked).tolist() == [known.get(key, -1) for key in asked.tolist()]


@pytest.mark.parametrize("size", [0, 1, 2, 5001])
def test_repeated_keys_are_those_that_numpy_counts(size):
    keys = np.random.default_rng(0).integers(2000, size=size).astype(np.uint64)
    distinct, times = np.unique(keys, return_counts=True)
    assert repeated_keys(keys, 3).tolist() == distinct[times >= 3].tolist()
