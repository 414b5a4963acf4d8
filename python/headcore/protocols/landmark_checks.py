"""Signs that landmarks are not in the order, unit or pixel origin in which they were read."""

from __future__ import annotations

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from headcore.arrays import Floats
from headcore.metrics.chunks import in_chunks
from headcore.metrics.landmarks import face_sizes, items_per_chunk, mean_error, regions_of
from headcore.metrics.schemes import SCHEMES, in_scheme
from headcore.protocols.pairing import Pairing
from headcore.protocols.pixel_checks import PIXEL_CONVENTIONS, pixel_conventions
from headcore.synthetic import Head
from headcore.units import MILLIMETRES

# The share of a set's spread that no view of a generic face explains. Real faces in any pose stay
# under 0.32, faces with whole parts out of order lie at 0.5, and mere clouds near 1.
_NOT_IBUG, _NO_FACE = 0.37, 0.85
_CLEARLY = 0.2  # pixels; good methods have biases of their own of over half a pixel
_SUSPECT = 0.05  # mean error over the face's diagonal
_OTHER_PIXELS = 0.3  # mean error over the box; real methods misplace a whole face by up to 0.2
_FEWEST_TO_REFIT = 5  # points; scaling and shifting each axis fits fewer by chance
_FACE_MM = 170  # the diagonal of a face's landmarks


@cache
def _generic(count: int) -> Floats:
    face = in_scheme(Head().landmarks(), count)
    centred: Floats = face - face.mean(0)
    return centred


@cache
def _mirrored_rows(count: int) -> NDArray[Any]:
    face = _generic(count)[:, :2]
    rows: NDArray[Any] = ((face[:, None] * (-1, 1) - face) ** 2).sum(2).argmin(1)
    return rows


