"""Sets of items in one array, with their ids and labels, from tables, .npz files and folders."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from headcore.arrays import Floats
from headcore.io.files import PathLike, is_path, reading
from headcore.io.numpy_files import npz_headers, read_npz
from headcore.io.tables import Table, column_name, is_summary, read_table

ID_COLUMNS = (
    *("id", "ids", "name", "names", "image", "image_id", "image_name", "img", "img_name"),
    *("file", "filename", "file_name", "path", "image_path", "img_path", "frame", "frame_id"),
)
USUAL_ARRAYS = {
    "truth": ("gt", "truth", "ground_truth", "true", "target"),
    "prediction": ("pred", "prediction", "predictions", "preds", "predicted"),
}
INDEX_COLUMN = "unnamed"  # pandas and R write ids under an empty heading
_LABELS = {"sequence", "subject", "expression", "subset"}
_LABEL_SYNONYMS = {"seq": "sequence", "sequence_id": "sequence", "subject_id": "subject"}
_GROUPED = re.compile(r"[-+]?\d{1,3}([,.\s'])\d{3}(?!\1)[.,]\d+")  # 1,234.5 and its like
_BLANKS = {"", "na", "n/a", "#n/a", "null", "none", "-"}


@dataclass
class Records:
    """One side of a comparison: an array with a row per item, and what is known of each row."""

    values: NDArray[Any]
    names: list[str] | None = None
    """None if the rows are known by position alone."""
    columns: dict[str, Any] = field(default_factory=dict)
    """Whatever else each row has, by `column_name`: lists of text, or arrays."""
    faults: dict[int, str] = field(default_factory=dict)
    """Why a row could not be read."""
    paths: list[str] | None = None
    """Each row's file, where each has its own."""
    array: str | None = None
    """The name of the array in an .npz file."""

    def labels(self, least_repeats: int = 2) -> dict[str, list[str]]:
        """Return the columns to group by: the usual ones, and any others whose values repeat."""
        labels = {}
        for name, column in self.columns.items():
            usual = _LABEL_SYNONYMS.get(name, name) in _LABELS
            if usual or not isinstance(column, np.ndarray) or column.dtype.kind != "f":
                texts = as_texts(column)
                tidy = {text: " ".join(text.split()) for text in set(texts)}
                values = set(tidy.values()) - {""}
                measured = any(re.fullmatch(r"[-+]?\d*[.,]\d+(e.+)?", text) for text in values)
                if values and (
                    usual or (len(values) * least_repeats <= len(texts) and not measured)
                ):
                    labels[_LABEL_SYNONYMS.get(name, name)] = [tidy[text] for text in texts]
        return labels


def as_texts(column: Any) -> list[str]:
    """Return a column of names, bytes or numbers as text."""
    cells = column.tolist() if hasattr(column, "tolist") else column
    return [cell.decode() if isinstance(cell, bytes) else str(cell) for cell in cells]


def _number(cell: str, has_points: bool) -> float:
    text = cell.replace("\u2212", "-").rstrip("°")
    if text.casefold() in _BLANKS:
        return np.nan
    if grouped := _GROUPED.fullmatch(text):
        return float(text.replace(grouped[1], "").replace(",", "."))
    return float(text if has_points else text.replace(",", "."))  # beside 1.5, 1,234 is in doubt


def table_numbers(table: Table, names: Sequence[str]) -> tuple[Floats, dict[int, str]]:
    """Return some columns as numbers, NaN where blank, and the rows that hold something else."""
    values, faults = np.full((len(table.lines), len(names)), np.nan), {}
    for position, name in enumerate(names):
        cells = table.columns[name]
        try:
            values[:, position] = list(map(float, cells))
        except ValueError:
            has_points = any("." in cell for cell in cells)
            for row, cell in enumerate(cells):
                try:
                    values[row, position] = _number(cell, has_points)
                except ValueError:
                    faults[row] = f"line {table.lines[row]}: {name} is {cell[:40]!r}, not a number"
    return values, faults


def with_ids(values: NDArray[Any], columns: dict[str, Any]) -> Records:
    """Return records whose names come from the id column, if there is one."""
    key = next((name for name in ID_COLUMNS if name in columns), None)
    if key is None:
        # An id under some other heading must not be passed over: rows would pair by position.
        texts = (n for n, c in columns.items() if n not in _LABELS and isinstance(c[0], str))
        unique = [name for name in texts if _are_ids(columns[name])]
        key = min(unique, key=lambda name: columns[name][0].isdecimal(), default=None)
    if key is None:
        return Records(values, None, columns)
    names = as_texts(columns[key])
    records = Records(values, names, {name: c for name, c in columns.items() if name != key})
    if key.startswith("frame") or len(set(names)) < len(names):  # counted afresh in each group
        labels = records.labels()
        for label in ("sequence", "subject", "subset"):
            if label in labels:
                records.names = [f"{a}/{b}" for a, b in zip(labels[label], names, strict=True)]
                break
    return records


def _are_ids(cells: Sequence[str]) -> bool:
    return (
        len(set(cells)) == len(cells)
        and all(cells)
        and not re.fullmatch(r"[-+]?\d*[.,]\d.*", cells[0])
    )


