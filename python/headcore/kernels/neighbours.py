"""Exact nearest-neighbour search."""

from __future__ import annotations

from math import inf
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from headcore import _core
from headcore._core import is_points
from headcore.arrays import Floats, as_floats, resolve_workers


def _as_table(points: ArrayLike) -> Floats:
    array = as_floats(points, "points")
    if array.ndim != 2 or array.shape[1] not in (2, 3):
        raise ValueError(f"points must have shape (n, 2) or (n, 3), got {array.shape}")
    return array


def _in_space(points: Floats) -> Floats:
    """Give points in a plane a third coordinate of zero."""
    padded = np.zeros((*points.shape[:-1], 3))
    padded[..., :2] = points
    return padded


class KDTree:
    """An index of 2D or 3D points, with the query methods of SciPy's.

    It holds a copy of the points. Threads may share it, and it pickles.

    Parameters
    ----------
    points : array_like, shape (n, 2) or (n, 3)

    Examples
    --------
    >>> KDTree([[0, 0], [3, 4]]).query([[3, 0], [3, 3]])
    (array([3., 1.]), array([0, 1]))
    """

    __slots__ = ("_tree", "m", "n")
    n: int
    m: int

    def __init__(self, points: ArrayLike) -> None:
        array = points if is_points(points) else _as_table(points)
        self.n, self.m = array.shape
        self._tree = _core.KDTree(array if self.m == 3 else _in_space(array))

    @property
    def data(self) -> Floats:
        """A copy of the indexed points."""
        return self._tree.points()[:, : self.m]

    def __reduce__(self) -> tuple[Any, ...]:
        return KDTree, (self.data,)

    def _queries(self, x: ArrayLike) -> Floats:
        array = as_floats(x, "x")
        if array.ndim == 0 or array.shape[-1] != self.m:
            raise ValueError(f"x must have shape (..., {self.m}), got {array.shape}")
        return array if self.m == 3 else _in_space(array)

    def query(
        self, x: ArrayLike, k: int = 1, distance_upper_bound: float = inf, workers: int = 1
    ) -> tuple[Any, Any]:
        """Find the `k` nearest points to each of `x`.

        Parameters
        ----------
        x : array_like, shape (..., m)
        k : int, default 1
        distance_upper_bound : float, default inf
            Only points closer than this count.
        workers : int, default 1
            Number of threads, or -1 for every CPU.

        Returns
        -------
        distances, indices : ndarray, shape (...) if k is 1, else (..., k)
            Nearest first, not squared. A place with no point has distance inf and index ``n``.
        """
        if not 1 <= k < 2**31:
            raise ValueError(f"k must be at least 1 and under 2**31, got {k}")
        if workers == 1 and self.m == 3 and is_points(x):  # the rest would double a tiny call
            return self._tree.query(x, k, k == 1, distance_upper_bound, 1)
        queries = self._queries(x)
        threads = resolve_workers(workers)
        distances, indices = self._tree.query(queries, k, k == 1, distance_upper_bound, threads)
        if queries.ndim == 2:
            return distances, indices
        if queries.ndim == 1 and k == 1:
            return distances.item(), indices.item()
        shape = queries.shape[:-1] + distances.shape[1:]
        return distances.reshape(shape), indices.reshape(shape)

    def query_ball_point(self, x: ArrayLike, r: ArrayLike, workers: int = 1) -> Any:
        """Find the points no farther than `r`, one radius or one per query, from each of `x`.

        Returns
        -------
        list of int, or an object array of such lists with shape ``x.shape[:-1]``
            Indices in rising order.
        """
        queries, radii = self._queries(x), as_floats(r, "r")
        if radii.ndim:
            radii = np.ascontiguousarray(np.broadcast_to(radii, queries.shape[:-1]))
        found = self._tree.query_radius(queries, radii, resolve_workers(workers))
        if queries.ndim == 1:
            return found[0]
        return np.fromiter(found, object, len(found)).reshape(queries.shape[:-1])
