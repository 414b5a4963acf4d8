"""Head rotations in one convention, and conversions from the others.

Angles are yaw, pitch and roll in degrees, and mean ``R = Rx(-pitch) Ry(-yaw) Rz(-roll)``, which
takes the head's frame to the camera's: x to the image's right, y up, z towards the viewer. This is
the "aflw" frame, that of the AFLW2000-3D and 300W-LP labels.

Inside, a batch of matrices is held as *entries*, of shape (3, 3, n), so that every operation runs
along contiguous rows.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from headcore.arrays import Floats, as_floats
from headcore.metrics.chunks import in_chunks

CHUNK = 4096
ANGLES = ("yaw", "pitch", "roll")

_LOCKED = 1e-8  # cos(yaw) below which rounding, not the matrix, would split pitch from roll
_FARTHEST = 0.5  # Frobenius distance to a rotation; rows 20 degrees off square are at 0.25


class _Frame(NamedTuple):
    angle_signs: tuple[int, int, int]
    axis_signs: tuple[int, int, int]
    transposed: bool = False


_FRAMES = {
    "aflw": _Frame((1, 1, 1), (1, 1, 1)),
    "opencv": _Frame((1, -1, 1), (1, -1, -1)),
    "6drepnet": _Frame((1, 1, 1), (1, 1, 1), transposed=True),
    "opal": _Frame((-1, 1, 1), (1, -1, 1)),
}
FRAMES = tuple(_FRAMES)


def as_poses(values: ArrayLike, name: str) -> Floats:
    """Return float64 angles of shape (n, 3) or matrices of shape (n, 3, 3)."""
    poses = as_floats(values, name)
    if poses.shape[1:] not in ((3,), (3, 3)):
        raise ValueError(f"{name} must have shape (n, 3) or (n, 3, 3), got {poses.shape}")
    return poses


def convert_frame(poses: ArrayLike, frame: str) -> Floats:
    """Convert (n, 3) angles or (n, 3, 3) matrices from one of FRAMES to "aflw", or back.

    Each conversion is its own inverse.
    """
    if frame not in _FRAMES:
        raise ValueError(f"the frame must be one of {', '.join(FRAMES)}; got {frame!r}")
    given, (angle_signs, axis_signs, transposed) = as_poses(poses, "poses"), _FRAMES[frame]
    given = given.swapaxes(1, 2) if transposed and given.ndim == 3 else given
    signs = np.array(angle_signs) if given.ndim == 2 else np.outer(axis_signs, axis_signs)
    converted: Floats = given * signs
    return converted


def _entries_of_angles(angles: Floats) -> Floats:
    # One tangent of the half angle gives both the sine and the cosine, at a fraction of their cost.
    tangent = np.tan(np.multiply(angles.T, np.pi / 360, order="C"))
    doubled = 2 / (1 + tangent * tangent)
    (sy, sp, sr), (cy, cp, cr) = tangent * doubled, doubled - 1
    sy_cr, sy_sr = sy * cr, sy * sr
    entries = np.empty((3, 3, len(angles)))
    np.multiply(cy, cr, out=entries[0, 0])
    np.multiply(cy, sr, out=entries[0, 1])
    np.negative(sy, out=entries[0, 2])
    np.subtract(sp * sy_cr, cp * sr, out=entries[1, 0])
    np.add(sp * sy_sr, cp * cr, out=entries[1, 1])
    np.multiply(sp, cy, out=entries[1, 2])
    np.add(cp * sy_cr, sp * sr, out=entries[2, 0])
    np.subtract(cp * sy_sr, sp * cr, out=entries[2, 1])
    np.multiply(cp, cy, out=entries[2, 2])
    return entries


def _cofactors(entries: Floats) -> tuple[Floats, Floats]:
    """Return the cofactor matrices and the determinants."""
    wrapped = np.empty((5, 5, entries.shape[2]))
    wrapped[:3, :3] = entries
    wrapped[:3, 3:] = entries[:, :2]
    wrapped[3:] = wrapped[:2]
    cofactors = wrapped[1:4, 1:4] * wrapped[2:, 2:]
    cofactors -= wrapped[1:4, 2:] * wrapped[2:, 1:4]
    return cofactors, np.einsum("jn,jn->n", entries[0], cofactors[0])


def squared_norms(entries: Floats) -> Floats:
    """Return the sum of the squares of each matrix's entries."""
    squares: Floats = np.einsum("ijn,ijn->n", entries, entries)
    return squares


def _projected(matrices: Floats) -> Floats:
    """Return the polar factors by Newton's iteration, which needs one step for a true rotation."""
    start: Floats = matrices.transpose(1, 2, 0).copy()
    cofactors, determinant = _cofactors(start)
    shrink = 1 / np.cbrt(np.where(determinant > 0, determinant, np.nan))
    start *= shrink
    entries: Floats = start
    step = cofactors * (shrink * shrink) - start
    for _ in range(8):
        entries = entries + 0.5 * step
        if not np.any(squared_norms(step) > 1e-16):  # the error is now about the step squared
            break
        cofactors, determinant = _cofactors(entries)
        step = cofactors / determinant - entries
    entries[..., ~(squared_norms(entries - start) <= _FARTHEST**2)] = np.nan
    return entries


