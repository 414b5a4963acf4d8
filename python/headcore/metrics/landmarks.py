"""Errors between sets of landmarks, of shape (items, points, 2 or 3). NaN marks a missing point."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from headcore.arrays import Floats, as_floats, as_numbers
from headcore.metrics.chunks import in_chunks
from headcore.metrics.schemes import JAW_POINTS

NORMALISERS = ("inter-ocular", "inter-pupil", "box", "diagonal")

REGIONS = {
    "jaw": range(17),
    "right_brow": range(17, 22),
    "left_brow": range(22, 27),
    "nose": range(27, 36),
    "right_eye": range(36, 42),
    "left_eye": range(42, 48),
    "mouth": range(48, 68),
}
"""The 68 iBUG points. Right is the subject's right."""

_CHUNK_NUMBERS = 2**15
_CHUNK_VALUES = 2**16


def regions_of(count: int) -> dict[str, slice]:
    """Return the rows of each region among 68 or 51 iBUG points; no regions for other counts."""
    skipped = {68: 0, 51: JAW_POINTS}.get(count)
    return {
        name: slice(rows.start - skipped, rows.stop - skipped)
        for name, rows in REGIONS.items()
        if skipped is not None and rows.start >= skipped
    }


def _as_sets(values: ArrayLike, name: str) -> NDArray[Any]:
    sets = as_numbers(values, name)
    if sets.ndim != 3 or sets.shape[2] not in (2, 3) or not sets.shape[1]:
        raise ValueError(f"{name} must have shape (items, points, 2 or 3), got {sets.shape}")
    return sets


def _pair(truth: ArrayLike, prediction: ArrayLike) -> tuple[NDArray[Any], NDArray[Any]]:
    true, guess = _as_sets(truth, "truth"), _as_sets(prediction, "prediction")
    if true.shape != guess.shape:
        raise ValueError(f"truth has shape {true.shape} but prediction {guess.shape}")
    return true, guess


