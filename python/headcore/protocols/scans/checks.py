"""Telling a mistake in the input from a poor reconstruction.

Each check raises ValueError where a score would be meaningless, and returns a list of flags where
it may only be suspect. docs/checks.md gives the evidence for the thresholds.
"""

from __future__ import annotations

import math

import numpy as np

from headcore.arrays import Floats, Ints
from headcore.kernels.neighbours import KDTree
from headcore.kernels.surface import MeshIndex
from headcore.mesh import Mesh
from headcore.mesh_tools import face_normals
from headcore.metrics.schemes import SCHEMES, in_scheme
from headcore.units import MILLIMETRES

OFF_MESH_FLAG, OFF_MESH_FAIL = 0.05, 0.25  # of the outer-eye distance
RESIDUAL_FLAG = 0.10  # of the outer-eye distance
SIZE_FLAG, SIZE_FAIL = 1.33, 3.0  # times too large or too small
OPEN_EDGE_FLAG = 0.02  # of the scan's points
APART_FLAG = 0.3  # of the scan's radius
HEAD_WIDTH, SCAN_WIDTHS = 180.0, (20.0, 1000.0)  # mm: twice the median distance from the middle


def sample(points: Floats, count: int) -> Floats:
    """Return up to `count` points, spread by the golden ratio so that no grid's period shows."""
    if len(points) <= count:
        return points
    return points[(np.arange(count) * 0.6180339887498949 % 1 * len(points)).astype(np.intp)]


def _key_points(landmarks: Floats) -> Floats:
    """Leave out the points of a known scheme that need not touch the skin, such as the outline."""
    return in_scheme(landmarks, 7) if len(landmarks) in SCHEMES else landmarks


def face_size(landmarks: Floats) -> float:
    """Return the outer-eye distance, or for an unknown scheme the landmarks' width."""
    points = _key_points(landmarks).tolist()
    width: float = max(max(axis) - min(axis) for axis in zip(*points, strict=True))
    if not width:
        raise ValueError("the landmarks are all one point")
    return max(math.dist(points[0], points[3]), width / 2) if len(points) == 7 else width


def _radius(points: Floats) -> float:
    some = sample(points, 512)
    return float(np.median(np.linalg.norm(some - np.median(some, 0), axis=1)))


def searchable(mesh: Mesh) -> MeshIndex | KDTree:
    """Return an index of a mesh's surface, or of a point cloud's points."""
    return MeshIndex(mesh) if len(mesh.faces) else KDTree(mesh.vertices)


def _gaps(points: Floats, surface: MeshIndex | KDTree) -> Floats:
    return surface.query(points)[0] if isinstance(surface, KDTree) else surface.distances(points)


def refuse_if_far(share: float, whose: str) -> None:
    """Refuse landmarks that lie this share of the outer-eye distance off their own mesh."""
    if share > OFF_MESH_FAIL:
        raise ValueError(
            f"the {whose}'s landmarks lie far off their own mesh ({share:.2f} of the outer-eye "
            "distance); give them in the unit, frame and pose of that mesh"
        )


def landmark_gap(landmarks: Floats, surface: MeshIndex | KDTree) -> float:
    """Return how far a prediction's landmarks lie off it, over the outer-eye distance."""
    points = _key_points(landmarks)
    share = float(_gaps(points, surface).max()) / face_size(landmarks)
    refuse_if_far(share, "prediction")
    return share


def gap_flags(share: float, limit: float = OFF_MESH_FLAG) -> list[str]:
    """Check that a prediction's landmarks belong to it, given their `landmark_gap`."""
    if share <= limit:
        return []
    return [f"landmarks lie off their own mesh by {share:.2f} of the outer-eye distance"]


def landmarks_on_scan(landmarks: Floats, scan: Mesh) -> None:
    """Check that a scan's landmarks belong to it. A sample of its vertices usually shows that."""
    if len(landmarks) < 3:
        return
    points, size = _key_points(landmarks), face_size(landmarks)
    if KDTree(sample(scan.vertices, 2048)).query(points)[0].max() > OFF_MESH_FAIL * size:
        refuse_if_far(_gaps(points, searchable(scan)).max() / size, "scan")


def fit_residual(fitted: Floats, target: Floats) -> list[str]:
    """Check that the two sets of landmarks mark the same places."""
    share = math.sqrt(np.square(fitted - target).sum() / len(target)) / face_size(target)
    if share <= RESIDUAL_FLAG:
        return []
    return [
        f"the landmark fit leaves a residual of {share:.2f} of the outer-eye distance: landmarks "
        "may be swapped, or indices may be for another topology"
    ]


