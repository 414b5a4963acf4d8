"""One prediction against one scan."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from headcore.arrays import Floats
from headcore.io.vertex_sets import Mask
from headcore.kernels.alignment import Similarity, refine
from headcore.kernels.neighbours import KDTree
from headcore.kernels.sorted_points import SortedPoints
from headcore.kernels.surface import MeshIndex
from headcore.mesh import Mesh
from headcore.mesh_tools import without_flat_faces
from headcore.protocols.scans import align, checks
from headcore.protocols.scans.crop import crop_ball
from headcore.protocols.scans.measure import Measured, Side
from headcore.protocols.scans.settings import ScanSettings
from headcore.protocols.scans.sources import load_landmarks, load_mesh
from headcore.protocols.scans.statistics import item_scores
from headcore.results.result import Scores
from headcore.results.store import MESH, SCAN, counted_sides
from headcore.units import MILLIMETRES


@dataclass(frozen=True, eq=False)
class ScanScore:
    """One prediction's score, in millimetres."""

    metrics: Scores
    """count, mean, median, std, rmse, max, and whatever else the settings ask for."""
    transform: Similarity
    """From the prediction as given to the scan in millimetres."""
    flags: list[str]
    """Reasons to doubt the score."""
    arrays: dict[str, NDArray[Any]]
    """The scan's "indices", "distances" and "regions"; the prediction's begin with "mesh_"."""

    @property
    def distances(self) -> Floats:
        """From each kept scan vertex, or if only the reverse was measured, each predicted one."""
        return self.arrays["distances" if "distances" in self.arrays else "mesh_distances"]


def _moved(mesh: Mesh, transform: Similarity) -> Mesh:
    return Mesh._unchecked(transform.apply(mesh.vertices), mesh.faces)


def load_prediction(
    mesh: Any, landmarks: Any, settings: ScanSettings
) -> tuple[Mesh, Floats | None]:
    """Return a prediction that the settings can score, with its landmarks if they use any."""
    loaded = load_mesh(mesh)
    if not len(loaded.faces) and (settings.to == "surface" or settings.refine != "none"):
        raise ValueError("the prediction has no faces, so no surface to measure to")
    if settings.landmark_indices is not None:
        points = settings.landmark_indices.on(loaded)
    elif settings.align == "none" or (settings.align is None and landmarks is None):
        points = None
    else:
        points = load_landmarks(landmarks, "prediction", settings.now_rules)
    return without_flat_faces(loaded) if settings.clean_mesh else loaded, points


