import multiprocessing
import subprocess
import sys

import pytest

PROGRAM = """
import multiprocessing, sys
import termwise as tw

def attempt(job):
    try:
        return repr(eval(job))
    except tw.TermwiseError as error:
        return str(error)

corpus = tw.read(sys.argv[1])
jobs = [
    "tw.read(sys.argv[1])",
    "tw.Corpus.from_texts(['a b', 'a c'])",
    "tw.keywords(corpus, 'side')",
    "tw.terms(corpus)",
    "tw.fit_topics(corpus, 2)",
]
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(*pool.map_async(attempt, jobs).get(100), sep="\\n")
"""


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_a_forked_child_is_told_to_use_spawn_and_does_not_hang(tmp_path):
    path = tmp_path / "posts.csv"
    path.write_text("side,text\n" + "north,apple tree\nsouth,harbour boat\n" * 5)
    done = subprocess.run([sys.executable, "-c", PROGRAM, path], capture_output=True, text=True)
    assert done.stdout.count('get_context("spawn")') == 5, done.stderr
