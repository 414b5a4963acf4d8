"""Whole protocols, from files to a results folder: as commands, start-up included, and as calls."""

import io
import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import fcpw
import igl
import numpy as np
import point_cloud_utils as pcu
import pyminiply

import headcore as hc
import peers
from data import SHARED, frame_set, now_pair, now_sets, real_set
from harness import ALL_CPUS, RESULTS, Row, best_times
from headcore.protocols.scans.crop import landmark_sphere
from headcore.results.folder import save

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
        out = RESULTS / os.urandom(4).hex()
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


def by_fcpw(points, vertices, faces):
    scene = peers.fcpw_scene(np.asfortranarray(vertices, "f4"), np.asfortranarray(faces, "i4"))
    found, radii = fcpw.interaction_3D_list(), np.full(len(points), np.inf, "f4")
    scene.find_closest_points(np.asfortranarray(points, "f4"), radii, found)
    return np.array([each.d for each in found])


def frames_by_script(folder, frames):
    """Score a 4D set as a quick script would, with the fastest reader and the fastest search."""
    every = []
    for frame in range(frames):
        (points, *_), (vertices, faces, *_) = (
            pyminiply.read(folder / f"{frame}.{kind}.ply", False, False, False)
            for kind in ("scan", "mesh")
        )
        every.append(by_fcpw(points, vertices, faces))
    return np.median(np.concatenate(every))


def fg2018_by_script(folder):
    """Likewise for FG2018, with each scan read and cropped once."""
    means = []
    for scan in (folder / "scans").iterdir():
        points, marks = (
            pcu.load_mesh_v(str(scan)),
            np.loadtxt(folder / f"annotations/{scan.stem}.lnd")[:, 1:],
        )
        points = points[landmark_sphere(marks, 1.2, False).holds(points)]
        for mesh in (folder / "predictions").glob(f"{scan.stem}_*.obj"):
            vertices, faces = pcu.load_mesh_vf(str(mesh))
            scale, turn, shift = igl.procrustes(
                np.loadtxt(mesh.with_suffix(".txt")), marks, True, True
            )
            means.append(by_fcpw(points, scale * vertices @ turn + shift, faces).mean())
    return np.mean(means)


def call(evaluate, *arguments, workers=1, **options):
    """Return a call that scores into a new results folder in this process."""

    def run():
        before = os.sched_getaffinity(0)
        os.sched_setaffinity(0, sorted(ALL_CPUS)[:workers])
        try:
            evaluate(*arguments, out=RESULTS / os.urandom(4).hex(), workers=workers, **options)
        finally:
            os.sched_setaffinity(0, before)

    return run


def with_two_workers(job, from_python, as_command):
    for way, make in (("Python", from_python), ("command", as_command)):
        theirs = {"one worker": make()}
        yield Row("Two workers", f"{job}, {way}", make(workers=2), theirs, 1.9, every_target=False)


def now_rows():
    for name, root in now_sets():
        dataset, predictions = root / "dataset", root / "predictions"
        command = partial(
            headcore, "now", "--dataset_folder", dataset, "--predicted_mesh_folder", predictions
        )
        yield Row("NoW", f"360 images, {name}", command(), {"a pass an image": passes(root, 18)}, 2)
        yield from with_two_workers(
            f"NoW, {name}", partial(call, hc.evaluate_now, dataset, predictions), command
        )


def real_rows():
    root = real_set("fg2018", "--subjects=20", "--images=10")
    theirs = {"point-cloud-utils, libigl and FCPW": partial(fg2018_by_script, root)}
    yield Row("FG2018", "200 images, real", headcore("fg2018", root / "pairs.csv"), theirs, 2)

    root, checkout = real_set("dad", "--items=4312"), Path(SHARED, "conformance/dad/checkout")
    files = root / "submission.json", root / "ground_truth.json"
    command = partial(headcore, "dad", *files, "--checkout", checkout)
    yield Row("DAD", "4312 items", command(), {"json.load": partial(load_json, *files)}, 4)
    yield from with_two_workers(
        "DAD", partial(call, hc.evaluate_dad, *files, checkout=checkout), command
    )


def rows():
    yield from now_rows()
    folder = frame_set(200)
    theirs = {"pyminiply and FCPW": partial(frames_by_script, folder, 200)}
    yield Row(
        "Scans", "200 frames, a scan each", headcore("scans", folder / "pairs.csv"), theirs, 2
    )
    yield from real_rows() if SHARED else ()

    scoring = hc.evaluate_scans, folder / "pairs.csv"
    theirs = {"with no folder": partial(*scoring)}
    yield Row("Writing results", "200 frames", call(*scoring), theirs, every_target=False)
    poses = np.random.default_rng(0).uniform(-80, 80, (100_000, 3))
    result = hc.evaluate_pose(poses, poses * 1.01)
    theirs = {"pandas": partial(result.to_pandas().to_csv, io.BytesIO(), index=False)}
    yield Row("Writing results", "100k poses", partial(save, result, RESULTS), theirs, 2, False)
