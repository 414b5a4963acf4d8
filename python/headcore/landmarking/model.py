"""A PCA model of landmark shapes, for denoising (Papaioannou 2019)."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from headcore.arrays import Bools, Floats, as_floats, as_points
from headcore.io.files import PathLike, reading, writing
from headcore.io.numpy_files import read_npz
from headcore.kernels.alignment import umeyama
from headcore.kernels.surface import MeshIndex
from headcore.mesh import Mesh
from headcore.metrics.chunks import in_chunks
from headcore.metrics.landmarks import REGIONS, regions_of

FORMAT = 1
MAX_POINTS = 1000
REGION_GROUPS = {"eyes": ("right_eye", "left_eye"), "brows": ("right_brow", "left_brow")}

_CHUNK = 128
_LEAST_SEEN = 0.1  # a direction that the present points show less of than this is not fitted
_ARRAYS = ("template", "mean", "components", "variances", "total_variance")
_MOST_UNLIKE = 0.3  # of a shape's spread, after alignment; faces differ by about 0.1


def _as_shapes(values: ArrayLike) -> Floats:
    shapes = as_floats(values, "shapes")
    if shapes.ndim not in (2, 3) or shapes.shape[-1] != 3:
        raise ValueError(f"shapes must be (points, 3) or (n, points, 3), got {shapes.shape}")
    if np.isinf(shapes).any():
        raise ValueError("a coordinate is infinite; mark a missing point with NaN")
    return shapes.reshape(-1, *shapes.shape[-2:])


def _misfit(gaps: Floats, mean: Floats) -> Floats:
    """Return the size of aligned shapes' differences from the mean, over the mean's spread."""
    shares: Floats = np.einsum("nka,nka->n", gaps, gaps) / ((mean - mean.mean(0)) ** 2).sum()
    return np.sqrt(shares)


@dataclass(frozen=True, eq=False, repr=False)
class LandmarkModel:
    """The mean and the principal directions of aligned 3D landmark shapes.

    Make one with `fit` or `load`.
    """

    template: Floats
    """(points, 3). Every shape is aligned to it by a similarity."""
    mean: Floats
    """(points, 3), in the template's frame."""
    components: Floats
    """(components, points * 3), orthonormal rows."""
    variances: Floats
    """(components,), falling."""
    total_variance: float

    @property
    def variance_kept(self) -> float:
        """The share of the training shapes' variance that the components hold."""
        return float(self.variances.sum() / self.total_variance)

    @classmethod
    def fit(
        cls, shapes: ArrayLike, components: int = 30, template: ArrayLike | None = None
    ) -> LandmarkModel:
        """Fit a model to (n, points, 3) shapes with no missing points, each in any frame and unit.

        `template` is by default the first shape.
        """
        given = _as_shapes(shapes)
        count, points, _ = given.shape
        if points > MAX_POINTS:
            raise ValueError(f"a model takes up to {MAX_POINTS} landmarks, got {points}")
        if (gaps := np.isnan(given).any((1, 2))).any():
            raise ValueError(f"training shape {gaps.argmax()} has missing points; leave it out")
        most = min(count - 1, 3 * points - 7)  # alignment removes seven degrees of freedom
        if not 1 <= components <= most:
            raise ValueError(
                f"{count} shapes of {points} points give 1 to {max(most, 0)} components, not "
                f"{components}; add shapes or ask for fewer components"
            )
        frame = given[0] if template is None else as_points(template, "template")
        frame = frame - frame.mean(0)
        aligned = umeyama(given, frame).apply(given) / np.sqrt((frame**2).sum())
        mean = aligned.mean(0)
        misfit = _misfit(aligned - mean, mean)
        if misfit.max() > max(_MOST_UNLIKE, 4 * np.median(misfit)):
            raise ValueError(
                f"training shape {misfit.argmax()} is unlike the others; is it mirrored, or are "
                "its points in another order?"
            )
        flat = (aligned - mean).reshape(count, -1)
        variances, directions = np.linalg.eigh(np.einsum("ni,nj->ij", flat, flat) / (count - 1))
        variances, directions = variances[::-1], directions.T[::-1]
        rank = int(np.sum(variances > max(1e-12 * variances[0], 1e-24)))
        if rank < components:
            raise ValueError(f"the shapes vary in only {rank} ways; ask for fewer components")
        kept = directions[:components].copy(), variances[:components].copy()
        return cls(frame / np.sqrt((frame**2).sum()), mean, *kept, float(variances.sum()))

    def save(self, path: PathLike) -> None:
        """Write the model as an .npz file of plain arrays."""
        arrays: dict[str, Any] = {name: getattr(self, name) for name in _ARRAYS}
        with writing(path) as file:
            np.savez(file, format=FORMAT, **arrays)

    @classmethod
    def load(cls, path: PathLike) -> LandmarkModel:
        """Read a model that `save` wrote."""
        arrays = read_npz(path, ["format", *_ARRAYS])
        with reading(path):
            version = as_floats(arrays.get("format", 0), "format")
            if version.shape == () and version > FORMAT:
                raise ValueError(f"its format {version:g} needs a newer headcore")
            if len(arrays) <= len(_ARRAYS):
                raise ValueError("it is not a landmark model that headcore wrote")
            fields = [as_floats(arrays[name], name) for name in _ARRAYS]
            points, count = fields[0].size // 3, fields[3].size
            shapes = [(points, 3), (points, 3), (count, 3 * points), (count,), ()]
            finite = all(np.isfinite(field).all() for field in fields)
            if [field.shape for field in fields] != shapes or not finite or fields[4] <= 0:
                raise ValueError("its arrays do not fit together; it is damaged")
            return cls(fields[0], fields[1], fields[2], fields[3], float(fields[4]))

    def _chosen(self, regions: Iterable[str] | str | None) -> Bools:
        chosen = np.full(len(self.mean), regions is None)
        known = regions_of(len(self.mean))
        for given in regions.split(",") if isinstance(regions, str) else regions or ():
            region = given.strip().lower().replace("-", "_")
            for name in REGION_GROUPS.get(region, (region,)):
                if name not in known:
                    names = ", ".join([*REGIONS, *REGION_GROUPS])
                    raise ValueError(
                        f"a model of {len(self.mean)} points has no region {given!r}; the regions "
                        f"of 68 iBUG points are {names}"
                    )
                chosen[known[name]] = True
        return chosen

    def _whole(self, shapes: Floats) -> tuple[Floats, Floats]:
        """Return denoised shapes, and how unlike the mean each one was."""
        to_template = umeyama(shapes, self.template)
        scale, rotation = to_template.scale[:, None, None], to_template.rotation
        # Axis by axis, since numpy is slow along rows of three.
        basis = self.components.reshape(-1, *self.mean.shape).swapaxes(1, 2)
        basis = basis.reshape(len(basis), -1)
        shift = to_template.translation[..., None] - self.mean.T.copy()
        gaps = (scale * rotation) @ shapes.swapaxes(1, 2)
        gaps += shift
        # A product per shape: too small for BLAS to thread, and the same in a batch of any size.
        rebuilt = ((gaps.reshape(len(shapes), 1, -1) @ basis.T) @ basis).reshape(gaps.shape)
        rebuilt -= shift
        return rebuilt.swapaxes(1, 2) @ (rotation / scale), _misfit(gaps, self.mean)

    def _partial(self, shape: Floats) -> tuple[Floats, float]:
        """Fit the model to the points that are present, if they are enough to fix it."""
        present = ~np.isnan(shape).any(1)
        if 2 * present.sum() < len(shape) or 3 * present.sum() < len(self.components) + 7:
            return shape, np.nan
        basis = self.components.reshape(-1, *shape.shape)[:, present].reshape(-1, 3 * present.sum())
        rebuilt = self.mean
        for _ in range(3):  # the alignment depends on the points that are being filled in
            filled = umeyama(rebuilt[present], shape[present]).apply(rebuilt)
            filled[present] = shape[present]
            to_template = umeyama(filled, self.template)
            gaps = to_template.apply(filled) - self.mean
            weights = np.linalg.lstsq(basis.T, gaps[present].ravel(), _LEAST_SEEN)[0]
            rebuilt = self.mean + (weights @ self.components).reshape(shape.shape)
        return to_template.inverse().apply(rebuilt), _misfit(gaps[None], self.mean)[0]

    def denoise(
        self,
        shapes: ArrayLike,
        regions: Iterable[str] | str | None = None,
        surface: Mesh | MeshIndex | Iterable[Mesh | MeshIndex] | None = None,
        workers: int = 1,
    ) -> Floats:
        """Replace each shape by the nearest one that the model can make, in its own frame.

        Parameters
        ----------
        shapes : array_like, shape (points, 3) or (n, points, 3)
            Missing points, marked by NaN, are filled in if at least half are present. A shape
            with fewer is returned as it is, and one whose points all coincide as NaN.
        regions : iterable of str, optional
            Move only these, such as ``["eyes", "nose", "mouth"]``.
        surface : Mesh or iterable of Mesh, optional
            Put the moved points on the closest place of this scan, or of one scan per shape.
        workers : int, default 1
            Threads, or -1 for every CPU.
        """
        given, chosen = _as_shapes(shapes), self._chosen(regions)
        if given.shape[1] != len(self.mean):
            raise ValueError(f"the model has {len(self.mean)} points, the shapes {given.shape[1]}")
        denoised, misfits = np.full_like(given, np.nan), np.full(len(given), np.nan)

        def work(part: slice) -> None:
            own = given[part]
            flat = own.reshape(len(own), -1)
            gaps = np.isnan(np.einsum("nk->n", flat))
            whole = ~gaps & (flat[:, 3:] != flat[:, :-3]).any(1)  # a detector's zeros are no shape
            if whole.any():
                rows = slice(None) if whole.all() else whole
                denoised[part][rows], misfits[part][rows] = self._whole(own[rows])
            for row in (part.start + np.flatnonzero(gaps)).tolist():
                denoised[row], misfits[row] = self._partial(given[row])

        in_chunks(work, len(given), _CHUNK, workers)
        unlike = misfits > max(_MOST_UNLIKE, 4 * self.total_variance**0.5)
        if 2 * unlike.sum() > np.sum(~np.isnan(misfits)):
            raise ValueError(
                "the shapes are unlike those the model was fitted to; are they mirrored, or are "
                "their points in another order?"
            )
        denoised[:, ~chosen] = given[:, ~chosen]
        if surface is not None:
            _snap(denoised, chosen, surface)
        return denoised.reshape(np.shape(shapes))

    def __repr__(self) -> str:
        sizes = f"{len(self.mean)} points, {len(self.components)} components"
        return f"LandmarkModel({sizes}, {self.variance_kept:.1%} of the variance)"


def _snap(shapes: Floats, chosen: Bools, surface: Any) -> None:
    def onto(mesh: Mesh | MeshIndex, points: Floats) -> None:
        moved = chosen & ~np.isnan(points).any(-1)
        if moved.any():
            index = mesh if isinstance(mesh, MeshIndex) else MeshIndex(mesh)
            closest = index.closest(points[moved])
            span = np.ptp(points[~np.isnan(points).any(-1)], 0).max()
            if np.median(closest.distances) > 0.1 * span:
                raise ValueError(
                    "the landmarks lie far off the scan; is it in another frame or unit?"
                )
            points[moved] = closest.points

    if isinstance(surface, Mesh | MeshIndex):
        return onto(surface, shapes)
    scans = iter(surface)
    for points in shapes:
        if (mesh := next(scans, None)) is None:
            raise ValueError(f"there are {len(shapes)} shapes but fewer scans")
        onto(mesh, points)
    if next(scans, None) is not None:
        raise ValueError(f"there are {len(shapes)} shapes but more scans")
    return None
