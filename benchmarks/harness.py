"""Time termwise and a peer side by side, and print ratios and peak memory."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

SHARED = Path(os.environ.get("TERMWISE_SHARED", Path(__file__).parents[2] / "shared"))
DATA = SHARED / "data"
# Generated corpora are kept between runs, outside the checkout.
SCRATCH = Path(tempfile.gettempdir()) / "termwise-benchmarks"


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float | None = None
    busy: float | None = None  # seconds of processor time


def call(function):
    """A contestant that is a function called in this process."""

    def run():
        start = time.perf_counter()
        function()
        return Cost(time.perf_counter() - start)

    return run


# Linux charges a child with its parent's peak memory, so a small go-between starts it.
_GO_BETWEEN = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, used.ru_maxrss, used.ru_utime + used.ru_stime)
"""


def process(*arguments, show_busy=False):
    """A contestant that is a whole Python process, start-up included."""

    def run():
        line = [sys.executable, "-c", _GO_BETWEEN, sys.executable, *map(str, arguments)]
        # A LocalCluster sets this for its workers, and it slows any process that inherits it.
        settings = {k: v for k, v in os.environ.items() if k != "MALLOC_TRIM_THRESHOLD_"}
        done = subprocess.run(line, capture_output=True, text=True, env=settings)
        if done.returncode:
            raise RuntimeError(done.stderr)
        seconds, peak, busy = map(float, done.stdout.split())
        megabytes = peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
        return Cost(seconds, megabytes, busy if show_busy else None)

    return run


def termwise(*arguments, **options):
    return process("-m", "termwise", *arguments, **options)


def race(task, ours, peer=None, peer_name="", repeats=3, warm_up=True):
    """Print one row of medians. The two take turns, after a first run that compiles ours."""
    if warm_up:
        ours()
    contestants = [ours, peer] if peer else [ours]
    rounds = [[contestant() for contestant in contestants] for _ in range(repeats)]
    costs = [_median(runs) for runs in zip(*rounds, strict=True)]
    cells = [task, _describe(costs[0]), "", ""]
    if peer:
        cells[2] = f"{peer_name}: {_describe(costs[1])}"
        cells[3] = f"{costs[1].seconds / costs[0].seconds:.1f}×"
    print("| " + " | ".join(cells) + " |", flush=True)


def _median(costs):
    seconds = statistics.median(cost.seconds for cost in costs)
    busy = costs[0].busy and statistics.median(cost.busy for cost in costs)
    return Cost(seconds, costs[0].megabytes and max(cost.megabytes for cost in costs), busy)


def _describe(cost):
    memory = f", {cost.megabytes:,.0f} MB" if cost.megabytes else ""
    busy = f", busy for {cost.busy:.3g} s" if cost.busy else ""
    return f"{cost.seconds:.3g} s{memory}{busy}"
