import numpy as np
import pytest

import termwise as tw


def test_planted_topics_and_effects_survive(fitted):
    checked = fitted.check(samples=3, shuffles=200)
    assert checked.ks == (3, 5) and checked.table["samples"].to_list() == [1] * 4
    assert checked.table["more"].sum() >= 3 and not checked.table["fewer"].all()
    clearest = checked.effects.sort("q_value").row(0, named=True)
    assert clearest["samples"] == 1 and clearest["covariate"] == "arm[treated]"
    assert checked.shuffles["covariate"].to_list() == ["arm", "x"]
    assert 0 < checked.shuffles["finds"].mean() < 0.07
    assert "Does each effect come back?" in repr(checked)
    assert fitted.effects().drop_nulls("q_value")["stable"].all()


def test_topics_of_pure_noise_do_not_come_back():
    counts = np.random.default_rng(0).poisson(40 * np.full(400, 1 / 400), (150, 400))
    corpus = tw.Corpus.from_counts(counts, map(str, range(400)), {"g": [0, 1] * 75})
    topics = tw.fit_topics(corpus, 6, "g")
    assert topics.check(samples=3, shuffles=1).table["samples"].mean() < 0.5
    assert topics.quality["stability"].mean() < 0.5 and not topics.effects()["stable"].all()
    assert "often did not" in repr(topics)


def test_the_shuffles_do_not_depend_on_the_order_of_the_rows():
    random = np.random.default_rng(0)
    counts, covariate = random.poisson(2, (60, 30)), random.normal(size=60)

    def finds(order):
        corpus = tw.Corpus.from_counts(counts[order], map(str, range(30)), {"x": covariate[order]})
        return tw.fit_topics(corpus, 2, "x", refits=0).check(1, 1000).shuffles["finds"].item()

    assert finds(np.arange(60)) == finds(random.permutation(60)) > 0


def test_a_saved_model_is_checked_once_it_has_its_documents(planted, fitted, tmp_path):
    fitted.save(tmp_path / "model.termwise")
    opened = tw.load(tmp_path / "model.termwise")
    with pytest.raises(tw.TermwiseError, match="needs the documents"):
        opened.check()
    whole = opened.with_corpus(planted.corpus)
    assert whole.check(1, 5).effects.equals(fitted.check(1, 5).effects)
    assert whole.effects(cluster="site").equals(fitted.effects(cluster="site"))
    backwards = tw.Corpus.from_counts(planted.corpus.counts[::-1], planted.corpus.vocabulary)
    with pytest.raises(tw.TermwiseError, match="not the documents"):
        opened.with_corpus(backwards)
