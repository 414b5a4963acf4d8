"""Where a run keeps its per-vertex arrays, so that memory never holds them all."""

from __future__ import annotations

import io
import re
import tempfile
import threading
import weakref
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from headcore.io.files import FileError, writing
from headcore.io.numpy_files import read_npy

ARRAY_FILE = re.compile(r"arrays/[0-9a-f]+\.\w+\.npy")

# The names of the arrays measured from each side start with its prefix.
SCAN, MESH = "", "mesh_"


def counted_sides(direction: str) -> list[str]:
    """Return the sides whose distances make up the statistics."""
    return {"scan-to-mesh": [SCAN], "mesh-to-scan": [MESH], "both": [SCAN, MESH]}[direction]


def in_region(values: NDArray[Any], regions: NDArray[Any], bit: int) -> NDArray[Any]:
    """Return the values of the points that a "regions" array puts in the region of that number."""
    return values.compress(regions & regions.dtype.type(1 << bit))


class Store(Protocol):
    """Arrays by a reference that matches ARRAY_FILE."""

    def put(self, reference: str, array: NDArray[Any]) -> None: ...
    def get(self, reference: str) -> NDArray[Any]: ...


class FolderStore:
    """One .npy file per array, inside a results folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def put(self, reference: str, array: NDArray[Any]) -> None:
        (self.folder / "arrays").mkdir(exist_ok=True)
        header = io.BytesIO()
        np.lib.format.write_array_header_1_0(
            header, np.lib.format.header_data_from_array_1_0(array)
        )
        with writing(self.folder / reference) as file:  # numpy.save would hide why a write failed
            file.write(header.getvalue())
            file.write(np.ascontiguousarray(array).data)

    def get(self, reference: str) -> NDArray[Any]:
        if not ARRAY_FILE.fullmatch(reference):
            raise FileError(f"{self.folder}: '{reference}' is not one of a run's array files")
        return read_npy(f"{self.folder}/{reference}")


class SpillStore:
    """For a run with no folder: memory at first, then a temporary file that has no name."""

    MEMORY_BYTES = 2**26

    def __init__(self, arrays: dict[str, NDArray[Any]] | None = None) -> None:
        self._file = tempfile.SpooledTemporaryFile(self.MEMORY_BYTES)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._lock = threading.Lock()
        self._places: dict[str, tuple[int, int, np.dtype[Any]]] = {}
        for reference, array in (arrays or {}).items():
            self.put(reference, array)

    def put(self, reference: str, array: NDArray[Any]) -> None:
        with self._lock:
            self._places[reference] = self._file.seek(0, io.SEEK_END), array.nbytes, array.dtype
            self._file.write(array.tobytes())

    def get(self, reference: str) -> NDArray[Any]:
        start, size, dtype = self._places[reference]
        with self._lock:
            self._file.seek(start)
            return np.frombuffer(self._file.read(size), dtype)

    def __reduce__(self) -> tuple[Any, ...]:
        return SpillStore, ({reference: self.get(reference) for reference in self._places},)
