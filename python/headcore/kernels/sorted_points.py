"""Query points that are sorted once and used many times."""

from __future__ import annotations

from typing import Any

from numpy.typing import ArrayLike

from headcore import _core
from headcore.arrays import Floats, as_points


class SortedPoints:
    """A copy of points, grouped by place, that surface queries take in place of an array.

    Every query starts by sorting its points. Pass this instead when the same points, such as a
    cropped scan, meet many meshes. Results keep the order of `points`.
    """

    def __init__(self, points: ArrayLike) -> None:
        self.points = as_points(points, "points").copy()
        self.points.flags.writeable = False
        self._sorted = _core.SortedPoints(self.points)

    def __len__(self) -> int:
        return len(self.points)

    def __reduce__(self) -> tuple[Any, ...]:
        return SortedPoints, (self.points,)


def as_queries(points: ArrayLike | SortedPoints) -> Floats | _core.SortedPoints:
    """Return query points in a form that the core takes."""
    return points._sorted if isinstance(points, SortedPoints) else as_points(points, "points")
