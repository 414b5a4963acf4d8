"""Working through long arrays in pieces that stay in the processor's cache."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from headcore.arrays import resolve_workers


def in_chunks(work: Callable[[slice], None], count: int, size: int, workers: int = 1) -> None:
    """Call `work` on each run of `size` rows. The runs are the same for any number of workers.

    NaN and infinity pass through in silence: they mark single items, which callers deal with.
    """

    def run(starts: range) -> None:
        with np.errstate(all="ignore"):
            for start in starts:
                work(slice(start, start + size))

    starts = range(0, count, size)
    threads = min(resolve_workers(workers), len(starts) // 8)  # a thread must earn its start
    if threads <= 1:
        return run(starts)
    from concurrent.futures import ThreadPoolExecutor  # slow to import

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(run, [starts[first::threads] for first in range(threads)]))
    return None
