"""Similarity transforms: fitted to corresponding points, or refined against a surface."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from headcore import _core
from headcore.arrays import Floats, as_floats, resolve_workers
from headcore.kernels.sorted_points import SortedPoints
from headcore.kernels.surface import MeshIndex


class Similarity:
    """The map ``x -> scale * rotation @ x + translation``, or a batch of such maps.

    ``a @ b`` applies ``b`` first. With no arguments it is the identity.
    """

    __slots__ = ("_fields",)

    def __init__(
        self,
        scale: ArrayLike = 1.0,
        rotation: ArrayLike | None = None,
        translation: ArrayLike = 0.0,
    ) -> None:
        matrix = np.eye(3) if rotation is None else as_floats(rotation, "rotation")
        if matrix.shape[-2:] != (3, 3) or matrix.ndim > 3:
            raise ValueError(f"rotation must have shape (3, 3) or (b, 3, 3), got {matrix.shape}")
        self._fields: Floats = np.empty((*matrix.shape[:-2], 13))
        self._fields[..., 0] = scale
        self._fields[..., 1:10] = matrix.reshape(*matrix.shape[:-2], 9)
        self._fields[..., 10:] = translation

    @property
    def scale(self) -> Any:
        """A float, or shape (b,)."""
        return self._fields.item(0) if self._fields.ndim == 1 else self._fields[:, 0]

    @property
    def rotation(self) -> Floats:
        """Shape (3, 3) or (b, 3, 3). It is a reflection only where one was allowed."""
        return self._fields[..., 1:10].reshape(*self._fields.shape[:-1], 3, 3)

    @property
    def translation(self) -> Floats:
        """Shape (3,) or (b, 3)."""
        return self._fields[..., 10:]

    @property
    def matrix(self) -> Floats:
        """The homogeneous form, of shape (4, 4) or (b, 4, 4)."""
        matrix = np.zeros((*self._fields.shape[:-1], 4, 4))
        matrix[..., :3, :3] = self._linear()
        matrix[..., :3, 3] = self.translation
        matrix[..., 3, 3] = 1
        return matrix

    def _linear(self) -> Floats:
        return self._fields[..., :1, None] * self.rotation

    def apply(self, points: ArrayLike) -> Floats:
        """Move points of shape (..., 3). A batch takes (b, n, 3), or (n, 3) for all its maps."""
        array = as_floats(points, "points")
        if array.shape[-1:] != (3,):
            raise ValueError(f"points must have shape (..., 3), got {array.shape}")
        if self._fields.ndim == 1:
            return _core.apply_similarity(self._fields, array).reshape(array.shape)
        moved: Floats = np.atleast_2d(array) @ self._linear().swapaxes(1, 2)
        moved += self.translation[:, None]
        return moved

    def inverse(self) -> Similarity:
        """Return the map that undoes this one."""
        back = Similarity(1 / self._fields[..., 0], self.rotation.swapaxes(-1, -2))
        return back @ Similarity(
            1, np.broadcast_to(np.eye(3), back.rotation.shape), -self.translation
        )

    def __matmul__(self, first: Similarity) -> Similarity:
        shift = (self._linear() @ first.translation[..., None])[..., 0] + self.translation
        return Similarity(self.scale * first.scale, self.rotation @ first.rotation, shift)

    def __repr__(self) -> str:
        return f"Similarity({self.scale!r}, {self.rotation!r}, {self.translation!r})"


def determinant(matrix: Floats) -> float:
    """Return that of one 3 x 3 matrix, at a tenth of numpy's cost."""
    (a, b, c), (d, e, f), (g, h, i) = matrix.tolist()
    return float(a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g))


def _wrap(fields: Floats) -> Similarity:
    transform = object.__new__(Similarity)
    transform._fields = fields
    return transform


def umeyama(
    source: ArrayLike,
    target: ArrayLike,
    scale: bool = True,
    reflection: bool = False,
    weights: ArrayLike | None = None,
    workers: int = 1,
) -> Similarity:
    """Fit the transform that takes `source` nearest to `target` in least squares.

    Parameters
    ----------
    source, target : array_like, shape (n, 3) or (b, n, 3)
        Corresponding points. If only one is a batch, the other serves every set.
    scale : bool, default True
        False fits a rigid motion.
    reflection : bool, default False
        True allows a mirror image where it fits better.
    weights : array_like, shape (n,) or (b, n), optional
        One weight of 0 or more per point.
    workers : int, default 1
        Threads for a batch, or -1 for every CPU.

    Raises
    ------
    ValueError
        If the points fix no single rotation, as when they coincide or lie on one line.

    Examples
    --------
    >>> corner = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0]])
    >>> round(umeyama(corner, 2 * corner + 5).scale, 9)
    2.0
    """
    start, end = as_floats(source, "source"), as_floats(target, "target")
    if weights is None and start.ndim == 2 == end.ndim and start.shape[1] == 3 == end.shape[1]:
        return _wrap(_core.umeyama(start, end, scale, reflection, None))

    if {start.ndim, end.ndim} - {2, 3} or start.shape[-2:] != end.shape[-2:] or end.shape[-1] != 3:
        shapes = f"{start.shape} and {end.shape}"
        raise ValueError(f"source and target must have shape (n, 3) or (b, n, 3), got {shapes}")
    count, batches = start.shape[-2], {start.shape[:-2], end.shape[:-2]}
    given = None if weights is None else as_floats(weights, "weights")
    if given is not None:
        if given.ndim > 2 or given.shape[-1:] != (count,):
            raise ValueError(
                f"weights must have shape ({count},) or (b, {count}), got {given.shape}"
            )
        batches.add(given.shape[:-1])
    sizes = sorted(shape[0] for shape in batches if shape)
    if not sizes:
        return _wrap(_core.umeyama(start, end, scale, reflection, given))
    if len(sizes) > 1:
        raise ValueError(f"the batch sizes differ: {sizes}")
    threads = resolve_workers(workers)
    return _wrap(
        _core.umeyama_batch(start, end, sizes[0], count, scale, reflection, given, threads)
    )


class Refinement(NamedTuple):
    """A mesh's last adjustment to a scan."""

    transform: Similarity
    """Moves the mesh onto the scan."""
    distances: Floats
    """From each scan point to the moved mesh."""
    passes: int
    """Closest-point passes made: the start, and one per trial step."""


def refine(
    scan: ArrayLike | SortedPoints,
    mesh: MeshIndex,
    scale: bool = True,
    trim: float = 0.0,
    workers: int = 1,
) -> Refinement:
    """Move a roughly aligned mesh to lower the squared distances from `scan` to its surface.

    The steps and the stopping rule are NoW's, which are made for millimetres. With `trim`, each
    step ignores that share of the farthest points; `distances` still covers them all.
    """
    points = scan if isinstance(scan, SortedPoints) else SortedPoints(scan)
    threads = resolve_workers(workers)
    fields, distances, passes = _core.refine(points._sorted, mesh._index, scale, trim, threads)
    return Refinement(_wrap(fields), distances, passes)