def entries_of(poses: Floats) -> Floats:
    """Return angles, or the rotations nearest to matrices, as entries of shape (3, 3, n)."""
    return _entries_of_angles(poses) if poses.ndim == 2 else _projected(poses)


def angles_of(entries: Floats) -> Floats:
    """Return the angles, (n, 3), of rotations that are given as entries."""
    cos_yaw = np.sqrt(entries[0, 0] ** 2 + entries[0, 1] ** 2)
    yaw = np.arctan2(-entries[0, 2], cos_yaw)
    pitch, roll = np.arctan2(entries[1, 2], entries[2, 2]), np.arctan2(entries[0, 1], entries[0, 0])
    locked = cos_yaw < _LOCKED
    if locked.any():
        pitch[locked], roll[locked] = np.arctan2(-entries[2, 1, locked], entries[1, 1, locked]), 0
    angles: Floats = np.stack([yaw, pitch, roll], 1) * (180 / np.pi)
    return angles


def as_matrices(poses: ArrayLike, workers: int = 1) -> Floats:
    """Return the rotation matrices, (n, 3, 3), of (n, 3) angles or of (n, 3, 3) near-rotations.

    A near-rotation, at any scale, becomes the nearest rotation. A reflection, or a matrix that is
    far from any rotation, becomes NaN.
    """
    given = as_poses(poses, "poses")
    matrices = np.empty((len(given), 3, 3))

    def work(rows: slice) -> None:
        matrices[rows] = entries_of(given[rows]).transpose(2, 0, 1)

    in_chunks(work, len(given), CHUNK, workers)
    return matrices


def as_angles(poses: ArrayLike, workers: int = 1) -> Floats:
    """Return yaw, pitch and roll, (n, 3), with the yaw in [-90, 90], of matrices or other angles.

    At a yaw of 90 degrees either way, where pitch and roll turn about one axis, the roll is 0.
    """
    given = as_poses(poses, "poses")
    angles = np.empty((len(given), 3))

    def work(rows: slice) -> None:
        angles[rows] = angles_of(entries_of(given[rows]))

    in_chunks(work, len(given), CHUNK, workers)
    return angles


def wrap(degrees: Floats) -> Floats:
    """Bring angles into [-180, 180], in place."""
    turns = degrees * (1 / 360)
    np.rint(turns, out=turns)
    turns *= 360
    degrees -= turns
    return degrees


def nearest_triple(angles: Floats, reference: Floats) -> Floats:
    """Return the triple nearest to `reference` that means the same rotation as `angles`."""
    direct = wrap(angles - reference)
    locked = np.abs(np.abs(angles[:, 0]) - 90) < np.degrees(_LOCKED)
    if locked.any():  # pitch can make up for any roll
        direct[locked, 1] -= np.sign(angles[locked, 0]) * direct[locked, 2]
        direct[locked, 2] = 0
        wrap(direct)
    other = wrap(angles * (-1, 1, 1) + 180 - reference)
    is_closer = np.einsum("nk->n", np.abs(other) - np.abs(direct)) < 0
    return reference + np.where(is_closer[:, None], other, direct)


def quotient(first: Floats, second: Floats) -> Floats:
    """Return ``first @ second.T`` for two batches of entries."""
    product: Floats = np.einsum("ikn,jkn->ijn", first, second)
    return product


def turn_of(entries: Floats) -> tuple[Floats, Floats]:
    """Return each rotation's axis times twice its angle's sine, (3, n), and twice the cosine."""
    axis = np.empty((3, entries.shape[2]))
    for row, (i, j) in zip(axis, ((2, 1), (0, 2), (1, 0)), strict=True):
        np.subtract(entries[i, j], entries[j, i], out=row)
    return axis, entries[0, 0] + entries[1, 1] + entries[2, 2] - 1


def karcher_mean(quaternions: Floats) -> Floats:
    """Return the matrix of the mean of unit quaternions, (4, n), that turn by under 90 degrees."""
    count = quaternions.shape[1]
    if not count:
        return np.eye(3)
    mean: Any = quaternions.sum(1)
    mean /= np.sqrt((mean**2).sum())
    total = np.zeros(4)

    def add_logarithms(rows: slice) -> None:
        # On the sphere of quaternions: each one's part across the mean, stretched to its arc.
        part = quaternions[:, rows]
        cosine = np.einsum("k,kn->n", mean, part)
        sine = np.sqrt(np.maximum(1 - cosine * cosine, 1e-30))
        total[:] += np.einsum("kn,n->k", part, np.arctan2(sine, cosine) / sine)

    for _ in range(100):
        total[:] = 0
        in_chunks(add_logarithms, count, 4 * CHUNK)
        step = (total - mean * (total * mean).sum()) / count
        mean += step
        mean /= np.sqrt((mean**2).sum())
        if (step**2).sum() < 1e-26:
            break
    turn = np.cross(np.eye(3), mean[1:])
    matrix: Floats = np.eye(3) + 2 * mean[0] * turn + 2 * turn @ turn
    return matrix
