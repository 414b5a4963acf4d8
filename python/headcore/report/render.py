"""A small rasteriser in numpy: shaded pictures of a surface that has a value at each vertex."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from headcore.arrays import Floats, Ints
from headcore.kernels.neighbours import KDTree
from headcore.mesh import Mesh
from headcore.mesh_tools import face_normals, vertex_normals

_BATCH = 2**17  # of pixels to test
_MOST_POINTS = 40_000
_LIGHT = np.array([0.24, 0.34, 0.91])


class Surface(NamedTuple):
    """Triangles whose vertices have a normal, of any length, and a value."""

    vertices: Floats
    faces: Ints
    normals: Floats
    values: Floats


class Picture(NamedTuple):
    """What each pixel sees, top row first."""

    values: Floats
    """NaN where it sees nothing."""
    light: Floats
    """From 0, for a surface that the light grazes, to 1."""


def _tiles(points: Floats, values: Floats) -> Surface:
    """Stand a small square in for each point of a cloud, in the plane of its neighbours."""
    if len(points) > _MOST_POINTS:
        chosen = np.random.default_rng(0).choice(len(points), _MOST_POINTS, replace=False)
        points, values = points[chosen], values[chosen]
    distances, near = KDTree(points).query(points, k=min(12, len(points)))
    distances, near = distances.reshape(len(points), -1), near.reshape(len(points), -1)
    spread = points[near] - points[near].mean(1, keepdims=True)
    normals, across, along = np.linalg.eigh(spread.swapaxes(1, 2) @ spread)[1].transpose(2, 0, 1)
    reach = 0.7 * np.minimum(distances[:, -1], 4 * np.median(distances[:, -1]))
    corners = points[:, None] + reach[:, None, None] * np.stack([across, along, -across, -along], 1)
    faces = np.arange(4 * len(points)).reshape(-1, 4)[:, [0, 1, 2, 0, 2, 3]]
    return Surface(
        corners.reshape(-1, 3), faces.reshape(-1, 3), normals.repeat(4, 0), values.repeat(4)
    )


def surface_of(mesh: Mesh, values: Floats) -> Surface:
    """Prepare a mesh or a point cloud for drawing."""
    if not len(mesh.faces):
        return _tiles(mesh.vertices, values)
    normals = vertex_normals(mesh, face_normals(mesh.vertices, mesh.faces))
    return Surface(mesh.vertices, mesh.faces, normals, values)


def _covered(x: Floats, y: Floats, width: int, height: int) -> Iterator[tuple[Ints, Ints, Floats]]:
    """Yield, in batches, each covered pixel with its triangle and its (3, n) corner weights.

    `x` and `y` are the corners, of shape (3, triangles). Pixel centres are at whole numbers.
    """
    left, top = (np.ceil(v.min(0)).clip(0, n).astype(int) for v, n in ((x, width), (y, height)))
    columns = np.floor(x.max(0)).clip(-1, width - 1).astype(int) - left + 1
    rows = np.floor(y.max(0)).clip(-1, height - 1).astype(int) - top + 1
    (x1, x2), (y1, y2) = x[1:] - x[0], y[1:] - y[0]
    area = x1 * y2 - x2 * y1
    sizes = columns * rows * (np.abs(area) > 1e-12)
    ends = np.cumsum(sizes)
    cuts = np.searchsorted(ends, np.arange(_BATCH, sizes.sum(), _BATCH))
    for batch in np.split(np.arange(len(sizes)), cuts):
        face = batch.repeat(sizes[batch])
        if not len(face):
            continue
        starts = ends[face] - sizes[face]
        row, column = np.divmod(np.arange(len(face)) + starts[0] - starts, columns[face])
        row, column = row + top[face], column + left[face]
        dx, dy = (column - x[0, face]) / area[face], (row - y[0, face]) / area[face]
        second, third = dx * y2[face] - dy * x2[face], dy * x1[face] - dx * y1[face]
        inside = np.flatnonzero((second > -1e-9) & (third > -1e-9) & (second + third < 1 + 1e-9))
        second, third = second[inside], third[inside]
        yield (
            (row * width + column)[inside],
            face[inside],
            np.stack([1 - second - third, second, third]),
        )


def draw(
    surface: Surface, axes: Floats, centre: Floats, scale: float, size: tuple[int, int]
) -> Picture:
    """Project a surface in parallel, lit from the upper right on both its sides.

    The rows of `axes` point right, up and at the viewer. `scale` is in pixels per unit of length,
    and `size` is the width and the height.
    """
    width, height = size
    corners = np.ascontiguousarray(surface.faces.T)
    x, y, z = axes @ (surface.vertices - centre).T * scale
    x, y = x + (width - 1) / 2, (height - 1) / 2 - y
    depth = np.full(width * height, -np.inf)
    seen, weights = np.zeros(width * height, int), np.zeros((3, width * height))
    for pixel, face, weight in _covered(x[corners], y[corners], width, height):
        near = (z[corners[:, face]] * weight).sum(0)
        np.maximum.at(depth, pixel, near)
        won = np.flatnonzero(near == depth[pixel])
        seen[pixel[won]], weights[:, pixel[won]] = face[won], weight[:, won]

    hit = np.flatnonzero(depth > -np.inf)
    around, weights = corners[:, seen[hit]], weights[:, hit]
    lengths = np.linalg.norm(surface.normals, axis=1) + 1e-300
    normals = axes @ surface.normals.T / lengths
    lit = np.clip(_LIGHT @ normals * np.where(normals[2] < 0, -1, 1), 0, 1)
    picture = np.full((2, width * height), np.nan)
    for layer, at_vertices in zip(picture, (surface.values, lit), strict=True):
        layer[hit] = (at_vertices[around] * weights).sum(0)
    return Picture(*picture.reshape(2, height, width))
