"""FG2018: its settings of the scan pipeline, and its folders."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from headcore.io.files import PathLike
from headcore.io.finder import Finder, existing_folder
from headcore.io.meshes import MESH_SUFFIXES
from headcore.protocols.base import Item, Outcome
from headcore.protocols.scans.pairs import beside, meshes_under, pair
from headcore.protocols.scans.settings import ScanSettings

QUALITIES = ("HQ", "LQ")
HEADLINE = ["mean", "median", "std", "rmse"]


def fg2018_settings(landmark_indices: Any = None) -> ScanSettings:
    """Return FG2018's settings."""
    return ScanSettings(
        crop="sphere",
        crop_factor=1.2,
        align="similarity",
        reflection=True,
        landmark_indices=landmark_indices,
    )


def keep_qualities_apart(items: list[Item]) -> None:
    """Spell the label `quality` as HQ or LQ, and put it before a name that both subsets have."""
    uses = Counter(item.name for item in items)
    for item in items:
        if (quality := item.labels.get("quality", "").upper()) in QUALITIES:
            item.labels["quality"] = quality
            item.name = f"{quality}/{item.name}" if uses[item.name] > 1 else item.name


def _subject_file(finder: Finder, root: Path, subject: str, suffixes: tuple[str, ...]) -> Path:
    """Return SUBJECT_N exactly, in any case: other files with that prefix are other annotations."""
    places = filter(None, [finder.find(root, f"{subject[0]}_3D_N"), root])
    found = (finder.with_suffix(place, f"{subject}_N", suffixes) for place in places)
    path = next(filter(None, found), None)
    if path is None:
        raise ValueError(f"there is no {subject[0]}_3D_N/{subject}_N{suffixes[0]} in {root}")
    return path


def _images(finder: Finder, dataset: Path, quality: str) -> Iterator[str]:
    folder = finder.find(dataset, "Subset_2D_FG2018", quality)
    yield from (path.stem for path in (finder.files(folder, (".jpg", ".png")) if folder else ()))


def from_official_folders(
    dataset: PathLike, predictions: PathLike, annotations: PathLike | None = None
) -> tuple[list[Item], list[str]]:
    """Return the items of the official layout, and notes. Its images say which are expected."""
    finder, items, notes = Finder(), [], []
    root, meshes = existing_folder(dataset, "data set"), existing_folder(predictions, "predictions")
    marks = existing_folder(
        annotations or finder.find(root, "annotations") or root / "annotations", "annotations"
    )
    for quality in QUALITIES:
        folder = finder.find(meshes, quality)
        predicted: dict[str, list[Path]] = {}
        for _, path in meshes_under(finder, folder) if folder else ():
            predicted.setdefault(path.stem.casefold(), []).append(path)
        stems = list(_images(finder, root, quality))
        if not stems and predicted:
            stems = [paths[0].stem for paths in predicted.values()]
            notes.append(
                f"{root} has no {quality} images, so missing predictions cannot be counted"
            )
        elif extra := predicted.keys() - {stem.casefold() for stem in stems}:
            notes.append(f"{len(extra)} {quality} predictions have no image, such as {min(extra)}")
        for stem in stems:
            name, subject = f"{quality}/{stem}", stem[:5].upper()
            labels = {"quality": quality, "subject": subject}
            try:
                places = {path.parent for path in predicted.get(stem.casefold(), [])}
                if len(places) > 1:
                    raise ValueError(
                        f"{len(places)} folders under {folder} have a mesh of this name"
                    )
                if not re.fullmatch(r"[FM]\d{4}", subject):
                    raise ValueError("its name does not start with a subject, such as F1001")
                inputs = beside(finder, next(iter(places), None), stem)
                if inputs:
                    inputs["scan"] = _subject_file(finder, root, subject, MESH_SUFFIXES)
                    inputs["scan_landmarks"] = _subject_file(finder, marks, subject, (".lnd",))
                items.append(pair(name, labels, **inputs))
            except ValueError as error:
                items.append(Item(name, {}, labels, Outcome.failed(error)))
    if not items:
        raise ValueError(f"{predictions} has no meshes in folders called HQ or LQ")
    return items, notes
