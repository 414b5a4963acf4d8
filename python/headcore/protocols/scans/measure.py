"""Distances from one side's vertices to the other side, with what regions and normals need."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from headcore.arrays import Floats
from headcore.io.vertex_sets import Mask
from headcore.kernels.neighbours import KDTree
from headcore.kernels.sorted_points import SortedPoints
from headcore.kernels.surface import MeshIndex
from headcore.mesh import Mesh
from headcore.mesh_tools import face_normals, vertex_normals
from headcore.protocols.scans.settings import ScanSettings


class Measured(NamedTuple):
    """One direction's findings, with a value per measured vertex."""

    indices: NDArray[Any]
    distances: Floats
    regions: NDArray[Any] | None = None
    """Bit i is set for the points of the i-th region."""
    cosines: Floats | None = None
    """Between the two normals, unsigned; NaN where either is unknown."""


def _unit(vectors: Floats) -> Floats:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, np.nan)


def region_bits(regions: Mapping[str, Mask], count: int, whose: str) -> NDArray[Any]:
    """Return, for each of `count` vertices, a bit per region."""
    bits = np.zeros(count, np.min_scalar_type((1 << len(regions)) - 1))
    for bit, (name, mask) in enumerate(regions.items()):
        bits[mask.on(count, f"region '{name}'", whose)] |= bits.dtype.type(1 << bit)
    return bits


class Side:
    """A scan or a placed prediction, with whatever the settings will ask of it."""

    def __init__(self, mesh: Mesh, whose: str, settings: ScanSettings, is_target: bool) -> None:
        self.vertices, self.faces = mesh.vertices, mesh.faces
        self.search: MeshIndex | KDTree | None = None
        if is_target and settings.to != "index":
            by_surface = settings.to == "surface" and len(mesh.faces)
            self.search = MeshIndex(mesh) if by_surface else KDTree(mesh.vertices)
        self.bits = None
        if settings.regions and settings.regions_on == whose:
            self.bits = region_bits(settings.regions, len(mesh.vertices), whose)
        self.normals: tuple[Floats, Floats] | None = None  # of faces, and of vertices
        if settings.normals:
            of_faces = face_normals(mesh.vertices, mesh.faces)
            self.normals = _unit(of_faces), _unit(vertex_normals(mesh, of_faces))

    def measure(self, rows: NDArray[Any], points: Floats | SortedPoints, target: Side) -> Measured:
        """Measure from `points`, which are these `rows` of the vertices, to `target`."""
        faces = None
        array = points.points if isinstance(points, SortedPoints) else points
        if target.search is None:
            partners, distances = rows, np.linalg.norm(array - target.vertices[rows], axis=1)
        elif isinstance(target.search, KDTree):
            distances, partners = target.search.query(array)
        elif target.bits is None and target.normals is None:
            partners, distances = rows, target.search.distances(points)
        else:
            distances, faces, _, weights = target.search.closest(points)
            partners = target.faces[faces, weights.argmax(1)]

        regions = None if target.bits is None else target.bits[partners]
        regions = regions if self.bits is None else self.bits[rows]
        cosines = None
        if self.normals and target.normals:
            theirs = target.normals[1][partners] if faces is None else target.normals[0][faces]
            cosines = np.abs((self.normals[1][rows] * theirs).sum(1))
        return Measured(rows, distances, regions, cosines)
