"""Errors between two moving meshes of one topology, summed a few frames at a time."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from headcore.arrays import Floats, Ints, as_indices, as_numbers, as_points
from headcore.metrics.landmarks import squared_lengths


def frames_per_chunk(vertices: int) -> int:
    """Return how many frames to work on at a time."""
    return max(1, 2**14 // vertices)


class _Spread:
    """The deviation over time of some vertices' squared distances from the neutral mesh."""

    def __init__(self, neutral: Floats, vertices: Ints) -> None:
        self._neutral, self._vertices = neutral[vertices], vertices
        self._first: Floats | None = None
        self._sums = np.zeros((2, len(vertices)))

    def add(self, frames: NDArray[Any]) -> None:
        squares = squared_lengths(frames.take(self._vertices, 1) - self._neutral)
        if self._first is None:
            self._first = squares[0].copy()
        squares -= self._first  # sums about a value of the series itself do not cancel
        self._sums[0] += squares.sum(0)
        self._sums[1] += np.einsum("tv,tv->v", squares, squares)

    def mean(self, frames: int) -> float:
        mean, mean_square = self._sums / frames
        return float(np.sqrt(np.maximum(mean_square - mean**2, 0)).mean())


def _mask(indices: ArrayLike, count: int, name: str) -> Ints:
    mask = as_numbers(indices, name)
    if mask.dtype == bool and mask.size != count:
        raise ValueError(
            f"the {name} mask has {mask.size} flags for {count} vertices; "
            "it is for another topology"
        )
    chosen = np.flatnonzero(mask) if mask.dtype == bool else as_indices(mask, name).ravel()
    if not len(chosen) or chosen.min() < 0 or chosen.max() >= count:
        raise ValueError(
            f"the {name} mask must hold indices from 0 to {count - 1}; is it for another topology?"
        )
    return chosen


def streamed_errors(
    chunks: Iterable[tuple[NDArray[Any], NDArray[Any]]],
    vertices: int,
    lips: ArrayLike | None = None,
    upper: ArrayLike | None = None,
    neutral: ArrayLike | None = None,
) -> dict[str, float]:
    """Return what `sequence_errors` does, from true and predicted runs of consecutive frames."""
    lip_rows = None if lips is None else _mask(lips, vertices, "lip")
    spreads = []
    if upper is not None:
        rest = None if neutral is None else as_points(neutral, "the neutral mesh")
        if rest is None or len(rest) != vertices or not np.isfinite(rest).all():
            raise ValueError(f"FDD needs a neutral mesh of {vertices} finite vertices")
        spreads = [_Spread(rest, _mask(upper, vertices, "upper-face")) for _ in range(2)]

    sums = dict.fromkeys(["mve", "mve_squared"], 0.0)
    sums |= {} if lip_rows is None else {"lve_squared": 0.0, "lve_unsquared": 0.0}
    frames, acceleration = 0, 0.0
    last, last_speed = np.zeros((2, vertices, 3))
    with np.errstate(all="ignore"):
        for true, guess in chunks:
            gaps = np.subtract(guess, true, dtype=np.float64, order="C")
            speeds, changes = np.empty_like(gaps), np.empty_like(gaps)
            for values, before, steps in ((gaps, last, speeds), (speeds, last_speed, changes)):
                np.subtract(values[0], before, out=steps[0])
                np.subtract(values[1:], values[:-1], out=steps[1:])
                before[:] = values[-1]
            acceleration += float(np.sqrt(squared_lengths(changes[max(2 - frames, 0) :])).sum())

            squares = squared_lengths(gaps)
            total = float(squares.sum())
            if not np.isfinite(total):
                bad = int(np.argmin(np.isfinite(squares).all(1)))
                side = "prediction" if np.isfinite(true[bad]).all() else "truth"
                raise ValueError(
                    f"frame {frames + bad} of the {side} has a NaN, infinite or huge coordinate; "
                    "mend that frame"
                )
            sums["mve_squared"] += total / vertices
            if lip_rows is not None:
                worst = squares.take(lip_rows, 1).max(1)
                sums["lve_squared"] += float(worst.sum())
                sums["lve_unsquared"] += float(np.sqrt(worst).sum())
            sums["mve"] += float(np.sqrt(squares, out=squares).sum()) / vertices
            for spread, part in zip(spreads, (true, guess), strict=False):
                spread.add(part)
            frames += len(gaps)
    if not frames:
        raise ValueError("the sequence has no frames")

    errors = {name: total / frames for name, total in sums.items()}
    if spreads:
        errors["fdd"] = spreads[0].mean(frames) - spreads[1].mean(frames)
        errors["fdd_abs"] = abs(errors["fdd"])
    if frames > 2:
        errors["acceleration_error"] = acceleration / ((frames - 2) * vertices)
    return errors


def sequence_errors(
    truth: ArrayLike,
    prediction: ArrayLike,
    lips: ArrayLike | None = None,
    upper: ArrayLike | None = None,
    neutral: ArrayLike | None = None,
) -> dict[str, float]:
    """Score one sequence of shape (frames, vertices, 3), in its own unit. Nothing is aligned.

    Parameters
    ----------
    lips, upper : array_like, optional
        The indices of the lip and the upper-face vertices.
    neutral : array_like, shape (vertices, 3), optional
        The subject's mesh at rest, which `upper` needs.

    Returns
    -------
    dict
        ``mve`` and ``mve_squared``; with `lips`, ``lve_squared`` and ``lve_unsquared``; with
        `upper`, ``fdd`` and ``fdd_abs``; with three frames or more, ``acceleration_error``.
    """
    true, guess = as_numbers(truth, "truth"), as_numbers(prediction, "prediction")
    if true.shape != guess.shape or true.shape[2:] != (3,) or not true.shape[1]:
        shapes = f"{true.shape} and {guess.shape}"
        raise ValueError(f"both sequences must have one shape (frames, vertices, 3), got {shapes}")
    size = frames_per_chunk(true.shape[1])
    chunks = ((true[at : at + size], guess[at : at + size]) for at in range(0, len(true), size))
    return streamed_errors(chunks, true.shape[1], lips, upper, neutral)
