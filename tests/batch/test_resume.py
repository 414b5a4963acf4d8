import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import headcore as hc
from headcore.protocols.scans.protocol import ScanProtocol

posix = pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals and limits")


@pytest.fixture
def scored(monkeypatch):
    """The names of the items that get scored, rather than restored."""
    names, score = [], ScanProtocol.score
    monkeypatch.setattr(
        ScanProtocol,
        "score",
        lambda self, item, scan: names.append(item.name) or score(self, item, scan),
    )
    return names


def contents(folder):
    return {
        name: (folder / name).read_bytes()
        for name in ("summary.json", "items.csv", "transforms.npy")
    }


def journalled(folder):
    journal = folder / "journal.jsonl"
    return journal.read_bytes().count(b"}\n") if journal.exists() else 0


def start(pairs, out, **options):
    words = [
        sys.executable,
        "-m",
        "headcore",
        "scans",
        pairs,
        "--out",
        out,
        "--quiet",
        "--workers=2",
    ]
    return subprocess.Popen(
        words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options
    )


def check_resume(pairs, out, scored):
    finished = journalled(out)
    assert 0 < finished < 320
    assert not (out / "summary.json").exists()
    hc.evaluate_scans(pairs, out=out, resume=True)
    assert len(scored) == 320 - finished
    hc.evaluate_scans(pairs, out=out.with_name("unbroken"), workers=3)
    assert contents(out) == contents(out.with_name("unbroken"))
    assert not list(out.rglob("*.partial"))


@posix
@pytest.mark.parametrize(("stop", "status"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_a_stopped_run_resumes_to_the_same_bytes(long_set, tmp_path, scored, stop, status):
    process = start(
        long_set, tmp_path / "out", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    while journalled(tmp_path / "out") < 5 and process.poll() is None:
        time.sleep(0.002)
    process.send_signal(getattr(signal, stop))
    assert "Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode == status
    check_resume(long_set, tmp_path / "out", scored)


@posix
def test_a_full_disk_resumes_to_the_same_bytes(long_set, tmp_path, scored):
    import resource

    def no_room():  # each array fits, but the journal is cut off in the middle of a line
        resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000))

    process = start(long_set, tmp_path / "out", preexec_fn=no_room)
    assert "File too large" in process.communicate(timeout=60)[1]
    assert process.returncode == 2
    check_resume(long_set, tmp_path / "out", scored)


def test_only_what_changed_is_scored_again(pairs_set, tmp_path, scored):
    def rerun(**settings):
        scored.clear()
        return hc.evaluate_scans(
            pairs_set, settings=hc.ScanSettings(**settings), out=tmp_path / "out", resume=True
        )

    first = rerun()
    assert (len(scored), rerun().overall, scored) == (8, first.overall, [])

    mesh = Path(first.items.inputs["mesh"][1])
    before = mesh.stat()
    mesh.write_bytes(mesh.read_bytes().replace(b" ", b"\t"))  # the same size, and then date
    os.utime(mesh, ns=(before.st_atime_ns, before.st_mtime_ns))
    (tmp_path / "out" / first.items.arrays["distances"][2]).write_bytes(b"cut short")
    os.utime(first.items.inputs["scan_landmarks"][7])
    assert rerun().overall == first.overall
    assert sorted(scored) == [f"item{row}" for row in (1, 2, 4, 5, 6, 7)]

    assert rerun(crop="sphere").overall != first.overall
    assert len(scored) == journalled(tmp_path / "out") == 8
    assert len(list((tmp_path / "out/arrays").iterdir())) == 8 + 2


def test_an_interrupted_rerun_leaves_the_earlier_results_whole(pairs_set, tmp_path, monkeypatch):
    first = hc.evaluate_scans(pairs_set, out=tmp_path / "out")
    distances = first.array(0).copy()

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(ScanProtocol, "summarise", interrupt)
    with pytest.raises(KeyboardInterrupt):
        hc.evaluate_scans(pairs_set, settings=hc.ScanSettings(crop="sphere"), out=tmp_path / "out")
    kept = hc.load_result(tmp_path / "out")
    assert (kept.overall, kept.array(0).tolist()) == (first.overall, distances.tolist())


def test_each_scan_is_prepared_once_and_any_error_fails_one_item(long_set, monkeypatch):
    prepared, prepare, score = [], ScanProtocol.prepare, ScanProtocol.score
    monkeypatch.setattr(
        ScanProtocol, "prepare", lambda self, item: prepared.append(1) or prepare(self, item)
    )
    monkeypatch.setattr(
        ScanProtocol,
        "score",
        lambda self, item, scan: 1 / 0 if item.name == "0item3" else score(self, item, scan),
    )
    result = hc.evaluate_scans(long_set, workers=4)
    assert (len(prepared), result.counts["scored"]) == (2, 319)
    assert result.items.problems[3].startswith("ZeroDivisionError")


def test_resuming_needs_a_folder(pairs_set, command):
    ran = command("scans", pairs_set, "--resume")
    assert (ran.status, "--out" in ran.err) == (2, True)


def test_finished_work_outlasts_a_resume_while_its_inputs_are_away(pairs_set, tmp_path, scored):
    folder = pairs_set.parent / "predictions/subject_00"
    hc.evaluate_scans(pairs_set, out=tmp_path / "out")
    folder.rename(tmp_path / "away")
    assert hc.evaluate_scans(pairs_set, out=tmp_path / "out", resume=True).counts["missing"] == 4
    (tmp_path / "away").rename(folder)
    assert hc.evaluate_scans(pairs_set, out=tmp_path / "out", resume=True).complete
    assert len(scored) == 8
