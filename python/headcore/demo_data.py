"""Generated heads, written out in the NoW layout."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from headcore.arrays import Floats
from headcore.io.meshes import write_mesh
from headcore.mesh import Mesh
from headcore.metrics.schemes import in_scheme
from headcore.protocols.now import CHALLENGES, IMAGE_LISTS
from headcore.synthetic import Head, prediction_of, scan_of

METHODS = {"method_a": 1.2, "method_b": 1.7}
"""Each method's name, and about how many millimetres it errs by."""

_HARDNESS = dict(zip(CHALLENGES, (0.9, 1.0, 1.2, 1.05), strict=True))


def _picked_points(points: Floats) -> str:
    lines = [
        f' <point x="{x:.4f}" y="{y:.4f}" z="{z:.4f}" active="1" name="{i}"/>'
        for i, (x, y, z) in enumerate(points)
    ]
    return "\n".join(["<!DOCTYPE PickedPoints>", "<PickedPoints>", *lines, "</PickedPoints>\n"])


def _in_new_folder(*parts: str | Path) -> Path:
    path = Path(*parts)
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def _write_rounded(path: Path, mesh: Mesh, decimals: int) -> None:
    write_mesh(path, Mesh(mesh.vertices.round(decimals), mesh.faces))


def write_now_set(
    root: Path,
    subjects: int = 6,
    images: int = 4,
    methods: Mapping[str, float] = METHODS,
    scan_vertices: int = 40_000,
    mesh_vertices: int = 5000,
) -> None:
    """Write ``root/dataset`` and a folder of predictions per method, the same every time."""
    lines = []
    for number in range(subjects):
        rng, subject = np.random.default_rng(number), f"subject_{number:02d}"
        head = Head.random(rng)
        scan, landmarks = scan_of(head, rng, scan_vertices)
        _write_rounded(_in_new_folder(root, "dataset/scans", subject, "scan.obj"), scan, 6)
        marks = _in_new_folder(root, "dataset/scans_lmks_onlypp", subject, "scan.pp")
        marks.write_text(_picked_points(in_scheme(landmarks, 7)))
        for image in range(images):
            challenge = CHALLENGES[image % len(CHALLENGES)]
            name = f"{subject}/{challenge}/IMG_{image:04d}"
            lines.append(f"{name}.jpg\n")
            for method, error in methods.items():
                mesh, landmarks = prediction_of(
                    head, rng, error * _HARDNESS[challenge], mesh_vertices
                )
                _write_rounded(_in_new_folder(root, method, f"{name}.obj"), mesh, 8)
                np.save(root / method / f"{name}.npy", in_scheme(landmarks, 7))
    (root / "dataset" / IMAGE_LISTS["val"]).write_text("".join(lines))
