"""Metrics on point sets, for one item or a batch."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from headcore.arrays import as_floats, as_points


def _sets(values: Any, name: str) -> tuple[Any, bool]:
    """Return a sequence of point sets, and whether the input was a batch."""
    if (
        isinstance(values, list | tuple)
        and len(values)
        and len(values[0])
        and np.ndim(values[0][0])
    ):
        return [as_points(each, name) for each in values], True  # their sizes may differ
    array = as_floats(values, name)
    if array.ndim == 3 and array.shape[2] == 3:
        return array, True
    return [as_points(array, name)], False


def per_item(metric: Callable[..., float], **point_sets: Any) -> Any:
    """Return a float for sets of shape (n, 3), or an array for batches of them.

    A single set beside a batch serves all of its items.
    """
    given = [_sets(values, name) for name, values in point_sets.items()]
    sizes = {len(sets) for sets, is_batch in given if is_batch}
    if len(sizes) > 1:
        raise ValueError(f"the batch sizes differ: {sorted(sizes)}")
    found = [
        metric(*(sets[i if is_batch else 0] for sets, is_batch in given))
        for i in range(max(sizes, default=1))
    ]
    return np.array(found) if sizes else found[0]
