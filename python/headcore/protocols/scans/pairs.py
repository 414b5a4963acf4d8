"""Finding pairs of scan and prediction: in a pairs file, in two folders, or in memory."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from headcore.io.files import FileError, PathLike, is_path
from headcore.io.finder import Finder, existing_folder, folded, in_one_case
from headcore.io.landmarks import LANDMARK_SUFFIXES
from headcore.io.meshes import MESH_SUFFIXES
from headcore.io.tables import is_summary, read_table
from headcore.protocols.base import Item, Outcome
from headcore.protocols.scans.sources import as_input

INPUTS = ("scan", "scan_landmarks", "mesh", "mesh_landmarks")


def pair(name: str, labels: Mapping[str, Any], **sources: Any) -> Item:
    """Return the item for some of INPUTS. It is missing if its prediction is."""
    item = Item(
        name,
        {key: as_input(sources.get(key)) for key in INPUTS},
        {k: str(v) for k, v in labels.items()},
    )
    mesh = item.inputs["mesh"]
    if mesh is None:
        item.verdict = Outcome.missing("there is no predicted mesh")
    elif isinstance(mesh, str) and not os.path.exists(mesh):  # noqa: PTH110
        item.verdict = Outcome.missing(f"there is no predicted mesh at {mesh}")
    elif item.inputs["scan"] is None:
        item.verdict = Outcome.failed("there is no scan for it")
    return item


def expect_landmarks(items: Iterable[Item]) -> None:
    """Mark as missing the predictions that have no landmarks."""
    for item in items:
        given = item.inputs.get("mesh_landmarks")
        absent = isinstance(given, str) and not os.path.exists(given)  # noqa: PTH110
        if item.verdict is None and (given is None or absent):
            item.verdict = Outcome.missing(
                f"there are no predicted landmarks{f' at {given}' if absent else ''}; give a file "
                "of them, or landmark indices for the mesh's topology"
            )


def beside(finder: Finder, folder: Path | None, stem: str) -> dict[str, Path | None]:
    """Return the mesh and the landmarks that a folder has under one stem."""
    if folder is None:
        return {}
    return {
        "mesh": finder.with_suffix(folder, stem, MESH_SUFFIXES),
        "mesh_landmarks": finder.with_suffix(folder, stem, LANDMARK_SUFFIXES),
    }


def from_records(records: Iterable[Mapping[str, Any]]) -> list[Item]:
    """Return items from mappings with a pairs file's keys, whose values are paths or data."""
    items = []
    for number, record in enumerate(records):
        if not isinstance(record, Mapping) or not {"scan", "mesh"} <= record.keys():
            raise ValueError(f"pair {number} must be a mapping with the keys 'scan' and 'mesh'")
        labels = {key: value for key, value in record.items() if key not in ("name", *INPUTS)}
        items.append(
            pair(str(record.get("name", number)), labels, **{k: record.get(k) for k in INPUTS})
        )
    return items


def from_pairs_file(path: PathLike) -> list[Item]:
    """Return a pairs file's items. Its paths are relative to the file."""
    if Path(path).is_dir() or Path(path).suffix.lower() in MESH_SUFFIXES:
        raise ValueError(f"{path} is not a pairs file; give the predictions as a second argument")
    wanted = "the columns 'scan' and 'mesh'"
    columns, lines = read_table(path, lambda names: {"scan", "mesh"} <= set(names), wanted)
    for name in columns.keys() - INPUTS:
        if "landmark" in name or "lmk" in name:  # as a label, it would turn alignment off unseen
            raise FileError(f"{path}: call the column '{name}' scan_landmarks or mesh_landmarks")
    finder, folder, items = Finder(), Path(path).absolute().parent, []
    for row, line in enumerate(lines):
        cells = {name: column[row] for name, column in columns.items()}
        name = cells.pop("name", "") or cells["mesh"] or f"line {line}"
        typed = {key: cells.pop(key, "") for key in INPUTS}
        if is_summary(name) and not typed["scan"] and not typed["mesh"]:
            continue
        try:
            paths = {key: finder.typed(folder, text) for key, text in typed.items() if text}
            items.append(pair(name, cells, **paths))
        except ValueError as error:
            items.append(Item(name, {}, cells, Outcome.failed(error)))
    for label in items[0].labels if items else ():
        values = in_one_case([item.labels[label] for item in items])
        for item, value in zip(items, values, strict=True):
            item.labels[label] = value
    return items


