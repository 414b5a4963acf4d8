"""One run of a protocol over its items."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from typing import Any, TypedDict

from headcore.arrays import resolve_workers
from headcore.batch import cluster, schedule
from headcore.batch.ledger import Ledger
from headcore.io.files import PathLike
from headcore.protocols.base import Item, Protocol
from headcore.results.folder import claim
from headcore.results.means import Mapper
from headcore.results.result import Result


class RunOptions(TypedDict, total=False):
    """How to run. None of these moves a number."""

    out: PathLike | None
    """The results folder to write. By default none is."""
    workers: int
    """Threads, or -1 for every CPU. By default 1."""
    resume: bool
    """Keep what an earlier run finished in `out`, where files and settings are unchanged."""
    executor: Any
    """An Executor, a Dask client or a Dask scheduler's address, in place of threads."""
    progress: bool
    """Show a progress bar on standard error."""


def _check_names(items: Sequence[Item]) -> None:
    if not items:
        raise ValueError("there are no items to score")
    name, count = Counter(item.name for item in items).most_common(1)[0]
    if count > 1:
        raise ValueError(f"{count} items are called {name!r}; each needs a name of its own")


def run(
    protocol: Protocol,
    items: Sequence[Item],
    notes: Sequence[str] = (),
    *,
    out: PathLike | None = None,
    workers: int = 1,
    resume: bool = False,
    executor: Any = None,
    progress: bool = False,
) -> Result:
    """Score `items` and summarise them. The options are those of RunOptions."""
    _check_names(items)
    if resume and out is None:
        raise ValueError("resuming needs the earlier run's results folder (--out)")
    threads = resolve_workers(workers)
    with ExitStack() as stack:
        remote = (
            None if executor is None else stack.enter_context(cluster.opened(executor, threads))
        )
        folder = None if out is None else stack.enter_context(claim(out, protocol.name))
        pool = ThreadPoolExecutor(threads) if threads > 1 else None
        if pool:
            stack.callback(pool.shutdown, cancel_futures=True)

        ledger = Ledger(protocol, items, folder)
        for row, item in enumerate(items):
            if item.verdict is not None:
                ledger.record(row, item.verdict, None)
        due = [row for row, item in enumerate(items) if item.verdict is None]
        due = ledger.restore(due) if resume else due
        by_scan: dict[str, list[int]] = {}
        for row in due:
            by_scan.setdefault(ledger.shared_keys[row], []).append(row)
        groups = list(by_scan.values())

        with ExitStack() as scoring:
            journal = scoring.enter_context(folder.journal()) if folder else None
            finished: Any = scoring.enter_context(
                closing(
                    schedule.on_executor(protocol, items, groups, *remote)
                    if remote
                    else schedule.on_threads(protocol, items, groups, pool, threads)
                )
            )
            if progress:
                from tqdm import tqdm  # slow to import, so only when shown

                done = len(items) - len(due)
                finished = scoring.enter_context(
                    tqdm(finished, total=len(items), initial=done, unit="item")
                )
            for row, outcome in finished:
                ledger.record(row, outcome, journal)

        protocol.review(ledger.table)
        mapper: Mapper = pool.map if pool else map
        overall, by_group = protocol.summarise(ledger.table, ledger.store, mapper)
        result = Result(
            protocol.name, protocol.settings, ledger.table, overall, by_group, protocol.headline,
            protocol.method_settings, list(notes), ledger.transforms, ledger.store,
        )  # fmt: skip
        if folder:
            # An input may be away only for now, so a resumed run keeps its finished work.
            folder.finish(result, ledger.keys, prune=result.complete or not resume)
        return result
