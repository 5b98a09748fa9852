"""Every adapter, on real objects of the real library. Each skips where that is not installed."""

import os
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import NMF, LatentDirichletAllocation, MiniBatchNMF, TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import ComplementNB, MultinomialNB
from sklearn.pipeline import make_pipeline

import termwise as tw

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def lda(**options):
    return LatentDirichletAllocation(3, random_state=0, **options)


def assert_counts(labels, planted):
    truth = dict(zip(planted.vocabulary, planted.counts.sum(axis=0), strict=True))
    assert dict(zip(labels.vocabulary, labels.word_counts, strict=True)) == truth


def assert_probabilities(labels, topic, pairs):
    ours = dict(labels.top(100, "prob", topic)["term", "value"].rows())
    assert [ours[word] for word, _ in pairs] == pytest.approx([p for _, p in pairs], rel=1e-4)


def test_sklearn_lda(planted):
    vectoriser = CountVectorizer()
    counts = vectoriser.fit_transform(planted.texts)
    model = lda().fit(counts)
    labels = tw.label(model, vocabulary=vectoriser)
    assert planted.found_in(labels)
    assert_counts(labels, planted)
    assert tw.label(model, vocabulary=vectoriser.vocabulary_).table.equals(labels.table)
    shares = tw.label(model, counts, vectoriser).document_topic
    assert np.abs(shares - model.transform(counts)).mean() < 0.02


def test_sklearn_fitted_to_a_corpus_or_a_frame(planted):
    corpus = tw.Corpus.from_texts(planted.texts)
    assert planted.found_in(tw.label(lda(max_iter=5).fit(corpus.counts), corpus))
    frame = pd.DataFrame(planted.counts, columns=planted.vocabulary)
    assert planted.found_in(tw.label(NMF(3, init="nndsvd").fit(frame)))


@pytest.mark.parametrize(
    "steps",
    [
        [TfidfVectorizer(), lda()],
        [TfidfVectorizer(), NMF(3, init="nndsvd")],
        [CountVectorizer(), MiniBatchNMF(3, init="nndsvda"), LogisticRegression()],
        [TfidfVectorizer(), SelectKBest(chi2, k=20), MultinomialNB()],
    ],
)
def test_sklearn_pipelines(planted, steps):
    labels = tw.label(make_pipeline(*steps).fit(planted.texts, planted.theme_of))
    assert planted.found_in(labels)
    assert labels.word_counts is None


def test_a_pipeline_cuts_texts_its_own_way(planted):
    pipeline = make_pipeline(CountVectorizer(ngram_range=(2, 2)), NMF(3, init="nndsvd"))
    labels = tw.label(pipeline.fit(planted.texts), ["", *planted.texts])
    assert np.array_equal(labels.word_counts, pipeline[0].transform(planted.texts).sum(axis=0).A1)
    best = labels.documents(1).row(0, named=True)
    assert best["text"] == planted.texts[best["row"] - 2]


def test_naive_bayes_in_a_search_names_its_classes(planted):
    columns = ColumnTransformer([("words", CountVectorizer(), "text")])
    search = GridSearchCV(
        make_pipeline(columns, MultinomialNB()), {"multinomialnb__alpha": [1]}, cv=2
    )
    classes = np.array(["trees", "fish", "metal"])[planted.theme_of]
    labels = tw.label(search.fit(pd.DataFrame({"text": planted.texts}), classes))
    assert labels.names == {0: "fish", 1: "metal", 2: "trees"}
    assert set(labels.words("frex", 8)[0]) == set(planted.themes[1])
    assert_counts(labels, planted)


def test_a_dead_sklearn_topic(planted):
    model = LatentDirichletAllocation(12, max_iter=15, random_state=0).fit(planted.counts[:12])
    unused = np.flatnonzero(model.components_.max(axis=1) < 0.1).tolist()
    quality = tw.label(model, vocabulary=planted.vocabulary).quality
    assert quality.filter("dead")["topic"].to_list() == unused != []


def test_sklearn_refusals(planted):
    for model, message in [
        (lda(), "not fitted"),
        (make_pipeline(CountVectorizer(), lda()), "not fitted"),
        (LatentDirichletAllocation, "is a class"),
        (ComplementNB().fit(planted.counts, planted.theme_of), "no distribution"),
        (TruncatedSVD(3).fit(planted.counts), "TruncatedSVD has no topics"),
        (MultinomialNB().fit(planted.counts, planted.theme_of), "vocabulary="),
    ]:
        with pytest.raises(tw.TermwiseError, match=message):
            tw.label(model)


@pytest.fixture
def gensim(planted):
    library = pytest.importorskip("gensim")
    words = library.corpora.Dictionary(planted.tokens)
    return library.models, words, [words.doc2bow(tokens) for tokens in planted.tokens]


def test_gensim_lda(planted, gensim):
    models, words, bags = gensim
    model = models.LdaModel(bags, 3, words, passes=5, random_state=1)
    labels = tw.label(model)
    assert planted.found_in(labels)
    assert_counts(labels, planted)
    assert_probabilities(labels, 1, model.show_topic(1))
    model.id2word = dict(words)
    assert tw.label(model).word_counts is None
    assert_counts(tw.label(model, bags), planted)


