"""Errors between head poses, in degrees.

Every function takes true and predicted poses in the convention of `headcore.metrics.rotations`,
each as (n, 3) yaw, pitch and roll or as (n, 3, 3) matrices. What is not a rotation gets NaN.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from headcore.arrays import Floats, Ints
from headcore.metrics import rotations
from headcore.metrics.chunks import in_chunks
from headcore.metrics.rotations import CHUNK, angles_of, entries_of, nearest_triple

ANGLE_RULES = ("shortest", "plain", "nearest")
SIDES = ("camera", "head")
YAW_BINS = ("0-30", "30-60", "60+")


def _pair(truth: ArrayLike, prediction: ArrayLike) -> tuple[Floats, Floats]:
    true, guess = rotations.as_poses(truth, "truth"), rotations.as_poses(prediction, "prediction")
    if len(true) != len(guess):
        raise ValueError(f"there are {len(true)} true poses but {len(guess)} predicted")
    return true, guess


def angle_errors(
    truth: ArrayLike, prediction: ArrayLike, rule: str = "shortest", workers: int = 1
) -> Floats:
    """Return the absolute errors of yaw, pitch and roll, (n, 3).

    Parameters
    ----------
    rule : {"shortest", "plain", "nearest"}
        "shortest" takes each angle's shortest arc, and "plain" its difference as it stands.
        "nearest" first replaces the prediction by the triple of the same rotation that lies nearest
        to the truth. A matrix comes with no triple, so "shortest" does that for matrices too.

    Examples
    --------
    >>> angle_errors([[10, 0, 179]], [[13, 0, -179]])
    array([[3., 0., 2.]])
    """
    if rule not in ANGLE_RULES:
        raise ValueError(f"the angle rule must be one of {', '.join(ANGLE_RULES)}; got {rule!r}")
    true, guess = _pair(truth, prediction)
    choose = rule == "nearest" or (rule == "shortest" and true.ndim + guess.ndim > 4)
    errors = np.empty((len(true), 3))

    def work(rows: slice) -> None:
        first, second = (
            each[rows] if each.ndim == 2 else angles_of(entries_of(each[rows]))
            for each in (true, guess)
        )
        if true.ndim > guess.ndim:  # the given triple stays as it is
            first, second = second, first
        second = nearest_triple(second, first) if choose else second
        part = np.subtract(second, first, out=errors[rows])
        np.abs(part if rule == "plain" else rotations.wrap(part), out=part)

    in_chunks(work, len(true), 2 * CHUNK, workers)
    return errors


def geodesic_of(true: Floats, guess: Floats) -> Floats:
    """Return the angles between rotations that are given as entries, (3, 3, n)."""
    axis, cosine = rotations.turn_of(rotations.quotient(guess, true))
    # Unlike the arc cosine of the trace, this keeps every digit near 0 and 180 degrees.
    angle: Floats = np.arctan2(np.sqrt(np.einsum("kn,kn->n", axis, axis)), cosine)
    return angle * (180 / np.pi)


def _frobenius(true: Floats, guess: Floats) -> Floats:
    return np.sqrt(rotations.squared_norms(guess - true))


def _maev(true: Floats, guess: Floats) -> Floats:
    chords = (
        np.sqrt(np.einsum("ijn,ijn->jn", each, each)) for each in (guess - true, guess + true)
    )
    halves: Floats = np.arctan2(next(chords), next(chords)).sum(0)
    return halves * (120 / np.pi)


_MEASURES: dict[str, Callable[[Floats, Floats], Floats]] = {
    "geodesic": geodesic_of,
    "frobenius": _frobenius,
    "maev": _maev,
}


def rotation_errors(
    truth: ArrayLike,
    prediction: ArrayLike,
    names: tuple[str, ...] = tuple(_MEASURES),
    workers: int = 1,
) -> dict[str, Floats]:
    """Return several of "geodesic", "frobenius" and "maev", each (n,), in one pass."""
    true, guess = _pair(truth, prediction)
    errors = {name: np.empty(len(true)) for name in names}

    def work(rows: slice) -> None:
        both = entries_of(true[rows]), entries_of(guess[rows])
        for name, column in errors.items():
            column[rows] = _MEASURES[name](*both)

    in_chunks(work, len(true), CHUNK, workers)
    return errors


def geodesic_error(truth: ArrayLike, prediction: ArrayLike, workers: int = 1) -> Floats:
    """Return the angle of the turn from each true pose to the predicted one, (n,)."""
    return rotation_errors(truth, prediction, ("geodesic",), workers)["geodesic"]


def frobenius_error(truth: ArrayLike, prediction: ArrayLike, workers: int = 1) -> Floats:
    """Return the Frobenius norm of ``I - P @ G.T``, (n,). It has no unit."""
    return rotation_errors(truth, prediction, ("frobenius",), workers)["frobenius"]


def maev(truth: ArrayLike, prediction: ArrayLike, workers: int = 1) -> Floats:
    """Return the mean angle between the three true and predicted head axes, (n,)."""
    return rotation_errors(truth, prediction, ("maev",), workers)["maev"]


def mean_offset(truth: ArrayLike, prediction: ArrayLike, side: str = "camera") -> Floats:
    """Return the constant rotation M, (3, 3), by which the predictions are off on average.

    On the "camera" side ``P = M @ G``, as in Cobo et al. 2024; on the "head" side ``P = G @ M``.
    M is the Karcher mean over the items that are off by less than 90 degrees, or the identity if
    there are none.
    """
    if side not in SIDES:
        raise ValueError(f"the side must be one of {', '.join(SIDES)}; got {side!r}")
    true, guess = _pair(truth, prediction)
    quaternions, kept = np.empty((4, len(true))), 0

    def work(rows: slice) -> None:
        nonlocal kept
        both = [entries_of(each[rows]) for each in (guess, true)]
        both = both if side == "camera" else [each.swapaxes(0, 1) for each in both[::-1]]
        axis, cosine = rotations.turn_of(rotations.quotient(*both))
        if not (near := cosine > 0).all():
            axis, cosine = axis[:, near], cosine[near]
        part = quaternions[:, kept : kept + len(cosine)]
        part[0] = np.sqrt(2 + cosine) / 2
        np.multiply(axis, 0.25 / part[0], out=part[1:])
        kept += len(cosine)

    in_chunks(work, len(true), CHUNK)
    return rotations.karcher_mean(quaternions[:, :kept])


def remove_offset(prediction: ArrayLike, offset: Floats, side: str = "camera") -> Floats:
    """Return the predictions, in the form they came in, without a `mean_offset`."""
    guess = rotations.as_poses(prediction, "prediction")
    product = "ki,kjn->ijn" if side == "camera" else "jk,ikn->ijn"
    aligned = np.empty_like(guess)

    def work(rows: slice) -> None:
        entries = np.einsum(product, offset, entries_of(guess[rows]))
        if guess.ndim == 2:
            aligned[rows] = nearest_triple(angles_of(entries), guess[rows])
        else:
            aligned[rows] = entries.transpose(2, 0, 1)

    in_chunks(work, len(guess), CHUNK)
    return aligned


def yaw_bins(yaw: Floats) -> Ints:
    """Return each yaw's place in YAW_BINS. A bin includes its upper edge, and NaN gives -1."""
    size = np.abs(yaw)
    return np.where(np.isfinite(size), (size > 30).astype(np.int64) + (size > 60), -1)
