from collections import Counter

import numpy as np
import pytest
from scipy import sparse
from simulated import bursty_counts

import termwise as tw
from termwise.corpus.reading.matrices import check_counts, cut_into_chunks
from termwise.loglog import cells
from termwise.loglog.likelihood import Likelihood


def tally_of(counts, strata, pieces=1):
    packing = cells.Packing.of(counts.shape[1], int(strata.max()) + 1, counts.max())
    keys = []
    for rows in np.array_split(np.arange(len(counts)), pieces):
        [chunk] = cut_into_chunks(check_counts(counts[rows])[0])
        keys.append(packing.keys(chunk, strata[rows]))
    return cells.Tally(packing, [*keys[:-3], cells.Tally(packing, keys[-3:])])


@pytest.fixture(scope="module")
def data():
    counts, lengths = bursty_counts(np.random.default_rng(0), documents=60, words=40)
    distinct, strata, documents = np.unique(lengths, return_inverse=True, return_counts=True)
    likelihood = Likelihood(
        [tally_of(counts, strata).cells(np.arange(40))], distinct * 1.0, documents
    )
    return counts, lengths[:, None], likelihood, np.linspace(-3, -7, 40)


@pytest.mark.parametrize("alpha", [-3, 0.3, 2.5])
def test_gradients_are_equations_7_and_8(data, alpha):
    counts, lengths, likelihood, beta = data
    tail = np.exp(alpha) + 1

    def f(x):  # with equations 5 and 6
        base = x / lengths + np.exp(beta)
        value = base**-tail
        return np.array(
            [value, -value * np.exp(alpha) * np.log(base), -value * tail / base * np.exp(beta)]
        )

    whole, seen = f(0 * counts) - f(0 * counts + lengths + 1), f(counts) - f(counts + 1)
    by_alpha, by_beta = whole[1:] / whole[0] - seen[1:] / seen[0]
    found = likelihood(tail, 1.0, beta + likelihood.centre)
    assert -found.value.sum() == pytest.approx(np.log(whole[0] / seen[0]).sum(), rel=1e-7)
    assert -found.gradient[1].sum() * np.exp(alpha) == pytest.approx(by_alpha.sum(), rel=1e-6)
    assert -found.gradient[0] == pytest.approx(by_beta.sum(axis=0), rel=1e-6, abs=1e-4)


def test_derivatives_match_finite_differences(data):
    counts, lengths, likelihood, beta = data
    point = np.append([2.7, 0.6], beta + 5)

    def value(p):
        log_beta = p[2:] - p[1] * likelihood.centre
        return tw.loglog.logpmf(counts, lengths, np.log(p[0] - 1), log_beta, p[1]).sum()

    def gradient(p):
        found = likelihood(p[0], p[1], p[2:])
        return np.append(found.gradient[1:].sum(axis=1), found.gradient[0])

    def differences(function):
        return (
            np.array([function(point + h) - function(point - h) for h in 1e-4 * np.eye(42)]) / 2e-4
        )

    found = likelihood(point[0], point[1], point[2:])
    shared, border = found.hessian[1:, 1:].sum(axis=2), found.hessian[0, 1:]
    hessian = np.block([[shared, border], [border.T, np.diag(found.hessian[0, 0])]])
    assert gradient(point) == pytest.approx(differences(value), rel=1e-6, abs=1e-4)
    assert hessian == pytest.approx(differences(gradient), rel=1e-4, abs=1e-3)


def test_the_tally_counts_every_cell_however_it_is_fed(monkeypatch):
    monkeypatch.setattr(cells, "_LOOSE_CELLS", (500, 2000))
    counts, _ = bursty_counts(np.random.default_rng(1), documents=200, words=700)
    strata = np.arange(200) % 4 - 1
    tally, found = tally_of(counts, strata, pieces=9), Counter()
    for run in tally.runs(np.arange(0, 700, 3), 100):
        part = tally.cells(run)
        keys = zip(run[part.owners()], part.strata, part.counts, strict=True)
        found.update(dict(zip(keys, part.documents, strict=True)))
    every = zip(*sparse.find(counts), strict=True)
    assert found == Counter((w, strata[d], x) for d, w, x in every if strata[d] >= 0 and w % 3 == 0)
