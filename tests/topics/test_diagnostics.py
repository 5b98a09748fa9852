import numpy as np
import pytest
from scipy import sparse

import termwise as tw
from termwise.topics.diagnostics import residual_dispersion


def test_dispersion_is_that_of_r_stm():
    """The figures are those of `checkResiduals` in stm 1.3.7, for these counts, θ and topics."""
    documents, words = np.arange(1, 31), np.arange(1, 13)
    counts = sparse.csr_matrix((np.outer(documents, words) + words // 2) % 5)
    theta = np.column_stack([documents / 31, 1 - documents / 31])
    topics = np.array([[words / 78, words[::-1] / 78]])
    found = residual_dispersion(counts, theta, topics, np.zeros(30, int))
    assert found == pytest.approx((1.7313799934, 8.21275556462e-14, 296), rel=1e-9)


def test_too_few_topics_leave_more_dispersion(planted, fitted):
    too_few = tw.fit_topics(planted.corpus, 2, refits=0).dispersion()
    assert too_few.dispersion > 1.1 * fitted.dispersion().dispersion and too_few.p_value < 1e-6


def test_the_preview_of_pruning_is_what_a_fit_removes():
    random = np.random.default_rng(0)
    texts = ["the " + " ".join(f"w{word}" for word in random.zipf(1.3, 3)) for _ in range(300)]
    corpus = tw.Corpus.from_texts(texts, language="en", min_documents=1)
    preview = tw.preview_pruning(corpus, [1, 5])
    topics = tw.fit_topics(corpus, 2, min_documents=5, refits=0, tolerance=1e-2)
    kept, words = len(topics.vocabulary), 900 - topics.word_counts.sum()
    assert preview.row(1) == (5, kept, len(corpus.terms) - kept, words, 300 - len(topics.rows))
    assert preview.row(0)[2:] == (0, 0, 0) and len(topics.rows) < 300
