"""Corpora in which two sides word the same topics differently."""

import numpy as np
from scipy.optimize import linear_sum_assignment

import termwise as tw


def plant_wording(seed=0, documents=600, length=80, k=4, words=300, boost=4.0):
    """Each topic has 5 words that the left uses more, and 5 that the right does. The sides also
    differ in their topics. Gives the corpus, and sides × topics × words probabilities."""
    random = np.random.default_rng(seed)
    topics = np.tile(random.dirichlet(np.full(words, 0.1), k), (2, 1, 1))
    for topic in range(k):
        chosen = random.permutation(np.argsort(-topics[0, topic])[15:45])[:10]
        topics[0, topic, chosen[:5]] *= boost
        topics[1, topic, chosen[5:]] *= boost
    topics /= topics.sum(axis=2, keepdims=True)
    side = np.arange(documents) % 2
    theta = np.array([random.dirichlet(np.roll(np.linspace(0.2, 0.6, k), one)) for one in side])
    counts = random.multinomial(length, np.einsum("dk,dkw->dw", theta, topics[side]))
    metadata = {"side": np.array(["left", "right"])[side]}
    return tw.Corpus.from_counts(counts, map(str, range(words)), metadata), topics


def true_log_ratios(topics, truth):
    """For each difference that holds, the planted log₂ ratio."""
    order = linear_sum_assignment(-np.sqrt(topics.topic_word) @ np.sqrt(truth[0]).T)[1]
    held = topics.wording().filter("holds")
    side = (held["level"] == "right").cast(int).to_numpy()
    place = order[held["topic"]], held["term"].cast(int)
    return np.log2(truth[side, *place] / truth[1 - side, *place])