def items_per_chunk(sets: NDArray[Any]) -> int:
    """Return how many items of an (items, points, axes) array to work on at a time."""
    return max(1, _CHUNK_NUMBERS // int(sets.shape[1] * sets.shape[2]))


def squared_lengths(vectors: Floats, out: Floats | None = None) -> Floats:
    """Return the squared lengths of (..., 2 or 3) vectors, which are overwritten."""
    np.square(vectors, out=vectors)
    total: Floats = np.add(vectors[..., 0], vectors[..., 1], out=out)
    if vectors.shape[-1] == 3:
        total += vectors[..., 2]
    return total


def _distances(true: NDArray[Any], guess: NDArray[Any], out: Floats | None = None) -> Floats:
    squares = squared_lengths(np.subtract(guess, true, dtype=np.float64, order="C"), out)
    return np.sqrt(squares, out=squares)


def point_errors(truth: ArrayLike, prediction: ArrayLike, workers: int = 1) -> Floats:
    """Return each point's distance, not squared, of shape (items, points). Nothing is aligned."""
    true, guess = _pair(truth, prediction)
    errors = np.empty(true.shape[:2])

    def work(rows: slice) -> None:
        _distances(true[rows], guess[rows], errors[rows])

    in_chunks(work, len(true), items_per_chunk(true), workers)
    return errors


def mean_of_present(errors: Floats) -> Floats:
    """Return each row's mean without its NaNs, or NaN if it has nothing else."""
    means: Floats = np.einsum("nk->n", errors) / errors.shape[1]
    gaps = np.isnan(means)
    if gaps.any():
        part = errors[gaps]
        with np.errstate(invalid="ignore"):
            means[gaps] = np.nansum(part, 1) / (part == part).sum(1)
    return means


def mean_error(truth: ArrayLike, prediction: ArrayLike, workers: int = 1) -> Floats:
    """Return each item's mean distance over the points that both sides have, (items,)."""
    true, guess = _pair(truth, prediction)
    means = np.empty(len(true))

    def work(rows: slice) -> None:
        means[rows] = mean_of_present(_distances(true[rows], guess[rows]))

    in_chunks(work, len(true), items_per_chunk(true), workers)
    return means


def _ends(normaliser: str, count: int) -> tuple[slice, slice]:
    """Return the two runs of points between whose centres a normaliser measures."""
    if normaliser in ("inter-ocular", "inter-pupil"):
        regions = regions_of(count)
        if not regions:
            raise ValueError(
                f"the {normaliser} distance needs 68 or 51 iBUG points, and there are {count}; "
                "choose the normaliser 'box', 'diagonal', or two point indices such as '60,72'"
            )
        right, left = regions["right_eye"], regions["left_eye"]
        if normaliser == "inter-pupil":
            return right, left
        normaliser = f"{right.start},{left.start + 3}"
    indices = [int(word) if word.strip().isdecimal() else count for word in normaliser.split(",")]
    if len(indices) != 2 or max(indices) >= count:
        raise ValueError(
            f"the normaliser must be one of {', '.join(NORMALISERS)}, or two point indices below "
            f"{count} with a comma between; got {normaliser!r}"
        )
    return slice(indices[0], indices[0] + 1), slice(indices[1], indices[1] + 1)


def face_sizes(truth: ArrayLike, normaliser: str = "inter-ocular", workers: int = 1) -> Floats:
    """Return each item's normalising length, (items,).

    Parameters
    ----------
    normaliser : str
        "inter-ocular" (outer eye corners), "inter-pupil" (eye centres), "box" (the square root of
        the area of the points' box in x and y), "diagonal" (of their box), or two point indices
        such as "60,72". A box holds the points that are present; the others need all of theirs.
    """
    true = _as_sets(truth, "truth")
    sizes = np.empty(len(true))
    ends = None if normaliser in ("box", "diagonal") else _ends(normaliser, true.shape[1])

    def between(rows: slice) -> None:
        assert ends
        first, second = true[rows, ends[0]], true[rows, ends[1]]
        gaps = np.subtract(second, first, dtype=np.float64).transpose(1, 0, 2)
        sizes[rows] = np.sqrt(squared_lengths(sum(gaps[1:], gaps[0]))) / len(gaps)

    def box(rows: slice) -> None:
        by_point = true[rows].transpose(1, 2, 0).copy()  # numpy reduces slowly over short rows
        sides = np.subtract(np.fmax.reduce(by_point), np.fmin.reduce(by_point), dtype=np.float64)
        sizes[rows] = np.sqrt(sides[0] * sides[1] if normaliser == "box" else (sides**2).sum(0))

    in_chunks(between if ends else box, len(true), 2048 if ends else items_per_chunk(true), workers)
    return sizes


def nme(
    truth: ArrayLike,
    prediction: ArrayLike,
    normaliser: str | ArrayLike = "inter-ocular",
    workers: int = 1,
) -> Floats:
    """Return each item's normalised mean error in percent, (items,).

    `normaliser` is a name that `face_sizes` takes, or each item's own length. An item whose length
    is not positive gets NaN.

    Examples
    --------
    >>> nme([[[0, 0], [40, 0]]], [[[3, 4], [40, 1]]], "0,1")
    array([7.5])
    """
    true, guess = _pair(truth, prediction)
    named = isinstance(normaliser, str)
    sizes = face_sizes(true, str(normaliser), workers) if named else as_floats(normaliser, "sizes")
    if sizes.shape not in ((), (len(true),)):
        raise ValueError(f"there are {len(true)} items, but normalisers of shape {sizes.shape}")
    return mean_error(true, guess, workers) * (100 / np.where(sizes > 0, sizes, np.nan))


def _scored(errors: ArrayLike, threshold: float) -> Floats:
    values = as_floats(errors, "errors").ravel()
    if not 0 < threshold < np.inf or not len(values):
        raise ValueError("there must be at least one error, and a positive threshold")
    return values


def auc(errors: ArrayLike, threshold: float) -> float:
    """Return the exact area under the cumulative error curve up to `threshold`, in percent."""
    values, total = _scored(errors, threshold), 0.0
    for start in range(0, len(values), _CHUNK_VALUES):
        total += float(np.einsum("n->", values[start : start + _CHUNK_VALUES].clip(0, threshold)))
    return 100 * (1 - total / (len(values) * threshold))


def failure_rate(errors: ArrayLike, threshold: float) -> float:
    """Return the percentage of errors that are not at or below `threshold`."""
    values = _scored(errors, threshold)
    return 100 * (len(values) - int(np.count_nonzero(values <= threshold))) / len(values)


def precision_rate(errors: ArrayLike, radii: ArrayLike) -> Floats:
    """Return the percentage of point errors at or below each radius. NaNs are left out."""
    values, limits = as_floats(errors, "errors").ravel(), as_floats(radii, "radii").ravel()
    counts = np.zeros(len(limits) + 1)
    for start in range(0, len(values), _CHUNK_VALUES):
        part = values[start : start + _CHUNK_VALUES]
        counts += [np.count_nonzero(part <= limit) for limit in (*limits.tolist(), np.inf)]
    if not counts[-1]:
        raise ValueError("there must be at least one error that is not NaN")
    rates: Floats = 100 * counts[:-1] / counts[-1]
    return rates
