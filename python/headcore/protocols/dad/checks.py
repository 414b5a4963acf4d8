"""Recognising a prediction in the wrong convention, and naming the one that would fit."""

from __future__ import annotations

import numpy as np

from headcore.arrays import Floats, Ints
from headcore.io.flame import FLAME_VERTICES
from headcore.kernels.alignment import determinant
from headcore.kernels.neighbours import KDTree
from headcore.metrics.dad import Y_DOWN, pose_error
from headcore.protocols.pixel_checks import (
    BETTER,
    PIXEL_CONVENTIONS,
    pixel_conventions,
)
from headcore.protocols.scans.checks import face_size, refuse_if_far

POSE_SUSPECT = 0.4  # 16 degrees
NME_SUSPECT = 10.0
Z5_REVERSED = 0.25
LONGEST_FLAME_EDGES = 0.35  # mean edge over the head's radius: 0.05 in FLAME, over 1 if renumbered
DENSE = 1000  # points, from which a mesh must pass close to its landmarks
ON_VERTICES = 0.1  # of the outer-eye distance: a landmark may lie between vertices

Y_UP = "the y-up camera frame; negate y and z"


def is_rotation(matrix: Floats) -> bool:
    """Whether a matrix is close to a proper rotation."""
    return bool(np.abs(matrix @ matrix.T - np.eye(3)).max() < 0.1 and determinant(matrix) > 0)


def rotation_convention(true: Floats, predicted: Floats, error: float) -> list[str]:
    """Flag a rotation that another reading would make right."""
    if error < POSE_SUSPECT:
        return []
    readings = {
        f"{Y_UP} (its last two rows)": Y_DOWN * predicted,
        "the inverse rotation; transpose it": predicted.T,
        "a head frame with y down; negate its last two columns": predicted * Y_DOWN.T,
        "the inverse in the y-up frame; transpose it and negate its last two rows": Y_DOWN
        * predicted.T,
        "y-up camera and y-down head frames; negate its last two rows, then columns": Y_DOWN
        * predicted
        * Y_DOWN.T,
    }
    errors = pose_error(true, np.array(list(readings.values())))
    # Half a turn off is never an honest error, so the first reading needs less evidence.
    if errors[0] < 1 and error > 2.5:
        return [f"rotation_matrix would fit as {next(iter(readings))}"]
    return [f"rotation_matrix would fit as {list(readings)[errors.argmin()]}"] * bool(
        errors.min() < BETTER * error
    )


def pixel_convention(true: Floats, predicted: Floats, nme: float) -> list[str]:
    """Flag 2D landmarks that have the right shape in the wrong pixels."""
    found = -1 if nme < NME_SUSPECT else int(pixel_conventions(true[None], predicted[None])[0])
    return [f"68_landmarks_2d {PIXEL_CONVENTIONS[found]}"] * (found >= 0)


def depth_convention(z5: float) -> list[str]:
    """Flag a mesh whose depth order is reversed."""
    return [f"N_landmarks_3d has its depth reversed, and would fit as {Y_UP}"] * (z5 < Z5_REVERSED)


def is_flame(vertices: Floats, triangles: Ints) -> bool:
    """Whether vertices are FLAME's in number and order: its edges must join close ones."""
    if len(vertices) != FLAME_VERTICES:
        return False
    starts, ends = vertices.take(triangles[:: len(triangles) // 50 + 1, :2].T, 0)
    return bool(
        np.abs(starts - ends).sum() < LONGEST_FLAME_EDGES * np.abs(starts - starts.mean(0)).sum()
    )


def landmark_gap(vertices: KDTree, seven: Floats) -> float:
    """Return how far the seven landmarks lie from the vertices, over the outer-eye distance.

    Raises ValueError if they are far off a dense mesh. It takes the middle one of the seven, since
    a partial mesh may lack some.
    """
    share = float(sorted(vertices.query(seven)[0].tolist())[3]) / face_size(seven)
    if vertices.n >= DENSE:
        refuse_if_far(share, "prediction")
    return share
