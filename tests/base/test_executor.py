import multiprocessing
import os
import threading
import time

import pytest

import termwise as tw
from termwise.base.executor import run_each, stream, thread_count


def test_results_keep_their_order():
    def slow_first(number):
        time.sleep(0.02 * (number == 0))
        return run_each(abs, [-number, number])

    with tw.threads(3):
        assert run_each(slow_first, range(20)) == [[number, number] for number in range(20)]


def test_a_stream_reads_only_a_little_ahead():
    items = iter(range(1000))
    with tw.threads(2):
        next(stream(abs, items))
    assert next(items) < 10


def test_an_error_reaches_the_caller():
    with tw.threads(2), pytest.raises(ZeroDivisionError):
        run_each(lambda number: 1 / number, [2, 1, 0, 3])


def test_no_work_goes_on_once_a_stream_is_closed():
    started, finished = [], []

    def work(number):
        started.append(number)
        time.sleep(0.01)
        finished.append(number)

    with tw.threads(2):
        results = stream(work, range(100))
        next(results)
        results.close()
    assert sorted(started) == sorted(finished)
    assert len(started) < 10


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_starts_threads_of_its_own():
    with tw.threads(2):
        run_each(abs, range(5))
        child = multiprocessing.get_context("fork").Process(target=run_each, args=(abs, range(5)))
        child.start()
    child.join(30)
    child.kill()
    assert child.exitcode == 0


def test_a_limit_ends_with_its_block_when_blocks_overlap():
    entered, may_leave, before = threading.Event(), threading.Event(), thread_count()

    def other():
        with tw.threads(7):
            entered.set()
            may_leave.wait()

    with tw.threads(5):
        thread = threading.Thread(target=other)
        thread.start()
        entered.wait()
        assert thread_count() == 5
    may_leave.set()
    thread.join()
    assert thread_count() == before
