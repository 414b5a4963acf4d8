"""The official FG2018 functions and output files."""

from __future__ import annotations

import warnings
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from headcore.arrays import Floats, as_indices, as_points
from headcore.io.files import PathLike, inside, writing
from headcore.io.landmarks import read_landmarks
from headcore.io.meshes import write_rows
from headcore.protocols.fg2018 import fg2018_settings
from headcore.protocols.scans.pipeline import PreparedScan
from headcore.results.result import Result


def _write_distances(path: PathLike, indices: ArrayLike, distances: Floats) -> None:
    with writing(path) as file:
        write_rows(file, np.column_stack([indices, distances]), whole_columns=1, line_end="\r\n")


def write_distance_files(result: Result, folder: PathLike) -> None:
    """Write ``NAME_distances.txt`` for each scored item, as the official function does."""
    rows = result.items.scored().tolist()
    paths = [inside(folder, f"{result.items.names[row]}_distances.txt") for row in rows]
    if len(set(paths)) < len(paths):
        raise ValueError("two items' names differ only in what a file name cannot hold; rename one")
    for row, path in zip(rows, paths, strict=True):
        path.parent.mkdir(parents=True, exist_ok=True)
        _write_distances(path, result.array(row, "indices"), result.array(row))


def read_groundtruth(filename: PathLike) -> list[list[float]]:
    """Read a ``.lnd`` file as seven ``[x, y, z]`` lists."""
    landmarks = read_landmarks(filename)
    if landmarks.shape != (7, 3):
        raise ValueError(f"{filename}: seven 3D landmarks are needed, got shape {landmarks.shape}")
    return [list(map(float, point)) for point in landmarks]


def compute_vertices_to_mesh_distances(
    groundtruth_vertices: ArrayLike,
    grundtruth_landmark_points: ArrayLike,  # the official spelling
    predicted_mesh_vertices: ArrayLike,
    predicted_mesh_faces: ArrayLike,
    predicted_mesh_landmark_points: ArrayLike,
    out_filename: PathLike,
) -> Floats:
    """Write one image's distances in the official form, and also return them.

    A doubtful input gives a warning, and one whose score would be meaningless a ValueError.
    """
    scan = PreparedScan(
        as_points(groundtruth_vertices, "groundtruth_vertices"),
        grundtruth_landmark_points,
        fg2018_settings(),
    )
    mesh = (
        as_points(predicted_mesh_vertices, "predicted_mesh_vertices"),
        as_indices(predicted_mesh_faces, "predicted_mesh_faces"),
    )
    score = scan.score(mesh, predicted_mesh_landmark_points)
    for flag in score.flags:
        warnings.warn(f"{Path(out_filename).name}: {flag}", stacklevel=2)
    _write_distances(out_filename, scan.indices, score.distances)
    return score.distances
