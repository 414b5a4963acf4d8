"""Signs that poses are not in the unit, order or frame in which they were read."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from headcore.arrays import Floats
from headcore.metrics.pose import geodesic_error
from headcore.metrics.rotations import ANGLES, FRAMES, as_angles, convert_frame, wrap

_FEWEST = 8  # items; among fewer, another reading can fit by chance
_FULL_TURN = 2 * np.pi


class ReadAs(NamedTuple):
    """How the prediction was read, so that a remedy can be given in terms of its file."""

    frame: str
    columns: list[int]
    signs: list[int]
    named: bool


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


def _column_fault(true: Floats, guess: Floats) -> tuple[str, list[int] | None]:
    """Name an angle that another column, or its own negated, follows closely and far better.

    Also return the signs that mend all three, or None if columns have changed places.
    """
    true, guess = wrap(true.copy()), wrap(guess.copy())
    # Real labels near gimbal lock are wild, so the extremes are clipped and errors are medians.
    cut = len(true) // 20
    clipped = [each.clip(*np.sort(each, 0)[[cut, -1 - cut]]) for each in (true, guess)]
    centred = [each - each.mean(0) for each in clipped]
    first, second = (each / np.maximum(np.sqrt((each**2).sum(0)), 1e-9) for each in centred)
    closely = max(0.7, 6 / np.sqrt(len(true) + 34))  # a correlation six standard errors from none
    faults, signs, moved = [], [1, 1, 1], False
    for angle, name in enumerate(ANGLES):
        follows = np.einsum("n,nk->k", first[:, angle], second)
        column = int(np.argmax(np.abs(follows)))
        candidates = guess[:, angle], np.sign(follows[column]) * guess[:, column]
        given, better = (np.median(np.abs(wrap(each - true[:, angle]))) for each in candidates)
        if abs(follows[column]) > closely and follows[angle] < 0.5 and better < 0.6 * given:
            other = f"the predicted {ANGLES[column]}" + (", negated," * int(follows[column] < 0))
            faults.append(
                f"{other} fits the true {name} far better than the {name} as read (a median "
                f"error of {better:.1f} against {given:.1f} degrees)"
            )
            signs[angle], moved = -1, moved or column != angle
    return faults[0] if faults else "", None if moved else signs


def _order_with(signs: list[int], read_as: ReadAs) -> str:
    """Return the order to declare for these further signs."""
    words = ["-" * (a != b) + name for name, a, b in zip(ANGLES, signs, read_as.signs, strict=True)]
    return ",".join(word for _, word in sorted(zip(read_as.columns, words, strict=True)))


def convention_fault(true: Floats, guess: Floats, read_as: ReadAs) -> str:
    """Return why a sample of sound predictions looks to be in another order or frame; or ""."""
    if len(true) < _FEWEST:
        return ""
    angles = [each if each.ndim == 2 else as_angles(each) for each in (true, guess)]

    def error(poses: Floats) -> float:
        return float(np.median(geodesic_error(true, poses)))

    in_file = convert_frame(guess, read_as.frame)
    errors = {frame: error(convert_frame(in_file, frame)) for frame in FRAMES}
    best, as_read = min(errors, key=errors.__getitem__), errors[read_as.frame]
    columns, signs = _column_fault(*angles)
    by_frame = errors[best] < 0.6 * as_read
    if (
        columns
        and signs
        and guess.ndim == 2
        and (not by_frame or error(guess * signs) < errors[best])
    ):
        return f"{columns}; negate it with --prediction-order={_order_with(signs, read_as)}"
    if by_frame and columns:
        return (
            f"the prediction fits far better in the {best} frame (a median error of "
            f"{errors[best]:.1f} against {as_read:.1f} degrees); declare it with "
            f"--prediction-frame {best}"
        )
    if not columns and as_read > 150:
        return (
            "the predicted heads are about half a turn from the true ones, as when only the "
            "camera's or only the head's axes are flipped; convert them, or declare the frame "
            "with --prediction-frame"
        )
    if guess.ndim == 3:
        remedy = "convert the matrices, or declare their frame with --prediction-frame"
    elif read_as.named:
        remedy = "mend the names of its columns"
    else:
        remedy = "declare the order and the frame with --prediction-order and --prediction-frame"
    return columns and f"{columns}; {remedy}"
