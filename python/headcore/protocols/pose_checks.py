"""Signs that poses are not in the unit, order or frame in which they were read."""

from __future__ import annotations

import numpy as np

from headcore.arrays import Floats
from headcore.metrics.pose import geodesic_error
from headcore.metrics.rotations import ANGLES, FRAMES, as_angles, convert_frame, wrap

_FEWEST = 8  # items; among fewer, another reading can fit by chance
_FULL_TURN = 2 * np.pi


def unit_fault(angles: Floats, declared: str | None, side: str) -> str:
    """Return why angles, as their file has them, do not look to be in their unit; or ""."""
    largest = np.abs(angles).max(1)
    largest = largest[largest > 0]
    if not len(largest):
        return ""
    within_a_turn = np.mean(largest <= _FULL_TURN)
    if declared is None and within_a_turn > 0.98:  # a few raw labels run over several turns
        return (
            f"the {side}'s angles are so small that they look like radians; declare them with "
            f"--{side}-unit radians, or degrees"
        )
    if declared == "radians" and within_a_turn < 0.5:
        return f"the {side}'s angles are too large for radians; pass --{side}-unit degrees"
    return ""


def _column_fault(true: Floats, guess: Floats) -> str:
    """Name an angle that another column, or its own negated, follows closely and far better."""
    true, guess = wrap(true.copy()), wrap(guess.copy())
    # Real labels near gimbal lock are wild, so the extremes are clipped and errors are medians.
    cut = len(true) // 20
    clipped = [each.clip(*np.sort(each, 0)[[cut, -1 - cut]]) for each in (true, guess)]
    centred = [each - each.mean(0) for each in clipped]
    first, second = (each / np.maximum(np.sqrt((each**2).sum(0)), 1e-9) for each in centred)
    closely = max(0.7, 6 / np.sqrt(len(true) + 34))  # a correlation six standard errors from none
    for angle, name in enumerate(ANGLES):
        follows = np.einsum("n,nk->k", first[:, angle], second)
        column = int(np.argmax(np.abs(follows)))
        candidates = guess[:, angle], np.sign(follows[column]) * guess[:, column]
        given, better = (np.median(np.abs(wrap(each - true[:, angle]))) for each in candidates)
        if abs(follows[column]) > closely and follows[angle] < 0.5 and better < 0.6 * given:
            other = f"the predicted {ANGLES[column]}" + (", negated," * int(follows[column] < 0))
            return (
                f"{other} fits the true {name} far better than the {name} as read (a median "
                f"error of {better:.1f} against {given:.1f} degrees); declare the order and the "
                "frame with --prediction-order and --prediction-frame"
            )
    return ""


def convention_fault(true: Floats, guess: Floats) -> str:
    """Return why a sample of sound predictions looks to be in another order or frame; or ""."""
    if len(true) < _FEWEST:
        return ""
    angles = [each if each.ndim == 2 else as_angles(each) for each in (true, guess)]
    errors = {f: float(np.median(geodesic_error(true, convert_frame(guess, f)))) for f in FRAMES}
    best = min(errors, key=errors.__getitem__)
    columns = _column_fault(*angles)
    if errors[best] < 0.6 * errors["aflw"] and columns:
        return (
            f"the prediction fits far better in the {best} frame (a median error of "
            f"{errors[best]:.1f} against {errors['aflw']:.1f} degrees); declare it with "
            "--prediction-frame"
        )
    if not columns and errors["aflw"] > 150:
        return (
            "the predicted heads are about half a turn from the true ones, as when only the "
            "camera's or only the head's axes are flipped; convert them, or declare the frame "
            "with --prediction-frame"
        )
    return columns
