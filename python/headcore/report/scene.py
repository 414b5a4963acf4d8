"""An item's scan and aligned prediction, read again and checked against its stored distances."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from headcore.arrays import Floats, Ints
from headcore.io.landmarks import read_landmarks
from headcore.io.meshes import read_mesh
from headcore.kernels.neighbours import KDTree
from headcore.kernels.surface import surface_distance
from headcore.mesh import Mesh
from headcore.mesh_tools import part_of, without_flat_faces
from headcore.metrics.schemes import SCHEMES, in_scheme
from headcore.results.result import Result
from headcore.units import MILLIMETRES

_SAME_MM = 1e-4  # far above rounding, and far below what a colour shows


class Scene(NamedTuple):
    """In the scan's frame, in millimetres."""

    scan: Mesh
    prediction: Mesh
    errors: dict[str, Floats]
    """For "scan" and "prediction", if measured from: per vertex, NaN outside the crop."""
    seven: Floats | None
    """The corners of the eyes, the bottom of the nose and the corners of the mouth, if known."""

    def measured(self, whose: str) -> tuple[Mesh, Floats]:
        """Return the part of the "scan" or the "prediction" that has errors, and those."""
        mesh, errors = getattr(self, whose), self.errors[whose]
        kept = ~np.isnan(errors)
        return part_of(mesh, kept), errors[kept]


def _distances(source: Mesh, rows: Ints, target: Mesh, to: str) -> Floats:
    points = source.vertices[rows]
    if to == "index":
        return np.asarray(np.linalg.norm(points - target.vertices[rows], axis=1))
    if to == "surface" and len(target.faces):
        return surface_distance(points, target)
    return np.asarray(KDTree(target.vertices).query(points)[0])


def _errors(result: Result, row: int, side: str, source: Mesh, target: Mesh) -> Floats:
    """Return a side's stored distances by vertex, if the files still give them."""
    rows, stored = result.array(row, f"{side}indices"), result.array(row, f"{side}distances")
    try:
        found = _distances(source, rows, target, result.settings["to"])
    except IndexError:
        found = np.empty(0)
    if found.shape != stored.shape or not np.allclose(found, stored, rtol=1e-9, atol=_SAME_MM):
        raise ValueError("its scan or its prediction has changed since it was scored")
    errors = np.full(len(source.vertices), np.nan)
    errors[rows] = stored
    return errors


def load_scene(result: Result, row: int) -> Scene:
    """Read a scored item's files. A ValueError says why they cannot show its errors."""
    if not result.settings_known:
        raise ValueError("the official file keeps neither meshes nor the order of its distances")
    paths = {name: column[row] for name, column in result.items.inputs.items() if column[row]}
    transform = result.transform(row)
    if not {"scan", "mesh"} <= paths.keys():
        raise ValueError("its meshes were given in memory, so there are no files to draw")
    unit = MILLIMETRES[result.settings["scan_unit"]]
    scan, mesh = read_mesh(paths["scan"]), read_mesh(paths["mesh"])
    faces = (without_flat_faces(mesh) if result.method_settings.get("clean_mesh") else mesh).faces
    mirrored = np.linalg.det(transform.rotation) < 0
    scan = Mesh(scan.vertices * unit, scan.faces)
    prediction = Mesh(transform.apply(mesh.vertices), faces[:, ::-1] if mirrored else faces)
    errors = {
        whose: _errors(result, row, side, source, target)
        for whose, side, source, target in (
            ("scan", "", scan, prediction),
            ("prediction", "mesh_", prediction, scan),
        )
        if f"{side}distances" in result.items.arrays
    }
    seven = None
    if "scan_landmarks" in paths:
        points = read_landmarks(paths["scan_landmarks"]) * unit
        if len(points) in SCHEMES and points.shape[1] == 3:
            seven = in_scheme(points, 7)
    return Scene(scan, prediction, errors, seven)


def face_axes(scene: Scene) -> Floats | None:
    """Return the directions to the subject's left, up and out of the face, if landmarks tell."""
    if scene.seven is None:
        return None
    eyes, mouth = scene.seven[:4], scene.seven[5:]
    left = eyes[2:].sum(0) + mouth[1] - eyes[:2].sum(0) - mouth[0]
    front = np.cross(left, eyes.mean(0) - mouth.mean(0))
    if not np.linalg.norm(front) > 0:
        return None
    # The scan lies behind its landmarks, also where they name left and right the other way.
    centre = scene.seven.mean(0)
    offsets = scene.scan.vertices - centre
    near = offsets[np.linalg.norm(offsets, axis=1) < 2 * np.linalg.norm(eyes[3] - eyes[0])]
    if (near @ front).sum() > 0 > (scene.seven[4] - centre) @ front:
        left, front = -left, -front
    axes = np.stack([left, np.cross(front, left), front])
    return np.asarray(axes / np.linalg.norm(axes, axis=1, keepdims=True))
