"""Places on a fixed topology: masks of vertices, and landmarks by index or barycentric weight."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from headcore.arrays import Floats, Ints, as_floats, as_indices, as_numbers
from headcore.io.files import PathLike, is_path, reading
from headcore.io.number_rows import read_number_rows, without_row_numbers
from headcore.io.numpy_files import read_header, read_npy, read_npz
from headcore.io.pickles import read_pickled_arrays
from headcore.mesh import Mesh

_FACE_AND_WEIGHT_KEYS = [
    ("lmk_face_idx", "lmk_b_coords"),
    ("full_lmk_faces_idx", "full_lmk_bary_coords"),
    ("landmark_faces", "landmark_weights"),
    ("faces", "weights"),
]


def digest(*arrays: Any) -> str:
    """Return a short name for the arrays' contents, for a signature."""
    return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()[:12]


def _read_numbers(path: PathLike, widths: tuple[int, ...]) -> Any:
    if Path(path).suffix.lower() == ".npy":
        return read_npy(path)
    return without_row_numbers(read_number_rows(path).values, widths)


@dataclass(frozen=True, eq=False)
class Mask:
    """Some vertices of a topology."""

    indices: Ints
    """In rising order."""
    size: int | None = None
    """The topology's vertex count, if the mask had a flag for each."""

    def on(self, count: int, name: str, whose: str) -> Ints:
        """Return the indices, for a mesh of `count` vertices. The words are for the message."""
        if self.size not in (None, count) or self.indices[-1] >= count:
            found = f"has {self.size} flags" if self.size else f"uses vertex {self.indices[-1]}"
            raise ValueError(
                f"{name} {found}, but the {whose} has {count} vertices; it is for another topology"
            )
        return self.indices


def read_mask(source: Any) -> Mask:
    """Return a mask from zero-based indices, or from a flag per vertex: 0, or one other value.

    `source` is an array, or a .npy or text file that holds one.
    """
    if isinstance(source, Mask):
        return source
    if is_path(source):
        with reading(source):
            return read_mask(_read_numbers(source, (1,)))
    values = np.atleast_1d(as_numbers(source, "a mask").squeeze())
    if values.ndim > 1:
        raise ValueError(f"a mask must be one list of vertex indices, got shape {values.shape}")
    distinct = np.unique(as_indices(values, "a mask"))
    is_flags = values.dtype == bool or (len(values) > 2 and np.count_nonzero(distinct) < 2)
    if not len(distinct) or distinct[0] < 0 or (is_flags and not values.any()):
        raise ValueError("a mask needs at least one vertex, and indices of 0 or more")
    if is_flags:
        return Mask(np.flatnonzero(values), len(values))
    if len(values) > 3 * len(distinct):
        raise ValueError(
            f"the mask repeats {len(distinct)} values {len(values)} times, as labels or weights "
            "would; give vertex indices, or 0 or 1 for each vertex"
        )
    return Mask(distinct)


@dataclass(frozen=True, eq=False)
class Embedding:
    """Landmarks as places on a fixed topology."""

    indices: Ints
    """(n, 3) vertices, or (n,) faces whose corners are meant."""
    weights: Floats
    """(n, 3), on those three vertices."""

    def on(self, mesh: Mesh) -> Floats:
        """Return the landmarks of a mesh of this topology."""
        by_face = self.indices.ndim == 1
        kind, count = ("faces", len(mesh.faces)) if by_face else ("vertices", len(mesh.vertices))
        if self.indices.max() >= count:
            raise ValueError(
                f"the landmarks use index {self.indices.max()}, but the mesh has {count} {kind}; "
                "they are for another topology"
            )
        corners = mesh.vertices[mesh.faces[self.indices] if by_face else self.indices]
        points: Floats = (corners * self.weights[..., None]).sum(1)
        return points


def _read_embedding(path: PathLike) -> Any:
    suffix = Path(path).suffix.lower()
    pickled = suffix == ".pkl"
    if suffix == ".npy":
        with Path(path).open("rb") as file:
            pickled = read_header(file)[2].hasobject
    if not pickled and suffix != ".npz":
        return _read_numbers(path, (1, 4, 6))
    arrays = read_pickled_arrays(path) if pickled else read_npz(path)
    for faces, weights in _FACE_AND_WEIGHT_KEYS:
        if faces in arrays and weights in arrays:
            return np.column_stack([np.ravel(arrays[faces]), np.reshape(arrays[weights], (-1, 3))])
    choices = ", or ".join(" and ".join(pair) for pair in _FACE_AND_WEIGHT_KEYS)
    raise ValueError(f"it must hold the arrays {choices}")


def embedding(source: Any) -> Embedding:
    """Return landmarks on a topology, from an array or a file.

    Each landmark is a vertex index; or a face index and three weights; or three vertex indices and
    three weights. An .npz, or a pickle such as FLAME's, holds face indices and weights by name.
    """
    if isinstance(source, Embedding):
        return source
    if is_path(source):
        with reading(source):
            return embedding(_read_embedding(source))
    rows = as_floats(source, "landmark indices").squeeze()
    if rows.ndim == 1:
        rows = np.column_stack([rows, rows, rows, np.broadcast_to([1, 0, 0], (len(rows), 3))])
    if rows.ndim != 2 or rows.shape[1] not in (4, 6) or len(rows) < 3:
        raise ValueError(
            "give three or more landmarks, each as a vertex index, a face index and three weights, "
            f"or three vertex indices and three weights; got shape {rows.shape}"
        )
    indices, weights = as_indices(rows[:, :-3].squeeze(), "landmark indices"), rows[:, -3:]
    if indices.min() < 0 or not np.all(np.abs(weights.sum(1) - 1) < 1e-3):
        raise ValueError("landmark indices must be 0 or more, and each row's weights must sum to 1")
    return Embedding(indices, weights)
