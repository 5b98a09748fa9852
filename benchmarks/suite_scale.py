"""Ten times the documents, their length, the vocabulary and the groups; 3 GB; and a cluster."""

from distributed import LocalCluster

from benchmarks.corpora import simulated
from benchmarks.harness import race, termwise
from benchmarks.suite_keywords import race_sql

SIZES = {
    "10 MB, 20 groups": {"megabytes": 10},
    "10 × the documents": {"megabytes": 100},
    "10 × as long": {"megabytes": 100, "words": 2700},
    "10 × the core vocabulary": {"megabytes": 12, "core": 100_000},
    "10 × the groups": {"megabytes": 10, "groups": 200},
}
COMMANDS = {
    "keywords": ["--by", "group"],
    "terms": [],
    "topics": ["-k", 10, "--prevalence", "C(group)", "--max-iterations", 20],
}


def run():
    for command, options in COMMANDS.items():
        for name, size in SIZES.items():
            race(f"`{command}`, {name}", termwise(command, simulated(**size), *options), repeats=1)
    once = {"repeats": 1, "warm_up": False}
    race_sql("`keywords`, 3 GB", simulated(3000), warm_up=False)
    race("`terms`, 3 GB", termwise("terms", simulated(3000)), **once)
    topics = termwise("topics", simulated(1000), "-k", 20, "--max-iterations", 3)
    race("`topics -k 20`, 1 GB, 3 iterations", topics, **once)
    local = {"host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster:
        options = ["--by", "group", "--scheduler", cluster.scheduler_address]
        for task, path in (
            ("1 GB", simulated(1000)),
            ("300 MB in 200,000 documents", simulated(300)),
            ("300 MB in 5 million documents", simulated(300, words=10)),
        ):
            client = termwise("keywords", path, *options, show_busy=True)
            race(f"`keywords`, {task}, two Dask workers", client, **once)