def _median(values: Floats) -> float:
    """Return the upper median of the finite values, or NaN."""
    finite = np.sort(values[np.isfinite(values)])
    return float(finite[len(finite) // 2]) if len(finite) else np.nan


def unlikeness(sets: NDArray[Any]) -> Floats:
    """Return how far each set of 68 or 51 points is from a face in iBUG order, from 0 to 1."""
    basis, shares = np.linalg.qr(_generic(sets.shape[1]))[0], np.empty(len(sets))

    def work(rows: slice) -> None:
        points = sets[rows].swapaxes(1, 2).astype(np.float64, order="C")
        points -= points.mean(2, keepdims=True)
        fitted = points @ basis
        explained, spread = (np.einsum("nak,nak->n", each, each) for each in (fitted, points))
        shares[rows] = np.sqrt(np.abs(1 - explained / spread))

    in_chunks(work, len(sets), items_per_chunk(sets))
    return shares


def check_true_order(pairing: Pairing, true: NDArray[Any]) -> bool:
    """Fail true faces that are not in iBUG order. Return whether the set is of faces at all."""
    if not regions_of(true.shape[1]):
        return False
    shares = unlikeness(true)
    typical = _median(shares)
    if typical > _NO_FACE:
        pairing.notes.append("The true points do not look like faces in iBUG order.")
        return False
    pairing.fail(
        typical > _NOT_IBUG,
        "the true points are not in iBUG order; reorder them, or say what they are with --scheme",
    )
    pairing.flag(shares > _NOT_IBUG, "the true points do not look like a face in iBUG order")
    return True


def check_predicted_order(
    pairing: Pairing, true: NDArray[Any], guess: NDArray[Any], errors: Floats, faces: bool
) -> None:
    """Find predictions that are far off, and are blank or would fit if read another way."""
    sizes = face_sizes(true, "diagonal")
    rows = np.flatnonzero(pairing.live & (errors > _SUSPECT * sizes))
    blank, swapped, mirrored, shuffled = np.zeros((4, len(true)), bool)
    pixels = np.full(len(true), -1)

    def work(part: slice) -> None:
        own = rows[part]
        first, second, error = true[own], guess[own], errors[own]
        blank[own] = (face_sizes(second, "diagonal") == 0) & (sizes[own] > 0)
        if true.shape[2] == 2:
            swapped[own] = mean_error(first, second[..., ::-1]) < error / 4
            if true.shape[1] >= _FEWEST_TO_REFIT:
                off = error > _OTHER_PIXELS * face_sizes(first, "box")
                pixels[own[off]] = pixel_conventions(first[off], second[off])
        if faces:
            mirrored[own] = mean_error(first, second[:, _mirrored_rows(true.shape[1])]) < error / 3
            # Sorting each axis forgets the order. Noise, unlike disorder, changes the outline.
            as_cloud = mean_error(np.sort(first, 1), np.sort(second, 1))
            shuffled[own] = (as_cloud < error / 6) & (unlikeness(second) > _NOT_IBUG)

    in_chunks(work, len(rows), items_per_chunk(true))
    pairing.fail(
        blank,
        "the predicted points are all in one place, as when a detector finds no face; mend the "
        "item, or leave it out to count it as missing",
    )
    pairing.fail(swapped, "x and y are swapped on one side; declare it with --prediction-axes yx")
    pairing.flag(mirrored, "mirrored: it would fit far better with left and right swapped")
    pairing.fail(shuffled & ~mirrored, "the predicted points are not in iBUG order; reorder them")
    for number, convention in enumerate(PIXEL_CONVENTIONS):
        pairing.flag((pixels == number) & ~mirrored, f"the prediction {convention}")


def check_scale(pairing: Pairing, true: NDArray[Any], guess: NDArray[Any], in_pixels: bool) -> None:
    """Fail the set if its predictions are typically several times too large or too small."""
    rows = pairing.sample()
    sizes = [_median(face_sizes(each[rows], "diagonal")) for each in (true, guess)]
    if not (sizes[0] > 0 and sizes[1] > 0) or 1 / 5 < (ratio := sizes[1] / sizes[0]) < 5:
        return
    if not in_pixels:
        pairing.fail(
            True,
            f"the predictions are {ratio:.3g} times the size of the truth; declare each side's "
            "unit with --truth-unit and --prediction-unit",
        )
    elif min(sizes) < 3:
        pairing.fail(True, "one side's coordinates are fractions of the image; convert to pixels")


def check_millimetres(pairing: Pairing, true: NDArray[Any], faces: bool, unit: str | None) -> None:
    """Fail the set if its truth, in the `unit` declared or in millimetres, is no head's size."""
    size = _median(face_sizes(true[pairing.sample()], "diagonal"))
    too_small = unit != "mm" and 0 < size < (40 if faces else 1)
    too_large = unit in ("m", "cm") and size > (800 if true.shape[1] in SCHEMES else 5000)
    if too_small or too_large:
        in_file = size / MILLIMETRES[unit or "mm"]
        fits = min(MILLIMETRES, key=lambda u: abs(np.log(in_file * MILLIMETRES[u] / _FACE_MM)))
        pairing.fail(
            True,
            f"read in {unit or 'mm'}, the true points span {size:.4g} mm; declare --unit {fits}"
            + ", or mm" * too_small,
        )


def origin_that_fits(true: NDArray[Any], guess: NDArray[Any], candidates: list[int]) -> int | None:
    """Return the one of the shifts that the predictions clearly have in both x and y, or None."""
    with np.errstate(invalid="ignore"):
        gaps = np.subtract(guess, true, dtype=np.float64)
    present = np.isfinite(gaps).all(2)
    if len(gaps) < 8:
        offsets = gaps[present]
    else:  # the points of one item err together
        counts = present.sum(1)
        offsets = (
            np.where(present[..., None], gaps, 0).sum(1)[counts > 0] / counts[counts > 0, None]
        )
    if len(offsets) < 2:
        return None
    centre = np.median(offsets, 0)
    doubt = 2 * np.median(np.abs(offsets - centre), 0) / np.sqrt(len(offsets))  # standard error
    fitting = (s for s in candidates if max(*np.abs(centre - s), *doubt) < _CLEARLY)
    return next(fitting, None)
