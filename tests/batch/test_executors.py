import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import headcore as hc
from dad_data import make_item, write_checkout


def assert_same(result, wanted):
    assert result.summary() == wanted.summary()
    np.testing.assert_equal(result.items.metrics, wanted.items.metrics)
    np.testing.assert_equal(result.transforms, wanted.transforms)
    for row in wanted.items.scored() if wanted.items.arrays else ():
        assert result.array(row).tobytes() == wanted.array(row).tobytes()


@pytest.fixture(scope="module")
def client():
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, processes=True, host="127.0.0.1",
            dashboard_address=None, worker_dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):  # fmt: skip
        yield client


@pytest.mark.skipif(os.name != "posix", reason="kills a worker by signal")
def test_dask_equals_threads_though_a_worker_is_killed(long_set, client, tmp_path):
    settings, journal = (
        hc.ScanSettings(crop="sphere", refine="similarity"),
        tmp_path / "out/journal.jsonl",
    )
    victim, finished_by_then = min(client.run(os.getpid).values()), []

    def kill_mid_run():
        for _ in range(30_000):
            if journal.exists() and journal.stat().st_size > 2000:
                os.kill(victim, signal.SIGKILL)
                finished_by_then.append(journal.read_bytes().count(b"}\n"))
                return
            time.sleep(0.002)

    killer = threading.Thread(target=kill_mid_run)
    killer.start()
    result = hc.evaluate_scans(long_set, settings=settings, executor=client, out=tmp_path / "out")
    killer.join()
    assert finished_by_then[0] < 320
    assert result.complete
    assert_same(result, hc.evaluate_scans(long_set, settings=settings, workers=2))


def test_now_and_dad_run_on_dask(now_set, client, command, tmp_path, monkeypatch):
    monkeypatch.chdir(now_set)  # the workers are elsewhere, so paths must travel whole
    words = "--dataset_folder=dataset", "--predicted_mesh_folder=predictions", "--out=out"
    assert command("now", *words, "--scheduler", client.scheduler.address).status == 0
    assert_same(hc.load_result("out"), hc.evaluate_now("dataset", "predictions"))

    truths, guesses = zip(*map(make_item, range(3)), strict=True)
    submission = {truth["id"]: guess for truth, guess in zip(truths, guesses, strict=True)}
    flame = hc.Flame(write_checkout(tmp_path / "checkout"))
    assert_same(
        *(hc.evaluate_dad(submission, truths, checkout=flame, executor=e) for e in (client, None))
    )


class Watched(ThreadPoolExecutor):
    """Records each task's items, and loses any task that has the item `fatal`."""

    def __init__(self, fatal=None):
        super().__init__(1)
        self.fatal, self.tasks, self.futures, self.most_in_flight = fatal, [], [], 0

    def submit(self, work, protocol, groups):
        self.tasks.append([item for group in groups for item in group])
        lost = any(item.name == self.fatal for item in self.tasks[-1])
        self.futures.append(super().submit((lambda *_: 1 / 0) if lost else work, protocol, groups))
        self.most_in_flight = max(self.most_in_flight, sum(not f.done() for f in self.futures))
        return self.futures[-1]


def test_items_of_a_scan_travel_together_in_bounded_tasks(long_set, monkeypatch):
    monkeypatch.setattr("headcore.batch.cluster.resolve_workers", lambda _: 1)
    with Watched() as executor:
        assert hc.evaluate_scans(long_set, executor=executor).complete
    assert [
        (len(task), len({item.inputs["scan"] for item in task})) for task in executor.tasks
    ] == [(32, 1)] * 10
    assert executor.most_in_flight == 2


def test_an_item_that_kills_its_worker_fails_alone(pairs_set):
    with Watched(fatal="item2") as executor:
        result = hc.evaluate_scans(pairs_set, executor=executor)
    assert result.items.statuses == ["ok", "ok", "failed", *["ok"] * 5]
