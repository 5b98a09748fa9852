from itertools import combinations
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import sparse

import termwise as tw
from termwise.labels import blocks


@pytest.fixture(scope="module")
def labels(planted):
    return tw.label(planted.beta, tw.Corpus.from_texts(planted.texts), planted.vocabulary)


def test_the_corpus_is_aligned_by_word(planted, labels):
    assert labels.corpus.vocabulary != planted.vocabulary
    assert planted.found_in(labels, "robust_frex")
    for row in labels.table.iter_rows(named=True):
        column = planted.counts[:, planted.vocabulary.index(row["term"])]
        assert (row["count"], row["documents"]) == (column.sum(), np.count_nonzero(column))
        assert row["top_document_share"] == pytest.approx(column.max() / column.sum())
    shrunk = tw.label(planted.beta, None, planted.vocabulary, planted.counts.sum(axis=0))
    assert labels.top(30, "frex")[:, :5].equals(shrunk.top(30, "frex"))


@pytest.mark.parametrize("own", [False, True])
def test_a_large_corpus_is_read_in_blocks_with_the_same_result(planted, monkeypatch, own):
    monkeypatch.setattr("termwise.base.limits.BATCH_BYTES", 5_000)
    corpus = tw.Corpus.from_texts(planted.texts)
    topics = tw.fit_topics(corpus, 3, refits=0, min_documents=20)
    model = topics if own else np.ones((3, len(corpus.vocabulary))) + corpus.counts[:3].toarray()
    whole = tw.label(model, corpus)
    monkeypatch.setattr(blocks, "BLOCK_CELLS", 300)
    assert len(list(blocks.count_blocks(corpus, corpus.rules, corpus.terms, corpus.keys))) > 3
    monkeypatch.setattr(tw.Corpus, "counts_for", None)
    streamed = tw.label(model, corpus)
    assert_frame_equal(streamed.quality, whole.quality, rel_tol=1e-4)
    assert streamed.words("robust_frex", 5) == whole.words("robust_frex", 5)
    assert streamed.top(20, "frex").equals(whole.top(20, "frex"))


def test_every_form_of_corpus_gives_the_same_labels(planted, labels, tmp_path):
    frame = pl.DataFrame({"text": planted.texts})
    frame.write_csv(tmp_path / "texts.csv")
    pairs = [[(w, row[w]) for w in np.flatnonzero(row)] for row in planted.counts]
    forms = [planted.texts, planted.tokens, pairs, sparse.csr_array(planted.counts), frame]
    by_name = pl.DataFrame(planted.counts, planted.vocabulary, orient="row")[:, ::-1]
    for corpus in [*forms, by_name, tmp_path / "texts.csv"]:
        assert tw.label(planted.beta, corpus, planted.vocabulary).table.equals(labels.table)
    capitals = tw.label(planted.beta, planted.texts, [w.title() for w in planted.vocabulary])
    assert capitals.table.drop("term").equals(labels.table.drop("term"))


def test_neither_threads_nor_row_order_change_a_label(planted):
    counts = np.vstack([planted.counts] * 8)
    with tw.threads(1):
        first = tw.label(planted.beta, counts, planted.vocabulary)
    with tw.threads(3):
        second = tw.label(planted.beta, counts, planted.vocabulary)
    assert first.table.equals(second.table)
    assert first.quality.equals(second.quality)
    backwards = tw.label(planted.beta, counts[::-1], planted.vocabulary)
    assert backwards.table["term"].equals(first.table["term"])


def test_shares_are_recovered(planted, labels):
    assert np.abs(labels.document_topic - planted.theta).mean() < 0.04
    assert labels.quality["share"].to_list() == pytest.approx(planted.theta.mean(axis=0), abs=0.01)


def test_npmi_by_its_definition(planted, labels):
    holds = planted.counts > 0
    for topic, words in labels.words("prob", 10).items():
        values = []
        for first, second in combinations(map(planted.vocabulary.index, words), 2):
            joint = (holds[:, first] & holds[:, second]).mean()
            ratio = joint / holds[:, first].mean() / holds[:, second].mean()
            values.append(np.log(ratio) / -np.log(joint))
        assert labels.quality["npmi"][topic] == pytest.approx(np.mean(values))


def test_npmi_at_its_ends_and_effective_documents():
    matrix = [[1, 1, 0, 0], [0, 0, 1, 1]]
    counts = np.array([[2, 2, 9, 0], [2, 2, 0, 1], [2, 2, 0, 0], [2, 2, 0, 0]])
    quality = tw.label(matrix, counts, list("abcd")).quality
    assert quality["npmi"].to_list() == [1, -1]
    assert quality["effective_documents"].to_list() == pytest.approx([4, 10**2 / (81 + 1)])


def test_a_burst_leads_frex_but_not_robust_frex(planted):
    counts = np.pad(planted.counts, [(0, 0), (0, 1)])
    counts[np.flatnonzero(planted.theme_of == 0)[:2], -1] = [900, 1]
    matrix = [counts[planted.theme_of == k].sum(axis=0) for k in range(3)]
    labels = tw.label(matrix, counts, [*planted.vocabulary, "zzyzx"])
    assert labels.words("frex")[0][0] == "zzyzx"
    assert "zzyzx" not in labels.words("robust_frex")[0]
    assert "zzyzx*" in repr(labels)
    assert (
        labels.quality["effective_documents"][0]
        < 12
        < 40
        < labels.quality["effective_documents"][1]
    )


