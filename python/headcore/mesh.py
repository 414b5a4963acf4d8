"""The triangle mesh that every part of headcore exchanges."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from headcore import _core
from headcore.arrays import Floats, Ints, as_indices, as_points


class Mesh:
    """Vertices and triangles. Without faces it is a point cloud.

    Parameters
    ----------
    vertices : array_like, shape (n, 3)
        Finite coordinates. A contiguous float64 array is used as it is, not copied.
    faces : array_like, shape (m, 3), optional
        Zero-based vertex indices.

    Attributes
    ----------
    uvs, uv_faces : ndarray or None
        Texture coordinates, and each face's three indices into them (-1 where the file gives
        none). Only ``read_mesh(path, uvs=True)`` sets them.
    """

    __slots__ = ("faces", "uv_faces", "uvs", "vertices")

    def __init__(self, vertices: ArrayLike, faces: ArrayLike | None = None) -> None:
        self.vertices: Floats = as_points(vertices, "vertices")
        self.faces: Ints = as_indices([] if faces is None else faces, "faces")
        self.uvs: Floats | None = None
        self.uv_faces: Ints | None = None
        if self.faces.size == 0:
            self.faces = np.empty((0, 3), np.int64)
        if self.faces.ndim != 2 or self.faces.shape[1] != 3:
            raise ValueError(f"faces must have shape (m, 3), got {self.faces.shape}")
        _core.check_mesh(self.vertices, self.faces)

    @classmethod
    def _unchecked(cls, vertices: Floats, faces: Ints) -> Mesh:
        """Wrap arrays that are known to be sound."""
        mesh = cls.__new__(cls)
        mesh.vertices, mesh.faces, mesh.uvs, mesh.uv_faces = vertices, faces, None, None
        return mesh

    def __repr__(self) -> str:
        return f"Mesh({len(self.vertices)} vertices, {len(self.faces)} faces)"
