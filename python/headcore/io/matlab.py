"""The MATLAB files of AFLW2000-3D and 300W-LP."""

from __future__ import annotations

import io
import struct
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from headcore.arrays import Floats, as_floats
from headcore.io.files import PathLike, check_size, reading

MAX_BYTES = 2**26

_HEADER, _COMPRESSED = 128, 15


class MissingExtraError(OSError):
    """SciPy is not installed. Unlike a ValueError, it stops the run and not just one item."""


def _check_inflated_size(content: bytes) -> None:
    order = {b"IM": "<", b"MI": ">"}.get(content[_HEADER - 2 : _HEADER])
    # SciPy takes a zero among the first four bytes for version 4, and 0x0200 is 7.3.
    if (
        order is None
        or 0 in content[:4]
        or struct.unpack_from(f"{order}H", content, _HEADER - 4) != (0x0100,)
    ):
        raise ValueError("it is not a MATLAB file of version 5 to 7; save it with -v7")
    position, room = _HEADER, MAX_BYTES
    while position + 8 <= len(content):
        kind, size = struct.unpack_from(f"{order}II", content, position)
        position += 8 + size
        if kind == _COMPRESSED:
            room -= len(zlib.decompressobj().decompress(content[position - size : position], room))
            if room <= 0:
                raise ValueError(f"it inflates past the limit of {MAX_BYTES >> 20} MiB")


def read_matrices(path: PathLike, names: list[str]) -> list[Floats]:
    """Read numeric variables, all of which the file must have."""
    try:
        from scipy.io import matlab
    except ImportError:
        raise MissingExtraError(
            ".mat files need headcore's 'mat' extra: pip install scipy"
        ) from None
    with reading(path):
        check_size(path, MAX_BYTES)
        content = Path(path).read_bytes()
        stream: Any = io.BytesIO(content)
        try:
            _check_inflated_size(content)
            # Cells and structures, which can nest without end, are never opened.
            listed = matlab.whosmat(stream)
            for name in names:
                if [kind for n, _, kind in listed if n == name] not in (["double"], ["single"]):
                    raise ValueError(f"it has no numeric variable {name}")
            variables = matlab.loadmat(stream, variable_names=names)
        except (matlab.MatReadError, zlib.error, TypeError, LookupError, MemoryError) as error:
            raise ValueError(f"it is not a sound MATLAB file ({error})") from None
        return [as_floats(variables[name], name) for name in names]


def angles_of_pose_para(path: PathLike, pose: Floats) -> Floats:
    """Return yaw, pitch and roll in degrees from a file's `Pose_Para`."""
    if pose.size < 3:
        raise ValueError(f"{path}: Pose_Para must start with pitch, yaw and roll")
    return np.degrees(pose.ravel()[[1, 0, 2]])
