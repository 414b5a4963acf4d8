"""The five static FLAME files of a DAD-3DHeads checkout, read without torch or a pickle's code."""

from __future__ import annotations

import os
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from headcore.arrays import Floats, Ints, as_floats, as_indices
from headcore.io.files import PathLike, reading
from headcore.io.numpy_files import open_zip, read_npy
from headcore.io.pickles import read_pickled_arrays
from headcore.io.vertex_sets import digest
from headcore.metrics.schemes import JAW_POINTS, in_scheme

FLAME_VERTICES = 5023
CHECKOUT_VARIABLE = "HEADCORE_DAD_CHECKOUT"

_MODEL = "model_training/model/static"
_BENCHMARK = "dad_3dheads_benchmark/data/static"
_HEAD, _FACE = f"{_MODEL}/head_indices.npy", f"{_MODEL}/flame_indices/face.npy"
_ADVICE = (
    "Their licence keeps them out of headcore: clone github.com/PinataFarms/DAD-3DHeads, and give "
    f"its folder as --checkout or in {CHECKOUT_VARIABLE}"
)


def find_checkout(given: PathLike | None = None) -> Path:
    """Return the checkout at or above the given folder, the variable's, or else the working one."""
    named = given or os.environ.get(CHECKOUT_VARIABLE)
    start = Path(named or ".").resolve()
    places = [start, start / "DAD-3DHeads", *start.parents] if start.is_dir() else []
    for place in places:
        if (place / _MODEL).is_dir():
            return place
    raise ValueError(f"the static FLAME files are not in or above {start}. {_ADVICE}")


def _static_file(checkout: Path, *choices: str) -> Path:
    for choice in choices:
        if (checkout / choice).is_file():
            if (checkout / choice).read_bytes().startswith(b"version https://git-lfs"):
                raise ValueError(f"{checkout / choice} is a Git LFS pointer; run 'git lfs pull'")
            return checkout / choice
    raise ValueError(f"{checkout} lacks the static FLAME file {choices[0]}. {_ADVICE}")


def _below(values: ArrayLike, limit: int) -> Ints:
    indices = as_indices(values, "its indices")
    if not indices.size or indices.min() < 0 or indices.max() >= limit:
        raise ValueError(f"its indices are not FLAME's, which run from 0 to {limit - 1}")
    return indices


def _read_indices(path: Path) -> Ints:
    with reading(path):
        return _below(read_npy(path), FLAME_VERTICES).ravel()


def _read_triangles(path: Path) -> Ints:
    with open_zip(path) as archive:  # torch's format: the one tensor is a member of raw int64
        names = [name for name in archive.namelist() if name.endswith("/data/0")]
        if len(names) != 1:
            raise ValueError("it does not hold one torch tensor")
        return _below(np.frombuffer(archive.read(names[0]), "<i8"), FLAME_VERTICES).reshape(-1, 3)


def _read_embedding(path: Path, triangles: Ints, count: int) -> tuple[Ints, Floats]:
    """Return the corners and weights of the first `count` landmarks; the jaw's first pose."""
    arrays = read_pickled_arrays(path)
    with reading(path):
        faces = _below(arrays.get("lmk_face_idx", []), len(triangles)).ravel()[:count]
        weights = as_floats(arrays.get("lmk_b_coords", []), "its weights").reshape(-1, 3)[:count]
        if len(faces) != count or len(weights) != count:
            raise ValueError(f"it does not hold {count} landmarks")
        return triangles[faces], weights


class Flame:
    """What DAD-3DHeads needs to know of the FLAME topology.

    Parameters
    ----------
    checkout : path, optional
        A clone of DAD-3DHeads. By default HEADCORE_DAD_CHECKOUT, or else the one that the working
        folder is in.

    Attributes
    ----------
    triangles : ndarray, shape (m, 3)
    head, face : ndarray
        The vertices over which Z5 and Chamfer are taken.
    """

    def __init__(self, checkout: PathLike | None = None) -> None:
        root = find_checkout(checkout)

        def either(name: str) -> Path:
            return _static_file(root, f"{_BENCHMARK}/{name}", f"{_MODEL}/{name}")

        self.head = _read_indices(_static_file(root, _HEAD))
        self.face = _read_indices(_static_file(root, _FACE))
        self.triangles = _read_triangles(either("flame_mesh_faces.pt"))
        jaw = _read_embedding(either("flame_dynamic_embedding.npy"), self.triangles, JAW_POINTS)
        inner = _read_embedding(either("flame_static_embedding.pkl"), self.triangles, 51)
        self._corners, self._weights = np.vstack([jaw[0], inner[0]]), np.vstack([jaw[1], inner[1]])

    def digest(self) -> str:
        """Return a short name for the files' contents."""
        return digest(self.head, self.face, self._corners, self._weights)

    def landmarks68(self, vertices: ArrayLike) -> Floats:
        """Return the 68 iBUG points of FLAME vertices of shape (5023, 3) or (b, 5023, 3)."""
        points = as_floats(vertices, "vertices")
        if points.shape[-2:] != (FLAME_VERTICES, 3):
            raise ValueError(f"FLAME vertices have shape (..., 5023, 3), got {points.shape}")
        found: Floats = np.einsum("kc,...kcx->...kx", self._weights, points.take(self._corners, -2))
        return found

    def landmarks7(self, vertices: ArrayLike) -> Floats:
        """Return the seven of them that a submission's ``7_landmarks_3d`` holds."""
        return in_scheme(self.landmarks68(vertices), 7)
