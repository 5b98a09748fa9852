import mpmath
import numpy as np
import pytest

from termwise.base.elementary import bounded_exp, log


def test_log_is_exact_to_rounding():
    random = np.random.default_rng(0)
    values = [*10 ** random.uniform(-300, 300, 200), *(1 + random.normal(size=200) * 1e-6), 0.7071]
    expected = [float(mpmath.log(value)) for value in values]
    assert [log(value) for value in values] == pytest.approx(expected, rel=1e-14, abs=0)
    assert log(1.0) == 0


def test_exp_is_close_over_its_whole_range():
    values = np.linspace(-64, 64, 257)
    expected = [float(mpmath.exp(value)) for value in values]
    assert [bounded_exp(value) for value in values] == pytest.approx(expected, rel=1e-10, abs=0)
