"""Getting items scored: in this thread, on a pool of threads, or on someone else's executor."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from itertools import islice
from typing import Any, TypeAlias

from headcore.protocols.base import Item, Outcome, Protocol

Finished: TypeAlias = Generator[tuple[int, Outcome], None, None]

_MOST_PER_TASK = 32


class _Scorer:
    """Scores items that share their inputs, preparing those once, on whichever thread is first."""

    def __init__(self, protocol: Protocol) -> None:
        self._protocol = protocol
        self._lock = threading.Lock()
        self._prepared: list[Any] = []

    def __call__(self, item: Item) -> Outcome:
        with self._lock:
            if not self._prepared:
                try:
                    self._prepared.append(self._protocol.prepare(item))
                except Exception as error:
                    self._prepared.append(Outcome.failed(error))
        if isinstance(self._prepared[0], Outcome):
            return self._prepared[0]
        try:
            return self._protocol.score(item, self._prepared[0])
        except Exception as error:
            return Outcome.failed(error)


def _in_order(protocol: Protocol, groups: Sequence[list[int]]) -> Iterator[tuple[_Scorer, int]]:
    """Yield rows group by group. A group's first goes early, to have its scan ready in time."""
    rest: list[tuple[_Scorer, int]] = []
    for rows in groups:
        scorer = _Scorer(protocol)
        yield scorer, rows[0]
        yield from rest
        rest = [(scorer, row) for row in rows[1:]]
    yield from rest


def _bounded(
    submit_next: Callable[[], tuple[Future[Any], Any] | None], limit: Callable[[], int]
) -> Iterator[tuple[Future[Any], Any]]:
    """Keep up to `limit()` futures in flight, and yield each with its tag as it finishes."""
    flying: dict[Future[Any], Any] = {}
    try:
        while True:
            room = limit()
            while len(flying) < room and (task := submit_next()) is not None:
                flying[task[0]] = task[1]
            if not flying:
                return
            for future in wait(flying, 1, FIRST_COMPLETED).done:  # a timeout lets Ctrl-C through
                yield future, flying.pop(future)
    finally:
        for future in flying:
            future.cancel()


def on_threads(
    protocol: Protocol,
    items: Sequence[Item],
    groups: Sequence[list[int]],
    pool: Executor | None,
    workers: int,
) -> Finished:
    """Score `groups` of rows on `pool`, or in this thread if there is none."""
    tasks = _in_order(protocol, groups)
    if pool is None:
        yield from ((row, scorer(items[row])) for scorer, row in tasks)
        return
    # Small outcomes come back many at a time, as waking this thread for each would slow the others.
    size = 1 if protocol.arrays else min(16, sum(map(len, groups)) // (16 * workers) + 1)
    stopped = threading.Event()

    def score(some: list[tuple[_Scorer, int]]) -> list[tuple[int, Outcome]]:
        return [(row, scorer(items[row])) for scorer, row in some if not stopped.is_set()]

    def submit_next() -> tuple[Future[Any], None] | None:
        some = list(islice(tasks, size))
        return (pool.submit(score, some), None) if some else None

    try:
        for future, _ in _bounded(submit_next, lambda: 3 * workers):
            yield from future.result()
    finally:
        stopped.set()


def score_together(protocol: Protocol, groups: list[list[Item]]) -> list[Outcome]:
    """Score one task's items on a remote worker."""
    return [outcome for group in groups for outcome in map(_Scorer(protocol), group)]


def _tasks(groups: Sequence[list[int]], size: int) -> Iterator[list[list[int]]]:
    """Yield tasks of about `size` items. A group is split only if it is too large to send back."""
    task: list[list[int]] = []
    for rows in groups:
        for start in range(0, len(rows), _MOST_PER_TASK):
            task.append(rows[start : start + _MOST_PER_TASK])
            if sum(map(len, task)) >= size:
                yield task
                task = []
    if task:
        yield task


def on_executor(
    protocol: Protocol,
    items: Sequence[Item],
    groups: Sequence[list[int]],
    executor: Executor,
    slots: Callable[[], int],
) -> Finished:
    """Score `groups` of rows on an executor that can run `slots()` tasks at a time."""
    waiting = deque(_tasks(groups, min(16, sum(map(len, groups)) // (8 * slots()))))

    def submit_next() -> tuple[Future[Any], list[int]] | None:
        if not waiting:
            return None
        task = waiting.popleft()
        sent = [[items[row] for row in rows] for rows in task]
        return executor.submit(score_together, protocol, sent), [r for rows in task for r in rows]

    for future, rows in _bounded(submit_next, lambda: 2 * slots()):
        error = None if future.cancelled() else future.exception()
        if future.cancelled() or isinstance(error, BrokenExecutor):
            raise ConnectionError("the executor stopped working; resume to keep what is finished")
        if error is None:
            yield from zip(rows, future.result(), strict=True)
        elif len(rows) > 1:  # one item may have killed the worker: do not let it fail the others
            waiting.extend([[row]] for row in rows)
        else:
            yield rows[0], Outcome.failed(f"its worker failed: {error!r}")
