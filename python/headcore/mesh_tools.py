"""Normals of a mesh, and parts of one."""

from __future__ import annotations

import numpy as np

from headcore.arrays import Bools, Floats, Ints
from headcore.mesh import Mesh


def face_normals(vertices: Floats, faces: Ints) -> Floats:
    """Return each face's normal, twice as long as the face is large."""
    a, b, c = (vertices.take(corner, 0) for corner in faces.T)
    return np.cross(b - a, c - a).reshape(-1, 3)


def vertex_normals(mesh: Mesh, of_faces: Floats) -> Floats:
    """Return the sum of the `face_normals` round each vertex."""
    corners, size = mesh.faces.ravel(), len(mesh.vertices)
    return np.column_stack([np.bincount(corners, axis.repeat(3), size) for axis in of_faces.T])


def without_flat_faces(mesh: Mesh) -> Mesh:
    """Drop the faces that have exactly no area."""
    return Mesh._unchecked(
        mesh.vertices, mesh.faces[face_normals(mesh.vertices, mesh.faces).any(1)]
    )


def part_of(mesh: Mesh, kept: Bools) -> Mesh:
    """Return the vertices that `kept` marks, with the faces that use no others."""
    faces = (np.cumsum(kept) - 1)[mesh.faces[kept[mesh.faces].all(1)]]
    return Mesh._unchecked(mesh.vertices[kept], faces)