def test_robust_frex_on_real_text(shared):
    from sklearn.decomposition import LatentDirichletAllocation

    posts = pl.read_parquet(shared / "data/newsgroups.parquet").sample(1200, seed=0)
    corpus = tw.Corpus.from_frame(posts, "text")
    model = LatentDirichletAllocation(20, max_iter=3, random_state=0).fit(corpus.counts)
    bursts = tw.label(model, corpus).top(10).filter(pl.col("top_document_share") >= 0.5)
    assert (
        3 * bursts.filter(measure="robust_frex").height <= bursts.filter(measure="frex").height > 9
    )


def test_representative_documents_keep_their_rows_ids_and_texts(planted):
    texts = [None, *planted.texts[:70], "", *planted.texts[70:]]
    frame = pl.DataFrame({"key": [f"d{row}" for row in range(1, 153)], "text": texts})
    corpus = tw.Corpus.from_frame(frame, "text", id="key")
    with_gaps = np.insert(planted.theta, [0, 70], 1 / 3, axis=0)
    for shares in (planted.theta, with_gaps):
        labels = tw.label(planted.beta, corpus, planted.vocabulary, document_topic=shares)
        best = labels.documents(4, topics=1)
        assert best["row"].to_list() == list(np.argsort(-with_gaps[:, 1])[:4] + 1)
        assert best["id"].to_list() == [f"d{row}" for row in best["row"]]
        assert best["text"].to_list() == [texts[row - 1] for row in best["row"]]
    assert labels.documents(1000).height == 3 * 150
    with pytest.raises(tw.TermwiseError, match="149 rows for 152 documents"):
        tw.label(planted.beta, corpus, planted.vocabulary, document_topic=planted.theta[1:])


def test_a_models_own_shares_serve_only_its_own_documents(planted):
    model = SimpleNamespace(
        topic_word=planted.beta, vocabulary=planted.vocabulary, theta=planted.theta
    )
    np.testing.assert_allclose(tw.label(model, planted.texts).document_topic, planted.theta)
    for rows in (slice(None, None, -1), slice(40)):
        labels = tw.label(model, planted.texts[rows])
        assert np.array_equal(labels.document_topic.argmax(axis=1), planted.theme_of[rows])
        assert "estimated" in repr(labels)


def test_a_missing_word_is_noted_and_does_not_look_coherent(planted):
    texts = [text.replace("cedar", "") for text in planted.texts]
    labels = tw.label(planted.beta, texts, planted.vocabulary)
    assert "lacks 1 of the model's 27 words" in repr(labels)
    assert labels.top(10, "prob", 0).filter(term="cedar")[0, 5:].row(0) == (0, 0, None)
    assert "cedar" not in labels.words("lift", 30)[0] + labels.words("robust_frex", 30)[0]
    without = tw.label(planted.beta * (np.arange(27) != 7), texts, planted.vocabulary)
    assert labels.quality["semantic_coherence"].equals(without.quality["semantic_coherence"])


@pytest.mark.parametrize(
    ("corpus", "message"),
    [
        (["oak elm and other words", "cod and more words"], "overlap poorly.*lacks 'iron'"),
        (["nothing alike", "nothing else"], "only 0%"),
        (np.ones((5, 4), int), "27 words, but the matrix has 4"),
        ([[(99, 1)], [(0, 1)]], "model's vocabulary"),
        (7, "corpus must be"),
    ],
)
def test_a_wrong_corpus(planted, corpus, message):
    with pytest.raises(tw.TermwiseError, match=message):
        tw.label(planted.beta, corpus, planted.vocabulary)


def test_shares_in_another_pandas_order_are_refused(planted):
    pd = pytest.importorskip("pandas")
    texts, shares = pd.Series(planted.texts), pd.DataFrame(np.eye(3)[planted.theme_of])
    weights = shares.to_numpy().T @ planted.counts
    for corpus in texts, texts.to_frame("text"), tw.Corpus.from_texts(texts):
        labels = tw.label(weights, corpus, planted.vocabulary, document_topic=shares)
        np.testing.assert_array_equal(labels.document_topic, shares)
        with pytest.raises(tw.TermwiseError, match="another order"):
            tw.label(weights, corpus, planted.vocabulary, document_topic=shares[::-1])


def test_copies_are_shown_once(planted):
    counts = np.repeat(planted.counts, 40, axis=0)
    corpus = tw.Corpus.from_counts(counts, planted.vocabulary)
    shown = tw.label(planted.beta, corpus).documents(3)
    once = tw.label(planted.beta, tw.Corpus.from_counts(planted.counts, planted.vocabulary))
    assert (shown["document"] // 40).equals(once.documents(3)["document"])


@pytest.mark.parametrize("make", [list, tw.Corpus.from_texts])
def test_another_librarys_model_sees_the_texts_as_they_were(planted, make):
    footer = "share this story on digg stumble newsvine reddit permalink &amp; more http://bit.ly/x"
    texts = [f"{text}. {footer}" for text in planted.texts] + planted.texts[:1] * 3
    words = [*planted.vocabulary, "digg", "ly", "amp"]
    weights = np.zeros((4, len(words)))
    weights[:3, :-3], weights[3, -3:] = planted.beta, 1
    labels = tw.label(weights, make(texts), words)
    assert labels.top(3, "prob", 3)["documents"].to_list() == [150] * 3
    assert len(labels.document_topic) == 153


def test_a_model_of_a_corpuss_own_counts_sees_that_corpus(planted):
    corpus = tw.Corpus.from_texts(planted.texts + planted.texts[:20])
    weights = np.eye(3)[planted.theme_of].T @ planted.counts
    order = [planted.vocabulary.index(word) for word in corpus.vocabulary]
    assert tw.label(weights[:, order], corpus).corpus is corpus