def _unit_near(millimetres: float) -> str | None:
    near = (
        u for u, size in MILLIMETRES.items() if 1 / SIZE_FAIL <= millimetres / size <= SIZE_FAIL
    )
    return next(near, None)


def declared_unit(fitting: float, declared: float, beside: str = "the scan") -> list[str]:
    """Check the declared millimetres per unit against those that make the prediction fit."""
    size = declared / fitting
    if 1 / SIZE_FLAG <= size <= SIZE_FLAG:
        return []
    found = (
        f"read in {_unit_near(declared)}, the prediction is {size:.3g} times the size of {beside}"
    )
    if 1 / SIZE_FAIL <= size <= SIZE_FAIL:
        return [found]
    if unit := _unit_near(fitting):
        raise ValueError(f"{found}; the unit that fits is {unit}, so declare that as the mesh unit")
    raise ValueError(f"{found}, and no unit (m, cm, mm) fits; rescale it, or let the fit scale it")


def same_frame(
    scan: Floats, points: Floats, vertices: Floats, surface: MeshIndex | KDTree, declared: float
) -> list[str]:
    """Check that a prediction which no landmarks placed lies near some `points` of its scan."""
    radius, apart = _radius(scan), float(np.median(_gaps(points, surface)))
    if apart <= APART_FLAG * radius or not radius:
        return []
    fitting = declared * radius / (_radius(vertices) or radius)
    if _unit_near(fitting):
        declared_unit(fitting, declared)
    # It may yet lie on the scan, and only cover little of it.
    if np.median(KDTree(sample(scan, 2048)).query(sample(vertices, 400))[0]) <= APART_FLAG * radius:
        return []
    return [f"the prediction starts {apart:.3g} mm from the scan, and no landmarks aligned it"]


def scan_size(vertices: Floats, declared: float) -> list[str]:
    """Check that a scan in millimetres is the size of a head or a body, given its file's unit."""
    width = 2 * _radius(vertices)
    if SCAN_WIDTHS[0] <= width <= SCAN_WIDTHS[1]:
        return []
    found = f"read in {_unit_near(declared)}, the scan is {width:.3g} mm across"
    if declared != 1 and width and (unit := _unit_near(declared * HEAD_WIDTH / width)):
        raise ValueError(f"{found}; the unit that fits is {unit}, so declare that as the scan unit")
    return [f"{found}: declare its unit if it has another"]


def _open_edge_keys(mesh: Mesh) -> tuple[Ints, Ints]:
    """Return each vertex's number once equal ones are welded, and the edges with only one face."""
    place = np.unique(mesh.vertices + 0.0, axis=0, return_inverse=True)[1].ravel()
    corners = np.sort(place[mesh.faces], 1)
    corners = np.unique(corners[(np.diff(corners) != 0).all(1)], axis=0)  # two-sided faces are one
    keys, uses = np.unique(
        corners[:, [0, 0, 1]] * len(place) + corners[:, [1, 2, 2]], return_counts=True
    )
    return place, keys[uses == 1]


def coverage(points: Floats, surface: MeshIndex) -> list[str]:
    """Check that few of a sample of scan points lie beyond the prediction's open edges."""
    found, mesh = surface.closest(points), surface.mesh
    faces = mesh.faces[found.faces]
    normals, offsets = face_normals(mesh.vertices, faces), points - found.points
    # Over a closed surface the offset is close to the normal. So the topology, which is slow to
    # find, is needed only if many offsets lie more along the face than across it.
    across = np.square((offsets * normals).sum(1))
    beyond = 2 * across < np.square(found.distances) * np.square(normals).sum(1)
    beyond &= found.distances > 1.0
    if beyond.mean() <= OPEN_EDGE_FLAG:
        return []
    place, open_edges = _open_edge_keys(mesh)
    ranked = np.take_along_axis(place[faces], np.argsort(-found.barycentric, 1), 1)[beyond]
    ends = np.sort(ranked[:, :2], 1)
    on_corner = found.barycentric[beyond].max(1) == 1
    on_open = np.where(
        on_corner,
        np.isin(ranked[:, 0], np.divmod(open_edges, len(place))),
        np.isin(ends[:, 0] * len(place) + ends[:, 1], open_edges),
    )
    share = on_open.sum() / len(points)
    if share <= OPEN_EDGE_FLAG:
        return []
    return [
        f"{share:.0%} of the scan's points lie beyond an open edge: the prediction is cropped more "
        "tightly than the scan, which raises its error"
    ]
