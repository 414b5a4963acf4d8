"""Meshes and landmarks, whether given as files or in memory."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np

from headcore.arrays import Floats, as_numbers
from headcore.io.files import is_path
from headcore.io.landmarks import as_landmarks, read_landmarks
from headcore.io.meshes import read_mesh
from headcore.mesh import Mesh


def as_input(source: Any) -> Any:
    """Return a path as an absolute str, as items hold it, and anything else unchanged."""
    return str(Path(source).absolute()) if is_path(source) else source


def load_mesh(source: Any) -> Mesh:
    """Return a mesh from a path, a Mesh, a pair (vertices, faces), or an array of points."""
    if is_path(source):
        return read_mesh(source)
    if hasattr(source, "vertices"):  # checked again, as its arrays may have changed
        return Mesh(source.vertices, getattr(source, "faces", None))
    is_pair = isinstance(source, tuple) and len(source) == 2
    parts = [as_numbers(part, "a mesh") for part in (source if is_pair else [source])]
    return Mesh(*(part[0] if part.ndim == 3 and len(part) == 1 else part for part in parts))


def load_landmarks(source: Any, whose: str, now_rules: bool) -> Floats:
    """Return finite 3D landmarks from a path or an array.

    With `now_rules`, they are rounded to float32 wherever the official NoW tool would do so.
    """
    if source is None:
        raise ValueError(f"these settings need the {whose}'s landmarks, and there are none")
    is_file = is_path(source)
    name = f"{source}: the landmarks" if is_file else f"the {whose}'s landmarks"
    points = read_landmarks(source) if is_file else as_landmarks(source, name)
    if points.shape[1] != 3:
        raise ValueError(f"{name} are 2D, and 3D ones are needed")
    if not np.all(sound := np.abs(points) < 1e30):
        raise ValueError(f"{name} are not finite (NaN or infinity) in row {sound.all(1).argmin()}")
    suffix = Path(source).suffix.lower() if is_file else ""
    if now_rules and suffix == ".pp" and 7 < len(points) < 51:
        points = points[:7]
    if now_rules and (whose == "scan" or suffix == ".txt"):
        return points.astype(np.float32).astype(np.float64)
    return points
