"""NumPy's .npy and .npz files, without pickle and without trusting their headers."""

from __future__ import annotations

import io
import math
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from tokenize import TokenError
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from headcore.io.files import PathLike, reading

MAX_INFLATED_BYTES = 2**32


class Header(NamedTuple):
    """What a .npy file says of its array."""

    shape: tuple[int, ...]
    fortran: bool
    dtype: np.dtype[Any]


@lru_cache(64)
def _parsed(header: bytes, is_first_version: bool) -> Header:
    """Cached, as a run's many arrays share few headers and parsing one is slower than the read."""
    read = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
    return Header(*read(io.BytesIO(header)))


def read_header(file: IO[bytes]) -> Header:
    """Read a .npy header: the shape, whether it is in Fortran order, and the dtype."""
    try:
        first = npy.read_magic(file) == (1, 0)
        length = file.read(2 if first else 4)
        return _parsed(length + file.read(min(int.from_bytes(length, "little"), 2**16)), first)
    except (ValueError, TypeError, SyntaxError, TokenError) as error:
        raise ValueError(f"it is not a .npy file as numpy.save writes one ({error})") from None


def checked_header(file: IO[bytes], size: int) -> Header:
    """Read the header of a .npy file of `size` bytes, and make sure that its array can be read."""
    shape, _, dtype = header = read_header(file)
    if dtype.hasobject:
        raise ValueError("it holds pickled objects, which are never loaded; save a plain array")
    fits = math.prod(shape) * dtype.itemsize <= size - file.tell()
    if not fits or min(shape, default=0) < 0 or not dtype.itemsize:
        raise ValueError(f"it is truncated: its header promises shape {shape} of {dtype}")
    return header


def _read_array(file: IO[bytes], size: int) -> NDArray[Any]:
    shape, fortran, dtype = checked_header(file, size)
    content = file.read(math.prod(shape) * dtype.itemsize)
    return np.frombuffer(content, dtype).reshape(shape, order="F" if fortran else "C")


def read_npy(path: PathLike) -> NDArray[Any]:
    """Read a .npy file as a read-only array."""
    with reading(path), open(path, "rb") as file:  # noqa: PTH123
        return _read_array(file, os.fstat(file.fileno()).st_size)


@contextmanager
def open_zip(path: PathLike) -> Iterator[zipfile.ZipFile]:
    """Open a ZIP archive whose members inflate to no more than the limit."""
    with reading(path):
        try:
            with zipfile.ZipFile(path) as archive:
                inflated = sum(member.file_size for member in archive.infolist())
                # Real coordinates shrink a few times at most; only filler shrinks a hundredfold.
                if inflated > min(MAX_INFLATED_BYTES, max(2**28, 100 * Path(path).stat().st_size)):
                    raise ValueError(
                        f"it inflates to {inflated >> 20} MiB, past the limit of 4 GiB, or of 100 "
                        "times its size above 256 MiB; save it as .npy"
                    )
                yield archive
        except (
            zipfile.BadZipFile,
            zlib.error,
            EOFError,
            NotImplementedError,
            RuntimeError,
        ) as error:
            raise ValueError(f"it is not a sound ZIP archive ({error})") from None


def read_npz(path: PathLike, names: list[str] | None = None) -> dict[str, NDArray[Any]]:
    """Read the arrays of an .npz file as read-only arrays: all, or those of `names` that it has."""
    arrays = {}
    with open_zip(path) as archive:
        for member in archive.infolist():
            name = member.filename.removesuffix(".npy")
            if names is None or name in names:
                with archive.open(member) as file:
                    arrays[name] = _read_array(file, member.file_size)
    return arrays


def npz_headers(path: PathLike) -> dict[str, Header]:
    """Return the header of each array in an .npz file, without reading the arrays."""
    headers = {}
    with open_zip(path) as archive:
        for member in archive.namelist():
            if member.endswith(".npy"):
                with archive.open(member) as file:
                    headers[member.removesuffix(".npy")] = read_header(file)
    return headers
