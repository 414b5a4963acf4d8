"""The landmarks of many items: a folder of files, one array, or one table."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from headcore.arrays import Floats, as_numbers
from headcore.io import records as sets
from headcore.io.files import PathLike, is_path, read_text, reading, writing
from headcore.io.landmarks import LANDMARK_SUFFIXES, as_landmarks, pixel_origin, read_points
from headcore.io.matlab import angles_of_pose_para, read_matrices
from headcore.io.meshes import write_rows
from headcore.io.number_rows import MAX_BYTES, parse_rows, without_row_numbers
from headcore.io.numpy_files import read_npy
from headcore.io.records import Records
from headcore.io.tables import NoHeaderError, read_table
from headcore.metrics.schemes import SCHEMES

_COORDINATE = re.compile(r"([xyz])_?(\d{1,6})|[a-z]*_?(\d{1,6})_?([xyz])")
_FEWEST_IN_OUTLINES = 20  # points; fewer need not follow one another along the face
_POINT_COLUMNS = ("point", "landmark", "index", "point_id", "landmark_id")


class LandmarkSets(NamedTuple):
    """Landmarks as their files give them, x first."""

    records: Records
    """Of shape (items, points, 2 or 3)."""
    origins: Floats | None = None
    """Each item's number for the first pixel, NaN if unstated; None if no item states one."""
    single: bool = False
    """Whether the source is one set of points, not a batch."""


def _fits(shape: tuple[int, ...]) -> bool:
    return len(shape) in (2, 3) and bool({2, 3} & {*shape[-2:]}) and 0 not in shape


def _as_batch(records: Records, name: str) -> LandmarkSets:
    values = as_numbers(records.values, name)
    if not _fits(values.shape):
        raise ValueError(
            f"{name} must have shape (items, points, 2 or 3), (items, 2 or 3, points), or that of "
            f"one item; got {values.shape}"
        )
    if values.ndim == 2:
        return LandmarkSets(Records(as_landmarks(values)[None], array=records.array), single=True)
    records.values = values if values.shape[2] in (2, 3) else values.swapaxes(1, 2)
    return LandmarkSets(records)


def _wide_columns(names: Iterable[str]) -> list[list[str]]:
    """Return the headings x0, y0, x1, y1 and so on as a list for each point, in order."""
    points: dict[int, dict[str, str]] = {}
    for name in names:
        if match := _COORDINATE.fullmatch(name):
            points.setdefault(int(match[2] or match[3]), {})[match[1] or match[4]] = name
    if len(points) < 2 or {"".join(sorted(p)) for p in points.values()} not in ({"xy"}, {"xyz"}):
        return []
    return [[name for _, name in sorted(point.items())] for _, point in sorted(points.items())]


def _is_header(names: list[str]) -> bool:
    return bool(_wide_columns(names)) or bool(
        {"x", "y"} <= {*names} and {*names} & {*sets.ID_COLUMNS}
    )


def _by_item(rows: Records) -> Records | None:
    """Gather a table with a row per point into items. Return None if it is one item's points."""
    by_name: dict[str, list[int]] = {}
    for row, name in enumerate(rows.names or []):
        by_name.setdefault(name, []).append(row)
    if len(by_name) in (0, len(rows.values)):
        return None
    key = next((name for name in _POINT_COLUMNS if name in rows.columns), None)
    places = rows.columns.pop(key) if key else []
    kinds = list(dict.fromkeys(places))
    kinds = sorted(kinds, key=int) if all(map(str.isdecimal, kinds)) else kinds
    place_of = {kind: place for place, kind in enumerate(kinds)}

    def points_of(own: list[int]) -> Floats:
        if fault := next((rows.faults[row] for row in own if row in rows.faults), None):
            raise ValueError(fault)
        if not key:
            return rows.values[own]
        if len({places[row] for row in own}) < len(own):
            raise ValueError(f"two of its rows have the same {key}; keep one")
        points = np.full((len(kinds), rows.values.shape[1]), np.nan)
        points[[place_of[places[row]] for row in own]] = rows.values[own]
        return points

    if len(by_name) * len(kinds) > 100 * len(places):
        raise ValueError(f"the column {key} must number the points alike in every item")
    records = sets.file_records(by_name, points_of)
    records.columns = {n: [c[own[0]] for own in by_name.values()] for n, c in rows.columns.items()}
    return records


