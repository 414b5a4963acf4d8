"""Dask, and other executors, as the scheduler needs them."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager
from typing import Any

from headcore.arrays import resolve_workers


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise ValueError("Dask needs headcore's 'cluster' extra: pip install distributed") from None
    try:
        return Client(address, set_as_default=False, timeout=20)  # type: ignore[no-untyped-call]
    except OSError as error:
        raise ValueError(f"no Dask scheduler answers at {address}: {error}") from None


def _cluster_threads(client: Any) -> Callable[[], int]:
    """Return a count of the cluster's threads that follows workers as they come and go."""
    asked, threads = -float("inf"), 1

    def count() -> int:
        nonlocal asked, threads
        if time.monotonic() - asked > 2:
            asked, threads = time.monotonic(), max(2, sum(client.nthreads().values()))
        return threads

    return count


@contextmanager
def opened(executor: Any, workers: int) -> Iterator[tuple[Executor, Callable[[], int]]]:
    """Yield an executor, and how many tasks it can run at a time.

    `executor` is a concurrent.futures.Executor, a Dask client, or a Dask scheduler's address.
    """
    with ExitStack() as stack:
        if isinstance(executor, str):
            executor = stack.enter_context(_connect(executor))
        if hasattr(executor, "get_executor"):
            if not executor.nthreads():
                logging.getLogger("headcore").warning("Waiting for the Dask cluster's workers")
            yield executor.get_executor(pure=False), _cluster_threads(executor)
        elif isinstance(executor, Executor):
            slots = max(workers, resolve_workers(-1))
            yield executor, lambda: slots
        else:
            raise ValueError("executor must be an Executor, a Dask client or a scheduler's address")
