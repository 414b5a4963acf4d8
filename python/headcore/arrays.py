"""Turning what callers pass into the arrays and thread counts that the core takes."""

from __future__ import annotations

import os
from operator import index
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from headcore._core import is_points

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Bools: TypeAlias = NDArray[np.bool_]

_FLOAT64, _INT64 = np.dtype(np.float64), np.dtype(np.int64)


def as_numbers(values: Any, name: str) -> NDArray[Any]:
    """Return lists, arrays or CPU tensors as an array of real numbers, in their own dtype."""
    if hasattr(values, "detach"):  # numpy takes neither gradients nor bfloat16 from torch
        values = values.detach()
        values = values.double() if "bfloat" in str(values.dtype) else values
    if isinstance(values, np.ndarray) and hasattr(values, "mask") and np.any(values.mask):
        raise ValueError(f"{name} has masked values; fill or drop them first")
    try:
        array = np.asarray(values)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be a rectangular array of numbers: {error}") from None
    if array.dtype.kind not in "fiub":
        raise ValueError(f"{name} must be a rectangular array of real numbers, not {array.dtype}")
    return array


def as_floats(values: Any, name: str) -> Floats:
    """Return a C-contiguous float64 array, copying only if the input is not one."""
    if type(values) is np.ndarray and values.dtype is _FLOAT64 and values.flags.carray:
        return values
    array = np.asarray(as_numbers(values, name), _FLOAT64, order="C")
    return array if array.flags.aligned else array.copy()


def as_points(values: Any, name: str) -> Floats:
    """Return float64 points of shape (n, 3)."""
    if is_points(values):
        return values
    points = as_floats(values, name)
    if points.ndim != 2 or points.shape[1] != 3:
        hint = f"; if each column is a point, pass {name}.T" if points.shape[:-1] == (3,) else ""
        raise ValueError(f"{name} must have shape (n, 3), got {points.shape}{hint}")
    return points


def as_indices(values: Any, name: str) -> Ints:
    """Return a C-contiguous int64 array. Floats must be whole numbers."""
    if type(values) is np.ndarray and values.dtype is _INT64 and values.flags.carray:
        return values
    array = as_numbers(values, name)
    if array.dtype.kind == "f" and not np.all((np.abs(array) < np.inf) & (array == np.rint(array))):
        raise ValueError(f"{name} must hold whole numbers")
    if array.dtype.kind == "f":
        array = np.clip(array.astype(np.float64), -(2.0**62), 2.0**62)
    return np.require(array, np.int64, ["C", "A"])


def resolve_workers(workers: int) -> int:
    """Return a thread count; -1 stands for every CPU that this process may use."""
    if index(workers) >= 1:
        return workers
    if workers != -1:
        raise ValueError(f"workers must be at least 1, or -1 for every CPU; got {workers}")
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
