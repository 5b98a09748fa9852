import numpy as np
import polars as pl
import pytest
from scipy import sparse

import termwise as tw
from termwise.topics.choose import _best, hold_out, log_likelihoods
from termwise.topics.data import shuffled_ranks


def test_the_planted_k_predicts_best(planted):
    choice = tw.choose_k(planted.corpus, [12, 2, 4, 3], "arm")
    table = choice.table
    assert table["k"].to_list() == [2, 3, 4, 12] and choice.best == 4
    assert (table["behind_best"][:2] > 5 * table["std_error"][:2]).all()
    assert choice.by_topic.height == 21 and table["semantic_coherence"].max() < 0
    assert "K = 4 predicts" in repr(choice) and "was tried" not in repr(choice)
    assert table["stability"][2] == 1 > table["stability"][3]

    # The best model is close to knowing each document's true shares and topics.
    order = np.argsort(shuffled_ranks(planted.corpus.hashes, 0))
    _, unseen = hold_out(planted.corpus.counts[order].sorted_indices(), 0.2, 0)
    truth = log_likelihoods(unseen, planted.theta[order], planted.topics.T).sum() / unseen.sum()
    assert truth - 0.1 < table["held_out"][2] < truth


def test_the_order_of_the_rows_does_not_matter(planted):
    corpus = planted.corpus
    backwards = tw.Corpus.from_counts(corpus.counts[::-1], corpus.vocabulary)
    first, second = (tw.choose_k(one, [3], refits=0).table for one in (corpus, backwards))
    assert first["held_out"][0] == pytest.approx(second["held_out"][0], abs=1e-4)


def test_a_best_k_at_the_edge_is_noted(planted):
    assert "largest that was tried" in tw.choose_k(planted.corpus, [2, 3], refits=0).notes[-1]
    assert "smallest that was tried" in tw.choose_k(planted.corpus, [4, 12], refits=0).notes[-1]


@pytest.mark.parametrize(
    ("stability", "best"), [([1, 0.9, 0.3], 20), ([1, 1, 0.85], 30), ([0.4, 0.35, 0.2], 20)]
)
def test_an_unstable_k_is_not_the_best(stability, best):
    table = pl.DataFrame(
        {"k": [10, 20, 30], "behind_best": [2, 1, 0], "stability": stability}, strict=False
    )
    assert _best(table) == best


def test_holding_out_leaves_every_document_and_term_something():
    counts = sparse.csr_matrix(np.random.default_rng(0).poisson(0.01, (300, 300)).astype(np.int32))
    seen, unseen = hold_out(counts, 1.0, 0)
    assert unseen.sum() > 0.25 * counts.sum() and (seen + unseen != counts).nnz == 0
    for axis in (0, 1):
        np.testing.assert_array_equal(seen.getnnz(axis) > 0, counts.getnnz(axis) > 0)


def test_log_likelihoods_follow_their_formula():
    counts, theta = sparse.csr_matrix([[2, 1], [0, 0]]), np.array([[0.5, 0.5], [1, 0]])
    found = log_likelihoods(counts, theta, np.array([[0.9, 0.3], [0.1, 0.7]]))
    np.testing.assert_allclose(found, [2 * np.log(0.6) + np.log(0.4), 0])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": []}, "must list"),
        ({"k": [4, 1]}, "2 or more"),
        ({"k": [4], "held_out": 0}, "too few words"),
    ],
)
def test_bad_settings_are_named(planted, options, message):
    with pytest.raises(tw.TermwiseError, match=message):
        tw.choose_k(planted.corpus, **options)
