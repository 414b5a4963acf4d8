"""Neighbour search by measuring every pair."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from headcore.arrays import Floats, as_floats


class KDTree:
    """The twin of `headcore.KDTree`."""

    def __init__(self, points: ArrayLike) -> None:
        self.data = as_floats(points, "points").copy()
        self.n, self.m = self.data.shape

    def _squares(self, x: ArrayLike) -> Floats:
        squares: Floats = ((as_floats(x, "x")[..., None, :] - self.data) ** 2).sum(-1)
        return squares

    def query(
        self, x: ArrayLike, k: int = 1, distance_upper_bound: float = np.inf, workers: int = 1
    ) -> tuple[Any, Any]:
        squares = self._squares(x)
        squares[squares >= distance_upper_bound**2] = np.inf
        squares = np.concatenate([squares, np.full((*squares.shape[:-1], k), np.inf)], -1)
        indices = np.argsort(squares, -1, kind="stable")[..., :k]
        distances = np.sqrt(np.take_along_axis(squares, indices, -1))
        indices[np.isinf(distances)] = self.n
        return (distances[..., 0][()], indices[..., 0][()]) if k == 1 else (distances, indices)

    def query_ball_point(self, x: ArrayLike, r: ArrayLike, workers: int = 1) -> Any:
        inside = self._squares(x) <= as_floats(r, "r")[..., None] ** 2
        lists = np.empty(inside.shape[:-1], object)
        for place in np.ndindex(lists.shape):
            lists[place] = np.flatnonzero(inside[place]).tolist()
        return lists[()]
