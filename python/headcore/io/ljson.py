"""Menpo's .ljson landmark files, versions 1 to 3."""

from __future__ import annotations

import json
import re
from typing import Any

import numpy as np

from headcore.arrays import Floats
from headcore.io.files import PathLike, read_text
from headcore.io.number_rows import MAX_BYTES

MAX_DEPTH = 64

# The parts of the 68 iBUG points, in order. Menpo's left is the image's, so the subject's right.
_PARTS = {"jaw": 17, "lbrow": 5, "rbrow": 5, "nose": 9, "leye": 6, "reye": 6, "mouth": 20}
_OPPOSITE = {"lbrow": "rbrow", "rbrow": "lbrow", "leye": "reye", "reye": "leye"}
_SYNONYMS = {"chin": "jaw", "left": "l", "right": "r", "eyebrow": "brow", "lips": "mouth"}


def _parse(text: str) -> Any:
    bare = np.frombuffer(re.sub(r'"[^"\\]*(?:\\.[^"\\]*)*"?', "", text).encode(), np.uint8) | 0x20
    steps = (bare == ord("{")).view(np.int8) - (bare == ord("}"))  # 0x20 folds [] into {}
    if np.cumsum(steps[steps != 0]).max(initial=0) > MAX_DEPTH:
        raise ValueError(f"it is nested more than {MAX_DEPTH} deep")
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise ValueError(f"line {error.lineno}: it is not valid JSON: {error.msg}") from None


def _points_and_labels(document: Any, group: str | None) -> tuple[list[Any], dict[str, list[int]]]:
    version = float(document["version"])
    if version == 1:
        points: list[Any] = []
        labels = {}
        for part in document["groups"]:
            labels[part["label"]] = [len(points) + i for i in range(len(part["landmarks"]))]
            points += [landmark["point"] for landmark in part["landmarks"]]
        return points, labels
    if version == 3:
        groups = document["groups"]
        name = group or (next(iter(groups)) if len(groups) == 1 else "LJSON")
        if name not in groups:
            raise ValueError(f"choose one of its groups: {', '.join(groups)}")
        document = groups[name]
    elif version != 2:
        raise ValueError(f"its version is {version:g}, and only 1, 2 and 3 are known")
    masks = {label["label"]: label["mask"] for label in document.get("labels") or []}
    return document["landmarks"]["points"], masks


def _ibug_order(points: Floats, labels: dict[str, list[int]]) -> list[int] | None:
    """Return the rows in iBUG order, if the labels name the parts of 68 or 51 points."""
    masks = {}
    for label, mask in labels.items():
        bare = re.sub(r"[^a-z]", "", label.lower())
        masks[re.sub("|".join(_SYNONYMS), lambda word: _SYNONYMS[word[0]], bare)] = list(mask)
    parts = [part for part in _PARTS if part != "jaw" or len(points) == 68]
    if any(len(masks.get(part, ())) != _PARTS[part] for part in parts):
        return None
    if sorted(row for part in parts for row in masks[part]) != list(range(len(points))):
        return None
    order = [int(row) for part in parts for row in masks[part]]
    swapped = [int(row) for part in parts for row in masks[_OPPOSITE.get(part, part)]]
    # Files disagree on whose left is meant. Stored order tells, or else the brows' own direction.
    for rows in (order, swapped):
        if rows == sorted(rows):
            return rows
    first, second = points[masks["lbrow"]], points[masks["rbrow"]]
    along = first[-1] - first[0] + second[-1] - second[0]
    return swapped if np.sum((second - first) * along) < 0 else order


def read_ljson(path: PathLike, group: str | None = None) -> Floats:
    """Read the points, x first, with NaN for those that are null.

    Where labels name the parts of an iBUG face, the points are put in iBUG order.
    """
    document = _parse(read_text(path, MAX_BYTES))
    try:
        rows, labels = _points_and_labels(document, group)
        widths = {len(row) for row in rows if row is not None}
        if widths not in ({2}, {3}):
            raise ValueError("it must have points, all of two or all of three coordinates")
        blank = [None] * min(widths)
        points = np.array([blank if row is None else row for row in rows], float)
        if points.ndim != 2:
            raise ValueError("a coordinate must be a number or null")
        order = _ibug_order(points, labels)
    except (LookupError, TypeError, AttributeError, OverflowError) as error:
        raise ValueError(f"it is not laid out as an .ljson file ({error!r})") from None
    points = points if order is None else points[order]
    return points[:, ::-1] if points.shape[1] == 2 else points
