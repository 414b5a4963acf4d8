"""Head poses, as their files hold them."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from headcore.arrays import Floats, as_floats
from headcore.io import records as sets
from headcore.io.files import PathLike, is_path, read_text, reading
from headcore.io.matlab import angles_of_pose_para, read_matrices
from headcore.io.number_rows import MAX_BYTES, parse_rows
from headcore.io.numpy_files import npz_headers, read_npy, read_npz
from headcore.io.records import Records
from headcore.io.tables import NoHeaderError, column_name, read_table

_ANGLES = ("yaw", "pitch", "roll")
_UNITS = {"deg": "degrees", "°": "degrees", "rad": "radians"}
_SIDE_WORDS = {word: side for side, words in sets.USUAL_ARRAYS.items() for word in words}


class Poses(NamedTuple):
    """Poses, with what their source says about them. None stands for what it does not say."""

    records: Records
    """Angles of shape (n, 3), or matrices of shape (n, 3, 3)."""
    named: bool = False
    """Whether the columns are known to be yaw, pitch and roll."""
    frame: str | None = None
    unit: str | None = None


def _words(name: str) -> list[str]:
    return re.findall(r"[a-z]+|°", name)


def _angle_columns(names: list[str], side: str) -> list[str]:
    """Return the headings of yaw, pitch and roll, such as "yaw (rad)" or "pred_yaw"; or none."""
    found = []
    for angle in _ANGLES:
        having = [name for name in names if {*_ANGLES} & {*_words(name)} == {angle}]
        ours = [name for name in having if side in map(_SIDE_WORDS.get, _words(name))]
        choice = ours or ([angle] if angle in having else having)
        if len(choice) > 1:
            raise ValueError(f"the {angle} could be any of {', '.join(choice)}; keep one")
        found += choice
    return found if len(found) == 3 else []


def _named(records: Records, headings: list[str]) -> Poses:
    units = {next((_UNITS[w[:3]] for w in _words(h) if w[:3] in _UNITS), None) for h in headings}
    if len(units) > 1:
        raise ValueError(f"the columns {', '.join(headings)} are not in one unit")
    return Poses(records, named=True, unit=units.pop())


def _as_poses(values: Any, side: str) -> Floats:
    poses = as_floats(values, f"the {side}")
    poses = poses[None] if poses.shape == (3,) else poses
    if not _fits(poses.shape) or not len(poses):
        raise ValueError(f"the {side} must have shape (n, 3) or (n, 3, 3), got {poses.shape}")
    return poses if poses.ndim == 2 else poses[:, :3, :3]


def _fits(shape: tuple[int, ...]) -> bool:
    return shape[1:] in ((3,), (3, 3), (3, 4), (4, 4))


def _read_text(path: PathLike, side: str) -> Poses:
    try:
        table = read_table(
            path,
            lambda names: bool(_angle_columns(names, side)),
            "the angles",
            index=sets.INDEX_COLUMN,
        )
    except NoHeaderError:
        (values, headings), texts = parse_rows(read_text(path, MAX_BYTES))
        names = texts[0] if texts else None
        if names is None and values.shape[1] == 4 and np.all(values[:, 0] == values[:, 0].round()):
            names, values = [f"{value:.0f}" for value in values[:, 0]], values[:, 1:]
        if values.shape[1] != 3 or {*_ANGLES} & {*headings}:
            raise ValueError(
                "it needs a header row that names yaw, pitch and roll, or three numbers a row"
            ) from None
        return Poses(Records(values, names))
    headings = _angle_columns(list(table.columns), side)
    return _named(sets.table_records(path, table, headings), headings)


def _from_columns(given: Mapping[str, Any], side: str) -> Poses | None:
    columns = {column_name(str(name)): np.asarray(column) for name, column in given.items()}
    headings = _angle_columns(list(columns), side)
    if not headings:
        return None
    if len({column.shape for column in columns.values()}) > 1 or not columns[headings[0]].size:
        raise ValueError(f"the columns of the {side} must be of one length, and not empty")
    values = np.column_stack([as_floats(columns.pop(name), name) for name in headings])
    return _named(sets.with_ids(_as_poses(values, side), columns), headings)


def _read_npz(path: PathLike, side: str, array: str | None) -> Poses:
    lists = {name: h.shape for name, h in npz_headers(path).items() if len(h.shape) == 1}
    headings = [] if array else _angle_columns(list(map(column_name, lists)), side)
    if headings:
        shape = next(shape for name, shape in lists.items() if column_name(name) == headings[0])
        poses = _from_columns(read_npz(path, [n for n in lists if lists[n] == shape]), side)
        assert poses
        return poses
    records = sets.npz_records(path, side, array, _fits)
    records.values = _as_poses(records.values, side)
    return Poses(records)


def _numbers(path: Path, counts: range) -> Floats:
    with reading(path):
        numbers = np.array(read_text(path, 2**20).replace(",", ".").split(), float)
        if len(numbers) not in counts:
            raise ValueError(f"it has {len(numbers)} numbers, which is not BIWI's layout")
        return numbers


def _read_biwi(files: dict[str, Path], rgb_camera: bool) -> Poses:
    @cache
    def calibration(folder: Path) -> Floats:
        # Counted from the end, since the number of distortion terms before it varies.
        return _numbers(folder / "rgb.cal", range(23, 32))[-14:-5].reshape(3, 3)

    def read(path: Path) -> Floats:
        pose = _numbers(path, range(12, 13))[:9].reshape(3, 3)
        return calibration(path.parent) @ pose if rgb_camera else pose

    named = {f"{path.parent.name}/{name.rpartition('/')[2]}": path for name, path in files.items()}
    records = sets.file_records(named if len(named) == len(files) else files, read)
    records.columns["sequence"] = [path.parent.name for path in files.values()]
    return Poses(records, named=True, frame="opencv")


def _read_mat(path: Path) -> Floats:
    return angles_of_pose_para(path, read_matrices(path, ["Pose_Para"])[0])


def _data_set_files(path: Path, ending: str) -> dict[str, Path]:
    if path.is_dir():
        return sets.files_under(path, (ending,))
    return {path.name[: -len(ending)]: path} if path.name.lower().endswith(ending) else {}


def read_poses(source: Any, side: str, array: str | None = None, rgb_camera: bool = False) -> Poses:
    """Read the "truth" or the "prediction" from a file, a folder, an array or a mapping.

    `array` chooses within an .npz file. `rgb_camera` applies a BIWI folder's calibration.
    """
    path = Path(source).absolute() if is_path(source) else None
    suffix = path.suffix.lower() if path else ""
    biwi = _data_set_files(path, "_pose.txt") if path else {}
    if biwi and path and (path.is_dir() or path.name.lower().startswith("frame_")):
        return _read_biwi(biwi, rgb_camera)
    if rgb_camera:
        raise ValueError("the colour camera can be chosen only where the truth is a BIWI folder")
    if path is None:
        if not hasattr(source, "items"):
            return Poses(Records(_as_poses(source, side)))
        by_id = dict(source.items())
        return _from_columns(by_id, side) or Poses(
            Records(_as_poses(list(by_id.values()), side), sets.as_texts(by_id))
        )
    if files := _data_set_files(path, ".mat"):
        return Poses(sets.file_records(files, _read_mat), True, "aflw", "degrees")
    with reading(source):
        if path.is_dir():
            raise ValueError("it has neither AFLW2000's .mat files nor BIWI's *_pose.txt")
        if suffix == ".npz":
            return _read_npz(source, side, array)
        if suffix == ".npy":
            return Poses(Records(_as_poses(read_npy(source), side)))
        return _read_text(source, side)
