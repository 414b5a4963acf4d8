"""Sequences of meshes with one topology, read a few frames at a time."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from fnmatch import fnmatchcase
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from headcore.arrays import as_numbers
from headcore.io.files import is_path, reading
from headcore.io.meshes import MESH_SUFFIXES, read_mesh
from headcore.io.numpy_files import checked_header, npz_headers, open_zip, read_npz
from headcore.io.records import USUAL_ARRAYS, files_under


class Frames(NamedTuple):
    """Where one sequence is."""

    source: Any
    """An array, or the path of a .npy file, an .npz file or a folder of meshes."""
    member: str | None = None
    """The array within an .npz file."""


class OpenFrames(NamedTuple):
    """A sequence that is being read."""

    length: int
    vertices: int
    read: Any
    """Takes a first frame and a count, in rising order, and returns (count, vertices, 3)."""
    numbers: list[int] | None = None
    """Each frame's number, if it is a file with one in its name."""


def _is_sequence(shape: tuple[int, ...]) -> bool:
    flat = len(shape) == 2 and shape[1] > 3 and shape[1] % 3 == 0
    return flat or (len(shape) == 3 and shape[2] == 3 and shape[1] > 0)


def _sizes(shape: tuple[int, ...], dtype: np.dtype[Any]) -> tuple[int, int]:
    own = shape[1:] if shape[:1] == (1,) and not _is_sequence(shape) else shape  # a batch of one
    if not _is_sequence(own) or dtype.kind not in "fiu":
        raise ValueError(
            "a sequence must be numbers of shape (frames, vertices, 3) or (frames, vertices * 3), "
            f"got {dtype} of shape {shape}"
        )
    return own[0], math.prod(own[1:]) // 3


def _in_memory(values: Any) -> OpenFrames:
    array = as_numbers(values, "a sequence")
    length, vertices = _sizes(array.shape, array.dtype)
    array = array if _is_sequence(array.shape) else array[0]
    return OpenFrames(
        length, vertices, lambda first, count: array[first : first + count].reshape(count, -1, 3)
    )


def _frame_numbers(paths: list[Path]) -> list[int] | None:
    """Return the number in each name, if the names differ in just one number."""
    found = [tuple(map(int, re.findall(r"[0-9]+", path.stem))) for path in paths]
    if len(set(map(len, found))) > 1:
        return None
    varying = [list(column) for column in zip(*found, strict=True) if len(set(column)) > 1]
    return varying[0] if len(varying) == 1 and len(set(varying[0])) == len(paths) else None


def _from_meshes(folder: str) -> OpenFrames:
    paths = [path for name, path in files_under(folder, MESH_SUFFIXES).items() if "/" not in name]
    if not paths:
        raise ValueError(f"{folder} has no .obj or .ply files")
    vertices = len(read_mesh(paths[0]).vertices)

    def frame(path: Path) -> NDArray[Any]:
        points = read_mesh(path).vertices
        if len(points) != vertices:
            raise ValueError(f"{path} has {len(points)} vertices, and the first frame {vertices}")
        return points

    def read(first: int, count: int) -> NDArray[Any]:
        return np.stack([*map(frame, paths[first : first + count])])

    return OpenFrames(len(paths), vertices, read, _frame_numbers(paths))


def _from_stream(file: IO[bytes], size: int, frames: Frames) -> OpenFrames:
    shape, fortran, dtype = checked_header(file, size)
    length, vertices = _sizes(shape, dtype)
    if fortran and frames.member:  # its frames are not consecutive
        return _in_memory(read_npz(frames.source, [frames.member])[frames.member])
    if fortran:
        return _in_memory(np.memmap(frames.source, dtype, "r", file.tell(), shape, "F"))

    def read(_: int, count: int) -> NDArray[Any]:
        content = file.read(count * vertices * 3 * dtype.itemsize)
        return np.frombuffer(content, dtype).reshape(count, vertices, 3)

    return OpenFrames(length, vertices, read)


@contextmanager
def open_frames(frames: Frames) -> Iterator[OpenFrames]:
    """Open a sequence for one pass from its first frame."""
    source, member = frames
    if not is_path(source):
        yield _in_memory(source)
    elif Path(source).is_dir():
        yield _from_meshes(source)
    else:
        with ExitStack() as stack, reading(source):
            if member is None:
                file: IO[bytes] = stack.enter_context(Path(source).open("rb"))
                size = Path(source).stat().st_size
            else:
                with open_zip(source) as archive:  # an open member outlives its archive
                    file = stack.enter_context(archive.open(f"{member}.npy"))
                    size = archive.getinfo(f"{member}.npy").file_size
            opened = _from_stream(file, size, frames)
            held = stack.pop_all()
        with held:
            yield opened


def _in_npz(path: str, side: str, pattern: str | None) -> dict[str, Frames]:
    """Return the sequences of an .npz file, named by what the pattern's star stands for."""
    names = [name for name, header in npz_headers(path).items() if _is_sequence(header.shape)]
    usual = [each for word in USUAL_ARRAYS[side] for each in (word, f"{word}_*")]
    for choice in [pattern] if pattern else [*usual, "*"]:
        start, _, end = choice.partition("*")
        chosen = [name for name in names if fnmatchcase(name, choice)]
        if chosen:
            return {
                name.removeprefix(start).removesuffix(end) or Path(path).stem: Frames(path, name)
                for name in chosen
            }
    listed = ", ".join(names) or "none"
    raise ValueError(f"{path}: choose its sequences with --{side}-array; it holds {listed}")


def find_sequences(source: Any, side: str, pattern: str | None = None) -> dict[str, Frames]:
    """Return the sequences of the "truth" or the "prediction" by name, without reading them."""
    if isinstance(source, Mapping):
        return {
            str(name): Frames(str(Path(each).absolute()) if is_path(each) else each)
            for name, each in source.items()
        }
    if not is_path(source):
        several = len(source) and (np.ndim(source[0]) == 3 or _is_sequence(np.shape(source[0])))
        return {str(row): Frames(each) for row, each in enumerate(source if several else [source])}
    path = Path(source).absolute()
    if not path.is_dir():
        if path.suffix.lower() == ".npz":
            return _in_npz(str(path), side, pattern)
        if path.suffix.lower() != ".npy" or not path.exists():
            raise ValueError(f"{source} is not a .npy file, an .npz file or a folder")
        return {path.stem: Frames(str(path))}
    found = {}
    for name, file in files_under(path, (".npy", ".npz")).items():
        if file.suffix.lower() == ".npy":
            found[name] = Frames(str(file))
            continue
        within = _in_npz(str(file), side, pattern)
        found |= {name if len(within) == 1 else f"{name}/{k}": v for k, v in within.items()}
    if not found:
        for name, file in files_under(path, MESH_SUFFIXES).items():
            found[name.rpartition("/")[0] or path.name] = Frames(str(file.parent))
    if not found:
        raise ValueError(f"{source} has no .npy, .npz, .obj or .ply files")
    return found