def table_records(path: PathLike, table: Table, names: Sequence[str]) -> Records:
    """Return a table's rows, with the columns `names` as their values."""
    with reading(path):
        if not table.lines:
            raise ValueError("it has no rows under its header")
        if len(table.lines) > 1 and is_summary(next(iter(table.columns.values()))[-1]):
            table = Table({name: c[:-1] for name, c in table.columns.items()}, table.lines[:-1])
        values, faults = table_numbers(table, names)
        records = with_ids(values, {n: c for n, c in table.columns.items() if n not in names})
        if records.names and "" in records.names:
            raise ValueError(f"line {table.lines[records.names.index('')]}: the row has no id")
    records.faults = {row: f"{path}: {fault}" for row, fault in faults.items()}
    return records


def read_columns(source: Any, count: int) -> Records:
    """Return more columns for `count` items, from a table with ids or a mapping by name."""
    if is_path(source):
        table = read_table(
            source,
            lambda names: len(names) > 1 and bool({*names} & {*ID_COLUMNS}),
            "id and a label",
        )
        return table_records(source, table, [])
    if not isinstance(source, Mapping) or any(len(each) != count for each in source.values()):
        raise ValueError(f"labels must map each label's name to {count} values, one per true item")
    return Records(np.empty((count, 0)), None, {name: as_texts(c) for name, c in source.items()})


def _array_flag(side: str) -> str:
    return f"--{side}-array" if side in USUAL_ARRAYS else "--array"


def npz_records(
    path: PathLike, side: str, array: str | None, fits: Callable[[tuple[int, ...]], bool]
) -> Records:
    """Read the chosen array of an .npz file, or the only one that `fits`, with ids and labels."""
    headers = npz_headers(path)
    with reading(path):
        if array is None:
            fitting = [n for n, h in headers.items() if h.dtype.kind in "fiu" and fits(h.shape)]
            usual = [name for name in fitting if column_name(name) in USUAL_ARRAYS.get(side, ())]
            array = (usual or fitting)[0] if len(usual or fitting) == 1 else None
        if array is None or array not in headers or not fits(headers[array].shape):
            listed = ", ".join(f"{name} {header.shape}" for name, header in headers.items())
            raise ValueError(f"choose a fitting array with {_array_flag(side)}; it holds {listed}")
    beside = [
        name
        for name, (shape, _, dtype) in headers.items()
        if shape in ((n := headers[array].shape[0],), (n, 1)) and name != array
        if not dtype.hasobject or column_name(name) in ID_COLUMNS  # refused, not passed over
    ]
    arrays = read_npz(path, [array, *beside])
    with reading(path):
        if not len(arrays[array]):
            raise ValueError(f"its array {array} is empty")
        records = with_ids(arrays[array], {column_name(n): arrays[n].ravel() for n in beside})
    records.array = array
    return records


def by_number(name: str) -> list[Any]:
    """Return a key that sorts frame 2 before frame 10."""
    parts = re.split(r"([0-9]{1,200})", name)  # int() refuses thousands of digits
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]


def files_under(folder: PathLike, endings: tuple[str, ...]) -> dict[str, Path]:
    """Return the files at any depth with these endings, by their relative path without it."""
    found: dict[str, Path] = {}
    root = Path(folder).absolute()
    for parent, folders, files in os.walk(root):
        folders[:] = sorted((n for n in folders if not n.startswith((".", "__"))), key=by_number)
        above = Path(parent).relative_to(root).parts
        for file in sorted(files, key=by_number):
            ending = next((end for end in endings if file.lower().endswith(end)), None)
            if ending and not file.lower().startswith((".", "readme", "licen")):
                name = "/".join([*above, file[: -len(ending)]])
                if name in found:
                    raise ValueError(f"{found[name]} and {file} are both item {name!r}; keep one")
                found[name] = Path(parent, file)
        if ".mat" in endings and any(path.suffix.lower() == ".mat" for path in found.values()):
            folders[:] = [name for name in folders if name != "Code"]  # AFLW2000-3D's own models
    return found


def file_records(files: Mapping[str, Any], read: Callable[[Any], Floats]) -> Records:
    """Read an item from each file. One that is unsound, or unlike most in shape, fails alone."""
    arrays: dict[int, Floats] = {}
    faults = {}
    for row, path in enumerate(files.values()):
        try:
            arrays[row] = read(path)
        except ValueError as error:
            faults[row] = str(error)
    if not arrays:
        raise ValueError(faults.get(0, "there are no items"))
    shapes = [array.shape for array in arrays.values()]
    usual = max(dict.fromkeys(shapes), key=shapes.count)
    values, names = np.full((len(files), *usual), np.nan), list(files)
    for row, array in arrays.items():
        if array.shape == usual:
            values[row] = array
        else:
            faults[row] = f"its shape is {array.shape}, where most have {usual}; mend that item"
    paths = [str(path) if is_path(path) else "" for path in files.values()]
    return Records(values, as_texts(names), {}, faults, paths if any(paths) else None)
