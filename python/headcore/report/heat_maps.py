"""Errors as colours: on pictures of the face, and on meshes for MeshLab."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from headcore.arrays import Floats
from headcore.kernels.neighbours import KDTree
from headcore.mesh import Mesh
from headcore.report.render import Picture, draw, surface_of
from headcore.report.scene import Scene, face_axes, load_scene
from headcore.results.result import Result

COLOUR_MAP = "YlOrRd"
"""It darkens all the way, so it reads in grey and with every kind of colour blindness."""

_HEIGHT, _MARGIN = 560, 12  # pixels
_TO_PROFILE = np.array([[0.0, 0, 1], [0, 1, 0], [-1, 0, 0]])
_UNMEASURED = 190


class HeatMap(NamedTuple):
    """One item from the front and from the side, not yet coloured."""

    rank: str
    row: int
    views: list[Picture]
    high: float
    """The error that 95% of the vertices stay under."""
    by_landmarks: bool
    """Whether landmarks showed where the front is. If not, the views follow the file's axes."""


def round_up(value: float) -> float:
    """Return the next round number, as the end of a scale."""
    if not 0 < value < math.inf:
        return 1.0
    power = 10.0 ** math.floor(math.log10(value))
    return next(s * power for s in (1, 1.5, 2, 3, 4, 5, 6, 8, 10, 15) if s * power >= value)


def ranked_rows(result: Result) -> dict[int, str]:
    """Return the rows of the best, the median and the worst item, each once."""
    order = result.worst(len(result.items))
    if len(order) < 2:
        return dict.fromkeys(order, "only item")
    return {order[-1]: "best", order[(len(order) - 1) // 2]: "median", order[0]: "worst"}


def heat_map(result: Result, row: int, rank: str) -> HeatMap:
    """Draw an item's errors on the surface that they were measured from."""
    scene = load_scene(result, row)
    mesh, errors = scene.measured("prediction" if result.sides[0] else "scan")
    surface, axes = surface_of(mesh, errors), face_axes(scene)
    front = np.eye(3) if axes is None else axes
    # A few stray points of a scanner should not shrink the face to a dot.
    seen = mesh.vertices @ front.T
    low, high = np.quantile(seen, [0.01, 0.99], axis=0)
    near = seen[(np.abs(seen - (low + high) / 2) <= high - low).all(1)]
    low, high = (near.min(0), near.max(0)) if len(near) else (low, high)
    extent, centre = high - low, (low + high) / 2 @ front
    scale = (_HEIGHT - 2 * _MARGIN) / (max(extent[1], 0.9 * extent.max()) or 1)
    # In profile the far cheek is left out, as its inside would show round the edge of a crop.
    beyond = (surface.vertices - centre) @ front[0] > 0.2 * extent[0]
    near_side = surface._replace(faces=surface.faces[~beyond[surface.faces].all(1)])
    widths = [2 * (round(wide * scale / 2) + _MARGIN) for wide in extent]
    views = [
        draw(surface, front, centre, scale, (widths[0], _HEIGHT)),
        draw(near_side, _TO_PROFILE @ front, centre, scale, (widths[2], _HEIGHT)),
    ]
    return HeatMap(rank, row, views, float(np.quantile(errors, 0.95)), axes is not None)


def colours(errors: Floats, limit: float) -> NDArray[np.uint8]:
    """Return red, green and blue for errors on a scale from 0 to `limit`; grey for NaN."""
    from matplotlib import colormaps

    rgba = colormaps[COLOUR_MAP](np.nan_to_num(errors / limit).clip(0, 1), bytes=True)
    return np.where(np.isnan(errors)[..., None], _UNMEASURED, rgba[..., :3]).astype(np.uint8)


def painted(views: Sequence[Picture], limit: float) -> NDArray[np.uint8]:
    """Return pictures side by side, coloured and shaded, on white."""
    values, light = (np.hstack(layer) for layer in zip(*views, strict=True))
    hit = ~np.isnan(values)
    lit = light[hit, None]
    image = np.full((*values.shape, 3), 255, np.uint8)
    image[hit] = colours(values[hit], limit) * (0.6 + 0.4 * lit)
    return image


def meshes_with_errors(scene: Scene) -> dict[str, tuple[Mesh, Floats]]:
    """Return the aligned prediction, and the scan if it was measured from, with their errors.

    A prediction that was not measured from takes the error of each vertex's nearest scan vertex.
    """
    own = scene.errors.get("prediction")
    if own is None:
        own = scene.errors["scan"][KDTree(scene.scan.vertices).query(scene.prediction.vertices)[1]]
    meshes = {"aligned": (scene.prediction, own)}
    if "scan" in scene.errors:
        meshes["scan"] = scene.scan, scene.errors["scan"]
    return meshes
