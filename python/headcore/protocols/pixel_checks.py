"""Recognising 2D landmarks that have the right shape in the wrong pixels."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from headcore.arrays import Floats, Ints

BETTER = 0.3  # how much smaller another convention's error must be
PIXEL_CONVENTIONS = (
    "would fit as (y, x); give x first",
    "would fit with y up; count y down from the image's top",
    "would fit as crop pixels; map them back to the whole image",
)


def _length(vectors: Floats) -> Floats:
    total: Floats = np.sqrt(np.einsum("nka,nka->nk", vectors, vectors)).sum(1)
    return total


def _refitted(goal: Floats, given: Floats) -> tuple[Floats, Floats]:
    """Return the summed distance of centred points after scaling each axis, and the scales."""
    products, squares = (np.einsum("nka,nka->na", each, given) for each in (goal, given))
    scales = products / np.maximum(squares, 1e-30)
    return _length(given * scales[:, None] - goal), scales


def pixel_conventions(true: NDArray[Any], predicted: NDArray[Any]) -> Ints:
    """Return which of PIXEL_CONVENTIONS fits each of (items, points, 2) far better, or -1."""
    present = (np.isfinite(true) & np.isfinite(predicted)).all(2, keepdims=True)
    both = [np.where(present, each, 0).astype(np.float64) for each in (true, predicted)]
    counts = np.maximum(present.sum(1, keepdims=True), 1)
    goal, given = ((each - each.sum(1, keepdims=True) / counts) * present for each in both)
    (straight, scales), (swapped, _) = _refitted(goal, given), _refitted(goal, given[..., ::-1])
    limit = BETTER * np.minimum(_length(both[1] - both[0]), 2 * _length(goal))
    cases = [np.minimum(straight, swapped) > limit, swapped < straight, scales[:, 1] < 0]
    return np.select(cases, [-1, 0, 1], 2)