def _as_points(rows: Floats, axes: int) -> Floats:
    """Split rows of x, y, x, y and so on into points; or rows that clearly give all x, then all y.

    Points follow outlines, so a number is nearest to the next one of its own axis. That is the
    very next in the second layout, where it is half as far off as the one `axes` places on.
    """
    sample = rows[:: len(rows) // 200 + 1]
    if rows.shape[1] >= _FEWEST_IN_OUTLINES * axes:
        with np.errstate(all="ignore"):
            steps = [np.abs(sample[:, lag:] - sample[:, :-lag]) for lag in (1, axes)]
            near, far = (np.median(np.append(each[each > 0], 0)) for each in steps)
        if near < 0.75 * far:
            return rows.reshape(len(rows), axes, -1).swapaxes(1, 2)
    return rows.reshape(len(rows), -1, axes)


def _read_table(path: PathLike) -> Records | None:
    """Read a table of several items. Return None if the file holds one item's points."""
    try:
        table = read_table(path, _is_header, "the coordinates", index=sets.INDEX_COLUMN)
    except NoHeaderError:
        (values, _), texts = parse_rows(read_text(path, MAX_BYTES))
        if values.shape[1] < 5 or not (texts or len(values) > 3):
            return None
        if not texts:
            values = without_row_numbers(values, [n * axes for n in SCHEMES for axes in (2, 3)])
        width = values.shape[1]
        axes = [axes for axes in (2, 3) if width % axes == 0]
        axes = [n for n in axes if width // n in SCHEMES] or axes
        if len(axes) != 1 or not (texts or width // axes[0] in SCHEMES):
            raise ValueError(
                f"rows of {width} numbers are ambiguous; add a header such as id,x0,y0,x1,y1"
            ) from None
        return Records(_as_points(values, axes[0]), texts[0] if texts else None)
    if points := _wide_columns(table.columns):
        records = sets.table_records(path, table, [name for point in points for name in point])
        records.values = records.values.reshape(len(table.lines), len(points), -1)
        return records
    coordinates = [axis for axis in "xyz" if axis in table.columns]
    rows = sets.table_records(path, table, coordinates)
    return _by_item(rows)


def _read_files(files: dict[str, Path], group: str | None) -> LandmarkSets:
    yaws: dict[Path, float] = {}

    def read(path: Path) -> Floats:
        if path.suffix.lower() != ".mat":
            return read_points(path, group)
        points, pose = read_matrices(path, ["pt3d_68", "Pose_Para"])
        yaws[path] = angles_of_pose_para(path, pose)[0]
        return as_landmarks(points, f"{path}: pt3d_68")

    records = sets.file_records(files, read)
    if yaws:
        records.columns["yaw"] = np.array([yaws.get(path, np.nan) for path in files.values()])
    if any("/" in name for name in files):
        records.columns["subset"] = [name.rpartition("/")[0].partition("/")[0] for name in files]
    origins = np.array([pixel_origin(path) for path in files.values()], float)
    return LandmarkSets(records, None if np.isnan(origins).all() else origins)


def read_landmark_sets(source: Any, side: str, array: str | None = None) -> LandmarkSets:
    """Read the "truth" or the "prediction" from a file, a folder, an array or a mapping by id.

    `array` chooses an array of an .npz file, or a group of .ljson files.
    """
    if isinstance(source, Mapping):
        return LandmarkSets(sets.file_records(source, as_landmarks))
    if not is_path(source):
        return _as_batch(Records(source), f"the {side}")
    path, suffix = Path(source).absolute(), Path(source).suffix.lower()
    with reading(source):
        if path.is_dir():
            files = sets.files_under(path, (*LANDMARK_SUFFIXES, ".mat"))
            if not files:
                raise ValueError(f"it has no files that end in {', '.join(LANDMARK_SUFFIXES)}")
            return _read_files(files, array)
        if suffix == ".npz":
            return _as_batch(sets.npz_records(source, side, array, _fits), "its array")
        if suffix == ".npy":
            return _as_batch(Records(read_npy(source)), "its array")
        if suffix in (".csv", ".txt", ".tsv") and (records := _read_table(source)):
            return LandmarkSets(records)
    return _read_files({path.stem: path}, array)._replace(single=True)


def read_shapes(source: PathLike, array: str | None = None) -> LandmarkSets:
    """Read sets of landmarks, every one of which must be sound."""
    found = read_landmark_sets(source, "shapes", array)
    for row, fault in found.records.faults.items():
        raise ValueError(
            f"item {found.records.names[row] if found.records.names else row}: {fault}"
        )
    return found


def check_not_an_input(out: PathLike, inputs: Iterable[PathLike]) -> None:
    """Refuse to write over one of `inputs`, or into one that is a folder."""
    target = Path(out).resolve()
    for source in map(Path, inputs):
        same = target.exists() and source.exists() and target.samefile(source)
        if same or (source.resolve() in target.parents and target.exists()):
            raise ValueError(f"{out} is one of the inputs; choose another name for the output")


def write_landmarks(path: PathLike, points: NDArray[Any], names: list[str] | None = None) -> None:
    """Write one set of points or a batch. An .npz keeps the items' names; text takes one set."""
    suffix = Path(path).suffix.lower()
    allowed = (".npy", ".npz", ".txt") if points.ndim == 2 else (".npy", ".npz")
    if suffix not in allowed:
        raise ValueError(f"{path}: these landmarks can be written as {', '.join(allowed)}")
    with writing(path) as file:
        if suffix == ".npz":
            ids: dict[str, Any] = {} if names is None else {"id": np.array(names)}
            np.savez(file, landmarks=points, **ids)
        elif suffix == ".npy":
            np.save(file, points)
        else:
            write_rows(file, points)
