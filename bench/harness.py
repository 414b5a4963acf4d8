"""Timing headcore beside its peers, in one run and on one core each."""

import gc
import os
import time
from collections.abc import Callable
from typing import NamedTuple

ALL_CPUS = os.sched_getaffinity(0)


class Row(NamedTuple):
    """One job. Each callable does all of it, and is timed whole."""

    group: str
    job: str
    ours: Callable[[], object]
    peers: dict[str, Callable[[], object]]
    target: float | None = None
    """How many times faster than the fastest peer headcore is meant to be."""


def _once(call, repeats):
    gc.collect()
    start = time.perf_counter()
    for _ in range(repeats):
        call()
    return (time.perf_counter() - start) / repeats


def best_times(calls, budget=0.25):
    """Return each call's least time in seconds.

    The calls take turns, so that a busy moment cannot favour one. Short calls are repeated to fill
    2 ms. A call runs up to 15 times, stopping once it has used `budget` seconds and run twice, or
    at once if it takes over three seconds or is three times slower than another peer.
    """
    best = {name: _once(call, 1) for name, call in calls.items()}
    spent = dict.fromkeys(calls, 0.0)
    for _ in range(15):
        for name, call in calls.items():
            rival = min(
                time for other, time in best.items() if other != "headcore" or other == name
            )
            if spent[name] < budget and best[name] < 3 and best[name] < max(3 * rival, 0.02):
                repeats = max(1, int(0.002 / best[name]))
                taken = _once(call, repeats)
                best[name] = min(best[name], taken)
                spent[name] += taken * repeats
    return best
