"""Spilled and Dask runs give what a run in memory gives, and faults get a message."""

import errno
import gzip
import io
import os
import pickle
import signal
import socket
import tempfile
import time
from functools import partial

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import termwise as tw
from termwise.base import limits
from termwise.io import delimited


@pytest.fixture(scope="module")
def posts():
    rng = np.random.default_rng(0)
    groups = rng.integers(0, 3, 600)
    texts = [
        " ".join([*(f"w{word}" for word in rng.zipf(1.4, 40) % 900), f"own{group}"])
        for group in groups
    ]
    # Repeats, which must be found across parts and workers.
    texts[10:590:20] = [f"{text} share it by mail or on your own page" for text in texts[10:590:20]]
    texts[15:590:100] = [texts[15]] * 6
    return pl.DataFrame({"text": texts, "group": groups})


@pytest.fixture
def folder(posts, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "BATCH_BYTES", 8000)
    posts[:150].write_csv(tmp_path / "1.csv")
    posts[150:300].write_parquet(tmp_path / "2.parquet", row_group_size=50)
    posts[300:450].write_ndjson(tmp_path / "3.jsonl")
    (tmp_path / "4.csv.gz").write_bytes(gzip.compress(posts[450:].write_csv().encode()))
    return tmp_path


def assert_same(corpus, posts):
    corpus, whole = corpus.for_labels("group"), tw.Corpus.from_frame(posts)
    assert (corpus.counts != whole.counts).nnz == 0
    assert_frame_equal(tw.keywords(corpus, "group").table, tw.keywords(whole, "group").table)
    assert_frame_equal(corpus.removed, whole.removed)
    assert corpus.removed_totals["documents"].to_list() == [5, 28]
    documents = [594, 0, 200]
    assert corpus.texts(documents) == posts["text"][corpus.rows[documents] - 1].to_list()


def test_spilled_chunks_change_nothing_and_leave_nothing(
    folder, posts, monkeypatch, tmp_path_factory
):
    monkeypatch.setattr(tempfile, "tempdir", str(scratch := tmp_path_factory.mktemp("scratch")))
    monkeypatch.setattr(limits, "MEMORY_BYTES", 5000)
    opened, original = [], tempfile.TemporaryFile
    monkeypatch.setattr(
        tempfile, "TemporaryFile", lambda **how: opened.append(original(**how)) or opened[-1]
    )
    corpus = tw.read(folder)
    assert opened
    assert not list(scratch.iterdir())  # so not even a killed process leaves a file
    assert_same(corpus, posts)
    assert_same(pickle.loads(pickle.dumps(corpus)), posts)
    own = opened[0]
    del corpus
    assert own.closed


def test_a_full_disk_is_named(folder, monkeypatch):
    class Full(io.BytesIO):
        def write(self, data):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(limits, "MEMORY_BYTES", 0)
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: Full())
    with pytest.raises(tw.TermwiseError, match=r"No space left.*TMPDIR"):
        tw.read(folder)


def test_a_second_look_loads_only_the_parts_that_it_needs(folder, monkeypatch):
    corpus, loaded, frame = tw.read(folder / "1.csv"), [], delimited.DelimitedRows.frame
    monkeypatch.setattr(
        delimited.DelimitedRows, "frame", lambda *how: loaded.append(how) or frame(*how)
    )
    corpus.excerpts([147, 148], [0, 0])
    assert len(loaded) == 1 < len(list(corpus.map_chunks(id)))


@pytest.fixture(scope="module")
def client():
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


def test_a_cluster_gives_the_same_results(client, folder, posts):
    corpus = tw.read(folder, client=client)
    assert_same(corpus, posts)
    assert_frame_equal(tw.terms(corpus).table, tw.terms(tw.read(folder)).table)
    assert os.getpid() not in set(corpus.map_chunks(lambda chunk: os.getpid()))


def test_workers_test_a_condition(client, folder, monkeypatch):
    where = f"group = {tw.read(folder).metadata['group'][0]}"
    here = tw.read(folder, where=where)
    monkeypatch.setattr("termwise.columns.where.Condition.cells", None)  # in this process only
    there = tw.read(folder, where=where, client=client)
    assert there.rows.tolist() == here.rows.tolist()
    assert_frame_equal(there.metadata, here.metadata)


def test_the_command_line_takes_a_scheduler(client, folder, cli):
    line = ("keywords", folder, "--by", "group", "--language", "en", "--examples", 1)
    there = cli(*line, "--scheduler", client.scheduler.address)
    assert (there.returncode, there.stdout) == (0, cli(*line).stdout)


def test_an_unreadable_part_is_named_from_a_worker(client, folder):
    (folder / "5.csv.gz").write_bytes((folder / "4.csv.gz").read_bytes())
    with (folder / "3.jsonl").open("a") as file:
        file.write('{"text": \n')
    with pytest.raises(tw.TermwiseError, match=r"line 151 of 3\.jsonl"):
        tw.read(folder, client=client)


def test_a_killed_worker_changes_nothing(client, folder, posts, tmp_path_factory):
    def die_once(marker, given):
        try:
            marker.touch(exist_ok=False)
        except FileExistsError:
            return given
        os.kill(os.getpid(), signal.SIGTERM if os.name == "nt" else signal.SIGKILL)
        time.sleep(10)

    markers, fatal = tmp_path_factory.mktemp("markers"), posts["text"][400]

    def tokenizer(text):
        return (die_once(markers / "counting", text) if text == fatal else text).split()

    corpus = tw.read(folder, client=client, tokenizer=tokenizer)
    list(corpus.map_chunks(partial(die_once, markers / "later pass")))
    assert len(list(markers.iterdir())) == 2
    assert_same(corpus, posts)


def test_a_file_that_is_resorted_before_a_worker_is_lost_is_refused(client, folder, posts):
    corpus = tw.read(folder / "2.parquet", client=client)
    posts[150:300].reverse().write_parquet(folder / "2.parquet", row_group_size=50)
    client.restart_workers(list(client.nthreads()))
    with pytest.raises(tw.TermwiseError, match="has changed"):
        tw.keywords(corpus, "group")


def test_a_closed_client_is_named(client, folder):
    with type(client)(client.scheduler.address, set_as_default=False) as own:
        corpus = tw.read(folder, client=own)
    with pytest.raises(tw.TermwiseError, match="closed or lost"):
        tw.keywords(corpus, "group")


def test_an_unreachable_scheduler_is_named(folder, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("termwise.corpus.store.dask.CONNECT_SECONDS", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(tw.TermwiseError, match="Cannot reach a Dask scheduler"):
            tw.read(folder, client=f"tcp://127.0.0.1:{deaf.getsockname()[1]}")
