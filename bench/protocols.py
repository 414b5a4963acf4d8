"""Whole commands, from files to a results folder, start-up included."""

import os
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import fcpw
import numpy as np
import pyminiply

import peers
from data import CACHE, SHARED, frame_set, now_pair, now_sets, real_set
from harness import ALL_CPUS, Row, best_times

MAIN = """
import sys
from headcore.cli import main
status = main()
print(open("/proc/self/status").read())
sys.exit(status)
"""


def headcore(*words, workers=1):
    """Return a call that runs a command into a new results folder, and gives its peak memory."""

    def run():
        out = CACHE / f"results/{os.urandom(4).hex()}"
        more = ["--error_out_path", out.with_suffix(".official")] * (words[0] == "now")
        line = [*words, *more, "--out", out, "--quiet", f"--workers={workers}"]
        done = subprocess.run(
            [sys.executable, "-c", MAIN, *line], check=True, capture_output=True, text=True,
            preexec_fn=lambda: os.sched_setaffinity(0, sorted(ALL_CPUS)[:workers]),
        )  # fmt: skip
        return {"peak MB": int(done.stdout.split("VmHWM:")[1].split()[0]) / 1000, "out": out}

    return run


def passes(root, images_per_scan):
    """Return a call for one pass of the fastest peer per scan, and how many images that covers."""
    calls = []
    for subject in range(len(list((root / "dataset/scans").iterdir()))):
        choices = peers.surface(*now_pair(root, subject))
        if subject < 3:  # the sets have three kinds of scan, in turn
            times = {name: best_times({name: call}, 0.1)[name] for name, call in choices.items()}
            calls.append((min(times, key=times.get), choices))
        else:
            calls.append((calls[subject - 3][0], choices))
    return lambda: [choices[name]() for name, choices in calls for _ in range(images_per_scan)]


def load_json(*paths):
    code = "import json, sys\nfor path in sys.argv[1:]: json.load(open(path))"
    subprocess.run([sys.executable, "-c", code, *paths], check=True)


def by_script(folder, frames):
    """Score a 4D set as a quick script would, with the fastest reader and the fastest search."""
    every = []
    for frame in range(frames):
        (points, *_), (vertices, faces, *_) = (
            pyminiply.read(folder / f"{frame}.{kind}.ply", False, False, False)
            for kind in ("scan", "mesh")
        )
        scene = peers.fcpw_scene(np.asfortranarray(vertices), np.asfortranarray(faces))
        found = fcpw.interaction_3D_list()
        scene.find_closest_points(
            np.asfortranarray(points), np.full(len(points), np.inf, "f4"), found
        )
        every.append(np.array([each.d for each in found]))
    return np.median(np.concatenate(every))


def with_two_workers(job, words):
    theirs = {"one worker": headcore(*words)}
    return Row("Two workers", job, headcore(*words, workers=2), theirs, 1.9, every_target=False)


def rows():
    for name, root in now_sets():
        words = (
            "now",
            "--dataset_folder",
            root / "dataset",
            "--predicted_mesh_folder",
            root / "predictions",
        )
        yield Row(
            "NoW", f"360 images, {name}", headcore(*words), {"a pass an image": passes(root, 18)}, 2
        )
        yield with_two_workers(f"NoW, {name}", words)
        shutil.rmtree(CACHE / "results", ignore_errors=True)
    folder = frame_set(200)
    theirs = {"pyminiply and FCPW": partial(by_script, folder, 200)}
    yield Row(
        "Scans", "200 frames, a scan each", headcore("scans", folder / "pairs.csv"), theirs, 2
    )
    if SHARED:
        root = real_set("dad", "--items=4312")
        files = root / "submission.json", root / "ground_truth.json"
        words = "dad", *files, "--checkout", Path(SHARED, "conformance/dad/checkout")
        yield Row(
            "DAD", "4312 items", headcore(*words), {"json.load": partial(load_json, *files)}, 4
        )
        yield with_two_workers("DAD", words)
    shutil.rmtree(CACHE / "results", ignore_errors=True)
