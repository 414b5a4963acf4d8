"""The benchmarks' inputs: generated heads and, if HEADCORE_CONFORMANCE_DIR is set, real ones."""

import functools
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np

import headcore as hc
from harness import CACHE
from headcore.demo_data import write_now_set
from headcore.metrics.schemes import in_scheme
from headcore.synthetic import Head, prediction_of, scan_of

SHARED = os.environ.get("HEADCORE_CONFORMANCE_DIR")


def cached(name, write):
    """Return a folder that `write` fills the first time."""
    folder, partial = CACHE / name, CACHE / f"{name}.partial"
    if not folder.exists():
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir(parents=True)
        write(partial)
        partial.rename(folder)
    return folder


def real_set(*words):
    """Return a data set made from real heads, by its generator's arguments."""
    tool = [sys.executable, "-B", Path(SHARED, "tools/make_dataset.py"), words[0]]
    return cached("".join(words), lambda out: subprocess.run([*tool, out, *words[1:]], check=True))


def now_sets():
    """Yield the name and folder of each set of NoW validation size."""
    methods = {"predictions": 1.5}
    yield "generated", cached("now", lambda out: write_now_set(out, 20, 18, methods, 100_000))
    if SHARED:
        yield "real, FLAME", real_set("now", "--subjects=20", "--images=18")
        yield "real, dense", real_set("now", "--subjects=20", "--images=18", "--topology=dense")


def placed(scan, scan_landmarks, mesh, mesh_landmarks):
    """Return NoW's crop of a scan, and the prediction on it after the landmark fit."""
    prepared = hc.NowScan(scan, scan_landmarks)
    fit = hc.umeyama(in_scheme(mesh_landmarks, 7), in_scheme(prepared.landmarks, 7))
    return scan.vertices[prepared.indices], hc.Mesh(fit.apply(mesh.vertices), mesh.faces)


@functools.cache
def generated_pair(scan_vertices, mesh_vertices, seed=0):
    rng = np.random.default_rng(seed)
    head = Head.random(rng)
    return placed(*scan_of(head, rng, scan_vertices), *prediction_of(head, rng, 2, mesh_vertices))


def now_pair(root, subject):
    """Return a subject's cropped scan and first prediction from a set in the NoW layout."""
    name = sorted((root / "dataset/scans").iterdir())[subject].name
    scan, marks = (
        next((root / "dataset" / part / name).iterdir()) for part in ("scans", "scans_lmks_onlypp")
    )
    mesh = next((root / "predictions" / name).glob("*/IMG_0000.obj"))
    return placed(hc.read_mesh(scan), marks, hc.read_mesh(mesh), np.load(mesh.with_suffix(".npy")))


def head_pairs(dense):
    """Yield a description, scan points and a prediction of about 10k or 89k triangles."""
    yield "generated", *generated_pair(100_000, 45_000 if dense else 5000)
    if SHARED:
        root = real_set(
            "now", "--subjects=3", "--images=1", f"--topology={'dense' if dense else 'flame'}"
        )
        for subject in range(3):
            yield "real", *now_pair(root, subject)


def count(number):
    """Return a count as 7, 25k or 10M."""
    size, suffix = (1e6, "M") if number >= 995_000 else (1e3, "k") if number >= 1000 else (1, "")
    return f"{number / size:.0f}{suffix}"


def _write_frames(folder, frames):
    rng = np.random.default_rng(0)
    head = Head.random(rng)
    rows = ["name,scan,mesh,sequence"]
    for frame in range(frames):
        if frame < 20:
            face = head.showing("happy", frame / 20)
            hc.write_mesh(folder / f"{frame}.scan.ply", face.mesh(20_000))
            hc.write_mesh(folder / f"{frame}.mesh.ply", face.rippled(rng, 1).mesh(5000))
        else:
            for kind in ("scan", "mesh"):
                os.link(folder / f"{frame % 20}.{kind}.ply", folder / f"{frame}.{kind}.ply")
        rows.append(f"{frame},{frame}.scan.ply,{frame}.mesh.ply,{frame // 200}")
    (folder / "pairs.csv").write_text("\n".join(rows))


def frame_set(frames):
    """Return a 4D set. Each frame has a scan of its own, as a hard link so that it fits on disk."""
    return cached(f"frames{frames}", functools.partial(_write_frames, frames=frames))
