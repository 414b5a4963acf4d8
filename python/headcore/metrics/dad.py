"""The DAD-3DHeads metrics on arrays. Each takes one item, or a batch along a first axis.

They compute in float64 on what they are given. The benchmark first rounds its files to float32.
"""

from __future__ import annotations

import math
import sys
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from headcore import _core
from headcore.arrays import Floats, Ints, as_floats, as_indices
from headcore.kernels.alignment import Similarity, umeyama
from headcore.kernels.depth_order import z_accuracy
from headcore.kernels.neighbours import KDTree
from headcore.metrics.batches import per_item
from headcore.metrics.pose import geodesic_of

Y_DOWN = np.array([[1.0], [-1.0], [-1.0]])
"""Multiplies a rotation's rows: between the camera frame (y up) and the submission's (y down)."""

INNER_EYE_DISTANCE = 20.0


def _shaped(values: ArrayLike, name: str, *shape: int) -> Floats:
    """Return finite numbers that end in `shape`, in which -1 stands for any size."""
    array = as_floats(values, name)
    tail = array.shape[-len(shape) :]
    if array.ndim - len(shape) not in (0, 1) or any(
        a not in (b, -1) for a, b in zip(shape, tail, strict=True)
    ):
        wanted = ", ".join("n" if size < 0 else str(size) for size in shape)
        raise ValueError(f"{name} must have shape ({wanted}) or (b, {wanted}), got {array.shape}")
    if not _core.all_within(array, sys.float_info.max):
        raise ValueError(f"{name} is not finite (NaN or infinity)")
    return array


def true_rotation(model_view: ArrayLike) -> Floats:
    """Return the rotation that a submission should give for a (4, 4) model-view matrix."""
    rotation: Floats = Y_DOWN * _shaped(model_view, "model_view", 4, 4)[..., :3, :3]
    return rotation


def camera_points(points: ArrayLike, model_view: ArrayLike) -> Floats:
    """Return (n, 3) model points in camera space: x right, y up, z towards the camera."""
    matrix = _shaped(model_view, "model_view", 4, 4)
    # Similarity.apply multiplies by any matrix as it is, and faster than numpy at this size.
    return Similarity(1, matrix[..., :3, :3], matrix[..., :3, 3]).apply(
        _shaped(points, "points", -1, 3)
    )


def image_points(
    points: ArrayLike, model_view: ArrayLike, projection: ArrayLike, image_height: ArrayLike
) -> Floats:
    """Return (n, 3) model points as pixels, from the top left with y down."""
    matrix = _shaped(projection, "projection", 4, 4) @ _shaped(model_view, "model_view", 4, 4)
    clip = (
        _shaped(points, "points", -1, 3) @ matrix[..., :3].swapaxes(-1, -2)
        + matrix[..., None, :, 3]
    )
    if not clip[..., 3].all():
        raise ValueError("a point lies in the camera's own plane, so it has no pixel")
    pixels: Floats = clip[..., :2] / clip[..., 3:]
    pixels[..., 1] = as_floats(image_height, "image_height")[..., None] - pixels[..., 1]
    return pixels


def _rotations(truth: ArrayLike, prediction: ArrayLike) -> tuple[Floats, Floats]:
    return _shaped(truth, "truth", 3, 3), _shaped(prediction, "prediction", 3, 3)


def pose_error(truth: ArrayLike, prediction: ArrayLike) -> Any:
    """Return the Frobenius norm of I - prediction @ truth.T. Neither matrix is normalised."""
    true, predicted = _rotations(truth, prediction)
    return np.sqrt(np.square(np.eye(3) - predicted @ true.swapaxes(-1, -2)).sum((-1, -2)))


def pose_error_degrees(truth: ArrayLike, prediction: ArrayLike) -> Any:
    """Return the angle between two rotations."""
    true, predicted = _rotations(truth, prediction)
    angles = geodesic_of(*(each.reshape(-1, 3, 3).transpose(1, 2, 0) for each in (true, predicted)))
    return angles if max(true.ndim, predicted.ndim) == 3 else angles[0]


def nme_reprojection(truth: ArrayLike, prediction: ArrayLike, bbox: ArrayLike) -> Any:
    """Return the mean distance between (68, 2) pixels, in percent of the head box's size.

    `bbox` is x, y, width, height, and its size is the root of its area.
    """
    box = _shaped(bbox, "bbox", 4)
    if not np.all(box[..., 2:] > 0):
        raise ValueError("the head box has no area")
    offsets = _shaped(prediction, "prediction", 68, 2) - _shaped(truth, "truth", 68, 2)
    mean = np.hypot(offsets[..., 0], offsets[..., 1]).mean(-1)
    return 100 * mean / np.sqrt(box[..., 2] * box[..., 3])


def _z5(truth: ArrayLike, prediction: ArrayLike, head: Ints, partners: Any) -> Any:
    def score(true: Floats, predicted: Floats) -> float:
        if len(true) != len(predicted):
            raise ValueError("Z5 needs a prediction with the truth's topology")
        rows = as_indices(head, "head")
        return z_accuracy(
            _core.scaled_rows(true, rows, -1), _core.scaled_rows(predicted, rows, 1), 5, partners
        )

    return per_item(score, truth=truth, prediction=prediction)


def z5_accuracy(truth: ArrayLike, prediction: ArrayLike, head: Ints) -> Any:
    """Return Z5 as the official evaluator computes it, which is what published tables hold.

    `truth` is from `camera_points`, `prediction` is as submitted (z away from the camera), and
    `head` is `Flame.head`.
    """
    return _z5(truth, prediction, head, "dad")


def z5_neighbours(truth: ArrayLike, prediction: ArrayLike, head: Ints) -> Any:
    """Return Z5 over each vertex's five nearest, as the paper defines it. See `z5_accuracy`."""
    return _z5(truth, prediction, head, "neighbours")


def chamfer_to_tree(
    true: Floats, seven: Floats, predicted: KDTree, predicted_seven: Floats, face: Ints
) -> float:
    """Return one item's `chamfer`, for a prediction that is already indexed."""
    if len(seven) != 7:
        raise ValueError(f"truth_landmarks must be the seven, got {len(seven)}")
    fit = umeyama(predicted_seven, seven, reflection=True)
    eyes = math.dist(seven[1], seven[2])
    if not eyes:
        raise ValueError("the true inner eye corners coincide")
    # The truth moves to the prediction instead, and the distances are scaled afterwards.
    back = fit.rotation.T / fit.scale
    moved = Similarity(1, back, -(back @ fit.translation)).apply(_core.scaled_rows(true, face, 1))
    distances = predicted.query(moved)[0]
    unit: float = fit.scale * INNER_EYE_DISTANCE / eyes
    return float(np.einsum("i,i", distances, distances)) / len(face) * unit**2


def chamfer(
    truth: ArrayLike,
    truth_landmarks: ArrayLike,
    prediction: ArrayLike,
    prediction_landmarks: ArrayLike,
    face: Ints,
) -> Any:
    """Return the benchmark's Chamfer distance: truth to prediction, squared, a mean.

    The truth is scaled to put its inner eye corners 20 apart, and the prediction, of any size, is
    fitted to it by the seven landmarks of each, with scale and reflection. `face` is `Flame.face`.
    """

    def score(true: Floats, seven: Floats, predicted: Floats, predicted_seven: Floats) -> float:
        return chamfer_to_tree(
            true, seven, KDTree(predicted), predicted_seven, as_indices(face, "face")
        )

    return per_item(
        score,
        truth=truth,
        truth_landmarks=truth_landmarks,
        prediction=prediction,
        prediction_landmarks=prediction_landmarks,
    )
