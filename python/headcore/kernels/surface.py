"""Exact distance from points to a triangle mesh."""

from __future__ import annotations

from typing import Any, NamedTuple

from numpy.typing import ArrayLike

from headcore import _core
from headcore._core import is_points
from headcore.arrays import Floats, Ints, resolve_workers
from headcore.kernels.sorted_points import SortedPoints, as_queries
from headcore.mesh import Mesh


class Closest(NamedTuple):
    """Where each query meets a surface."""

    distances: Floats
    """(n,), unsigned and not squared."""
    faces: Ints
    """(n,), one of the nearest faces."""
    points: Floats
    """(n, 3), the closest point on that face."""
    barycentric: Floats
    """(n, 3), its weights on the face's corners."""


def _arrays(mesh: Mesh) -> tuple[Floats, Ints]:
    if not isinstance(mesh, Mesh):
        raise ValueError(f"mesh must be headcore.Mesh(vertices, faces), got {type(mesh).__name__}")
    return mesh.vertices, mesh.faces


class MeshIndex:
    """A mesh prepared for closest-point queries.

    It holds a copy of the mesh. Threads may share it, and it pickles. A zero-area triangle counts
    as the segment or point that it is, and a vertex that no face uses is not on the surface.
    """

    __slots__ = ("_index", "mesh")

    def __init__(self, mesh: Mesh) -> None:
        self._index = _core.MeshIndex(*_arrays(mesh))
        self.mesh = Mesh._unchecked(mesh.vertices.copy(), mesh.faces.copy())
        self.mesh.vertices.flags.writeable = self.mesh.faces.flags.writeable = False

    def __reduce__(self) -> tuple[Any, ...]:
        return MeshIndex, (self.mesh,)

    def distances(self, points: ArrayLike | SortedPoints, workers: int = 1) -> Floats:
        """Measure each of (n, 3) `points` to the surface: unsigned, not squared."""
        if workers == 1 and is_points(points):  # the checks below would double a one-point call
            return self._index.distances(points, 1)
        return self._index.distances(as_queries(points), resolve_workers(workers))

    def closest(self, points: ArrayLike | SortedPoints, workers: int = 1) -> Closest:
        """Find the distance, face, closest point and weights for each of (n, 3) `points`."""
        return Closest._make(self._index.closest(as_queries(points), resolve_workers(workers)))


def surface_distance(points: ArrayLike | SortedPoints, mesh: Mesh, workers: int = 1) -> Floats:
    """Return the distance from each point to the nearest place on a mesh.

    Parameters
    ----------
    points : array_like, shape (n, 3)
    mesh : Mesh
        In the frame and unit of `points`.
    workers : int, default 1
        Number of threads, or -1 for every CPU.

    Returns
    -------
    ndarray, shape (n,)
        Unsigned, not squared.

    Examples
    --------
    >>> wall = Mesh([[0, 0, 0], [0, 9, 0], [0, 0, 9]], [[0, 1, 2]])
    >>> surface_distance([[-2, 1, 1], [3, -4, 0]], wall)
    array([2., 5.])
    """
    return _core.surface_distance(as_queries(points), *_arrays(mesh), resolve_workers(workers))