def meshes_under(
    finder: Finder, root: Path, but: Path | None = None
) -> Iterator[tuple[tuple[str, ...], Path]]:
    """Yield each mesh below a folder, `but` one subfolder, with its subfolders and its stem."""
    for folder, children, _ in os.walk(root, followlinks=True):
        place = Path(folder)
        barred = {
            each.resolve() for each in (but or place, place, *place.parents)
        }  # links may loop
        children[:] = sorted(
            child
            for child in children
            if not child.startswith((".", "__MACOSX")) and (place / child).resolve() not in barred
        )
        parts = place.relative_to(root).parts
        yield from (((*parts, path.stem), path) for path in finder.files(place, MESH_SUFFIXES))


def from_folders(scans: PathLike, meshes: PathLike) -> tuple[list[Item], list[str]]:
    """Return an item per scan, matched by subfolder and stem, and a note on other predictions."""
    finder, items = Finder(), []
    scan_root, mesh_root = existing_folder(scans, "scans"), existing_folder(meshes, "predictions")
    for (*parts, stem), scan in meshes_under(finder, scan_root, but=mesh_root):
        name, labels = "/".join([*parts, stem]), {"sequence": "/".join(parts)} if parts else {}
        try:
            found = beside(finder, finder.find(mesh_root, *parts), stem)
            landmarks = finder.with_suffix(scan.parent, stem, LANDMARK_SUFFIXES)
            items.append(pair(name, labels, scan=scan, scan_landmarks=landmarks, **found))
        except ValueError as error:
            items.append(Item(name, {}, labels, Outcome.failed(error)))
    matched = {folded(item.name) for item in items}
    predictions = meshes_under(finder, mesh_root, but=scan_root)
    others = [path for parts, path in predictions if folded("/".join(parts)) not in matched]
    note = [
        f"{len(others)} predictions have no scan of their name, such as {p}" for p in others[:1]
    ]
    return items, note


def from_two_files(scan: Any, mesh: Any, scan_landmarks: Any, mesh_landmarks: Any) -> list[Item]:
    """Return the one item. Landmarks that are not given are looked for beside their mesh."""
    finder = Finder()
    given: dict[str, Any] = {}
    for key, source, landmarks in (("scan", scan, scan_landmarks), ("mesh", mesh, mesh_landmarks)):
        if is_path(source):
            if not Path(source).is_file():
                raise ValueError(f"'{source}' is not a file; give two files, or two folders")
            if landmarks is None:
                landmarks = beside(finder, Path(source).parent, Path(source).stem)["mesh_landmarks"]
        given |= {key: source, f"{key}_landmarks": landmarks}
    return [pair(Path(mesh).stem if is_path(mesh) else "mesh", {}, **given)]


def attach_masks(items: Iterable[Item], folder: Path) -> None:
    """Give each item the mask in `folder` that is named as its scan."""
    finder = Finder()
    for item in items:
        if item.verdict is None:
            scan = item.inputs["scan"]
            *parts, stem = item.name.split("/")
            stem = Path(scan).stem if isinstance(scan, str) else stem
            places = filter(None, [finder.find(folder, *parts), folder])
            found = (finder.with_suffix(p, stem, (".npy", ".txt", ".csv")) for p in places)
            item.inputs["scan_mask"] = as_input(next(filter(None, found), None))
            if item.inputs["scan_mask"] is None:
                item.verdict = Outcome.failed(f"{folder} has no mask called {stem}.npy or .txt")
