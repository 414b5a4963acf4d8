"""OBJ and PLY files."""

from __future__ import annotations

from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import ArrayLike

from headcore import _core
from headcore.arrays import Floats, as_floats, as_numbers
from headcore.io.files import FileError, PathLike, writing
from headcore.mesh import Mesh

MESH_SUFFIXES = (".obj", ".ply")
_ROWS_AT_A_TIME = 16384  # few enough to stay in the cache


def read_mesh(path: PathLike, *, uvs: bool = False) -> Mesh:
    """Read an OBJ or PLY file, keeping its vertices in their order and cutting polygons into fans.

    With `uvs`, an OBJ's texture coordinates are read into ``mesh.uvs`` and ``mesh.uv_faces``.

    Raises
    ------
    FileError
        A ValueError that names the file, the line if there is one, and the cause.
    """
    try:
        arrays: Any = _core.read_mesh(path, uvs)
    except ValueError as error:
        raise FileError(f"{path}: {error}") from None
    mesh = Mesh._unchecked(arrays[0], arrays[1])
    if uvs and len(arrays[2]):
        mesh.uvs, mesh.uv_faces = arrays[2:]
    return mesh


def write_rows(
    file: BinaryIO, rows: ArrayLike, prefix: str = "", whole_columns: int = 0, line_end: str = "\n"
) -> None:
    """Write a line per row: integers first, then floats in their shortest exact form."""
    table = as_floats(rows, "rows")
    for start in range(0, len(table), _ROWS_AT_A_TIME):
        part = table[start : start + _ROWS_AT_A_TIME]
        file.write(_core.format_rows(part, table.shape[1], whole_columns, prefix, line_end))


def write_mesh(
    path: PathLike,
    mesh: Mesh,
    *,
    colours: ArrayLike | None = None,
    quality: ArrayLike | None = None,
) -> None:
    """Write an OBJ or a binary PLY file, by the extension. Coordinates read back to the bit.

    `colours` gives each vertex its red, green and blue, as integers from 0 to 255. `quality`, for
    PLY only, gives each a number that MeshLab can show and filter by.
    """
    suffix = Path(path).suffix.lower()
    if suffix not in MESH_SUFFIXES:
        raise ValueError(f"{path}: a mesh file must end in .obj or .ply")
    rgb = None if colours is None else as_numbers(colours, "colours")
    if rgb is not None and (rgb.shape != mesh.vertices.shape or np.any(rgb != rgb.astype("u1"))):
        raise ValueError("colours must hold three integers from 0 to 255 per vertex")
    numbers = None if quality is None else as_floats(quality, "quality")
    if numbers is not None and (suffix != ".ply" or numbers.shape != mesh.vertices.shape[:1]):
        raise ValueError("quality needs a PLY file, and one number per vertex")
    with writing(path) as file:
        if suffix == ".ply":
            _write_ply(file, mesh, rgb, numbers)
        else:
            vertices = mesh.vertices if rgb is None else np.hstack([mesh.vertices, rgb / 255])
            write_rows(file, vertices, "v ")
            write_rows(file, mesh.faces + 1, "f ", whole_columns=3)


def _write_ply(file: BinaryIO, mesh: Mesh, rgb: Any, quality: Floats | None) -> None:
    columns: list[tuple[str, str, tuple[str, ...], Any]] = [
        ("double", "<f8", ("x", "y", "z"), mesh.vertices)
    ]
    columns += [] if rgb is None else [("uchar", "u1", ("red", "green", "blue"), rgb)]
    columns += [] if quality is None else [("float", "<f4", ("quality",), quality[:, None])]
    header = [
        "ply",
        "format binary_little_endian 1.0",
        f"element vertex {len(mesh.vertices)}",
        *(f"property {kind} {name}" for kind, _, names, _ in columns for name in names),
        f"element face {len(mesh.faces)}",
        "property list uchar int vertex_indices",
        "end_header\n",
    ]
    parts = [np.ascontiguousarray(values, code).view("u1") for _, code, _, values in columns]
    vertices = np.hstack(parts) if len(parts) > 1 else parts[0]
    file.write("\n".join(header).encode())
    file.write(vertices.ravel().data)
    records = np.empty((_ROWS_AT_A_TIME, 13), np.uint8)  # a count, then three indices
    records[:, 0] = 3
    for start in range(0, len(mesh.faces), _ROWS_AT_A_TIME):
        part = mesh.faces[start : start + _ROWS_AT_A_TIME]
        corners = records[: len(part), 1:].view("<i4")
        for corner in range(3):
            corners[:, corner] = part[:, corner]
        file.write(records[: len(part)].data)