def test_gensim_nmf_and_hdp(planted, gensim):
    models, words, bags = gensim
    assert planted.found_in(tw.label(models.Nmf(bags, 3, words, passes=3, random_state=0)))
    padded = type(words)([*planted.tokens, [f"rare{number}" for number in range(3000)]])
    bags = [padded.doc2bow(tokens) for tokens in planted.tokens]
    model = models.HdpModel(bags, padded, max_chunks=10, random_state=0)
    dead, use = tw.label(model).quality["dead"].to_numpy(), model.inference(bags).sum(axis=0)
    assert dead.sum() > 100
    assert use[dead].sum() < 0.1 * use.sum()


def test_gensim_refusals(gensim):
    models, words, bags = gensim
    for model, message in [
        (models.LdaModel(num_topics=3, id2word=words), "not fitted"),
        (models.HdpModel(None, words), "not fitted"),
        (models.Nmf(num_topics=3, id2word=words), "not fitted"),
        (models.LsiModel(bags, 3, words), "negative"),
        (models.LdaModel(bags, 3), "vocabulary="),
        (words, "Cannot find topics"),
    ]:
        with pytest.raises(tw.TermwiseError, match=message):
            tw.label(model)


def train_tomotopy(planted, kind, **options):
    model = getattr(pytest.importorskip("tomotopy"), kind)(seed=1, min_cf=2, **options)
    for tokens in [[*planted.tokens[0], "once"], *planted.tokens[1:]]:
        model.add_doc(tokens)
    with pytest.raises(tw.TermwiseError, match="not fitted"):
        tw.label(model)
    model.train(60, workers=1)
    return model


@pytest.mark.parametrize(
    ("kind", "options", "size"),
    [
        ("LDAModel", {"k": 3}, 3),
        ("CTModel", {"k": 3}, 3),
        ("PAModel", {"k1": 2, "k2": 4}, 4),
        ("HPAModel", {"k1": 2, "k2": 4}, 7),
        ("MGLDAModel", {}, 2),
    ],
)
def test_tomotopy(planted, kind, options, size):
    model = train_tomotopy(planted, kind, **options)
    labels = tw.label(model, planted.tokens)
    assert len(model.vocabs) > len(labels.vocabulary)
    assert labels.topics == list(range(size))
    assert_counts(labels, planted)
    assert_probabilities(labels, size - 1, model.get_topic_words(size - 1))


@pytest.mark.parametrize(("kind", "options"), [("HDPModel", {"initial_k": 12}), ("HLDAModel", {})])
def test_tomotopy_topics_that_are_not_live(planted, kind, options):
    model = train_tomotopy(planted, kind, **options)
    labels = tw.label(model)
    live = [topic for topic in range(model.k) if model.is_live_topic(topic)]
    assert len(live) < model.k
    assert labels.table["topic"].unique().sort().to_list() == live
    assert_probabilities(labels, live[-1], model.get_topic_words(live[-1]))


@pytest.mark.parametrize("kind", ["LDA", "NMF", "CTM"])
def test_topica(planted, kind):
    topica = pytest.importorskip("topica")
    corpus, model = topica.Corpus.from_documents(planted.tokens), getattr(topica, kind)(3)
    with pytest.raises(tw.TermwiseError, match="not fitted"):
        tw.label(model)
    model.fit(corpus, iters=60)
    labels = tw.label(model, corpus)
    assert planted.found_in(labels)
    assert_counts(labels, planted)
    np.testing.assert_allclose(labels.document_topic, model.doc_topic, atol=1e-6)
    assert labels.names == {}


def test_topicas_files(planted, tmp_path):
    model = pytest.importorskip("topica").LDA(3)
    model.fit(planted.tokens, iters=60)
    model.save_topic_word(str(tmp_path / "words.tsv"))
    model.save_state(str(tmp_path / "state.gz"))
    assert tw.label(tmp_path / "words.tsv").words("prob") == tw.label(model).words("prob")
    assert_counts(tw.label(tmp_path / "state.gz"), planted)


