"""Fits that stream from disk, or run on Dask, against the same fits in memory."""

import os
import signal
import time
from functools import partial

import numpy as np
import polars as pl
import pytest
from topics.planted import plant

import termwise as tw
from termwise.base import limits
from termwise.topics import blocks


def write_posts(folder, length):
    corpus = plant(documents=300, length=length).corpus
    words = np.array(corpus.vocabulary)
    texts = [" ".join(np.repeat(words[row.indices], row.data)) for row in corpus.counts]
    posts = corpus.metadata.with_columns(
        text=pl.Series(texts), x=corpus.metadata["x"].scatter([3, 150], None)
    )
    for start in (0, 100, 200):
        posts[start : start + 100].write_parquet(folder / f"{start:03}.parquet")
    return partial(tw.read, folder, text="text", keep_duplicates=True)


def fit(corpus, **options):
    return tw.fit_topics(corpus, 4, "arm + x", drop_missing=True, refits=2, **options)


def assert_same(topics, other):
    assert isinstance(topics._model.data.blocks, blocks.StreamedBlocks)
    assert isinstance(other._model.data.blocks, blocks.HeldBlocks)
    np.testing.assert_allclose(topics.topic_word, other.topic_word, atol=1e-8)
    np.testing.assert_allclose(topics.theta, other.theta, atol=1e-7)
    np.testing.assert_allclose(topics.effects()["estimate"], other.effects()["estimate"], atol=1e-7)


@pytest.mark.parametrize("length", [10, 100])
@pytest.mark.parametrize("options", [{}, {"content": "arm"}, {"seeds": {"A": ["w0*"]}}])
def test_a_streamed_fit_is_the_fit_in_memory(tmp_path, monkeypatch, length, options):
    read = write_posts(tmp_path, length)
    held = fit(read(), **options)
    monkeypatch.setattr(limits, "MEMORY_BYTES", 2000)
    assert_same(fit(read(), **options), held)


def test_a_fit_on_dask_survives_a_killed_worker(tmp_path, tmp_path_factory, monkeypatch):
    distributed = pytest.importorskip("distributed")
    read, marker = write_posts(tmp_path, 100), tmp_path_factory.mktemp("markers") / "killed"
    held = fit(read(), tolerance=1e-4)

    def die_once(*arguments):
        if "_expect" in repr(arguments[0]) and not marker.exists():
            marker.touch()
            os.kill(os.getpid(), signal.SIGTERM if os.name == "nt" else signal.SIGKILL)
            time.sleep(10)
        from termwise.topics.blocks import _call_on_chunk

        return _call_on_chunk(*arguments)

    local = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        distributed.LocalCluster(n_workers=2, **local) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        monkeypatch.setattr(limits, "MEMORY_BYTES", 2000)
        monkeypatch.setattr(blocks, "_call_on_chunk", die_once)
        assert_same(fit(read(client=client), tolerance=1e-4), held)
    assert marker.exists()
