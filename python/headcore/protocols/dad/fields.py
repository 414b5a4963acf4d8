"""An item's arrays, as the official evaluator loads them."""

from __future__ import annotations

from collections.abc import Mapping, Sized
from difflib import get_close_matches
from typing import Any

import numpy as np

from headcore import _core
from headcore.arrays import Floats, as_floats
from headcore.io.json_items import read_item
from headcore.metrics.schemes import SCHEMES, in_scheme
from headcore.protocols.base import FilePart

ROTATION, PIXELS, MESH, SEVEN = (
    "rotation_matrix",
    "68_landmarks_2d",
    "N_landmarks_3d",
    "7_landmarks_3d",
)
_SHAPES = {ROTATION: (3, 3), PIXELS: (68, 2), MESH: (-1, 3), SEVEN: (7, 3)}
_BY_FOLDED_KEY = {key.casefold(): key for key in _SHAPES}


class WrongShape(ValueError):
    """A value that is not the array that its key calls for."""


def members_of(source: Any) -> Mapping[str, Any]:
    """Return an item's members, from part of a file, a whole file, or a mapping."""
    if isinstance(source, FilePart):
        return read_item(*source)
    if not isinstance(source, str | Mapping):
        raise ValueError(f"an item must be a mapping, got {type(source).__name__}")
    return read_item(source) if isinstance(source, str) else source


def rounded(value: Any, key: str, shape: tuple[int, ...]) -> Floats:
    """Return an array of `shape` (-1 is any size), rounded to float32. null is NaN."""
    try:
        array = np.array(value, np.float64) if isinstance(value, list) else as_floats(value, key)
    except (TypeError, ValueError, OverflowError):
        raise WrongShape(f"{key} is not a rectangular array of numbers") from None
    if array.ndim == len(shape) + 1 and len(array) == 1:
        array = array[0]
    if key in (MESH, SEVEN) and array.ndim == 1 and array.size % 3 == 0:
        array = array.reshape(-1, 3)
    if key == SEVEN and array.ndim == 2 and len(array) in SCHEMES:
        array = np.ascontiguousarray(in_scheme(array, 7))
    if not _core.all_within(array, 3e38):
        raise ValueError(f"{key} is not finite (NaN or infinity)")
    if array.ndim != len(shape) or any(
        a not in (b, -1) for a, b in zip(shape, array.shape, strict=True)
    ):
        raise WrongShape(f"{key} has shape {array.shape}, not {str(shape).replace('-1', 'N')}")
    return _core.rounded_to_single(array).reshape(array.shape)


def _is_empty(value: Any) -> bool:
    return value is None or (
        getattr(value, "ndim", 1) > 0 and isinstance(value, Sized) and not len(value)
    )


def read_prediction(source: Any) -> tuple[dict[str, Floats], list[str]]:
    """Return a prediction's usable arrays by key, and what is wrong with the others.

    An absent, null or empty value is no fault. A NaN fails the whole item.
    """
    members, arrays = members_of(source), {}
    faults: list[str] = []
    members = {_BY_FOLDED_KEY.get(str(key).casefold(), key): v for key, v in members.items()}
    for key in members.keys() - _SHAPES.keys():
        meant = get_close_matches(str(key), _SHAPES.keys() - members.keys(), 1)
        faults += [f"the key '{key}' is not read; is it {name}?" for name in meant]
    faults.sort()
    for key, shape in _SHAPES.items():
        try:
            if not _is_empty(members.get(key)):
                arrays[key] = rounded(members[key], key, shape)
        except WrongShape as fault:
            faults.append(str(fault))
    if not arrays:
        raise ValueError("; ".join(faults) or f"the prediction has none of {', '.join(_SHAPES)}")
    return arrays, faults


class Truth:
    """A ground-truth item. An array is checked only if a metric asks for it."""

    def __init__(self, members: Mapping[str, Any]) -> None:
        self._members = members

    def array(self, key: str, *shape: int) -> Floats:
        if key not in self._members:
            raise ValueError(f"the ground truth has no '{key}' for this item")
        try:
            return rounded(self._members[key], key, shape)
        except ValueError as error:
            raise ValueError(f"the ground truth's {error}") from None
