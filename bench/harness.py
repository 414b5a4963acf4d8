"""Timing headcore beside its peers, in one run and on one core each."""

import os
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

ALL_CPUS = os.sched_getaffinity(0)
CACHE = Path(os.environ.get("HEADCORE_BENCH_DIR", Path(tempfile.gettempdir(), "headcore-bench")))
RESULTS = CACHE / "results"
"""For a call's output. It is removed after each timing, or flushing it would slow the next."""


class Row(NamedTuple):
    """One job. Each callable does all of it, and is timed whole."""

    group: str
    job: str
    ours: Callable[[], object]
    peers: dict[str, Callable[[], object]]
    target: float | None = None
    """How many times faster than the fastest peer headcore is meant to be."""
    every_target: bool = True
    """Whether the job runs vector kernels, and so is worth timing on narrower targets too."""


def timed(call, repeats=1):
    """Return the mean time of some calls in a row."""
    start = time.perf_counter()
    for _ in range(repeats):
        call()
    taken = time.perf_counter() - start
    shutil.rmtree(RESULTS, ignore_errors=True)
    return taken / repeats


def best_times(calls, budget=0.2):
    """Return each call's least time in seconds. The first call is ours, and the others are peers.

    The calls take turns, so that a busy moment cannot favour one, and short ones are repeated to
    fill 2 ms. Each runs three times, and up to 15 within `budget` seconds. One that takes over 20
    seconds, or a slow peer that is three times behind another, runs once.
    """
    best = {name: timed(call) for name, call in calls.items()}
    spent, (ours, *peers) = dict.fromkeys(calls, 0.0), calls
    for turn in range(14):
        for name, call in calls.items():
            hopeless = name != ours and best[name] > max(3 * min(map(best.get, peers)), 0.02)
            if (turn < 2 or spent[name] < budget) and best[name] < 20 and not hopeless:
                repeats = max(1, int(0.002 / best[name]))
                taken = timed(call, repeats)
                best[name] = min(best[name], taken)
                spent[name] += taken * repeats
    return best
