import numpy as np
import polars as pl
import pytest

import termwise as tw
from termwise.base import limits
from termwise.keyness.examples import choose_documents


@pytest.mark.parametrize("n", [1, 4])
def test_the_different_texts_of_lowest_hash_are_chosen_across_chunks(n, monkeypatch):
    monkeypatch.setattr(limits, "BATCH_BYTES", 400)
    random = np.random.default_rng(0)
    texts = [" ".join(f"w{word}" for word in random.zipf(1.6, 2) % 30) for _ in range(900)]
    columns = {"upper": random.integers(2, size=900), "lower": random.integers(3, size=900)}
    findings = tw.keywords(tw.Corpus.from_texts(texts, columns), ["upper", "lower"])._findings
    corpus, wanted = findings.corpus, findings.rows.select("group", "word").gather_every(2)
    holds, expected = corpus.counts.toarray() > 0, []
    for group, word in wanted.iter_rows():
        own = np.flatnonzero(holds[:, word] & (findings.design.membership == group).any(axis=0))
        first_of_each = np.unique(corpus.hashes[own], return_index=True)[1]
        expected += [(group, word, document) for document in own[first_of_each[:n]]]
    assert choose_documents(corpus, findings.design, wanted, n).rows() == expected
    assert choose_documents(corpus, findings.design, wanted.filter(pl.lit(False)), n).is_empty()
