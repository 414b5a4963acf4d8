"""Surface distance by measuring every triangle: its plane if over it, else its edges."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from headcore.arrays import Floats, as_points
from headcore.kernels.surface import Closest
from headcore.mesh import Mesh


def _dot(a: Floats, b: Floats) -> Floats:
    products: Floats = (a * b).sum(-1)
    return products


def _ratio(top: Floats, bottom: Floats) -> Floats:
    """Divide, giving 0 where the divisor is 0."""
    return np.where(bottom > 0, top / np.where(bottom > 0, bottom, 1), 0)


class MeshIndex:
    """The twin of `headcore.MeshIndex`."""

    def __init__(self, mesh: Mesh) -> None:
        corners = mesh.vertices[mesh.faces]
        edges = np.roll(corners, -1, 1) - corners
        # Corners are renamed so that the first edge is the longest.
        self._names = (_dot(edges, edges).argmax(1)[:, None] + np.arange(3)) % 3
        self._corners = np.take_along_axis(corners, self._names[..., None], 1)
        a, b, c = self._corners.swapaxes(0, 1)
        self._base = np.sqrt(_dot(b - a, b - a))
        self._u = _ratio(b - a, self._base[:, None])
        self._foot = _dot(c - a, self._u)
        up = c - a - self._foot[:, None] * self._u
        up -= _dot(up, self._u)[:, None] * self._u  # a second time, for slivers
        self._height = np.sqrt(_dot(up, up))
        self._v = _ratio(up, self._height[:, None])

    def _nearest(self, point: Floats) -> tuple[float, int, Floats]:
        base, foot, height = self._base, self._foot, self._height
        offsets = point - self._corners
        edges = np.roll(self._corners, -1, 1) - self._corners
        along = np.clip(_ratio(_dot(offsets, edges), _dot(edges, edges)), 0, 1)
        to_edges = np.linalg.norm(offsets - along[..., None] * edges, axis=-1)

        x, y = _dot(offsets[:, 0], self._u), _dot(offsets[:, 0], self._v)
        over = (height > 2 * np.finfo(float).eps * base) & (x >= 0) & (x <= base) & (y >= 0)
        over &= (y * foot <= height * x) & (y * (base - foot) <= height * (base - x))
        to_plane = np.abs(_dot(offsets[:, 0], np.cross(self._u, self._v)))
        distances = np.where(over, to_plane, to_edges.min(1))

        face = int(distances.argmin())
        weights = np.zeros(3)
        if over[face]:
            weights[2] = y[face] / height[face]
            weights[1] = (x[face] - weights[2] * foot[face]) / base[face]
            weights[0] = 1 - weights.sum()
        else:
            edge = to_edges[face].argmin()
            weights[[edge, (edge + 1) % 3]] = 1 - along[face, edge], along[face, edge]
        return distances[face], face, weights

    def closest(self, points: ArrayLike, workers: int = 1) -> Closest:
        queries = as_points(points, "points")
        count = len(queries)
        found = Closest(np.empty(count), np.empty(count, np.int64), *np.empty((2, count, 3)))
        for i, point in enumerate(queries):
            found.distances[i], face, weights = self._nearest(point)
            found.faces[i] = face
            found.points[i] = weights @ self._corners[face]
            found.barycentric[i, self._names[face]] = weights
        return found

    def distances(self, points: ArrayLike, workers: int = 1) -> Floats:
        return self.closest(points).distances


def surface_distance(points: ArrayLike, mesh: Mesh, workers: int = 1) -> Floats:
    """The twin of `headcore.surface_distance`."""
    return MeshIndex(mesh).distances(points)
