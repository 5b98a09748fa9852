import numpy as np
import pandas as pd
import pytest

import termwise as tw

TEXTS = pd.Series([" ".join(np.random.default_rng(n).choice(list("efgh"), 9)) for n in range(16)])


def fit(prevalence, texts=TEXTS, **options):
    corpus = tw.Corpus.from_texts(texts, **options)
    return tw.fit_topics(corpus, 2, prevalence, keep_stop_words=True, tolerance=1e-2)


def test_passages_take_the_covariates_of_their_own_text():
    texts = ["", "e f g h e f g g", "e e f h", "g h h f"]
    topics = fit({"x": [1.0, 2.0, 3.0, 4.0]}, texts, segment=4)
    assert topics.covariates["x"].to_list() == [2, 2, 3, 4]


def test_pandas_rows_in_another_order_are_refused():
    arm = pd.Series(["a", "b"] * 8)
    topics = fit({"arm": arm})
    for call in (
        lambda: fit({"arm": arm[::-1]}),
        lambda: topics.effects(cluster=arm[::-1]),
        lambda: topics.predict("arm", cluster=arm[::-1]),
        lambda: topics.transform(tw.Corpus.from_texts(TEXTS), arm[::-1].to_frame("arm")),
    ):
        with pytest.raises(tw.TermwiseError, match="another order"):
            call()


def test_a_declared_factor_keeps_its_order_and_reference():
    doses = pd.Categorical([1, 2, 3, 9] * 4)
    assert fit({"dose": doses}).design.names[1:] == ("dose[2]", "dose[3]", "dose[9]")
    arms = ["control", "arm A", "arm B"]
    metadata = pd.DataFrame({"arm": pd.Categorical(arms * 5 + arms[:1], arms)})
    assert fit("arm", metadata=metadata).design.names[1:] == ("arm[arm A]", "arm[arm B]")