@pytest.mark.parametrize("outliers", [0, 10])
def test_bertopic(planted, outliers):
    bertopic = pytest.importorskip("bertopic")
    from bertopic.dimensionality import BaseDimensionalityReduction

    texts = planted.texts + ["said many thing"] * outliers
    rng = np.random.default_rng(0)
    near = np.eye(3)[planted.theme_of] + rng.normal(0, 0.01, (150, 3))
    embeddings = np.vstack([near, rng.normal(0, 90, (outliers, 3))])
    model = bertopic.BERTopic(umap_model=BaseDimensionalityReduction(), min_topic_size=20)
    with pytest.raises(tw.TermwiseError, match="not fitted"):
        tw.label(model, texts)
    topics = np.array(model.fit(texts, embeddings).topics_)
    assert (-1 in topics) == bool(outliers)
    model.set_topic_labels({1: "Mine"})

    for corpus in (texts, tw.Corpus.from_texts(texts)):
        labels = tw.label(model, corpus)
        assert (labels.topics, labels.names[1]) == ([0, 1, 2], "Mine")
        for topic in labels.topics:
            counts = planted.counts[topics[:150] == topic].sum(axis=0)
            pairs = [
                pair
                for pair in zip(planted.vocabulary, counts / counts.sum(), strict=True)
                if pair[1]
            ]
            assert_probabilities(labels, topic, pairs)
            assert set(topics[labels.documents(5, topic)["row"] - 1]) == {topic}
    for corpus, message in [(None, "corpus=docs"), (texts[1:], "1.0 rows for 1.9 documents")]:
        with pytest.raises(tw.TermwiseError, match=message):
            tw.label(model, corpus)


def test_bertopic_words_with_punctuation_are_counted_as_it_does(planted):
    bertopic = pytest.importorskip("bertopic")
    from bertopic.dimensionality import BaseDimensionalityReduction

    texts = [
        text + " covid-19 don't" * int(theme == 0)
        for text, theme in zip(planted.texts, planted.theme_of, strict=True)
    ]
    near = np.eye(3)[planted.theme_of] + np.random.default_rng(0).normal(0, 0.01, (150, 3))
    model = bertopic.BERTopic(umap_model=BaseDimensionalityReduction(), min_topic_size=20)
    model.fit(texts, near)
    for corpus in (texts, tw.Corpus.from_texts(texts), tw.Corpus.from_texts(texts, language="en")):
        counts = dict(tw.label(model, corpus).table["term", "count"].rows())
        assert counts["covid19"] == counts["dont"] == np.sum(planted.theme_of == 0)


def test_bertopic_on_real_text_refuses_shuffled_documents(shared):
    bertopic = pytest.importorskip("bertopic")
    import polars as pl

    texts = pl.read_parquet(shared / "data/banking77.parquet")["text"].sample(600, seed=0).to_list()
    model = bertopic.BERTopic(embedding_model="sentence-transformers/all-MiniLM-L6-v2").fit(texts)
    labels = tw.label(model, texts)
    for topic, words in labels.words("score", 10).items():
        assert set(words) & {word for word, _ in model.get_topic(topic)}
    with pytest.raises(tw.TermwiseError, match="same order"):
        tw.label(model, texts[::-1])


def test_mallet(planted, tmp_path):
    mallet = shutil.which(os.environ.get("MALLET", "mallet"))
    if mallet is None:
        pytest.skip("needs MALLET: put it on PATH, or set MALLET to its launcher")
    lines = [f"d{row}\tx\t{text}\n" for row, text in enumerate(planted.texts)]
    (tmp_path / "texts.txt").write_text("".join(lines))
    for command in (
        "import-file --input texts.txt --output texts.mallet --keep-sequence",
        "train-topics --input texts.mallet --num-topics 3 --num-iterations 100 --random-seed 1 "
        "--topic-word-weights-file weights.txt --word-topic-counts-file counts.txt "
        "--output-state state.gz --output-doc-topics shares.txt",
    ):
        subprocess.run([mallet, *command.split()], cwd=tmp_path, check=True, capture_output=True)
    state = tw.label(tmp_path / "state.gz", planted.texts)
    assert planted.found_in(state)
    shares = np.loadtxt(tmp_path / "shares.txt", usecols=[2, 3, 4])
    np.testing.assert_allclose(state.document_topic, shares)
    for name in ("weights.txt", "counts.txt"):
        labels = tw.label(tmp_path / name)
        assert_counts(labels, planted)
        assert labels.words("frex", 27) == state.words("frex", 27)


@pytest.mark.parametrize(("kind", "options"), [("LDAModel", {"k": 3}), ("HDPModel", {})])
def test_tomotopy_saved_without_its_documents(planted, kind, options):
    model = train_tomotopy(planted, kind, **options)
    labels = tw.label(type(model).loads(model.saves(full=False)))
    assert labels.table.equals(tw.label(model).table)
    assert labels.quality["share"].is_null().all()


def test_a_vectoriser_given_as_the_vocabulary_cuts_the_texts(planted):
    text = pytest.importorskip("sklearn.feature_extraction.text")
    texts = [f"{one} http://nyti.ms/{row}" for row, one in enumerate(planted.texts)]
    vectoriser = text.CountVectorizer(ngram_range=(1, 2), min_df=5)
    counts = vectoriser.fit_transform(texts)
    weights = np.eye(3)[planted.theme_of].T @ counts
    for corpus in texts, tw.Corpus.from_texts(texts):
        labels = tw.label(weights, corpus, vectoriser)
        np.testing.assert_array_equal(labels.word_counts, counts.sum(axis=0).A1)
    words = text.CountVectorizer().fit(planted.texts)
    weights = np.eye(3)[planted.theme_of].T @ words.transform(planted.texts)
    assert planted.found_in(tw.label(weights, planted.tokens, words))
