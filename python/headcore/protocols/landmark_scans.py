"""Finding the scan that each set of landmarks belongs to."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from headcore.io.files import PathLike
from headcore.io.meshes import MESH_SUFFIXES, read_mesh
from headcore.io.records import Records, files_under
from headcore.mesh import Mesh
from headcore.protocols.pairing import rows_by_name


def scans_of(shapes: Records, source: PathLike) -> Mesh | Iterator[Mesh]:
    """Return one scan for all shapes, or a folder's scans: by name, or else in their order."""
    if not Path(source).is_dir():
        return read_mesh(source)
    files = files_under(source, MESH_SUFFIXES)
    paths = list(files.values())
    if shapes.names and files:
        rows = rows_by_name(shapes.names, list(files), "the folder of scans").tolist()
        if -1 in rows:
            raise ValueError(f"{source} has no scan called {shapes.names[rows.index(-1)]!r}")
        paths = [paths[row] for row in rows]
    if len(paths) != len(shapes.values):
        raise ValueError(
            f"there are {len(shapes.values)} shapes but {len(paths)} scans in {source}"
        )
    return map(read_mesh, paths)
