"""Carrying points from a texture image onto the mesh, through the UV map."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from headcore.arrays import Floats, Ints, as_floats
from headcore.mesh import Mesh

PIXEL_RULES = ("centre", "corner")
OK, OUTSIDE, OVERLAP, MISSING = "ok", "outside", "overlap", "missing"

_ON_EDGE = 1e-9  # in barycentric weight
_SAME_PLACE = 1e-6  # as a share of the mesh's size


class Lifted(NamedTuple):
    """Where each point of a texture image lies on the mesh."""

    points: Floats
    """(n, 3); NaN unless the status is "ok"."""
    faces: Ints
    """(n,); -1 unless the status is "ok"."""
    barycentric: Floats
    """(n, 3), the weights on that face's corners."""
    statuses: list[str]
    """"ok"; "outside" the map; in an "overlap" of charts; or "missing" from the input."""


def _as_uvs(points: Floats, image_size: tuple[int, int] | None, pixels: str) -> Floats:
    if pixels not in PIXEL_RULES:
        raise ValueError(f"pixels must be one of {', '.join(PIXEL_RULES)}; got {pixels!r}")
    if image_size is None:
        return points
    size = as_floats(image_size, "image_size")
    if size.shape != (2,) or not np.all((size >= 2) & (size < np.inf)):
        raise ValueError(f"image_size must be a width and a height of 2 or more; got {image_size}")
    if len(points) > 3 and np.all(np.abs(points) <= 1) and size.min() > 16:
        raise ValueError(
            "the points all lie in the first pixel, so they look like UV coordinates; pass --uv "
            "in place of --image-size, or image_size=None"
        )
    shares = (points + 0.5) / size if pixels == "centre" else points / (size - 1)
    return np.column_stack([shares[:, 0], 1 - shares[:, 1]])


def _cross(first: Floats, second: Floats) -> Floats:
    return first[..., 0] * second[..., 1] - first[..., 1] * second[..., 0]


def lift_landmarks(
    points: ArrayLike, mesh: Mesh, image_size: tuple[int, int] | None, *, pixels: str = "centre"
) -> Lifted:
    """Find the places on a mesh that points in its texture image show.

    Parameters
    ----------
    points : array_like, shape (n, 2)
        Pixels, x first, counting from 0 at the top left, as `read_landmarks` returns them.
    mesh : Mesh
        From ``read_mesh(path, uvs=True)``.
    image_size : (width, height) or None
        None says that `points` are already UV coordinates.
    pixels : {"centre", "corner"}
        "centre" maps pixel x to ``u = (x + 0.5) / width``, as renderers do. "corner" maps it to
        ``x / (width - 1)``, as Menpo does.
    """
    given = as_floats(points, "points")
    if given.ndim != 2 or given.shape[1] != 2:
        raise ValueError(f"points in an image must have shape (n, 2), got {given.shape}")
    if mesh.uvs is None or mesh.uv_faces is None:
        raise ValueError("the mesh has no UV map; read an OBJ that has one with uvs=True")
    mapped = np.flatnonzero(np.minimum.reduce(mesh.uv_faces.T.copy()) >= 0)
    corners = mesh.uvs.T[:, mesh.uv_faces[mapped].T]  # axis, corner, face
    low, high = corners.min(1) - _ON_EDGE, corners.max(1) + _ON_EDGE
    tolerance = _SAME_PLACE * np.ptp(mesh.vertices.T.copy(), 1).max()

    count = len(given)
    lifted = Lifted(
        np.full((count, 3), np.nan), np.full(count, -1), np.full((count, 3), np.nan), [OK] * count
    )
    for row, uv in enumerate(_as_uvs(given, image_size, pixels)):
        near = np.flatnonzero((low[0] <= uv[0]) & (uv[0] <= high[0]))
        near = near[(low[1, near] <= uv[1]) & (uv[1] <= high[1, near])]
        spokes = corners[:, :, near].T - uv
        areas = _cross(spokes[:, [1, 2, 0]], spokes[:, [2, 0, 1]])
        with np.errstate(all="ignore"):  # a triangle of no area holds nothing
            weights = areas / areas.sum(1, keepdims=True)
        holds = (weights >= -_ON_EDGE).all(1)
        faces, weights = mapped[near[holds]], weights[holds]
        places = np.einsum("fc,fca->fa", weights, mesh.vertices[mesh.faces[faces]])
        if not len(faces):
            lifted.statuses[row] = MISSING if np.isnan(uv).any() else OUTSIDE
        elif np.ptp(places, 0).max() > tolerance:  # faces that share an edge agree
            lifted.statuses[row] = OVERLAP
        else:
            lifted.points[row], lifted.faces[row] = places[0], faces[0]
            lifted.barycentric[row] = weights[0]
    return lifted