class PreparedScan:
    """A scan that is read, cropped and sorted once, to score any number of predictions.

    It holds its own copy of the scan. Threads may share it, and it pickles.

    Parameters
    ----------
    scan : path, Mesh, (vertices, faces) or array of points
    landmarks : path or array of shape (n, 3), optional
        Needed to crop or align by landmarks.
    settings : ScanSettings, optional
        By default no crop, and a similarity fit if a prediction comes with landmarks.
    """

    def __init__(
        self, scan: Any, landmarks: Any = None, settings: ScanSettings | None = None
    ) -> None:
        self.settings = settings = settings or ScanSettings()
        if isinstance(settings.crop_mask, Path):
            raise ValueError("a folder of masks is for a set of scans; give this scan's own mask")
        mesh, unit = load_mesh(scan), MILLIMETRES[settings.scan_unit]
        if not len(mesh.vertices):
            raise ValueError("the scan has no vertices")
        if unit != 1 or not isinstance(scan, str | Path):
            mesh = Mesh._unchecked(mesh.vertices * unit, mesh.faces.copy())

        by_ball = settings.crop in ("sphere", "radius")
        self.landmarks: Floats | None = None
        if by_ball or (landmarks is not None and settings.align != "none"):
            self.landmarks = load_landmarks(landmarks, "scan", settings.now_rules) * unit
            checks.landmarks_on_scan(self.landmarks, mesh)
        self._ball = (
            crop_ball(self.landmarks, settings) if by_ball and self.landmarks is not None else None
        )
        self.indices = self._kept(mesh.vertices).astype(np.uint32)
        """The scan's vertices that the crop keeps, in rising order."""
        self.indices.flags.writeable = False
        self._points = SortedPoints(mesh.vertices.take(self.indices, 0))
        self._sample = checks.sample(self._points.points, 400)
        self._side = Side(mesh, "scan", settings, settings.measures_mesh)

        self._flags = checks.scan_size(mesh.vertices, unit)
        if not len(mesh.faces) and settings.measures_mesh and settings.to == "surface":
            self._flags.append("the scan is a point cloud, so distances to it are to its points")

    def _kept(self, vertices: Floats) -> NDArray[Any]:
        if self.settings.crop == "none":
            return np.arange(len(vertices))
        if self._ball is None:
            mask: Mask = self.settings.crop_mask
            return mask.on(len(vertices), "the crop's mask", "scan")
        kept = self._ball.holds(vertices)
        if not len(kept):
            raise ValueError("the crop keeps no scan vertex; are the landmarks the scan's own?")
        return kept

    def score(self, mesh: Any, landmarks: Any = None, *, workers: int = 1) -> ScanScore:
        """Score a prediction: a path, a Mesh or (vertices, faces), with its landmarks.

        Raises
        ------
        ValueError
            If a score would be meaningless. The message gives the cause and the remedy.
        """
        return self.score_as(self.settings, mesh, landmarks, workers)

    def score_as(
        self, settings: ScanSettings, mesh: Any, landmarks: Any, workers: int = 1
    ) -> ScanScore:
        """As `score`, with settings that differ from the scan's in alignment only."""
        prediction, points = load_prediction(mesh, landmarks, settings)
        if settings.to == "index" and len(prediction.vertices) != len(self._side.vertices):
            raise ValueError(
                f"the prediction has {len(prediction.vertices)} vertices and the scan "
                f"{len(self._side.vertices)}, so they cannot be compared by index"
            )
        transform, search, flags = self._placed(prediction, points, settings)
        sample, sides = self._sample, {}
        if isinstance(search, MeshIndex) and settings.refine != "none":
            with_scale = settings.refine == "similarity"
            step, distances, _ = refine(self._points, search, with_scale, settings.trim, workers)
            transform, sample = step @ transform, step.inverse().apply(sample)
            sides[SCAN] = Measured(self.indices, distances)
        if isinstance(search, MeshIndex) and settings.measures_scan and settings.to != "index":
            flags += checks.coverage(sample, search)

        # The commonest case, distances from the scan to the surface alone, needs no second index.
        if (
            settings.to != "surface"
            or settings.measures_mesh
            or settings.regions
            or settings.normals
        ):
            sides = self._measured(_moved(prediction, transform), settings)
        elif isinstance(search, MeshIndex) and not sides:
            sides[SCAN] = Measured(self.indices, search.distances(self._points, workers))

        metrics = item_scores(sides, settings)
        if settings.normals and "normal_consistency" not in metrics:
            flags.append("normal consistency needs faces in both the scan and the prediction")
        arrays = {
            prefix + name: array
            for prefix, side in sides.items()
            for name, array in zip(("indices", "distances", "regions"), side, strict=False)
            if array is not None
        }
        return ScanScore(metrics, transform, self._flags + flags, arrays)

    def _placed(
        self, prediction: Mesh, points: Floats | None, settings: ScanSettings
    ) -> tuple[Similarity, MeshIndex | KDTree, list[str]]:
        """Return the start of the refinement, an index of the prediction there, and flags."""
        if points is None:
            start = Similarity(settings.mesh_millimetres)
            placed = _moved(prediction, start)
            search = checks.searchable(placed)
            return (
                start,
                search,
                checks.same_frame(
                    self._side.vertices, self._sample, placed.vertices, search, start.scale
                ),
            )
        if self.landmarks is None:
            raise ValueError(
                "the prediction has landmarks and the scan has none; "
                "give the scan's (--scan-landmarks), or do not align (--align none)"
            )
        predicted, true = align.corresponding(points, self.landmarks, settings)
        start, flags = align.fit_landmarks(predicted, true, settings.reflection)
        if settings.align == "rigid":
            try:
                start, size_flags = align.at_declared_size(start, predicted, settings)
            except ValueError:  # landmarks in another unit than their mesh are the deeper cause
                checks.landmark_gap(predicted, checks.searchable(prediction))
                raise
            flags += size_flags
        search = checks.searchable(_moved(prediction, start))
        gap = checks.landmark_gap(start.apply(predicted), search)
        return start, search, checks.gap_flags(gap) + flags

    def _measured(self, placed: Mesh, settings: ScanSettings) -> dict[str, Measured]:
        side, sides = Side(placed, "mesh", settings, settings.measures_scan), {}
        if settings.measures_scan:
            sides[SCAN] = self._side.measure(self.indices, self._points, side)
        if settings.measures_mesh:
            rows = self.indices if settings.to == "index" else self._kept_of(placed)
            sides[MESH] = side.measure(rows, placed.vertices[rows], self._side)
        if not all(len(sides[prefix].indices) for prefix in counted_sides(settings.direction)):
            raise ValueError("no vertex of the prediction lies within the crop; is it aligned?")
        return sides

    def _kept_of(self, placed: Mesh) -> NDArray[np.uint32]:
        """Return the prediction's vertices that are on its surface and within the scan's crop."""
        rows = np.arange(len(placed.vertices))
        if len(placed.faces):
            rows = np.flatnonzero(np.bincount(placed.faces.ravel()))
        if self._ball:
            rows = rows[self._ball.holds(placed.vertices[rows])]
        elif self.settings.crop == "mask":
            nearest = KDTree(self._side.vertices).query(placed.vertices[rows])[1]
            rows = rows[np.isin(nearest, self.indices)]
        return rows.astype(np.uint32)
